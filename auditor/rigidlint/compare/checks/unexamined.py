"""Comparing the physics that was not examined, which can be done only by name and value."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from math import isclose, isnan
from typing import NamedTuple

from rigidlint.compare.differences import Difference, Differences
from rigidlint.compare.match.counterparts import Counterparts, Slot
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import plural
from rigidlint.scene import Collider, Entity, Material, Unexamined

ROUNDING = 1e-6  # relative: one side may have passed through float32
SHOWN_CHARACTERS = 80

Word = float | str


class Entry(NamedTuple):
    """One unexamined value, in a form that can be sorted and compared with the other scene's."""

    words: list[Word]
    item: Unexamined


def word_of(text: str) -> Word:
    """A number if it is one, so that 1 and 1.0 are the same."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind({"true": "1", "false": "0"}.get(text.lower(), text))
    return text


def same_word(first: Word, second: Word) -> bool:
    """Whole numbers may be masks, in which every bit counts."""
    if isinstance(first, str) or isinstance(second, str) or type(first) is type(second) is int:
        return first == second
    return isclose(first, second, rel_tol=ROUNDING) or (isnan(first) and isnan(second))


def same_words(first: list[Word], second: list[Word]) -> bool:
    return len(first) == len(second) and all(map(same_word, first, second))


def entries_of(counterparts: Counterparts, side: int) -> dict[tuple[Slot, str], list[Entry]]:
    """By slot and name. What a material holds counts for each collider that is bound to it."""
    scene, slots = counterparts.pairing.scenes[side].scene, counterparts.slot[side]
    users: dict[Entity | None, list[Collider]] = defaultdict(list)
    for collider in scene.colliders:
        users[collider.material].append(collider)
    entries = defaultdict(list)
    for item in scene.unexamined:
        targets = (
            counterparts.slot_by_path[side].get(path, path.rpartition("/")[2])
            for path in item.refers_to
        )
        words: list[Word] = [*map(str, targets)] or [*map(word_of, item.value.split())]
        is_bound = isinstance(item.entity, Material) and item.entity in users
        for holder in users[item.entity] if is_bound else [item.entity]:
            if not counterparts.is_gone(holder, side):
                entries[slots[holder], item.name].append(Entry(words, item))
    return entries


def without_partner(own: list[Entry], others: list[Entry], *, one_each: bool) -> list[Entry]:
    """Those that have no equal among `others`. With `one_each`, each of those serves only once."""
    by_words: dict[Hashable, list[Entry]] = defaultdict(list)
    for other in others:
        by_words[str(other.words)].append(other)
    left = []
    for entry in own:
        close = (
            alike
            for alike in by_words.values()
            if alike and same_words(entry.words, alike[0].words)
        )
        equal = by_words.get(str(entry.words)) or next(close, None)
        if not equal:
            left.append(entry)
        elif one_each:
            equal.pop()
    return left


def value_text(entries: list[Entry]) -> str:
    text = (
        "; ".join(dict.fromkeys(entry.item.value or "present" for entry in entries)) or "left out"
    )
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"


def changed_values(
    pairing: Pairing,
) -> Iterator[tuple[str, list[Entity | None], list[list[Entry]]]]:
    """Each name whose values differ in some slot: its subject and those values, for each side."""
    counterparts = Counterparts(pairing)
    before, after = (entries_of(counterparts, side) for side in (0, 1))
    for slot, name in before | after:
        ours, theirs = before.get((slot, name), []), after.get((slot, name), [])
        # Where a collider was split or links were merged, a value may be there more or less often.
        as_many = counterparts.occupants[0][slot] == counterparts.occupants[1][slot]
        one_each = as_many or slot[0] == "other"
        changed = [
            without_partner(ours, theirs, one_each=one_each),
            without_partner(theirs, ours, one_each=one_each),
        ]
        if any(changed):
            subjects = [
                own[0].item.entity if own else first.get(slot)
                for own, first in zip(changed, counterparts.first)
            ]
            yield name, subjects, changed


def not_compared(pairing: Pairing, names: Collection[str] | None, reason: str) -> Differences:
    """One for each of these names on each side, or for every name."""
    for side, file in enumerate(("source", "converted")):
        holders: dict[str, dict[Entity, None]] = defaultdict(dict)
        for item in pairing.scenes[side].scene.unexamined:
            if (names is None and not item.is_stored_state) or item.name in (names or ()):
                holders[item.name][item.entity] = None
        for name, (first, *others) in holders.items():
            where = f"{plural(1 + len(others), 'object')} of the {file} file"
            yield Difference(
                "not-compared",
                name,
                None if side else first,
                first if side else None,
                fields=(name, name),
                note=f"{name}, on {where}, is not examined, and {reason}.",
                hint=f'check it yourself, then waive it: rule = "not-compared", field = "{name}".',
                incomplete=True,
            )


def same_notation(pairing: Pairing) -> bool:
    """Whether one figure means the same in both scenes."""
    ours, theirs = (
        (s.scene.length_unit.si, s.scene.mass_unit, *s.scene.up) for s in pairing.scenes
    )
    return all(isclose(a, b, rel_tol=ROUNDING) for a, b in zip(ours, theirs))


def has_figures(item: Unexamined) -> bool:
    """Whether units or the up axis could matter to it."""
    words = [] if item.refers_to else item.value.split()
    numbers = (word_of(word) for word in words if word.lower() not in ("true", "false"))
    return any(not isinstance(number, str) and number for number in numbers)


def compare_unexamined(pairing: Pairing, known: Sequence[Difference]) -> Differences:
    """`known` is what the other checks found: a field that they name is not reported again."""
    items = [item for side in pairing.scenes for item in side.scene.unexamined]
    if not items:
        return
    if not pairing.same_format:
        yield from not_compared(pairing, None, "the formats differ")
        for item in [i for i in pairing.source.scene.unexamined if i.is_stored_state][:1]:
            note = (
                "Keyframes are not compared between formats. They move nothing until one is loaded."
            )
            yield Difference("not-compared", item.name, item.entity, None, note=note)
        return
    in_other_units = set() if same_notation(pairing) else {i.name for i in items if has_figures(i)}
    yield from not_compared(pairing, in_other_units, "the units or the up axes differ")
    reported = {
        (e, field) for d in known for e in (d.source, d.converted) for field in d.fields if field
    }
    said = set()
    for name, (source, converted), changed in changed_values(pairing):
        values = value_text(changed[0]), value_text(changed[1])
        is_known = (source, name) in reported or (converted, name) in reported
        if not (name in in_other_units or is_known or (source, converted, name) in said):
            said.add((source, converted, name))  # a material is there once for each collider
            yield Difference(
                "unexamined-changed",
                name,
                source,
                converted,
                values,
                fields=(name, name),
                label=name,
                once=True,
            )
