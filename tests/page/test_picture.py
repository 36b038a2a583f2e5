"""The 3D view."""

import numpy as np
import pytest

from helpers import SCENES, at, cube, prim, stage
from pages import (
    DOOR,
    PHONE,
    camera,
    choose,
    layers,
    pixels,
    references_to_one_fault,
    share_in,
    texts,
)

WEBGL = True
ARM = SCENES / "arm_faulty.usda"
# A body of 2 mm with a fault, 3 m from a sound one of 1 m.
SPECK = stage(cube("crate", mass=500, size=1), cube("speck", 3, mass=-1, size=0.002))


def test_a_small_part_is_framed_and_the_buttons_zoom_and_reset(open_report, write):
    page = open_report("check", write("a.usda", SPECK))
    assert camera(page)["span"] > 3 and share_in(page, "marked") < 0.005
    choose(page, "/speck")
    framed = camera(page)
    assert framed["target"] == pytest.approx([3, 0, 0], abs=1e-4)
    assert share_in(page, "marked") > 0.05
    page.click("#zoom-in")
    assert camera(page)["span"] < framed["span"] and camera(page)["target"] == framed["target"]
    page.click("#reset")
    assert camera(page)["span"] > 3
    page.click("#fit")
    assert camera(page) == framed


def test_a_pinch_zooms_and_does_not_spin(open_report):
    page = open_report("check", ARM, **PHONE)
    camera(page)
    page.tap("#reset")
    before, box = camera(page), page.locator("#view").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    touch = page.context.new_cdp_session(page)
    for kind, gap in [("touchStart", 20), *(("touchMove", gap) for gap in range(30, 90, 10))]:
        fingers = [{"x": x - gap, "y": y, "id": 0}, {"x": x + gap, "y": y, "id": 1}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    after = camera(page)
    assert after["span"] < before["span"] / 1.5 and after["angle"] == before["angle"]
    page.tap("#reset")
    assert camera(page) == before


def test_a_reload_keeps_the_camera_that_the_keyboard_moved(open_report):
    page = open_report("check", ARM)
    choose(page, "inertia-invalid")
    before = camera(page)
    page.focus("#view canvas")
    page.keyboard.press("Shift+ArrowLeft")
    page.wait_for_function("() => location.hash.includes('angle=')")
    turned = camera(page)
    assert turned["angle"] != before["angle"]
    page.reload()
    assert all(value == pytest.approx(turned[key], abs=1e-4) for key, value in camera(page).items())


def test_a_hidden_layer_stays_hidden_and_the_others_stay(open_report):
    page = open_report("check", ARM)

    def kinds():
        return {name.split()[1] for name in layers(page) if name.startswith("only ")}

    assert kinds() == {"surface", "centres", "inertia", "joints"}
    page.uncheck("#layer-centres")
    choose(page, "center-of-mass-outside")
    assert kinds() == {"surface", "inertia", "joints"}
    assert "solid box that has a body's mass and inertia" in page.inner_text("#key")


def test_the_inertia_box_of_a_cube_is_that_cube(open_report, write):
    page = open_report(
        "inspect", write("a.usda", stage(cube("a", 2, size=0.4))), address="#object=/a"
    )
    corners = np.reshape(layers(page)["only inertia marked"], (-1, 3))
    assert np.abs(corners - [2, 0, 0]) == pytest.approx(0.2, abs=1e-3)


def test_source_and_converted_are_told_apart_and_shown_singly(open_report):
    page = open_report("diff", *DOOR)
    choose(page, "/Door/Spindle")
    drawn = layers(page)
    # The shaft of the arrow is the first line of a joint.
    source, converted = (
        np.diff(drawn[f"{side} joints marked"][0], axis=0)[0] for side in ("source", "converted")
    )
    assert source @ converted == pytest.approx(-np.linalg.norm(source) * np.linalg.norm(converted))
    assert share_in(page, "source") > 0 and share_in(page, "converted") > 0
    for side, other in (("source", "converted"), ("converted", "source")):
        page.click(f"#side-{side}")
        assert share_in(page, side) > 0 and share_in(page, other) == 0


def test_limits_are_drawn(open_report):
    page = open_report("diff", *DOOR)
    choose(page, "/Door/Hinges")
    drawn = layers(page)
    assert [label["text"] for label in drawn["source joints limits"]] == ["0° to 110°"]
    assert [label["text"] for label in drawn["converted joints limits"]] == ["0° to 1.92°"]
    first, *_, last = (np.diff(spoke, axis=0)[0] for spoke in drawn["source joints fan"])
    assert np.degrees(np.arccos(first @ last / (first @ first))) == pytest.approx(110, abs=0.1)
    page.click("#side-source")
    assert [label["text"] for label in layers(page)["source joints limits"]] == ["0°", "110°"]


def test_what_has_no_shape_is_marked_or_explained(open_report, write):
    ghost = prim("Xform", "ghost", "RigidBody Mass", "float physics:mass = -1", at(0, 2, 0))
    material = prim("Material", "rubber", "Material", "float physics:restitution = 7")
    variants = (
        f'variantSet "Load" = {{\n"light" {{\n}}\n"heavy" {{\n{cube("cargo", 1, mass=-5)}\n}}\n}}'
    )
    selection = 'variants = { string Load = "light" }\nprepend variantSets = "Load"'
    truck = prim("Xform", "Truck", "", cube("bed"), variants, metadata=selection)
    page = open_report("check", write("a.usda", stage(ghost, material, truck)))
    choose(page, "/ghost")
    assert layers(page)["ring"] == [[0, 2, 0]] and "no shape" in page.text_content("#caption")
    choose(page, "/Truck/cargo")
    assert "ring" not in layers(page)
    assert "in variant /Truck{Load=heavy}" in page.text_content("#caption")
    choose(page, "/rubber")
    assert "ring" not in layers(page) and "Nothing is marked" in page.text_content("#caption")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_the_picture_stays_in_view_beside_a_long_ledger(open_report, write, device):
    bodies = (cube(f"b{n}", n) for n in range(60))
    page = open_report("inspect", write("a.usda", stage(*bodies)), address="#tab=ledger", **device)
    page.locator("#bodies .item").last.click()
    assert camera(page)["target"] == pytest.approx([59, 0, 0])
    box = page.locator("#view").bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] < page.viewport_size["height"]


