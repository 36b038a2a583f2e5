"""Random mechanisms, and writers for them that share no code with the adapters."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

STILL = Rotation.identity()
Y_TO_Z = Rotation.from_euler("x", 90, degrees=True)


@dataclass
class Link:
    name: str
    position: tuple
    mass: float
    moments: tuple
    shape: str  # box, sphere or cylinder along Y
    size: tuple  # edges; radius; radius and height
    rotation: Rotation = STILL
    center: tuple = (0, 0, 0)
    axes: Rotation = STILL
    offset: tuple = (0, 0, 0)
    tilt: Rotation = STILL
    fixed: bool = False

    @property
    def tensor(self):
        return self.axes.as_matrix() @ np.diag(self.moments) @ self.axes.as_matrix().T


@dataclass
class Hinge:
    name: str
    kind: str  # hinge, slider or ball
    first: int
    second: int
    anchor: tuple
    axis: tuple = (0, 0, 1)
    limits: tuple | None = None


@dataclass
class Mechanism:
    """In SI, with Y up."""

    links: list
    joints: list = field(default_factory=list)
    gravity: tuple = (0, -9.81, 0)


def solid(name, position, density, shape, size, **others):
    """A link with the mass properties of its shape, from the textbook formulas."""
    if shape == "box":
        x, y, z = size
        volume, spread = x * y * z, np.array([y * y + z * z, x * x + z * z, x * x + y * y]) / 12
    elif shape == "sphere":
        volume, spread = 4 / 3 * np.pi * size[0] ** 3, np.full(3, 0.4 * size[0] ** 2)
    else:
        radius, height = size
        across = (3 * radius**2 + height**2) / 12
        volume, spread = np.pi * radius**2 * height, np.array([across, radius**2 / 2, across])
    mass = float(f"{density * volume:.3g}")
    return Link(name, position, mass, tuple(mass * spread), shape, size, **others)


def random_mechanism(random):
    mechanism = Mechanism([])
    for index in range(random.integers(2, 7)):
        shape = random.choice(["box", "sphere", "cylinder"])
        size = tuple(random.uniform(0.05, 0.2, {"box": 3, "sphere": 1, "cylinder": 2}[shape]))
        position = np.array([index, 0, 0]) + random.uniform(-0.1, 0.1, 3)
        link = solid(f"link{index}", position, random.uniform(800, 3000), shape, size)
        link.rotation, link.axes, link.tilt = Rotation.random(3, rng=random)
        link.offset = random.uniform(-0.05, 0.05, 3)
        link.center = link.offset + random.uniform(-0.01, 0.01, 3)
        link.moments = np.mean(link.moments) * np.array([0.8, 1.0, 1.3])
        link.fixed = index == 0 and random.random() < 0.5
        mechanism.links.append(link)
        if index:
            kind = random.choice(["hinge", "slider", "ball"])
            limits = (0, random.uniform(0.1, 0.5))
            if kind == "hinge":
                limits = (-random.uniform(0.2, 1), random.uniform(1.2, 2)) if index % 2 else None
            anchor = position + random.uniform(-0.3, 0.3, 3)
            axis = Rotation.random(rng=random).apply([1, 0, 0])
            parent = int(random.integers(index))
            mechanism.joints.append(
                Hinge(f"joint{index}", kind, parent, index, anchor, axis, limits)
            )
    return mechanism


def moved(mechanism, turn, shift=(0, 0, 0)):
    """The same mechanism elsewhere, with its gravity turned too."""
    return Mechanism(
        [
            replace(b, position=turn.apply(b.position) + shift, rotation=turn * b.rotation)
            for b in mechanism.links
        ],
        [
            replace(j, anchor=turn.apply(j.anchor) + shift, axis=turn.apply(j.axis))
            for j in mechanism.joints
        ],
        turn.apply(mechanism.gravity),
    )


def disguised(mechanism, random):
    """The same physics with other names, in another order, and with other body frames."""
    order = list(random.permutation(len(mechanism.links)))
    links = []
    for name, index in zip(random.permutation(len(order) + 3), order):
        link, turn, step = (
            mechanism.links[index],
            Rotation.random(rng=random),
            random.uniform(-1, 1, 3),
        )
        links.append(
            replace(
                link,
                name=f"link{name}",
                position=link.position + link.rotation.apply(step),
                rotation=link.rotation * turn,
                center=turn.inv().apply(link.center - step),
                axes=turn.inv() * link.axes,
                offset=turn.inv().apply(link.offset - step),
                tilt=turn.inv() * link.tilt,
            )
        )
    joints = [
        replace(j, name=f"pin{n}", first=order.index(j.first), second=order.index(j.second))
        for n, j in enumerate(mechanism.joints[::-1])
    ]
    return Mechanism(links, joints, mechanism.gravity)


def text(numbers, separator=" ", digits=9):
    return separator.join(f"{round(float(n), 14) + 0:.{digits}g}" for n in np.ravel(numbers))


def as_x3d(mechanism, length=1.0, mass=1.0, angle=1.0, digits=9):
    """`length`, `mass` and `angle` are the file's units, in metres, kilograms and radians."""

    def numbers(values, unit=1.0):
        return text(np.divide(values, unit), digits=digits)

    def optional(name, values, unit):
        return f' {name}="{numbers(values, unit)}"' if np.any(values) else ""

    def turn(name, rotation):
        amount = rotation.magnitude()
        return (
            f' {name}="{numbers([*rotation.as_rotvec() / amount, amount / angle])}"'
            if amount
            else ""
        )

    units = {"length": length, "mass": mass, "angle": angle}
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<X3D profile="Full" version="4.0">']
    head = [
        f'<unit category="{k}" name="u" conversionFactor="{v!r}"/>'
        for k, v in units.items()
        if v != 1
    ]
    lines += [f"  <head>{''.join(head)}</head>"] * bool(head)
    lines += [
        "  <Scene>",
        f'    <RigidBodyCollection DEF="World" gravity="{numbers(mechanism.gravity, length)}">',
    ]
    for link in mechanism.links:
        size = [numbers(side, length) for side in link.size]
        geometry = {
            "box": f'Box size="{" ".join(size)}"',
            "sphere": f'Sphere radius="{size[0]}"',
            "cylinder": f'Cylinder radius="{size[0]}" height="{size[-1]}"',
        }[link.shape]
        offset = optional("translation", link.offset, length) + turn("rotation", link.tilt)
        shape = [
            f'<CollidableShape containerField="{"collidable" if offset else "geometry"}"{offset}>',
            f'  <Shape containerField="shape"><{geometry}/></Shape>',
            "</CollidableShape>",
        ]
        if offset:
            shape = [
                '<CollidableOffset containerField="geometry">',
                *(f"  {s}" for s in shape),
                "</CollidableOffset>",
            ]
        pose = optional("position", link.position, length) + turn("orientation", link.rotation)
        center = optional("centerOfMass", link.center, length) + ' fixed="true"' * link.fixed
        lines += [
            f'      <RigidBody DEF="{link.name}" mass="{numbers(link.mass, mass)}"{pose}{center}',
            f'          inertia="{numbers(link.tensor, mass * length**2)}">',
            *(f"        {line}" for line in shape),
            "      </RigidBody>",
        ]
    for joint in mechanism.joints:
        node = {"hinge": "SingleAxisHingeJoint", "slider": "SliderJoint", "ball": "BallJoint"}[
            joint.kind
        ]
        fields = "" if joint.kind == "slider" else optional("anchorPoint", joint.anchor, length)
        if joint.kind != "ball":
            name, unit = ("Angle", angle) if joint.kind == "hinge" else ("Separation", length)
            fields += f' axis="{numbers(joint.axis)}"'
            fields += "".join(
                f' {end}{name}="{numbers(v, unit)}"'
                for end, v in zip(("min", "max"), joint.limits or ())
            )
        lines += [
            f'      <{node} DEF="{joint.name}"{fields}>',
            f'        <RigidBody USE="{mechanism.links[joint.first].name}" containerField="body1"/>',
            f'        <RigidBody USE="{mechanism.links[joint.second].name}" containerField="body2"/>',
            f"      </{node}>",
        ]
    return "\n".join([*lines, "    </RigidBodyCollection>", "  </Scene>", "</X3D>", ""])


