"""Newton's importer refuses or misreads as each finding says, and takes the sound twin."""

import pytest
import trimesh
from engine_runs import in_newton, verdict
from rigs import (
    FILTERS_H,
    INVERTED,
    LEADER,
    MOUNT,
    arm,
    follower,
    grouped,
    hinge,
    joint,
    link,
    loose,
    rig,
)

from helpers import audit, mesh, prim


def refuses(run):
    return bool(run["refusal"])


def warns(words):
    return lambda run: words in run["warnings"]


def actuator(target):
    return prim("NewtonActuator", "m", "NewtonPDControlAPI", f"rel newton:targets = </R/{target}>")


def tensor(count):
    return loose(
        f"double[] newton:inertia = {[0.002, 0.002, 0.002, 0, 0, 0][:count]}", apis="NewtonMassAPI"
    )


def meshed(apis, *lines):
    box = trimesh.creation.box((0.1, 0.1, 0.1))
    names = "".join(f'"{api}", ' for api in apis.split())
    return loose(
        shape=mesh("c", box.vertices, box.faces, "convexHull", *lines).replace(
            '["', f'[{names}"', 1
        )
    )


def grain(radius):
    return rig(prim("Sphere", "a", "RigidBody Collision", f"double radius = {radius}"), root="")


FIELD, HYDROELASTIC = "NewtonSDFCollisionAPI", "bool newton:hydroelasticEnabled = 1"
TETHER = "Distance", "t", None, "b", 0, "float physics:maxDistance = 2"
REVERSED = prim(
    "PhysicsRevoluteJoint", "j", "", "rel physics:body0 = </R/b>", "rel physics:body1 = </R/a>",
    "point3f physics:localPos0 = (-0.5, 0, 0)",
)  # fmt: skip
GROUP = prim("Xform", "g", "Collision", prim("Cube", "c", "", "double size = 0.1"))
CHAIN = arm(LEADER, follower(), follower(leader="k", name="l", body="e", y=2))
CENTIMETRES = (
    loose().replace("metersPerUnit = 1", "metersPerUnit = 0.01").replace("size = 0.1", "size = 10")
)
# The rule, its severity under --profile newton, the faulty scene, its twin, and what Newton does.
CASES = {
    "loop through the world": ("articulation-loop", "error", arm(hinge(), hinge(name="k", base=None)), arm(hinge()), refuses),
    "reversed joint": ("joint-reversed", "error", rig(link("a"), MOUNT, link("b", 0.5), REVERSED), arm(hinge()), refuses),
    "chain of mimics": ("mimic-invalid", "error", CHAIN, arm(LEADER, follower()), refuses),
    "mimic of a weld": ("mimic-invalid", "error", arm(joint("Fixed", "j", "a", "b", -0.5), follower()), arm(LEADER, follower()), refuses),
    "kinematic link": ("articulation-invalid", "error", rig(link("a"), MOUNT, link("b", 0.5, 0, "bool physics:kinematicEnabled = 1"), hinge()), arm(hinge()), refuses),
    "group collider": ("collider-unsupported", "error", loose(shape=GROUP), loose(), lambda run: not run["shapes"]),
    "centimetres": ("units-unsupported", "error", CENTIMETRES, loose(), lambda run: run["gravity"][2] < -900),
    "distance loop": ("articulation-invalid", "error", arm(hinge(), joint(*TETHER)), arm(hinge(), joint(*TETHER, "bool physics:excludeFromArticulation = 1")), refuses),
    "actuator of nothing": ("file-refused", "error", arm(hinge(), actuator("gone")), arm(hinge(), actuator("j")), refuses),
    "actuator of a ball": ("file-refused", "error", arm(joint("Spherical", "j", "a", "b", -0.5), actuator("j")), arm(hinge(), actuator("j")), refuses),
    "five entries": ("setting-ignored", "warning", tensor(5), tensor(6), warns("expected 6")),
    "odd resolution": ("setting-ignored", "warning", meshed(FIELD, "int newton:sdfMaxResolution = 30"), meshed(FIELD, "int newton:sdfMaxResolution = 32"), warns("divisible by 8")),
    "no field": ("setting-ignored", "warning", meshed("", HYDROELASTIC), meshed(FIELD, HYDROELASTIC), warns("disabling hydroelastic")),
    "two representations": ("setting-ignored", "warning", meshed(f"{FIELD} NewtonMeshCollisionAPI"), meshed(FIELD), warns("co-applied")),
    "tiny inertia": ("inertia-too-small", "warning", grain(0.001), grain(0.01), warns("Inertia validation corrected")),
    "inverted group": ("bodies-overlap", "warning", grouped(INVERTED, FILTERS_H), grouped(INVERTED), lambda run: not run["filtered"]),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_the_finding(write, name):
    rule, severity, faulty, sound, _ = CASES[name]
    assert verdict(write("faulty.usda", faulty), "newton") == {rule: severity}
    assert verdict(write("sound.usda", sound), "newton") == {}


def test_the_engine(write):
    scenes = [scene for _, _, *both, _ in CASES.values() for scene in both]
    runs = iter(in_newton(write(f"{n}.usda", scene) for n, scene in enumerate(scenes)))
    for name, (*_, misbehaves) in CASES.items():
        assert (misbehaves(next(runs)), misbehaves(next(runs))) == (True, False), name


def test_a_group_collider_explains_the_lack_of_mass(write):
    path = write("a.usda", rig(prim("Xform", "a", "RigidBody", GROUP), root=""))
    assert verdict(path, "newton") == {"collider-unsupported": "error"}


def test_a_fault_in_one_engine_takes_its_severity_from_the_profile(write):
    path = write("a.usda", CHAIN)
    for profile, severity in ((None, "warning"), ("newton", "error"), ("physx", "info")):
        (finding,) = (f for f in audit(path, profile=profile).findings if f.rule == "mimic-invalid")
        assert (finding.severity, finding.engines) == (severity, ("newton",))
        assert "Newton" in finding.message
