"""Assets that work are left in peace, and one cause gives one finding."""

import pytest
import trimesh
from rigs import DRIVEN, LEADER, arm, drive, follower, hinge, link, loose

from helpers import at, audit, cube, diff, joint, loud, mesh, prim, problems, stage
from test_robots import robot

HEAD = 'metersPerUnit = 1\nupAxis = "Z"\ndefaultPrim = "a"'


def urdf_link(name, mass, moment, shape='<box size=".1 .1 .1"/>'):
    inertia = f'<inertia ixx="{moment}" iyy="{moment}" izz="{moment}" ixy="0" ixz="0" iyz="0"/>'
    collision = f"<collision><geometry>{shape}</geometry></collision>"
    return f'<link name="{name}"><inertial><mass value="{mass}"/>{inertia}</inertial>{collision}</link>'


def urdf_pair(second, kind="fixed", more=""):
    between = f'<joint name="j" type="{kind}"><parent link="a"/><child link="b"/><origin xyz=".1 0 0"/>{more}</joint>'
    return robot(urdf_link("a", 1, 0.002), second, between)


@pytest.mark.parametrize(
    ("second", "welded", "jointed"),
    [
        (urdf_link("b", 1e-4, 1e-7), [], ["density-implausible", "mass-ratio"]),
        (urdf_link("b", 0.01, 0), [], ["inertia-invalid"]),
        (urdf_link("b", 0.01, 0.001), [], ["inertia-implausible"]),
        (urdf_link("b", 500, 1), ["density-implausible"], ["density-implausible"]),
    ],
    ids=["light", "no tensor", "wide tensor", "heavy"],
)
def test_a_welded_group_is_judged_as_one_body(write, second, welded, jointed):
    assert problems(write("a.urdf", urdf_pair(second))) == welded
    assert problems(write("a.urdf", urdf_pair(second, "continuous"))) == jointed


@pytest.mark.parametrize(
    ("lower", "upper", "rules"),
    [(-2.6, -0.8, []), (-12.5, 12.5, []), (-31.4, 31.4, []), (-100, 100, []), (-90, 90, ["joint-limits-units"])],
)  # fmt: skip
def test_ranges_in_a_urdf(write, lower, upper, rules):
    limit = f'<limit lower="{lower}" upper="{upper}" effort="5" velocity="5"/>'
    assert (
        problems(write("a.urdf", urdf_pair(urdf_link("b", 1, 0.002), "revolute", limit))) == rules
    )


def switched_off():
    variants = (
        'variantSet "Physics" = {\n"PhysX" {\n}\n"None" {\nover "j" (active = false) {}\n}\n}'
    )
    hinged = joint("Revolute", "j", "/a/x", "/a/y", "point3f physics:localPos0 = (0.05, 0, 0)")
    metadata = 'variants = {string Physics = "PhysX"}\nprepend variantSets = "Physics"'
    return prim("Xform", "a", "", cube("x"), cube("y", 0.05), hinged, variants, metadata=metadata)


BALL = prim("Sphere", "ball", "Collision", "double radius = 0.05")
JELLY = prim(
    "TetMesh", "sim", "Collision", "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]"
)


@pytest.mark.parametrize(
    "prims",
    [
        [switched_off()],
        [cube("a"), prim("Scope", "colliders", "", BALL)],
        [cube("a", 0, prim("Xform", "visuals", metadata="references = </visuals/a>"))],
        [prim("Xform", "a", "PhysicsDeformableBodyAPI", JELLY)],
        [cube("a", apis="MeshCollision")],
    ],
    ids=["physics off", "prototypes", "empty visual", "deformable", "mesh schema on a cube"],
)
def test_what_is_no_fault(write, prims):
    (file,) = audit(write("a.usda", stage(*prims, metadata=HEAD))).files
    assert (file.status, loud(file)) == ("passed", [])