def as_usd(mechanism, length=1.0, mass=1.0, up="Y", root="Machine", digits=9):
    mechanism = moved(mechanism, Y_TO_Z) if up == "Z" else mechanism

    def numbers(values, unit=1.0):
        return text(np.divide(values, unit), ", ", digits)

    def quaternion(rotation):
        return f"({numbers(rotation.as_quat(scalar_first=True))})"

    def placed(position, rotation, scale=None):
        operations = {
            "translate": np.any(position) and ("double3", f"({numbers(position, length)})"),
            "orient": rotation.magnitude() and ("quatd", quaternion(rotation)),
            "scale": scale and ("double3", f"({numbers(scale, length)})"),
        }
        used = {f"xformOp:{name}": value for name, value in operations.items() if value}
        order = ", ".join(f'"{name}"' for name in used)
        lines = [f"{kind} {name} = {value}" for name, (kind, value) in used.items()]
        return [*lines, f"uniform token[] xformOpOrder = [{order}]"] if used else []

    def prim(kind, name, apis, lines):
        schemas = ", ".join(f'"Physics{api}API"' for api in apis)
        header = f'def {kind} "{name}"' + (f" (prepend apiSchemas = [{schemas}])" if apis else "")
        return ["", header, "{", *(f"    {line}".rstrip() for line in lines[not lines[0] :]), "}"]

    parts = []
    for link in mechanism.links:
        size = [
            f"double {name} = {numbers(v, length)}"
            for name, v in zip(("radius", "height"), link.size)
        ]
        size += ['uniform token axis = "Y"'] * (link.shape == "cylinder")
        box = link.shape == "box"
        shape = (["double size = 1"] if box else size) + placed(
            link.offset, link.tilt, box and link.size
        )
        body = [
            *["bool physics:kinematicEnabled = true"] * link.fixed,
            f"float physics:mass = {numbers(link.mass, mass)}",
            f"point3f physics:centerOfMass = ({numbers(link.center, length)})",
            f"float3 physics:diagonalInertia = ({numbers(link.moments, mass * length**2)})",
            f"quatf physics:principalAxes = {quaternion(link.axes)}",
            *placed(link.position, link.rotation),
            *prim("Cube" if box else link.shape.title(), "Collider", ["Collision"], shape),
        ]
        parts += prim("Xform", link.name, ["RigidBody", "Mass"], body)
    for joint in mechanism.joints:
        frame, lines = Rotation.align_vectors([joint.axis], [[1, 0, 0]])[0], []
        for side, link in enumerate(mechanism.links[n] for n in (joint.first, joint.second)):
            inverse = link.rotation.inv()
            lines += [
                f"rel physics:body{side} = </{root}/{link.name}>",
                f"point3f physics:localPos{side} = ({numbers(inverse.apply(np.subtract(joint.anchor, link.position)), length)})",
                f"quatf physics:localRot{side} = {quaternion(inverse * frame)}",
            ]
        unit = np.pi / 180 if joint.kind == "hinge" else length
        limits = () if joint.kind == "ball" else joint.limits or ()
        lines += [
            f"float physics:{end}Limit = {numbers(v, unit)}"
            for end, v in zip(("lower", "upper"), limits)
        ]
        kind = {"hinge": "Revolute", "slider": "Prismatic", "ball": "Spherical"}[joint.kind]
        parts += prim(f"Physics{kind}Joint", joint.name, [], lines)
    strength = np.linalg.norm(mechanism.gravity)
    gravity = [
        f"vector3f physics:gravityDirection = ({numbers(mechanism.gravity, strength)})",
        f"float physics:gravityMagnitude = {numbers(strength, length)}",
    ]
    header = [
        f'defaultPrim = "{root}"',
        f"metersPerUnit = {length:g}",
        f"kilogramsPerUnit = {mass:g}",
        f'upAxis = "{up}"',
    ]
    stage = [*prim("PhysicsScene", "World", [], gravity), *prim("Xform", root, [], parts)]
    return "\n".join(["#usda 1.0", "(", *(f"    {line}" for line in header), ")", *stage, ""])
