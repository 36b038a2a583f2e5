"""Short ways to write scenes and to run rigidlint on them."""

import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

import rigidlint
from rigidlint.cli.commands import commands

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
SCENES = ROOT / "scenes"
CORPUS = ROOT.parent / "shared" / "corpus"
COMMAND = [sys.executable, "-m", "rigidlint"]
HERE = {"jobs": 0, "cache": False}


def audit(*sources, **options):
    report = rigidlint.audit(*sources, **HERE | options)
    assert not [f.message for f in report.findings if f.message.startswith("Could not check")]
    return report


def diff(source, converted, **options):
    (pair,) = rigidlint.diff(source, converted, **HERE | options).pairs
    return pair


def fix(*sources, **options):
    return rigidlint.fix(*sources, **HERE | options)


def loud(result):
    """The rules of the errors and warnings."""
    return sorted(f.rule for f in result.findings if f.severity != "info")


def problems(source, **options):
    report = audit(source, **options)
    assert [file.reason for file in report.files if file.status == "unreadable"] == []
    return loud(report)


def cli(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def run(*arguments, **options):
    """In a process of its own."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def strict_json(text):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def ledger(path):
    from rigidlint.inspect.ledger import ledger_of
    from rigidlint.physics import Physics

    physics = Physics(rigidlint.load(path))
    with physics.quiet():
        return ledger_of(physics)


def stage(*prims, metadata='metersPerUnit = 1\nupAxis = "Z"'):
    return f"#usda 1.0\n(\n{metadata}\n)\n" + "\n".join(prims) + "\n"


def prim(kind, name, apis="", *lines, metadata=""):
    """`apis` names UsdPhysics schemas without their prefix and suffix, and others in full."""
    names = [api if "API" in api else f"Physics{api}API" for api in apis.split()]
    schemas = f"prepend apiSchemas = {json.dumps(names)}" if names else ""
    return f'def {kind} "{name}" (\n{schemas}\n{metadata}\n)\n{{\n' + "\n".join(lines) + "\n}"


def at(x=0, y=0, z=0, scale=(1, 1, 1), turn=(0, 0, 0)):
    return (
        f"double3 xformOp:translate = ({x}, {y}, {z})\ndouble3 xformOp:rotateXYZ = {turn}\n"
        f"double3 xformOp:scale = {scale}\n"
        'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]'
    )


def cube(name, x=0, *lines, mass=1, size=0.1, apis=""):
    """A body that is its own collider."""
    values = f"double size = {size}\nfloat physics:mass = {mass}"
    return prim("Cube", name, f"RigidBody Collision Mass {apis}", values, at(x), *lines)


def mesh(name, points, faces, approximation="convexHull", *lines):
    return prim(
        "Mesh",
        name,
        "Collision MeshCollision",
        f"point3f[] points = {[tuple(map(float, point)) for point in points]}",
        f"int[] faceVertexCounts = {[len(face) for face in faces]}",
        f"int[] faceVertexIndices = {[int(index) for face in faces for index in face]}",
        f'uniform token physics:approximation = "{approximation}"',
        *lines,
    )


def joint(kind, name, first, second, *lines, apis=""):
    sides = [f"rel physics:body{n} = <{path}>" for n, path in enumerate((first, second)) if path]
    return prim(f"Physics{kind}Joint", name, apis, *sides, *lines)


def x3d(content, head=""):
    return (
        f'<X3D profile="Full" version="4.0"><head>{head}</head>\n<Scene>\n{content}\n</Scene></X3D>'
    )


def collection(*members, fields=""):
    return f"<RigidBodyCollection {fields}>\n" + "\n".join(members) + "\n</RigidBodyCollection>"


def body(fields="", geometry='<Box size="0.1 0.1 0.1"/>', more=""):
    shape = f'<Shape containerField="shape">{geometry}</Shape>'
    return f'<RigidBody {fields}><CollidableShape containerField="geometry">{shape}</CollidableShape>{more}</RigidBody>'
