"""An asset's page, in a browser without WebGL: it gives everything but the picture."""

import json
import re

import pytest

from helpers import SCENES, cli, cube, prim, stage
from pages import CONVERSION, DOOR, PHONE, choose, references_to_one_fault, rows, texts

WEBGL = False
ARM = SCENES / "arm_faulty.usda"

# The least contrast of any text against what lies behind it, as WCAG defines that ratio.
LEAST_CONTRAST = """() => {
    const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = colours => {
        for (const colour of colours) { context.fillStyle = colour; context.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map(byte => byte / 255)
            .map(c => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = element => element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
    const hasText = element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim());
    return Math.min(...[...document.body.querySelectorAll("*")].filter(e => e.checkVisibility() && hasText(e)).map(e => {
        const ratio = luminance([getComputedStyle(e).color]) / luminance(behind(e));
        return Math.max(ratio, 1 / ratio);
    }));
}"""
SPILLS = """() => [...document.querySelectorAll("main *")]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > screen.width + 1)
    .map(e => e.outerHTML.slice(0, 80))"""


def facts(card):
    return dict(zip(texts(card, "dt"), texts(card, "dd")))


def test_without_webgl_only_the_picture_is_missing(open_report):
    page = open_report("check", ARM)
    page.wait_for_selector("#no-picture")
    assert "no WebGL" in page.text_content("#no-picture") and page.is_hidden("#picture")
    choose(page, "center-of-mass-outside")
    assert texts(page, ".finding.chosen .object") == ["/Arm/Wrist"]
    page.click("#tab-ledger")
    assert page.locator("#bodies tr").count() == 6
    assert page.is_hidden("#library") and page.text_content("#neighbours") == ""


def test_a_card_gives_the_whole_path_and_the_remedy_in_full_size(open_report, write):
    write("left/Payload/Physics.usda", stage(prim("Xform", "Arm", "", cube("a", mass=-1))))
    write("left/arm.usda", stage(metadata="subLayers = [@Payload/Physics.usda@]"))
    page = open_report("check", "left/arm.usda")
    card = page.locator(".finding", has_text="mass-invalid")
    assert re.fullmatch(r"left/Payload/Physics\.usda:\d+", facts(card)["File"])
    assert texts(card, ".item > *") == ["error", "mass-invalid", "/Arm/a"]
    look = "e => [getComputedStyle(e).fontSize, getComputedStyle(e).color]"
    assert card.locator("dd b").evaluate(look) == page.locator("body").evaluate(look)
    assert card.locator("dd code").evaluate(look)[1] == page.locator("body").evaluate(look)[1]


def test_a_name_with_a_slash_is_whole(open_report, write):
    model = '<mujoco><worldbody><body name="left/hand"><freejoint/><geom size=".1" mass="9999"/></body></worldbody></mujoco>'
    page = open_report("check", write("a.xml", model))
    assert "left/hand" in texts(page, ".finding .object")
    page.click("#tab-ledger")
    assert texts(page, "#bodies .item") == ["left/hand"]


def test_a_difference_is_a_labelled_table(open_report):
    card = open_report("diff", *DOOR).locator(".finding", has_text="/Door/Hinges")
    assert rows(card, "tr") == [
        ["", "Source", "Converted"],
        ["Range from the start pose", "0° to 110°", "0° to 1.92°"],
    ]
    assert facts(card)["Cause"] == "degrees-radians"
    assert str(DOOR[0]) in facts(card)["Source"] and str(DOOR[1]) in facts(card)["Converted"]


def test_a_finding_names_the_engines_that_it_holds_for(open_report):
    page = open_report("diff", CONVERSION[0] / "pendulum.x3d", CONVERSION[1] / "pendulum.usda")
    assert "equivalent in PhysX; differs in Newton" in page.text_content("#facts")
    assert facts(page.locator(".finding").first)["Engines"] == "Holds for Newton"


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        (["check"], "rigidlint fix --unsafe can repair this"),
        (["fix", "--unsafe"], "rigidlint fix --unsafe --write would make this repair"),
        (["fix", "--unsafe", "--write"], "This repair was made"),
    ],
)
def test_a_repair_is_shown_as_a_diff(open_report, write, command, heading):
    path = write("a.usda", stage(cube("a", 0, "point3f physics:centerOfMass = (3, 0, 0)")))
    page = open_report(*command, path.name)
    repair = page.locator(".finding:has-text('center-of-mass-outside') .repair")
    assert repair.locator("b").text_content() == heading
    assert rows(repair, "tr") == [
        ["Field", "− Before", "+ After"],
        ["physics:centerOfMass", "3\n0\n0", "0\n0\n0"],
    ]
    if "fix" in command:
        page.click("#tab-changes")
        page.wait_for_selector(".diff ins")
        assert "-point3f physics:centerOfMass = (3, 0, 0)" in texts(page, ".diff del")
        assert "+point3f physics:centerOfMass = (0, 0, 0)" in texts(page, ".diff ins")


