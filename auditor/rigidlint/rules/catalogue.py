"""The modules that hold rigidlint's own rules, and the profiles' severities."""

from rigidlint.findings.records import Severity
from rigidlint.rules import (
    agreement,
    articulations,
    bodies,
    colliders,
    drives,
    files,
    inertia,
    joint_frames,
    joint_ranges,
    joints,
    mass,
    materials,
    mimics,
    units,
    world,
)

MODULES = (
    files,
    mass,
    inertia,
    bodies,
    colliders,
    materials,
    joints,
    joint_frames,
    joint_ranges,
    mimics,
    drives,
    articulations,
    world,
    units,
    agreement,
)

PROFILES: dict[str, dict[str, Severity]] = {
    "simready": dict.fromkeys(
        (
            "mass-implicit",
            "mass-unresolvable",
            "inertia-incomplete",
            "body-nested-unjointed",
            "joints-parallel",
            "articulation-missing",
            "joint-frames-apart",
            "units-missing",
            "units-mismatch",
        ),
        "error",
    ),
    # Most of what an engine's profile does follows from its traits.
    "physx": {"collider-sliver": "warning"},
    "newton": {"units-missing": "error"},
    "mujoco": {},
    "ros": {},
    "x_ite": {},
}
