"""The command line, and the formats that CI reads."""

import json
import re
import sys
from importlib.resources import files
from xml.etree import ElementTree

import jsonschema
import pytest
from junitparser import JUnitXml

from helpers import CASES, SCENES, cli, cube, run, stage, strict_json, x3d

SCHEMA = json.loads((files("rigidlint.report") / "schema.json").read_text())
CONVERSION = (SCENES / "conversion/source", SCENES / "conversion/converted")
RUNS = [("check", SCENES), ("diff", *CONVERSION)]
HOSTILE = "<script><b>&\x1b[2J\n::error::50%"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("check", SCENES / "arm.usda"), 0),
        (("check", SCENES), 1),
        (("check", SCENES, "--fail-on", "never"), 0),
        (("check", SCENES, "--select", "RB.011,bodies"), 0),
        (("check", SCENES, "--select", "bodies", "--fail-on", "warning"), 1),
        (("check", SCENES, "--ignore", "mass", "--ignore", "joints,world"), 0),
        (("check", SCENES, "--select", "mass-invalud"), 2),
        (("check", SCENES, "--select", "mass", "--ignore", "mass"), 2),
        (("diff", *CONVERSION, "--select", "mass"), 2),
        (("check", SCENES / "absent"), 2),
        (("check", CASES.parent.parent / "docs"), 2),
        (("check", SCENES, CASES / "expected.tsv"), 3),
        (("diff", SCENES / "arm.x3d", SCENES / "arm.usda"), 0),
        (("diff", SCENES / "arm.x3d", SCENES), 2),
        (("diff", SCENES / "arm.x3d", CASES / "expected.tsv"), 3),
    ],
)
def test_exit_codes(arguments, code):
    assert cli(*arguments, "-j0").exit_code == code


def test_repeats_take_a_few_lines(write):
    output = cli(
        "check", write("a.usda", stage(*(cube(f"b{n}", n, mass=-1) for n in range(500)))), "-j0"
    ).stdout
    assert len(output.splitlines()) < 12
    assert "and 498 more" in output and "500 errors" in output


def test_inspect_says_what_each_body_weighs_and_why():
    output = cli("inspect", SCENES / "conversion/converted/cart.usda").stdout
    assert re.search(r"Deck +7.2 +default density", output)
    assert re.search(r"└ RearRight +0.628 +authored .* hinge", output)
    assert "0.0072 m³ × 1000 kg/m³" in output


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", CASES, "-j0"),
        ("diff", *CONVERSION, "-j0"),
        ("rules",),
        ("inspect", SCENES / "arm.x3d"),
        ("inspect", CASES / "usd/bad05_nan_inertia.usda"),
        ("inspect", CASES / "expected.tsv"),
    ],
)
def test_json_follows_the_shipped_schema(arguments):
    document = strict_json(cli(*arguments, "--format", "json").stdout)
    jsonschema.validate(document, SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(dict(list(document.items())[:-1]), SCHEMA)


@pytest.mark.parametrize("arguments", RUNS)
def test_sarif_is_valid(arguments, sarif_schema, monkeypatch):
    monkeypatch.chdir(SCENES.parent)
    document = strict_json(cli(*arguments, "--format", "sarif", "-j0").stdout)
    jsonschema.validate(document, sarif_schema)
    uris = [
        r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        for r in document["runs"][0]["results"]
    ]
    assert uris and all(uri.startswith("scenes/") for uri in uris)


def test_sarif_fingerprints_survive_moved_lines(write):
    def fingerprints(text):
        results = json.loads(
            cli("check", write("a b.usda", text), "--format", "sarif", "-j0").stdout
        )["runs"][0]["results"]
        return [result["partialFingerprints"] for result in results]

    bodies = cube("a", mass=-1), cube("b", 1, mass=-1)
    first, second = fingerprints(stage(*bodies))
    assert first != second
    assert fingerprints(stage("\n\n", *bodies[::-1])) == [second, first]


@pytest.mark.parametrize(("arguments", "tests"), list(zip(RUNS, (10, 3))))
def test_junit_opens_in_a_standard_parser(arguments, tests):
    (suite,) = JUnitXml.fromstring(cli(*arguments, "--format", "junit", "-j0").stdout_bytes)
    assert (suite.tests, suite.failures, sum(not case.is_passed for case in suite)) == (tests, 2, 2)


def test_annotations(monkeypatch):
    monkeypatch.chdir(SCENES)
    output = cli("check", "arm_faulty.x3d", "--format", "github", "-j0").stdout
    assert (
        "::error title=rigidlint solver-parameter-range,file=arm_faulty.x3d,line=5::World: "
        in output
    )


def test_no_format_shows_an_unreadable_file_as_a_pass(write):
    def output(form):
        return cli("check", write("a.usda", ""), "--format", form, "-j0").stdout

    (result,) = json.loads(output("sarif"))["runs"][0]["results"]
    assert result["level"] == "error" and "the file is empty" in result["message"]["text"]
    (outcome,) = ElementTree.fromstring(output("junit").encode()).find("testsuite/testcase")
    assert (outcome.tag, outcome.get("message")) == ("error", "the file is empty")
    annotation = output("github").splitlines()[0]
    assert annotation.startswith("::error ") and "the file is empty" in annotation


def test_names_stay_text(write):
    scene = {
        "X3D": {"Scene": {"-children": [{"RigidBody": {"@DEF": HOSTILE, "@centerOfMass": 1}}]}}
    }
    path = write("a,b:c.x3dj", json.dumps(scene))
    for arguments in (
        ("check", path),
        ("inspect", path),
        ("check", path, "--format", "github"),
        ("diff", path, write("b.x3d", x3d(""))),
    ):
        output = cli(*arguments).stdout
        assert r"\x1b[2J" in output and "\x1b" not in output and "\n::error::" not in output
    assert "file=a%2Cb%3Ac.x3dj" in cli("check", path, "--format", "github").stdout
    (suite,) = JUnitXml.fromstring(cli("check", path, "--format", "junit").stdout_bytes)
    assert "<script><b>&" in next(iter(suite)).result[0].text


def test_standard_output_holds_only_the_report_whatever_the_jobs():
    results = [
        run("check", SCENES, CASES / "x3d", "--format", "json", "--no-cache", "-j", jobs)
        for jobs in (0, 1, 3)
    ]
    assert len({result.stdout for result in results}) == 1
    assert (
        strict_json(results[0].stdout)["files"]
        and [result.stderr for result in results] == [""] * 3
    )


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar():
    import os
    import pty
    import subprocess

    from helpers import COMMAND

    ours, theirs = pty.openpty()
    subprocess.run(
        [*COMMAND, "check", SCENES],
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"TERM": "xterm"},
    )
    assert b"Auditing" in os.read(ours, 4096)


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "a.x3d"),
        ("-o", "rigidlint.toml"),
        ("--write-baseline", "a.x3d"),
        ("--write-baseline", "rigidlint.toml"),
    ],
)
def test_inputs_are_never_overwritten(write, options):
    inputs = {write("a.x3d", x3d("")): x3d(""), write("rigidlint.toml", "# mine"): "# mine"}
    assert cli("check", ".", "-j0", *options).exit_code == 2
    assert {path: path.read_text() for path in inputs} == inputs
