"""MuJoCo misbehaves as each finding says, and runs its sound twin, about which we say nothing."""

import mujoco
import numpy as np
import pytest
from engine_runs import verdict
from hypothesis import example, given
from hypothesis import strategies as st

import rigidlint
from rigidlint.physics import Physics
from rigidlint.physics.linkage import Linkage
from rigidlint_adapters.mjcf.sources import quietly

BOX = '<geom name="{}" type="box" size=".1 .1 .1" mass="1"/>'.format


def arm(servo='kp="100" kv="1"', joint="", more="", geoms=""):
    box = '<geom type="box" size=".1 .1 .1" pos=".2 0 0" mass="1"/>'
    return (
        f'<mujoco><compiler angle="radian"/><worldbody><body><joint name="j" axis="0 1 0" {joint}/>{box}{geoms}</body></worldbody>'
        f'<actuator><position joint="j" {servo}/></actuator>{more}</mujoco>'
    )


def nested(base="", more=""):
    child = f'<body name="b" pos=".1 0 0"><joint axis="0 1 0"/>{BOX("h")}</body>'
    return f'<mujoco><worldbody><body name="a">{base}{BOX("g")}{child}</body></worldbody>{more}</mujoco>'


def side_by_side(more):
    bodies = (
        f'<body name="{n}" pos="{x} 0 0"><freejoint/>{BOX(n)}</body>' for n, x in ("a0", ("b", 0.1))
    )
    return f"<mujoco><worldbody>{''.join(bodies)}</worldbody>{more}</mujoco>"


def run(scene, steps=500, control=None):
    model = mujoco.MjModel.from_xml_string(scene)
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    data.ctrl = data.ctrl if control is None else control
    with quietly():
        mujoco.mj_forward(model, data)
        mujoco.mj_step(model, data, steps) if steps else None
    return data


def diverges(scene):
    return run(scene).warning[mujoco.mjtWarning.mjWARN_BADQACC].number > 0


def touches(scene):
    return run(scene, 0).ncon > 0


