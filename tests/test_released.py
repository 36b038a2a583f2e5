"""What 0.1.0 stored and documented still works. The files are in `stored/`."""

import json
import shutil

import rigidlint
from helpers import ROOT, SCENES, audit, cli, cube, loud, prim, run, stage

STORED = ROOT / "tests" / "stored"
PAIR = STORED / "source", STORED / "converted"


def records(path):
    return json.loads(path.read_text())["findings"]


def test_a_baseline_of_check():
    report = audit(SCENES / "arm_faulty.usda", baseline=STORED / "baseline-1.json")
    assert (loud(report), report.baselined) == ([], 3)


def test_a_baseline_of_diff():
    baseline = STORED / "diff-baseline-1.json"
    report = rigidlint.diff(*PAIR, baseline=baseline, jobs=0)
    assert (report.ok, report.findings, report.baselined) == (True, [], len(records(baseline)))


def test_rewriting_an_old_baseline_keeps_the_records_of_other_files(tmp_path):
    copy = shutil.copytree(STORED, tmp_path / "stored")
    baseline, pair = copy / "diff-baseline-1.json", (copy / "source", copy / "converted")
    assert (
        cli("diff", *(side / "mass.usda" for side in pair), "--write-baseline", baseline).exit_code
        == 0
    )
    assert json.loads(baseline.read_text())["version"] == 2
    assert rigidlint.diff(*pair, baseline=baseline, jobs=0).findings == []


def test_a_record_of_a_difference_holds_no_wording_and_no_figure(write):
    def rod(x, y):
        scale = f'double3 xformOp:scale = ({x}, {y}, 1)\nuniform token[] xformOpOrder = ["xformOp:scale"]'
        return stage(prim("Cube", "a", "Collision", scale))

    source = write("a.usda", rod(1, 1))
    rigidlint.diff(source, write("b.usda", rod(2, 0.5)), write_baseline="known.json", jobs=0)
    assert [record["field"] for record in records(source.parent / "known.json")] == ["width"]
    assert rigidlint.diff(source, write("b.usda", rod(0.5, 2)), baseline="known.json", jobs=0).ok


def test_the_configuration(write):
    write("rigidlint.toml", (STORED / "configuration.toml").read_text())
    off_centre = "point3f physics:centerOfMass = (3, 0, 0)"
    write("toys/roly_poly.usda", stage(prim("Xform", "Toy", "", cube("a", 0, off_centre))))
    write("vendor/broken.usda", "")
    write("derived.usda", stage(cube("a", mass=0)))
    report = audit(".")
    assert {file.path: file.status for file in report.files} == {
        "derived.usda": "failed",
        "toys/roly_poly.usda": "passed",
    }
    assert ([(f.rule, f.severity) for f in report.findings], report.waived) == (
        [("mass-implicit", "warning")],
        1,
    )


def test_the_extensions(install, write):
    install("studio_rules", (STORED / "studio_rules.py").read_text(), "rigidlint.rules")
    install(
        "studio_balls", (STORED / "studio_balls.py").read_text(), "rigidlint.formats", ":FORMAT"
    )
    write("a.balls", "heavy 30 0.2 0 0 0\nbad -1 0.1 1 0 0\n")
    (file,) = json.loads(run("check", ".", "--format", "json").stdout)["files"]
    assert [(f["rule"], f["object"]) for f in file["findings"]] == [
        ("mass-invalid", "bad"),
        ("too-heavy-to-lift", "heavy"),
    ]
    assert run("diff", "a.balls", "a.balls").returncode == 0
