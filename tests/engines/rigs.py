"""Small USD rigs: a base `a` on the world, with arms that gravity swings about Y."""

from helpers import at, prim, stage

BOX = prim("Cube", "c", "Collision", "double size = 0.1")
LIMITS = "float physics:lowerLimit = -60\nfloat physics:upperLimit = 60"


def link(name, x=0, y=0, *lines, apis="", shape=BOX):
    return prim(
        "Xform", name, f"RigidBody Mass {apis}", "float physics:mass = 1", at(x, y), shape, *lines
    )


def joint(kind, name, first, second, anchor, *lines, apis="", y=0):
    """`anchor` is in the frame of the second body, which stands 0.5 m out from the first."""
    sides = [f"rel physics:body{n} = </R/{body}>" for n, body in enumerate((first, second)) if body]
    places = (
        f"point3f physics:localPos0 = (0, {y}, 0)\npoint3f physics:localPos1 = ({anchor}, 0, 0)"
    )
    return prim(f"Physics{kind}Joint", name, apis, *sides, places, *lines)


def hinge(*lines, name="j", arm="b", y=0, apis="", limits=LIMITS, base="a"):
    axis = 'uniform token physics:axis = "Y"'
    return joint("Revolute", name, base, arm, -0.5, axis, limits, *lines, apis=apis, y=y)


def drive(axis="angular", **values):
    values = {"stiffness": 1000, "damping": 100} | values
    return "\n".join(f"float drive:{axis}:physics:{key} = {value}" for key, value in values.items())


def rig(*parts, root="ArticulationRoot", world="", world_apis="", lines=""):
    metadata = 'defaultPrim = "R"\nmetersPerUnit = 1\nupAxis = "Z"'
    scene = prim("PhysicsScene", "S", world_apis, world)
    return stage(scene, prim("Xform", "R", root, lines, *parts), metadata=metadata)


MOUNT = joint("Fixed", "mount", None, "a", 0)


def arm(*joints, **options):
    """The base on its mount, and the arm `b`."""
    return rig(link("a"), MOUNT, link("b", 0.5), *joints, **options)


def follower(*lines, leader="j", name="k", body="d", y=1, **options):
    """The arm `d`, whose hinge is to follow another."""
    coupling = f"rel physxMimicJoint:rotY:referenceJoint = </R/{leader}>"
    gearing = (
        ""
        if any("gearing" in line for line in lines)
        else "float physxMimicJoint:rotY:gearing = -1"
    )
    apis = f"PhysxMimicJointAPI:rotY {options.pop('apis', '')}"
    return (
        link(body, 0.5, y)
        + "\n"
        + hinge(coupling, gearing, *lines, name=name, arm=body, y=y, apis=apis, **options)
    )


LEADER = hinge(drive(targetPosition=-20), apis="PhysicsDriveAPI:angular")
DRIVEN = "PhysicsDriveAPI:angular"
WEIGHTLESS = "float physics:gravityMagnitude = 0"


def loose(*lines, apis="", shape=BOX, more=(), **options):
    """The body `a`, with no joint."""
    return rig(link("a", 0, 0, *lines, apis=apis, shape=shape), *more, root="", **options)


def grouped(*lines, **options):
    """Two overlapping bodies, each in a collision group. The lines are those of the first group."""
    groups = (
        prim(
            "PhysicsCollisionGroup", "g", "", "rel collection:colliders:includes = </R/a>", *lines
        ),
        prim("PhysicsCollisionGroup", "h", "", "rel collection:colliders:includes = </R/b>"),
    )
    options["world"] = f"{WEIGHTLESS}\n{options.get('world', '')}"
    return loose(more=(link("b", 0.05), *groups), **options)


FILTERS_H = "rel physics:filteredGroups = </R/h>"
INVERTED = "bool physics:invertFilteredGroups = 1"
