"""Small scenes with one fault each, and sound ones that other validators fail."""

import pytest

from helpers import CASES, SCENES, audit, loud, problems

LINES = (CASES / "expected.tsv").read_text().splitlines()
EXPECTED = dict(line.split("\t") for line in LINES if not line.startswith("#"))

# Every other error and warning that a case gives, with the reason why it is a fault of its own.
LIGHTER_THAN_AIR = ["density-implausible"]  # 1 kg in a cube of 1 m³
ALSO = {
    "bad10": LIGHTER_THAN_AIR,
    "bad17": ["density-implausible"],  # its ratio comes from a mass that no solid of that size has
    "bad18": ["material-range"] * 3,  # four values are out of range
    "bad20": ["solver-parameter-range"] * 4,  # five are
    "bad22": LIGHTER_THAN_AIR,
    "bad25": ["joint-parameter-range"],  # two are
    "bad26": ["articulation-invalid"],  # PhysX takes no distance joint into an articulation
    "bad34": [
        "bodies-overlap",
        "body-nested-unjointed",
        *LIGHTER_THAN_AIR * 2,
    ],  # one cube in another
    "bad38": LIGHTER_THAN_AIR,
    "bad41": LIGHTER_THAN_AIR,
    "bad42": ["mass-unresolvable"],  # RB.011 is reported whenever it holds
    "bad43": ["mass-unresolvable"],
    "bad44": LIGHTER_THAN_AIR,
    "bad47": LIGHTER_THAN_AIR,
    "bad48": ["body-without-collider"],  # the crane has none
}


@pytest.mark.parametrize(("case", "rule"), EXPECTED.items())
def test_whole_set_of_findings(case, rule):
    report = audit(CASES / case)
    if rule == "collider-unlisted":
        assert rule in [finding.rule for finding in report.findings]
    own = [] if rule in ("-", "collider-unlisted") else [rule]
    assert report.files[0].status in ("passed", "failed")
    assert loud(report) == sorted(own + ALSO.get(case[4:9], []))


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("arm.usda", []),
        ("arm.x3d", []),
        ("arm_faulty.usda", ["center-of-mass-outside", "inertia-invalid", "joint-limits-units"]),
        ("arm_faulty.x3d", ["bodies-overlap", "joint-axis-invalid", "solver-parameter-range"]),
    ],
)
def test_sample_scenes_show_what_was_planted(name, rules):
    assert problems(SCENES / name) == rules
