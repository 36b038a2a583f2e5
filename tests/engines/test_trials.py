"""Each trial fails on a scene that is made to fail it, and holds on its twin."""

import http.server
import threading
from importlib.util import find_spec
from math import degrees

import jsonschema
import mujoco
import numpy as np
import pytest
from engine_runs import require
from pxr import Usd
from rigs import DRIVEN, LEADER, MOUNT, arm, drive, follower, hinge, joint, link, loose, rig

import rigidlint
from helpers import HERE, ROOT, cli, prim, run, strict_json
from rigidlint.rules.examples import URDF, X3D
from rigidlint.scene.engines import MUJOCO
from rigidlint.scene.setups import Setup
from rigidlint.simulation.bench import Bench

BOX = '<geom type="box" size=".05 .05 .05" pos=".5 0 0" mass="1" {}/>'


def pendulum(joint="", more="", beside="", option=""):
    body = f'<body name="b"><joint name="j" axis="0 1 0" {joint}/>{BOX.format("")}</body>'
    return f"<mujoco><option {option}/><worldbody>{body}{beside}</worldbody>{more}</mujoco>"


def servo(gains):
    return f'<actuator><position joint="j" {gains}/></actuator>'


def prop(geom="", beside=""):
    return f'<mujoco><worldbody><body name="b"><freejoint/>{BOX.format(geom)}</body>{beside}</worldbody></mujoco>'


def slab(z, more=""):
    return f'<geom type="box" size="2 2 .05" pos="0 0 {z}" {more}/>'