def test_what_looks_like_those_and_is_one(write):
    scenery = stage(cube("a"), prim("Xform", "table", "", BALL), metadata=HEAD)
    assert problems(write("a.usda", scenery)) == ["bodies-overlap"]
    empty = prim("Xform", "collisions", metadata="references = </colliders/a>")
    assert problems(write("a.usda", stage(cube("a", 0, empty)))) == ["reference-unresolved"]


def test_a_changed_deformable_shape_is_a_difference(write):
    jelly = stage(prim("Xform", "a", "PhysicsDeformableBodyAPI", JELLY))
    pair = write("a.usda", jelly), write("b.usda", jelly.replace("(1, 0, 0)", "(2, 0, 0)"))
    assert diff(*pair).status == "different"


def test_one_cause_on_several_joints_is_one_finding(write):
    wrong = {"apis": "PhysicsDriveAPI:X"}
    gains = drive("X", maxForce=5, targetPosition=1)
    scene = arm(
        hinge(gains, **wrong), link("d", 0.5, 1), hinge(gains, name="k", arm="d", y=1, **wrong)
    )
    (finding,) = audit(write("a.usda", scene)).findings
    assert (finding.rule, finding.count) == ("drive-ignored", 2)
    write(
        "rigidlint.toml", '[[waivers]]\nrule = "drive-ignored"\nobject = "/R/j"\nreason = "agreed"'
    )
    assert [f.object for f in audit("a.usda").findings] == ["/R/k"]


def test_the_two_forms_of_a_mimic_are_equivalent(write):
    newton = hinge("rel newton:mimicJoint = </R/j>", name="k", arm="d", y=1, apis="NewtonMimicAPI")
    source = write("a.usda", arm(LEADER, link("d", 0.5, 1), newton))
    assert diff(source, write("b.usda", arm(LEADER, follower()))).status == "equivalent"
    flipped = arm(LEADER, follower("float physxMimicJoint:rotY:gearing = 1"))
    assert loud(diff(source, write("b.usda", flipped))) == ["drive-changed"]


def test_gains_that_disagree_between_engine_variants(write):
    def scene(gain):
        variants = "".join(
            f'"{name}" {{\nover "j" {{\n{drive(stiffness=k)}\n}}\n}}\n'
            for name, k in (("physx", 1000), ("mujoco", gain))
        )
        text = arm(hinge(apis=DRIVEN), lines=f'variantSet "Physics" = {{\n{variants}}}')
        return write(
            "a.usda", text.replace('RootAPI"]', 'RootAPI"]\nprepend variantSets = "Physics"')
        )

    assert problems(scene(500)) == []
    assert problems(scene(1000 / 57.3)) == ["engine-attributes-disagree"]


def hint_of(path):
    (finding,) = (f for f in audit(path).findings if f.severity != "info")
    return finding.hint


def test_hints_name_the_likely_cause(write):
    negative = loose("float3 physics:diagonalInertia = (-0.001, 0.001, 0.001)")
    assert "sign" in hint_of(write("a.usda", negative))
    millimetres = trimesh.creation.box((100, 100, 100))
    huge = loose(shape=mesh("m", millimetres.vertices, millimetres.faces))
    assert "scale of 0.001" in hint_of(write("a.usda", huge))
    ring = trimesh.creation.annulus(0.09, 0.1, 0.1)
    held = prim("Xform", "b", "RigidBody", at(), BALL)
    assert "hull of m" in hint_of(
        write("a.usda", loose(shape=mesh("m", ring.vertices, ring.faces), more=[held]))
    )


def test_placeholders_and_markers(write):
    knuckle = urdf_link("b", 0.01, 1e-8, '<box size=".002 .002 .002"/>')
    assert problems(write("a.urdf", urdf_pair(knuckle, "continuous"))) == []
    marker = '<body><freejoint/><geom size=".1" contype="0" conaffinity="0"/></body>'
    assert problems(write("a.xml", f"<mujoco><worldbody>{marker}</worldbody></mujoco>")) == []
