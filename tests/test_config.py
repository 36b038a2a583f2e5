"""Configuration, waivers and baselines."""

import json
import shutil

import pytest

import rigidlint
from helpers import ROOT, SCENES, at, audit, cli, cube, diff, loud, prim, stage

FAULTY = stage(cube("a", mass=-1), cube("b", 1, mass=500))
WAIVER = '[[waivers]]\nrule = "{}"\nfile = "{}"\nobject = "{}"\nreason = "agreed"\n'


@pytest.mark.parametrize(
    ("config", "rules", "code"),
    [
        ("", ["density-implausible", "mass-invalid"], 1),
        ('select = ["density-implausible"]', ["density-implausible"], 0),
        ('ignore = ["PXR"]\nfail-on = "warning"', ["density-implausible"], 1),
        ('[severities]\nmass-invalid = "info"\nmass = "warning"', ["density-implausible"], 0),
        ("[options.density-implausible]\nhighest = 1e6", ["mass-invalid"], 1),
        (WAIVER.format("mass", "assets/*.usda", "/a"), ["density-implausible"], 0),
    ],
)
def test_settings(write, config, rules, code):
    write("assets/a.usda", FAULTY)
    write("rigidlint.toml", config.replace("\n", "\r\n").encode("utf-8-sig"))
    report = audit("assets")
    assert (loud(report), report.exit_code) == (rules, code)


def test_the_nearest_configuration_counts(write):
    for name in ("a.usda", "own/a.usda", "plain/a.usda", "old/a.usda"):
        write(name, FAULTY)
    write("pyproject.toml", '[tool.rigidlint]\nignore = ["mass"]\nexclude = ["old/"]')
    write("own/rigidlint.toml", "")
    write("plain/pyproject.toml", "[tool.other]")
    assert {file.path: file.status for file in audit(".").files} == {
        "a.usda": "passed",
        "own/a.usda": "failed",
        "plain/a.usda": "passed",
    }
    assert not audit("a.usda", config="own/rigidlint.toml").ok


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("ignor = []", 'did you mean "ignore"'),
        ('ignore = ["mass-invlid"]', 'did you mean "mass-invalid"'),
        ('profile = "physics"', 'did you mean "physx"'),
        ('fail-on = "WARNING"', 'did you mean "warning"'),
        ("[options.mass-ratio]\nwarn-above = 5", 'did you mean "warning-above"'),
        ("[tolerances]\nmas = 1", 'did you mean "mass"'),
        ('[[waivers]]\nrule = "mass"', "reason"),
        ('select = "mass"', "array"),
        ("select = [", "rigidlint.toml"),
    ],
)
def test_mistakes_are_refused(write, config, words):
    write("rigidlint.toml", config)
    result = cli("check", write("a.usda", FAULTY))
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_tolerances(write):
    pair = write("a.usda", stage(cube("a"))), write("b.usda", stage(cube("a", mass=1.01)))
    assert diff(*pair).status == "different"
    write("rigidlint.toml", "[tolerances]\nmass = 0.02\ninertia = 0.02")
    assert diff(*pair).status == "equivalent"


def test_the_summary_says_what_is_hidden_and_which_waivers_are_stale(write):
    write("a.usda", FAULTY)
    write(
        "rigidlint.toml",
        WAIVER.format("mass-invalid", "a.usda", "*") + WAIVER.format("joints", "gone.usda", "*"),
    )
    output = cli("check", ".", "-j0").stdout
    assert "Hidden: 1 waived" in output
    assert output.count("matches nothing") == 1 and "gone.usda" in output


def copies(count):
    return stage(
        *(
            prim("", f"c{n}", "", at(n), metadata="references = @../part.usda@</a>")
            for n in range(count)
        )
    )


def test_accepting_one_copy_does_not_accept_the_others(write):
    write("part.usda", FAULTY)
    write("assets/a.usda", copies(2))
    cli("check", "assets", "--write-baseline", "known.json", "-j0")
    write("assets/a.usda", copies(4))
    write("rigidlint.toml", WAIVER.format("mass-invalid", "*", "/c2"))
    assert [(f.object, f.count) for f in audit("assets", baseline="known.json").findings] == [
        ("/c3", 1)
    ]


def test_a_baseline_fails_only_on_what_is_new(write, tmp_path, monkeypatch):
    write("one/assets/a.usda", FAULTY)
    assert cli("check", "one/assets", "--write-baseline", "one/known.json", "-j0").exit_code == 0
    shutil.move("one", "two")
    write("two/assets/a.usda", FAULTY.replace("def ", "\n\ndef "))
    monkeypatch.chdir("two/assets")
    report = audit(tmp_path / "two/assets", baseline="../known.json")
    assert (report.ok, report.findings, report.baselined) == (True, [], 2)
    assert loud(
        audit(
            ".",
            baseline="../known.json",
            config=write("strict.toml", '[severities]\nmass = "error"'),
        )
    ) == ["density-implausible"]
    write("two/assets/a.usda", FAULTY + cube("c", 2, mass=-1))
    assert [finding.object for finding in audit(".", baseline="../known.json").findings] == ["/c"]


def test_a_baseline_of_a_diff(write):
    pair = SCENES / "conversion/source", SCENES / "conversion/converted"
    assert cli("diff", *pair, "--write-baseline", "known.json", "-j0").exit_code == 0
    assert cli("diff", *pair, "--baseline", "known.json", "-j0").exit_code == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [("[]", "not a rigidlint baseline"), (json.dumps({"version": 9}), "format 9")],
)
def test_a_bad_baseline_is_refused(write, content, words):
    with pytest.raises(rigidlint.UsageError, match=words):
        audit(SCENES, baseline=write("known.json", content))


def test_the_documented_configuration_is_valid(write):
    example = (ROOT / "docs/configuration.md").read_text().split("```toml\n")[1].split("```")[0]
    assert audit(SCENES / "arm.usda", config=write("rigidlint.toml", example)).ok


def test_recording_one_file_keeps_the_records_of_the_others(write):
    for name in "ab":
        cli("check", write(f"{name}.usda", FAULTY), "--write-baseline", "known.json", "-j0")
    assert audit(".", baseline="known.json").baselined == 4


def test_accepting_one_missing_layer_does_not_accept_another(write):
    write("a.usda", stage(metadata="subLayers = [@looks.usda@, @physics.usda@]\nmetersPerUnit = 1"))
    physics = write("physics.usda", stage(cube("a")))
    assert cli("check", "a.usda", "--write-baseline", "known.json", "-j0").exit_code == 0
    assert audit("a.usda", baseline="known.json").ok
    physics.rename("looks.usda")
    assert audit("a.usda", baseline="known.json").exit_code == 3


def test_a_baseline_forgets_a_fixed_finding_under_any_configuration(write):
    write("rigidlint.toml", 'ignore = ["mass"]')
    write("vendor/rigidlint.toml", "")
    for content in (FAULTY, stage(cube("a"))):
        write("vendor/a.usda", content)
        cli("check", ".", "--write-baseline", "known.json", "-j0")
    write("vendor/a.usda", FAULTY)
    assert audit(".", baseline="known.json").exit_code == 1


def test_a_baseline_accepts_only_the_files_that_were_unreadable(write):
    write("a.usda", "damaged")
    write("b.usda", stage(cube("a")))
    assert cli("check", ".", "--write-baseline", "known.json", "-j0").exit_code == 0
    assert audit(".", baseline="known.json").exit_code == 0
    write("b.usda", "damaged")
    assert audit(".", baseline="known.json").exit_code == 3
    write("a.usda", FAULTY)
    assert audit("a.usda", baseline="known.json").exit_code == 1
