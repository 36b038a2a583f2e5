"""X_ITE drops or misreads as each finding says, and runs the sound twin, about which we say nothing."""

import numpy as np
import pytest
from engine_runs import in_x_ite, verdict

from helpers import body, collection, x3d

FLOOR = body('DEF="floor" fixed="true" position="0 -.5 0"', '<Box size="100 1 100"/>')
POST, WEIGHTLESS = body('DEF="a" fixed="true"'), 'gravity="0 0 0"'
TETRAHEDRON = '<IndexedTriangleSet index="0 2 1 0 1 3 1 2 3 2 0 3"><Coordinate point="0 0 0 .2 0 0 0 .2 0 0 0 .2"/></IndexedTriangleSet>'
QUAD = '<IndexedFaceSet coordIndex="0 1 2 3"><Coordinate point="-5 0 5 5 0 5 5 0 -5 -5 0 -5"/></IndexedFaceSet>'
ROD = '<Cylinder radius=".4" height="2"/>'
CRATE = (
    '<ProtoDeclare name="Crate"><ProtoInterface><field name="mass" type="SFFloat" accessType="inputOutput" value="1"/></ProtoInterface>'
    f"""<ProtoBody>{body(more='<IS><connect nodeField="mass" protoField="mass"/></IS>')}</ProtoBody></ProtoDeclare>"""
)


def world(*members, fields="", after=""):
    return x3d(collection(*members, fields=fields) + after)


def b(fields="", *geometry, **more):
    return body(f'DEF="b" {fields}', *geometry, **more)


def joint(kind, fields="", sides="ab"):
    ends = (
        f'<RigidBody USE="{name}" containerField="body{n}"/>' for n, name in enumerate(sides, 1)
    )
    return f'<{kind} DEF="j" {fields}>{"".join(ends)}</{kind}>'


def contact(moving, fields):
    """The body `b` on a floor, both listed in a collision collection."""
    named = (
        text.replace("<CollidableShape", f'<CollidableShape DEF="{n}"')
        for n, text in (("f", FLOOR), ("g", b(moving)))
    )
    listed = "".join(
        f'<CollidableShape USE="{name}" containerField="collidables"/>' for name in "fg"
    )
    return world(*named, f"<CollisionCollection {fields}>{listed}</CollisionCollection>")


def sliding(word):
    return contact(
        'position="0 .05 0" linearVelocity="2 0 0"',
        f"""frictionCoefficients=".01 0" appliedParameters='"{word}"'""",
    )


def bouncing(word, speed=0):
    return contact(
        'position="0 2 0"',
        f"""bounce=".95" minBounceSpeed="{speed}" appliedParameters='"{word}"'""",
    )


def crate(container, field="mass"):
    return x3d(
        CRATE
        + collection(
            f'<ProtoInstance name="Crate" {container}><fieldValue name="{field}" value="7"/></ProtoInstance>'
        )
    )


def routed(source, output, fields=""):
    route = f'<Transform DEF="shown"/><ROUTE fromNode="{source}" fromField="{output}" toNode="shown" toField="translation"/>'
    return world(
        POST,
        b('position="1 0 0"'),
        joint("BallJoint", f'anchorPoint="0 1 0" {fields}'),
        after=route,
    )


def spun(fields, held=""):
    return world(POST, b(f'position="0 0 1" {fields}'), held, fields=WEIGHTLESS)


def slider(position, fields=""):
    return world(
        POST,
        b(f'position="{position}"'),
        joint("SliderJoint", f'axis="1 0 0" {fields}'),
        fields=WEIGHTLESS,
    )


def end(run, what="position"):
    return run["end"]["b"][what]


def falls(run):
    return end(run)[1] < -5


def is_empty(run):
    return not run["end"]


def turned(run):
    return abs(end(run, "orientation")[3])


def moved(run):
    return np.linalg.norm(np.subtract(end(run), run["start"]["b"]["position"])) > 0.1


def is_light(run):
    return [found["mass"] for found in run["end"].values()] == [1]


def carries_nothing(run):
    return not any(run["shown"])


