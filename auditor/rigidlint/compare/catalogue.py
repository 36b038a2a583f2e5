"""The rules of `diff`, and its tolerances."""

from typing import Annotated

from msgspec import Meta, Struct

from rigidlint.findings.records import Severity
from rigidlint.rules.rule import Description

Amount = Annotated[float, Meta(ge=0)]


class Tolerances(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """All relative, but for `distance` in metres and `angle` in degrees."""

    distance: Amount = 1e-4
    distance_share: Amount = 1e-4  # of its mechanism's size, where that is more
    angle: Amount = 0.05
    mass: Amount = 0.001
    inertia: Amount = 0.001
    mesh_derived: Amount = 0.02
    collider: Amount = 0.02
    drive: Amount = 0.001
    contact: Amount = 0.001
    world: Amount = 0.005


_RULES: dict[str, tuple[Severity, str]] = {
    "body-lost": ("error", "A welded group of bodies has no partner in the converted scene."),
    "body-added": ("error", "A welded group of bodies has no partner in the source."),
    "body-kind-changed": (
        "error",
        "A body changed between dynamic, kinematic and fixed.\n\n"
        "A URDF does not say whether its base is fixed, so either is accepted.",
    ),
    "pose-changed": (
        "error",
        "Geometry or a joint's anchor starts in another place, or at another speed.",
    ),
    "mass-changed": ("error", "The effective mass of a welded group differs."),
    "center-of-mass-changed": ("error", "A group's centre of mass differs in the common frame."),
    "inertia-changed": (
        "error",
        "A group's full inertia tensor differs in the common frame.\n\n"
        "Where neither side authors the inertia or the centre, and one format's default ignores "
        "the shape, there is one warning for the pair.",
    ),
    "collider-lost": ("error", "Collision geometry of the source is missing."),
    "collider-changed": (
        "error",
        "A group's collision geometry has another volume or other bounds.\n\n"
        "A concave mesh that becomes its hull, or the reverse, is an error. Any other new "
        "approximation is a warning.",
    ),
    "joint-lost": ("error", "Two groups that were joined are no longer."),
    "joint-added": ("error", "Two groups are joined that were not."),
    "joint-changed": (
        "error",
        "A joint has other freedoms, another axis or another reachable range.\n\n"
        "An axis that is flipped together with its limits keeps the physics and reverses "
        "commands. That is a warning.",
    ),
    "drive-changed": (
        "error",
        "A joint's gains, losses, limits on effort and speed, mimic or actuators differ."
        "\n\nA value that survives only in attributes which an engine ignores is lost in that one.",
    ),
    "tendon-changed": (
        "error",
        "A tendon was lost or added, or has another path, spring, damper, range or coupling.",
    ),
    "contact-changed": (
        "error",
        "Friction, another property of a surface, or the pairs that may collide differ.\n\n"
        "A pair that cannot reach each other is an info. A friction that only one side states is a "
        "warning, where what holds in its place is not known.",
    ),
    "world-changed": (
        "error",
        "Gravity, or a force or damping on a body, differs.\n\n"
        "A setting that only tunes a solver is a warning, but another time step is an error.",
    ),
    "unexamined-changed": (
        "error",
        "Physics that rigidlint does not examine has another value, or only one side has it.\n\n"
        "Within one format it is compared by name and value, since its effect is not known.",
    ),
    "not-compared": (
        "warning",
        "Physics that rigidlint does not examine cannot be compared.\n\n"
        "That is so between two formats, and for figures where the units or the up axis differ. "
        "With no error beside it, the pair is `incomplete` until the finding is waived.",
    ),
    "variant-unpaired": (
        "warning",
        "Only one side has a variant that can change physics, so it was not compared.\n\n"
        "If that is the source, the pair is incomplete, or different if nothing else in it has "
        "physics. Otherwise it is an info.",
    ),
    "not-expressible": ("info", "The converted format has no place for something in the source."),
    "match-ambiguous": ("warning", "Several bodies fit equally well, so their pairing is a guess."),
    "fault-introduced": (
        "error",
        "The converted scene has a `check` error that the source has not.",
    ),
}
DIFF_RULES = {
    name: Description(name=name, severity=severity, explanation=text, family="conversion")
    for name, (severity, text) in _RULES.items()
}
