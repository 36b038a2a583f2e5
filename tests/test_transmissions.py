"""Actuators, tendons, contact pairs and contact models: in the graph, and in a diff."""

import mujoco
import numpy as np
import pytest

import rigidlint
from helpers import at, audit, diff, loud, prim
from rigidlint.physics import Physics
from rigidlint.scene import Quantity
from test_unexamined import SERVO, SPATIAL, mjcf, usd, written

FIXED = '<tendon><fixed name="t"><joint joint="j" coef="{}"/></fixed></tendon>'.format
WRAPPED = (
    '<worldbody><geom name="w" size=".%" pos="0 0 .6" contype="0" conaffinity="0"/></worldbody>'
)
FIELD = '<asset><hfield name="f" nrow="2" ncol="2" size="1 1 1 %"/></asset><worldbody><geom type="hfield" hfield="f" pos="9 0 0"/></worldbody>'
SITE = prim("Xform", "s", "MjcSiteAPI", at("%"))
# In each scene, `%` stands for a figure. Beside it is the difference that another figure makes.
CHANGES = [
    (usd(more=[prim("MjcActuator", "m", "", "rel mjc:target = </a>", "double[] mjc:gear = [%]")]), "drive-changed", "gear"),
    (usd(more=[prim("MjcTendon", "t", "", "rel mjc:path = </s>"), SITE]), "tendon-changed", "path"),
    (mjcf(geom='margin=".0%"'), "contact-changed", "contact-margin"),
    (mjcf('<default><geom solref="0.02 %"/></default>'), "contact-changed", "softness"),
    (mjcf(joint='actuatorfrcrange="-% 9"'), "drive-changed", "effort-offset"),
    (mjcf('<option impratio="%"/>'), "world-changed", "friction-hardness"),
    (mjcf(FIXED("%")), "tendon-changed", "path"),
    (mjcf(SPATIAL, site='pos="% 0 0"'), "tendon-changed", "path"),
    (mjcf(WRAPPED + SPATIAL.replace('"top"/>', '"top"/><geom geom="w"/>')), "tendon-changed", "path"),
    (mjcf(FIXED(1) + '<equality><tendon tendon1="t" polycoef="% 0 0 0 0"/></equality>'), "tendon-changed", "mimic"),
    (mjcf(FIXED(1), joint='ref="%"'), "drive-changed", "zero"),
    (mjcf(SERVO('ctrlrange="0 %"')), "drive-changed", "control-range"),
    (mjcf(SERVO('timeconst="%"')), "drive-changed", "dynamics"),
    (mjcf(SERVO('dampratio="%"')), "drive-changed", "damping"),
    (mjcf('<actuator><motor site="s" gear="% 0 0 0 0 0"/></actuator>'), "drive-changed", "gear"),
    (mjcf('<actuator><motor site="s"/></actuator>', site='euler="0 0 %"'), "drive-changed", "actuator-target"),
    (mjcf('<contact><pair geom1="g" geom2="h" margin="%"/></contact>'), "contact-changed", "contact-margin"),
    (mjcf('<equality><weld body1="a" body2="b" torquescale="%"/></equality>'), "drive-changed", "torque-scale"),
    (mjcf(FIELD), "collider-changed", "geometry"),
]  # fmt: skip


@pytest.mark.parametrize(("scene", "rule", "key"), CHANGES, ids=[key for *_, key in CHANGES])
def test_it_is_examined_and_compared(write, scene, rule, key):
    first, same, other = written(
        write, scene, "2", "2.0" if ".%" not in scene[1] and ".0%" not in scene[1] else "20", "3"
    )
    assert audit(first).files[0].unexamined == []
    assert diff(first, same).findings == []
    pair = diff(first, other)
    assert (pair.status, [(f.rule, f.key) for f in pair.findings]) == ("different", [(rule, key)])


def test_the_records(write):
    more = FIXED(2) + '<actuator><position tendon="t" kp="5" ctrlrange="-1 3"/></actuator>'
    scene = rigidlint.load(write("a.xml", mjcf(more, geom='condim="6"')[1]))
    (servo,), (tendon,) = scene.actuators, scene.tendons
    assert (servo.target, servo.stiffness, servo.is_position_servo) == (tendon, 5, True)
    assert servo.amount(Quantity.CONTROL_RANGE) == (-1, 3)
    assert [(step.through.name, step.factor) for step in tendon.steps] == [("j", 2)]
    assert [c.amount(Quantity.CONTACT_DIMENSIONS) for c in scene.colliders] == [6, 3]


def test_a_height_field_is_solid_down_to_its_base(write):
    text = mjcf(FIELD.replace("%", "0.5").replace('ncol="2"', 'ncol="2" elevation="0 1 0 1"'))[1]
    physics = Physics(rigidlint.load(write("a.xml", text)))
    heights = mujoco.MjModel.from_xml_string(text).hfield(0).data
    assert np.array_equal(physics.scene.colliders[0].shape.height_field.heights, heights)
    assert physics.solids.integrals(np.array([0]))[0] == pytest.approx([2 * 2 * (0.5 + 0.5)])


def test_a_flipped_axis_with_a_negated_gear_is_the_same_motor(write):
    motor = '<actuator><motor joint="j" gear="{}"/></actuator>'.format
    source = write("a.xml", mjcf(motor(3) + FIXED(1))[1])
    pair = diff(source, write("b.xml", mjcf(motor(-3) + FIXED(-1), 'axis="0 0 -1"')[1]))
    assert (pair.status, loud(pair)) == ("equivalent", ["joint-changed"])


@pytest.mark.parametrize("target", ["", "rel mjc:target = </gone>"])
def test_an_actuator_that_acts_on_nothing(write, target):
    path = write("a.usda", usd(more=[prim("MjcActuator", "m", "", target)])[1])
    assert loud(audit(path)) == ["setting-ignored"]


def test_a_tendon_may_run_either_way(write):
    path = '<tendon><spatial stiffness="5"><site site="{}"/><site site="{}"/></spatial></tendon>'
    scene = '<mujoco><worldbody><site name="a"/><body><joint/><geom size=".1"/><site name="b" pos="1 0 0"/></body></worldbody>{}</mujoco>'
    first, second = (
        write(f"{ends}.xml", scene.format(path.format(*ends))) for ends in ("ab", "ba")
    )
    assert diff(first, second).findings == []
