"""Writes the table from X3D to UsdPhysics: `python docs/x3d_to_usd.py`."""

from collections.abc import Iterator
from pathlib import Path

from rigidlint.scene import Quantity
from rigidlint_adapters.usd import schema as usd
from rigidlint_adapters.x3d import model

INTRODUCTION = """\
# From X3D to UsdPhysics

<!-- Generated: python docs/x3d_to_usd.py -->

No converter between the two keeps physics, so it is done by hand. Check the result with
`rigidlint diff scene.x3d scene.usda`.

The unit is the SI one, which X3D uses unless the file has a UNIT statement. USD takes lengths in
`metersPerUnit`, which is 0.01 if it is left out, and **angles in degrees**. X3D has Y up; set `upAxis`
to match, or turn geometry and gravity together. A dash means that USD has no place for the field.
"""
COLLIDER = "a shape with PhysicsCollisionAPI, under its body"
NODES = {
    "RigidBodyCollection": "PhysicsScene",
    "RigidBody": "an Xform with PhysicsRigidBodyAPI and PhysicsMassAPI",
    "CollidableShape": COLLIDER,
    "CollidableOffset": f"the transform of {COLLIDER}",
    "CollisionCollection": "a Material with PhysicsMaterialAPI, bound to each collider",
    "CollisionSpace": "nothing: it only groups collidables",
    "CollisionSensor": "nothing: contacts are reported by each engine in its own way",
    "BallJoint": "PhysicsSphericalJoint",
    "SingleAxisHingeJoint": "PhysicsRevoluteJoint",
    "DoubleAxisHingeJoint": "PhysicsJoint, with PhysicsLimitAPI locking all but two turns",
    "SliderJoint": "PhysicsPrismaticJoint",
    "UniversalJoint": "PhysicsJoint, with PhysicsLimitAPI locking all but two turns",
    "MotorJoint": "nothing of its own: apply PhysicsDriveAPI to the joint that it turns",
}
FRAMES = "`physics:localRot0`, `physics:localRot1`"
# The fields that become records of the scene graph, not quantities: what each becomes, and its unit.
# A field is listed as `Node.field` where nodes differ.
STRUCTURE = {
    "bodies": ("`physics:simulationOwner` on each", ""),
    "joints": ("joint prims, anywhere", ""),
    "collider": ("`material:binding:physics`", ""),
    "collidables": ("`material:binding:physics` on each", ""),
    "geometry": ("prims below the body", ""),
    "shape": ("Cube, Sphere, Cylinder, Cone or Mesh", "m"),
    "collidable": ("the prim below", ""),
    "mass": ("`physics:mass`", "kg"),
    "centerOfMass": ("`physics:centerOfMass`", "m"),
    "inertia": ("`physics:diagonalInertia`, `physics:principalAxes`", "kg·m²"),
    "massDensityModel": ("`physics:diagonalInertia`", "kg·m²"),
    "fixed": ("`physics:kinematicEnabled`, or no PhysicsRigidBodyAPI", ""),
    "RigidBody.enabled": ("`active`", ""),
    **dict.fromkeys(
        ("CollidableShape.enabled", "CollidableOffset.enabled"), ("`physics:collisionEnabled`", "")
    ),
    **dict.fromkeys(("position", "translation"), ("`xformOp:translate`", "m")),
    **dict.fromkeys(("orientation", "rotation"), ("`xformOp:orient`", "rad")),
    "body1": ("`physics:body0`", ""),
    "body2": ("`physics:body1`", ""),
    "anchorPoint": ("`physics:localPos0`, `physics:localPos1`", "m"),
    "axis": (f"`physics:axis`, {FRAMES}", ""),
    **dict.fromkeys(("axis1", "axis2"), (FRAMES, "")),
    "minAngle": ("`physics:lowerLimit`", "rad"),
    "maxAngle": ("`physics:upperLimit`", "rad"),
    "minSeparation": ("`physics:lowerLimit`", "m"),
    "maxSeparation": ("`physics:upperLimit`", "m"),
    "minAngle1": ("`limit:rotX:physics:low`", "rad"),
    "maxAngle1": ("`limit:rotX:physics:high`", "rad"),
}
IN_DEGREES = "USD takes degrees."
TRAPS = {
    "gravity": "USD takes a magnitude, with `physics:gravityDirection`. The defaults are 9.8 and 9.81.",
    "iterations": "Each engine has its own attribute, and its own meaning for it.",
    "mass": "Left out, it is 1 kg in X3D, and volume times density in USD.",
    "centerOfMass": "Left out, it is the body's origin in X3D, and that of its colliders in USD.",
    "inertia": "Left out, it is the identity in X3D, and comes from the colliders in USD.",
    "massDensityModel": "Work the moments out from the shape.",
    "position": "It is in the world. Transforms above a body do not count in X3D, and do in USD.",
    "orientation": "An axis and an angle become a quaternion, with its real part first.",
    "angularVelocity": IN_DEGREES,
    "useGlobalGravity": "USD's is the opposite, and needs PhysxRigidBodyAPI.",
    "linearDampingFactor": "It needs `autoDamp`. `physxRigidBody:linearDamping` is a rate, not a factor.",
    "angularDampingFactor": "It needs `autoDamp`. PhysX damps turning by 0.05 per second unless told otherwise.",
    "forces": "They add up. PhysxForceAPI is the nearest.",
    "shape": "A Box's size is three edges, and a Cube's is one, with a scale. Round shapes lie along Y in X3D, and along Z in USD.",
    "translation": "On a body's own collidable it is no offset. Only collidables nested in that have one.",
    "appliedParameters": "A contact field counts only if this names it. USD always applies its own.",
    "bounce": "It needs BOUNCE.",
    "frictionCoefficients": "It needs FRICTION_COEFFICIENT-2. Write the first as `physics:staticFriction` too, or that is 0.",
    "anchorPoint": "It is in the world. USD takes it twice, in the frame of each body.",
    "axis": "It is any direction in the world. USD takes X, Y or Z of the joint's frame. Before X3D 4.0, a hinge's default is 0 0 0.",
    "minAngle": f"{IN_DEGREES} -π to π means no limit. Players disagree on the sign.",
    "maxAngle": IN_DEGREES,
    "minAngle1": IN_DEGREES,
    "maxAngle1": IN_DEGREES,
    "minSeparation": "Left out, the range is 0 to 1 m in X3D, and free in USD.",
    "desiredAngularVelocity1": f"{IN_DEGREES} The drive also needs a damping.",
    "maxTorque1": "0 is the default, and turns the motor off. USD's default is no limit.",
}


