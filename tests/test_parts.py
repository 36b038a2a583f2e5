"""Which files of a folder get a verdict of their own."""

import os
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from helpers import audit, cube, loud, prim, stage

HEAD = 'metersPerUnit = 1\nupAxis = "Z"\ndefaultPrim = "a"'


def asset(mass=1):
    return stage(cube("a", mass=mass), metadata=HEAD)


def user_of(path, arc="references", mass=None):
    line = "" if mass is None else f"float physics:mass = {mass}"
    if arc == "subLayers":
        return stage(f'over "a" {{\n{line}\n}}', metadata=f"{HEAD}\nsubLayers = [@{path}@]")
    return stage(prim("", "a", "", line, metadata=f"{arc} = @{path}@"), metadata=HEAD)


def statuses(report):
    return {file.path: file.status for file in report.files}


def test_an_asset_keeps_its_verdict_when_a_scene_overrides_its_fault(write):
    write("crate.usda", asset(mass=-8))
    write("scene.usda", user_of("./crate.usda", mass=2))
    assert statuses(audit(".")) == {"crate.usda": "failed", "scene.usda": "passed"}


def test_a_robot_that_a_scene_uses_is_an_asset_and_its_layers_are_parts(write):
    write("robots/arm/arm.usda", user_of("./configuration/physics.usda", "payload"))
    write("robots/arm/configuration/physics.usda", user_of("./base.usda", "subLayers"))
    write("robots/arm/configuration/base.usda", asset())
    inside = prim(
        "Xform", "cell", "", prim("", "arm", metadata="payload = @./robots/arm/arm.usda@")
    )
    write("cell.usda", stage(inside))
    assert statuses(audit(".")) == {
        "cell.usda": "passed",
        "robots/arm/arm.usda": "passed",
        "robots/arm/configuration/base.usda": "part",
        "robots/arm/configuration/physics.usda": "part",
    }


def test_an_asset_is_judged_under_its_own_configuration(write):
    write("rigidlint.toml", 'ignore = ["density-implausible"]')
    write("scene.usda", user_of("./vendor/crate.usda"))
    write("vendor/rigidlint.toml", 'fail-on = "warning"')
    write("vendor/crate.usda", asset(mass=500))
    assert statuses(audit(".")) == {"scene.usda": "passed", "vendor/crate.usda": "failed"}


def test_a_part_answers_for_an_invalid_value_once(write):
    write("layers/base.usda", asset(mass=-8))
    for mass, blamed in ((None, "a.usda"), (2, "layers/base.usda")):
        write("a.usda", user_of("./layers/base.usda", mass=mass))
        report = audit(".")
        assert (loud(report), report.exit_code) == (["mass-invalid"], 1)
        assert [file.path for file in report.files if file.findings] == [blamed]


def test_a_part_does_not_answer_for_what_its_asset_supplies(write):
    write("layers/base.usda", stage(prim("Xform", "a", "RigidBody"), metadata='defaultPrim = "a"'))
    shape = prim("Cube", "shape", "Collision")
    whole = prim("", "a", "", shape, metadata="references = @./layers/base.usda@")
    write("a.usda", stage(whole, metadata=HEAD))
    assert loud(audit(".")) == []


def test_an_invalid_value_in_an_overlay(write):
    write("a.usda", asset())
    write("heavy.usda", stage('over "a" {\nfloat physics:mass = -3\n}'))
    assert "mass-invalid" in loud(audit("."))


FOLDERS = st.sampled_from(["", "a/", "a/b/", "c/"])
ARCS = st.sampled_from(["references", "payload", "subLayers"])


@given(
    FOLDERS,
    st.sampled_from(
        [asset(mass=-8), stage('over "a" {\nfloat physics:mass = -8\n}', metadata=HEAD)]
    ),
    st.lists(st.tuples(FOLDERS, ARCS, st.sampled_from([None, 2]), st.integers(0, 9)), max_size=4),
)
def test_adding_a_file_never_hides_an_invalid_value(home, faulty, additions):
    with tempfile.TemporaryDirectory() as top:
        Path(top, "a/b").mkdir(parents=True)
        Path(top, "c").mkdir()
        files = [Path(top, home, "faulty.usda")]
        files[0].write_text(faulty)
        for number, (folder, arc, mass, choice) in enumerate(additions):
            path = Path(top, folder, f"user{number}.usda")
            used = os.path.relpath(files[choice % len(files)], path.parent)
            path.write_text(user_of(f"./{used}", arc, mass))
            files.append(path)
            report = audit(top)
            blamed = {f.file for f in report.findings if f.rule == "mass-invalid"}
            assert (blamed, report.ok) == ({str(files[0])}, False)


def test_an_asset_that_a_scene_has_as_a_sublayer(write):
    write("props/crate.usda", asset())
    write("scene.usda", user_of("./props/crate.usda", "subLayers"))
    assert statuses(audit(".")) == {"props/crate.usda": "passed", "scene.usda": "passed"}


def robot(mass, geom=""):
    inertial = f'<inertial pos="0 0 0" mass="{mass}" diaginertia=".004 .004 .004"/>'
    return f'<mujoco><worldbody><body><freejoint/>{inertial}<geom size=".1" {geom}/></body></worldbody></mujoco>'


def test_an_include_is_a_part_if_it_lacks_a_definition_but_not_if_it_is_invalid(write):
    defaults = '<compiler inertiafromgeom="true"/><default><default class="c"/></default>'
    write("scene.xml", f'<mujoco>{defaults}<include file="robot.xml"/></mujoco>')
    for content, status in ((robot(1, 'class="c"'), "part"), (robot(-8), "unreadable")):
        write("robot.xml", content)
        assert statuses(audit(".")) == {"robot.xml": status, "scene.xml": "passed"}


def test_nothing_is_audited_through_a_file_that_is_unreadable(write):
    write("scene.xml", '<mujoco><include file="robot.xml"/></mujoco>')
    write("robot.xml", robot(1)[:-20])
    assert set(statuses(audit(".")).values()) == {"unreadable"}


def test_a_robot_whose_layer_is_missing_keeps_its_verdict(write):
    write("arm/arm.usda", user_of("./configuration/base.usda"))
    write("cell.usda", stage(prim("", "arm", metadata="references = @./arm/arm.usda@")))
    assert statuses(audit("."))["arm/arm.usda"] == "incomplete"