FOLLOWER = f'<body name="c" pos="0 1 0"><joint name="k" axis="0 1 0"/>{BOX.format("")}</body>'
COUPLING = '<equality><joint joint1="k" joint2="j" {}/></equality>'
OWN_KIND = 'conaffinity="0"'
RANGE = 'range="-60 60"'
# The trial, words of its message, the faulty scene and the sound one.
IN_MUJOCO = {
    "diverging servo": ("stable", "diverges", pendulum(more=servo('kp="2e6"')), pendulum(more=servo('kp="200" kv="5"'))),
    "diverging only off its start": ("stable", "seeded pose", *(pendulum(RANGE, servo(f'kp="{kp}"'), option='gravity="0 0 0"') for kp in (2e6, 200))),
    "overlap": ("rest", "has moved", prop(beside=slab(-0.05)), prop(beside=slab(-0.1))),
    "start beyond a limit": ("rest", "has moved", pendulum('range="40 60"'), pendulum(RANGE)),
    "no collider": ("drop", "below the floor", prop('contype="0" conaffinity="0"'), prop()),
    "other masks than its floor": ("drop", "below the floor", prop(beside=slab(-0.5, 'contype="2" conaffinity="2"')), prop(beside=slab(-0.5))),
    "no collider, far above its plane": ("drop", "below the floor", *(prop(own, '<geom type="plane" size="1 1 1" pos="0 0 -50"/>') for own in ('contype="0" conaffinity="0"', 'solref=".004 1"'))),
    "no collider, below its plane": ("drop", "below the floor", prop('contype="0" conaffinity="0"', '<geom type="plane" size="1 1 1" pos="0 0 1"/>'), prop()),
    "speed servo that only diverges once it moves": ("stable", "diverges", *(pendulum(more=f'<actuator><velocity joint="j" kv="{kv}"/></actuator>', option='gravity="0 0 0"') for kv in (1e5, 1))),
    "too little memory": ("load", "memory", *(prop(beside=slab(-0.0999) + 9 * f'<body pos="0 1 0"><freejoint/>{BOX.format(OWN_KIND)}</body>').replace("<mujoco>", f'<mujoco><size memory="{m}"/>') for m in ("20K", "1M"))),
    "springy contact": ("drop", "Dropped", prop('solref="-20000 0" priority="1"'), prop()),
    "soft servo": ("hold", "off after", pendulum(more=servo('kp="10" kv="3"')), pendulum(more=servo('kp="200" kv="10"'))),
    "soft stop": ("move", "beyond its limit", pendulum(f'{RANGE} solreflimit="3 1"'), pendulum(RANGE)),
    "held by an equality": ("move", "moves by", pendulum(more='<equality><connect body1="b" anchor=".5 0 0" solimp=".9999 .9999"/></equality>'), pendulum()),
    "slack mimic": ("move", "puts it at", *(pendulum(RANGE, COUPLING.format(t), FOLLOWER) for t in ('solref="9 1" solimp=".1 .1"', ""))),
    "servo against friction": ("move", "its drive covers", *(pendulum(f'{RANGE} frictionloss="{f}" solimpfriction=".9999 .9999"', servo('kp="50" kv="5"')) for f in (100, 5))),
}  # fmt: skip
HELD = arm(hinge(drive(), apis=DRIVEN))
KINEMATIC = "bool physics:kinematicEnabled = 1"
IN_PHYSX = {
    "kinematic link": ("load", "refuses", rig(link("a", 0, 0, KINEMATIC), link("b", 0.5), hinge()), HELD),
    "no owner": ("load", "no body", loose("rel physics:simulationOwner = </Gone>"), loose()),
    "frames apart": ("rest", "has moved", arm(hinge().replace("-0.5", "-1.5")), HELD),
    "no collider": ("drop", "below the floor", loose(shape=""), loose()),
    "frames apart, with a state": ("rest", "has moved", *(arm(hinge("float state:angular:physics:position = 0.01", apis="PhysicsJointStateAPI:angular").replace("-0.5", x)) for x in ("-1.5", "-0.5"))),
    "weld apart": ("rest", "has moved", *(rig(link("a", 0, 0, KINEMATIC), link("b", 0.5), joint("Fixed", "j", "a", "b", x), root="") for x in (-1.5, -0.5))),
    "weld that breaks": ("stable", "breaks", *(rig(link("a", 0, 0, KINEMATIC), link("b", 0.5), joint("Fixed", "j", "a", "b", -0.5, f"float physics:breakForce = {most}"), root="") for most in (1, 1000))),
    "inverted limits": ("move", "moves by", arm(hinge(limits="float physics:lowerLimit = 1\nfloat physics:upperLimit = -1")), HELD),
    "asleep with no collider": ("drop", "below the floor", *(loose("bool physics:startsAsleep = 1", **shape) for shape in ({"shape": ""}, {}))),
    "no collider in a second scene": ("drop", "below the floor", *(loose("rel physics:simulationOwner = </T>", **shape) + '\ndef PhysicsScene "T" {}' for shape in ({"shape": ""}, {}))),
    "capped drive": ("hold", "off after", arm(hinge(drive(maxForce=2), apis=DRIVEN)), HELD),
    "capped drive of a loose joint": ("hold", "off after", *(rig(link("b", 0.5, 0, "float3 physics:diagonalInertia = (1, 1, 1)"), hinge(drive(maxForce=most), apis=DRIVEN, base=None), root="") for most in (2, 50))),
    "hinge to the world": ("move", "moves by", rig(link("b", 0.5), hinge(base=None)), rig(link("b", 0.5), hinge(base=None), root="")),
    "ball to the world": ("move", "moves by", *(rig(link("b", 0.5), hinge(base=None, limits="").replace("Revolute", "Spherical"), root=root) for root in ("ArticulationRoot", ""))),
    "mimic without limits": ("load", "refuses", arm(LEADER, follower(limits="")), arm(LEADER, follower())),
}  # fmt: skip


def simulate(*sources, **options):
    return rigidlint.simulate(*sources, **HERE | options)


@pytest.fixture
def physx():
    require(find_spec("ovphysx"), "PhysX is not installed: pip install '.[physx]'")


def assert_only_the_first_fails(report, trial, words):
    faulty, sound = report.files
    assert [(f.rule, words in f.message) for f in faulty.findings] == [(f"trial-{trial}", True)]
    assert (faulty.status, sound.status, sound.findings, trial in sound.trials) == (
        "failed",
        "passed",
        [],
        True,
    )


@pytest.mark.parametrize("name", IN_MUJOCO)
def test_a_trial_in_mujoco(write, name):
    trial, words, faulty, sound = IN_MUJOCO[name]
    assert_only_the_first_fails(
        simulate(write("a.xml", faulty), write("b.xml", sound)), trial, words
    )