def quantities() -> dict[str, Quantity]:
    """By X3D's name of the field."""
    return {name.format(n): p.quantity for name, p in model.DIALECT.fields for n in (1, 2, 3)}


def counterpart(quantity: Quantity) -> str:
    """The core attribute if there is one, or else every engine's."""
    fields = usd.DIALECT.fields_by_quantity.get(quantity, ())
    names = [name for name, parameter in fields if not parameter.engine] or [
        name for name, _ in fields
    ]
    spelt = (f"drive:rotX:physics:{name}" if name in usd.DRIVE_FIELDS else name for name in names)
    return ", ".join(f"`{name}`" for name in spelt)


def rows(kind: str) -> Iterator[str]:
    for name in model.declarations(kind):
        if name in (*model.NOT_PHYSICS, "DEF", "USE", "IS"):
            continue
        becomes, unit = STRUCTURE.get(f"{kind}.{name}") or STRUCTURE.get(name, ("", ""))
        if not becomes and (quantity := quantities().get(name)):
            becomes, unit = counterpart(quantity), quantity.definition.unit
        yield f"| `{name}` | {unit} | {becomes or '-'} | {TRAPS.get(name, '')} |"


def page() -> str:
    header = "| Field | Unit | In USD | Trap |\n|---|---|---|---|"
    sections = (
        "\n".join([f"## {kind}\n", f"It becomes {becomes}.\n", header, *rows(kind), ""])
        for kind, becomes in NODES.items()
    )
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    Path(__file__).with_name("x3d-to-usd.md").write_text(page(), "utf-8")
