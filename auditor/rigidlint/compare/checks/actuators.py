"""Comparing actuators one by one, and in their order, on which trained policies depend.

What the actuators of a joint add up to is compared with the joint's drive, whatever gives that.
"""

from collections.abc import Collection, Hashable, Mapping

from msgspec.structs import replace

from rigidlint.compare.checks.attachments import Attachments
from rigidlint.compare.checks.drives import alike_damping
from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import Difference, Differences, not_expressible
from rigidlint.compare.match.partners import paired
from rigidlint.findings.wording import number, quote
from rigidlint.scene import Actuator, Body, Entity, Joint, Parameter, Quantity, Setting, Value

RULE = "drive-changed"
IN_THE_DRIVE = (
    *(Quantity.GEAR, Quantity.GAIN, Quantity.BIAS_KIND, Quantity.BIAS),
    *(Quantity.DRIVE_DAMPING, Quantity.DAMPING_RATIO, Quantity.FORCE_RANGE),
)


def in_the_drive(actuator: Actuator) -> Collection[Quantity]:
    """Its quantities that show in its joint's drive. A servo's control range does not."""
    if not (isinstance(actuator.target, Joint) and actuator.is_affine):
        return ()
    return (*IN_THE_DRIVE, *[Quantity.CONTROL_RANGE] * actuator.is_motor)


def beyond_the_drive(actuator: Actuator) -> list[Value[object]]:
    """What it states that no drive of a joint could stand for."""
    offset, _ = actuator.terms(Quantity.BIAS, 2)
    damping = actuator.amount(Quantity.DRIVE_DAMPING)
    pulls_to_control = not offset and actuator.gain == (actuator.stiffness or damping)
    told = set(in_the_drive(actuator))
    if not actuator.is_motor:
        told -= {Quantity.GEAR, *[Quantity.GAIN, Quantity.BIAS] * (not pulls_to_control)}
    return [
        setting.value for setting in actuator.settings if setting.parameter.quantity not in told
    ]


def turns_about_own_axes(actuator: Actuator) -> bool:
    """On a free body, the last three figures of a gear are a torque."""
    is_own = isinstance(actuator.target, Body) and not actuator.amount(Quantity.IN_PARENT_FRAME)
    return is_own and any(actuator.terms(Quantity.GEAR, 6)[3:])


class ActuatorComparison:
    def __init__(self, attachments: Attachments, changed: Mapping[Entity, Difference]) -> None:
        """`changed` has the joints and tendons of either scene about which something was found."""
        self.attachments, self.pairing, self.changed = attachments, attachments.pairing, changed

    def run(self) -> Differences:
        both = [side.scene.actuators for side in self.pairing.scenes]
        pairs = paired(both, self.target_key)
        for ours, theirs in pairs:
            yield from self.compare(ours, theirs) if ours and theirs else self.lone(ours, theirs)
        kept = [(ours, theirs) for ours, theirs in pairs if ours and theirs]
        self.attachments.actuators = dict(kept)
        partners = {theirs for _, theirs in kept}
        for (ours, expected), found in zip(kept, filter(partners.__contains__, both[1])):
            if found is not expected:
                label = f"control {both[0].index(ours)}"
                note = "The actuators are in another order, so a policy's controls go astray."
                values = ours.name, found.name
                yield Difference(
                    RULE, "actuator-order", ours, found, values, label=label, note=note
                )
                break

    def target_key(self, actuator: Actuator, side: int) -> Hashable:
        return self.attachments.key(actuator.target, side)

    def lone(self, ours: Actuator | None, theirs: Actuator | None) -> Differences:
        """One without a partner. On a joint, a drive may have taken its place."""
        actuator, target = ours or theirs, self.pairing.converted.dialect
        assert actuator
        text, cause = f"on {actuator.target.name}", self.changed.get(actuator.target)
        if in_the_drive(actuator):
            others = self.pairing.scenes[1 if ours else 0].scene.actuators
            if cause or not ((beyond := beyond_the_drive(actuator)) or others):
                return
            text += f", with {quote(beyond[0])}" if beyond else ""
            if ours and not self.pairing.has_place_for(Quantity.GEAR):
                yield not_expressible(target, "actuator", "an actuator", ours, None)
                return
        values = (text, "none") if ours else ("none", text)
        yield Difference(RULE, "actuator", ours, theirs, values).after(cause)

    def in_converted_signs(self, ours: Actuator) -> list[Setting]:
        if self.attachments.sign(ours.target) > 0:
            return ours.settings
        gear = ours.setting(Quantity.GEAR) or Value((1.0,), "gear")
        turned = Setting(Parameter(Quantity.GEAR), replace(gear, si=tuple(-x for x in gear.si)))
        return [turned, *(s for s in ours.settings if s.parameter.quantity is not Quantity.GEAR)]

    def compare(self, ours: Actuator, theirs: Actuator) -> Differences:
        attachments, cause = self.attachments, self.changed.get(ours.target)
        for key, first, second in (
            ("target", ours.target, theirs.target),
            ("guide", ours.guide, theirs.guide),
        ):
            if not attachments.is_same(first, second, with_turn=True):
                values = attachments.text(first, 0), attachments.text(second, 1)
                note = "It is turned otherwise." * (values[0] == values[1])
                yield Difference(RULE, f"actuator-{key}", ours, theirs, values, note=note).after(
                    cause
                )
        if turns_about_own_axes(ours) and attachments.is_turned(ours.target, theirs.target):
            note = f"It turns {theirs.target.name} about that body's own axes, which have changed."
            yield Difference(RULE, "actuator-target", ours, theirs, note=note).after(cause)
        is_told = cause and in_the_drive(ours)
        if ours.enabled != theirs.enabled and not is_told:
            values = number(ours.enabled), number(theirs.enabled)
            yield Difference(RULE, "actuator-enabled", ours, theirs, values, once=True)
        before, after = alike_damping(self.in_converted_signs(ours), theirs.settings)
        skip = [*in_the_drive(ours)] if is_told else []
        if isinstance(ours.target, Joint) and len(ours.target.axes) == 1:
            skip.append(Quantity.IN_PARENT_FRAME)  # its one axis is the same in both frames
        yield from compare_settings(self.pairing, RULE, (ours, theirs), ([before], [after]), skip)


def compare_actuators(
    attachments: Attachments, changed: Mapping[Entity, Difference]
) -> Differences:
    return ActuatorComparison(attachments, changed).run()
