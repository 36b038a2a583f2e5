"""PhysX misbehaves as each finding says, and runs its sound twin, about which we say nothing."""

import shutil
from typing import NamedTuple

import mujoco
import numpy as np
import pytest
import trimesh
from engine_runs import in_physx, verdict
from rigs import (
    BOX,
    DRIVEN,
    FILTERS_H,
    INVERTED,
    LEADER,
    MOUNT,
    WEIGHTLESS,
    arm,
    drive,
    follower,
    grouped,
    hinge,
    joint,
    link,
    loose,
    rig,
)

import rigidlint
from helpers import at, audit, diff, fix, loud, mesh, prim
from rigidlint.physics import Physics


def moved(run, body="b"):
    return np.subtract(run["end"][f"/R/{body}"]["position"], run["start"][f"/R/{body}"]["position"])


def is_still(run, body="b"):
    return np.linalg.norm(moved(run, body)) < 0.01


def swings(run):
    return not is_still(run)


def logs(words):
    return lambda run: any(words in line for line in run["log"])


def uncoupled(run):
    return abs(moved(run, "d")[2] - moved(run)[2]) > 0.02 or moved(run)[2] < 0.16


def friction_is(amount):
    return lambda run: run["start"]["/R/a"]["staticFriction"] == pytest.approx(amount)


class Case(NamedTuple):
    rule: str
    severity: str  # under --profile physx
    faulty: str
    sound: str
    misbehaves: object  # takes a run


def limits(lower, upper):
    return f"float physics:lowerLimit = {lower}\nfloat physics:upperLimit = {upper}"


def generic(*locked):
    lines = (f"float limit:{a}:physics:low = 1\nfloat limit:{a}:physics:high = -1" for a in locked)
    return joint(
        "", "j", "a", "b", -0.5, *lines, apis=" ".join(f"PhysicsLimitAPI:{a}" for a in locked)
    )


def bound(*lines, target="m", apis="Material"):
    binding = f"rel material:binding:physics = </R/{target}>"
    return loose(binding, apis="MaterialBindingAPI", more=[prim("Material", "m", apis, *lines)])


def instanced(flag):
    over = 'over "c" (prepend apiSchemas = ["MaterialBindingAPI"]) {\nrel material:binding:physics = </R/m>\n}'
    shape = prim("Xform", "s", "", over, metadata=f"instanceable = {flag}\nreferences = </Shapes>")
    return (
        loose(shape=shape, more=[prim("Material", "m", "Material", GRIP)])
        + f'class "Shapes" {{\n{BOX}\n}}'
    )


def marked_base(gap):
    mount = joint("Fixed", "mount", None, "a", 0, y=gap)
    return rig(link("a", apis="ArticulationRoot"), mount, link("b", 0.5), hinge(), root="")


def through_weld(x):
    slide = joint("Prismatic", "j", "b", "d", -x, y=-0.5)
    weld = joint("Fixed", "w", "a", "b", 0, y=0.5)
    return rig(link("a"), MOUNT, link("b", 0, 0.5), weld, link("d", x), slide, world=WEIGHTLESS)


def newton_follower(apis="NewtonMimicAPI"):
    return link("d", 0.5, 1) + "\n" + hinge(NEWTON_LEADER, name="k", arm="d", y=1, apis=apis)


def sheet(thickness):
    box = trimesh.creation.box((1, 1, thickness))
    return loose(shape=mesh("c", box.vertices, box.faces))