def test_the_ledger_has_all_that_inspect_prints(open_report):
    cart = CONVERSION[1] / "cart.usda"
    page = open_report("inspect", cart)
    ledger = page.text_content(".ledger").lower()
    _, *lines = cli("inspect", cart).stdout.lower().splitlines()
    for line in (line for line in lines if not line.startswith("body ")):
        for cell in re.split(r"  +", line.lstrip("│├└· ")):
            assert cell in ledger
    assert page.text_content("#bodies .share") == f"{7.2 / (7.2 + 4 * 0.628):.1%}"
    deck, wheel = (item.bounding_box()["x"] for item in page.locator("#bodies .item").all()[:2])
    assert wheel > deck


def test_the_ledger_sorts_and_returns_to_the_tree(open_report, write):
    bodies = (cube(name, n, mass=mass) for n, (name, mass) in enumerate(zip("abc", (2, 10, 0.5))))
    page = open_report("inspect", write("a.usda", stage(*bodies)))
    page.click("#tab-ledger")
    for column, order in (("mass", "bac"), ("mass", "cab"), ("tree", "abc")):
        page.click(f"#sort-{column}")
        page.reload()
        assert "".join(texts(page, "#bodies .item")) == order


@pytest.mark.parametrize("count", [1200, 2100])
def test_the_heaviest_of_many_bodies_is_in_the_ledger(open_report, write, count):
    bodies = [*(cube(f"b{n}", n) for n in range(count - 1)), cube("anvil", -1, mass=7)]
    page = open_report("inspect", write("a.usda", stage(*bodies)), address="#tab=ledger&sort=mass")
    assert page.text_content("#bodies .item") == "anvil"
    assert page.text_content("#total").startswith(f"{count + 6} kg in {count:,} bodies")
    left_out = re.search(r"(\d+) more bodies with \1 kg", page.text_content(".ledger"))
    assert page.locator("#bodies tr").count() + int(left_out[1] if left_out else 0) == count


def test_a_rare_finding_is_not_crowded_out_by_thousands(open_report, write):
    rare = cube("rare", -1, "point3f physics:centerOfMass = (3, 0, 0)")
    path = write("a.usda", stage(*(cube(f"b{n}", n, mass=-1) for n in range(2100)), rare))
    page = open_report("check", path)
    assert re.search(r"\d+ more findings left out", page.text_content("#panel"))
    page.select_option("#own-rule", "center-of-mass-outside")
    assert texts(page, ".finding .object") == ["/rare"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("command", [("fix", "--unsafe", SCENES), ("diff", *CONVERSION)])
def test_every_page_is_readable_on_a_phone(open_report, command, scheme):
    page = open_report(*command, color_scheme=scheme, **PHONE)

    def assert_readable():
        assert page.evaluate(SPILLS) == []
        assert page.evaluate(LEAST_CONTRAST) >= 4.5

    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")
    assert_readable()
    page.tap("#assets .row")
    for tab in page.locator("#tabs a").all():
        tab.tap()
        assert_readable()


def test_names_stay_text(open_report, write):
    name = "<!--<script><img src=x id=planted>\x1b\u202e"
    shown = name[:-2] + r"\x1b\u202e"
    body = {"@DEF": name, "@mass": -1, "@a</script>": 1}
    scene = json.dumps({"X3D": {"Scene": {"-children": [{"RigidBody": body}]}}})
    write("<img id=planted>/{{ 7 }}.x3dj", scene)
    write("b/b.x3dj", scene)
    page = open_report("check", ".")
    page.click("#assets .row:has-text('{{ 7 }}')")
    assert page.text_content("#name") == "<img id=planted>/{{ 7 }}.x3dj"
    assert shown in texts(page, ".finding .object") and "a</script>" in page.text_content("#panel")
    page.click("#tab-ledger")
    assert texts(page, "#bodies .item") == [shown]
    assert page.locator("#planted").count() == 0


def test_many_references_give_one_edit_and_bodies_that_can_be_told_apart(open_report, write):
    page = open_report("check", references_to_one_fault(write, 3))
    assert rows(page, ".repair tbody tr") == [
        ["physics:centerOfMasson 3 objects", "0\n0\n3", "0\n0\n0"]
    ]
    page.click(".finding summary")
    page.wait_for_selector(".finding details p")
    assert texts(page, ".finding details p") == ["/p1/base", "/p2/base"]
    page.click("#tab-ledger")
    assert texts(page, "#bodies .item") == ["/p0/base", "/p1/base", "/p2/base"]


def test_a_report_on_one_file_gives_the_totals_and_the_next_step(open_report):
    page = open_report("fix", "--unsafe", ARM, **PHONE)
    assert page.is_visible("#summary") and "Would repair" in page.inner_text("#panel")