LISTED_CRATE = crate('containerField="bodies"')
HUNG = b('position="1 0 0"')
BALL = joint("BallJoint", 'anchorPoint="1 1 0"')
RESTING, HELD, PUSHED = (
    world(FLOOR, b('position="0 1 0"')),
    world(POST, HUNG, BALL),
    spun('torques="0 0 .001"'),
)
HINGE = 'axis="0 0 1" anchorPoint="0 0 1"'
TURNED = world(FLOOR, b('position="0 1.5 0"', ROD)).replace(
    '0"><CollidableShape containerField="geometry"><Shape containerField="shape"><Cyl',
    '0"><CollidableShape containerField="geometry" rotation="0 0 1 1.5708"><Shape containerField="shape"><Cyl',
)
SHARED = world(
    FLOOR,
    body('position="3 1 0"').replace("<CollidableShape", '<CollidableShape DEF="c"'),
    '<RigidBody DEF="b" position="0 1 0"><CollidableShape USE="c" containerField="geometry"/></RigidBody>',
)
SCENERY = '<CollisionCollection><CollidableShape containerField="collidables" translation="0 -.5 0"><Shape containerField="shape"><Box size="9 1 9"/></Shape></CollidableShape>{}</CollisionCollection>'
LISTED = '<CollidableShape USE="g" containerField="collidables"/>'
CENTIMETRES = '<unit category="length" name="cm" conversionFactor="0.01"/>'
# The rule; its severity with no profile and with x_ite; the faulty scene; its twin; what X_ITE does.
CASES = {
    "old version": ("component-missing", "error", "error", RESTING.replace("4.0", "3.1"), RESTING.replace("4.0", "3.2"), is_empty),
    "instance without its field": ("node-misplaced", "error", "error", crate(""), crate('containerField="bodies"'), is_empty),
    "misspelt argument": ("field-unknown", "warning", "warning", crate('containerField="bodies"', "mas"), crate('containerField="bodies"'), is_light),
    "IS from no field": ("field-unknown", "warning", "warning", LISTED_CRATE.replace('protoField="mass"', 'protoField="mas"'), LISTED_CRATE, is_light),
    "IS from another type": ("field-unknown", "warning", "warning", LISTED_CRATE.replace("SFFloat", "SFDouble"), LISTED_CRATE, is_light),
    "argument for an event": ("field-unknown", "warning", "warning", LISTED_CRATE.replace('inputOutput" value="1', "inputOnly"), LISTED_CRATE, is_light),
    "argument as an attribute": ("field-unknown", "warning", "warning", x3d(CRATE + collection('<ProtoInstance name="Crate" containerField="bodies" mass="7"/>')), LISTED_CRATE, is_light),
    "route to no field": ("route-broken", "warning", "warning", routed("b", "position").replace('"translation"', '"position"'), routed("b", "position"), carries_nothing),
    "route of two types": ("route-broken", "warning", "warning", routed("b", "orientation"), routed("b", "position"), carries_nothing),
    "suffix on an output": ("route-broken", "warning", "warning", *(routed("j", f"body2AnchorPoint{suffix}", """forceOutput='"ALL"'""") for suffix in ("_changed", "")), carries_nothing),
    "field on a USE": ("setting-ignored", "warning", "warning", x3d(b() + collection('<RigidBody USE="b" mass="7"/>')), x3d(b('mass="7"') + collection('<RigidBody USE="b" mass="7"/>')), is_light),
    "repeated name": ("name-repeated", "warning", "warning", world(POST, HUNG, BALL, b('position="3 0 0"')), HELD, falls),
    "bounce off": ("setting-ignored", "warning", "warning", bouncing("SLIP-1"), bouncing("BOUNCE"), lambda r: max(r["heights"][60:]) < 0.2),
    "bounce off a floor": ("player-differs", None, "warning", bouncing("BOUNCE", 0.1), bouncing("BOUNCE"), lambda r: max(r["heights"][60:]) < 0.2),
    "friction off": ("setting-ignored", "warning", "warning", sliding("USER_FRICTION"), sliding("FRICTION_COEFFICIENT-2"), lambda r: end(r)[0] < 1),
    "underscore": ("setting-ignored", "warning", "warning", sliding("FRICTION_COEFFICIENT_2"), sliding("FRICTION_COEFFICIENT-2"), lambda r: end(r)[0] < 1),
    "underscore in 4.1": ("setting-ignored", None, "warning", sliding("FRICTION_COEFFICIENT_2").replace("4.0", "4.1"), sliding("FRICTION_COEFFICIENT-2").replace("4.0", "4.1"), lambda r: end(r)[0] < 1),
    "damping off": ("setting-ignored", "warning", "warning", *(spun(f'linearVelocity="1 0 0" linearDampingFactor=".9" autoDamp="{on}"') for on in ("false", "true")), lambda r: end(r)[0] > 1.5),
    "shared collidable": ("not-simulated", "warning", "error", SHARED, RESTING, falls),
    "joint elsewhere": ("not-simulated", "warning", "error", world(POST, HUNG, after=collection(BALL)), HELD, falls),
    "body in two worlds": ("not-simulated", "warning", "error", world(b(), after=collection('<RigidBody USE="b"/>', fields=WEIGHTLESS)), world(b(), fields=WEIGHTLESS), falls),
    "rotation": ("collider-pose-conflict", "warning", "warning", TURNED, world(FLOOR, b('position="0 1.5 0" orientation="0 0 1 1.5708"', ROD)), lambda r: end(r)[1] > 0.9),
    "route from no field": ("route-broken", "warning", "warning", routed("b", "translation"), routed("b", "position_changed"), carries_nothing),
    "route from no node": ("route-broken", "warning", "warning", routed("c", "position"), routed("b", "position"), carries_nothing),
    "output off": ("route-broken", "warning", "warning", routed("j", "body2AnchorPoint"), routed("j", "body2AnchorPoint", """forceOutput='"ALL"'"""), carries_nothing),
    "universal": ("player-differs", None, "error", world(POST, HUNG, joint("UniversalJoint")), HELD, falls),
    "motor": ("player-differs", None, "error", spun("", joint("MotorJoint", 'motor1Axis="0 0 1" axis1Torque="1"')), PUSHED, lambda r: not turned(r)),
    "two axes": ("player-differs", None, "error", spun("", joint("DoubleAxisHingeJoint", 'anchorPoint="0 0 1"')), spun("", joint("SingleAxisHingeJoint", HINGE)), lambda r: turned(r) > 1.5),
    "hinge limits": ("player-differs", None, "error", spun('angularVelocity="0 0 .6"', joint("SingleAxisHingeJoint", f'{HINGE} minAngle="-.2" maxAngle=".2"')), spun("", joint("SingleAxisHingeJoint", HINGE)), lambda r: turned(r) > 1),
    "one body": ("player-differs", None, "error", world(HUNG, joint("BallJoint", 'anchorPoint="1 1 0"', "b")), HELD, falls),
    "slider force": ("player-differs", None, "error", slider(".5 0 0", 'sliderForce="5"'), spun('forces="5 0 0"'), lambda r: not moved(r)),
    "slider beyond its stop": ("joint-pose-outside-limits", None, "warning", slider("2 0 0"), slider(".5 0 0"), moved),
    "slider off its axis": ("joint-frames-apart", None, "warning", slider(".5 1 0"), slider(".5 0 0"), moved),
    "no body": ("player-differs", None, "error", world(b('position="0 1 0"').replace("<CollidableShape", '<CollidableShape DEF="g"'), SCENERY.format(LISTED)), RESTING, falls),
    "mesh on mesh": ("player-differs", None, "error", *(world(floor, b('position="0 1 0"', TETRAHEDRON)) for floor in (body('fixed="true"', QUAD), FLOOR)), falls),
    "gravity in centimetres": ("player-differs", None, "error", *(x3d(collection(b("", '<Box size="10 10 10"/>'), fields=g), CENTIMETRES) for g in ('gravity="0 -980 0"', "")), lambda r: end(r)[1] < -1000),
    "centre of mass": ("player-differs", None, "warning", *(world(POST, b(f'position="0 0 1" {c}'), joint("SingleAxisHingeJoint", f'axis="0 0 1" anchorPoint="{x} 0 0"')) for c, x in (('centerOfMass=".04 0 0"', 0), ("", -0.04))), lambda r: not turned(r)),
    "inertia": ("player-differs", None, "warning", spun('torques="0 0 .001" inertia=".005 0 0 0 .005 0 0 0 .005"'), spun('torques="0 0 .001" mass="3"'), lambda r: turned(r) > 1),
    "finite rotation": ("player-differs", None, "warning", spun('torques="0 0 .001" useFiniteRotation="true"'), PUSHED, lambda r: not turned(r)),
    "belt": ("player-differs", None, "warning", contact('position="0 .05 0"', """surfaceSpeed="1 0" appliedParameters='"SPEED-1"'"""), sliding("FRICTION_COEFFICIENT-2"), lambda r: not moved(r)),
    "contacts off": ("player-differs", None, "warning", contact('position="0 1 0"', 'enabled="false"'), world(b()), lambda r: not falls(r)),
}  # fmt: skip
# With no profile, other rules speak of these.
ALSO = {"one body": {"joint-body-missing": "warning"}}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    scenes = list(
        dict.fromkeys(scene for *_, faulty, sound, _ in CASES.values() for scene in (faulty, sound))
    )
    paths = [tmp_path_factory.mktemp("x_ite") / "a.x3d" for _ in scenes]
    for path, scene in zip(paths, scenes):
        path.write_text(scene)
    return dict(zip(scenes, in_x_ite(paths)))


