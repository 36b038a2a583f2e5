"""Running the engines. Where one is absent its tests skip, or fail if REQUIRE_ENGINES is set."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from helpers import audit


def require(is_present, reason):
    if not is_present:
        (pytest.fail if os.environ.get("REQUIRE_ENGINES") else pytest.skip)(reason)


def probe(script, *arguments, program=sys.executable, **variables):
    command = [program, Path(__file__).with_name(script), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"path"')]


def in_physx(paths, steps=60):
    require(find_spec("ovphysx"), "PhysX is not installed: pip install '.[physx]'")
    return probe("physx_probe.py", steps, *paths)


def in_newton(paths):
    require(find_spec("newton"), "Newton is not installed: pip install newton")
    return probe("newton_probe.py", *paths)


def in_x_ite(paths, steps=120):
    """X_ITE_MODULES is a `node_modules` folder with the packages `node` and `x_ite-node`."""
    modules = os.environ.get("X_ITE_MODULES")
    require(modules, "X_ITE is not installed: see docs/engines.md")
    node = Path(modules, ".bin", "node")
    return probe("x_ite_probe.cjs", steps, *paths, program=node, NODE_PATH=modules)


def verdict(path, profile=None):
    """The severity of each rule that has an error or a warning."""
    findings = reversed(audit(path, profile=profile).findings)
    return {finding.rule: finding.severity for finding in findings if finding.severity != "info"}
