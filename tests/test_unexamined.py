"""What is authored and not examined is listed, and `diff` never passes over it."""

import json

import pytest

import rigidlint
from helpers import at, audit, body, cli, collection, cube, diff, joint, loud, prim, stage, x3d

# In each scene, `%` stands for a figure. Beside it is the name under which that is listed.


def usd(*lines, apis="PhysxRigidBodyAPI", more=()):
    return ".usda", stage(cube("a", 0, *lines, apis=apis), *more)


def usd_hinge(*lines, apis=""):
    return usd(more=[joint("Revolute", "j", None, "/a", *lines, apis=apis)])


def urdf(link="", joint="", robot=""):
    inertial = '<inertial><mass value="1"/><inertia ixx=".002" iyy=".002" izz=".002"/></inertial>'
    return ".urdf", (
        f'<robot name="r"><link name="a">{inertial}{link}</link><link name="b">{inertial}</link>'
        f'<joint name="j" type="continuous"><parent link="a"/><child link="b"/><origin xyz="1 0 0"/>{joint}</joint>{robot}</robot>'
    )


def mjcf(more="", joint="", geom="", site='pos="0 0 .1"'):
    return ".xml", (
        f'<mujoco><worldbody><site name="top" pos="0 0 1"/><body name="a"><joint name="j" {joint}/><geom name="g" size=".1" {geom}/><site name="s" {site}/></body>'
        f'<body name="b" pos="1 0 0"><joint name="k"/><geom name="h" size=".1"/></body></worldbody>{more}</mujoco>'
    )


def x3d_body(fields="", geometry='<Box size="0.1 0.1 0.1"/>', more=""):
    return ".x3d", x3d(collection(body(f'DEF="a" {fields}', geometry), more))


