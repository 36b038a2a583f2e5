"""Layers, variants, instances, and stages in memory."""

import os

import pytest
from pxr import Usd

import rigidlint
from helpers import at, audit, cube, joint, ledger, loud, prim, problems, stage

ASSET = 'defaultPrim = "b"\nmetersPerUnit = {}\nupAxis = "{}"'
BROKEN = stage(cube("b", mass=-1), metadata=ASSET.format(1, "Z"))


def line_of(text, words):
    return next(number for number, line in enumerate(text.splitlines(), 1) if words in line)


def statuses(report):
    return {os.path.basename(file.path): file.status for file in report.files}


def test_a_layer_is_reported_through_its_root_unless_it_is_named(write):
    write("asset/root.usda", stage(prim("", "Robot", metadata="payload = @./layers/physics.usda@")))
    write("asset/layers/physics.usda", BROKEN)
    report = audit("asset")
    assert statuses(report) == {"root.usda": "failed", "physics.usda": "part"}
    (finding,) = report.findings
    assert (finding.object, finding.file) == ("/Robot", "asset/layers/physics.usda")
    assert finding.line == line_of(BROKEN, "physics:mass")
    assert statuses(audit("asset", "asset/layers/physics.usda"))["physics.usda"] == "failed"


def test_layers_in_a_cycle_are_still_audited(write):
    write("a.usda", stage(cube("b"), metadata="subLayers = [@b.usda@]\nmetersPerUnit = 1"))
    write("b.usda", stage(metadata="subLayers = [@a.usda@]"))
    report = audit(".")
    assert statuses(report) == {"a.usda": "incomplete", "b.usda": "incomplete"}
    assert "cycle" in report.findings[0].message


def test_a_missing_sublayer_is_no_pass(write):
    report = audit(
        write("a.usda", stage(cube("b"), metadata="subLayers = [@gone.usda@]\nmetersPerUnit = 1"))
    )
    assert (report.exit_code, loud(report)) == (3, ["reference-unresolved"])


def test_copies_are_reported_once_with_their_count(write):
    write("part.usda", BROKEN)
    copies = (prim("", f"c{n}", "", at(n), metadata="references = @./part.usda@") for n in range(5))
    (finding,) = audit(write("a.usda", stage(*copies))).findings
    assert (finding.rule, finding.count) == ("mass-invalid", 5)


def test_instances_share_one_measurement_of_a_mesh(write):
    shared = 'class "P" { ' + prim("Mesh", "c", "Collision") + "\n}"
    geometry = prim("", "g", metadata="instanceable = true\nreferences = </P>")
    scene = rigidlint.load(
        write(
            "a.usda",
            stage(shared, *(prim("Xform", f"b{n}", "RigidBody", geometry) for n in range(3))),
        )
    )
    assert (len(scene.colliders), len({collider.shape.mesh for collider in scene.colliders})) == (
        3,
        1,
    )


def with_variants(choices):
    sets = "\n".join(f'"{name}" {{\n{text}\n}}' for name, text in choices.items())
    chosen = f'variants = {{\nstring v = "{next(iter(choices))}"\n}}\nprepend variantSets = "v"'
    return stage(
        prim(
            "Cube",
            "b",
            "RigidBody Collision Mass",
            "double size = 0.1",
            f'variantSet "v" = {{\n{sets}\n}}',
            metadata=chosen,
        )
    )


def test_a_variant_that_is_not_selected_is_named(write):
    text = with_variants({"good": "float physics:mass = 1", "bad": "float physics:mass = -4"})
    (finding,) = audit(write("a.usda", text)).findings
    assert (finding.rule, finding.variant, finding.line) == (
        "mass-invalid",
        "/b{v=bad}",
        line_of(text, "-4"),
    )


def test_point_instancers_place_their_prototypes(write):
    lines = [
        "rel prototypes = </i/p/b>",
        "int[] protoIndices = [0, 0, 0]",
        "point3f[] positions = [(0, 0, 0), (5, 0, 0), (5.05, 0, 0)]",
    ]
    path = write(
        "a.usda",
        stage(prim("PointInstancer", "i", "", *lines, at(z=2), 'over "p" {', cube("b"), "}")),
    )
    assert [body.pose[:3, 3].round(3).tolist() for body in rigidlint.load(path).bodies] == [
        [0, 0, 2],
        [5, 0, 2],
        [5.05, 0, 2],
    ]
    assert problems(path) == ["bodies-overlap"]


def test_newton_schemas_imply_core_ones(write):
    path = write(
        "a.usda",
        stage(
            prim(
                "Cube", "b", "RigidBody NewtonMassAPI NewtonCollisionAPI", "float physics:mass = 70"
            )
        ),
    )
    (line,) = ledger(path).bodies
    assert (line.mass, len(line.colliders)) == (70, 1)


