"""One scene in every form, the geometry nodes, and what real files do."""

import gzip
import json
from base64 import b64encode
from math import pi

import pytest
from x3d import x3d as nodes

import rigidlint
from helpers import audit, body, collection, cube, diff, ledger, loud, prim, problems, stage, x3d

BODY = body('DEF="B" mass="2" centerOfMass="3 0 0"')
XML = x3d(collection(BODY, fields='errorCorrection="5"'))
CLASSIC = """#X3D V4.0 utf8
PROFILE Full  COMPONENT RigidBodyPhysics : 2  META "title" "a # sign"
PROTO Crate [ inputOutput SFFloat weight 1  initializeOnly SFNode form NULL ] {
  RigidBody { mass IS weight, centerOfMass 3 0 0  # a comment }
    geometry [ CollidableShape { shape Shape { geometry IS form } } ] }
}
Script { inputOnly SFTime tick  initializeOnly SFInt32 n 0x10  url "ecmascript: { \\" }" }
RigidBodyCollection { errorCorrection 5 bodies DEF B Crate { weight 2 form Box { size .1 1e-1 +0.1 } } }
"""
SHAPE = {"CollidableShape": {"-shape": {"Shape": {"-geometry": {"Box": {"@size": [0.1] * 3}}}}}}
BODIES = [
    {"#comment": "{"},
    {"RigidBody": {"@DEF": "B", "@mass": 2, "@centerOfMass": [3, 0, 0], "-geometry": [SHAPE]}},
]
JSON = json.dumps(
    {
        "X3D": {
            "@version": "4.0",
            "Scene": {
                "-children": [{"RigidBodyCollection": {"@errorCorrection": 5, "-bodies": BODIES}}]
            },
        }
    }
)
GRAMS = '<unit category="mass" name="g" conversionFactor="0.001"/><unit category="length" name="mm" conversionFactor="0.001"/>'
SMALL_UNITS = x3d(
    collection(
        body('mass="2000" centerOfMass="3000 0 0"', '<Box size="100 100 100"/>'),
        fields='errorCorrection="5"',
    ),
    GRAMS,
)
PROTOTYPE = """<ProtoDeclare name="Crate">
<ProtoInterface><field name="weight" type="SFFloat" accessType="inputOutput" value="1"/></ProtoInterface>
<ProtoBody>{}</ProtoBody></ProtoDeclare>"""
IS = '<IS><connect nodeField="mass" protoField="weight"/></IS>'
INSTANCE = collection(
    '<ProtoInstance name="Crate" containerField="bodies"><fieldValue name="weight" value="2"/></ProtoInstance>',
    fields='errorCorrection="5"',
)
BESIDE = {
    "lib/all units.x3d": SMALL_UNITS,
    "lib/protos.x3d": x3d(
        PROTOTYPE.format(body('centerOfMass="3000 0 0"', '<Box size="100 100 100"/>', IS)), GRAMS
    ),
    "lib/export.x3d": x3d(f'<Group>{BODY}</Group><EXPORT localDEF="B" AS="Crate"/>'),
}
FORMS = {
    "a.x3d": XML,
    "A.X3D": XML.replace("\n", "\r\n"),
    "a.xml": XML.replace("<X3D ", '<X3D xmlns="https://example.org/x3d" '),
    "bom.x3d": XML.encode("utf-8-sig"),
    "wide.x3d": XML.encode("utf-16"),
    "latin.x3d": ('<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->' + XML).encode("latin-1"),
    "a.x3dz": gzip.compress(XML.encode()),
    "a.x3d.gz": gzip.compress(XML.encode()),
    "a.x3dv": CLASSIC,
    "wide.x3dv": CLASSIC.replace("\n", "\r\n").encode("utf-16"),
    "a.wrl": CLASSIC.encode("utf-8-sig"),
    "a.x3dvz": gzip.compress(CLASSIC.encode()),
    "a.x3dj": JSON,
    "a.json": JSON.encode("utf-16"),
    "a.html": f"<!doctype html><p>Hi<br><x3d-canvas>{SMALL_UNITS}</x3d-canvas>",
    "lower.html": f"<html><body>{XML.lower()}</body></html>",
    "a.xhtml": f'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body>&nbsp;{XML}</body></html>',
    "units.x3d": SMALL_UNITS,
    "proto.x3d": x3d(PROTOTYPE.format(body('centerOfMass="3 0 0"', more=IS)) + INSTANCE),
    "extern.x3d": x3d(
        '<ExternProtoDeclare name="Crate" url=\'"https://example.org/p.x3d" "lib/protos.x3d#Crate"\'>'
        '<field name="weight" type="SFFloat" accessType="inputOutput"/></ExternProtoDeclare>'
        + INSTANCE
    ),
    "inline.x3d": x3d(
        '<Switch whichChoice="-1"><Inline url=\'"gone.x3d" "lib/all%20units.x3d"\'/></Switch>'
    ),
    "import.x3d": x3d(
        '<Inline DEF="I" url="lib/export.x3d"/><IMPORT inlineDEF="I" importedDEF="Crate" AS="C"/>'
        + collection('<RigidBody USE="C"/>', fields='errorCorrection="5"')
    ),
    "forward.x3d": x3d(
        collection('<RigidBody USE="B"/>', fields='errorCorrection="5"')
        + f"<WorldInfo><MetadataSet>{BODY}</MetadataSet></WorldInfo>"
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_mass_and_findings(write, name):
    for other, content in BESIDE.items():
        write(other, content)
    path = write(f"{name}", FORMS[name])
    assert [(line.mass, line.colliders[0].volume) for line in ledger(path).bodies] == [
        pytest.approx((2, 0.001))
    ]
    (found,) = [file for file in audit(".").files if file.path == name]
    assert loud(found) == ["center-of-mass-outside", "solver-parameter-range"]
    assert all(finding.line for finding in found.findings)


def test_an_x3d_object_is_audited():
    scene = nodes.X3D(
        Scene=nodes.Scene(children=[nodes.RigidBodyCollection(bodies=[nodes.RigidBody(mass=-3)])])
    )
    assert loud(rigidlint.audit(scene)) == ["body-without-collider", "mass-invalid"]
    assert rigidlint.load(scene).bodies[0].inertial.mass.si == -3


CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
QUADS = [(0, 3, 2, 1), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]
STRIPS = [(a, b, d, c) for a, b, c, d in QUADS]


def coordinates(indices):
    return '<Coordinate point="{}"/>'.format(
        ", ".join(" ".join(map(str, CORNERS[n])) for n in indices)
    )


def indexed(node, field, faces, stop):
    text = " ".join(" ".join(map(str, face)) + stop for face in faces)
    return f'<{node} {field}="{text}">{coordinates(range(8))}</{node}>'


def listed(node, faces, fields=""):
    return f"<{node} {fields}>{coordinates(n for face in faces for n in face)}</{node}>"


@pytest.mark.parametrize(
    ("geometry", "volume"),
    [
        (indexed("IndexedFaceSet", "coordIndex", QUADS, " -1"), 1),
        (indexed("IndexedTriangleSet", "index", TRIANGLES, ""), 1),
        (indexed("IndexedQuadSet", "index", QUADS, ""), 1),
        (indexed("IndexedTriangleFanSet", "index", QUADS, " -1"), 1),
        (indexed("IndexedTriangleStripSet", "index", STRIPS, " -1"), 1),
        (listed("TriangleSet", TRIANGLES), 1),
        (listed("QuadSet", QUADS), 1),
        (listed("TriangleFanSet", QUADS, 'fanCount="4 4 4 4 4 4"'), 1),
        (listed("TriangleStripSet", STRIPS, 'stripCount="4 4 4 4 4 4"'), 1),
        ("<Extrusion/>", 4),
        ('<Extrusion spine="0 0 0, 3 0 0" scale="1 1, 0 0"/>', 4),
        (
            '<Extrusion spine="0 0 0, 0 0 1, 0 0 2" crossSection="0 0, 0 2, 1 2, 1 1, 2 1, 2 0, 0 0"/>',
            6,
        ),
    ],
)
def test_solids_are_closed_and_have_their_volume(write, geometry, volume):
    from rigidlint.physics import Physics

    path = write("a.x3d", x3d(collection(body(geometry=geometry))))
    assert ledger(path).bodies[0].colliders[0].volume == pytest.approx(volume)
    assert Physics(rigidlint.load(path)).solids.measures[0].closed


@pytest.mark.parametrize(
    "geometry",
    [
        "<Rectangle2D/>",
        "<Disk2D/>",
        "<ArcClose2D/>",
        '<TriangleSet2D vertices="0 0 1 0 0 1"/>',
        '<ElevationGrid xDimension="2" zDimension="2" height="0 0 0 0"/>',
    ],
)
def test_flat_shapes_are_fine_only_on_fixed_bodies(write, geometry):
    assert problems(write("a.x3d", x3d(collection(body('fixed="true"', geometry))))) == []
    assert problems(write("a.x3d", x3d(collection(body("", geometry))))) == ["collider-zero-volume"]


def test_a_collidable_that_repeats_its_bodys_position_is_not_moved_twice(write):
    text = x3d(collection(body('position="1 2 3"'))).replace(
        "<CollidableShape", '<CollidableShape translation="1 2 3"'
    )
    path = write(
        "a.x3d",
        text.replace("<Scene>", '<Scene><Transform translation="9 9 9">').replace(
            "</Scene>", "</Transform></Scene>"
        ),
    )
    assert rigidlint.load(path).colliders[0].pose[:3, 3].tolist() == [1, 2, 3]
    assert problems(path) == []


def test_old_field_names_and_degrees(write):
    sides = '<RigidBody USE="A" containerField="body1"/><RigidBody USE="B" containerField="body2"/>'
    hinge = f'<DoubleAxisHingeJoint mustOutput=\'"ALL"\' stopBounce1="3" minAngle1="-90">{sides}</DoubleAxisHingeJoint>'
    degrees = f'<unit category="angle" name="degree" conversionFactor="{pi / 180}"/>'
    path = write("a.x3d", x3d(collection(body('DEF="A"'), body('DEF="B"'), hinge), degrees))
    axis = rigidlint.load(path).joints[0].axes[0]
    assert (axis.lower.si, axis.upper.si) == pytest.approx((-pi / 2, pi))
    assert problems(path) == ["joint-parameter-range"]


def test_a_remote_prototype_matters_only_inside_physics(write):
    declaration = '<ExternProtoDeclare name="P" url=\'"https://example.org/p.x3d"\'/>'
    outside = audit(
        write("a.x3d", x3d(declaration + '<ProtoInstance name="P"/>' + collection(body())))
    )
    inside = audit(
        write(
            "a.x3d",
            x3d(
                declaration
                + collection(body(geometry='<ProtoInstance name="P" containerField="geometry"/>'))
            ),
        )
    )
    assert (outside.exit_code, inside.exit_code, loud(inside)) == (0, 3, ["reference-unresolved"])


TWO_SIDES = '<RigidBody USE="A" containerField="body1"/><RigidBody USE="B" containerField="body1"/>'


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ('<Rigidbody mass="-1"/>', "node-misplaced"),
        (f"<BallJoint>{TWO_SIDES}</BallJoint>", "node-misplaced"),
        (
            '<CollisionCollection><CollisionSpace USE="Gone" containerField="collidables"/></CollisionCollection>',
            "reference-unresolved",
        ),
        (
            body(
                'position="5 0 0"',
                f'<IndexedFaceSet coordIndex="0 1 2">{coordinates(range(8))}</IndexedFaceSet>',
            ),
            "collider-zero-volume",
        ),
    ],
)
def test_nothing_vanishes_in_silence(write, content, rule):
    scene = collection(body('DEF="A"'), body('DEF="B" position="1 0 0"'), content)
    assert problems(write("a.x3d", x3d(scene))) == [rule]