NEWTON_LEADER = "rel newton:mimicJoint = </R/j>"
ARM, HELD, COUPLED = arm(hinge()), arm(hinge(drive(), apis=DRIVEN)), arm(LEADER, follower())
KINEMATIC, GRIP = "bool physics:kinematicEnabled = 1", "float physics:staticFriction = 0.9"
EXCLUDED, NO_GRAVITY = (
    "bool physics:excludeFromArticulation = 1",
    "bool physxRigidBody:disableGravity = 1",
)
TETHER = "Distance", "t", "a", "b", 0, "float physics:maxDistance = 2"
SLIDE = "Prismatic", "p", "a", "b", -0.5
BREAKS = hinge("float physics:breakForce = 0.1")
STUCK = hinge(
    "float physxJointAxis:angular:staticFrictionEffort = 100",
    "float physxJointAxis:angular:dynamicFrictionEffort = 100",
    apis="PhysxJointAxisAPI:angular",
)
CASES = {
    "negative gravity": Case("gravity-implausible", "error", loose(world="float physics:gravityMagnitude = -9.81"), loose(), lambda r: moved(r, "a")[2] > 1),
    "hinge to the world": Case("joint-immobile", "error", rig(link("b", 0.5), hinge(base=None)), ARM, is_still),
    "generic slide": Case("joint-immobile", "error", arm(generic("transX", "transY", "rotX", "rotY", "rotZ")), arm(generic("transX", "transY", "transZ")), is_still),
    "one limit": Case("joint-immobile", "error", arm(hinge(limits="float physics:upperLimit = 30")), ARM, is_still),
    "no range": Case("joint-immobile", "warning", arm(hinge(limits=limits(0, 0))), ARM, is_still),
    "base apart": Case("joint-frames-apart", "warning", marked_base(2), marked_base(0), lambda r: moved(r, "a")[1] > 1.9),
    "kinematic link": Case("articulation-invalid", "error", rig(link("a", 0, 0, KINEMATIC), link("b", 0.5), hinge()), ARM, lambda r: not r["start"]["/R/b"]["articulated"]),
    "distance link": Case("articulation-invalid", "error", arm(hinge(), joint(*TETHER)), arm(hinge(), joint(*TETHER, EXCLUDED)), logs("distance joint")),
    "parallel joints": Case("joints-parallel", "error", arm(hinge(), joint(*SLIDE)), arm(hinge(), joint(*SLIDE), root=""), logs("closed articulation")),
    "no dynamic end": Case("joint-body-missing", "error", loose(KINEMATIC, more=[MOUNT]), loose(more=[MOUNT]), logs("between static bodies")),
    "no owner": Case("not-simulated", "error", loose("rel physics:simulationOwner = </Gone>"), loose("rel physics:simulationOwner = </S>"), lambda r: not r["start"]),
    "mimic of nothing": Case("mimic-invalid", "error", arm(LEADER, follower(leader="gone")), COUPLED, uncoupled),
    "mimic of nothing on a ball": Case("mimic-invalid", "error", arm(LEADER, follower(leader="gone").replace("RevoluteJoint", "SphericalJoint")), COUPLED, uncoupled),
    "mimic of itself": Case("mimic-invalid", "error", arm(LEADER, follower(leader="k")), COUPLED, uncoupled),
    "mimic without limits": Case("mimic-invalid", "error", arm(LEADER, follower(limits="")), COUPLED, uncoupled),
    "mimic outside": Case("mimic-invalid", "error", arm(LEADER, follower(), root=""), COUPLED, uncoupled),
    "mimic excluded": Case("mimic-invalid", "error", arm(LEADER, follower(EXCLUDED)), COUPLED, uncoupled),
    "mimic of a ball": Case("mimic-invalid", "error", arm(joint("Spherical", "j", "a", "b", -0.5), follower()), COUPLED, logs("not supported by the mimic")),
    "mimic without ratio": Case("mimic-invalid", "error", arm(LEADER, follower("float physxMimicJoint:rotY:gearing = 0")), COUPLED, uncoupled),
    "mimic without its schema": Case("setting-ignored", "warning", arm(LEADER, newton_follower("")), arm(LEADER, newton_follower()), uncoupled),
    "two mimics": Case("mimic-conflict", "warning", *(arm(LEADER, follower(NEWTON_LEADER, f"float newton:mimicCoef1 = {ratio}", apis="NewtonMimicAPI")) for ratio in (-1, 1)), uncoupled),
    "hinge to a disabled body": Case("joint-immobile", "error", rig(link("a", 0, 0, "bool physics:rigidBodyEnabled = 0"), link("b", 0.5), hinge()), ARM, is_still),
    "mimic against a stop": Case("mimic-conflict", "warning", arm(LEADER, follower(limits=limits(0, 60))), COUPLED, uncoupled),
    "mimic against a drive": Case("mimic-conflict", "warning", arm(LEADER, follower(drive(), apis=DRIVEN)), arm(LEADER, follower(drive(stiffness=0, damping=1), apis=DRIVEN)), uncoupled),
    "drive on another axis": Case("drive-ignored", "warning", arm(hinge(drive("Y"), apis="PhysicsDriveAPI:Y")), HELD, swings),
    "drive on a ball": Case("drive-ignored", "warning", arm(joint("Spherical", "j", "a", "b", -0.5, drive("rotY"), apis="PhysicsDriveAPI:rotY")), HELD, swings),
    "drive without force": Case("drive-too-weak", "warning", arm(hinge(drive(maxForce=0), apis=DRIVEN)), HELD, swings),
    "drive under gravity": Case("drive-too-weak", "warning", arm(hinge(drive(maxForce=4), apis=DRIVEN)), arm(hinge(drive(maxForce=6, stiffness=1e12), apis=DRIVEN)), swings),
    "drive off its stop": Case("drive-too-weak", "warning", *(arm(hinge(drive(maxForce=1), apis=DRIVEN, limits=limits(-60, stop))) for stop in (60, 0)), swings),
    "target beyond a stop": Case("target-outside-limits", "warning", arm(hinge(drive(targetPosition=-120), apis=DRIVEN)), HELD, lambda r: r["joints"]["/R/j"] == pytest.approx([-60], abs=1)),
    "limit schema": Case("setting-ignored", "warning", arm(hinge("float limit:angular:physics:high = 10", apis="PhysicsLimitAPI:angular", limits="")), ARM, lambda r: r["joints"]["/R/j"][0] > 90),
    "break force": Case("setting-ignored", "warning", arm(BREAKS), arm(BREAKS, root=""), lambda r: moved(r)[2] > -1),
    "axis friction": Case("setting-ignored", "warning", arm(STUCK, root=""), arm(STUCK), swings),
    "scene for Newton": Case("setting-ignored", "warning", *(loose(world="float physics:gravityMagnitude = 1.62", world_apis=f"NewtonSceneAPI {api}") for api in ("", "PhysxSceneAPI")), lambda r: moved(r, "a")[2] < -4),
    "long gravity": Case("setting-ignored", "warning", *(loose(world=f"vector3f physics:gravityDirection = (0, 0, {z})") for z in (-1.5, -1)), lambda r: moved(r, "a")[2] < -7),
    "swing of half a turn": Case("setting-ignored", "warning", *(arm(generic("transX", "transY", "transZ", "rotX", "rotZ").replace('"PhysicsLimitAPI:transX"', '"PhysicsLimitAPI:transX", "PhysicsLimitAPI:rotY"').replace("}", f"float limit:rotY:physics:low = -{end}\nfloat limit:rotY:physics:high = {end}\n}}"), root="") for end in (180, 170)), logs("limit invalid")),
    "soft drive": Case("drive-too-weak", "warning", arm(hinge(drive(stiffness=0.1, damping=0.02), apis=DRIVEN)), HELD, swings),
    "no static effort": Case("setting-ignored", "warning", arm(STUCK.replace("staticFrictionEffort = 100", "staticFrictionEffort = 0")), arm(STUCK), swings),
    "no vendor schema": Case("setting-ignored", "warning", loose(NO_GRAVITY), loose(NO_GRAVITY, apis="PhysxRigidBodyAPI"), lambda r: not is_still(r, "a")),
    "dangling binding": Case("setting-ignored", "warning", bound(GRIP, target="gone"), bound(GRIP), friction_is(0.5)),
    "binding to a look": Case("setting-ignored", "warning", bound(apis=""), bound(GRIP), friction_is(0.5)),
    "under an instance": Case("setting-ignored", "warning", instanced("true"), instanced("false"), friction_is(0.5)),
    "two groups": Case("setting-ignored", "warning", grouped(FILTERS_H).replace("includes = </R/b>", "includes = [</R/a>, </R/b>]"), grouped(FILTERS_H), logs("only in one collision group")),
    "no friction": Case("friction-unset", "warning", bound("float physics:density = 500"), bound(GRIP), friction_is(0)),
    "no static friction": Case("friction-unset", "warning", bound("float physics:dynamicFriction = 1"), bound(GRIP), friction_is(0)),
    "through a weld": Case("bodies-overlap", "warning", through_weld(0.05), through_weld(0.15), lambda r: not is_still(r, "d")),
    "inverted group": Case("bodies-overlap", "warning", grouped(INVERTED), grouped(INVERTED, FILTERS_H), swings),
    "inverted scene": Case("bodies-overlap", "warning", *(grouped(line, world="bool physxScene:invertCollisionGroupFilter = 1", world_apis="PhysxSceneAPI") for line in (FILTERS_H, "")), swings),
    "sliver": Case("collider-sliver", "warning", sheet(1 / 120), sheet(1 / 80), logs("GPU-compatible")),
}  # fmt: skip


