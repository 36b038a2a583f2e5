"""Every field of every physics node in X3D's object model: another value is a difference."""

import pytest

from helpers import ROOT, audit, body, collection, diff, loud, problems, x3d
from rigidlint_adapters.x3d import model

SHAPE = '<Shape containerField="shape"><Box size=".1 .2 .3"/></Shape>'
# A Contact exists only at run time.
KINDS = sorted(model.PHYSICS_NODES)
OTHER_VALUES = {
    "SFFloat": "0.3",
    "SFTime": "0.3",
    "SFInt32": "2",
    "SFVec2f": "0.3 0.3",
    "SFVec3f": "0.6 0 0.8",
    "MFVec3f": "1 0 0",
    "SFRotation": "0 0 1 0.3",
    "SFMatrix3f": "2 0 0 0 2 0 0 0 2",
    "MFString": "&quot;SLIP-1&quot;",
}


def scene(kind, text):
    def fields(name):
        return text if name == kind else ""

    joint = kind if kind in model.JOINT_KINDS else "BallJoint"
    return x3d(f"""
<RigidBodyCollection {fields("RigidBodyCollection")}>
  <RigidBody DEF="a" position="0 -1 0"><CollidableShape DEF="own" containerField="geometry">{SHAPE}</CollidableShape></RigidBody>
  <RigidBody DEF="b" {fields("RigidBody")}>
    <CollidableOffset DEF="outer" containerField="geometry" {fields("CollidableOffset")}>
      <CollidableShape containerField="collidable" {fields("CollidableShape")}>{SHAPE}</CollidableShape>
    </CollidableOffset>
  </RigidBody>
  <{joint} {fields(joint)}><RigidBody USE="a" containerField="body1"/><RigidBody USE="b" containerField="body2"/></{joint}>
  <CollisionCollection DEF="contacts" {fields("CollisionCollection")}>
    <CollidableShape USE="own" containerField="collidables"/>
    <CollisionSpace containerField="collidables" {fields("CollisionSpace")}><CollidableOffset USE="outer" containerField="collidables"/></CollisionSpace>
  </CollisionCollection>
</RigidBodyCollection>
<CollisionSensor {fields("CollisionSensor")}><CollisionCollection USE="contacts"/></CollisionSensor>""")


def value_fields(kind):
    for name, (field_type, default) in model.declarations(kind).items():
        if name not in (*model.NOT_PHYSICS, "DEF", "USE", "IS") and not field_type.endswith("Node"):
            yield (
                name,
                str(not default).lower() if field_type == "SFBool" else OTHER_VALUES[field_type],
            )


FIELDS = [(kind, name, value) for kind in KINDS for name, value in value_fields(kind)]


@pytest.mark.parametrize(("kind", "name", "value"), FIELDS)
def test_another_value_is_a_difference(write, kind, name, value):
    paths = write("a.x3d", scene(kind, "")), write("b.x3d", scene(kind, f'{name}="{value}"'))
    for pair in (diff(*paths), diff(*paths[::-1])):
        assert set(loud(pair)) - {"fault-introduced"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_default_that_is_written_out_is_none(write, kind):
    defaults = {name: model.declarations(kind)[name][1] for name, _ in value_fields(kind)}
    texts = {
        n: " ".join(map(str, v)) if isinstance(v, tuple | list) else str(v).lower()
        for n, v in defaults.items()
    }
    written = write(
        "b.x3d", scene(kind, " ".join(f'{name}="{text}"' for name, text in texts.items()))
    )
    assert diff(write("a.x3d", scene(kind, "")), written).findings == []
    assert "setting-ignored" not in loud(audit(written))


def test_the_table_of_fields_is_current_and_whole():
    from x3d_to_usd import page

    assert (ROOT / "docs/x3d-to-usd.md").read_text("utf-8") == page()
    sections = {part.partition("\n")[0]: part for part in page().split("\n## ")}
    assert [(kind, name) for kind, name, _ in FIELDS if f"`{name}`" not in sections[kind]] == []


CRATE = body('DEF="b"').replace("<CollidableShape", '<CollidableShape DEF="g"')
BOUNCY = '<CollisionCollection {} bounce=".9"><CollidableShape USE="g" containerField="collidables"/></CollisionCollection>'
CLOCK = '<TimeSensor DEF="clock"/><PositionInterpolator DEF="path" key="0 1" keyValue="0 0 0 1 0 0"/><ROUTE fromNode="path" fromField="value_changed" toNode="b" toField="linearVelocity"/>'
WOUND = (
    '<ROUTE fromNode="clock" fromField="fraction_changed" toNode="path" toField="set_fraction"/>'
)
INLINE = '<Inline url=\'"crate.x3d"\' load="{}"/>'
UNPLUGGED = {
    "body": (collection(CRATE), collection() + CRATE),
    "contacts": (collection(CRATE, BOUNCY.format("")), collection(CRATE) + BOUNCY.format('containerField="children"')),
    "route": (collection(CRATE) + CLOCK + WOUND, collection(CRATE) + CLOCK),
    "inline": (INLINE.format("true"), INLINE.format("false")),
}  # fmt: skip


@pytest.mark.parametrize("name", UNPLUGGED)
def test_what_is_there_but_no_longer_plugged_in_is_a_difference(write, name):
    write("crate.x3d", x3d(collection(CRATE)))
    paths = [write(f"{n}.x3d", x3d(text)) for n, text in enumerate(UNPLUGGED[name])]
    assert diff(*paths).status == diff(*paths[::-1]).status == "different"


def test_a_field_of_nodes_that_is_written_twice(write):
    scene = "#X3D V4.0 utf8\nPROFILE Full RigidBodyCollection { bodies RigidBody {} bodies RigidBody {} }"
    assert "node-misplaced" in problems(write("a.x3dv", scene))
