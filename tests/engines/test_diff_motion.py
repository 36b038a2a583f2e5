"""One attribute changes at a time. If the engine then moves otherwise, the pair is not equivalent."""

from pathlib import Path

import mujoco
import numpy as np
import pytest
from engine_runs import in_physx
from pxr import Gf, Sdf, Usd
from rigs import BOX, DRIVEN, MOUNT, arm, drive, hinge, link, rig

from helpers import at, diff, prim

MOVED = 0.005  # metres or radians, within a second
CRANE = """<mujoco><option timestep=".004"/><worldbody>
<geom name="floor" type="plane" size="5 5 .1" friction=".6"/>
<body name="crate" pos="1 0 .12"><freejoint/><geom name="crate" type="box" size=".1 .1 .1" friction=".4"/></body>
<body name="boom" pos="0 0 .6"><joint name="lift" axis="0 1 0" range="-40 20" damping=".3" stiffness="2" frictionloss=".1"/>
  <geom name="boom" type="capsule" fromto="0 0 0 .5 0 0" size=".03"/><site name="root" pos=".1 0 .1"/>
  <body name="jib" pos=".5 0 0"><joint name="fold" axis="0 1 0" armature=".01"/><geom type="capsule" fromto="0 0 0 .4 0 0" size=".03"/>
    <site name="tip" pos=".4 0 0"/>
    <body name="hook" pos=".4 0 0"><joint name="drop" type="slide" axis="0 0 1" range="-.2 0"/><geom name="hook" size=".05"/></body>
</body></body></worldbody>
<tendon><spatial name="stay" stiffness="30" damping="1" range="0 .85"><site site="root"/><site site="tip"/></spatial></tendon>
<equality><joint joint1="drop" joint2="fold" polycoef="0 -.1 0 0 0"/></equality>
<contact><pair geom1="hook" geom2="floor"/></contact>
<actuator><position joint="lift" kp="8" kv=".2" ctrlrange="-.3 .3"/><motor joint="fold" gear="2" forcerange="-.4 .4"/></actuator>
</mujoco>"""
LISTS = ("bodies", "geoms", "joints", "sites", "tendons", "equalities", "pairs", "actuators")


def elements(spec):
    return [
        spec.option,
        spec.compiler,
        *(element for name in LISTS for element in getattr(spec, name)),
    ]


def other_value(value, random):
    """None for a value that is no figure, flag or choice."""
    if hasattr(value, "__members__"):
        return random.choice([m for m in value.__members__.values() if m != value])
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value ^ 1 << int(random.integers(3))
    if isinstance(value, float):
        return (
            value * random.choice([0.3, 3])
            if value and np.isfinite(value)
            else random.choice([0.05, 2])
        )
    if isinstance(value, np.ndarray) and value.size:
        changed, index = value.copy(), random.integers(min(value.size, 3))
        changed[index] = other_value(float(value[index]), random)
        return changed
    return None


def mujoco_mutants(random):
    for index, element in enumerate(elements(mujoco.MjSpec.from_string(CRANE))):
        for name, member in vars(type(element)).items():
            if isinstance(member, property) and member.fset:
                spec = mujoco.MjSpec.from_string(CRANE)
                if (value := other_value(getattr(element, name), random)) is not None:
                    try:
                        setattr(elements(spec)[index], name, value)
                        yield (
                            f"{getattr(element, 'name', 'option')}.{name} = {value}",
                            spec.to_xml(),
                        )
                    except (ValueError, TypeError, mujoco.FatalError):
                        continue  # MuJoCo refuses that value


def in_mujoco(text):
    """Where each geom is after a second, with a push and with controls beyond their ranges."""
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    data.qvel[:6], data.ctrl = (1, 0.5, 0, 0, 0, 4)[: model.nv], 0.5
    mujoco.mj_step(model, data, round(1 / model.opt.timestep))
    return data.geom_xpos[1:]  # the floor has no edges


def passes_that_move(source, mutants, moves, **options):
    moving = {name: path for name, path in mutants.items() if moves(path)}
    return moving, [
        n for n, p in moving.items() if diff(source, p, **options).status == "equivalent"
    ]


