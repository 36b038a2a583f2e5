"""Workers, the cache, the cluster and extensions, with real processes."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import CASES, COMMAND, ROOT, SCENES, audit, cube, run, stage, strict_json, x3d
from rigidlint.run import cache

# A format whose files say how its reader should misbehave.
TROUBLE = """
import ctypes, os, pathlib, time
from rigidlint.scene import Dialect, Format, Scene

def read(path, reading):
    path.with_suffix(".pid").write_text(str(os.getpid()))
    order = path.read_text()
    if order == "crash":
        ctypes.string_at(0)
    while order == "hang" or (order == "wait" and not path.with_suffix(".go").exists()):
        time.sleep(0.05)
    yield Scene(path="/", dialect=Dialect(name="Toy"))

FORMAT = Format(name="toy", suffixes=(".toy",), read=read)
"""


@pytest.fixture
def install(install):
    """With the misbehaving format in place."""
    install("trouble", TROUBLE, "rigidlint.formats", ":FORMAT")
    return install


def checked(*arguments):
    result = run("check", *arguments, "--format", "json")
    assert result.stderr == ""
    return {Path(file["path"]).name: file for file in strict_json(result.stdout)["files"]}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def started(name):
    wait_for(lambda: Path(name).exists() and Path(name).read_text())
    return int(Path(name).read_text())


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_or_a_hang_costs_one_file(install, write, jobs):
    for name, order in {"a": "crash", "b": "fine", "c": "hang", "d": "fine"}.items():
        write(f"{name}.toy", order)
    files = checked(".", "--timeout", 3, "-j", jobs)
    assert [file["status"] for file in files.values()] == ["unreadable", "no-physics"] * 2
    assert (
        "crashed" in files["a.toy"]["reason"] and "timed out after 3 s" in files["c.toy"]["reason"]
    )


def test_a_crash_of_the_only_file(install, write):
    assert run("check", write("a.toy", "crash")).returncode == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process(install, write, number):
    for name in "ab":
        write(f"{name}.toy", "hang")
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    process = subprocess.Popen(
        [*COMMAND, "check", ".", "-j2"], stderr=subprocess.PIPE, preexec_fn=restore
    )
    workers = [started("a.pid"), started("b.pid")]
    process.send_signal(number)
    assert (process.communicate(timeout=20)[1], process.returncode) == (b"", 128 + number)
    assert not any(map(is_alive, workers))


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_plain_script_needs_no_guard(write, method):
    code = f"import multiprocessing, rigidlint\nmultiprocessing.set_start_method({method!r})\nprint(len(rigidlint.audit({str(SCENES)!r}).files))"
    assert (
        subprocess.run(
            [sys.executable, write("script.py", code)], capture_output=True, text=True
        ).stdout
        == "10\n"
    )


def rewrite(path, old, new):
    """Keeps the size and the modification time."""
    times = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def test_the_cache_is_used_and_is_never_stale(install, write):
    toy, layer = write("a.toy", "fine"), write("layers/b.usda", stage(cube("b", mass=11)))
    write(
        "root.usda",
        stage(metadata="subLayers = [@layers/b.usda@]\nmetersPerUnit = 1\nupAxis = 'Z'"),
    )
    write("root.x3d", x3d("""<Inline url='"first.x3d" "second.x3d"'/>"""))
    write("second.x3d", x3d(""))

    def statuses(*options):
        return [
            file["status"] for file in checked(toy.name, "root.usda", "root.x3d", *options).values()
        ]

    assert statuses() == ["no-physics", "passed", "no-physics"]
    os.remove("a.pid")
    rewrite(layer, "= 11", "= -1")
    write("first.x3d", (SCENES / "arm_faulty.x3d").read_text())
    assert statuses() == ["no-physics", "failed", "failed"]
    assert not os.path.exists("a.pid")
    assert statuses("--ignore", "mass") == ["no-physics", "passed", "failed"]


def test_a_cached_run_loads_no_heavy_library_and_starts_no_worker():
    code = f"import subprocess, sys, rigidlint.cli.commands\nsubprocess.Popen = None\nprint(len(rigidlint.audit({str(SCENES)!r}).findings), 'numpy' in sys.modules, 'pxr' in sys.modules)"
    first = subprocess.run(
        [sys.executable, "-c", code.replace("subprocess.Popen = None", "")],
        capture_output=True,
        text=True,
    )
    second = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert second.stdout == first.stdout and second.stdout.endswith("False False\n")


@pytest.mark.parametrize("damage", ["garbage", "entries", "unwritable"])
def test_a_damaged_cache_costs_only_time(own_cache, monkeypatch, damage):
    expected = audit(SCENES, cache=True)
    if damage == "garbage":
        (own_cache / "results.sqlite").write_bytes(b"junk" * 5000)
    elif damage == "entries":
        with sqlite3.connect(own_cache / "results.sqlite") as database:
            database.execute(
                "UPDATE results SET value = CAST(replace(value, 'error', 'infos') AS BLOB)"
            )
    else:
        monkeypatch.setenv("RIGIDLINT_CACHE_DIR", str(own_cache / "results.sqlite" / "below"))
    assert audit(SCENES, cache=True) == audit(SCENES, cache=True) == expected


def test_the_cache_is_bounded(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    audit(CASES, cache=True)
    with sqlite3.connect(own_cache / "results.sqlite") as database:
        assert (
            0 < database.execute("SELECT SUM(LENGTH(value)) FROM results").fetchone()[0] <= 20_000
        )


def test_runs_at_once_share_the_cache():
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: run("check", CASES / "x3d"), range(3)))
    assert {(result.stdout, result.stderr) for result in results} == {
        (run("check", CASES / "x3d").stdout, "")
    }


def test_a_cluster_gives_the_same_bytes_although_a_worker_dies(install, write):
    from distributed import LocalCluster

    write("a.toy", "wait")
    write("b.toy", "crash")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "env": {"PYTHONPATH": os.environ["PYTHONPATH"]},
    }
    sys.path.insert(0, os.environ["PYTHONPATH"])
    try:
        with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
            remote = ("--no-cache", "--cluster", cluster.scheduler_address)
            process = subprocess.Popen(
                [*COMMAND, "check", ".", SCENES, *remote], stdout=subprocess.PIPE, text=True
            )
            import psutil

            victim = psutil.Process(started("a.pid")).parent()
            assert victim.pid in [nanny.pid for nanny in cluster.workers.values()]
            victim.kill()
            write("a.go", "")
            assert (
                process.communicate(timeout=120)[0]
                == run("check", ".", SCENES, "--no-cache").stdout
            )
            pair = (
                "diff",
                SCENES / "conversion/source",
                SCENES / "conversion/converted",
                "--format",
                "json",
            )
            assert run(*pair, *remote).stdout == run(*pair, "--no-cache").stdout != ""
            install(
                "extra",
                "from rigidlint.scene import Format\nF = Format(name='x', read=print)",
                "rigidlint.formats",
                ":F",
            )
            assert "other extensions" in run("check", SCENES, *remote).stderr
    finally:
        sys.path.pop(0)


def documented(heading):
    return re.search(
        rf"## {heading}.*?```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S
    )[1]


def test_the_documented_rule_works_as_an_extension(install, write):
    install("studio_rules", documented("Add a rule"), "rigidlint.rules")
    write("a.usda", stage(cube("light"), cube("heavy", 2, mass=80, size=0.4)))
    assert [(f["rule"], f["object"]) for f in checked("a.usda")["a.usda"]["findings"]] == [
        ("too-heavy-to-lift", "/heavy")
    ]
    write("rigidlint.toml", "[options.too-heavy-to-lift]\nlimit = 100")
    assert checked("a.usda")["a.usda"]["findings"] == []


def test_the_documented_format_works_as_an_extension(install, write):
    install("studio_balls", documented("Add a format"), "rigidlint.formats", ":FORMAT")
    write("a.balls", "good 4 0.1 0 0 0\nbad -1 0.1 1 0 0\n")
    assert [(f["rule"], f["object"]) for f in checked(".")["a.balls"]["findings"]] == [
        ("mass-invalid", "bad")
    ]


def test_a_rule_that_raises_does_not_stop_the_others(install, write):
    source = "import rigidlint\n@rigidlint.rule('info')\ndef fragile(scene, physics):\n    return 1 // 1 * []"
    install("fragile", source, "rigidlint.rules")
    write("a.usda", stage(cube("a", mass=-1)))
    assert checked("a.usda")["a.usda"]["status"] == "failed"
    install("fragile", source.replace("// 1", "// 0"), "rigidlint.rules")
    file = checked("a.usda")["a.usda"]
    assert (file["status"], [f["rule"] for f in file["findings"]]) == (
        "incomplete",
        ["fragile", "mass-invalid"],
    )
    assert file["findings"][0]["message"].startswith("Could not check")