def test_a_finding_has_the_line_of_its_field(write):
    text = x3d(collection(body('DEF="B"\nmass="-1"\nautoDamp="true" linearDampingFactor="5"\n')))
    for name, content in {
        "a.x3d": text,
        "a.html": text.lower(),
        "far.x3d": text.replace("><", ">\n<").replace("<Scene>", "<Scene>" + "\n" * 70_000),
    }.items():
        lines = content.lower().splitlines()
        findings = audit(write(name, content)).findings
        assert [f.field.lower() in lines[f.line - 1] for f in findings] == [True, True], name
    classic = "#X3D V4.0 utf8\nRigidBody {\n  fixed TRUE\n  mass -1\n}"
    assert [f.line for f in audit(write("a.x3dv", classic), select="mass").findings] == [4]


HEAD = "#X3D V4.0 utf8\nPROFILE Full\n"
FAULTY = "RigidBodyCollection { bodies RigidBody { fixed TRUE mass -1 } }"
HIDDEN = x3d(collection('<RigidBody fixed="true" mass="-1"/>'))
ORDINARY = {
    "banner.x3dv": f"{HEAD}#/******** physics ********\n{FAULTY}",
    "block.x3dv": f"{HEAD}#/* RigidBody {{\n */# {FAULTY}",
    "headless.x3dv": FAULTY,
    "empty-address.x3dv": f'{HEAD}Inline {{ url "" }} {FAULTY}',
    "null.x3dv": f"{HEAD}NULL {FAULTY} NULL",
    "built-in.x3dv": f"{HEAD}PROTO RigidBody [] {{ Group {{}} }} PROTO Box [] {{ Shape {{ geometry Box {{}} }} }} Box {{}} {FAULTY}",
    "wrapped.x3dv": f"{HEAD}PROTO P [] {{ {FAULTY} }} PROTO P [] {{ P {{}} }} P {{}}",
    "parent.x3dv": f"{HEAD}DEF T Group {{ children Script {{ initializeOnly SFNode up USE T }} }} {FAULTY}",
    "parent-of-instance.x3dv": f"{HEAD}PROTO S [ initializeOnly SFNode up NULL ] {{ Script {{ initializeOnly SFNode up IS up }} }} DEF T Group {{ children S {{ up USE T }} }} {FAULTY}",
    "script-child.x3d": HIDDEN.replace("<Scene>", '<Scene><Group DEF="T"><Script><Group USE="T" containerField="up"/></Script></Group>'),
    "data.x3d": x3d(f'<Inline url="data:model/x3d+xml;base64,{b64encode(HIDDEN.encode()).decode()}"/>'),
    "plain-data.x3dv": f'{HEAD}Inline {{ url "data:model/x3d+vrml,{HEAD}{FAULTY}" }}',
    "looks.x3dv": f'{HEAD}Inline {{ url "looks.wrl.gz" }} Inline {{ url "looks.dae" }} Inline {{ url "looks.3ds" }} {FAULTY}',
    "through-vrml.x3dv": f'{HEAD}Inline {{ url "outer.wrl" }}',
}  # fmt: skip


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files_are_read_to_their_physics(write, name):
    write("looks.wrl.gz", gzip.compress(b"#VRML V2.0 utf8\nShape {}"))
    write("looks.dae", "<COLLADA/>")
    write("looks.3ds", b"MM\0\1")
    write("outer.wrl", '#VRML V2.0 utf8\nInline { url "inner.x3d" }')
    write("inner.x3d", HIDDEN)
    assert problems(write(name, ORDINARY[name])) == ["mass-invalid"]


