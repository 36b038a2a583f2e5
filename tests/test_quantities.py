"""Every field in every adapter's tables: writing it, or removing it, is a difference."""

import json

import pytest

import rigidlint
from helpers import body, collection, cube, diff, joint, prim, stage, x3d
from rigidlint.rules.shared import setting_lists
from rigidlint.scene import Quantity
from rigidlint_adapters.common import mujoco_fields as shared
from rigidlint_adapters.mjcf import fields as mjcf
from rigidlint_adapters.urdf import reader as urdf
from rigidlint_adapters.usd import schema as usd
from rigidlint_adapters.x3d import model

# Each function takes some added text, and gives a scene that has it in one place.


def usd_scene(place="", text=""):
    def lines(name):
        return text if name == place else ""

    hinge_apis = "PhysicsDriveAPI:angular PhysxJointAPI PhysxJointAxisAPI:angular"
    return stage(
        prim("PhysicsScene", "world", "PhysxSceneAPI", lines("world")),
        prim("Material", "m", "Material PhysxMaterialAPI", lines("material")),
        prim(
            "Xform", "robot", "ArticulationRoot PhysxArticulationAPI", lines("articulation"),
            prim(
                "Cube", "a", "RigidBody Collision FilteredPairs PhysxRigidBodyAPI PhysxCollisionAPI",
                "double size = 0.1", "rel material:binding:physics = </m>", lines("body"),
            ),
            cube("b", 1), cube("c", 2),
            joint("Revolute", "j", "/robot/a", "/robot/b", "point3f physics:localPos0 = (1, 0, 0)", lines("joint"), apis=hinge_apis),
            joint("Revolute", "k", "/robot/b", "/robot/c", "point3f physics:localPos0 = (1, 0, 0)", lines("follower"), apis="NewtonMimicAPI"),
            prim("MjcActuator", "motor", "", "rel mjc:target = </robot/j>", lines("actuator")),
            prim("MjcTendon", "t", "", "rel mjc:path = </robot/j>", lines("tendon")),
        ),
    )  # fmt: skip


def usd_place(name):
    if name.startswith(
        ("physxScene", "mjc:option", "newton:max", "newton:time", "newton:kamino", "newton:xpbd")
    ):
        return "world"
    if name.lower().endswith(("friction", "restitution", "mode", "stiffness", "contactdamping")):
        return "material"
    if name.startswith("physxArticulation"):
        return "articulation"
    return "joint" if "break" in name else "body"


MUJOCO_TABLES = {
    "option": shared.OPTION_FIELDS,
    "flag": shared.FLAG_FIELDS,
    "geom": shared.CONTACT_FIELDS,
    "stop": shared.JOINT_FIELDS,
    "weld": shared.EQUALITY_FIELDS,
    "tendon": shared.TENDON_FIELDS,
    "actuator": shared.ACTUATOR_FIELDS,
}
SAMPLES = {
    "integrator": "implicit",
    "cone": "elliptic",
    "solver": "CG",
    "jacobian": "dense",
    "gaintype": "affine",
    "biastype": "affine",
    "dyntype": "integrator",
    "wind": (1, 0, 0),
    "biasprm": (1, 2),
    "condim": 6,
    "springlength": (0.5, 0.6),
    "actuatorfrcrange": (-1, 2),
}
AFFINE, MOVING = {"biastype": "affine"}, {"dyntype": "filter"}
# The fields without which another has no effect.
NEEDS = {"biasprm": AFFINE, "dynprm": MOVING, "actrange": MOVING, "actearly": MOVING}
NEEDS["lengthrange"] = {
    "biastype": "muscle",
    "biasprm": (0.7, 1, 1, 200, 0.5, 1.6, 1.5, 1.3, 1.2),
    "lengthrange": (-1, 9),
}
STOPS = {"range": (-1, 1), "frictionloss": 1}
USD_PLACES = {"option": "world", "flag": "world", "geom": "body", "stop": "joint", "weld": "joint"}
USD_NEEDS = {"stop": "\nfloat physics:upperLimit = 9\nfloat newton:friction = 1"}


