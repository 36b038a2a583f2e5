"""Which entity of one scene stands for which of the other, whatever kind it is."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from rigidlint.compare.match.matching import UNMATCHED
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import given_name
from rigidlint.physics.graph import bodies_of, is_weld
from rigidlint.scene import Articulation, Body, Collider, Entity, Joint, Material, World

Slot = tuple[Hashable, ...]


class Counterparts:
    """Gives every entity a slot, such that those which correspond have the same one.

    An entity has several candidates, from the most exact to the least: a body's are its name
    within its match, and then its match. It takes the first that the other scene has too.
    """

    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.collider_set = pairing.collider_set
        self.places: dict[Entity, int] = {  # those that only their order tells apart
            entity: place
            for scene in (side.scene for side in pairing.scenes)
            for entities in (scene.actuators, scene.tendons, scene.contact_pairs)
            for place, entity in enumerate(entities)
        }
        self.refers_to: dict[Entity, list[str]] = defaultdict(list)
        for item in (item for side in pairing.scenes for item in side.scene.unexamined):
            self.refers_to[item.entity] += item.refers_to
        candidates = [{e: self.candidates(e) for e in self.entities(side)} for side in (0, 1)]
        offered = [{slot for slots in own.values() for slot in slots} for own in candidates]
        self.slot: list[dict[Entity, Slot]] = [
            {e: next((s for s in slots if s in other), slots[-1]) for e, slots in own.items()}
            for own, other in zip(candidates, offered[::-1])
        ]
        self.occupants = [Counter(own.values()) for own in self.slot]
        self.first = [{slot: e for e, slot in reversed(own.items())} for own in self.slot]
        self.slot_by_path = [
            {e.path: slot for e, slot in reversed(own.items())} for own in self.slot
        ]

    def entities(self, side: int) -> Iterator[Entity]:
        grouped = self.pairing.scenes[side]
        scene = grouped.scene
        yield from (*scene.bodies, *scene.joints, *scene.colliders, *scene.worlds)
        yield from (*scene.articulations, *grouped.unbound_materials, scene)
        yield from (*scene.actuators, *scene.tendons, *scene.contact_pairs)
        yield from (item.entity for item in scene.unexamined if type(item.entity) is Entity)

    def candidates(self, entity: Entity) -> list[Slot]:
        number = self.pairing.number
        general: Slot
        match entity:
            case Body():
                general = "body", number[entity]
            case Joint():
                general = "joint", *sorted(number[body] for body in bodies_of(entity))
            case Collider() if entity in self.collider_set:
                general = "collider", self.collider_set[entity]
            case Collider():
                general = "collider without a shape", number[entity.body]
            case Articulation():
                general = "articulation", max((number[body] for body in entity.bodies), default=0)
            case World() | Material():
                general = (type(entity).__name__,)
            case _ if entity in self.places:
                general = type(entity).__name__, self.places[entity]
            case _:
                general = ("other",)
        if given_name(entity) is None:
            is_plain = general == ("other",)  # such as an equality, which is known by what it is on
            return [(*general, "on", *self.refers_to[entity]), general] if is_plain else [general]
        return [(*general, "at", entity.path), (*general, "named", entity.name), general]

    def is_gone(self, entity: Entity, side: int) -> bool:
        """Whether it has no partner, and another check reports that."""
        slot = self.slot[side][entity]
        if self.occupants[1 - side][slot]:
            return False
        is_part = (
            entity in self.collider_set
            or entity in self.places
            or (isinstance(entity, Joint) and not is_weld(entity))
        )
        return is_part or UNMATCHED in slot