def run_all(folder, scenes, steps):
    paths = [folder / f"{number}.usda" for number in range(len(scenes))]
    for path, scene in zip(paths, scenes):
        path.write_text(scene)
    return in_physx(paths, steps)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """By scene. One process runs them all, since PhysX is slow to start."""
    scenes = list(dict.fromkeys(scene for c in CASES.values() for scene in (c.faulty, c.sound)))
    return dict(zip(scenes, run_all(tmp_path_factory.mktemp("physx"), scenes, 60)))


@pytest.mark.parametrize("name", CASES)
def test_the_finding(write, name):
    case = CASES[name]
    faulty, sound = write("faulty.usda", case.faulty), write("sound.usda", case.sound)
    assert verdict(faulty, "physx") == {case.rule: case.severity}
    assert verdict(sound, "physx") == {}


@pytest.mark.parametrize("name", CASES)
def test_the_engine(runs, name):
    case = CASES[name]
    assert case.misbehaves(runs[case.faulty])
    assert not case.misbehaves(runs[case.sound])
    assert not logs("ERROR")(runs[case.sound])


def test_a_diff_sees_that_only_one_side_runs(write):
    def marked(on_body):
        body = link("b", 0.5, apis="ArticulationRoot" * on_body)
        return write(
            f"{on_body}.usda", rig(body, hinge(base=None), root="ArticulationRoot" * (not on_body))
        )

    assert loud(diff(marked(True), marked(False))) == ["fault-introduced", "joint-changed"]
    assert loud(diff(marked(False), marked(True))) == ["joint-changed"]


