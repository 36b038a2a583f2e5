"""What tendons and actuators act on, in terms that both scenes share."""

from collections.abc import Hashable
from math import dist, radians

import numpy as np

from rigidlint.compare.differences import point_text
from rigidlint.compare.match.alignment import UNMOVED
from rigidlint.compare.match.matching import WORLD
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import Partners
from rigidlint.findings.wording import length
from rigidlint.scene import Actuator, Array, Body, Entity, Joint, Site, Tendon
from rigidlint.scene.poses import rotation_of


class Attachments:
    """Methods that take a `side` take an entity of that scene."""

    def __init__(self, pairing: Pairing, joints: Partners) -> None:
        self.pairing, self.joints = pairing, joints
        self.tendons: dict[Tendon, Tendon] = {}  # by source tendon, once they are paired
        self.actuators: dict[Actuator, Actuator] = {}  # likewise

    def key(self, entity: Entity | None, side: int) -> Hashable:
        """The same for two that correspond. For a site it tells only what that is fixed to."""
        if isinstance(entity, Joint) and not side:
            return self.joints.get(entity, (entity,))[0]
        if isinstance(entity, Tendon):
            return self.tendons.get(entity, entity)
        if isinstance(entity, Site | Body):
            match = self.pairing.number[entity.body if isinstance(entity, Site) else entity]
            return type(entity), WORLD if match >= 0 and self.pairing.is_fixed(match) else match
        return entity

    def sign(self, ours: Entity | None) -> float:
        """-1 for a joint whose partner's axis points the other way."""
        return self.joints.get(ours, (ours, 1.0))[1] if isinstance(ours, Joint) else 1.0

    def frame(self, site: Site | Body, side: int) -> tuple[Array, Array]:
        """Its position and its rotation in the common frame."""
        alignment = UNMOVED if side else self.pairing.alignment
        rotation = alignment.rotation @ rotation_of(site.pose[:3, :3])
        return alignment.points(site.pose[:3, 3]), rotation

    def is_same(self, ours: Entity | None, theirs: Entity | None, *, with_turn: bool) -> bool:
        """`with_turn` says whether it matters how a site is turned."""
        if self.key(ours, 0) != self.key(theirs, 1):
            return False
        if not (isinstance(ours, Site) and isinstance(theirs, Site)):
            return True
        (before, first), (after, second) = self.frame(ours, 0), self.frame(theirs, 1)
        angle, turn = radians(self.pairing.tolerances.angle), np.abs(first - second).max()
        gaps = [dist(after, before), abs(radius_of(ours) - radius_of(theirs))]
        if ours.shape and theirs.shape and "cylinder" in (ours.shape.kind, theirs.shape.kind):
            axes = first[:, ours.shape.axis], second[:, theirs.shape.axis]
            with_turn, turn = (
                True,
                np.linalg.norm(np.cross(*axes)) + (ours.shape.kind != theirs.shape.kind),
            )
        return bool(
            max(gaps) <= self.pairing.distance_at(ours.body) and (turn <= angle or not with_turn)
        )

    def is_turned(self, ours: Entity, theirs: Entity) -> bool:
        """Whether they are two bodies whose frames point different ways."""
        if not (isinstance(ours, Body) and isinstance(theirs, Body)):
            return False
        turn = np.abs(self.frame(ours, 0)[1] - self.frame(theirs, 1)[1]).max()
        return bool(turn > radians(self.pairing.tolerances.angle))

    def text(self, entity: Entity | None, side: int) -> str:
        if isinstance(entity, Site):
            size = f", of radius {length(radius_of(entity))}," if entity.shape else ""
            return f"{entity.name}{size} at {point_text(self.frame(entity, side)[0])}"
        return entity.name if entity else "none"


def radius_of(site: Site) -> float:
    scale = np.linalg.norm(site.pose[:3, :3], axis=0).max()
    return float(site.shape.size[0] * scale) if site.shape else 0.0
