"""Time rigidlint beside its peers: `python benchmarks/run.py FOLDER [WORD]`.

FOLDER keeps the generated scenes and the peers' environment. WORD picks rows by their title.
"""

import os
import subprocess
import sys
import time
import venv
from pathlib import Path
from statistics import median

REPEATS = 3
PEER_PACKAGES = ["usd-validation-nvidia", "simready-foundation-tier-core", "usd-core"]
SIMREADY = (
    "RB.007 RB.008 RB.011 RB.012 RB.013 RB.COL.001 RB.COL.002 RB.COL.003 JT.001 DJ.003 DJ.011"
)
OPENUSD = """
import pathlib, sys
from pxr import Usd, UsdValidation
names = ["UsdPhysicsValidators"]
context = UsdValidation.ValidationContext(keywords=names, includeAllAncestors=False)
for path in pathlib.Path(sys.argv[1]).iterdir():
    context.Validate(Usd.Stage.Open(str(path)))
"""
PARSE_ONLY = """
import sys, numpy
from lxml import etree
for node in etree.parse(sys.argv[1], etree.XMLParser(huge_tree=True)).iter("IndexedTriangleSet"):
    numpy.fromstring(node.get("index"), int, sep=" ")
    numpy.fromstring(node[0].get("point"), sep=" ")
"""
READ_ONLY = """
import os, sys, numpy
from pxr import Usd, UsdGeom
stage, transforms = Usd.Stage.Open(sys.argv[1]), UsdGeom.XformCache()
for prim in stage.Traverse():
    if prim.GetAppliedSchemas() or prim.GetTypeName().startswith("Physics"):
        transforms.GetLocalToWorldTransform(prim)
        for name in prim.GetAuthoredPropertyNames():
            if name.startswith("physics:body"):
                prim.GetRelationship(name).GetTargets()
            elif not name.startswith("xformOp"):
                prim.GetAttribute(name).Get()
os._exit(0)
"""
API = "import rigidlint, sys; assert rigidlint.audit(sys.argv[1], cache=False).ok"


def ours(*arguments, cache=False):
    return [sys.executable, "-m", "rigidlint", *arguments, *["--no-cache"] * (not cache)]


def nvidia(path):
    codes = [f"--requirement=com.nvidia.simready.{code}" for code in SIMREADY.split()]
    return ["peers/bin/nvidia_usd_validate", "--no-init-rules", "-c", "Physics", *codes, path]


STAGE, PLAIN = ours("check", "stage.usdc"), ours("check", "plain.usdc")
# A title, our command, what it is compared with, and how many times as much work ours does.
ROWS = [
    ("One robot / NVIDIA", ours("check", "robot.usdc"), nvidia("robot.usdc"), 1),
    ("200 robots in a folder / NVIDIA", ours("check", "robots"), nvidia("robots"), 1),
    ("500 robots in one stage / NVIDIA", STAGE, nvidia("stage.usdc"), 1),
    (
        "200 robots, cached / OpenUSD",
        ours("check", "robots", cache=True),
        ["peers/bin/python", "-c", OPENUSD, "robots"],
        1,
    ),
    ("4,096 references / the stage, per body", ours("check", "instanced.usdc"), STAGE, 4096 / 500),
    (
        "The stage / only reading it in Python",
        STAGE,
        [sys.executable, "-c", READ_ONLY, "stage.usdc"],
        1,
    ),
    (
        "One robot / only reading it in Python",
        ours("check", "robot.usdc"),
        [sys.executable, "-c", READ_ONLY, "robot.usdc"],
        1,
    ),
    ("The stage / a tenth of it, per body", STAGE, ours("check", "tenth.usdc"), 10),
    ("20,000 small files / 2,000, per file", ours("check", "small"), ours("check", "few"), 10),
    ("X3D, 10,000 bodies / the same in USD", ours("check", "plain.x3d"), PLAIN, 1),
    ("Classic VRML / the same in USD", ours("check", "plain.x3dv"), PLAIN, 1),
    ("X3D JSON / the same in USD", ours("check", "plain.x3dj"), PLAIN, 1),
    (
        "X3D, 100 MB of meshes / lxml and numpy",
        ours("check", "meshes.x3d"),
        [sys.executable, "-c", PARSE_ONLY, "meshes.x3d"],
        1,
    ),
    ("diff of the stage, renamed / check", ours("diff", "stage.usdc", "renamed.usdc"), STAGE, 1),
    (
        "diff without meshes, renamed / check",
        ours("diff", "plain.usdc", "plain_renamed.usdc"),
        PLAIN,
        1,
    ),
    ("inspect of the stage / check", ours("inspect", "stage.usdc"), STAGE, 1),
    (
        "API on 200 robots / command",
        [sys.executable, "-c", API, "robots"],
        ours("check", "robots"),
        1,
    ),
]


def peak_memory(command):
    """In MB, summed over the process and its children, with shared pages counted once."""
    import psutil

    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        except psutil.Error:
            continue
        time.sleep(0.02)
    return peak / 1e6


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def prepare():
    if not Path("few").exists():
        subprocess.run([sys.executable, Path(__file__).with_name("workloads.py"), "."], check=True)
    if not Path("peers/bin/nvidia_usd_validate").exists():
        venv.create("peers", with_pip=True)
        subprocess.run(["peers/bin/pip", "install", "--quiet", *PEER_PACKAGES], check=True)


def main(folder, word=""):
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    os.environ["RIGIDLINT_CACHE_DIR"] = os.path.abspath("cache")
    prepare()
    print("| Ours / compared with | Ours | Other | Times faster |\n|---|---|---|---|")
    for title, *commands, work in (row for row in ROWS if word in row[0]):
        times = list(map(median, zip(*([seconds(c) for c in commands] for _ in range(REPEATS)))))
        memory = [peak_memory(command) for command in commands]
        cells = [f"{taken:.2f} s, {peak:.0f} MB" for taken, peak in zip(times, memory)]
        print(f"| {title} | {' | '.join(cells)} | {times[1] * work / times[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
