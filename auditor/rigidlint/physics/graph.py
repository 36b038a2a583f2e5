"""How joints tie bodies together."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Iterable
from functools import cached_property
from typing import TypeVar

from rigidlint.scene import Articulation, Body, Joint, Scene

T = TypeVar("T", bound=Hashable)
Node = Body | None  # None is the world


class Partition(dict[T, T]):
    """Maps each item to the one that stands for all those linked to it."""

    def __init__(self, pairs: Iterable[tuple[T, T]]) -> None:
        self.redundant: list[int] = []  # the indices of the pairs that were linked already
        for index, (first, second) in enumerate(pairs):
            first, second = self._root(first), self._root(second)
            if first is second:
                self.redundant.append(index)
            else:
                self[second] = first
        for item in self:
            self._root(item)

    def __missing__(self, item: T) -> T:
        return item

    def _root(self, item: T) -> T:
        root = item
        while root in self:
            root = self[root]
        while item in self:
            self[item], item = root, self[item]
        return root


def bodies_of(joint: Joint) -> tuple[Node, Node]:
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
            pairs[frozenset(bodies_of(joint))].append(joint)
        return dict(pairs)

    @cached_property
    def welds(self) -> Partition[Node]:
        """Bodies that move as one. Welds to the world are not followed: see `anchored`."""
        return Partition(
            bodies_of(j) for j in self.joints if is_weld(j) and None not in bodies_of(j)
        )

    @cached_property
    def anchored(self) -> set[Node]:
        """The welded groups that no force can move."""
        held = [body for body in self.scene.bodies if body.kind != "dynamic"]
        held += [j.bodies[0] for j in self.joints if is_weld(j) and None in bodies_of(j)]
        return {None, *(self.welds[body] for body in held)}

    @cached_property
    def neighbours(self) -> dict[Node, set[Node]]:
        """For each welded group, those that a joint ties it to."""
        found = defaultdict(set)
        for joint in self.joints:
            first, second = (self.welds[body] for body in bodies_of(joint))
            found[first].add(second)
            found[second].add(first)
        return found

    def moves(self, body: Node) -> bool:
        return self.welds[body] not in self.anchored

    @cached_property
    def mechanisms(self) -> Partition[Node]:
        """Bodies that any joints connect, leaving out the world."""
        return Partition(bodies_of(joint) for joint in self.joints if None not in bodies_of(joint))

    @cached_property
    def tree_joints(self) -> list[Joint]:
        """The joints that an articulation can hold. A disabled body counts as the world."""
        return [j for j in self.joints if not j.closes_loop and j.kind not in ("motor", "distance")]

    @cached_property
    def tree_links(self) -> list[tuple[Joint, Body, Body]]:
        """Those of them that join two enabled bodies, with the bodies."""
        links = ((joint, *bodies_of(joint)) for joint in self.tree_joints)
        return [(j, a, b) for j, a, b in links if a and b and a.enabled and b.enabled]

    @cached_property
    def trees(self) -> Partition[Node]:
        return Partition(link[1:] for link in self.tree_links)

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
    def articulated(self) -> Collection[Joint]:
        claimed = {body for body in self.scene.bodies if self.trees[body] in self.roots}
        return dict.fromkeys(j for j in self.tree_joints if not claimed.isdisjoint(bodies_of(j)))

    @cached_property
    def world_joints(self) -> dict[Node, list[Joint]]:
        """By tree, the articulated joints that hold it to the world."""
        found = defaultdict(list)
        for joint in self.articulated:
            if len(bodies := [body for body in joint.bodies if body.enabled]) == 1:
                found[self.trees[bodies[0]]].append(joint)
        return dict(found)

    def would_close_loop(self, joint: Joint) -> bool:
        """Whether the tree joints connect its two sides already."""
        trees = {self.trees[body] for body in joint.bodies}
        return len(trees) == 1 and (len(joint.bodies) == 2 or trees <= self.world_joints.keys())

    @cached_property
    def welded_groups(self) -> dict[Node, list[Body]]:
        """By their key in `welds`."""
        groups = defaultdict(list)
        for body in self.scene.bodies:
            groups[self.welds[body]].append(body)
        return dict(groups)

    def welded_to(self, body: Body) -> list[Body]:
        """The body among them."""
        return self.welded_groups[self.welds[body]]

    @cached_property
    def loop_closers(self) -> list[Joint]:
        """One articulated joint from each cycle of three or more bodies."""
        links: dict[frozenset[Body], tuple[Joint, Body, Body]] = {}
        for link in self.tree_links:
            if self.trees[link[1]] in self.roots:
                links.setdefault(frozenset(link[1:]), link)
        distinct = list(links.values())
        return [distinct[index][0] for index in Partition(link[1:] for link in distinct).redundant]

    @cached_property
    def coupled(self) -> set[Joint]:
        """The joints that cannot move alone: those in a loop, and those of a mimic."""
        followers = [joint for joint in self.joints if joint.mimics]
        leaders = {mimic.leader for joint in followers for mimic in joint.mimics}
        found = {*followers, *(joint for joint in self.joints if joint.path in leaders)}
        for joint in (joint for joint in self.joints if joint.closes_loop):
            first, second = bodies_of(joint)
            found |= {joint, *(self.carriers[first].keys() ^ self.carriers[second].keys())}
        return found

    @cached_property
    def carriers(self) -> dict[Node, dict[Joint, int]]:
        """The joints between each body and its root: 1 if it is on their second side, else -1."""

        def sense(joint: Joint, child: Body) -> int:
            return 1 if joint.ends[1].body is child else -1

        above: dict[Node, dict[Joint, int]] = defaultdict(dict)
        for joint in (joint for joint in self.tree_joints if len(joint.bodies) == 1):
            above[joint.bodies[0]][joint] = sense(joint, joint.bodies[0])
        for joint, parent, child in self.descent:
            stacked = self.between[frozenset(bodies_of(joint))]
            above[child] = above[parent] | {
                j: sense(j, child) for j in stacked if not j.closes_loop
            }
        return above

    @cached_property
    def descent(self) -> list[tuple[Joint, Body, Body]]:
        """(joint, parent, child) for each joint of a spanning forest, parents first."""
        neighbours: dict[Body, list[tuple[Joint, Body]]] = defaultdict(list)
        for joint, first, second in self.tree_links:
            neighbours[first].append((joint, second))
            neighbours[second].append((joint, first))
        linked, children = ({link[column] for link in self.tree_links} for column in (0, 2))
        grounded = [
            body for joint in self.tree_joints if joint not in linked for body in joint.bodies
        ]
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
