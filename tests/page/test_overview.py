"""The HTML report on a library: its counts, its filters and its addresses."""

import json
import re

import pytest

from helpers import CASES, SCENES, cli, cube, stage
from pages import CONVERSION, PHONE, address_of, choose, rows, texts

WEBGL = False


def number(text):
    return int(text.replace(",", ""))


def test_each_rule_lists_the_count_that_its_row_shows(open_report):
    files = json.loads(cli("check", CASES / "usd", "--format", "json").stdout)["files"]
    expected = {}
    for file in files:
        for finding in file["findings"]:
            expected.setdefault((finding["rule"], finding["severity"]), set()).add(file["path"])
    page = open_report("check", CASES / "usd")
    page.fill("#search", "left over from before")
    listed = {}
    for row in page.locator("#rules tbody tr").all():
        row.locator("a").dispatch_event("click")
        count = number(row.locator("td").last.text_content())
        assert page.text_content("#shown") == f"{count} of {len(files)} files"
        kind = row.locator("a").text_content(), row.locator(".badge").text_content()
        listed[kind] = set(texts(page, "#assets .path"))
    assert listed == expected
    first, *others = (number(cells[1]) for cells in rows(page, "#rules tbody tr:has(.error)"))
    assert first >= max(others) and page.text_content("#rules tbody .badge") == "error"


def test_the_causes_of_a_diff_add_up(open_report):
    page = open_report("diff", *CONVERSION)
    causes = {name: list(map(number, counts)) for name, *counts in rows(page, "#causes tbody tr")}
    for cause in ("default-density", "degrees-radians", "axis-flipped"):
        assert causes[cause] == [1, 0, 0, 1]
    totals = [sum(counts[column] for counts in causes.values()) for column in range(3)]
    summary = re.findall(r"(\d+) (?:error|warning|info)", page.text_content("#summary"))
    assert totals == list(map(int, summary))
    assert rows(page, "#causes tfoot tr") == [["Total", *summary, ""]]
    assert rows(page, "#rules tfoot tr") == [["Total", str(sum(totals)), ""]]
    page.click("#causes a:text('axis-flipped')")
    page.click("#assets .row")
    assert texts(page, ".finding .object") == ["/Door/Spindle"]


def test_an_address_gives_the_same_view_in_a_later_report(open_report, write):
    bodies = cube("a", mass=-1), cube("b", 1, mass=-2)
    write("lib/m & n#1.usda", stage(*bodies))
    write("lib/sound.usda", stage(cube("a")))
    page = open_report("check", "lib")
    page.select_option("#rule", "mass-invalid")
    page.fill("#search", "lib")
    page.click("#assets .row")
    choose(page, "/b")
    page.reload()
    assert page.text_content(".finding.chosen .object") == "/b"

    # Another file now comes first, and the finding has moved and has another figure.
    write("lib/added.usda", stage(*(cube(name, n, mass=-1) for n, name in enumerate("abcd"))))
    write("lib/m & n#1.usda", stage(cube("new", 2, mass=-1), bodies[0], cube("b", 1, mass=-3)))
    later = open_report("check", "lib", address=address_of(page))
    assert later.text_content("#name") == "lib/m & n#1.usda"
    assert later.text_content(".finding.chosen .object") == "/b"
    later.click("#neighbours a")
    assert (later.input_value("#rule"), later.input_value("#search")) == ("mass-invalid", "lib")
    assert later.text_content("#shown") == "2 of 3 files"
    later.go_back()
    assert later.text_content(".finding.chosen .object") == "/b"


def test_an_address_that_leads_nowhere_says_so(open_report):
    page = open_report("check", SCENES, address="#asset=gone.usda&sort=constructor&look=x")
    assert page.text_content("#lost-asset") == "gone.usda is not in this report."
    assert page.locator("#assets .row").count() == 10


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_the_next_asset_opens_on_its_first_error(open_report, write, device):
    for name in "ab":
        write(f"{name}.usda", stage(*(cube(f"{name}{n}", n, mass=-1) for n in range(20))))
    page = open_report("check", ".", **device)
    page.click("#assets .row")
    choose(page, "/a19")
    page.get_by_text("Next", exact=True).dispatch_event("click")
    first = page.locator(".finding").first
    assert texts(page, ".finding.chosen .object") == ["/b0"]
    assert 0 < first.bounding_box()["y"] < page.viewport_size["height"] / 2


def test_the_keyboard_reaches_findings_and_rows_at_once(open_report, write):
    for n in range(60):
        write(f"{n}.usda", stage(cube("a", mass=-1), cube("b", 1, mass=-1)))
    page = open_report("check", ".")

    def tabs_to(selector):
        for count in range(1, 30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return count
        raise AssertionError(f"{selector} was not reached")

    assert tabs_to("#assets .row") < 10
    page.keyboard.press("Enter")
    assert tabs_to(".finding .item") < 5
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert texts(page, ".finding.chosen .object") == ["/b"]
    page.focus("#tab-ledger")
    page.keyboard.press("Enter")
    assert tabs_to("#bodies .item") < 8
    page.keyboard.press("Enter")
    assert texts(page, "#bodies .chosen .item") == ["a"]


def test_a_long_list_grows_on_request(open_report, write):
    for n in range(70):
        write(f"{n}.usda", stage(cube("a")))
    page = open_report("check", ".")
    assert page.locator("#assets .row").count() < 70
    page.click("#assets .more")
    assert page.locator("#assets .row").count() == 70 and page.is_hidden("#assets .more")


def test_what_was_not_examined_is_no_pass(open_report, write):
    write("a.usda", stage(cube("a", 0, "float physxRigidBody:nextYearsKnob = 3")))
    write("b.usda", "")
    page = open_report("check", ".")
    assert ["physxRigidBody:nextYearsKnob", "1"] in rows(page, "#not-examined tbody tr")
    page.click("#assets .row:has-text('a.usda')")
    assert texts(page, "#facts .badge") == ["passed", "2 not examined"]  # with its missing schema
    page.click("#tab-unexamined")
    assert re.search(r"nextYearsKnob.*3.*/a.*a\.usda:\d+", page.text_content("#panel"))
    page.click("#neighbours a")
    page.click("#assets .row:has-text('b.usda')")
    assert "unreadable" in page.text_content("#facts") and "empty" in page.text_content("#facts")
    assert "no pass" in page.text_content("#panel")


def test_the_list_says_why_a_file_was_not_read(open_report, write):
    write("a → b.usda", "")
    write("c\x1b.usda", stage(cube("a")))
    page = open_report("check", ".")
    assert texts(page, "#assets .path b") == ["a → b.usda", r"c\x1b.usda"]
    assert texts(page, "#assets .caveat") == ["the file is empty"]


def test_the_list_says_that_an_equivalent_pair_differs_in_one_engine(open_report):
    row = open_report("diff", *CONVERSION).locator("#assets .row", has_text="pendulum")
    assert texts(row, ".caveat") == ["equivalent in PhysX; differs in Newton"]


def test_a_folder_that_was_not_read_does_not_look_clean(open_report, write):
    write("broken/a.usda", "")
    for name in "ab":
        write(f"sound/{name}.usda", stage(cube("a")))
    page = open_report("check", ".")
    assert sorted(texts(page, "#folders tbody td:first-child")) == ["broken 1 unchecked", "sound"]
