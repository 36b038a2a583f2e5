"""A MuJoCo model of a scene graph: a body for each welded group, in a tree of its moving joints."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import inf, isfinite
from typing import Any, NamedTuple

import mujoco
import numpy as np

from rigidlint.physics import Physics
from rigidlint.physics.graph import Node, bodies_of, is_weld
from rigidlint.physics.solids import Form
from rigidlint.scene import Array, Axis, Body, Collider, Entity, Joint, Quantity, Vector
from rigidlint.simulation.mechanisms import gravity_of, is_bare_base, is_open_base
from rigidlint.simulation.rebuilt_shapes import (
    add_geom,
    filtered_pairs,
    is_hulled,
    pairs_inside_hulls,
)

STEP = 0.002
# MuJoCo steps a stiffness explicitly. At this frequency a drive is stable, and sags by under 1 mm.
HIGHEST_FREQUENCY = 0.25 / STEP
GAP = 0.001  # metres or radians
FIRM = {"solref": (2 * STEP, 1), "solimp": (0.99, 0.999, 0.001, 0.5, 2)}  # of a loop or a mimic
Kind, Object = mujoco.mjtJoint, mujoco.mjtObj
REBUILT = {
    *(Quantity.STIFFNESS, Quantity.DRIVE_DAMPING, Quantity.MAX_FORCE, Quantity.TARGET),
    *(Quantity.DRIVES_ACCELERATION, Quantity.DAMPING, Quantity.FRICTION, Quantity.ARMATURE),
    *(Quantity.DYNAMIC_FRICTION, Quantity.DENSITY, Quantity.FALLS, Quantity.VELOCITY),
    *(Quantity.ANGULAR_VELOCITY, Quantity.ANGLE, Quantity.SEPARATION),
}


class Freedom(NamedTuple):
    joint: int
    along: Vector  # in the joint's own freedoms: a sign, or a direction for a ball


class Layout(NamedTuple):
    """A model, with where the scene's bodies and axes are in it."""

    spec: Any
    model: Any
    bodies: list[int]
    freedoms: Mapping[Axis, Freedom]


def settings_left_out(physics: Physics) -> list[str]:
    scene = physics.scene
    holders = (*scene.worlds, *scene.bodies, *scene.colliders, *scene.materials, *scene.joints)
    lists = [*(h.settings for h in holders), *(axis.settings for _, axis in physics.frames.axes)]
    stated = {s.parameter.quantity for own in lists for s in own if s.value.authored} - REBUILT
    found = {
        "solver settings": any(quantity.definition.topic == "solver" for quantity in stated),
        **{q.replace("-", " "): q.definition.topic != "solver" for q in sorted(stated)},
        "tendons": scene.tendons,
        "drives that MuJoCo does not read": scene.read_as
        and any(
            s.parameter.quantity is Quantity.STIFFNESS
            for _, a in physics.frames.axes
            for s in a.idle
        ),
        "gaps between joint frames": max(gap.max(initial=0) for gap in physics.frames.gaps) > GAP,
        "the hollows of meshes": any(is_hulled(physics, c) for c in scene.colliders if c.enabled),
    }
    return [name for name, is_there in found.items() if is_there]