SPATIAL = '<tendon><spatial stiffness="1"><site site="top"/><site site="s"/></spatial></tendon>'
SERVO = '<actuator><position joint="j" {}/></actuator>'.format
UNEXAMINED = {
    "physxRigidBody:wobbleGain": usd("float physxRigidBody:wobbleGain = %"),
    "acme:physics:tilt": usd("float3 acme:physics:tilt = (0, %, 0)"),
    "physics:velocity.timeSamples": usd("vector3f physics:velocity.timeSamples = {1: (%, 0, 0)}"),
    "xformOp:translate.timeSamples": usd("double3 xformOp:translate.timeSamples = {1: (%, 0, 0)}"),
    "physxForce:force": usd(more=[prim("Xform", "f", "PhysxForceAPI", "vector3f physxForce:force = (%, 0, 0)")]),
    "physxMaterial:compliantContactAccelerationSpring": usd(
        "rel material:binding:physics = </m>",
        more=[prim("Material", "m", "Material PhysxMaterialAPI", "float physxMaterial:compliantContactAccelerationSpring = %")],
    ),
    "state:angular:physics:velocity": usd_hinge("float state:angular:physics:velocity = %", apis="PhysicsJointStateAPI:angular"),
    "PhysicsCollisionAPI on NurbsPatch": usd(more=[prim("NurbsPatch", "g", "Collision", "double2 uRange = (0, %)")]),
    "contact/lateral_friction/@value": urdf(link='<contact><lateral_friction value="%"/></contact>'),
    "safety_controller/@k_velocity": urdf(joint='<safety_controller k_velocity="%"/>'),
    "dynamics/@spring": urdf(joint='<dynamics damping="1" spring="%"/>'),
    "gazebo/mu1": urdf(robot='<gazebo reference="a"><mu1>%</mu1><material>Red</material></gazebo>'),
    "mujoco/compiler/@boundmass": urdf(robot='<mujoco><compiler boundmass="%" meshdir="m"/></mujoco>'),
    "transmission/mechanicalReduction": urdf(robot='<transmission><joint name="j"/><actuator><mechanicalReduction>%</mechanicalReduction></actuator></transmission>'),
    "joint/@stiffness": mjcf(joint='stiffness="1 %"'),
    "geom/@adhesion": mjcf(geom='adhesion="%"'),
    "option/@o_margin": mjcf('<option o_margin="%"/>'),
    "actuator/@damping": mjcf(SERVO('damping="1 %"')),
    "tendon/@stiffness": mjcf('<tendon><fixed stiffness="1 %"><joint joint="j" coef="1"/></fixed></tendon>'),
    "acme:physics:anchor.targets": usd("rel acme:physics:anchor = </s>", more=[prim("Xform", "s", "", at("%"))]),
    "key/@qpos": mjcf('<keyframe><key qpos="% 0"/></keyframe>'),
    "equality/@anchor": mjcf('<equality><weld body1="a" body2="b" anchor="% 0 0"/></equality>'),
    "particleContactOffset": usd(more=[prim("PhysxParticleSystem", "p", "", "float particleContactOffset = %")]),
    "PhysxForceAPI": usd(more=[prim("Xform", "f", "PhysxForceAPI", at("%"))]),
    "isaac:coaxialForceLimit": usd(more=[prim("IsaacSurfaceGripper", "g", "", "float isaac:coaxialForceLimit = %")]),
    "size.timeSamples": usd("double size.timeSamples = {1: %}"),
    "physics:coneAngle0Limit": usd(more=[joint("Spherical", "j", None, "/a", "float physics:coneAngle0Limit = %")]),
    "drive:angular:physics:targetPosition.spline": usd_hinge("float drive:angular:physics:targetPosition.spline = {\n0: %; post linear,\n}", apis="PhysicsDriveAPI:angular"),
    "velocities": usd(more=[prim("PointInstancer", "p", "", "rel prototypes = </p/c>", "int[] protoIndices = [0]", "point3f[] positions = [(5, 0, 0)]", "vector3f[] velocities = [(%, 0, 0)]", cube("c"))]),
    "gazebo/collision/geometry/box/size": urdf(robot='<gazebo reference="a"><collision><geometry><box><size>% 1 1</size></box></geometry></collision></gazebo>'),
    "gazebo/link/inertial/mass": urdf(robot='<gazebo><link name="x"><inertial><mass>%</mass></inertial></link></gazebo>'),
    "transmission/gear_ratio/@value": urdf(robot='<transmission xmlns:drake="d"><joint name="j"/><actuator><drake:gear_ratio value="%"/></actuator></transmission>'),
    "ROUTE to linearVelocity": x3d_body(more='<PositionInterpolator DEF="p" key="0" keyValue="% 0 0"/><ROUTE fromNode="p" fromField="value_changed" toNode="a" toField="set_linearVelocity"/>'),
    "buoyancy": x3d_body('buoyancy="%"'),
    "Text": x3d_body(geometry="<Text string='\"%\"'/>"),
}  # fmt: skip
NOT_PHYSICS = {
    "usd looks": usd("color3f[] primvars:displayColor = [(%, 0, 0)]", "int mjc:group = %", "float studio:revision = %"),
    "usd sensor": usd("float physxContactReport:threshold = %", apis="PhysxContactReportAPI"),
    "usd default": usd("bool physics:startsAsleep = 0", "int isaac:physics:index = %"),
    "urdf looks": urdf(link='<visual><geometry><sphere radius="%"/></geometry></visual>', joint='<calibration rising="%"/>'),
    "urdf plugins": urdf(robot='<gazebo><plugin name="p"><rate>%</rate></plugin></gazebo><gazebo reference="a"><sensor><rate>%</rate></sensor></gazebo>'),
    "mjcf looks": mjcf('<visual><map znear="%"/></visual>', geom='rgba="0 0 0 .%" group="%"'),
    "mjcf sensor": mjcf('<sensor><gyro site="s" noise="%"/></sensor>', site='pos="% 0 0"'),
    "x3d": x3d_body('bboxSize="% 1 1" useFiniteRotation="false"'),
}  # fmt: skip


