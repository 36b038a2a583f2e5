"""Writing a report loses no data, and fails with a clear error."""

import os
import subprocess
from pathlib import Path

import pytest
import trimesh

from helpers import COMMAND, body, cli, collection, cube, stage, x3d
from test_robots import INERTIAL, link, robot

FAULTY = stage(cube("a", mass=-1))
FORMATS = ["text", "json", "sarif", "junit", "github", "html"]


@pytest.mark.parametrize(
    "output",
    ["knob.stl", "buffer.bin", "known.json", "other.json", "notes", "twin.txt", "own.toml"],
)
def test_a_report_replaces_no_input_and_no_baseline(write, output):
    def collision(name):
        return f'<collision><geometry><mesh filename="{name}"/></geometry></collision>'

    box = trimesh.creation.box((0.1, 0.1, 0.1))
    write("knob.stl", box.export(file_type="stl"))
    exported = trimesh.exchange.gltf.export_gltf(box, merge_buffers=True)
    write("lid.gltf", exported["model.gltf"].replace(b"gltf_buffer.bin", b"buffer.bin"))
    write("buffer.bin", exported["gltf_buffer.bin"])
    write("a.urdf", robot(link("a", INERTIAL + collision("knob.stl") + collision("lid.gltf"))))
    write("notes", "no scene, but named as an input")
    write("own.toml", "")
    os.link("a.urdf", "twin.txt")
    for baseline in ("known.json", "other.json"):
        cli("check", "a.urdf", "--write-baseline", baseline, "-j0")
    before = Path(output).read_bytes()
    options = "--baseline", "known.json", "--config", "own.toml", "-j0", "-o", output
    for _ in ("read", "from the cache"):
        result = cli("check", "a.urdf", "notes", *options)
        assert (result.exit_code, Path(output).read_bytes()) == (2, before)
        assert "not overwritten" in result.stderr or "need a file each" in result.stderr


def test_a_report_replaces_an_earlier_one_whole_or_not_at_all(write, monkeypatch):
    arguments = "check", write("a.usda", FAULTY), "-j0", "--format", "json", "-o", "report.json"
    report = write("report.json", "earlier")

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        assert "No space left" in cli(*arguments).stderr
    assert (report.read_text(), sorted(os.listdir())) == ("earlier", ["a.usda", "report.json"])
    assert cli(*arguments).exit_code == 1
    assert "mass-invalid" in report.read_text()


def test_a_closed_standard_output(write):
    command = [*COMMAND, "check", write("a.usda", FAULTY)]
    closed = subprocess.run(command, stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    reader, writer = os.pipe()
    os.close(reader)
    early = subprocess.run(command, stderr=subprocess.PIPE, stdout=writer)
    os.close(writer)
    for result in (closed, early):
        assert result.returncode == 2
        assert result.stderr.count(b"\n") == 1 and b"standard output" in result.stderr


@pytest.mark.parametrize("name", FORMATS)
def test_a_lone_surrogate_in_a_name(write, name):
    node = '{"RigidBody": {"@DEF": "a\\ud800", "@mass": -1}}'
    scene = f'{{"-children": [{{"RigidBodyCollection": {{"-bodies": [{node}]}}}}]}}'
    write("a.x3dj", f'{{"X3D": {{"@version": "4.0", "Scene": {scene}}}}}')
    write(os.fsdecode(b"\xff.x3d"), x3d(collection(body('mass="-1"'))))
    result = cli("check", ".", "-j0", "--format", name)
    assert result.exit_code == 1
    assert result.stdout_bytes.decode().count("mass-invalid") >= 2
    assert cli("check", ".", "-j0", "--write-baseline", "known.json").exit_code == 0
    assert cli("check", ".", "-j0", "--baseline", "known.json").exit_code == 0


@pytest.mark.parametrize("start", ["::", " ::", "x\n::"])
@pytest.mark.parametrize("content", [FAULTY, "damaged"], ids=["faulty", "damaged"])
@pytest.mark.parametrize("command", [["check"], ["inspect"], ["check", "--format", "github"]])
def test_a_file_name_starts_no_line_with_a_command(write, start, content, command):
    result = cli(*command, write(f"{start}stop-commands::a.usda", content).name)
    assert "stop-commands" in result.output
    assert not [line for line in result.output.splitlines() if line.strip().startswith("::stop")]


@pytest.mark.parametrize("start", ['{"version": 7,', '<<<<<<< HEAD\n{\n"version": 2,'])
def test_a_baseline_that_cannot_be_read_is_kept_too(write, start):
    baseline = write("known.json", f'{start}\n"findings": []}}')
    assert cli("check", write("a.usda", FAULTY), "-j0", "-o", baseline).exit_code == 2
    assert baseline.read_text().startswith(start)


def test_a_version_that_cannot_be_written():
    with open("/dev/full", "w") as full:
        result = subprocess.run([*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)