def mujoco_samples():
    """Each field that MJCF and USD share: its place, a value, and the fields that it needs."""
    for place, table in MUJOCO_TABLES.items():
        for field, parameter in table.items():
            usual = {bool: not parameter.usual, tuple: (0.3, 0.7)}.get(
                parameter.quantity.definition.type, 7
            )
            needs = STOPS if place == "tendon" and field not in STOPS else NEEDS.get(field, {})
            if field not in ("kv", "dampratio"):  # they are a part of `biasprm`
                yield place, field, SAMPLES.get(field, usual), needs


def as_usd(prefix, fields):
    lines = []
    for field, value in fields.items():
        if field.endswith("range"):
            lines += [
                f"double {prefix}{field}:{end} = {x}" for end, x in zip(("min", "max"), value)
            ]
        else:
            kind = {bool: "bool", str: "token", tuple: "double[]"}.get(type(value), "double")
            lines.append(f"{kind} {prefix}{field} = {json.dumps(value).lower()}")
    return "\n".join(lines)


def as_mjcf(fields):
    texts = {
        k: " ".join(map(str, v)) if isinstance(v, tuple) else str(v) for k, v in fields.items()
    }
    return " ".join(f'{k}="{v.lower() if v in ("True", "False") else v}"' for k, v in texts.items())


def usd_cases():
    def case(place, text, always=""):
        names = {line.partition(" =")[0] for line in text.splitlines()}
        kept = [line for line in always.splitlines() if line.partition(" =")[0] not in names]
        return ".usda", usd_scene(place, always), usd_scene(place, "\n".join([*kept, text]))

    for name, field in usd.FIELDS.items():
        text = {tuple: f"vector3f {name} = (3, 0, 0)", str: f'token {name} = "max"'}.get(
            field.parameter.quantity.definition.type,
            f"float {name} = {7 if field.parameter.high > 1 else 0.3}",
        )
        yield name, case(usd_place(name), text)
    for place, field, value, needs in mujoco_samples():
        prefix = f"mjc:{place}:" if place in ("option", "flag") else "mjc:"
        text, always = (as_usd(prefix, fields) for fields in ({field: value}, needs))
        always += USD_NEEDS.get(place, "")
        found = case(USD_PLACES.get(place, place), text, always)
        if field == "jointinparent":  # it means nothing on a hinge
            found = [part.replace("target = </robot/j>", "target = </robot/a>") for part in found]
        yield f"{place} {field}", found
    yield "effort range", case("joint", as_usd("mjc:", {"actuatorfrcrange": (-1, 4)}))
    yield "ref", case("joint", "double mjc:ref = 20")
    for name in [*usd.AXIS_FIELDS, *(f"drive:angular:physics:{key}" for key in usd.DRIVE_FIELDS)]:
        yield name, case("joint", f"float {name} = 7")
    for key in usd.PHYSX_AXIS_FIELDS:
        keys = {key, key.replace("dynamic", "static")}  # or else PhysX applies no friction
        yield (
            key,
            case("joint", "\n".join(f"float physxJointAxis:angular:{k} = 7" for k in sorted(keys))),
        )
    leader = "rel newton:mimicJoint = </robot/j>"
    servo = 'token mjc:biasType = "affine"\ndouble[] mjc:gainPrm = [5]\ndouble[] mjc:biasPrm = [0, {}, {}]'
    yield usd.GRAVITY, case("world", f"float {usd.GRAVITY} = 3")
    yield usd.NO_GRAVITY, case("body", f"bool {usd.NO_GRAVITY} = 1")
    yield usd.DRIVE_TYPE, case("joint", 'token drive:angular:physics:type = "acceleration"')
    yield (
        usd.SPRING_REST,
        case("joint", f"double {usd.SPRING_REST} = 20", "double mjc:stiffness = 1"),
    )
    yield usd.MIMIC_RATIO, case("follower", f"float {usd.MIMIC_RATIO} = 2", leader)
    yield usd.MIMIC_OFFSET, case("follower", f"float {usd.MIMIC_OFFSET} = 2", leader)
    filtered = case("body", f"rel {usd.FILTER_TARGETS} = </robot/c>")
    upright = 'token physics:axis = "Z"\npoint3f physics:localPos0'  # so that the two can meet
    yield (
        usd.FILTER_TARGETS,
        [part.replace("point3f physics:localPos0", upright) for part in filtered],
    )
    yield "density", case("material", "float physics:density = 300")
    yield "kp", case("actuator", servo.format(-5, 0))
    yield "kv", case("actuator", servo.format(0, -5))
    yield "dampratio", case("actuator", servo.format(-5, 1))
    yield "gear", case("actuator", "double[] mjc:gear = [3]")
    yield (
        "lopsided",
        case("actuator", "double mjc:forceRange:max = 3", "double mjc:forceRange:min = -5"),
    )