def written(write, scene, *figures):
    suffix, text = scene
    return [write(f"{n}{suffix}", text.replace("%", figure)) for n, figure in enumerate(figures)]


@pytest.mark.parametrize("name", UNEXAMINED)
def test_it_is_listed_and_compared_by_name_and_value(write, name):
    first, same, other = written(
        write, UNEXAMINED[name], "2", "2" if name == "Text" else "2.0", "3"
    )
    (line,) = [line for line in audit(first).files[0].unexamined if line.name == name]
    assert line.file == str(first) and (line.line or name == "key/@qpos")
    assert diff(first, same).findings == []
    pair = diff(first, other)
    assert (pair.status, [(f.rule, f.key) for f in pair.findings]) == (
        "different",
        [("unexamined-changed", name)],
    )


@pytest.mark.parametrize("name", NOT_PHYSICS)
def test_looks_sensors_and_plugins_are_not_physics(write, name):
    first, other = written(write, NOT_PHYSICS[name], "2", "3")
    assert audit(first).files[0].unexamined == []
    assert diff(first, other).findings == []


@pytest.mark.parametrize(
    ("plain", "added", "name"),
    [
        (usd(), usd(apis="PhysxTriggerAPI"), "PhysxTriggerAPI"),
        (usd(), usd("bool physics:startsAsleep = 1"), "physics:startsAsleep"),
        (usd("bool physxRigidBody:disableGravity = 1"), usd("bool physxRigidBody:disableGravity = 1", apis=""), "PhysxRigidBodyAPI"),
        (usd(), usd(more=[prim("PhysxPhysicsGearJoint", "gear")]), "PhysxPhysicsGearJoint"),
        (urdf(), urdf(link="<contact><friction_anchor/></contact>"), "contact/friction_anchor"),
        (mjcf(), mjcf('<option integrator="RK4"/>'), "integrator"),
        (mjcf(), mjcf('<option><flag override="enable"/></option>'), "flag/@override"),
        (mjcf(joint='stiffness="1"'), mjcf('<option><flag spring="disable"/></option>', 'stiffness="1"'), "stiffness"),
        (x3d_body(), x3d_body('useFiniteRotation="true"'), "useFiniteRotation"),
        (x3d_body(), x3d_body(more='<ROUTE fromNode="a" fromField="position" toNode="a" toField="set_forces"/>'), "ROUTE to forces"),
    ],
)  # fmt: skip
def test_adding_or_removing_it_is_an_error(write, plain, added, name):
    paths = write(f"a{plain[0]}", plain[1]), write(f"b{added[0]}", added[1])
    for pair in (diff(*paths), diff(*paths[::-1])):
        assert (pair.status, [finding.key for finding in pair.findings]) == ("different", [name])


def motors(first, second):
    return mjcf(
        f'<actuator><motor joint="j" gear="{first}"/><motor joint="j" gear="{second}"/></actuator>'
    )


def tendons(first, second):
    one = '<fixed stiffness="{}"><joint joint="{}" coef="1"/></fixed>'.format
    return mjcf(f"<tendon>{one(first, 'j')}{one(second, 'k')}</tendon>")


def carried(distance):
    path = f"double3 xformOp:translate.timeSamples = {{1: ({distance}, 0, 0)}}"
    return ".usda", stage(prim("Xform", "belt", "", at(), path, cube("a")))


def keyed(*joints):
    motors = "".join(f'<motor joint="{name}"/>' for name in joints)
    return mjcf(f'<actuator>{motors}</actuator><keyframe><key ctrl="1 0"/></keyframe>')


def vendors(around, first, second):
    return urdf(robot=around.format(f'<spring on="a" k="{first}"/><spring on="b" k="{second}"/>'))


