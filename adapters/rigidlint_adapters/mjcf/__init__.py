"""MJCF, through MuJoCo's own compiler, so that every value is the effective one."""

from collections.abc import Iterator
from pathlib import Path

from rigidlint.scene import Format, Reading, Scene
from rigidlint_adapters.common.extras import robots_library
from rigidlint_adapters.common.markup import root_tag


def read(path: Path, reading: Reading) -> Iterator[Scene]:
    robots_library("mujoco")
    from rigidlint_adapters.mjcf.reader import ModelReader

    yield ModelReader(path, reading).read()


FORMAT = Format(
    name="mjcf",
    read=read,
    suffixes=(".mjcf",),
    shared_suffixes=(".xml",),
    recognises=lambda path: root_tag(path) in ("mujoco", "mujocoinclude"),
)
