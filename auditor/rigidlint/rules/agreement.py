"""The rule about whether the attributes for different engines agree."""

from __future__ import annotations

from itertools import combinations
from math import isclose, pi
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number, quote, unit_of
from rigidlint.rules.examples import HINGE, usd_adding
from rigidlint.rules.mass import inertials
from rigidlint.rules.shared import (
    setting_lists,
)
from rigidlint.rules.world import world_rule
from rigidlint.scene import (
    Choice,
    Quantity,
    Scene,
)
from rigidlint.scene.engines import ENGINES

if TYPE_CHECKING:
    from rigidlint.physics import Physics

AGREEMENT = 0.001  # relative; well above float32 and six printed digits
VARIANT_AGREEMENT = 10.0  # each engine is tuned apart, but degrees for radians make 57


def drive_gains(scene: Scene, physics: Physics) -> dict[str, float]:
    """By the path of each driven joint with one freedom."""
    joints = (joint for joint in scene.joints if len(joint.axes) == 1)
    gains = {j.path: physics.effect(j.axes[0], Quantity.STIFFNESS).amount for j in joints}
    return {path: gain for path, gain in gains.items() if gain > 0}


def variant_disagreements(scene: Scene, physics: Physics) -> Faults:
    for found in scene.variant_sets if scene.variant is None else ():
        names = [name for name in found.variants if name.lower() in ENGINES]
        chosen = {n: scene.choose([Choice(found.path, found.name, n)]) for n in names if names[1:]}
        gains = {name: drive_gains(other, physics) for name, other in chosen.items() if other}
        for (first, ours), (second, theirs) in combinations(gains.items(), 2):
            for path in sorted(ours.keys() & theirs.keys()):
                low, high = sorted((ours[path], theirs[path]))
                if high > VARIANT_AGREEMENT * low:
                    yield Fault(
                        found,
                        f"The drive of {path} has a stiffness of {number(ours[path])} in SI in its "
                        f"variant {first}, and {number(theirs[path])} in {second}.",
                        scene.dialect.remedies.engines_agree,
                    )
                    break


@world_rule(
    "warning",
    usd_adding(HINGE, "float newton:damping = %\ndouble mjc:damping = 5.73", "5.73", "0.1"),
    yields_to=(
        "joint-parameter-range",
        "material-range",
        "body-parameter-range",
        "inertia-invalid",
    ),
)
def engine_attributes_disagree(
    scene: Scene, physics: Physics, *, tolerance: float = AGREEMENT
) -> Faults:
    """Attributes of different engines give one physical quantity different values in SI.

    Solver settings are not compared, since each engine needs its own. Where variants are named for
    engines, the stiffness of a joint's drive must agree between them within a factor of 10.
    """
    yield from variant_disagreements(scene, physics)
    twice = [(owner, part) for owner, part in inertials(scene) if part.other_inertia]
    for index in physics.conflicting_tensors([p for _, p in twice], tolerance) if twice else ():
        owner, part = twice[index]
        assert part.inertia and part.other_inertia
        yield Fault(
            owner,
            f"{quote(part.other_inertia)} is not the tensor that {quote(part.inertia)} and its "
            "axes give, so engines will behave differently.",
            "make them agree. Check whether the principal axes are inverted.",
            part.other_inertia,
        )
    for entity, settings in setting_lists(scene):
        if not any(setting.parameter.engine for setting in settings):
            continue
        stated = [
            setting
            for setting in settings
            if setting.parameter.quantity.definition.topic != "solver"
            and isinstance(setting.value.si, float)
            if setting.value.authored and setting.value.si not in setting.parameter.sentinels
        ]
        seen = set()
        for first, second in combinations(stated, 2):
            quantity, unit = first.parameter.quantity, unit_of(first.parameter.quantity) or "in SI"
            if quantity != second.parameter.quantity or quantity in seen:
                continue
            small, large = sorted((abs(first.value.si), abs(second.value.si)))
            if (
                first.parameter.engine != second.parameter.engine
                and large - small > tolerance * large
            ):
                seen.add(quantity)
                angular = isclose(large, small * 180 / pi, rel_tol=0.01)
                yield Fault(
                    entity,
                    f"{quote(first.value, unit)} and {quote(second.value, unit)} "
                    f"differ{' by 57.3: degrees against radians' if angular else ''}, so engines "
                    "will behave differently.",
                    scene.dialect.remedies.engines_agree,
                    second.value,
                )