def status_of(write, *scenes):
    return diff(*(write(f"{n}{suffix}", text) for n, (suffix, text) in enumerate(scenes))).status


@pytest.mark.parametrize(
    "scenes",
    [
        (mjcf(SERVO('gear="1"')), mjcf(SERVO('gear="-1"'))),
        (motors(1, -1), motors(5, -5)),
        (motors(1, 3), motors(3, 1)),
        (tendons(1, 10), tendons(10, 1)),
        (carried(1), carried(2)),
        (keyed("j", "k"), keyed("k", "j")),
        (vendors("<mujoco>{}</mujoco>", 1, 2), vendors("<mujoco>{}</mujoco>", 2, 1)),
        (vendors("{}", 1, 2), vendors("{}", 2, 1)),
        (usd("uint physxFoo:mask = 2147483648"), usd("uint physxFoo:mask = 2147483649")),
    ],
)
def test_changes_that_a_sum_or_a_set_of_values_would_miss(write, scenes):
    assert status_of(write, *scenes) == "different"


@pytest.mark.parametrize(
    "scenes",
    [
        (mjcf(SERVO('inheritrange="1"'), 'type="slide" range="0 1"'), mjcf(SERVO('ctrlrange="0 1"'), 'type="slide" range="0 1"')),
        (mjcf('<contact><pair geom1="g" geom2="h"/></contact>'), mjcf('<contact><pair geom1="h" geom2="g"/></contact>')),
        (mjcf(SPATIAL), mjcf(SPATIAL, site='pos="0 0 .1" euler="0 30 0"')),
        (mjcf(SPATIAL), mjcf(SPATIAL.replace("stiffness", 'springlength="0.9" stiffness'))),
        (mjcf(SERVO("")), mjcf(SERVO('group="2"'))),
    ],
)  # fmt: skip
def test_two_ways_to_write_the_same(write, scenes):
    assert status_of(write, *scenes) == "equivalent"


def test_the_reports_list_it(write):
    gain = "float physxRigidBody:wobbleGain = 2"
    path = write(
        "a.usda", stage(*(cube(n, x, gain, apis="PhysxRigidBodyAPI") for x, n in enumerate("ab")))
    )
    line = path.read_text().splitlines().index(gain) + 1
    listed = {
        "name": "physxRigidBody:wobbleGain",
        "count": 2,
        "value": "2",
        "object": "/a",
        "file": "a.usda",
        "line": line,
        "variant": None,
    }
    assert json.loads(cli("check", "a.usda", "--format", "json").stdout)["files"][0][
        "unexamined"
    ] == [listed]
    assert json.loads(cli("inspect", "a.usda", "--format", "json").stdout)["unexamined"] == [listed]
    for command in ("check", "inspect"):
        result = cli(command, "a.usda")
        assert (
            result.exit_code,
            result.stdout.count("Not examined: physxRigidBody:wobbleGain (2)."),
        ) == (0, 1)


def test_it_follows_its_body_through_a_rename(write):
    def pair_of(names, gains):
        lines = (
            f"float physxRigidBody:wobbleGain = {gain}\nrel physxRigidBody:friend = </{names[0]}>"
            for gain in gains
        )
        return stage(*(cube(name, x, line) for x, (name, line) in enumerate(zip(names, lines))))

    source = write("a.usda", pair_of("ab", (1, 2)))
    assert diff(source, write("b.usda", pair_of("yx", (1, 2)))).findings == []
    assert loud(diff(source, write("b.usda", pair_of("yx", (2, 1))))) == ["unexamined-changed"] * 2


def test_a_tendon_on_other_joints_is_a_change_and_a_renamed_one_is_not(write):
    tendon = '<tendon><fixed name="t"><joint joint="j" coef="1"/></fixed></tendon>'
    source = write("a.xml", mjcf(tendon)[1])
    assert (
        diff(
            source, write("b.xml", mjcf(tendon)[1].replace('"j"', '"x"').replace('"t"', '"u"'))
        ).findings
        == []
    )
    assert loud(diff(source, write("b.xml", mjcf(tendon.replace('"j"', '"k"'))[1]))) == [
        "tendon-changed"
    ]


