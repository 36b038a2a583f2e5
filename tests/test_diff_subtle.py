"""Changes that leave every mass, shape and total as it was, and still change the motion."""

import mujoco
import numpy as np
import pytest

from helpers import at, cli, cube, diff, joint, loud, prim, stage

ARM = """<mujoco><option {option}/><worldbody><site name="low" pos="0 0 .5"/><site name="high" pos="0 0 1.5"/>
<body name="a" pos="0 0 1" {body}><freejoint name="free"/><site name="own"/>
<geom size=".1" pos="0 0 .2"/>{ball}</body></worldbody>{more}</mujoco>"""
BALL = '<geom size=".1" pos="0 0 -.2"/>'
SPLIT = f'<body name="b">{BALL}</body>'
MOTOR = '<actuator><motor joint="free" gear="0 0 0 1 0 0"/></actuator>'
WELD = "<equality><weld {}/></equality>"
PAIRS = {
    "drag of split links": ({"option": 'viscosity="5"'}, {"ball": SPLIT}),
    "weight of split links": ({"body": 'gravcomp="1"'}, {"ball": SPLIT}),
    "torque in a turned frame": ({"more": MOTOR}, {"body": 'euler="0 0 90"'}),
    "pose of a weld": ({"more": WELD.format('body1="a"')}, {"more": WELD.format('body1="a" relpose="0 0 -2 1 0 0 0"')}),
    "way that a weld pulls": tuple({"more": WELD.format(f'site1="own" site2="{s}"')} for s in ("low", "high")),
}  # fmt: skip


def places_after_a_second(path):
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    data.ctrl = 1
    mujoco.mj_step(model, data, 500)
    return data.geom_xpos


@pytest.mark.parametrize("name", PAIRS)
def test_what_moves_otherwise_in_mujoco_is_different(write, name):
    first, change = PAIRS[name]
    plain = {"option": "", "body": "", "ball": BALL, "more": ""} | first
    paths = write("a.xml", ARM.format(**plain)), write("b.xml", ARM.format(**plain | change))
    assert np.abs(np.subtract(*map(places_after_a_second, paths))).max() > 0.01
    assert diff(*paths).status == diff(*paths[::-1]).status == "different"
    assert diff(paths[1], paths[1]).findings == []


def driven(passive, in_drive, *lines):
    gains = f"float newton:damping = {passive}\nfloat drive:angular:physics:damping = {in_drive}"
    hinge = joint("Revolute", "j", None, "/a", gains, *lines, apis="PhysicsDriveAPI:angular")
    return stage(cube("a"), hinge)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", []),
        ("float drive:angular:physics:maxForce = 0.1", ["drive-changed"]),
        ("float drive:angular:physics:targetVelocity = 90", ["drive-changed"]),
    ],
)
def test_damping_may_move_only_into_a_drive_that_acts_like_a_damper(write, line, expected):
    paths = write("a.usda", driven(2, 1, line)), write("b.usda", driven(0, 3, line))
    assert loud(diff(*paths, profile="newton")) == expected


ICE = prim("Material", "ice", "Material", "float physics:dynamicFriction = 0.05", "float physics:staticFriction = 0.05")  # fmt: skip
OTHER = prim("PhysicsScene", "Other")


def on_a_floor(world="", floor=""):
    ground = prim("Cube", "floor", "Collision", at(z=-1.05), floor)
    return stage(OTHER, prim("PhysicsScene", "S", "", world), ICE, ground, cube("a"))


@pytest.mark.parametrize("profile", [None, "physx"])
@pytest.mark.parametrize(
    "change",
    [
        {"floor": "rel physics:simulationOwner = </Other>"},
        {"floor": "rel physics:simulationOwner = </Gone>"},
        {"world": "rel material:binding:physics = </ice>"},
    ],
)
def test_what_a_scene_holds_and_lends(write, change, profile):
    texts = [
        text.replace(OTHER, OTHER * ("floor" in change))
        for text in (on_a_floor(), on_a_floor(**change))
    ]
    assert (
        diff(write("a.usda", texts[0]), write("b.usda", texts[1]), profile=profile).status
        == "different"
    )


def test_a_robot_and_its_hand_in_a_converters_layout(write):
    for number, (source, converted) in enumerate([("r", "r/hand"), ("r/hand", "r/hand/hand")], 1):
        write(f"in/{source}.usda", stage(cube("a", mass=number)))
        write(f"out/{converted}.usda", stage(cube("a", mass=number)))
    assert "2 pairs: 2 equivalent" in cli("diff", "in", "out").stdout


def test_a_table_among_the_sources_never_pairs_a_file_with_itself(write):
    for name in ("in/a.usda", "out/z.usda"):
        write(name, stage(cube("a")))
    write("in/pairs.csv", "a.usda,a.usda")
    assert "there is no file a.usda" in cli("diff", "in", "out", "--pairs", "in/pairs.csv").stderr


def test_the_line_says_that_rules_were_left_out(write):
    paths = write("a.usda", stage(cube("a"))), write("b.usda", stage(cube("a", mass=2)))
    assert "rules were left out" in cli("diff", *paths, "--select", "tendon-changed").stdout
