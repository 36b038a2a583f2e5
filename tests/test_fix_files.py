"""Which bytes `fix` changes, in which files, and what it leaves alone."""

import gzip
import os
import re
import subprocess
import time

import pytest
from pxr import Sdf, Usd, UsdUtils

import rigidlint
from helpers import COMMAND, audit, cli, cube, fix, loud, prim, stage
from rigidlint.repair import files
from rigidlint.rules.examples import URDF, USD, X3D

NEGATIVE = USD.replace("mass = 2", "mass = -2")
CLASSIC = """#X3D V4.0 utf8
PROFILE Full
RigidBodyCollection { bodies RigidBody { # mass -2, é
  mass   %  position 0 1 0 } }
"""
JSON = """{"X3D": {"@profile": "Full", "@version": "4.0", "Scene": {"-children": [
{"RigidBodyCollection": {"-bodies": [{"RigidBody": {"@DEF": "é",  "@mass" : %}}]}}]}}}"""
TEXTS = {
    "a.usda": USD.replace("mass = 2", "mass  =  %  # not -2, é"),
    "a.x3d": X3D.replace('mass="2"', "mass = '%'").replace("<Scene>", '<Scene><!-- <RigidBody mass="-2"/> é -->'),
    "a.urdf": URDF.replace('<mass value="2"/>', "<!-- <mass value='-2'/> é --><mass\tvalue='%' />"),
    "a.x3dv": CLASSIC,
    "a.x3dj": JSON,
}  # fmt: skip
LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?>\n'
SAVED = [
    *((name, lambda text: text.encode()) for name in TEXTS),
    *((name, lambda text: text.replace("\n", "\r\n").encode()) for name in TEXTS),
    *((name, lambda text: text.encode("utf-8-sig")) for name in list(TEXTS)[1:]),
    *((name, lambda text: text.encode("utf-16")) for name in ("a.x3d", "a.urdf")),
    *((name, lambda text: (LATIN + text).encode("latin-1")) for name in ("a.x3d", "a.urdf")),
    ("a.x3d", lambda text: ("\ufeff" + text).encode("utf-16-be")),
    ("a.x3d", lambda text: gzip.compress(text.encode(), mtime=0)),
]


def repair(*paths, **options):
    return fix(*paths, unsafe=True, **{"write": True, "select": "mass-invalid"} | options)


def masses(path, **options):
    return [body.inertial.mass.si for body in rigidlint.load(path, **options).bodies]


@pytest.mark.parametrize(("name", "saved"), SAVED)
def test_only_the_values_own_bytes_change(write, name, saved):
    path = write(name, saved(TEXTS[name].replace("%", "-2")))
    repair(path)
    assert path.read_bytes() == saved(TEXTS[name].replace("%", "2"))