FREE, WELD = "<freejoint/>", '<equality><weld body1="a" body2="b"/></equality>'
FAST, RANGE = '<option integrator="implicitfast"/>', 'range="-1.5 0"'
RK4 = '<option integrator="RK4"/>'
TENDON = '<tendon><fixed name="t" {1}><joint joint="j" coef="{0}"/></fixed></tendon><actuator><position tendon="t" {2}/></actuator>'.format
KEY = '<keyframe><key qpos="1" ctrl="{}"/></keyframe>'.format
LOOK = '<geom size=".1" pos=".2 0 0" contype="0" conaffinity="0" {}/>'.format
CASES = {
    "stiff servo": ("drive-too-stiff", "error", arm('kp="2e5"'), arm('kp="2e4"'), diverges),
    "stiff spring": ("drive-too-stiff", "error", arm(joint='stiffness="2e5"'), arm(joint='stiffness="2e5" damping="500"'), diverges),
    "explicit damping": ("drive-too-stiff", "error", arm('kp="100" kv="100"'), arm('kp="100" kv="100"', more=FAST), diverges),
    "undamped servo": ("drive-too-stiff", "error", arm('kp="2e5"', more=FAST), arm('kp="2e5" dampratio="1"', more=FAST), diverges),
    "explicit joint damping": ("drive-too-stiff", "error", arm(joint='damping="100"', more='<option><flag eulerdamp="disable"/></option>'), arm(joint='damping="100"'), diverges),
    "group that is off": ("drive-too-stiff", "error", arm('kp="2e5" group="1"'), arm('kp="2e5" group="1"', more='<option actuatorgroupdisable="1"/>'), diverges),
    "joint damping under RK4": ("drive-too-stiff", "error", arm(joint='damping="100"', more=RK4), arm(joint='damping="50"', more=RK4), diverges),
    "servo on a tendon": ("drive-too-stiff", "error", arm(more=TENDON(3, "", 'kp="2e4"')), arm(more=TENDON(1, "", 'kp="2e4"')), diverges),
    "damping of a tendon": ("drive-too-stiff", "error", arm(more=TENDON(1, 'damping="100"', "")), arm(more=TENDON(1, 'damping="100"', "") + FAST), diverges),
    "armature of an actuator": ("drive-too-stiff", "error", arm('kp="2e5"'), arm('kp="2e5" armature="1"'), diverges),
    "damping of an actuator": ("drive-too-stiff", "error", arm('kp="2e5"'), arm('kp="2e5" damping="500"'), diverges),
    "lopsided servo": ("drive-too-weak", "warning", arm('kp="100" kv="1" forcerange="-1 9"'), arm('kp="100" kv="1" forcerange="-9 1"'), lambda s: run(s, 200).qpos[0] > 0.5),
    "chatter": ("drive-too-stiff", "warning", arm('kp="100" kv="100" forcerange="-50 50"'), arm('kp="100" kv="10" forcerange="-50 50"'), lambda s: abs(run(s).qvel[0]) > 0.1),
    "weak servo": ("drive-too-weak", "warning", arm('kp="100" kv="1" forcerange="-1 1"'), arm('kp="100" kv="1" forcerange="-3 3"'), lambda s: run(s, 200).qpos[0] > 0.5),
    "servo range": ("target-outside-limits", "warning", arm('kp="100" kv="1" ctrlrange="0 1.5"', RANGE), arm('kp="100" kv="1" ctrlrange="-1.5 0"', RANGE), lambda s: run(s, control=-1).qpos[0] > -0.1),
    "keyframe": ("keyframe-inconsistent", "warning", arm(more=KEY(-1)), arm(more=KEY(1)), lambda s: abs(run(s).qpos[0] - 1) > 1),
    "heavy look": ("mass-from-looks", "warning", arm(geoms=LOOK("")), arm(geoms=LOOK('mass="0"')), lambda s: mujoco.MjModel.from_xml_string(s).body_mass[1] > 5),
    "fixed parent": ("bodies-overlap", "warning", nested(), nested(FREE), touches),
    "parent filter off": ("bodies-overlap", "warning", nested(FREE, '<option><flag filterparent="disable"/></option>'), nested(FREE, '<equality><weld body1="a"/></equality>'), touches),
    "explicit pair": ("bodies-overlap", "warning", nested(FREE, '<contact><pair geom1="g" geom2="h"/></contact>'), nested(FREE), touches),
    "weld equality": ("bodies-overlap", "warning", side_by_side(WELD), side_by_side(WELD + '<contact><exclude body1="a" body2="b"/></contact>'), touches),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_finding_and_engine_agree(write, name):
    rule, severity, faulty, sound, misbehaves = CASES[name]
    assert (verdict(write("faulty.xml", faulty)), misbehaves(faulty)) == ({rule: severity}, True)
    assert (verdict(write("sound.xml", sound)), misbehaves(sound)) == ({}, False)


@given(st.floats(3, 6), st.floats(0, 3), st.floats(-1, 3), st.sampled_from(["", FAST, RK4]))
def test_a_gain_is_an_error_where_it_diverges(tmp_path_factory, kp, kv, damping, option):
    scene = arm(f'kp="{10**kp}" kv="{10**kv}"', f'damping="{10**damping}"', option)
    path = tmp_path_factory.mktemp("gain") / "a.xml"
    path.write_text(scene)
    warnings = run(scene, 20_000).warning[mujoco.mjtWarning.mjWARN_BADQACC].number
    assert ("drive-too-stiff" in verdict(path)) == (warnings > 0)


def crank_and_rocker(tie, actuator, joint="", option=""):
    """Two links on the world. The first carries a rod that ends at the tip of the second."""
    link = '<joint name="{0}" axis="0 0 1" {2}/><geom type="capsule" size=".02" fromto="0 0 0 {1}" contype="0"/><site name="{0}" pos="{1}"/>'.format
    rod = f'<body name="rod" pos="0 .2 0">{link("c", ".3 .1 0", "")}</body>'
    return (
        f'<mujoco>{option}<worldbody><site name="w" pos="-.3 .2 0"/><body>{link("a", "0 .2 0", joint)}{rod}</body>'
        f'<body name="rocker" pos=".3 0 0">{link("b", "0 .3 0", "")}</body></worldbody>'
        f"{tie}<actuator>{actuator}</actuator><keyframe><key qvel='.01 0 0'/></keyframe></mujoco>"
    )


ON_JOINT, ON_TENDON = 'joint="a"', 'tendon="t"'
TIES = {
    "leader": ('<equality><joint joint1="b" joint2="a" polycoef="0 -2 0 0 0"/></equality>', ON_JOINT),
    "follower": ('<equality><joint joint1="a" joint2="b" polycoef="0 .2 0 0 0"/></equality>', ON_JOINT),
    "loop": ('<equality><connect body1="rod" body2="rocker" anchor=".3 .1 0"/></equality>', ON_JOINT),
    "gripper": ('<equality><joint joint1="b" joint2="a"/></equality><tendon><fixed name="t"><joint joint="a" coef=".5"/><joint joint="b" coef=".5"/></fixed></tendon>', ON_TENDON),
}  # fmt: skip


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize(("kp", "is_faulty"), [(1e6, True), (1e3, False)])
def test_a_servo_on_tied_joints_is_judged(write, tie, kp, is_faulty):
    equality, target = TIES[tie]
    scene = crank_and_rocker(equality, f'<position {target} kp="{kp}" kv=".1"/>')
    found = "drive-too-stiff" in verdict(write("a.xml", scene))
    assert (found, diverges(scene)) == (is_faulty, is_faulty)


@example(TIES["leader"], 3, 3, 2.5, "")
@example(TIES["follower"], 6, 2.2, -1, FAST)
@given(
    st.sampled_from(list(TIES.values())),
    st.floats(3, 7),
    st.floats(-1, 3),
    st.floats(-1, 3),
    st.sampled_from(["", FAST, RK4]),
)
def test_tied_joints_raise_no_false_alarm(tmp_path_factory, tie, kp, kv, damping, option):
    servo = f'<position {tie[1]} kp="{10**kp}" kv="{10**kv}"/>'
    scene = crank_and_rocker(tie[0], servo, f'damping="{10**damping}"', option)
    path = tmp_path_factory.mktemp("tied") / "a.xml"
    path.write_text(scene)
    has_diverged = run(
        scene, 5000
    ).warning.number.any()  # in a position, a speed or an acceleration
    assert has_diverged or "drive-too-stiff" not in verdict(path)


def cable(path, gains=""):
    sites = "".join(f'<site site="{s}"/>' if s != "/" else '<pulley divisor="2"/>' for s in path)
    return f'<tendon><spatial name="t" {gains}>{sites}</spatial></tendon>'


@pytest.mark.parametrize("path", ["wa", "cw", "wab", "wa/wc/ab"])
def test_the_arms_of_a_tendon_are_mujocos(write, path):
    scene = crank_and_rocker(cable(path), "")
    physics = Physics(rigidlint.load(write("a.xml", scene)))
    arms = Linkage(physics).arms(physics.scene.tendons[0])
    speeds = {"a": 0.3, "c": -0.7, "b": 1.1}
    data = run(scene.replace(".01 0 0", "0.3 -0.7 1.1"), 0)
    ours = sum(arms.get(axis, 0) * speeds[joint.name] for joint, axis in physics.frames.axes)
    assert ours == pytest.approx(data.ten_velocity[0])


@pytest.mark.parametrize(("damping", "is_faulty"), [(1e4, True), (10, False)])
def test_a_tendon_through_sites_is_judged(write, damping, is_faulty):
    scene = crank_and_rocker(cable("wa", f'damping="{damping}"'), "")
    found = "drive-too-stiff" in verdict(write("a.xml", scene))
    assert (found, diverges(scene)) == (is_faulty, is_faulty)


def welded(moments, collision=""):
    def inertial(mass, x, y, z):
        return f'<inertial><mass value="{mass}"/><inertia ixx="{x}" iyy="{y}" izz="{z}" ixy="0" ixz="0" iyz="0"/></inertial>'

    link = inertial(1, 1, 1, 1) if moments else collision
    return (
        f'<robot name="r"><link name="a"/><link name="b">{link}</link><link name="c">{inertial(0.01, *moments) if moments else ""}</link>'
        '<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint>'
        '<joint name="k" type="fixed"><parent link="b"/><child link="c"/></joint></robot>'
    )


@pytest.mark.parametrize(
    ("robot", "expected"),
    [
        (welded((0, 0, 0)), {}),
        (welded((1e-3, 1e-3, 1e-2)), {"inertia-invalid": "error"}),
        (welded(None), {"mass-unresolvable": "error"}),
        (welded(None, '<collision><geometry><box size="1 1 1"/></geometry></collision>'), {"mass-unresolvable": "warning"}),
    ],
    ids=["empty tensor", "invalid tensor", "no mass", "only a collider"],
)  # fmt: skip
def test_a_urdf_is_an_error_where_mujoco_refuses_it(write, robot, expected):
    assert verdict(write("a.urdf", robot), "mujoco") == expected
    try:
        mujoco.MjModel.from_xml_string(robot)
    except ValueError:
        assert "error" in expected.values()
    else:
        assert "error" not in expected.values()


def test_the_load_on_each_joint_of_real_robots(corpus):
    compared = 0
    for path in sorted(corpus.glob("conversions/source/**/*.xml")):
        model = mujoco.MjModel.from_xml_path(str(path))
        data = mujoco.MjData(model)
        mujoco.mj_forward(model, data)
        physics = Physics(rigidlint.load(path))
        axes = [(j, j.axes[0]) for j in physics.scene.joints if len(j.axes) == 1]
        for joint, _, inertia, leverage in physics.loads(axes):
            freedom = model.jnt_dofadr[joint.origin[2]]
            assert inertia + model.dof_armature[freedom] == pytest.approx(
                model.dof_M0[freedom], rel=1e-6
            )
            assert -np.dot(leverage, model.opt.gravity) == pytest.approx(
                data.qfrc_bias[freedom], abs=1e-6
            )
            compared += 1
    assert compared > 20
