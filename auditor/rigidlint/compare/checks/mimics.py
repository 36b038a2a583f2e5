"""Comparing the couplings between joints."""

from typing import NamedTuple

from rigidlint.compare.differences import (
    Difference,
    Differences,
    differ,
    is_angle_mixup,
    not_expressible,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import Partners
from rigidlint.findings.wording import number
from rigidlint.scene import Joint, Mimic, Quantity


def mimic_text(mimic: Mimic) -> str:
    leader = mimic.leader.rpartition("/")[2]
    powers = (f"{number(c)} × {leader}^{n}" for n, c in enumerate(mimic.higher, 2) if c)
    linear = [f"{number(mimic.ratio)} × {leader}"] * bool(leader)
    return " + ".join([*powers, *linear, number(mimic.offset)])


class Coupling(NamedTuple):
    follower: Joint
    mimic: Mimic
    terms: tuple[float, ...]  # offset, ratio and higher powers, in the converted scene's signs

    def __str__(self) -> str:
        return mimic_text(self.mimic)


def couplings(pairing: Pairing, number: int, partners: Partners) -> dict[tuple[str, str], Coupling]:
    """By the converted paths of follower and leader. A linear one may be written either way."""
    side, found = pairing.scenes[number], {}
    for joint in (joint for joint in side.graph.joints if joint.mimics and joint in partners):
        for mimic in joint.mimics:
            leader = side.joints.get(mimic.leader)
            follower, sign = partners[joint]
            other, other_sign = (leader and partners.get(leader)) or (None, 1.0)
            terms = tuple(sign * other_sign**power * term for power, term in enumerate(mimic.terms))
            key = follower.path, other.path if other else ""
            if other and key[0] < key[1] and terms[1] and not any(terms[2:]):
                key, terms = (key[1], key[0]), (-terms[0] / terms[1], 1 / terms[1], *terms[2:])
            found[key] = Coupling(joint, mimic, terms)
    return found


def compare_mimics(pairing: Pairing, partners: Partners) -> Differences:
    before = couplings(pairing, 0, partners)
    after = couplings(pairing, 1, {joint: (joint, 1.0) for joint, _ in partners.values()})
    target = pairing.converted.dialect
    for key in before | after:
        ours, theirs, cause = before.get(key), after.get(key), None
        joints = ours.follower if ours else None, theirs.follower if theirs else None
        if ours and theirs:
            if not any(
                differ(*pair, pairing.tolerances.drive) for pair in zip(ours.terms, theirs.terms)
            ):
                continue
            is_mixup = any(map(is_angle_mixup, ours.terms[:2], theirs.terms[:2]))
            cause = "degrees-radians" if is_mixup else None
        if pairing.has_place_for(Quantity.MIMIC_RATIO):
            values = str(ours or "none"), str(theirs or "none")
            yield Difference("drive-changed", "mimic", *joints, values, cause)
        else:
            yield not_expressible(target, "mimic", "a mimic", *joints)
