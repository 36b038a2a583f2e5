"""The meshes that robots name, as people export and place them."""

import pytest
import trimesh
from PIL import Image

import rigidlint
from helpers import audit, ledger, loud
from rigidlint.physics import Physics
from test_robots import INERTIAL, link, robot

BOX = trimesh.creation.box((0.1, 0.2, 0.3))


def shape(name, tag="collision"):
    return f'<{tag}><geometry><mesh filename="{name}"/></geometry></{tag}>'


def textured():
    box = BOX.copy()
    box.visual = trimesh.visual.TextureVisuals(box.vertices[:, :2], image=Image.new("RGB", (2, 2)))
    return box


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((f"a.{kind}", kind) for kind in ("stl", "obj", "dae", "ply", "glb")),
        ("A.STL", "stl_ascii"),
    ],
)
def test_each_format_with_a_texture_that_is_missing(write, name, kind):
    write(name, textured().export(file_type=kind))
    path = write("a.urdf", robot(link("a", INERTIAL + shape(name) + shape(name, "visual"))))
    assert audit(path).files[0].status == "passed"
    solids = Physics(rigidlint.load(path)).solids
    assert solids.measures[0].enclosed[0] == pytest.approx(0.1 * 0.2 * 0.3)


@pytest.mark.parametrize("kind", ["obj", "stl_ascii"])
def test_a_comment_in_another_encoding(write, kind):
    first, rest = BOX.export(file_type=kind).split("\n", 1)
    name = f"a.{kind[:3]}"
    write(name, f"{first} Gehäuse für Größe\n{rest}".encode("latin-1"))
    assert audit(write("a.urdf", robot(link("a", INERTIAL + shape(name))))).ok


def test_a_path_relative_to_a_parent_folder(write):
    write("kit/meshes/a.stl", BOX.export(file_type="stl"))
    assert audit(write("kit/urdf/a.urdf", robot(link("a", INERTIAL + shape("meshes/a.stl"))))).ok


def test_plausibility_is_not_judged_without_the_visual_mesh(write):
    pin = '<collision><geometry><sphere radius="0.001"/></geometry></collision>'
    assert "density-implausible" in loud(audit(write("a.urdf", robot(link("a", INERTIAL + pin)))))
    path = write("a.urdf", robot(link("a", INERTIAL + pin + shape("gone.dae", "visual"))))
    assert loud(audit(path)) == []


def model(compiler="", file="a.stl", assets=""):
    return (
        f'<mujoco><compiler {compiler}/><asset><mesh name="m" file="{file}"/>{assets}</asset>'
        '<worldbody><body><freejoint/><geom type="mesh" mesh="m"/></body></worldbody></mujoco>'
    )


def test_a_model_with_a_missing_texture(write):
    write("a.stl", BOX.export(file_type="stl"))
    assets = '<texture name="t" type="2d" file="gone.png"/><material name="x" texture="t"/>'
    assert ledger(write("a.xml", model(assets=assets))).bodies[0].mass == pytest.approx(6)


@pytest.mark.parametrize(
    ("compiler", "file"),
    [
        ('strippath="true" meshdir="meshes"', "somewhere/else/a.stl"),
        ("", "meshes\\a.stl"),
        ('meshdir=".\\meshes"', "a.stl"),
    ],
)
def test_the_cache_follows_the_file_that_mujoco_opens(write, compiler, file):
    mesh, path = (
        write("meshes/a.stl", BOX.export(file_type="stl")),
        write("a.xml", model(compiler, file)),
    )
    assert audit(path, cache=True).ok
    mesh.write_bytes(b"damaged")
    assert audit(path, cache=True).exit_code == 3


def test_the_cache_follows_the_includes_of_an_attached_model(write):
    mesh = write("sub/meshes/a.stl", BOX.export(file_type="stl"))
    write("sub/more/assets.xml", '<mujoco><asset><mesh name="m" file="a.stl"/></asset></mujoco>')
    geom = '<worldbody><body name="b"><geom type="mesh" mesh="m"/></body></worldbody>'
    write(
        "sub/b.xml",
        f'<mujoco><compiler meshdir="meshes"/><include file="more/assets.xml"/>{geom}</mujoco>',
    )
    attach = '<worldbody><attach model="s" body="b" prefix="p"/></worldbody>'
    path = write(
        "a.xml", f'<mujoco><asset><model name="s" file="sub/b.xml"/></asset>{attach}</mujoco>'
    )
    assert audit(path, cache=True).ok
    mesh.write_bytes(b"damaged")
    assert audit(path, cache=True).exit_code == 3


@pytest.mark.parametrize(("old", "new"), [(" ", "\t"), ("\n", "\n  "), ("\n", "\r\n")])
def test_other_white_space_in_an_obj(write, old, new):
    write("a.obj", BOX.export(file_type="obj").replace(old, new))
    assert audit(write("a.urdf", robot(link("a", INERTIAL + shape("a.obj"))))).ok


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_other_encodings_of_an_obj(write, encoding):
    write("a.obj", f"# café\n{BOX.export(file_type='obj')}".encode(encoding))
    assert audit(write("a.urdf", robot(link("a", INERTIAL + shape("a.obj"))))).ok


def test_a_buffer_of_a_gltf_in_another_folder(write):
    files = trimesh.exchange.gltf.export_gltf(BOX, merge_buffers=True)
    write("meshes/a.gltf", files["model.gltf"].replace(b"gltf_buffer.bin", b"../my%20box.bin"))
    write("my box.bin", files["gltf_buffer.bin"])
    assert audit(write("a.urdf", robot(link("a", INERTIAL + shape("meshes/a.gltf"))))).ok


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_a_ply_that_is_cut_short(write, encoding):
    write("a.ply", BOX.export(file_type="ply", encoding=encoding)[:-26])
    assert audit(write("a.urdf", robot(link("a", INERTIAL + shape("a.ply"))))).exit_code == 3
