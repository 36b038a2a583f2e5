"""Joints that follow others, in Newton's form and in PhysX's."""

from rigidlint.scene import Joint, Mimic
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, Units
from rigidlint_adapters.usd.joints import coordinate_unit

NEWTON_LEADER = "newton:mimicJoint"
PHYSX_API = "PhysxMimicJointAPI:"


def leader_in(attributes: Attributes, name: str) -> str:
    """Its path. Where there is not exactly one, words that are no joint's path."""
    paths = list(map(attributes.context.name, attributes.targets(name)))
    return " and ".join(paths) or "nothing"


def newton_mimic(attributes: Attributes, unit: float) -> list[Mimic]:
    leader = leader_in(attributes, NEWTON_LEADER)
    offset = attributes.get(schema.MIMIC_OFFSET, float, 0.0)
    ratio = attributes.get(schema.MIMIC_RATIO, float, 1.0)
    is_on = attributes.flag("newton:mimicEnabled", True) and NEWTON_LEADER in attributes.authored
    return [Mimic(leader, ratio, offset * unit, field=NEWTON_LEADER)] if is_on else []


def physx_mimic(attributes: Attributes, axis: str, unit: float) -> Mimic:
    """The follower stands at minus the gearing times the leader, minus the offset."""
    prefix = f"physxMimicJoint:{axis}:"
    gearing = attributes.get(f"{prefix}gearing", float, 1.0)
    offset = attributes.get(f"{prefix}offset", float, 0.0)
    attributes.get(f"{prefix}referenceJointAxis", str)  # a hinge or a slider has only one
    field = f"{prefix}referenceJoint"
    return Mimic(leader_in(attributes, field), -gearing, 0 - offset * unit, field=field)


def read_mimics(attributes: Attributes, joint: Joint) -> list[Mimic]:
    """Newton's form comes first where a joint has both, as it does in Newton."""
    if not (joint.axes and attributes.physics.properties):
        return []
    unit = coordinate_unit(attributes.units, joint.axes[0].motion)
    axes = [api.removeprefix(PHYSX_API) for api in attributes.apis if api.startswith(PHYSX_API)]
    if found := newton_mimic(attributes, unit):
        return found
    return [physx_mimic(attributes, axis, unit) for axis in sorted(axes) if len(joint.axes) == 1]


def convert_gearings(joints: list[Joint], units: Units) -> None:
    """A gearing relates degrees and stage lengths, so from a hinge to a slider it has a unit."""
    by_path = {joint.path: joint for joint in joints}
    for joint in joints:
        for mimic in (mimic for mimic in joint.mimics if mimic.field != NEWTON_LEADER):
            if (leader := by_path.get(mimic.leader)) and leader.axes:
                own, theirs = (coordinate_unit(units, j.axes[0].motion) for j in (joint, leader))
                mimic.ratio *= own / theirs
