"""What cannot be audited is said in plain words, quickly, and never passes."""

import gzip
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pxr import Sdf

import rigidlint
from helpers import SCENES, audit, body, cli, collection, prim, stage, x3d
from rigidlint_adapters.x3d import linker, sniffing
from test_robots import ARM
from test_x3d import FORMS

USDA, X3D = ((SCENES / name).read_text() for name in ("arm.usda", "arm.x3d"))
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
DEEP = 5000
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
SELF_MADE = '<ProtoDeclare name="P"><ProtoBody><Group><ProtoInstance name="P"/></Group></ProtoBody></ProtoDeclare>'

UNREADABLE = {
    "empty.usda": ("", "empty"),
    "empty.x3d": ("", "empty"),
    "lfs.usdc": (LFS, "Git LFS"),
    "lfs.x3d": (LFS, "Git LFS"),
    "lfs.xml": (LFS, "Git LFS"),
    "cut.usda": (USDA[:900], "at line"),
    "cut.x3d": (X3D[:900], "not well-formed"),
    "cut.x3dv": (FORMS["a.x3dv"][:200], "ends in the middle"),
    "cut.x3dj": (FORMS["a.x3dj"][:90], "not valid JSON"),
    "cut.x3dz": (FORMS["a.x3dz"][:90], "truncated"),
    "cut.usdz": (b"PK\x03\x04 and no more", "truncated"),
    "cut.urdf": (ARM[:90], "not well-formed"),
    "text.usdc": (USDA, "holds .usda data"),
    "other.usd": (X3D, "not a USD file"),
    "other.x3d": (USDA, "not X3D"),
    "bytes.usda": (b"#usda 1.0\n\xff\xfe\x80 def", "syntax error"),
    "bom.usda": (USDA.encode("utf-8-sig"), "byte-order mark"),
    "mac.usda": (USDA.replace("\n", "\r"), "carriage return"),
    "units.usda": (stage(metadata="metersPerUnit = 0"), "above 0"),
    "units.x3d": (x3d("", '<unit category="length" name="u" conversionFactor="0"/>'), "UNIT"),
    "binary.x3db": (b"\xe0\x00\x00\x01 more", "binary"),
    "deep.x3d": (x3d("<Group>" * 300 + "</Group>" * 300), "nested over"),
    "deep.x3dv": (
        "#X3D V4.0 utf8\n" + "Group { children " * DEEP + "NULL" + "}" * DEEP,
        "nested over",
    ),
    "deep.x3dj": (
        '{"X3D": {"Scene": ' + '{"-children": {"Group": ' * DEEP + "{}" + "}}" * DEEP + "}}",
        "nested over",
    ),
    "laughs.x3d": (
        f'<!DOCTYPE X3D [<!ENTITY e0 "ha">{ENTITIES}]>' + x3d('<WorldInfo title="&e12;"/>'),
        "not well-formed",
    ),
    "use.x3d": (
        x3d('<Group DEF="A"><Group USE="B"/></Group><Group DEF="B"><Group USE="A"/></Group>'),
        "cycle",
    ),
    "proto.x3d": (x3d(SELF_MADE + '<ProtoInstance name="P"/>'), "cycle"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_the_cause_is_named_and_other_files_are_still_audited(write, name):
    content, cause = UNREADABLE[name]
    write(name, content)
    write("z.usda", USDA)
    report = audit(".", fail_on="never")
    assert ([file.status for file in report.files], report.exit_code) == (
        ["unreadable", "passed"],
        3,
    )
    assert cause in report.files[0].reason and ".cpp" not in report.files[0].reason
    with pytest.raises(rigidlint.UnreadableError, match=name):
        rigidlint.load(name)


def test_a_truncated_crate(write):
    Sdf.Layer.FindOrOpen(str(SCENES / "arm.usda")).Export(str(whole := write("whole.usdc", "")))
    assert "truncated" in audit(write("cut.usdc", whole.read_bytes()[:700])).files[0].reason


def test_limits_on_expansion(write, monkeypatch):
    monkeypatch.setattr(sniffing, "MAX_DECOMPRESSED", 1 << 20)
    monkeypatch.setattr(linker, "MAX_COPIED_NODES", 1000)
    levels = "".join(
        f"PROTO P{n + 1} [] {{ Group {{ children [ {f'P{n} {{}} ' * 10}] }} }}\n" for n in range(20)
    )
    write("a.x3dz", gzip.compress(b" " * (2 << 20)))
    write("b.x3dv", f"#X3D V4.0 utf8\nPROTO P0 [] {{ Group {{}} }}\n{levels}P20 {{}}")
    assert [
        ("decompresses" in file.reason, "expand" in file.reason) for file in audit(".").files
    ] == [(True, False), (False, True)]


def test_an_inline_cycle_is_no_pass(write):
    write("a.x3d", x3d('<Inline url="b.x3d"/>'))
    write("b.x3d", x3d('<Inline url="a.x3d"/>'))
    report = audit(".")
    assert [file.status for file in report.files] == ["incomplete", "incomplete"]
    assert "cycle" in report.findings[0].message


def test_an_external_entity_is_not_read(write):
    nodes = write("nodes.txt", collection(body()))
    path = write("a.x3d", f'<!DOCTYPE X3D [<!ENTITY e SYSTEM "{nodes.as_uri()}">]>' + x3d("&e;"))
    assert (audit(path).files[0].status, audit(path).files[0].bodies) == ("unreadable", 0)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_nothing_blocks_on_a_pipe(write):
    for name in ("pipe.usda", "pipe.x3d", "pipe.xml", "pipe.stl"):
        os.mkfifo(name)
    write("a.usda", stage(prim("", "p", metadata="references = @./pipe.usda@")))
    write("a.x3d", x3d('<Inline url="pipe.x3d"/>'))
    write("a.xml", '<mujoco><include file="pipe.xml"/></mujoco>')
    write(
        "a.urdf",
        '<robot><link name="a"><collision><geometry><mesh filename="pipe.stl"/></geometry></collision></link></robot>',
    )
    report = audit(".", jobs=1, timeout=20, cache=True)
    assert ["not a regular file" in file.reason for file in report.files[:5]] == [True] * 5


def test_folders_as_people_have_them(write):
    for name in ("Ärm 机器人/ARM.USDA", ".git/a.usda", "env/lib/a.usda", "._a.usda"):
        write(name, USDA)
    others = {
        "env/pyvenv.cfg": "",
        "a.json": '{"about": "X3D"}',
        "a.xml": "<launch/>",
        "a.html": "<p>x3d",
        "a.wrl": "#VRML V2.0 utf8",
    }
    for name, content in others.items():
        write(name, content)
    os.symlink("..", "Ärm 机器人/loop")
    os.symlink("Ärm 机器人", "again")
    assert [(file.path, file.status) for file in audit(".").files] == [
        ("Ärm 机器人/ARM.USDA", "passed")
    ]
    assert all(
        "no scene" in audit(name).files[0].reason for name in others if name.startswith("a.")
    )


def test_a_name_that_is_not_text(write):
    write(os.fsdecode(b"caf\xe9.x3d"), X3D.replace('mass="', 'mass="-', 1))
    for form in ("text", "json", "sarif", "junit", "github"):
        assert cli("check", ".", "--format", form).exit_code == 1


SAMPLES = [
    ("a.usda", USDA),
    ("a.x3d", X3D),
    ("a.urdf", ARM),
    *((n, FORMS[n]) for n in ("a.x3dv", "a.x3dj", "proto.x3d")),
]
JUNK = st.sampled_from(
    [
        "",
        "0",
        "-1",
        "nan",
        "inf",
        "1e308",
        "1e-320",
        "[]",
        "{}",
        "null",
        '"x"',
        "x",
        "1 2",
        "9" * 30,
    ]
)


@settings(max_examples=300)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 10**6), JUNK), min_size=1, max_size=4),
)
def test_no_value_breaks_a_reader_or_a_rule(write, sample, edits):
    name, text = sample
    original = write("original" + name, text)
    for choice, junk in edits:
        numbers = list(re.finditer(r"(?<![\w.])-?\d[\d.e-]*", text))
        start, end = numbers[choice % len(numbers)].span()
        text = text[:start] + junk + text[end:]
    path = write(name, text)
    results = [*audit(path).files, *rigidlint.diff(original, path, jobs=0, cache=False).pairs]
    assert not any("unexpectedly" in (result.reason or "") for result in results)
