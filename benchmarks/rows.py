"""What is timed, and against what. Commands run in the folder that has the scenes."""

import sys
from pathlib import Path
from typing import NamedTuple

SIMREADY = (
    "RB.007 RB.008 RB.011 RB.012 RB.013 RB.COL.001 RB.COL.002 RB.COL.003 JT.001 DJ.003 DJ.011"
)
ISAAC = str(Path(__file__).resolve().parents[2] / "shared" / "isaac")
LIBRARIES = ("example-robot-data", "pybullet", "dm_control")
PARSE_ONLY = """
import sys, numpy
from lxml import etree
for node in etree.parse(sys.argv[1], etree.XMLParser(huge_tree=True)).iter("IndexedTriangleSet"):
    numpy.fromstring(node.get("index"), int, sep=" ")
    numpy.fromstring(node[0].get("point"), sep=" ")
"""
READ_ONLY = """
import glob, os, sys, numpy
from pxr import Usd, UsdGeom
paths, fork = glob.glob(sys.argv[1] + "/**/*.usd*", recursive=True) or [sys.argv[1]], None
if paths[1:]:  # on two cores
    fork = os.fork()
    paths = paths[bool(fork) :: 2]
for path in paths:
    stage, transforms = Usd.Stage.Open(path), UsdGeom.XformCache()
    for prim in stage.Traverse():
        if prim.GetAppliedSchemas() or prim.GetTypeName().startswith("Physics"):
            transforms.GetLocalToWorldTransform(prim)
            for name in prim.GetAuthoredPropertyNames():
                if name.startswith("physics:body"):
                    prim.GetRelationship(name).GetTargets()
                elif not name.startswith("xformOp"):
                    prim.GetAttribute(name).Get()
if fork:
    os.wait()
os._exit(0)
"""
RELEASE = """
import runpy, sys
sys.path[:0] = ["release/auditor", "release/adapters"]
runpy.run_module("rigidlint")
"""


class Row(NamedTuple):
    title: str
    ours: list[str]
    other_title: str
    other: list[str]
    goal: str = ""
    is_speed: bool = True  # its ratio is the other's time over ours, and not the inverse


def python(*arguments):
    return [sys.executable, *arguments]


def ours(*arguments):
    return python("-m", "rigidlint", *arguments, "--no-cache")


def check(path):
    return ours("check", path)


def latency(name):
    """A script that times one step itself."""
    return python(str(Path(__file__).resolve().with_name("latencies.py")), name)


def against_nvidia(title, path, goal):
    codes = [f"--requirement=com.nvidia.simready.{code}" for code in SIMREADY.split()]
    command = ["peers/bin/nvidia_usd_validate", "--no-init-rules", "-c", "Physics", *codes, path]
    return Row(title, check(path), "NVIDIA", command, goal)


def against_release(library):
    command = python("-c", RELEASE, "check", library, "--no-cache")
    return Row(library, check(library), "Release e32edcd", command, "2")


def cost(title, command, other_title, other, goal=""):
    return Row(title, command, other_title, other, goal, is_speed=False)


def tenfold(title, large, small):
    return cost(title, check(large), "A tenth of them", check(small), "at most 12")


def beside_check(title, command, path, goal=""):
    return cost(title, command, "`check`", check(path), goal)


ROWS = [
    against_nvidia("1,000 references to ten robots", "references.usdc", "12"),
    against_nvidia("Isaac grippers and arms", ISAAC, "7"),
    against_nvidia("200 robots in a folder", "robots", "7"),
    against_nvidia("The stage", "stage.usdc", "5"),
    against_nvidia("One robot", "robot.usdc", "2.5"),
    *map(against_release, LIBRARIES),
    cost(
        "40 variants of one link",
        check("varied.usdc"),
        "Its 4,000 bodies",
        check("unvaried.usdc"),
        "at most 3",
    ),
    tenfold("10,000 bodies", "stage.usdc", "tenth.usdc"),
    tenfold("8,000 groups on one spot", "clones10.usdc", "clones1.usdc"),
    tenfold("1,000 assets that share a layer", "sharing10", "sharing1"),
    tenfold("5,000 small files", "small", "few"),
    tenfold("A million triangles", "ring10.usdc", "ring1.usdc"),
    Row("A second API call", latency("second-call"), "The first", latency("first-call"), "25 ms"),
    Row(
        "`--watch`: saving one of 200 robots",
        latency("watch"),
        "`check` of that robot",
        check("robot.usdc"),
        "0.2 s",
    ),
    *(
        cost(title, check(path), "Only reading it", python("-c", READ_ONLY, path))
        for title, path in {
            "Isaac grippers and arms": ISAAC,
            "The stage": "stage.usdc",
            "200 robots in a folder": "robots",
            "One robot": "robot.usdc",
        }.items()
    ),
    *(
        cost(
            f"10,000 bodies in {name}",
            check(f"plain.{suffix}"),
            "The same in USD",
            check("plain.usdc"),
        )
        for name, suffix in {"X3D": "x3d", "Classic VRML": "x3dv", "X3D JSON": "x3dj"}.items()
    ),
    cost(
        "100 MB of X3D meshes",
        check("meshes.x3d"),
        "Only parsing them",
        python("-c", PARSE_ONLY, "meshes.x3d"),
    ),
    beside_check(
        "`diff` of the stage, renamed", ours("diff", "stage.usdc", "renamed.usdc"), "stage.usdc"
    ),
    beside_check(
        "`diff` of dm_control with itself", ours("diff", "dm_control", "dm_control"), "dm_control"
    ),
    beside_check(
        "`fix --unsafe` of pybullet", ours("fix", "--unsafe", "pybullet"), "pybullet", "at most 3"
    ),
    beside_check("`simulate` of the Isaac assets", ours("simulate", ISAAC), ISAAC),
    beside_check(
        "HTML report on dm_control", ours("check", "dm_control", "--format", "html"), "dm_control"
    ),
]