@pytest.mark.parametrize("name", CASES)
def test_the_finding(write, name):
    rule, plain, in_profile, faulty, sound, _ = CASES[name]
    faulty, sound = write("faulty.x3d", faulty), write("sound.x3d", sound)
    assert verdict(faulty) == ({rule: plain} if plain else ALSO.get(name, {}))
    assert verdict(faulty, "x_ite") == {rule: in_profile}
    assert verdict(sound) == verdict(sound, "x_ite") == {}


@pytest.mark.parametrize("name", CASES)
def test_the_player(runs, name):
    *_, faulty, sound, misbehaves = CASES[name]
    assert (misbehaves(runs[faulty]), misbehaves(runs[sound])) == (True, False)


@pytest.mark.parametrize(
    ("component", "expected"),
    [("Sound", "error"), ("xj3d_RigidBodyPhysics", "warning"), ("RigidBodyPhysics", None)],
)
def test_physics_loads_only_with_its_component(write, component, expected):
    """Each in a process of its own, since a player keeps the components that it has loaded."""
    scene = x3d(collection(b()), f'<component name="{component}" level="1"/>').replace(
        "Full", "Immersive"
    )
    path = write("a.x3d", scene)
    assert verdict(path).get("component-missing") == expected
    assert is_empty(in_x_ite([path], 0)[0]) == bool(expected)