X3D_AXES = {
    "SingleAxisHingeJoint": 'axis="1 0 0"',
    "SliderJoint": 'axis="1 0 0"',
    "DoubleAxisHingeJoint": 'axis1="1 0 0" axis2="0 1 0"',
    "UniversalJoint": 'axis1="1 0 0" axis2="0 1 0"',
    "MotorJoint": 'motor1Axis="1 0 0" motor2Axis="0 1 0" motor3Axis="0 0 1"',
}
X3D_VALUES = {
    "SFBool": None,
    "SFInt32": "2",
    "SFVec2f": "0.3 0.3",
    "SFVec3f": "0.3 0 0",
    "MFVec3f": "1 0 0",
}


def x3d_scene(kind, text):
    def fields(name):
        return text if name == kind else ""

    joint_kind = kind if kind in X3D_AXES else "SliderJoint"
    ends = '<RigidBody USE="a" containerField="body1"/><RigidBody USE="b" containerField="body2"/>'
    first = body(f'DEF="a" {fields("RigidBody")}').replace(
        "<CollidableShape", '<CollidableShape DEF="c"'
    )
    contacts = f'<CollisionCollection {fields("CollisionCollection")}><CollidableShape USE="c" containerField="collidables"/></CollisionCollection>'
    held = f"<{joint_kind} {X3D_AXES[joint_kind]} {fields(joint_kind)}>{ends}</{joint_kind}>"
    return x3d(
        collection(
            first,
            body('DEF="b" position="1 0 0"'),
            held,
            contacts,
            fields=fields("RigidBodyCollection"),
        )
    )


def x3d_cases():
    """Every field that a node declares and that the tables name."""
    names = {name.format(n) for name, _ in model.DIALECT.fields for n in (1, 2, 3)}
    for kind in ("RigidBodyCollection", "RigidBody", "CollisionCollection", *X3D_AXES):
        for name, (field_type, default) in model.declarations(kind).items():
            if name in names:
                value = X3D_VALUES.get(field_type, "0.3") or str(not default).lower()
                value = "7" if name == "iterations" else value
                always = 'enabledAxes="3"' if kind == "MotorJoint" and name != "enabledAxes" else ""
                yield (
                    f"{kind}.{name}",
                    (
                        ".x3d",
                        x3d_scene(kind, always),
                        x3d_scene(kind, f'{always} {name}="{value}"'),
                    ),
                )


def urdf_scene(limit="", dynamics="", mimic=""):
    inertial = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>'
    links = "".join(f'<link name="{name}">{inertial}</link>' for name in "abc")
    ends = '<parent link="{}"/><child link="{}"/><origin xyz="1 0 0"/>'
    return (
        f'<robot name="r">{links}<joint name="j" type="continuous">{ends.format("a", "b")}</joint>'
        f'<joint name="k" type="continuous">{ends.format("b", "c")}<limit {limit}/><dynamics {dynamics}/><mimic joint="j" {mimic}/></joint></robot>'
    )


def urdf_cases():
    for name, _ in urdf.DIALECT.fields:
        tag, attribute = name.split("/@")
        yield name, (".urdf", urdf_scene(), urdf_scene(**{tag: f'{attribute}="7"'}))


