"""The Python API among a caller's own objects."""

import pytest
from pxr import Usd

import rigidlint
from helpers import audit, cube, diff, loud, prim, stage


def test_a_report_is_true_only_if_it_passes(write):
    good, bad = write("a.usda", stage(cube("a"))), write("b.usda", stage(cube("a", mass=-1)))
    assert audit(good) and not audit(bad)
    assert rigidlint.diff(good, good, jobs=0) and not rigidlint.diff(good, bad, jobs=0)


@pytest.mark.parametrize("edited", ["a.usda", "part.usda"])
def test_a_path_is_the_file_and_a_stage_is_the_stage(write, edited):
    write("part.usda", stage(cube("a")))
    path = write("a.usda", stage(prim("", "a", metadata="references = @./part.usda@</a>")))
    opened = Usd.Stage.Open(str(path))
    (layer,) = (x for x in opened.GetUsedLayers() if x.identifier.endswith(f"/{edited}"))
    if edited == "a.usda":
        opened.GetAttributeAtPath("/a.physics:mass").Set(2)
    else:
        layer.GetAttributeAtPath("/a.physics:mass").default = 2
    assert "mass-changed" in loud(diff(path, opened))
    assert "mass-changed" in loud(diff(opened, path))
    masses = [rigidlint.load(source).bodies[0].inertial.mass.si for source in (path, opened)]
    assert masses == [1, 2]
    assert layer.dirty


def test_loading_a_changed_file_leaves_an_open_stage_as_it_was(write):
    path = write("a.usda", stage(cube("a")))
    opened = Usd.Stage.Open(str(path))
    write("a.usda", stage(cube("a", mass=25)))
    assert rigidlint.load(path).bodies[0].inertial.mass.si == 25
    assert opened.GetAttributeAtPath("/a.physics:mass").Get() == 1


@pytest.mark.parametrize("option", ["ignore", "packages", "timeout"])
def test_none_for_an_option_that_does_not_take_it(write, option):
    with pytest.raises(rigidlint.UsageError, match=f"{option} takes .* not None"):
        audit(write("a.usda", stage(cube("a"))), **{option: None})


def test_an_old_pxr_is_refused_with_both_versions(write, monkeypatch):
    monkeypatch.setattr(Usd, "GetVersion", lambda: (0, 24, 5))
    (file,) = audit(write("a.usda", stage(cube("a")))).files
    assert file.status == "unreadable"
    assert "26.11" in file.reason and "24.05" in file.reason


@pytest.mark.parametrize("option", ["config", "baseline", "write_baseline"])
def test_a_lone_surrogate_in_an_option(write, option):
    with pytest.raises(rigidlint.UsageError, match="not a valid file name"):
        audit(write("a.usda", stage(cube("a"))), **{option: "\ud800.json"})