@pytest.mark.filterwarnings("ignore:free joint")
@pytest.mark.parametrize("seed", range(2))
def test_in_mujoco(write, seed):
    mujoco.set_mju_user_warning(lambda message: None)
    plain = mujoco.MjSpec.from_string(CRANE).to_xml()
    texts = {n: t for n, t in mujoco_mutants(np.random.default_rng(seed)) if t != plain}
    mutants = {name: write(f"{n}.xml", text) for n, (name, text) in enumerate(texts.items())}
    expected = in_mujoco(plain)

    def moves(path):
        try:
            return not np.allclose(in_mujoco(Path(path).read_text()), expected, 0, MOVED)
        except (ValueError, mujoco.FatalError):
            return True

    moving, passed = passes_that_move(write("a.xml", plain), mutants, moves)
    assert len(moving) > 60 and passed == []


RUBBER = "rel material:binding:physics = </R/m>"
PUSH = "vector3f physics:velocity = (2, 1, -1)\nvector3f physics:angularVelocity = (0, 0, 200)"
YARD = rig(
    link("a"),
    MOUNT,
    link("b", 0.5),
    hinge(drive(stiffness=0.05, damping=0.002, targetPosition=10, maxForce=50), apis=DRIVEN),
    prim("Material", "m", "Material", *(f"float physics:{name} = 0.4" for name in ("staticFriction", "dynamicFriction", "restitution"))),
    prim("Cube", "floor", "Collision MaterialBindingAPI", "double size = 10", at(z=-5.3), RUBBER),
    world="float physics:gravityMagnitude = 9.81",
) + prim("Xform", "crate", "RigidBody Mass MaterialBindingAPI", "float physics:mass = 2", at(2), PUSH, RUBBER, BOX)  # fmt: skip
SCHEMAS = {
    "/S": ["PhysxSceneAPI"],
    "/R": ["PhysxArticulationAPI"],
    "/R/m": ["PhysxMaterialAPI"],
    "/R/j": ["PhysxJointAxisAPI:angular", "PhysxLimitAPI:angular"],
    "/R/b": ["PhysxRigidBodyAPI"],
    "/crate": ["PhysxRigidBodyAPI"],
    "/crate/c": ["PhysxCollisionAPI"],
}


def physx_definitions():
    from ovphysx.samples.python_samples.schema_support import physx_schema_paths

    files = (
        file for top in physx_schema_paths() for file in Path(top).rglob("generatedSchema.usda")
    )
    layers = [Sdf.Layer.OpenAsAnonymous(str(file)) for file in files]
    return layers, {spec.name: spec for layer in layers for spec in layer.rootPrims}


def other_usd_value(value, random, tokens):
    if isinstance(value, str):
        return next((token for token in reversed(tokens or ()) if token != value), None)
    if isinstance(value, Gf.Vec3f | Gf.Vec3d):
        return type(value)(
            *other_value(np.nan_to_num(value, neginf=0).astype(float), random).tolist()
        )
    return other_value(value, random)


def usd_mutants(random):
    """Each attribute of the scene's own schemas, and each that PhysX's would add."""
    _layers, definitions = physx_definitions()
    (layer := Sdf.Layer.CreateAnonymous()).ImportFromString(YARD)
    stage, choices = Usd.Stage.Open(layer), []
    for owner in stage.Traverse():
        for a in owner.GetAttributes():
            choices.append(
                (
                    owner.GetPath(),
                    None,
                    a.GetName(),
                    a.GetTypeName(),
                    a.Get(),
                    a.GetMetadata("allowedTokens"),
                )
            )
        for api in SCHEMAS.get(str(owner.GetPath()), ()):
            for a in definitions[api.partition(":")[0]].attributes:
                name = a.name.replace("__INSTANCE_NAME__", api.partition(":")[2])
                choices.append((owner.GetPath(), api, name, a.typeName, a.default, a.allowedTokens))
    for path, api, name, kind, usual, tokens in choices:
        if (value := other_usd_value(usual, random, tokens)) is not None:
            layer.ImportFromString(YARD)
            owner = stage.GetPrimAtPath(path)
            if api:
                owner.AddAppliedSchema(api)
            owner.CreateAttribute(name, kind).Set(value)
            yield f"{path}.{name} = {value}", layer.ExportToString()


