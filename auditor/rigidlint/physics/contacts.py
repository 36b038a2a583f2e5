"""Which colliders may touch."""

from collections import defaultdict
from functools import cached_property

from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.graph import Node, Partition, bodies_of, is_weld
from rigidlint.scene import Body, Collider, Engine, Filter, Joint, Trait, World


def world_of(collider: Collider) -> World | None:
    return collider.body.world if collider.body else collider.world


class Contacts:
    """In one engine. With none, a pair touches only if it would under the most lenient reading."""

    def __init__(
        self, arrays: SceneArrays, engine: Engine | None = None, *, minds_caveats: bool = False
    ) -> None:
        self.graph, self.engine, self.minds_caveats = arrays.graph, engine, minds_caveats
        joints = [joint for joint in self.graph.joints if self.filters_its_pair(joint)]
        linking = [joint for joint in joints if None not in bodies_of(joint)]
        self.welds = (
            Partition(bodies_of(joint) for joint in linking if is_weld(joint))
            if engine
            else self.graph.welds
        )
        # What counts as one body when a joint filters a pair.
        merges = engine is None or Trait.MERGES_WELDS in engine
        self.units = self.welds if merges else Partition[Node](())
        self.jointed = {frozenset(self.units[b] for b in bodies_of(joint)) for joint in linking}
        self.mounts = {
            (self.units[joint.bodies[0]], end.scenery)
            for joint in joints
            for end in joint.ends
            if end.scenery
        }
        self.forced = {frozenset((pair.first, pair.second)) for pair in arrays.scene.contact_pairs}
        self.filtered: dict[Collider, list[Filter]] = defaultdict(list)
        for rule in arrays.scene.filters:
            if rule.only_in in (None, engine) and (engine is None or rule.not_in != engine):
                for collider in rule.first:
                    self.filtered[collider].append(rule)

    @cached_property
    def fixed(self) -> set[Body]:
        """The bodies that the tree of joints holds still. A weld that closes a loop holds none."""
        bodies = self.graph.scene.bodies
        welds = [bodies_of(j) for j in self.graph.joints if is_weld(j) and not j.closes_loop]
        groups = Partition([*welds, *((None, body) for body in bodies if body.kind != "dynamic")])
        return {body for body in bodies if groups[body] is groups[None]}

    def filters_its_pair(self, joint: Joint) -> bool:
        engine, graph = self.engine, self.graph
        if engine and Trait.COLLIDES_WITH_FIXED_PARENT in engine and not is_weld(joint):
            return not joint.collides and self.fixed.isdisjoint(joint.bodies)
        if joint.collides and engine and Trait.SPLITS_JOINT_FEATURES in engine:
            return joint in graph.articulated
        return not joint.collides

    @cached_property
    def joined_to(self) -> dict[Node, set[Node]]:
        """For each of `units`, those whose pair with it a joint filters."""
        found: dict[Node, set[Node]] = defaultdict(set)
        for units in self.jointed:
            for unit in units:
                found[unit].update(units)
        return found

    def is_joined(self, first: Collider, second: Collider) -> bool:
        """Whether a joint keeps them from touching."""
        return (
            self.welds[first.body] is self.welds[second.body]
            or frozenset((self.units[first.body], self.units[second.body])) in self.jointed
            or (self.units[first.body], second.path) in self.mounts
            or (self.units[second.body], first.path) in self.mounts
        )

    def solo_tree(self, body: Node) -> Node:
        """The body's tree, if the bodies of that do not touch each other."""
        root = self.graph.articulation_of(body)
        if not root or root.self_collision or (self.minds_caveats and root.collision_caveat):
            return None
        return self.graph.trees[body]

    def allowed(self, first: Collider, second: Collider) -> bool:
        graph, worlds = self.graph, (world_of(first), world_of(second))
        if not (graph.moves(first.body) or graph.moves(second.body)):
            return False
        if frozenset((first, second)) in self.forced:
            return True
        if self.is_joined(first, second):
            return False
        if None not in worlds and worlds[0] is not worlds[1]:
            return False
        if not (first.group & second.mask or second.group & first.mask):
            return False
        if graph.trees[first.body] is graph.trees[second.body] and self.solo_tree(first.body):
            return False
        return not self.is_filtered(first, second)

    def is_filtered(self, first: Collider, second: Collider) -> bool:
        return any(
            rule.keeps_from(other)
            for one, other in ((first, second), (second, first))
            for rule in self.filtered.get(one, ())
        )