def compare_bodies(run):
    """For each body with a mass, the relative errors of its mass, its centre and its tensor."""
    physics = Physics(rigidlint.load(run["path"], profile="physx"))
    unit = physics.scene.length_unit.si
    with physics.quiet():
        table = physics.masses.in_body_frames()
    for body, mass, center, inertia in zip(physics.scene.bodies, *table):
        if mass > 0:
            theirs = run["start"][body.path]
            tensor = np.reshape(theirs["inertia"], (3, 3)) * unit**2
            gap = np.multiply(theirs["centerOfMassPosition"], unit) - center
            yield (
                abs(mass / theirs["mass"] - 1),
                np.linalg.norm(gap) / np.sqrt(np.trace(tensor) / mass),
                np.linalg.norm(tensor - inertia) / np.linalg.norm(tensor),
            )


def weighed(*shapes, apis=""):
    return rig(prim("Xform", "a", f"RigidBody {apis}", *shapes), root="")


def test_masses_that_physx_reads_in_its_own_way(tmp_path):
    corner = trimesh.creation.box(bounds=[(0, 0, 0), (2, 1, 1)]).union(
        trimesh.creation.box(bounds=[(0, 0, 0), (1, 2, 1)])
    )
    plain = [prim("Cube", name, "", "double size = 1", at(x)) for name, x in (("x", 0), ("y", 3))]
    scenes = [
        weighed(prim("Xform", "g", "Collision", *plain)),
        weighed(prim("Xform", "g", "Collision Mass", "float physics:mass = 5", *plain)),
        weighed(prim("Xform", "g", "Collision PhysxMeshMergeCollisionAPI", *plain)),
        weighed(*plain, apis="Collision"),
        weighed(prim("Xform", "g", "", BOX), apis="Collision"),
        weighed(prim("Xform", "g", "Collision Mass", "float physics:density = 5000", plain[1], BOX)),
        weighed(mesh("m", corner.vertices, corner.faces, "none")),
        weighed(BOX, prim("Cube", "off", "Collision", at(3), "bool physics:collisionEnabled = 0")),
        weighed(BOX, "double physics:mass = 5", apis="Mass"),
        weighed(prim("Sphere", "s", "Collision", "float radius = 0.1")),
    ]  # fmt: skip
    for run in run_all(tmp_path, scenes, 0):
        assert list(compare_bodies(run)) == [pytest.approx((0, 0, 0), abs=1e-3)], run["path"]


