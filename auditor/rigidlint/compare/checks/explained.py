"""What earlier checks have reported, so that later ones do not report its consequences."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.compare.differences import Difference
from rigidlint.compare.match.pairing import Pairing
from rigidlint.scene import Body


def bodies_in(differences: Sequence[Difference], *rules: str) -> frozenset[Body]:
    """The bodies, of either scene, that the differences of these rules are about."""
    entities = (e for d in differences if d.rule in rules for e in (d.source, d.converted))
    return frozenset(entity for entity in entities if isinstance(entity, Body))


class Explained(Struct, frozen=True):
    """All but `lost_or_added` hold the numbers of matches."""

    moved: frozenset[int]
    reshaped: frozenset[int]
    lost_or_added: frozenset[Body]  # fixed bodies, which are judged by their colliders
    kind_changed: frozenset[int] = frozenset()

    @classmethod
    def by_geometry(cls, pairing: Pairing, geometry: Sequence[Difference]) -> "Explained":
        # A warning is about a mesh's approximation, which leaves its shape as it was.
        errors = [difference for difference in geometry if difference.severity is None]
        lost_or_added = bodies_in(errors, "body-lost", "body-added")
        reshaped = bodies_in(errors, "collider-lost", "collider-changed") | lost_or_added
        return cls(
            frozenset(pairing.number[body] for body in bodies_in(errors, "pose-changed")),
            frozenset(pairing.number[body] for body in reshaped),
            lost_or_added,
        )

    def with_kinds(self, pairing: Pairing, kinds: Sequence[Difference]) -> "Explained":
        changed = bodies_in(kinds, "body-kind-changed")
        return replace(self, kind_changed=frozenset(pairing.number[body] for body in changed))
