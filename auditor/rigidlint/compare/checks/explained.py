"""What earlier checks have found, so that later ones can mark what may only follow from it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.compare.differences import Difference
from rigidlint.compare.match.pairing import Pairing
from rigidlint.scene import Body, Joint


def by_body(differences: Sequence[Difference], *rules: str) -> dict[Body, Difference]:
    """The differences of these rules, by the bodies of either scene that they are about."""
    return {
        entity: difference
        for difference in differences
        for entity in (difference.source, difference.converted)
        if difference.rule in rules and isinstance(entity, Body)
    }


def by_match(
    pairing: Pairing, differences: Sequence[Difference], *rules: str
) -> dict[int, Difference]:
    found = by_body(differences, *rules).items()
    return {
        pairing.number[body]: difference for body, difference in found if pairing.number[body] >= 0
    }


class Explained(Struct, frozen=True):
    """All but `lost_or_added` are keyed by the numbers of matches."""

    moved: Mapping[int, Difference]
    reshaped: Mapping[int, Difference]
    lost_or_added: Mapping[Body, Difference]  # fixed bodies, which are judged by their colliders
    kind_changed: Mapping[int, Difference] = {}
    rejoined: Mapping[int, Difference] = {}  # a joint of it was lost or added

    @classmethod
    def by_geometry(cls, pairing: Pairing, geometry: Sequence[Difference]) -> "Explained":
        # Anything less is about a mesh's approximation, and leaves its shape as it was.
        errors = [difference for difference in geometry if difference.severity is None]
        return cls(
            by_match(pairing, errors, "pose-changed"),
            by_match(
                pairing, errors, "collider-lost", "collider-changed", "body-lost", "body-added"
            ),
            by_body(errors, "body-lost", "body-added"),
        )

    def with_kinds(self, pairing: Pairing, kinds: Sequence[Difference]) -> "Explained":
        return replace(self, kind_changed=by_match(pairing, kinds, "body-kind-changed"))

    def with_joints(self, pairing: Pairing, joints: Sequence[Difference]) -> "Explained":
        rejoined = {
            pairing.number[body]: difference
            for difference in joints
            if difference.rule in ("joint-lost", "joint-added")
            for entity in (difference.source, difference.converted)
            for body in (entity.bodies if isinstance(entity, Joint) else ())
        }
        return replace(self, rejoined=rejoined)