def mjcf_scene(option="", body="", free="", joint="", geom="", more=""):
    return (
        f'<mujoco><option {option}/><worldbody><body name="a" {body}><joint type="free" {free}/><geom name="g" size=".1" {geom}/><site name="s"/>'
        f'<body name="b" pos="1 0 0"><joint name="j" {joint}/><geom size=".1"/><body name="c" pos="1 0 0"><joint name="k"/><geom name="h" size=".1"/><site name="t"/>'
        f"</body></body></body></worldbody>{more}</mujoco>"
    )


def mjcf_cases():
    def case(before=None, **after):
        return ".xml", mjcf_scene(**before or {}), mjcf_scene(**(before or {}) | after)

    special = {"actuatorfrcrange": "-7 7", "springref": '7" stiffness="1'}
    tables = {
        "option": mjcf.SOLVER_FIELDS,
        "body": mjcf.BODY_FIELDS,
        "free": mjcf.FREE_JOINT_FIELDS,
        "joint": mjcf.AXIS_FIELDS,
    }
    for place, table in tables.items():
        for name in table:
            before = {"joint": 'stiffness="1"'} if name == "springref" else None
            yield f"{place} {name}", case(before, **{place: f'{name}="{special.get(name, 7)}"'})
    templates = {
        "option": "<option {}/>",
        "flag": "<option><flag {}/></option>",
        "geom": "<default><geom {}/></default>",
        "stop": '<default><joint frictionloss="1" {}/></default>',
        "weld": '<equality><weld body1="a" body2="c" {}/></equality>',
        "tendon": '<tendon><fixed {}><joint joint="j" coef="1"/></fixed></tendon>',
        "actuator": '<actuator><general joint="j" {}/></actuator>',
    }
    for place, field, value, needs in mujoco_samples():
        if field not in ("solmix", "maxhullvert", "jointinparent", "cranklength"):
            value = "disable" if place == "flag" else value
            before, after = (
                templates[place].format(as_mjcf(f)) for f in (needs, needs | {field: value})
            )
            yield f"{place} {field}", case({"more": before, "joint": 'range="-9 9"'}, more=after)
    crank = '<actuator><general cranksite="s" slidersite="t" cranklength="{}"/></actuator>'.format
    yield "crank", case({"more": crank(2)}, more=crank(3))
    in_parent = "<actuator><general joint{}='f' gear='0 0 0 1'/></actuator>".format
    yield "in parent", case({"free": 'name="f"', "more": in_parent("")}, more=in_parent("inparent"))
    hull = '<asset><mesh name="m" vertex="0 0 0 1 0 0 0 1 0 0 0 1" {}/></asset>'.format
    yield (
        "hull",
        case({"more": hull(""), "geom": 'type="mesh" mesh="m"'}, more=hull('maxhullvert="9"')),
    )
    pair = '<contact><pair geom1="g" geom2="h" {}/></contact>'.format
    yield "pair friction", case({"more": pair("")}, more=pair('friction="1 2"'))
    tendon = templates["tendon"].format("")
    yield "zero", case({"more": tendon}, joint='ref="20"')
    for friction in ("0.3", "1 0.3", "1 0.005 0.3"):
        yield f"friction {friction}", case(geom=f'friction="{friction}"')
    actuator, equality = (
        "<actuator><{} joint='j'/></actuator>".format,
        "<equality><joint joint1='k' joint2='j' {}/></equality>".format,
    )
    motor = {"more": actuator("motor")}
    yield "kp", case(more=actuator("position kp='7'"))
    yield "kv", case(more=actuator("velocity kv='7'"))
    yield "dampratio", case({"more": actuator("position")}, more=actuator("position dampratio='1'"))
    yield "gear", case(motor, more=actuator("motor gear='7'"))
    yield "forcerange", case(motor, more=actuator("motor forcerange='-7 7'"))
    yield (
        "lopsided",
        case({"more": actuator("motor ctrlrange='-7 7'")}, more=actuator("motor ctrlrange='0 7'")),
    )
    yield "ref", case({"more": actuator("position")}, joint='ref="20"')
    yield "gravity", case(option='gravity="0 0 -3"')
    yield "mimic offset", case({"more": equality("")}, more=equality("polycoef='1 1 0 0 0'"))
    yield "mimic ratio", case({"more": equality("")}, more=equality("polycoef='0 2 0 0 0'"))
    yield "contype", case(geom='contype="2" conaffinity="2"')


