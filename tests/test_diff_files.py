"""Which files of two folders are compared."""

from collections import Counter

import pytest

import rigidlint
from helpers import HERE, cli, cube, stage
from rigidlint.run import tasks

LAYERED = stage(metadata='subLayers = [@Payload/physics.usda@]\nmetersPerUnit = 1\nupAxis = "Z"')


@pytest.fixture
def folders(write):
    """As the converters lay them out. The model in `bin` is named like another source."""
    for mass, (source, name) in enumerate(
        [("north/crate", "Big Crate"), ("north/bin", "crate"), ("south/crate", "Box")], 1
    ):
        write(f"s/{source}.usda", stage(cube("a", mass=mass)))
        write(f"c/{source}/Payload/physics.usda", stage(cube("a", mass=mass)))
        write(f"c/{source}/{name}.usda", LAYERED)


def test_the_mirrored_folder_comes_before_a_stem(folders):
    for order in ("sc", "cs"):
        report = rigidlint.diff(*order, **HERE)
        assert [(pair.status, pair.paired_by) for pair in report.pairs] == [
            ("equivalent", None)
        ] * 3


def test_each_asset_is_read_once_and_no_layer_alone(folders, monkeypatch):
    reads, read = Counter(), tasks.read_scenes
    monkeypatch.setattr(
        tasks, "read_scenes", lambda path, reading: reads.update([path]) or read(path, reading)
    )
    rigidlint.diff("s", "c", **HERE)
    assert list(reads.values()) == [1] * 6


def test_a_guess_is_said_to_be_one(write):
    write("s/deep/arm.usda", stage(cube("a")))
    write("c/arm.usda", stage(cube("a")))
    assert "a guess: paired by the file's name alone" in cli("diff", "s", "c", "-j0").stdout


@pytest.mark.parametrize(
    "table",
    [
        "north/bin.usda\tnorth/crate/Big Crate.usda\n",
        '\ufeffsource,converted\r\n"s/north/bin.usda", "c/north/crate/Big Crate.usda"\r\n\r\n',
        "# by hand\nnorth\\bin.usda;north\\crate\\Big Crate.usda",
        'north/bin.usda "north/crate/Big Crate.usda"',
    ],
)
def test_a_table_of_pairs_comes_first(folders, write, table):
    write("pairs.txt", table.encode())
    report = rigidlint.diff("s", "c", pairs="pairs.txt", **HERE)
    listed = next(pair for pair in report.pairs if pair.source == "s/north/bin.usda")
    assert (listed.converted, listed.status) == ("c/north/crate/Big Crate.usda", "different")
    assert "s/south/crate.usda" in [
        pair.source for pair in report.pairs if pair.status == "equivalent"
    ]


def test_a_table_needs_no_folders(folders, write):
    write("s/pairs.csv", "south/crate.usda,../c/south/crate/Box.usda")
    result = cli("diff", "--pairs", "s/pairs.csv", "-j0")
    assert (result.exit_code, "1 pair: 1 equivalent" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "lists no pair"),
        ("a.usda", ":1: write two paths"),
        ("\nnorth/bin.usda,gone.usda", ":2: there is no file gone.usda"),
    ],
)
def test_a_bad_table_is_a_usage_error(folders, write, table, message):
    with pytest.raises(rigidlint.UsageError, match=message):
        rigidlint.diff("s", "c", pairs=write("pairs.csv", table), **HERE)
