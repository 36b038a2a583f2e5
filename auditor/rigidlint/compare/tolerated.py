"""What a conversion changed that is no finding, and is still worth a word."""

from collections.abc import Iterable, Iterator

from rigidlint.compare.comparison import Comparison
from rigidlint.compare.differences import label_of
from rigidlint.compare.match.matching import WORLD
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import given_name
from rigidlint.findings.wording import plural
from rigidlint.scene import Entity

NAMED_LOSSES = 3


def renamed_pairs(comparison: Comparison) -> dict[str, list[tuple[Entity, Entity]]]:
    """By their kind. A group of bodies counts if its partner has none of its names."""
    attachments = comparison.attachments
    others: dict[str, Iterable[tuple[Entity, Entity]]] = {
        "joint": [(ours, theirs) for ours, (theirs, _) in attachments.joints.items()],
        "tendon": attachments.tendons.items(),
        "actuator": attachments.actuators.items(),
    }
    bodies: list[tuple[Entity, Entity]] = [
        (ours[0], theirs[0])
        for ours, theirs in zip(*comparison.pairing.members)
        if {body.name for body in ours}.isdisjoint(body.name for body in theirs)
    ]
    return {"body": bodies} | {
        kind: [(a, b) for a, b in pairs if given_name(a) not in (None, b.name)]
        for kind, pairs in others.items()
    }


def renames(comparison: Comparison) -> dict[str, str]:
    """By source path. Where things of two kinds have one path, the later has its kind before it."""
    found: dict[str, str] = {}
    for kind, pairs in renamed_pairs(comparison).items():
        for ours, theirs in pairs:
            found[f"{kind} {ours.path}" if ours.path in found else ours.path] = theirs.path
    return found


def bases(pairing: Pairing) -> Iterator[str]:
    """Where the source leaves open whether a base is fixed, what the converted scene made of it."""
    source = pairing.source
    for group in (g for g in source.groups if source.may_be_fixed(g) and not g.anchored):
        match = pairing.number[group.lead]
        if match >= WORLD and pairing.converted.dialect.states_base:
            is_fixed = match == WORLD or pairing.matches[match].converted[0].anchored
            yield f"its base became {'fixed' if is_fixed else 'free'}"


def tolerated(comparison: Comparison) -> list[str]:
    pairing = comparison.pairing
    source, converted = (side.scene for side in pairing.scenes)
    merged = sum(len(ours) - len(theirs) for ours, theirs in zip(*pairing.members))
    lost = list(
        dict.fromkeys(
            label_of(d.key) for d in comparison.differences if d.rule == "not-expressible"
        )
    )
    notes = {
        **{
            f"{plural(len(own), kind)} renamed": own
            for kind, own in renamed_pairs(comparison).items()
        },
        f"{plural(abs(merged), 'welded link')} {'merged' if merged > 0 else 'split off'}": merged,
        "another unit of length": source.length_unit.si != converted.length_unit.si,
        "another up axis": pairing.source.down @ pairing.converted.down < 0.5,
        **dict.fromkeys(list(bases(pairing))[:1], True),
        f"no place for {', '.join(lost[:NAMED_LOSSES])}{', …' * bool(lost[NAMED_LOSSES:])}": lost,
    }
    return [note for note, holds in notes.items() if holds]