def test_a_sound_file_is_not_touched(write):
    before = os.stat(path := write("a.usda", USD))
    assert fix(path, unsafe=True, write=True).changes == []
    assert (os.stat(path).st_ino, os.stat(path).st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_binary_layer_stays_binary(write):
    Sdf.Layer.FindOrOpen(str(write("a.usda", NEGATIVE))).Export("b.usd", args={"format": "usdc"})
    assert "/Arm/Link physics:mass: -2 → 2" in cli("fix", "b.usd", "--unsafe", "--write").stdout
    with open("b.usd", "rb") as file:
        assert (file.read(8), masses("b.usd")) == (b"PXR-USDC", [8, 2])


@pytest.mark.parametrize("name", ["a.usda", "a.usdz"])
def test_an_overlay_leaves_the_asset_alone(write, tmp_path, name):
    write("a.usda", NEGATIVE)
    UsdUtils.CreateNewUsdzPackage("a.usda", "a.usdz")
    (asset := tmp_path / name).chmod(0o444)
    before = asset.read_bytes()
    assert repair(name).changes == []
    assert repair(name, write=False, overlay=True).ok
    opened = Usd.Stage.Open("a.fixed.usda")
    assert [opened.GetMetadata(key) for key in ("defaultPrim", "metersPerUnit", "upAxis")] == [
        "Arm",
        1,
        "Z",
    ]
    assert (masses("a.fixed.usda"), asset.read_bytes()) == ([8, 2], before)
    assert repair(name, write=False, overlay=True).changes == []
    assert [
        c.path for c in repair(".", write=False, overlay=True).changes if "fixed.fixed" in c.path
    ] == []


def test_an_overlay_is_only_for_usd(write):
    path = write("a.urdf", text := URDF.replace('value="2"', 'value="-2"'))
    (finding,) = repair(path, write=False, overlay=True).findings
    assert (finding.fix.refusal, path.read_text()) == ("no overlay can be written for it", text)


def test_a_value_is_written_in_its_variant(write):
    choices = 'variantSet "size" = {\n"a" {\nfloat physics:mass = 1\n}\n"b" {\nfloat physics:mass = %\n}\n}'
    metadata = 'variants = {\nstring size = "a"\n}\nprepend variantSets = "size"'
    text = stage(
        prim(
            "Cube", "c", "RigidBody Collision Mass", "double size = 0.1", choices, metadata=metadata
        )
    )
    path = write("a.usda", text.replace("%", "-2"))
    repair(path)
    assert path.read_text() == text.replace("%", "2")


PART = stage(
    cube("part", mass="%"), metadata='defaultPrim = "part"\nmetersPerUnit = 1\nupAxis = "Z"'
)


def user(*lines, name="copy", part="part.usda", metadata=""):
    return prim("", name, "", *lines, metadata=f"references = @./{part}@\n{metadata}")


def test_a_shared_part_is_repaired_once_for_all(write):
    part = write("part.usda", PART.replace("%", "-2"))
    users = [write(f"{name}.usda", stage(user())) for name in "ab"]
    assert [change.path for change in repair(".").changes] == ["part.usda"]
    assert (part.read_text(), [path.read_text() for path in users]) == (
        PART.replace("%", "2"),
        [stage(user())] * 2,
    )


def test_a_part_outside_the_given_paths_is_overridden(write):
    part = write("part.usda", PART.replace("%", "-2"))
    write("lib/a.usda", stage(user(part="../part.usda")))
    assert repair("lib").ok
    assert (part.read_text(), masses("lib/a.usda")) == (PART.replace("%", "-2"), [2])


def test_a_value_that_is_right_for_one_copy_is_overridden_on_the_other(write):
    part = write(
        "part.usda", PART.replace("%", "1500")
    )  # grams for this size, and right for ten times it
    large = user("double size = 1", "double3 xformOp:translate = (5, 0, 0)", name="large")
    path = write("a.usda", stage(user(), large))
    write("rigidlint.toml", 'exclude = ["part.usda"]')
    repair(".", select="density-implausible")
    assert (part.read_text(), masses(path)) == (PART.replace("%", "1500"), [1.5, 1500])


def test_a_part_that_is_right_for_another_asset_stays(write):
    part = write("part.usda", PART.replace("%", "1500"))
    small, large = write("a.usda", stage(user())), write("b.usda", stage(user("double size = 1")))
    repair(".", select="density-implausible")
    assert (masses(small), masses(large), part.read_text()) == (
        [1.5],
        [1500],
        PART.replace("%", "1500"),
    )


def test_an_instance_of_a_part_that_must_stay_says_why(write):
    write(
        "part.usda",
        stage(
            prim("Xform", "top", "", cube("part", mass=-2)),
            metadata='defaultPrim = "top"\nmetersPerUnit = 1',
        ),
    )
    path = write("lib/a.usda", stage(user(part="../part.usda", metadata="instanceable = true")))
    (finding,) = repair(path).findings
    assert (
        finding.fix.refusal
        == "part.usda is outside the given paths, and an instance cannot be overridden"
    )


def test_permissions_and_links_are_kept(write, tmp_path):
    (path := write("lib/real/a.usda", NEGATIVE)).chmod(0o640)
    (link := tmp_path / "lib/link.usda").symlink_to(path)
    outside = write("outside.usda", NEGATIVE)
    (tmp_path / "lib/leaves.usda").symlink_to(outside)
    os.link(twin := write("lib/twin.usda", NEGATIVE), "twin.usda")
    repair("lib")
    assert (link.is_symlink(), link.read_text(), path.stat().st_mode & 0o777) == (True, USD, 0o640)
    assert (outside.read_text(), twin.samefile("twin.usda")) == (NEGATIVE, True)


def test_a_file_that_changed_since_it_was_read_is_left(write, monkeypatch):
    path, edited = write("a.usda", NEGATIVE), NEGATIVE + "# an edit\n"

    def after_an_edit(drafts):
        path.write_text(edited)
        return files.write_all(drafts)

    monkeypatch.setattr("rigidlint.run.fixing.write_all", after_an_edit)
    report = repair(path)
    assert (path.read_text(), report.exit_code, report.repaired) == (edited, 1, [])
    assert report.changes[0].refusal == "a.usda has changed since it was read"


def test_a_run_that_is_killed_leaves_each_file_whole(write):
    sound = URDF + f"<!-- {'padding ' * 20_000} -->"
    faulty = sound.replace('value="2"', 'value="-2"')
    paths = [write(f"lib/{number:03}.urdf", faulty) for number in range(100)]
    with subprocess.Popen(
        [*COMMAND, "fix", "lib", "--unsafe", "--write"], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and (text := paths[5].read_text()) == faulty:
            time.sleep(0.0005)
        process.kill()
    assert text == sound
    assert {path.read_text() for path in paths} <= {sound, faulty}
    assert repair("lib").ok
    assert loud(audit("lib")) == []


BOX = '<geom type="box" size=".05 .1 .15" {}/>'
MODEL = "<mujoco>{}<worldbody><body><freejoint/>{}</body></worldbody></mujoco>"
ONE_BODY = (
    "#X3D V4.0 utf8\nPROFILE Full\nRigidBodyCollection {{ bodies RigidBody {{ mass 6 {} }} }}"
)
SHAPE = "CollidableShape { shape Shape { geometry Box { size .1 .1 .1 } } }"
BALL_API = '(apiSchemas = ["PhysicsCollisionAPI"]) { double radius = 0.1; }'
# In each text, «old»«new» is what the repair changes.
EDITS = {
    "one friction.xml": MODEL.format("", BOX.format('friction="0.912345678 «-0.3»«0» 0.02"')),
    "friction of a class.xml": MODEL.format('<default><geom friction="1 -1 0.5"/></default>', "".join(f'<geom size=".1" pos="{x} 0 0"«»« friction="1 0 0.5"»/>' for x in range(20))),
    "a duplicate keeps its mass.xml": MODEL.format("", BOX.format("") + BOX.format('mass="4"«»« contype="0" conaffinity="0"»')),
    "grams on a geom.xml": MODEL.format("", BOX.format('mass="«3000»«3»"')),
    "a tag of several lines.xml": MODEL.format("", BOX.format("")).replace("<freejoint/>", '<joint\naxis="0 1 0"\nrange="«-1.57 1.57»«-89.95437 89.95437»"\n/>'),
    "swapped figures.urdf": URDF.replace('lower="-1" upper="1"', 'lower="«1.23456789012»«-0.987654321098»" upper="«-0.987654321098»«1.23456789012»"'),
    "misspellings.urdf": URDF.replace('"revolute"', '"«revolut»«revolute»"').replace("lower=", "«lowr»«lower»="),
    "comments among figures.x3dv": ONE_BODY.format(f"inertia «1»«0.01» 0 0 # 1 row\n0 «1»«0.01» 0 0 0 «5»«0.01» geometry {SHAPE}"),
    "a misspelt field of nodes.x3dv": ONE_BODY.format(f"«geometri»«geometry» {SHAPE}"),
    "a misspelt node.x3dj": JSON.replace('"RigidBody"', '"«RigidBdy»«RigidBody»"').replace("%", '2, "@fixed": true'),
    "a comment before a value.usda": USD.replace("mass = 2", "mass = /* -2 kg */ «-2»«2»"),
    "a long double.usda": USD.replace("float physics:mass = 2", "«double»«float» physics:mass = 2.123456789"),
    "a comment in a list.usda": USD.replace('"Base" (apiSchemas = [', '"Base" (apiSchemas = [\n«"PhysicsArticulationRootAPI",\n»«»# "PhysicsMassAPI",\n'),
    "the only schema.usda": USD.replace(BALL_API, f'{BALL_API}\ndef Sphere "Copy" (\n«prepend apiSchemas = ["PhysicsCollisionAPI"]\n»«») {{ double radius = 0.1; }}'),
    "two faults in turn.urdf": URDF.replace('<mass value="8"/>', '<mass value="«-6»«6»"/>').replace('"0.05" iyy="0.05" izz="0.05"', '"«1»«0.04»" iyy="«1»«0.04»" izz="«5»«0.04»"'),
}  # fmt: skip


@pytest.mark.parametrize("name", EDITS)
def test_just_this_is_changed(write, name):
    before, after = (re.sub("«([^»]*)»«([^»]*)»", side, EDITS[name]) for side in (r"\1", r"\2"))
    path = write(name, before)
    repair(path, select=None)
    assert path.read_text() == after


def test_a_mass_is_not_derived_from_a_duplicate_or_beside_a_misspelt_one(write):
    box = prim("Cube", "%", "Collision", "double size = 0.1")
    twice = prim("Xform", "a", "RigidBody", box.replace("%", "b"), box.replace("%", "c"))
    path = write("a.usda", stage(twice))
    assert fix(path).changes == []
    repair(path, select=None)
    assert masses(path) == [1]
    misspelt = write("b.usda", stage(cube("a", mass=2).replace("physics:mass", "physics:mas")))
    assert fix(misspelt, overlay=True).changes == []


def test_an_argument_that_also_sizes_a_shape_is_left(write):
    scene = """#X3D V4.0 utf8
PROFILE Full
PROTO P [ initializeOnly SFFloat m 1 ] { RigidBody { mass IS m
geometry CollidableShape { shape Shape { geometry Sphere { radius IS m } } } } }
RigidBodyCollection { bodies P { m -2 } }"""
    assert repair(write("a.x3dv", scene)).changes == []


def test_a_part_that_its_user_overrides_is_repaired_in_the_same_run(write):
    tensor = (
        "float3 physics:diagonalInertia = (1, 1, 5)\nquatf physics:principalAxes = (1, 0, 0, 0)"
    )
    write("part.usda", PART.replace("%", f"2\n{tensor}"))
    write("a.usda", stage(user("double size = 0.2")))
    assert repair(".", select=None).ok
    assert repair(".", select=None).changes == []
