"""Comparing articulations: their settings, and where their roots are marked."""

from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import Difference, Differences
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import GroupedScene
from rigidlint.scene import Articulation, Quantity, Trait


def articulations_by_match(pairing: Pairing, side: GroupedScene) -> dict[int, Articulation]:
    """Each match's articulation, if it has one."""
    found = ((body, side.graph.articulation_of(body)) for body in side.scene.bodies)
    return {
        pairing.number[body]: root for body, root in found if root and pairing.number[body] >= 0
    }


def sensitive_roots(side: GroupedScene) -> set[Articulation | None]:
    """Those whose place matters.

    On a body, the mark makes a mounted base float and be pulled to its mount. The root is also
    the one body whose starting speed counts, and from which the joints' states pose the others.
    """
    speeds = Quantity.VELOCITY, Quantity.ANGULAR_VELOCITY
    bodies = [body for body in side.scene.bodies if any(any(body.amount(q) or ()) for q in speeds)]
    for joint in side.graph.joints:
        is_mount = len(joint.bodies) == 1 and not joint.closes_loop
        if is_mount or any(axis.state and axis.state.si for axis in joint.axes):
            bodies += joint.bodies
    return set(map(side.graph.articulation_of, bodies))


def compare_articulations(pairing: Pairing) -> Differences:
    if not all(side.scene.articulations for side in pairing.scenes):
        return
    before, after = (articulations_by_match(pairing, side) for side in pairing.scenes)
    scene = pairing.converted.scene
    engines = [scene.read_as] if scene.read_as else scene.engines
    minds_roots = pairing.same_format and any(Trait.PULLS_MARKED_BASE in e for e in engines)
    sensitive = sensitive_roots(pairing.source) if minds_roots else set()
    for ours, theirs in dict.fromkeys((before[n], after[n]) for n in before if n in after):
        yield from compare_settings(pairing, "world-changed", (ours, theirs))
        if ours in sensitive and pairing.number[ours.root] != pairing.number[theirs.root]:
            old, new = (f"on {a.root.name}" if a.root else "on no body" for a in (ours, theirs))
            yield Difference("joint-changed", "articulation-root", ours, theirs, (old, new))
