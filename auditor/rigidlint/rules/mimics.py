"""Rules about joints that follow others."""

from __future__ import annotations

from collections.abc import Iterator
from math import isclose, isfinite
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import quote
from rigidlint.rules.examples import HINGE, PARTS, Example, usd, usd_crate, usd_joint
from rigidlint.rules.joint_ranges import LIMITS_IN_DOUBT, span
from rigidlint.rules.joints import joint_rule
from rigidlint.rules.shared import breaking, in_articulation
from rigidlint.scene import Joint, Mimic, Quantity, Scene, Trait

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# Limits are rounded, and a follower's stop is often a little short of its leader's.
LEAST_FOLLOWED = 0.75
WEAK_DRIVE = 0.1  # of the leader's stiffness

RANGE = "float physics:lowerLimit = {}\nfloat physics:upperLimit = {}".format
FOLLOWER = usd_joint(
    "Revolute",
    "Follower",
    "Base",
    "Finger",
    "point3f physics:localPos0 = (0, 0.3, 0)",
    *RANGE(0, 45).splitlines(),
    "rel newton:mimicJoint = </Arm/Hinge>",
).replace('"Follower"', '"Follower" (apiSchemas = ["NewtonMimicAPI"])')


def following(old: str, bad: str) -> Example:
    finger = usd_crate("Finger", "0, 0.3, 0") + "\n" + FOLLOWER
    return usd(old, bad, "...", (PARTS, finger), (HINGE, "...\n" + RANGE(0, 40)))


def couplings(scene: Scene) -> Iterator[tuple[Joint, Mimic, Joint | None]]:
    """Each follower and its leader, if that exists. A joint that is only held still has none."""
    followers = [joint for joint in scene.joints if joint.mimics and joint.enabled]
    joints = {joint.path: joint for joint in scene.joints if joint.enabled} if followers else {}
    for follower in followers:
        for mimic in (mimic for mimic in follower.mimics if mimic.leader):
            yield follower, mimic, joints.get(mimic.leader)


def flaws(
    scene: Scene, physics: Physics, follower: Joint, mimic: Mimic, leader: Joint
) -> Iterator[tuple[Trait, str, str]]:
    """What some engines cannot couple: their trait, the flaw and its remedy."""
    both, graph = (follower, leader), physics.graph
    if not all(joint.kind in ("hinge", "slider", "generic") and joint.axes for joint in both):
        yield (
            Trait.MIMICS_NEED_ONE_FREEDOM,
            "one of them is no hinge or slider",
            "couple hinges and sliders only.",
        )
        return
    trees = {graph.trees[body] for joint in both for body in joint.bodies if body.enabled}
    needy = in_articulation(scene, physics, follower, Trait.MIMICS_NEED_ARTICULATION)
    if not (needy and len(trees) == 1 and all(joint in graph.articulated for joint in both)):
        yield (
            Trait.MIMICS_NEED_ARTICULATION,
            "they are not in one articulation",
            "put both joints in one articulation.",
        )
    if any(j.kind == "hinge" and not (j.axes[0].lower and j.axes[0].upper) for j in both):
        yield Trait.MIMICS_NEED_LIMITS, "one of them has no limits", "give both joints limits."
    if mimic.ratio == 0:
        yield Trait.MIMICS_NEED_RATIO, "its ratio is 0", "give it a ratio."
    if leader.mimics:
        yield (
            Trait.REFUSES_MIMIC_CHAINS,
            "that follows another joint",
            "follow the first leader directly.",
        )


@joint_rule(
    "error",
    following("Joint = </Arm/Hinge>", "Joint = </Arm/Hnge>"),
    peers=("DJ.007",),
    yields_to=("reference-unresolved", "joint-body-missing", "field-invalid"),
)
def mimic_invalid(scene: Scene, physics: Physics) -> Faults:
    """A joint mimics itself or a joint that does not exist, or engines cannot couple the two.

    PhysX needs both in one articulation, limits on hinges, and a ratio other than 0. Newton refuses
    a leader that is itself a follower. Both need hinges or sliders.
    """
    for follower, mimic, leader in couplings(scene):
        if leader is None or leader is follower:
            flaw = "itself" if leader else f"{mimic.leader}, and not one enabled joint"
            message = f"It mimics {flaw}, so nothing leads it."
            yield Fault(follower, message, "name the joint that it should follow.", mimic.field)
            continue
        if not isfinite(mimic.ratio + mimic.offset):
            message = f"It mimics {leader.name} with a ratio or an offset that is not finite."
            yield Fault(follower, message, "write finite figures.", mimic.field)
        for trait, flaw, hint in flaws(scene, physics, follower, mimic, leader):
            message = f"It mimics {leader.name}, but {flaw}. The coupling fails in {{}}."
            yield from breaking(scene.engines_with(trait), follower, message, hint, mimic.field)


def disagree(first: Mimic, second: Mimic) -> bool:
    figures = ((first.ratio, second.ratio), (first.offset, second.offset))
    is_close = all(isclose(*pair, rel_tol=1e-3, abs_tol=1e-6) for pair in figures)
    return first.leader == second.leader and not is_close


@joint_rule(
    "warning",
    following("upperLimit = 45", "upperLimit = 5"),
    peers=("DJ.007",),
    yields_to=("mimic-invalid", "joint-immobile", *LIMITS_IN_DOUBT),
)
def mimic_conflict(scene: Scene, physics: Physics, *, share: float = LEAST_FOLLOWED) -> Faults:
    """A follower's limits or its own drive fight the joint that it mimics.

    Its limits let it follow under `share` of its leader's range, or its drive has over a tenth
    of the stiffness of the leader's. Damping alone is harmless.
    """
    for follower, mimic, leader in couplings(scene):
        if not (leader and len(follower.axes) == len(leader.axes) == 1) or any(mimic.higher):
            continue
        axis = follower.axes[0]
        lower, upper = physics.limit_range(axis)
        low, high = sorted(
            mimic.offset + mimic.ratio * end for end in physics.limit_range(leader.axes[0])
        )
        is_bounded = isfinite(high - low) and high > low
        if is_bounded and min(upper, high) - max(lower, low) < share * (high - low):
            yield Fault(
                follower,
                f"{leader.name} sends it from {span(axis, low, high)}, but its range is "
                f"{span(axis, lower, upper)}. Its stop will fight the coupling.",
                "widen its limits, or check the sign of the ratio.",
                mimic.field,
            )
        gain = next((s for s in axis.settings if s.parameter.quantity is Quantity.STIFFNESS), None)
        own, leading = (
            physics.effect(a, Quantity.STIFFNESS).amount for a in (axis, leader.axes[0])
        )
        if (
            len(follower.mimics) > 1
            and mimic is follower.mimics[-1]
            and disagree(*follower.mimics[:2])
        ):
            message = f"It mimics {leader.name} twice, in ways that disagree, so both will jam."
            yield Fault(follower, message, "keep one coupling, or make them agree.", mimic.field)
        if gain and own > WEAK_DRIVE * leading:
            hint = "remove the stiffness of the follower's drive."
            message = (
                f"It mimics {leader.name}, but {quote(gain.value)} pulls it to a target of its own."
            )
            yield Fault(follower, message, hint, gain.value, shared_cause=hint)
