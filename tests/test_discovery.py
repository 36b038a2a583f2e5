"""In a folder, a model is audited or reported, and only what is no asset is skipped."""

import json
import os

import pytest

from helpers import audit, body, cli, collection, cube, loud, prim, stage, x3d
from test_robots import link, robot

MODEL = '<mujoco><worldbody><body><freejoint/><geom size="0.1"/></body></worldbody></mujoco>'
URDF = robot(link("a"))
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "a" * 64 + "\nsize 9\n"
JSON_SCENE = json.dumps({"X3D": {"@version": "4.0", "Scene": {"-children": []}}}, indent=1)


def statuses(report):
    return {file.path: file.status for file in report.files}


@pytest.mark.parametrize("model", [MODEL, URDF])
@pytest.mark.parametrize(
    "prologue",
    [
        '<?xml version="0.0"?>\n',
        '\n\n<?xml version="1.0"?>\n',
        "<!-- ---------- <old> ---------- -->\n",
        f"<!-- {'long ' * 30_000} -->\n",
        "\ufeff",
        f"<!-- {'x' * 65_524} -->\n",
    ],
    ids=["version", "blank", "dashes", "long", "mark", "across the head"],
)
def test_an_odd_prologue_is_read_as_engines_read_it(write, prologue, model):
    write("a.xml", prologue + model)
    assert statuses(audit(".")) == {"a.xml": "passed"}


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("a.xml", MODEL),
        ("a.xml", URDF),
        ("a.xml", x3d(collection(body()))),
        ("a.json", JSON_SCENE),
    ],
)
def test_a_model_with_a_conflict_or_cut_short_is_unreadable(write, name, model):
    for damaged in (f"<<<<<<< HEAD\n{model}\n=======\n{model}\n>>>>>>> main\n", model[:-9]):
        write(name, damaged)
        assert statuses(audit(".")) == {name: "unreadable"}


@pytest.mark.parametrize(
    "content",
    [
        f"<!DOCTYPE robot [<!ENTITY g \"<box size='1 1 1'/>\">]>{URDF}",
        f'<?xml version="1.0"\n{URDF}',
        f"Copyright Jo <jo@example.org>\n{MODEL}",
        '<robot name="r"><material name="x"><color',
        f"<!-- {'long ' * 30_000} -->{URDF}".encode("utf-16"),
    ],
    ids=["entity", "declaration", "text", "cut", "utf-16"],
)
def test_no_prologue_hides_a_model(write, content):
    write("a.xml", content)
    assert list(statuses(audit("."))) == ["a.xml"]


@pytest.mark.parametrize("name", ["robots", "franka.v2", "a.xml", "a.json", "a.usda"])
def test_a_link_that_leads_nowhere_is_unreadable(write, name):
    write("fine.usda", stage(cube("a")))
    os.symlink("unmounted", name)
    os.symlink("unmounted", "notes.txt")
    assert statuses(audit(".")) == {"fine.usda": "passed", name: "unreadable"}


def test_what_cannot_be_opened_is_unreadable(write, monkeypatch):
    for name in ("closed/a.usda", "closed.xml"):
        write(name, MODEL)
    scandir, access = os.scandir, os.access

    def guarded(path):  # file modes mean nothing to root
        if "closed" in os.fspath(path):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    monkeypatch.setattr(os, "access", lambda p, m: "closed" not in os.fspath(p) and access(p, m))
    report = audit(".")
    assert (statuses(report)["closed"], report.exit_code) == ("unreadable", 3)
    assert "permission" in report.files[0].reason.lower()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.usda", stage(prim("Cube", "a", "PhysicsRigidbodyAPI PhysicsColisionAPI"))),
        ("a.usda", stage(prim("Cube", "a", "RigidBodyAPI"))),
        ("a.usda", stage(prim("Cube", "a", "", "float physics:mass = 2"))),
        ("a.usda", stage(prim("Cube", "a", "", "bool physics:collisionEnabled = 1"))),
        ("a.usda", stage(prim("PhysicsRevolutJoint", "a"))),
        ("a.usda", stage(cube("a").replace("def ", "over "))),
        ("a.x3d", x3d('<RigidBodyColection><RigidBodie mass="2"/></RigidBodyColection>')),
    ],
)
def test_physics_with_a_misspelt_or_missing_schema_is_physics(write, name, content):
    (file,) = audit(write(name, content)).files
    assert file.status != "no-physics"
    assert loud(file)


SCHEMA = stage(
    'over "GLOBAL" (customData = {string libraryName = "studio"}) {}',
    'class "StudioAPI" (inherits = </APISchemaBase>) {\nfloat physics:grip = 1\n}',
)
TEMPLATE = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"><link name="${a}"/></robot>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("arm.urdf.xacro", TEMPLATE),
        ("arm.xml", TEMPLATE),
        ("shared.xml", "<mujocoinclude><default/></mujocoinclude>"),
        ("schema.usda", SCHEMA),
        ("labels.json", POINTER),
    ],
)
def test_what_is_no_asset_is_skipped_in_a_folder_and_refused_by_name(write, name, content):
    write("fine.usda", stage(cube("a")))
    write(name, content)
    quiet, verbose = cli("check", ".", "-j0"), cli("check", ".", "-j0", "-v")
    assert quiet.exit_code == 0
    assert "1 more skipped" in quiet.stdout and name not in quiet.stdout
    assert f"{name}: skipped: " in verbose.stdout
    assert audit(name).exit_code == 3


@pytest.mark.parametrize("name", ["a.usd", "a.urdf", "a.xml"])
def test_a_pointer_that_may_be_an_asset_is_unreadable(write, name):
    write(name, POINTER)
    assert statuses(audit(".")) == {name: "unreadable"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.usda", stage(prim("", "a", metadata="references = @./Parts/crate.usda@"))),
        ("a.x3d", x3d("<Inline url='\"Parts/crate.usda\"'/>")),
        ("a.xml", '<mujoco><include file="Parts/crate.usda"/></mujoco>'),
        (
            "a.urdf",
            robot(
                link(
                    "a",
                    '<collision><geometry><mesh filename="Parts/crate.usda"/></geometry></collision>',
                )
            ),
        ),
    ],
)
def test_a_reference_in_the_wrong_letter_case_names_the_near_match(write, name, content):
    write("parts/Crate.usda", stage(cube("a")))
    (file,) = audit(write(name, content)).files
    assert "parts/Crate.usda" in file.reason


def test_a_reference_with_back_slashes_names_the_near_match(write):
    write("parts/crate.usda", stage(cube("a")))
    path = write("a.usda", stage(prim("", "a", metadata="references = @parts\\crate.usda@</a>")))
    (file,) = audit(path).files
    assert file.status == "passed" or "parts/crate.usda" in file.reason
