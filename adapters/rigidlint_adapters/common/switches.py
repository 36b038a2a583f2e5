"""MuJoCo's flags that turn a whole kind of physics off, carried out on a scene."""

from collections.abc import Collection

from msgspec.structs import replace

from rigidlint.scene import Entity, Quantity, Scene, Setting
from rigidlint_adapters.common.mujoco_fields import FRICTION_FIELDS, LIMIT_FIELDS

SWITCHES = (
    *("constraint", "contact", "limit", "equality", "frictionloss"),
    *("gravity", "actuation", "spring", "damper", "filterparent"),
)
CONSTRAINTS = ("contact", "limit", "equality", "frictionloss")
GOVERNED = {
    "spring": (Quantity.SPRING, Quantity.REST),
    "damper": (Quantity.DAMPING, Quantity.FREE_JOINT_DAMPING),
    "frictionloss": (Quantity.FRICTION,),
    "limit": (Quantity.LENGTH_RANGE,),
}
# With neither springs nor dampers, MuJoCo skips every passive force.
PASSIVE = (
    *(Quantity.MEDIUM_DENSITY, Quantity.MEDIUM_VISCOSITY, Quantity.MEDIUM_WIND),
    Quantity.GRAVITY_COMPENSATION,
)
OF_LIMITS = [parameter.quantity for parameter in LIMIT_FIELDS.values()]
OF_FRICTION = [parameter.quantity for parameter in FRICTION_FIELDS.values()]


def without(settings: list[Setting], quantities: Collection[Quantity]) -> list[Setting]:
    return [setting for setting in settings if setting.parameter.quantity not in quantities]


def drop_settings(scene: Scene, off: Collection[str]) -> None:
    dropped = [quantity for flag in off for quantity in GOVERNED.get(flag, ())]
    dropped += PASSIVE if "spring" in off and "damper" in off else ()
    axes = [axis for joint in scene.joints for axis in joint.axes]
    for entity in (*scene.worlds, *scene.bodies, *scene.tendons) if dropped else ():
        entity.settings = without(entity.settings, dropped)
    for axis in axes if dropped else ():
        axis.settings = without(axis.settings, dropped)
        if "limit" in off:
            axis.lower = axis.upper = None


def switch_off(scene: Scene, flags: Collection[str]) -> None:
    """Call before the actuators are added up to drives."""
    off = {*flags, *(CONSTRAINTS if "constraint" in flags else ())}
    drop_settings(scene, off)
    for world in scene.worlds if "gravity" in off else ():
        world.gravity = replace(world.gravity, si=(0.0, 0.0, 0.0), written=None, authored=True)
    for actuator in scene.actuators if "actuation" in off else ():
        actuator.enabled = False
    for joint in scene.joints if "filterparent" in off else ():
        joint.collides |= bool(joint.axes)
    if "contact" in off:
        scene.contact_pairs = []
        for collider in scene.colliders:
            collider.group = 0
    if "equality" in off:
        scene.joints = [joint for joint in scene.joints if not joint.closes_loop]
        for joint in scene.joints:
            joint.mimics = []
        for tendon in scene.tendons:
            tendon.mimics = []


def keep_used(entity: Entity, *, has_limits: bool, has_friction: bool) -> None:
    unused = OF_LIMITS * (not has_limits) + OF_FRICTION * (not has_friction)
    entity.settings = without(entity.settings, unused)


def drop_unused_softness(scene: Scene) -> None:
    """That of stops and of friction which a joint or a tendon does not have."""
    for joint in (joint for joint in scene.joints if joint.settings):
        quantities = (s.parameter.quantity for a in joint.axes for s in a.settings if s.value.si)
        has_limits = any(axis.lower or axis.upper for axis in joint.axes)
        keep_used(joint, has_limits=has_limits, has_friction=Quantity.FRICTION in quantities)
    for tendon in scene.tendons:
        has_limits = bool(tendon.setting(Quantity.LENGTH_RANGE))
        keep_used(
            tendon, has_limits=has_limits, has_friction=bool(tendon.amount(Quantity.FRICTION))
        )
