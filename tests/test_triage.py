"""The text report on a run that is too long to list."""

import json
import re

import pytest

from helpers import CASES, SCENES, cli, cube, prim, stage

FLAT_INERTIA = "float3 physics:diagonalInertia = (0, 0.001, 0.001)"


def row(name, *counts):
    return re.compile(rf"^{re.escape(name)} +{' +'.join(map(str, counts))}$", re.MULTILINE)


@pytest.fixture
def library(write):
    """One generator's bug in 80 files, and two other faults that come after them in any order."""
    for n in range(80):
        write(f"lib/generated/{n:02}/prop.usda", stage(cube("a", 0, FLAT_INERTIA)))
    write("lib/robots/rare.usda", stage(cube("a", mass=-1)))
    write("lib/robots/sound.usda", stage(cube("a")))
    write("lib/robots/truncated.usda", "")
    return "lib"


def test_one_fault_in_many_files_is_said_once_and_hides_no_other(library):
    result = cli("check", library, "-j0")
    assert result.exit_code == 3
    assert len(result.stdout.splitlines()) < 30
    assert result.stdout.count("cannot belong to any solid") == 1
    assert "79 more times, in 79 files under lib/generated: 01/prop.usda" in result.stdout
    assert re.search(r"lib/robots/rare.usda:\d+: error\[mass-invalid\] /a", result.stdout)
    assert "lib/robots/truncated.usda: unreadable: the file is empty" in result.stdout


def test_counts_by_rule_and_by_folder_and_the_next_step(library):
    output = cli("check", library, "-j0").stdout
    assert row("error[inertia-invalid]", 80, 80).search(output)
    assert row("error[mass-invalid]", 1, 1).search(output)
    assert row("lib/generated", 80, 0, r"\d+", 0, 80).search(output)
    assert row("lib/robots", 1, 0, r"\d+", 1, 3).search(output)
    assert all(step in output for step in ("rigidlint fix", "--write-baseline", "--verbose"))


def test_verbose_lists_everything(library):
    output = cli("check", library, "-j0", "-v").stdout
    assert output.count("cannot belong to any solid") == 80
    assert "By rule" not in output


def test_a_short_run_is_listed():
    output = cli("check", SCENES, "-j0").stdout
    assert "error[inertia-invalid] /Arm/Forearm" in output
    assert "By rule" not in output and "summary" not in output


def test_every_rule_is_counted_and_every_rule_with_errors_has_an_example():
    files = json.loads(cli("check", CASES, "-j0", "--format", "json").stdout)["files"]
    fired = {(f["severity"], f["rule"]) for file in files for f in file["findings"]}
    output = cli("check", CASES, "-j0").stdout
    assert len(fired) > 30
    for severity, rule in fired:
        assert row(f"{severity}[{rule}]", r"\d+", r"\d+").search(output)
        assert severity != "error" or f": error[{rule}] " in output


def test_a_long_diff(write):
    for n in range(40):
        write(f"source/p{n}.usda", stage(cube("a", mass=2)))
        write(f"converted/p{n}.usda", stage(cube("a", mass=2000)))
    write("source/forgotten.usda", stage(cube("a")))
    output = cli("diff", "source", "converted", "-j0").stdout
    assert output.count("2 kg → 2000 kg") == 1
    assert row("error[mass-changed]", 40, 40).search(output)
    assert "40 pairs  mass-unit" in output
    assert "source/forgotten.usda: unpaired" in output


def test_a_preview_of_repairs_is_never_cut(library):
    output = cli("fix", library, "--unsafe", "-j0").stdout
    assert output.count("fix[inertia-invalid]") == 80


def test_a_long_simulation_says_how_its_files_were_tried(write):
    for n in range(160):
        write(f"m{n}.xml", '<mujoco><worldbody><geom size="1"/></worldbody></mujoco>')
    assert "Tried in MuJoCo: 160 files.\n" in cli("simulate", ".", "-j0").stdout


def test_names_of_folders_stay_text(write):
    for n in range(60):
        write(f"::error::\x1b[2J{n % 2}/{n}.usda", stage(cube("a", mass=-1)))
    output = cli("check", ".", "-j0").stdout
    assert "By folder" in output and r"\x1b[2J1" in output
    assert "\x1b" not in output and "\n::" not in output


def test_a_long_diff_says_which_pairs_differ_in_one_engine(write):
    for n in range(40):
        write(f"source/p{n}.usda", stage(cube("a", mass=2)))
        write(f"converted/p{n}.usda", stage(cube("a", mass=2000)))
    for name in ("source/pendulum.x3d", "converted/pendulum.usda"):
        write(name, (SCENES / "conversion" / name).read_text())
    output = cli("diff", "source", "converted", "-j0").stdout
    assert "Equivalent in PhysX; differs in Newton: converted/pendulum.usda\n" in output
    output = cli("diff", "source", "converted", "-j0", "--fail-on", "info").stdout
    assert "In Newton: " in output and ", in Newton\n" not in output


def test_one_file_gives_only_a_few_examples_of_a_rule(library, write):
    write("lib/robots/many.usda", stage(*(cube(f"b{n}", n, mass=-2 - n) for n in range(20))))
    output = cli("check", library, "-j0").stdout
    assert len(re.findall(r"many.usda:\d+: error\[mass-invalid\]", output)) == 3
    assert "and 17 more of this rule, in lib/robots/many.usda" in output


def test_objects_that_are_only_named_can_be_told_apart(write):
    arms = (prim("Xform", f"arm{n}", "", cube("hand", n, mass=-1 - n)) for n in range(4))
    output = cli("check", write("a.usda", stage(*arms, cube("tray", 5, mass=-9))), "-j0").stdout
    assert "and 3 more: arm2/hand, arm3/hand, tray\n" in output
