"""Actuators and tendons: what puts force on joints and points without being a joint."""

from msgspec import Struct

from rigidlint.scene.bodies import Body
from rigidlint.scene.joints import Joint, Mimic
from rigidlint.scene.quantities import Quantity
from rigidlint.scene.shapes import Shape
from rigidlint.scene.values import Entity, Pose


class Site(Entity, kw_only=True):
    """A frame on which something pulls."""

    body: Body | None
    pose: Pose
    shape: Shape | None = None  # a sphere or a cylinder that a tendon wraps round


class TendonStep(Struct, eq=False):
    through: Joint | Site | None  # None for a pulley, which starts another branch
    factor: float = 1.0  # the length that a unit of a joint adds, or a pulley's divisor
    side: Site | None = None  # on which it passes a shape


class Tendon(Entity, kw_only=True):
    """A length: a sum of joint positions, or a path through sites. It has a joint's `settings`."""

    steps: list[TendonStep] = []
    mimics: list[Mimic] = []  # their leaders are tendons


class Actuator(Entity, kw_only=True):
    """One control. Its length is its gear times that of its target.

    Its force is its gain times its activation, plus its bias, less its damping times its speed.
    With no dynamics, the activation is the control.
    """

    target: Joint | Tendon | Site | Body
    guide: Site | None = None  # from which a site's length counts, or along which a crank slides
    enabled: bool = True

    @property
    def is_affine(self) -> bool:
        """Whether its gain is one number, and its bias is an offset and a term in its length."""
        is_plain_bias = self.amount(Quantity.BIAS_KIND) in ("none", "affine")
        return self.amount(Quantity.GAIN_KIND) == "fixed" and is_plain_bias

    @property
    def gain(self) -> float:
        return self.terms(Quantity.GAIN, 1)[0]

    @property
    def stiffness(self) -> float:
        return -self.terms(Quantity.BIAS, 2)[1] if self.is_affine else 0.0

    @property
    def is_motor(self) -> bool:
        """Whether its force follows from its control alone."""
        has_bias = any(self.amount(Quantity.BIAS)) or self.amount(Quantity.DRIVE_DAMPING)
        return self.is_affine and not has_bias

    @property
    def is_position_servo(self) -> bool:
        """Whether its control is the length to which it pulls."""
        return (
            self.gain == self.stiffness != 0
            and not self.terms(Quantity.BIAS, 1)[0]
            and self.amount(Quantity.DYNAMICS_KIND) != "integrator"
        )