def test_a_prototype_may_have_the_name_of_a_node_that_the_header_lacks(write):
    text = "#X3D V3.3 utf8\nPROFILE Immersive\nPROTO BallJoint [] { Group {} } BallJoint {}"
    assert audit(write("a.x3dv", text)).files[0].status == "no-physics"


def test_vrml_is_read_only_if_it_may_lead_to_physics(write):
    assert audit(write("a.x3dv", "#VRML V2.0 utf8\nShape {")).files[0].status == "no-physics"
    assert problems(write("a.x3dv", f"#VRML V2.0 utf8\n{FAULTY}")) == [
        "component-missing",
        "mass-invalid",
    ]


def test_an_unknown_unit_matters_only_with_physics(write):
    unit = '<unit category="lenght" name="cm" conversionFactor="0.01"/>'
    assert problems(write("a.x3d", x3d("<Group/>", unit))) == []
    assert problems(write("a.x3d", x3d(collection(body()), unit))) == ["field-invalid"]


def test_an_inline_that_is_named_x3d_must_be_x3d(write):
    write("b.x3d", "Not found")
    assert audit(write("a.x3d", x3d('<Inline url="b.x3d"/>'))).exit_code == 3


def joined(kind, fields):
    sides = TWO_SIDES.replace('"B" containerField="body1"', '"B" containerField="body2"')
    return x3d(
        collection(
            body('DEF="A"'), body('DEF="B" position="1 0 0"'), f"<{kind} {fields}>{sides}</{kind}>"
        )
    )


