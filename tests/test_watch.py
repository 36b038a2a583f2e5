"""Workers that are kept: between calls of the API, and by `check --watch`."""

import os
import queue
import signal
import subprocess
import threading

import psutil
import pytest
import trimesh

import rigidlint
from helpers import COMMAND, cli, cube, stage

SOUND, FAULTY = stage(cube("a")), stage(cube("a", mass=-1))
USING = stage(metadata='subLayers = [@../parts/part.usda@]\nmetersPerUnit = 1\nupAxis = "Z"')


def workers():
    return {
        p.pid for p in psutil.Process().children() if "rigidlint.run.serve" in " ".join(p.cmdline())
    }


def is_ok(path):
    return rigidlint.audit(path, cache=False).ok


def test_a_second_call_has_the_same_worker_and_sees_each_edit(write):
    part, path = write("parts/part.usda", SOUND), write("assets/a.usda", USING)
    assert is_ok(path)
    first = workers()
    for content in (FAULTY, SOUND, FAULTY):
        part.write_text(content)
        assert is_ok(path) == (content is SOUND)
    assert workers() == first != set()


@pytest.mark.parametrize("model", ["urdf", "xml"])
def test_a_kept_worker_sees_a_mesh_change(write, model):
    inertia = '<inertia ixx=".002" iyy=".002" izz=".002" ixy="0" ixz="0" iyz="0"/>'
    path = write(f"a.{model}", {
        "urdf": f'<robot name="r"><link name="a"><inertial><mass value="1"/>{inertia}</inertial><collision><geometry><mesh filename="m.stl"/></geometry></collision></link></robot>',
        "xml": '<mujoco><asset><mesh file="m.stl"/></asset><worldbody><body><freejoint/><geom type="mesh" mesh="m" mass="1"/></body></worldbody></mujoco>',
    }[model])  # fmt: skip
    for side in (0.1, 0.01, 0.1):
        trimesh.creation.box((side,) * 3).export("m.stl")
        os.utime("m.stl", (10**9, 10**9))  # as when it comes out of an archive
        rules = {finding.rule for finding in rigidlint.audit(path).findings}
        assert ("density-implausible" in rules) == (side == 0.01)


def test_a_kept_worker_does_not_grow(write):
    path = write("a.usda", stage(*(cube(f"b{n}", n) for n in range(500))))

    def memory_after(calls):
        assert all(is_ok(path) for _ in range(calls))
        return sum(psutil.Process(pid).memory_info().rss for pid in workers())

    assert -memory_after(4) + memory_after(12) < 5e6  # a scene is about 1 MB


def test_a_worker_that_has_died_or_has_other_surroundings_is_replaced(write, monkeypatch):
    assert is_ok(path := write("a.usda", SOUND))
    (first,) = workers()
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert is_ok(path)
    (second,) = workers()
    monkeypatch.setenv("PXR_AR_DEFAULT_SEARCH_PATH", "elsewhere")
    assert is_ok(path)
    assert len(workers() - {first, second}) == len(workers()) == 1


@pytest.fixture
def watching(write):
    """Gives a function that waits for the next report."""
    write("parts/part.usda", SOUND)
    write("assets/a.usda", USING)
    command, lines = [*COMMAND, "check", "assets", "--watch"], queue.SimpleQueue()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()

        def wait_for(words):
            while words not in lines.get(timeout=60):
                pass

        yield wait_for
        process.terminate()


def test_watch_follows_layers_new_folders_and_the_configuration(write, watching):
    watching("1 file: 1 passed")
    write("parts/part.usda", FAULTY)
    watching("1 file: 1 failed")
    write("assets/new/deep/b.usda", SOUND)
    watching("2 files")
    write("rigidlint.toml", "ignore = [")
    watching("rigidlint.toml")
    write("rigidlint.toml", 'ignore = ["mass-invalid"]')
    watching("2 files: 2 passed")
    os.remove("assets/new/deep/b.usda")
    watching("1 file: 1 passed")


def test_watch_follows_a_link_that_is_pointed_elsewhere(write, watching):
    watching("1 file: 1 passed")
    for version, content in enumerate((FAULTY, SOUND)):
        write(f"versions/{version}/part.usda", content)
        os.symlink(f"../versions/{version}/part.usda", "parts/next")
        os.replace("parts/next", "parts/part.usda")
        watching("1 file: 1 passed" if content is SOUND else "1 file: 1 failed")
    write("versions/1/part.usda", FAULTY)
    watching("1 file: 1 failed")


def test_watch_outlives_names_that_are_not_utf8(write, watching):
    watching("1 file: 1 passed")
    write(os.fsdecode(b"assets/caf\xe9/caf\xe9.txt"), "")
    watching("is not watched")
    write("parts/part.usda", FAULTY)
    watching("1 file: 1 failed")


def test_watch_does_not_write_baselines(write):
    result = cli("check", write("a.usda", SOUND), "--watch", "--write-baseline", "known.json")
    assert (result.exit_code, os.path.exists("known.json")) == (2, False)
