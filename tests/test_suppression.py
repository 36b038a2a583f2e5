"""Only a finding that is shown may silence another, and only one that follows from it."""

import pytest

from helpers import at, audit, cli, cube, diff, joint, loud, mesh, prim, stage
from test_robots import INERTIAL, link, robot

REMOTE_VISUAL = prim("", "looks", metadata="references = @omniverse://host/looks.usd@")
BROKEN_MESH = mesh("shell", [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 1, 2), (0, 1, 9)])
# The joint's body may well be in the payload that is missing.
UNKNOWN_BODY = stage(
    cube("a"),
    prim("", "tool", metadata="payload = @./gone.usda@"),
    joint("Fixed", "j", "/a", "/tool/tip"),
)


def accept(write, how, rule, *command):
    """Accepts one rule's findings, and returns the options that a run then needs."""
    if how == "baseline":
        cli(*command, "--select", rule, "--write-baseline", "known.json", "-j0")
        return {"baseline": "known.json"}
    settings = {
        "waiver": f'[[waivers]]\nrule = "{rule}"\nreason = "agreed"',
        "ignore": f'ignore = ["{rule}"]',
        "info": f'[severities]\n{rule} = "info"',
    }
    write("rigidlint.toml", settings[how])
    return {}


WAYS = ["waiver", "ignore", "baseline", "info"]


@pytest.mark.parametrize("how", WAYS)
def test_accepting_a_remote_visual_leaves_a_broken_mesh(write, how):
    path = write("a.usda", stage(cube("a", 0, REMOTE_VISUAL, BROKEN_MESH)))
    report = audit(path, **accept(write, how, "reference-unresolved", "check", path))
    assert loud(report) == ["collider-mesh-invalid"]
    assert not report.ok


@pytest.mark.parametrize("how", WAYS)
def test_a_consequence_comes_out_once_its_cause_is_accepted(write, how):
    path = write("a.usda", UNKNOWN_BODY)
    assert loud(audit(path)) == ["reference-unresolved"]
    options = accept(write, how, "reference-unresolved", "check", path)
    assert loud(audit(path, **options)) == ["joint-body-missing"]


def test_a_baseline_records_the_consequences_too(write):
    path = write("a.usda", UNKNOWN_BODY)
    cli("check", path, "--write-baseline", "known.json", "-j0")
    assert audit(path, baseline="known.json").ok
    write("a.usda", UNKNOWN_BODY + joint("Fixed", "k", "/a", "/tool/other"))
    assert [f.object for f in audit(path, baseline="known.json").findings] == ["/k"]


def test_an_invalid_value_follows_from_no_missing_file(write):
    path = write("a.usda", stage(cube("a", 0, REMOTE_VISUAL, mass=-8)))
    assert loud(audit(path)) == ["mass-invalid", "reference-unresolved"]


def test_a_missing_mesh_does_not_excuse_a_link_without_mass(write):
    collision = '<collision><geometry><mesh filename="gone.stl"/></geometry></collision>'
    hinge = '<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint>'
    path = write("a.urdf", robot(link("a", INERTIAL), link("b", collision), hinge))
    assert loud(audit(path)) == ["mass-unresolvable", "reference-unresolved"]


def test_a_mistyped_setting_does_not_excuse_a_mass(write):
    path = write("a.usda", stage(cube("a", 0, "string physics:velocity = 'fast'", mass=5000)))
    assert loud(audit(path)) == ["density-implausible", "field-invalid"]


@pytest.mark.parametrize("how", WAYS)
def test_accepting_one_difference_leaves_the_others(write, how):
    def crate(size):
        return stage(prim("Cube", "a", "RigidBody Collision", f"double size = {size}", at()))

    pair = write("a.usda", crate(0.1)), write("b.usda", crate(0.2))
    assert loud(diff(*pair)) == ["collider-changed"]
    options = accept(write, how, "collider-changed", "diff", *pair)
    assert "mass-changed" in loud(diff(*pair, **options))


def test_an_accepted_layer_stays_accepted_when_more_may_follow_from_it(write):
    metadata = "metersPerUnit = 1\nsubLayers = [@gone.usda@]"
    path = write("a.usda", stage(cube("a"), metadata=metadata))
    cli("check", path, "--write-baseline", "known.json", "-j0")
    write("a.usda", stage(cube("a"), joint("Fixed", "j", "/a", "/typo"), metadata=metadata))
    assert loud(audit(path, baseline="known.json")) == ["joint-body-missing"]
