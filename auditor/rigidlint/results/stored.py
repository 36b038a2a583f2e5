"""A baseline as it is stored, and how its older formats are read."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rigidlint.errors import UsageError
from rigidlint.findings.records import Severity
from rigidlint.findings.suppression import SUPPRESS_ON_RELATED

VERSION = 2
HEADER = re.compile(rb'"version"\s*:\s*\d+\s*,.{0,200}"findings"', re.DOTALL)
ANY_FIELD = "*"  # stands in where format 1 recorded no key

# Format 1 stored the wording of a difference. Most wordings were the key, with spaces for dashes.
KEYS_OF_FORMAT_1 = {
    "heading of the whole scene": "heading",
    "position of the whole scene": "position",
    "starting velocity": "velocity",
    "starting angular velocity": "angular-velocity",
    "collision geometry": "geometry",
    "middle of its geometry": "middle",
    "centre of volume": "centroid",
    "mesh approximation": "approximation",
    "centre of mass": "center",
    "inertia (xx, yy, zz, xy, xz, yz)": "inertia",
    "order of its axes": "axis-order",
    "range from the start pose": "range",
    "gap between its frames": "gap",
    "contact with another body": "contact-pair",
    "gravity, seen from the geometry": "gravity",
    "down, seen from the geometry": "down",
    "feels gravity": "falls",
}
DIFFERENCES_OF_FORMAT_1 = (
    "body-lost", "body-added", "body-kind-changed", "pose-changed", "mass-changed",
    "center-of-mass-changed", "inertia-changed", "collider-lost", "collider-changed", "joint-lost",
    "joint-added", "joint-changed", "drive-changed", "contact-changed", "world-changed",
    "not-expressible", "match-ambiguous",
)  # fmt: skip


class Record(Struct, frozen=True, order=True, omit_defaults=True):
    """No line, value or message, so that edits elsewhere leave it valid."""

    file: str  # relative to the baseline
    rule: str
    object: str
    severity: Severity
    field: str = ""  # the finding's key
    variant: str = ""
    related: str = ""
    # Format 1 did not record what follows from a finding, so its records go on covering that.
    covers_consequences: bool = False


class Header(Struct):
    version: int


class Stored(Header):
    findings: list[Record]


def without_affected(record: Record) -> Record:
    """What these rules relate is what they put in doubt, which changes as the asset grows."""
    return replace(record, related="") if record.rule in SUPPRESS_ON_RELATED else record


def from_format_1(record: Record) -> Record:
    record = replace(without_affected(record), covers_consequences=True)
    if (record.rule, record.field) == ("fault-introduced", "field-invalid"):
        return replace(record, rule="field-invalid", field=ANY_FIELD)  # now under its own name
    if record.rule not in DIFFERENCES_OF_FORMAT_1:
        return record
    wording = record.field
    if wording.startswith("width along"):
        key = "width"
    elif not wording or ":" in wording or record.rule == "not-expressible":
        key = ANY_FIELD  # it had no values to show, so nothing or an attribute's name was stored
    else:
        key = KEYS_OF_FORMAT_1.get(wording) or wording.replace(" and ", "+").replace(" ", "-")
    # Some changed settings were warnings then and are errors now. They stay accepted.
    is_setting = record.rule in ("contact-changed", "world-changed", "drive-changed")
    was_lenient = is_setting and bool(wording)
    return replace(record, field=key, severity="error" if was_lenient else record.severity)


def is_baseline(path: str) -> bool:
    """Also one of a later format, or with the markers of a merge conflict."""
    with suppress(UsageError, OSError), open(path, "rb") as file:
        if not HEADER.search(file.read(1000)):
            read_records(path)
        return True
    return False


def read_records(path: str) -> list[Record]:
    try:
        text = Path(path).read_text("utf-8-sig")
        if (version := msgspec.json.decode(text, type=Header).version) not in (1, VERSION):
            raise UsageError(
                f"{path} has baseline format {version}, and this rigidlint reads 1 and {VERSION}"
            )
        records = msgspec.json.decode(text, type=Stored).findings
    except OSError as error:
        raise UsageError(f"the baseline {path} cannot be read: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(f"{path} is not a rigidlint baseline: {error}") from None
    return list(map(from_format_1, records)) if version == 1 else records


def encode_records(records: list[Record]) -> bytes:
    """One sorted line for each, which diffs well."""
    lines = b",\n".join(b"    " + msgspec.json.encode(record) for record in sorted(records))
    return b'{\n  "version": %d,\n  "findings": [\n%b\n  ]\n}\n' % (VERSION, lines)
