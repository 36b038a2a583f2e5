"""Time rigidlint beside its peers: `python benchmarks/run.py FOLDER [WORD]`.

FOLDER keeps the scenes, the libraries and the peers. WORD picks rows by their titles.
"""

import compileall
import os
import shutil
import subprocess
import sys
import time
import venv
from pathlib import Path

from rows import LIBRARIES, ROWS

ROOT = Path(__file__).resolve().parents[1]
REPEATS = 5  # the fastest counts, since a shared machine can only add time
PEER_PACKAGES = ["usd-validation-nvidia", "simready-foundation-tier-core", "usd-core"]
VERDICTS = (0, 1, 3)  # the exit codes of a run that has come to its end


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
    result = subprocess.run(command, capture_output=True)
    taken = time.perf_counter() - start
    if result.returncode not in VERDICTS or b"Traceback" in result.stderr:
        sys.exit(result.stderr.decode())
    own = result.stdout.removeprefix(b"seconds: ")
    return taken if own == result.stdout else float(own)


def prepare():
    def run(*command):
        subprocess.run(command, check=True)

    if not Path("few").exists():
        run(sys.executable, ROOT / "benchmarks" / "workloads.py", ".")
    if not Path("peers/bin/nvidia_usd_validate").exists():
        venv.create("peers", with_pip=True)
        run("peers/bin/pip", "install", "--quiet", *PEER_PACKAGES)
    for name in (name for name in LIBRARIES if not Path(name).exists()):
        run(
            "peers/bin/pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-compile",
            "--target",
            name,
            name,
        )
    if not Path("release").exists():
        run("git", "-C", ROOT, "archive", "--output", Path("release.zip").resolve(), "e32edcd")
        shutil.unpack_archive("release.zip", "release")
    for home in (ROOT, Path("release")):  # as pip does when it installs a package
        for package in ("auditor", "adapters"):
            compileall.compile_dir(home / package, quiet=1)


def line_of(row):
    commands = row.ours, row.other
    times = list(map(min, zip(*([seconds(c) for c in commands] for _ in range(REPEATS)))))
    cells = [f"{taken:.3g} s" for taken in times]
    first, second = (float(cell.split()[0]) for cell in cells)
    ratio = (
        f"{second / first:.1f} times as fast"
        if row.is_speed
        else f"{first / second:.1f} times as long"
    )
    if row.goal.startswith("at most 12"):
        cells = [f"{cell}, {peak_memory(command):.0f} MB" for cell, command in zip(cells, commands)]
    return f"| {row.title} | {cells[0]} | {row.other_title} | {cells[1]} | {ratio} | {row.goal} |"


def main(folder, word=""):
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    prepare()
    print(
        "| Workload | Ours | Compared with | Its time | Ratio | Goal |\n|---|---|---|---|---|---|"
    )
    for row in (row for row in ROWS if word in row.title + row.other_title):
        print(line_of(row), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
