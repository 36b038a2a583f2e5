"""Times one step of a process that goes on, and prints its seconds: `latencies.py STEP`."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

SAVES = 5


def call(number):
    import rigidlint

    start = time.perf_counter()
    assert rigidlint.audit(f"few/0/prop{number}.usda", cache=False).ok
    return time.perf_counter() - start


def second_call():
    call(0)
    return call(1)


def watch():
    """From saving a robot with other content until the report is out."""
    saved, times = Path("robots/robot000.usdc"), []
    contents = [Path(f"robots/robot{n:03}.usdc").read_bytes() for n in (*range(1, SAVES), 0)]
    command = [sys.executable, "-m", "rigidlint", "check", "robots", "--watch", "--no-cache"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        reports = (line for line in process.stdout if line.startswith(b"200 files"))
        next(reports)
        for content in contents:
            time.sleep(0.5)
            start = time.perf_counter()
            saved.write_bytes(content)
            next(reports)
            times.append(time.perf_counter() - start)
        process.terminate()
    return median(times)


STEPS = {"first-call": lambda: call(0), "second-call": second_call, "watch": watch}

if __name__ == "__main__":
    print(f"seconds: {STEPS[sys.argv[1]]()}")
