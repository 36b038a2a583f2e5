"""The conditions under which an engine is to run a scene, and what an adapter hands to one."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from rigidlint.scene.joints import Axis
from rigidlint.scene.values import Entity, Pose


class Push(Struct, frozen=True):
    """A steady effort on an axis, which eases off as the axis reaches a speed."""

    speed: float  # with its sign
    effort: float  # enough to move all that lies beyond the axis
    followers_inertia: float  # as the axis feels it


class Setup(Struct, frozen=True, kw_only=True, eq=False):
    """Positions are in SI, and count as an axis's limits do."""

    has_gravity: bool = True
    has_contacts: bool = True
    has_speeds: bool = False  # the starting speeds that the file states
    is_shaken: bool = False  # every freedom starts with a slight speed, where the engine needs that
    floor: Pose | None = None  # a plane that faces along its Z axis
    # "aimed" drives hold the start pose, or go to `targets`. With "off", springs are off too.
    drives: Literal["authored", "aimed", "off"] = "aimed"
    targets: Mapping[Axis, float] = {}
    positions: Mapping[Axis, float] = {}  # where these start
    pushes: Mapping[Axis, Push] = {}


class NativeModel(Struct):
    """A file as an engine's own parser has read it."""

    spec: Any
    model: Any
    rows: Mapping[Entity, int]  # the index of each body and joint in the model