@pytest.mark.parametrize(
    ("unit", "up", "correction", "mismatch"),
    [
        (0.01, "Z", at(), True),
        (0.01, "Z", at(scale=(0.01,) * 3), False),
        (1, "Y", at(), True),
        (1, "Y", at(turn=(90, 0, 0)), False),
    ],
)
def test_foreign_units_need_a_correction(write, unit, up, correction, mismatch):
    write(
        "part.usda",
        stage(prim("Xform", "b", "", cube("c", size=0.1 / unit)), metadata=ASSET.format(unit, up)),
    )
    path = write(
        "a.usda", stage(prim("", "r", "", correction, metadata="references = @./part.usda@"))
    )
    assert problems(path) == ["units-mismatch"] * mismatch


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("./gone.usda", "does not exist"),
        ("omniverse://host/a.usd", "remote"),
        ("./bad.usda", "not a USD file"),
    ],
)
def test_an_unread_payload_is_one_finding_and_no_pass(write, address, cause):
    write("bad.usda", "hello")
    path = write(
        "a.usda",
        stage(
            cube("a"),
            prim("", "tool", metadata=f"payload = @{address}@"),
            joint("Fixed", "j", "/a", "/tool/tip"),
        ),
    )
    report = audit(path, fail_on="never")
    assert (report.exit_code, loud(report)) == (3, ["reference-unresolved"])
    assert cause in report.findings[0].message
    assert audit(path, select="mass").exit_code == 3
    assert loud(audit(path, ignore="reference-unresolved")) == ["joint-body-missing"]


def test_an_open_stage_is_audited_whole_and_left_unchanged(write):
    write(
        "part.usda",
        with_variants({"good": "float physics:mass = 1", "bad": "float physics:mass = -4"}),
    )
    opened = Usd.Stage.Open(
        str(
            write(
                "a.usda", stage(prim("", "r", metadata="payload = @./part.usda@</b>"), cube("k", 3))
            )
        ),
        Usd.Stage.LoadNone,
    )
    opened.SetEditTarget(opened.GetSessionLayer())
    opened.GetPrimAtPath("/k").GetAttribute("physics:mass").Set(-2.0)
    before = opened.GetRootLayer().ExportToString(), opened.GetSessionLayer().ExportToString()
    assert {finding.object for finding in rigidlint.audit(opened).findings} == {"/r", "/k"}
    assert before == (
        opened.GetRootLayer().ExportToString(),
        opened.GetSessionLayer().ExportToString(),
    )
    assert not opened.GetPrimAtPath("/r").IsLoaded()


def test_loading_again_sees_an_edit(write):
    path = write("a.usda", stage(cube("b", mass=1)))
    first, times = rigidlint.load(path), path.stat()
    write("a.usda", stage(cube("b", mass=2)))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert [scene.bodies[0].inertial.mass.si for scene in (first, rigidlint.load(path))] == [1, 2]


@pytest.mark.parametrize(
    "holder",
    [
        prim("", "x", metadata="payload = @./bad.usda@</good>"),
        prim("", "x", metadata="active = false\npayload = @./bad.usda@"),
        prim("", "x", metadata="payload = @./bad.usda@").replace("def", "class"),
    ],
)
def test_a_file_is_no_part_unless_its_physics_is_composed(write, holder):
    write("bad.usda", BROKEN + cube("good", 1))
    write("a.usda", stage(holder))
    assert statuses(audit("."))["bad.usda"] == "failed"


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        (prim("Sphere", "s", "Collision", "float radius = 0.1", at(5)), "field-invalid"),
        (joint("Revolute", "j", None, "/b", "double physics:lowerLimit = -9"), "field-invalid"),
        (joint("Fixed", "j", None, "/b", 'string physics:body0 = "/b"'), "field-invalid"),
        (cube("k", 1, "int physics:kinematicEnabled = 1"), "field-invalid"),
        (prim("Material", "m", "Material", "double physics:density = 10"), "mass-ignored"),
    ],
)
def test_types_that_openusd_drops(write, content, rule):
    assert problems(write("a.usda", stage(cube("b"), content))) == [rule]


def test_a_variant_that_moves_what_a_joint_holds_on_to(write):
    choices = f'variantSet "v" = {{\n"near" {{\n}}\n"far" {{\n{at(3)}\n}}\n}}'
    hook = prim("Xform", "hook", "", choices, metadata='prepend variantSets = "v"')
    assert problems(
        write("a.usda", stage(cube("b"), hook, joint("Fixed", "j", "/hook", "/b")))
    ) == ["joint-frames-apart"]


def test_unsaved_edits_never_reach_the_cache(write):
    opened = Usd.Stage.Open(str(write("a.usda", BROKEN)))
    opened.GetPrimAtPath("/b").GetAttribute("physics:mass").Set(1.0)
    audit("a.usda", cache=True)
    assert not audit("a.usda", cache=True, jobs=1).ok


def test_the_cache_knows_the_search_path(write, monkeypatch):
    monkeypatch.setenv("PXR_AR_DEFAULT_SEARCH_PATH", os.pathsep.join(map(os.path.abspath, "pq")))
    root = write(
        "assets/a.usda", stage(metadata='subLayers = [@lib.usda@]\nmetersPerUnit = 1\nupAxis = "Z"')
    )
    write("q/lib.usda", stage(cube("b")))
    assert audit(root, cache=True, jobs=1).ok
    write("p/lib.usda", BROKEN)
    assert not audit(root, cache=True, jobs=1).ok
