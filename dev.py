"""Set up `.venv` if need be, then run the demo or the tests: `python3 dev.py demo|test`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
TASKS = {
    "demo": (".", ["rigidlint", "check", "scenes", "--fail-on", "never"]),
    "test": (".[dev]", ["pytest", "-q", "-n", "auto"]),
}


def run(*arguments):
    if code := subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT):
        sys.exit(code)


def main(task="", *more):
    if task not in TASKS:
        sys.exit(__doc__)
    requirement, command = TASKS[task]
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
    run(*command, *more)


if __name__ == "__main__":
    main(*sys.argv[1:])
