"""OpenUSD with the UsdPhysics schemas."""

from collections.abc import Iterator
from typing import Any

from rigidlint.scene import Format, Reading, Scene


def read(source: Any, reading: Reading) -> Iterator[Scene]:
    from rigidlint_adapters.usd.variants import read_scene

    yield read_scene(source, reading)


FORMAT = Format(
    name="usd",
    read=read,
    suffixes=(".usd", ".usda", ".usdc", ".usdz"),
    accepts=lambda source: (type(source).__module__, type(source).__name__) == ("pxr.Usd", "Stage"),
    variables=("PXR_", "USD"),
    thread_variable="PXR_WORK_THREAD_LIMIT",
)
