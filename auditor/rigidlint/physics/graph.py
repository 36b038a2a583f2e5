"""How joints tie bodies together."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Generic, TypeVar

from rigidlint.scene import Articulation, Body, Joint, Scene

T = TypeVar("T", bound=Hashable)
Node = Body | None  # None is the world


class Partition(Generic[T]):
    """Union-find."""

    def __init__(self, pairs: Iterable[tuple[T, T]] = ()) -> None:
        self.parent: dict[T, T] = {}
        for first, second in pairs:
            self.join(first, second)

    def __getitem__(self, item: T) -> T:
        root = item
        while root in self.parent:
            root = self.parent[root]
        while item in self.parent:
            self.parent[item], item = root, self.parent[item]
        return root

    def join(self, first: T, second: T) -> bool:
        """Whether the two were apart."""
        first, second = self[first], self[second]
        if first != second:
            self.parent[second] = first
        return first != second


def sides(joint: Joint) -> tuple[Node, Node]:
    return joint.ends[0].body, joint.ends[1].body


def is_weld(joint: Joint) -> bool:
    return not joint.axes and joint.kind != "motor"


class JointGraph:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.joints = [
            j for j in scene.joints if j.enabled and j.ends[0].body is not j.ends[1].body
        ]
        self.jointed = {end.body for joint in self.joints for end in joint.ends}

    @cached_property
    def between(self) -> dict[frozenset[Node], list[Joint]]:
        pairs = defaultdict(list)
        for joint in self.joints:
            pairs[frozenset(sides(joint))].append(joint)
        return dict(pairs)

    @cached_property
    def welds(self) -> Partition[Node]:
        """Bodies that move as one. Welds to the world are not followed: see `anchored`."""
        return Partition(sides(j) for j in self.joints if is_weld(j) and None not in sides(j))

    @cached_property
    def anchored(self) -> set[Node]:
        """The welded groups that no force can move."""
        held = [body for body in self.scene.bodies if body.kind != "dynamic"]
        held += [j.bodies[0] for j in self.joints if is_weld(j) and None in sides(j)]
        return {None, *(self.welds[body] for body in held)}

    def moves(self, body: Node) -> bool:
        return self.welds[body] not in self.anchored

    @cached_property
    def mechanisms(self) -> Partition[Node]:
        """Bodies that any joints connect, leaving out the world."""
        return Partition(sides(joint) for joint in self.joints if None not in sides(joint))

    @cached_property
    def tree_joints(self) -> list[Joint]:
        """The joints that an articulation can hold. A disabled body counts as the world."""
        return [j for j in self.joints if not j.closes_loop and j.kind not in ("motor", "distance")]

    @cached_property
    def trees(self) -> Partition[Node]:
        pairs = map(sides, self.tree_joints)
        return Partition((a, b) for a, b in pairs if a and b and a.enabled and b.enabled)

    @cached_property
    def roots(self) -> dict[Node, list[Articulation]]:
        """The articulations that claim each tree."""
        claims = defaultdict(list)
        for articulation in self.scene.articulations:
            for tree in dict.fromkeys(self.trees[b] for b in articulation.bodies if b.enabled):
                claims[tree].append(articulation)
        return dict(claims)

    def articulation_of(self, body: Node) -> Articulation | None:
        claims = self.roots.get(self.trees[body])
        return claims[0] if claims else None

    @cached_property
    def articulated(self) -> list[Joint]:
        claimed = {body for body in self.scene.bodies if self.trees[body] in self.roots}
        return [j for j in self.tree_joints if not claimed.isdisjoint(sides(j))]

    @cached_property
    def loop_closers(self) -> list[Joint]:
        """One articulated joint from each cycle of three or more bodies."""
        connected: Partition[Node] = Partition()
        seen, closers = set(), []
        for joint in self.articulated:
            first, second = sides(joint)
            if first and second and first.enabled and second.enabled:
                if not connected.join(first, second) and (first, second) not in seen:
                    closers.append(joint)
                seen.update([(first, second), (second, first)])
        return closers

    @cached_property
    def descent(self) -> list[tuple[Joint, Body, Body]]:
        """(joint, parent, child) for each joint of a spanning forest, parents first."""
        neighbours: dict[Body, list[tuple[Joint, Body]]] = defaultdict(list)
        grounded, children = [], set()
        for joint in self.tree_joints:
            first, second = sides(joint)
            if first and second and first.enabled and second.enabled:
                neighbours[first].append((joint, second))
                neighbours[second].append((joint, first))
                children.add(second)
            else:
                grounded += joint.bodies
        marked = [a.root for a in self.scene.articulations if a.root]
        held = [body for body in neighbours if body.kind != "dynamic"]
        tops = [body for body in neighbours if body not in children]
        visited, order = set(), []
        for start in (*grounded, *held, *marked, *tops, *neighbours):
            queue = deque([] if start in visited else [start])
            visited.add(start)
            while queue:
                parent = queue.popleft()
                for joint, child in neighbours.get(parent, ()):
                    if child not in visited:
                        visited.add(child)
                        order.append((joint, parent, child))
                        queue.append(child)
        return order
