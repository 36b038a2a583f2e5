"""Judging less than a whole scene, where the rules would say the same of the rest.

The built-in rules judge a mechanism by itself, by its neighbours and by its world. So of many
copies that stand clear, one is enough. And of a variant, so is what it changes, with the
neighbours of that.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics import Physics
from rigidlint.physics.graph import is_weld
from rigidlint.physics.neighbours import Neighbours
from rigidlint.scene import Choice, Collider, Entity, Joint, Scene
from rigidlint.scene.poses import cross
from rigidlint.scene.repeats import RepeatIndex, paths_above

LEAST_FOR_EXCERPTS = 200  # objects. A smaller scene is read whole sooner than it is cut up


def is_plane(collider: Collider) -> bool:
    return collider.shape is not None and collider.shape.kind == "plane"


def ties_to_a_place(physics: Physics, joint: Joint) -> bool:
    """Whether it holds a point of the world. An articulation's base is left where it stands."""
    if all(end.body or end.scenery for end in joint.ends):
        return False
    root = physics.graph.articulation_of(next(iter(joint.bodies), None))
    return not (is_weld(joint) and joint in physics.graph.articulated and root and not root.root)


def unlike_copies(physics: Physics, least_depth: float) -> set[str]:
    """The paths of the copies that must each be judged as they stand."""
    scene, index = physics.scene, RepeatIndex(physics.scene.repeats)
    is_level = not any(
        cross(np.array(w.gravity.si), np.array(scene.up)).any() for w in scene.worlds
    )
    # Without a unit, the sizes of all colliders decide which one is suggested.
    if scene.total_mass or not (is_level and scene.length_unit.authored):
        return {repeat.path for repeat in scene.repeats}
    placed: list[Entity] = [*scene.worlds, *filter(is_plane, scene.colliders)]
    placed += (joint for joint in scene.joints if ties_to_a_place(physics, joint))
    unlike = {repeat.path for entity in placed for repeat in index.of(entity)}
    return unlike | Neighbours(physics).crowded_copies(least_depth)


def settled(scene: Scene, least_depth: float) -> Scene:
    """With only those repeats for which their original can stand."""
    if not scene.unfold or scene.is_fragment:
        return scene
    with Physics.quiet():
        unlike = unlike_copies(Physics(scene), least_depth)
    return scene.unfold(unlike) if unlike else scene


class VariantChooser:
    """Stands in for a scene's own `choose`."""

    def __init__(self, scene: Scene, least_depth: float) -> None:
        self.physics, self.scene, self.least_depth = Physics(scene), scene, least_depth
        self.read_whole: Callable[[Sequence[Choice]], Scene | None] = scene.choose

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.physics)

    def __call__(self, choices: Sequence[Choice]) -> Scene | None:
        if excerpt := self.excerpt(choices):
            return excerpt
        whole = self.read_whole(choices)
        return whole and settled(whole, self.least_depth)

    def excerpt(self, choices: Sequence[Choice]) -> Scene | None:
        scene = self.scene
        size = len(scene.bodies) + len(scene.colliders) + len(scene.repeats)
        changed = size >= LEAST_FOR_EXCERPTS and not scene.total_mass and scene.excerpt(choices, ())
        if not changed or any(map(is_plane, changed.colliders)):
            return None
        with Physics.quiet():
            near = self.neighbours.near(Physics(changed))
        return scene.excerpt(choices, {*near, *self.witnesses(choices)})

    def witnesses(self, choices: Sequence[Choice]) -> Iterator[str]:
        """Rules ask whether a scene has any articulation, any moving joint, or any body."""
        scene, chosen = self.scene, {choice.path for choice in choices}
        moving = (joint for joint, _, _ in self.physics.graph.tree_links if joint.axes)
        for entities in (scene.articulations, moving, scene.bodies):
            unchanged = (e.path for e in entities if chosen.isdisjoint(paths_above(e.path)))
            yield from filter(None, [next(unchanged, None)])
        above = {path for own in chosen for path in paths_above(own)}
        yield from [repeat.path for repeat in scene.repeats if repeat.original in above][:1]


def shortened(scene: Scene, least_depth: float) -> Scene:
    """`least_depth` is that of an overlap which is reported."""
    scene = settled(scene, least_depth)
    if scene.variant_sets:
        scene.choose = VariantChooser(scene, least_depth)
    return scene