class Rebuilder:
    """Every body of the model starts unturned, so that its directions are the world's."""

    def __init__(self, physics: Physics, *, pins_bases: bool) -> None:
        self.physics, self.scene, self.graph = physics, physics.scene, physics.graph
        self.spec = mujoco.MjSpec()
        self.spec.compiler.degree, self.spec.option.timestep = False, STEP
        self.spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        self.spec.option.gravity = gravity_of(self.scene)
        is_pinned = is_open_base if pins_bases else is_bare_base
        pinned = (body for body in self.scene.bodies if is_pinned(physics, body))
        self.fixed = self.graph.anchored | {self.graph.welds[body] for body in pinned}
        self.holders: dict[Node, Any] = {None: self.spec.worldbody}
        self.origins: dict[Node, Array] = {None: np.zeros(3)}
        self.made: dict[Axis, tuple[Any, Vector]] = {}
        self.index = physics.frames.index
        self.left_out, self.untracked = settings_left_out(physics), set[Entity]()
        driven = [(j, a) for j, a in physics.frames.axes if a.settings and j in self.graph.joints]
        self.inertias = {load.axis: load.inertia for load in physics.loads(driven)}

    def node(self, body: Node) -> Node:
        return None if self.graph.welds[body] in self.fixed else self.graph.welds[body]

    def add_body(self, node: Body, parent: Node) -> Any:
        (mass,), (center,), (tensor,) = self.physics.masses.of_welded_group(node)
        self.origins[node] = center if mass > 0 else node.pose[:3, 3]
        holder = self.holders[node] = self.holders[parent].add_body(
            name=f"body{self.physics.row[node]}", pos=self.origins[node] - self.origins[parent]
        )
        holder.explicitinertial, holder.mass, holder.ipos = True, mass, np.zeros(3)
        if mass > 0:
            holder.fullinertia = tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        holder.gravcomp = float(not node.amount(Quantity.FALLS))
        return holder

    def add_drive(self, made: Any, axis: Axis, sign: float) -> None:
        def amount(quantity: Quantity) -> float:
            return self.physics.effect(axis, quantity).amount

        made.damping[0], made.armature = (
            max(amount(Quantity.DAMPING), 0),
            max(amount(Quantity.ARMATURE), 0),
        )
        made.frictionloss = max(amount(Quantity.FRICTION), 0)
        inertia = self.inertias.get(axis, 0.0) + made.armature
        gains = np.array([amount(Quantity.STIFFNESS), amount(Quantity.DRIVE_DAMPING)])
        gains *= inertia if amount(Quantity.DRIVES_ACCELERATION) else 1
        if not (gains.max() > 0 and inertia > 0):
            return
        excess = max(1, *(gains / inertia / [HIGHEST_FREQUENCY**2, 2 * HIGHEST_FREQUENCY]))
        stiffness, damping = np.maximum(gains / excess, 0)
        self.left_out += ["the full stiffness of drives"] * bool(excess > 1)
        made.damping[0] += stiffness * STEP  # as a solver that steps it implicitly does
        servo = self.spec.add_actuator(target=made.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        target = sign * (amount(Quantity.TARGET) - self.physics.frames.coordinate[self.index[axis]])
        servo.biastype, servo.gainprm[0] = mujoco.mjtBias.mjBIAS_AFFINE, stiffness
        servo.biasprm[:3] = stiffness * target, -stiffness, -damping
        if (most := amount(Quantity.MAX_FORCE)) < inf:
            servo.forcerange = np.array([-1, 1]) * max(most, 1e-12)

    def add_joint(self, joint: Joint, node: Body) -> None:
        frames, holder = self.physics.frames, self.holders[node]
        side = int(self.node(joint.ends[1].body) is node)
        anchor, sign = (
            frames.anchors[self.physics.row[joint], side] - self.origins[node],
            2.0 * side - 1,
        )
        turns = [axis for axis in joint.axes if axis.motion == "turn"]
        in_ball = turns if len(turns) == 3 else []
        for axis in (axis for axis in joint.axes[:: int(sign)] if axis not in in_ball):
            row, kind = self.index[axis], Kind.mjJNT_HINGE if axis in turns else Kind.mjJNT_SLIDE
            made = holder.add_joint(
                name=f"axis{row}", type=kind, pos=anchor, axis=frames.direction[row]
            )
            self.made[axis] = made, (sign,)
            lower, upper = np.subtract(self.physics.limit_range(axis), frames.coordinate[row])
            if lower <= upper and (isfinite(lower) or isfinite(upper)):
                made.range = np.sort(sign * np.clip([lower, upper + 1e-9], -1e6, 1e6))
            self.add_drive(made, axis, sign)
        if in_ball:
            made = holder.add_joint(
                name=f"axis{self.index[turns[0]]}", type=Kind.mjJNT_BALL, pos=anchor
            )
            self.made |= {a: (made, tuple(sign * frames.direction[self.index[a]])) for a in turns}
            if any(axis.settings or axis.lower or axis.upper for axis in turns):
                self.left_out.append("the limits and drives of ball joints")
                self.untracked.add(joint)

    def add_site(self, joint: Joint, side: int, point: Array) -> str:
        node = self.node(joint.ends[side].body)
        name = f"site{len(self.spec.sites)}"
        return self.holders[node].add_site(name=name, pos=point - self.origins[node]).name

    def close_loop(self, joint: Joint) -> None:
        """Two points hold a hinge, and one a ball."""
        frames, motions = self.physics.frames, [axis.motion for axis in joint.axes]
        anchors = frames.anchors[self.physics.row[joint]]
        if motions == ["distance"]:
            lower, upper = np.clip(self.physics.limit_range(joint.axes[0]), 0, 1e6)
            tendon = self.spec.add_tendon(range=(lower, max(upper, lower + 1e-9)))
            for side, anchor in enumerate(anchors):
                tendon.wrap_site(self.add_site(joint, side, anchor))
        elif set(motions) == {"turn"} and joint.kind != "motor":
            reach = np.linalg.norm(anchors[0] - self.origins[self.node(joint.bodies[-1])])
            along = frames.direction[self.index[joint.axes[0]]] * max(reach, GAP)
            for point in [anchors[0]] if motions[1:] else [anchors[0] - along, anchors[0] + along]:
                first, second = (self.add_site(joint, side, point) for side in (0, 1))
                kind = mujoco.mjtEq.mjEQ_CONNECT
                self.spec.add_equality(
                    type=kind, objtype=Object.mjOBJ_SITE, name1=first, name2=second, **FIRM
                )
        else:
            self.left_out.append(f"the joint {joint.name}")

    def add_tree(self) -> None:
        moving = [joint for joint in self.graph.joints if not is_weld(joint)]
        between: dict[Node, dict[Node, list[Joint]]] = defaultdict(lambda: defaultdict(list))
        for joint in (joint for joint in moving if joint.kind not in ("motor", "distance")):
            first, second = map(self.node, bodies_of(joint))
            between[first][second].append(joint)
            between[second][first].append(joint)
        descended = (parent for _, parent, _ in self.graph.descent)
        for root in map(self.node, (None, *descended, *self.scene.bodies)):
            if root and root not in self.holders:
                self.add_body(root, None).add_freejoint()
            for parent in (waiting := [root]):
                for child, joints in between.pop(parent, {}).items():
                    if child and child not in self.holders:
                        self.add_body(child, parent)
                        for joint in [j for j in joints if j.adds_mobility] or joints[:1]:
                            self.add_joint(joint, child)
                        waiting.append(child)
        for joint in moving:
            is_between = len(set(map(self.node, bodies_of(joint)))) == 2
            if is_between and self.made.keys().isdisjoint(joint.axes):
                self.close_loop(joint)

    def add_mimics(self) -> None:
        single = {
            j.path: j.axes[0]
            for j in self.graph.joints
            if len(j.axes) == 1 and j.axes[0] in self.made
        }
        for joint in (joint for joint in self.graph.joints if joint.axes):
            for mimic in joint.mimics:
                if mimic.leader == joint.path or not single.keys() >= {joint.path, mimic.leader}:
                    self.left_out.append(f"the mimic of {joint.name}")
                    continue
                axes = single[joint.path], single[mimic.leader]
                (follower, (sign,)), (leader, (leader_sign,)) = (self.made[axis] for axis in axes)
                own, led = self.physics.frames.coordinate[[self.index[axis] for axis in axes]]
                equality = self.spec.add_equality(
                    type=mujoco.mjtEq.mjEQ_JOINT, name1=follower.name, name2=leader.name, **FIRM
                )
                terms = mimic.offset + mimic.ratio * led - own, mimic.ratio * leader_sign
                equality.data[:2] = np.multiply(sign, terms)

    def add_colliders(self) -> None:
        """Each fixed collider has a body of its own, so that it can be filtered."""
        holders: dict[Collider, str] = {}
        for row, collider in enumerate(self.scene.colliders):
            node, form = self.node(collider.body), self.physics.solids.form[row]
            if collider.enabled and not collider.is_template and form > Form.PLANE * bool(node):
                holder = (
                    self.holders[node] if node else self.spec.worldbody.add_body(name=f"fixed{row}")
                )
                add_geom(self.physics, self.spec, holder, collider, self.origins[node])
                holders[collider] = holder.name
        self.exclude(filtered_pairs(self.physics, holders))

    def exclude(self, pairs: Iterable[tuple[str, str]]) -> None:
        for first, second in pairs:
            self.spec.add_exclude(bodyname1=first, bodyname2=second)

    def add_speeds(self, model: Any) -> None:
        speeds = np.zeros(model.nv)
        for node, holder in self.holders.items():
            if node and holder.joints and holder.joints[0].type == Kind.mjJNT_FREE:
                stated = (
                    node.amount(q) or (0, 0, 0)
                    for q in (Quantity.VELOCITY, Quantity.ANGULAR_VELOCITY)
                )
                speeds[model.body_dofadr[holder.id] :][:6] = np.concatenate(list(stated))
        model.key_qvel[0] = speeds

    def run(self) -> Layout:
        """Raises `ValueError` if MuJoCo refuses the model."""
        self.add_tree()
        self.add_mimics()
        self.add_colliders()
        self.spec.add_key()
        model = self.spec.compile()
        if inside := pairs_inside_hulls(self.physics, model):
            self.exclude(sorted(inside))
            model = self.spec.compile()
        self.add_speeds(model)
        self.left_out[:] = dict.fromkeys(self.left_out)
        bodies = [self.holders[self.node(body)].id for body in self.scene.bodies]
        freedoms = {axis: Freedom(made.id, along) for axis, (made, along) in self.made.items()}
        return Layout(self.spec, model, bodies, freedoms)