@pytest.mark.parametrize("name", IN_PHYSX)
def test_a_trial_in_physx(write, physx, name):
    trial, words, faulty, sound = IN_PHYSX[name]
    report = simulate(write("a.usda", faulty), write("b.usda", sound), jobs=1)
    assert_only_the_first_fails(report, trial, words)
    assert {(file.engine, file.rebuilt) for file in report.files} == {("physx", False)}


@pytest.mark.parametrize("engine", ["physx", "mujoco"])
@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_sag_is_where_the_spring_balances_the_weight(write, physx, monkeypatch, engine, unit):
    if engine == "mujoco":
        monkeypatch.setattr("rigidlint.simulation.choice.find_spec", lambda name: name == "mujoco")
    angle = 0.4
    stiffness = 9.81 * 0.5 * np.cos(angle) / degrees(angle) / unit**2
    text = arm(hinge(drive(stiffness=stiffness, damping=stiffness / 5), apis=DRIVEN))
    text = text.replace("0.5,", f"{0.5 / unit},").replace("size = 0.1", f"size = {0.1 / unit}")
    path = write("a.usda", text.replace("metersPerUnit = 1", f"metersPerUnit = {unit}"))
    (finding,) = simulate(path).findings
    assert float(finding.message.split("it is ")[1].split("°")[0]) == pytest.approx(
        degrees(angle), abs=0.5
    )
    assert (finding.explained_by, finding.object, bool(finding.line)) == (
        "drive-too-weak",
        "/R/j",
        True,
    )


def test_a_rebuilt_model_moves_as_mujocos_own_load_of_the_file(write):
    extra = """<link name="tip"><inertial><origin xyz="0.1 0 0.2" rpy="0.3 0.2 0"/><mass value="1"/>
    <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0" ixz="0" iyz="0"/></inertial></link>
    <joint name="wrist" type="continuous"><parent link="link"/><child link="tip"/><axis xyz="0 0.6 0.8"/>
    <origin xyz="0 0.2 0.3" rpy="0.5 0 1"/><dynamics damping="0.05"/></joint></robot>"""
    path = write("a.urdf", URDF.replace("</robot>", extra))
    bench = Bench(rigidlint.load(path), MUJOCO)
    assert bench.built.can_run
    recording = bench.record(Setup(has_contacts=False), 0.3)
    model = mujoco.MjModel.from_xml_path(str(path))
    model.opt.integrator, data = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, mujoco.MjData(model)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    mujoco.mj_step(model, data, round(recording.times[-1] / model.opt.timestep))
    assert np.abs(data.qpos).min() > 0.05
    assert recording.positions[-1] == pytest.approx(data.qpos, abs=1e-6)


def test_a_result_says_what_was_rebuilt_and_left_out(write):
    write("a.x3d", X3D.replace('DEF="Contacts"', 'DEF="Contacts" bounce="0.5"'))
    write("b.xml", pendulum())
    lines = cli("simulate", ".").stdout.splitlines()
    assert (
        lines[0]
        == "a.x3d: passed in MuJoCo, rebuilt without restitution (load, stable, rest, move, drop)"
    )
    assert lines[1] == "b.xml: passed in MuJoCo (load, stable, rest, move)"
    junit = cli("simulate", "b.xml", "--format", "junit").stdout
    assert "<system-out>passed in MuJoCo (load, stable, rest, move)<" in junit
    schema = strict_json((ROOT / "auditor/rigidlint/report/schema.json").read_text())
    jsonschema.validate(strict_json(cli("simulate", ".", "--format", "json").stdout), schema)


def test_a_mimic_that_cannot_be_rebuilt_is_named(write):
    path = write("a.urdf", URDF.replace("</joint>", '<mimic joint="gone"/></joint>', 1))
    (file,) = simulate(path).files
    assert sum(name.startswith("the mimic of") for name in file.left_out) == 1


