"""The modules that hold rigidlint's own rules, and the profiles' severities."""

from rigidlint.findings.records import Severity
from rigidlint.rules import (
    articulations,
    bodies,
    colliders,
    drives,
    files,
    inertia,
    joint_frames,
    joints,
    mass,
    world,
)

MODULES = (
    files,
    mass,
    inertia,
    bodies,
    colliders,
    joints,
    joint_frames,
    drives,
    articulations,
    world,
)

PROFILES: dict[str, dict[str, Severity]] = {
    "simready": dict.fromkeys(
        (
            "mass-implicit",
            "mass-unresolvable",
            "inertia-incomplete",
            "body-nested-unjointed",
            "joints-parallel",
            "joint-frames-apart",
            "units-missing",
            "units-mismatch",
        ),
        "error",
    ),
    "physx": {
        "collider-concave-dynamic": "error",
        "joints-parallel": "error",
        "collider-sliver": "warning",
    },
    "newton": {"joint-reversed": "error", "units-missing": "error"},
}