def test_a_lost_body_is_said_once(write):
    gain = "float physxRigidBody:wobbleGain = 2"
    pair = diff(
        write("a.usda", stage(cube("a"), cube("b", 1, gain))), write("b.usda", stage(cube("a")))
    )
    assert loud(pair) == ["body-lost"]


def test_figures_in_other_units_are_not_compared(write):
    text = "float physxRigidBody:maxLinearVelocity = 2"
    grams = stage(
        cube("a", 0, text, mass=1000),
        metadata='metersPerUnit = 1\nkilogramsPerUnit = 0.001\nupAxis = "Z"',
    )
    assert (
        diff(write("a.usda", stage(cube("a", 0, text))), write("b.usda", grams)).status
        == "incomplete"
    )


def test_across_formats_it_is_incomplete_until_waived_by_name(write):
    def source(mass=1):
        shape = f'<geom type="box" size=".05 .05 .05" mass="{mass}" adhesion="6" surfacevel="1 0 0 0 0 0"/>'
        return write(
            "a.xml",
            f'<mujoco><worldbody><body name="a"><freejoint/>{shape}</body></worldbody></mujoco>',
        )

    converted, waiver = (
        write("b.usda", stage(cube("a"))),
        '[[waivers]]\nrule = "not-compared"\nfield = "{}"\nreason = "seen"\n',
    )
    result = cli("diff", source(), converted)
    assert result.exit_code == 3 and "geom/@surfacevel, geom/@adhesion" in result.stdout
    assert diff(source(mass=2), converted).status == "different"
    write("rigidlint.toml", waiver.format("geom/@adhesion"))
    pair = diff(source(), converted)
    assert (pair.status, pair.reason) == ("incomplete", "Not compared: geom/@surfacevel.")
    write("rigidlint.toml", waiver.format("geom/*"))
    assert rigidlint.diff(source(), converted, jobs=0).ok


def test_a_file_with_only_unexamined_physics_has_physics(write):
    jelly = prim("Xform", "jelly", "PhysicsDeformableBodyAPI")
    assert audit(write("a.usda", stage(jelly))).files[0].status == "passed"


@pytest.mark.parametrize(
    ("before", "after", "key"),
    [
        (usd_hinge("float newton:armature = 1", "double mjc:armature = 1"), usd_hinge("float newton:armature = 1", "double mjc:armature = 2"), "armature"),
        (usd_hinge(), usd_hinge("float state:angular:physics:position = 20", apis="PhysicsJointStateAPI:angular"), "state"),
        (usd_hinge(), usd(apis="ArticulationRoot", more=[joint("Revolute", "j", None, "/a")]), "in-an-articulation"),
        (usd(), usd(more=[prim("PhysicsScene", "moon", "", "float physics:gravityMagnitude = 1.6")]), "gravity"),
        (
            usd("float3 physics:diagonalInertia = (1, 1, 1)", "double[] newton:inertia = [1, 1, 1, 0, 0, 0]"),
            usd("float3 physics:diagonalInertia = (1, 1, 1)", "double[] newton:inertia = [2, 2, 2, 0, 0, 0]"),
            "inertia",
        ),
        (
            usd(more=[prim("Material", "spare", "Material", "float physics:restitution = 0.1")]),
            usd(more=[prim("Material", "spare", "Material", "float physics:restitution = 0.9")]),
            "restitution",
        ),
    ],
)  # fmt: skip
def test_what_is_consumed_is_compared(write, before, after, key):
    paths = write("a.usda", before[1]), write("b.usda", after[1])
    for pair in (diff(*paths), diff(*paths[::-1])):
        assert (pair.status, [finding.key for finding in pair.findings]) == ("different", [key])