@pytest.mark.parametrize(
    ("kind", "written", "switch"),
    [
        ("DoubleAxisHingeJoint", 'desiredAngularVelocity2="3"', 'maxTorque2="5"'),
        ("MotorJoint", 'axis3Torque="3"', 'enabledAxes="3"'),
    ],
)
def test_a_motor_that_is_off(write, kind, written, switch):
    assert problems(write("a.x3d", joined(kind, written))) == ["setting-ignored"]
    assert problems(write("a.x3d", joined(kind, f"{written} {switch}"))) == []


def test_a_motor_without_torque_is_not_shown_as_unlimited(write):
    path = write("a.x3d", joined("DoubleAxisHingeJoint", 'desiredAngularVelocity2="3"'))
    assert ledger(path).joints[0].axes[1].settings == {"target-velocity": 3, "max-force": 0}


@pytest.mark.parametrize(("version", "word"), [("4.0", '"SLIP-2"'), ("4.1", '"SLIP_2"')])
def test_a_hint_spells_a_word_as_the_version_does(write, version, word):
    scene = x3d(collection(body(), '<CollisionCollection slipFactors="0 1"/>')).replace(
        "4.0", version
    )
    (finding,) = audit(write("a.x3d", scene), select="setting-ignored").findings
    assert finding.hint == f"add {word} to appliedParameters."


def test_a_bounce_that_is_switched_off_is_not_that_of_another_format(write):
    rubber = prim("Material", "m", "Material", "float physics:restitution = 0.5")
    usd = write(
        "a.usda",
        stage(
            rubber,
            cube("a", 0, "rel material:binding:physics = </m>"),
            metadata="metersPerUnit = 1",
        ),
    )
    contacts = '<CollisionCollection bounce=".5" appliedParameters="{}"><CollidableShape USE="c" containerField="collidables"/></CollisionCollection>'
    ball = body('DEF="a"').replace("<CollidableShape", '<CollidableShape DEF="c"')
    for word, differs in (("BOUNCE", False), ("SLIP-1", True)):
        pair = diff(usd, write("b.x3d", x3d(collection(ball, contacts.format(word)))))
        assert ("restitution" in [finding.key for finding in pair.findings]) == differs


def test_forces_add_up_in_any_order(write):
    paths = [
        write(f"{n}.x3d", x3d(collection(body(f'forces="{forces}"'))))
        for n, forces in enumerate(("1 2 0", "0 2 0, 1 0 0", "2 1 0"))
    ]
    assert [diff(paths[0], other).status for other in paths[1:]] == ["equivalent", "different"]