def test_the_offset_of_a_mimic(tmp_path):
    scene = arm(LEADER, follower("float physxMimicJoint:rotY:offset = 10"))
    (run,) = run_all(tmp_path, [scene], 60)
    (mimic,) = rigidlint.load(run["path"]).joints[-1].mimics
    leader, led = (np.radians(run["joints"][f"/R/{name}"][0]) for name in "jk")
    assert led == pytest.approx(mimic.offset + mimic.ratio * leader, abs=1e-3)


def test_the_repaired_allegro_hand_runs(corpus, tmp_path):
    for side in ("source", "converted"):
        shutil.copytree(
            corpus / "conversions" / side / "allegro",
            tmp_path / side,
            copy_function=shutil.copyfile,
        )
    (robot,), (asset,) = tmp_path.glob("source/*/*.urdf"), tmp_path.glob("converted/*.usda")

    def in_mujoco():
        text = robot.read_text().replace("package://allegro_hand_description", str(robot.parent))
        return mujoco.MjModel.from_xml_string(text)

    with pytest.raises(ValueError, match="inertia"):
        in_mujoco()
    assert fix(tmp_path, unsafe=True, write=True).ok
    (run,) = in_physx([asset])
    assert in_mujoco().nv == len(run["joints"]) == 16
    assert np.isfinite(list(run["joints"].values())).all()
    assert not logs("ERROR")(run)


def test_real_assets_weigh_and_move_as_in_physx(corpus):
    files = audit(corpus.parent / "isaac", corpus / "usd/omnidrones").files
    paths = [f.path for f in files if f.bodies and f.status != "part" and f.format == "usd"]
    runs = in_physx(paths, 0)
    errors = np.array([row for run in runs for row in compare_bodies(run)])
    assert len(errors) > 100
    assert (errors <= (0.05, 0.05, 0.1)).mean(axis=0).min() >= 0.99
    for run in runs:
        graph = Physics(rigidlint.load(run["path"], profile="physx")).graph
        ours = {joint.path: len(joint.axes) for joint in graph.articulated if joint.axes}
        assert ours == {path: len(axes) for path, axes in run["joints"].items()}, run["path"]
