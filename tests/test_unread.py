"""What could not be read means the same to every command, and none of them passes."""

import json

import pytest

from helpers import audit, body, cli, collection, cube, diff, loud, prim, stage, x3d

LINK = '<robot name="r"><link name="a"><inertial><mass value="{}"/><origin xyz="{}"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link></robot>'
MASSES = {
    "a.x3d": x3d(collection(body('DEF="a" mass="%"'))),
    "a.urdf": LINK.format("%", "0 0 0"),
}


@pytest.mark.parametrize("name", [*MASSES, "a.usda"])
def test_an_unreadable_mass_is_not_the_default(write, name):
    if name in MASSES:
        broken, sound = (MASSES[name].replace("%", mass) for mass in ("2kg", "1"))
    else:
        sound = stage(cube("a"))
        broken = sound.replace("float physics:mass = 1", 'string physics:mass = "2kg"')
    path, other = write(name, broken), write(f"sound/{name}", sound)
    assert loud(audit(path, select="gravity-implausible")) == ["field-invalid"]
    result = cli("inspect", path, "--format", "json")
    (line,) = json.loads(result.stdout)["bodies"]
    assert (result.exit_code, line["mass"], line["mass_source"]) == (3, None, "unreadable")
    for pair in (diff(path, other), diff(other, path), diff(path, path)):
        assert (pair.status, set(loud(pair))) == ("incomplete", {"field-invalid"})


def test_layers_that_neither_side_can_read_are_not_equal(write):
    for side in "ab":
        write(
            f"{side}/physics.usdc",
            f"version https://git-lfs.github.com/spec/v1\noid sha256:{side * 64}\n",
        )
        write(
            f"{side}/robot.usda",
            stage(prim("Xform", "a"), metadata="subLayers = [@./physics.usdc@]"),
        )
    assert diff("a/robot.usda", "b/robot.usda").status == "incomplete"
    assert cli("inspect", "a/robot.usda").exit_code == cli("check", "a/robot.usda").exit_code == 3
    assert (
        diff("a/robot.usda", "b/robot.usda", ignore="reference-unresolved").status == "equivalent"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.usda", stage(cube("a", 0, "point3f physics:centerOfMass = (nan, 0, 0)"))),
        ("a.usda", stage(cube("a", 0, "point3f physics:centerOfMass = (0, inf, 0)"))),
        ("a.x3d", x3d(collection(body('centerOfMass="0 NaN 0"')))),
        ("a.urdf", LINK.format(1, "0 nan 0")),
    ],
)
def test_a_centre_that_is_not_finite_is_an_error(write, name, text):
    assert loud(audit(write(name, text), select="mass")) == ["mass-invalid"]


def test_the_schemas_unset_centre_is_no_fault(write):
    unset = "point3f physics:centerOfMass = (-inf, -inf, -inf)"
    assert loud(audit(write("a.usda", stage(cube("a", 0, unset))))) == []


@pytest.mark.parametrize(
    "line",
    ["point3f physics:centerOfMass = (nan, 0, 0)", "float3 physics:diagonalInertia = (nan, 1, 1)"],
)
def test_no_answer_rests_on_a_value_that_is_not_finite(write, line):
    path = write("a.usda", stage(cube("a", 0, line)))
    assert cli("inspect", path).exit_code == 3
    assert diff(path, path).status == "incomplete"
