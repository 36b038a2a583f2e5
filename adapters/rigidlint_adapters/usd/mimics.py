"""Joints that follow others, in Newton's form and in PhysX's."""

from rigidlint.scene import Joint, Mimic, ReadIssueKind, Trait
from rigidlint.scene.engines import PHYSX
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, Units, applied
from rigidlint_adapters.usd.joints import coordinate_unit

NEWTON_LEADER = "newton:mimicJoint"
NEWTON_API = "NewtonMimicAPI"
MUJOCO_API = "MjcEqualityJointAPI"
PHYSX_API = "PhysxMimicJointAPI:"


def leader_in(attributes: Attributes, name: str) -> str:
    """Its path. Where there is not exactly one, words that are no joint's path."""
    paths = list(map(attributes.context.name, attributes.targets(name)))
    return paths[0] if len(paths) == 1 else f"{len(paths)} joints"


def newton_mimic(attributes: Attributes, unit: float) -> list[Mimic]:
    if NEWTON_API not in attributes.apis:
        if NEWTON_LEADER in attributes.authored:
            detail = f"{NEWTON_LEADER} is written without {NEWTON_API}, so it couples nothing."
            remedy = f"apply {NEWTON_API}."
            attributes.issues.add(
                ReadIssueKind.NO_EFFECT,
                detail,
                remedy,
                NEWTON_LEADER,
                shared_cause=remedy,
                repair=applied(NEWTON_API),
            )
        return []
    has_polynomial = attributes.context.reads_with(Trait.READS_POLYNOMIAL_MIMICS)
    terms = [
        attributes.get(f"mjc:coef{n}", float, float(n == 1)) for n in range(5 * has_polynomial)
    ]
    if MUJOCO_API in attributes.apis and NEWTON_LEADER not in attributes.authored:
        if not has_polynomial:
            return []  # MuJoCo's older form, which stays unexamined
        field, offset, ratio = "mjc:target", terms[0], terms[1]
    else:
        field, offset = NEWTON_LEADER, attributes.get(schema.MIMIC_OFFSET, float, 0.0) * unit
        ratio = attributes.get(schema.MIMIC_RATIO, float, 1.0)
    mimic = Mimic(leader_in(attributes, field), ratio, offset, tuple(terms[2:]), field)
    return [mimic] if attributes.flag("newton:mimicEnabled", True) else []


def physx_mimic(attributes: Attributes, axis: str, unit: float) -> Mimic:
    """The follower stands at minus the gearing times the leader, minus the offset."""
    prefix = f"physxMimicJoint:{axis}:"
    gearing = attributes.get(f"{prefix}gearing", float, 1.0)
    offset = attributes.get(f"{prefix}offset", float, 0.0)
    attributes.get(f"{prefix}referenceJointAxis", str)  # a hinge or a slider has only one
    field = f"{prefix}referenceJoint"
    return Mimic(leader_in(attributes, field), -gearing, 0 - offset * unit, field=field)


def read_mimics(attributes: Attributes, joint: Joint) -> list[Mimic]:
    """Where a joint has both forms, Newton takes its own, and PhysX applies both."""
    if not joint.axes:
        return []
    unit = coordinate_unit(attributes.units, joint.axes[0].motion)
    axes = [api.removeprefix(PHYSX_API) for api in attributes.apis if api.startswith(PHYSX_API)]
    found = newton_mimic(attributes, unit)
    if found and attributes.context.engine is not PHYSX:
        return found
    found += [physx_mimic(attributes, axis, unit) for axis in sorted(axes)]
    if len(joint.axes) > 1:  # the graph does not tell which axes are coupled
        attributes.put_back(*(n for n in attributes.authored if n.startswith("physxMimicJoint:")))
    return found


def convert_gearings(joints: list[Joint], units: Units, *, is_physx: bool) -> None:
    """A gearing relates degrees and stage lengths, so from a hinge to a slider it has a unit.

    PhysX takes Newton's ratio in that way too, although Newton means radians.
    """
    by_path = {joint.path: joint for joint in joints}
    for joint in joints:
        for mimic in (m for m in joint.mimics if is_physx or str(m.field).startswith("physx")):
            if (leader := by_path.get(mimic.leader)) and leader.axes:
                own, theirs = (coordinate_unit(units, j.axes[0].motion) for j in (joint, leader))
                mimic.ratio *= own / theirs