def test_in_physx(write):
    in_physx([])  # skips where it is absent
    # More iterations find the same motion more closely, and are only a warning.
    texts = {
        n: text for n, text in usd_mutants(np.random.default_rng(0)) if "IterationCount" not in n
    }
    mutants = {name: write(f"{n}.usda", text) for n, (name, text) in enumerate(texts.items())}
    paths = [write("a.usda", YARD), *mutants.values()]
    ends = {
        path: [
            run["end"].get(body, {}).get("position", [np.nan] * 3) for body in ("/R/b", "/crate")
        ]
        for path, run in zip(paths, in_physx(paths))
    }

    def moves(path):
        return not np.allclose(ends[path], ends[paths[0]], 0, MOVED)

    for profile in (None, "physx"):
        moving, passed = passes_that_move(paths[0], mutants, moves, profile=profile)
        assert len(moving) > 40 and passed == []


def swinging(*lines, apis=""):
    return arm(hinge(*lines, apis=apis, limits=""))


def folded(**options):
    """The arms `b` and `d` start inside each other."""
    arms = link("b", 0.5), link("d", 0.5, 0.05), hinge(), hinge(name="k", arm="d", y=0.05)
    return rig(link("a"), MOUNT, *(part.replace('"Y"', '"Z"') for part in arms), **options)


def weightless(apis):
    return arm(hinge(limits=""), world="bool newton:gravityEnabled = 0", world_apis=apis)


TUNED = "PhysxJointAxisAPI:angular"
WRITTEN = {
    **{line: swinging(line, apis="NewtonJointAPI") for line in ("float newton:damping = 1", "float newton:friction = 9", "float newton:armature = 9", "float newton:velocityLimit = 9")},
    **{line: swinging(line, apis="MjcJointAPI") for line in ("double mjc:damping = 9", "double mjc:stiffness = 9", "double mjc:armature = 9", "double mjc:frictionloss = 9")},
    **{line: swinging(line, apis="PhysxJointAPI") for line in ("float physxJoint:armature = 9", "float physxJoint:maxJointVelocity = 9", "float physxJoint:jointFriction = 9")},
    "axis armature": swinging("float physxJointAxis:angular:armature = 9", apis=TUNED),
    "gravity off": weightless(""),
    "gravity off, with the schema": weightless("NewtonSceneAPI"),
}  # fmt: skip


def test_physx_reads_just_the_attributes_that_we_say(write):
    solo = {
        "root": "NewtonArticulationRootAPI ArticulationRoot",
        "lines": "bool newton:selfCollisionEnabled = 0",
    }
    pairs = [*((swinging(), text) for text in WRITTEN.values()), (folded(), folded(**solo))]
    for marked in ("", "ArticulationRoot"):  # neither makes the hinge part of an articulation
        hinges = (
            hinge(base=None),
            hinge("float newton:damping = 9", base=None, apis="NewtonJointAPI"),
        )
        child = link("d", 1), hinge(name="k", base="b", arm="d")
        pairs.append([rig(link("b", 0.5, apis=marked), own, *child, root="") for own in hinges])
    paths = [
        write(f"{n}.usda", text) for n, text in enumerate(text for pair in pairs for text in pair)
    ]
    ends = [run["end"]["/R/b"]["position"] for run in in_physx(paths, 20)]
    names = [*WRITTEN, "no self-collision", "no articulation", "a floating base"]
    moves = {
        name: not np.allclose(*ends[2 * n : 2 * n + 2], 0, MOVED) for n, name in enumerate(names)
    }
    differs = {
        name: diff(*paths[2 * n : 2 * n + 2], profile="physx").status == "different"
        for n, name in enumerate(names)
    }
    assert differs == moves and 0 < sum(moves.values()) < len(names)