def test_a_missing_engine_is_an_error_and_is_not_replaced(write, monkeypatch):
    path = write("a.usda", HELD)
    monkeypatch.setattr("rigidlint.simulation.choice.find_spec", lambda name: name == "mujoco")
    with pytest.raises(rigidlint.UsageError, match=r'pip install "\.\[physx\]"'):
        simulate(path, profile="physx")
    with pytest.raises(rigidlint.UsageError, match="cannot run Newton"):
        simulate(path, profile="newton")
    (file,) = simulate(path).files
    assert (file.status, file.engine, file.rebuilt) == ("passed", "mujoco", True)


@pytest.mark.parametrize("trial", ["trial-move", "trial-hold"])
def test_a_run_that_diverges_passes_no_trial(write, trial):
    (finding,) = simulate(write("a.xml", IN_MUJOCO["diverging servo"][2]), select=trial).findings
    assert (finding.rule, "diverges" in finding.message) == (trial, True)


def test_a_refused_model_passes_no_trial(write):
    path = write("a.urdf", URDF.replace('<mass value="2"/>', '<mass value="-2"/>'))
    assert [file.status for file in simulate(path, select="trial-move").files] == ["incomplete"]


def test_a_filter_excuses_only_its_own_body(write):
    other = f'<body name="c" pos="0 1 0"><freejoint/>{BOX.format("")}</body>{slab(-0.5)}'
    exclusion = '<contact><exclude body1="world" body2="c"/></contact></mujoco>'
    scene = prop('contype="0" conaffinity="0"', other).replace("</mujoco>", exclusion)
    assert [finding.object for finding in simulate(write("a.xml", scene)).findings] == ["b"]


def test_options_waivers_and_baselines_apply(write):
    path = write("a.xml", IN_MUJOCO["soft servo"][2])
    assert not simulate(path).ok
    simulate(path, write_baseline="known.json")
    assert simulate(path, baseline="known.json").ok
    for text in (
        "[options.trial-hold]\nangle = 40",
        '[[waivers]]\nrule = "trial-hold"\nreason = "x"',
    ):
        write("rigidlint.toml", text)
        assert simulate(path).ok


def test_a_hang_costs_one_file(write):
    slow, sound = write("a.xml", pendulum(option='timestep="1e-9"')), write("b.xml", pendulum())
    assert [file.status for file in simulate(slow, sound, jobs=1, timeout=3).files] == [
        "unreadable",
        "passed",
    ]


def test_the_same_input_gives_the_same_report_and_stays_as_it_is(write, tmp_path, physx):
    texts = {f"{name}.usda": faulty for name, (_, _, faulty, _) in IN_PHYSX.items()}
    for name, text in (texts := texts | {"servo.xml": IN_MUJOCO["diverging servo"][2]}).items():
        write(name, text)
    reports = {
        run("simulate", ".", "--format", "json", "--no-cache", "-j", jobs).stdout for jobs in "012"
    }
    assert [len(strict_json(report)["files"]) for report in reports] == [len(texts)]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == texts


def test_a_variant_and_a_stage_in_memory(write, physx):
    choices = 'variantSet "kind" = {\n"solid" {\n}\n"ghost" {\nover "c" {\nbool physics:collisionEnabled = 0\n}\n}\n}'
    text = loose(choices).replace(
        'def Xform "a" (', 'def Xform "a" (\nprepend variantSets = "kind"'
    )
    path = write("a.usda", text)
    assert simulate(path, jobs=1).ok
    assert [f.rule for f in simulate(path, variants={"kind": "ghost"}, jobs=1).findings] == [
        "trial-drop"
    ]
    opened = Usd.Stage.Open(str(path))
    opened.GetPrimAtPath("/R/a").GetVariantSet("kind").SetVariantSelection("ghost")
    assert [f.rule for f in simulate(opened).findings] == ["trial-drop"]


def test_no_engine_asks_a_server_for_anything(write, physx):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.client_address)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        look = prim("Shader", "look", "", f"asset inputs:file = @{address}/a.png@", f"uniform asset info:mdl:sourceAsset = @{address}/a.mdl@")  # fmt: skip
        remote = prim("Xform", "far", "", metadata=f"references = @{address}/a.usd@")
        paths = write("a.usda", loose(more=[look, MOUNT])), write("b.usda", loose(more=[remote]))
        report = simulate(*paths, jobs=1)
        server.shutdown()
    assert ([file.status for file in report.files], asked) == (["passed", "incomplete"], [])
