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


def probe(script, *arguments):
    command = [sys.executable, Path(__file__).with_name(script), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"path"')]


def in_physx(paths, steps=60):
    require(find_spec("ovphysx"), "PhysX is not installed: pip install '.[physx]'")
    return probe("physx_probe.py", steps, *paths)


def in_newton(paths):
    require(find_spec("newton"), "Newton is not installed: pip install newton")
    return probe("newton_probe.py", *paths)


def verdict(path, profile=None):
    """The severity of each rule that has an error or a warning."""
    findings = reversed(audit(path, profile=profile).findings)
    return {finding.rule: finding.severity for finding in findings if finding.severity != "info"}