FORMATS = {
    "usd": (usd.DIALECT, dict(usd_cases())),
    "x3d": (model.DIALECT, dict(x3d_cases())),
    "urdf": (urdf.DIALECT, dict(urdf_cases())),
    "mjcf": (mjcf.DIALECT, dict(mjcf_cases())),
}
CASES = {f"{form} {name}": case for form, (_, own) in FORMATS.items() for name, case in own.items()}
# These reach the graph as records of their own.
NOT_SETTINGS = {
    Quantity.GRAVITY,
    Quantity.MIMIC_RATIO,
    Quantity.MIMIC_OFFSET,
    Quantity.COLLISION_FILTER,
}


RETIRED = {"mjcf": {Quantity.CONTACT_WEIGHT}}  # only older releases of MuJoCo have it


def settings_of(path, profile=None):
    return [
        setting
        for _, settings in setting_lists(rigidlint.load(path, profile=profile))
        for setting in settings
    ]


# At the sizes that these cases give them.
FAR_BEYOND_TUNING = (
    *(Quantity.STEP_RATE, Quantity.TOLERANCE, Quantity.SLEEP_ENERGY, Quantity.STABILIZATION_ENERGY),
    *(Quantity.SLEEP_LINEAR_SPEED, Quantity.SLEEP_ANGULAR_SPEED),
)


@pytest.mark.parametrize("name", CASES)
def test_removing_a_field_is_a_difference_in_both_directions(write, name):
    suffix, without, written = CASES[name]
    paths = write(f"without{suffix}", without), write(f"with{suffix}", written)
    before, after = ({(s.parameter.quantity, s.value.si) for s in settings_of(p)} for p in paths)
    only_tunes = after - before and all(
        quantity.definition.tuning and quantity not in FAR_BEYOND_TUNING
        for quantity, _ in after - before
    )
    profile = "mujoco" if name == "usd ref" else None  # other engines count from the start pose
    for pair in (diff(*paths, profile=profile), diff(*paths[::-1], profile=profile)):
        rules = {f.rule for f in pair.findings if f.severity != "info"} - {"fault-introduced"}
        assert rules and "unexamined-changed" not in rules
        assert pair.status == ("equivalent" if only_tunes else "different")


@pytest.mark.parametrize("form", FORMATS)
def test_a_format_expresses_just_what_its_adapter_emits(write, form):
    dialect, cases = FORMATS[form]
    settings = [
        setting
        for suffix, _, text in cases.values()
        for profile in (None, "mujoco")
        for setting in settings_of(write(f"a{suffix}", text), profile)
    ]
    expressed = {quantity for quantity in Quantity if dialect.field_for(quantity)}
    assert {setting.parameter.quantity for setting in settings} | RETIRED.get(
        form, set()
    ) == expressed - NOT_SETTINGS
    for setting in settings:
        definition = setting.parameter.quantity.definition
        assert definition.type is not tuple or isinstance(setting.value.si, tuple)


def test_every_quantity_belongs_to_some_format():
    assert [q for q in Quantity if not any(d.field_for(q) for d, _ in FORMATS.values())] == []


def test_a_place_on_another_kind_of_joint_is_no_place(write):
    drive = "float drive:angular:physics:maxForce = 5"
    ends = '<RigidBody USE="a" containerField="body2"/>'
    source = stage(
        cube("a"),
        joint("Revolute", "j", None, "/a", drive, apis="PhysicsDriveAPI:angular"),
        metadata="metersPerUnit = 1",
    )
    converted = x3d(
        collection(
            body('DEF="a"'), f'<SingleAxisHingeJoint axis="1 0 0">{ends}</SingleAxisHingeJoint>'
        )
    )
    pair = diff(write("a.usda", source), write("b.x3d", converted))
    assert [f.rule for f in pair.findings if f.key == "effort-limit"] == ["not-expressible"]