def test_a_click_on_a_shape_chooses_its_row(open_report, write):
    page = open_report("inspect", write("a.usda", stage(cube("a"))), address="#tab=ledger")
    pixels(page)
    page.click("#view")
    page.wait_for_selector("#bodies .chosen")
    assert texts(page, "#bodies .chosen .item") == ["a"]


def test_the_canvas_follows_the_theme(open_report):
    page = open_report("check", ARM)
    light = pixels(page).mean()
    page.emulate_media(color_scheme="dark")
    assert pixels(page).mean() < 128 < light


def test_a_failed_trial_is_played_back(open_report, write):
    """A body without a collider falls through the floor, by g t² / 2."""
    falling = prim("Xform", "ball", "RigidBody Mass", "float physics:mass = 1", at(0, 0, 1))
    page = open_report("simulate", write("a.usda", stage(falling)), "--profile", "mujoco")
    choose(page, "trial-drop")

    def height():
        return layers(page)["only centres marked"][0][2]

    assert height() < 0 and "failed" in page.text_content("#time")
    assert "gravity on" in page.text_content("#caption")
    page.locator("#frame").fill("10")
    seconds = float(page.text_content("#time").split()[0])
    assert 0 < seconds < 1 and height() == pytest.approx(1 - 9.81 * seconds**2 / 2, abs=0.02)
    page.locator("#frame").fill("0")
    assert height() == pytest.approx(1)
    page.click("#play")
    page.wait_for_function("() => document.getElementById('frame').valueAsNumber > 3")
    assert height() < 1


def test_every_reference_with_the_fault_is_marked(open_report, write):
    page = open_report("check", references_to_one_fault(write, 300))
    drawn = layers(page)
    assert len(drawn["only surface marked"]) == 300
    assert len(drawn["only centres marked"]) == 1 and len(drawn["only inertia marked"]) == 12


def test_a_picture_says_what_it_does_not_mark_or_draw(open_report, write, monkeypatch):
    monkeypatch.setattr("rigidlint.report.page_asset.MOST_ROWS", 9)
    page = open_report("check", references_to_one_fault(write, 5500), **PHONE)
    camera(page)
    assert "Only the first 10 of its 5,500 objects" in page.inner_text("#caption")
    assert page.is_visible("#left-out") and "39 bodies" in page.inner_text("#left-out")


def test_a_finding_on_a_group_marks_what_is_inside_it(open_report, write):
    group = prim("Xform", "shapes", "Collision", prim("Cube", "shell", "", "double size = 0.1"))
    body = prim("Xform", "case", "RigidBody", at(3, 0, 0), group)
    page = open_report("check", write("a.usda", stage(body, cube("other"))))
    choose(page, "collider-unsupported")
    assert layers(page)["only surface marked"] == ["/case/shapes/shell"]
    assert camera(page)["target"] == pytest.approx([3, 0, 0])
    assert "It is a group" in page.text_content("#caption")


def test_the_first_view_holds_an_inertia_box_that_is_far_too_large(open_report, write):
    """These moments belong to a cube of 1 kg that is 6 m wide."""
    body = cube("a", 0, "float3 physics:diagonalInertia = (6, 6, 6)")
    page = open_report("check", write("a.usda", stage(body)))
    assert camera(page)["span"] > 6 * 3**0.5
