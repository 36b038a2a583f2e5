"""USD values, places and shapes as the text by which unexamined physics is compared."""

from typing import Any

from pxr import Gf, Sdf, Usd, UsdGeom

from rigidlint_adapters.common.unexamined import as_text, hashed
from rigidlint_adapters.usd.traversal import DEFINED

NOT_SHAPE = ("normals", "visibility", "purpose", "proxyPrim", "extent", "doubleSided", "xformOp")


def is_own(name: str) -> bool:
    """Whether a property belongs to its prim's type, and is neither a look nor its transform."""
    return ":" not in name and not name.startswith(NOT_SHAPE)


def value_text(value: Any) -> str:
    if isinstance(value, Gf.Quatf | Gf.Quatd | Gf.Quath):
        value = [value.real, *value.imaginary]
    return as_text(value.path if isinstance(value, Sdf.AssetPath) else value)


def samples_text(attribute: Any) -> str:
    """Times are in seconds."""
    rate, times = attribute.GetStage().GetTimeCodesPerSecond() or 1, attribute.GetTimeSamples()
    return as_text([f"{time / rate:g}: {value_text(attribute.Get(time))}" for time in times])


def spline_text(attribute: Any) -> str:
    return hashed(str(attribute.GetSpline()).encode())


def place_text(prim: Any) -> str:
    """Its transform in the world, row by row. Empty if it stands at the origin."""
    matrix = UsdGeom.XformCache().GetLocalToWorldTransform(prim)
    rows = [[round(x, 5) for x in list(row)[:3]] for row in matrix]
    return "" if rows == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]] else as_text(rows)


def shapes_text(prim: Any) -> str:
    """A hash of the shapes on and below a prim, for geometry that is physical and not measured."""
    parts = []
    for shape in (below for below in Usd.PrimRange(prim, DEFINED) if below.IsA(UsdGeom.Gprim)):
        own = (a for a in shape.GetAuthoredAttributes() if is_own(a.GetName()))
        values = [(attribute.GetName(), value_text(attribute.Get())) for attribute in own]
        parts.append(ascii((shape.GetTypeName(), values, place_text(shape))))
    return f"{len(parts)} shapes {hashed(''.join(sorted(parts)).encode())}" if parts else ""
