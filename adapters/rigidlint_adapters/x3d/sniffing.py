"""Getting at a file's bytes, and telling which encoding of X3D they are in."""

import gzip
import json
import re
import zlib
from io import BytesIO
from pathlib import Path

from rigidlint.scene import UnreadableError
from rigidlint_adapters.common.markup import HEAD_BYTES, decode, root_tag

MAX_DECOMPRESSED = 1 << 30
JSON_HEAD_BYTES = 1 << 22  # searched for the X3D key, which may follow other members
X3D_KEY = re.compile(r'"X3D"\s*:\s*[{<]')  # an object, or the marker of a merge conflict
GZIP = b"\x1f\x8b"
SUFFIXES = (
    *(".x3d", ".x3dv", ".x3dj", ".x3db"),
    *(".x3dz", ".x3dvz", ".x3djz", ".x3dbz"),
    *(".x3d.gz", ".x3dv.gz", ".x3dj.gz"),
)
PAGES = (".html", ".htm", ".xhtml")


class NotX3DError(UnreadableError):
    """The file is of another kind, which has no X3D physics."""


def is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == GZIP


def read_head(path: Path, size: int = HEAD_BYTES) -> bytes:
    with (gzip.open if is_compressed(path) else open)(path, "rb") as file:
        return file.read(size)


def unpacked(data: bytes) -> bytes:
    if not data.startswith(GZIP):
        return data
    try:
        with gzip.open(BytesIO(data)) as file:
            # Seeking decompresses without keeping, so a bomb is refused in little memory.
            if file.seek(MAX_DECOMPRESSED + 1) > MAX_DECOMPRESSED:
                raise UnreadableError(f"it decompresses to over {MAX_DECOMPRESSED >> 30} GiB")
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UnreadableError("its gzip data is truncated or damaged") from None


def holds_x3d_json(path: Path, head: str) -> bool:
    """Whether its top level has an X3D object, or it is broken and seems to have had one."""
    if not X3D_KEY.search(head) and not X3D_KEY.search(decode(read_head(path, JSON_HEAD_BYTES))):
        return False
    if re.match(r'\s*\{\s*"X3D"', head):
        return True
    try:
        document = json.loads(decode(unpacked(path.read_bytes())), strict=False)
    except (ValueError, RecursionError, UnreadableError):
        return True
    return isinstance(document, dict) and "X3D" in document


def holds_x3d(path: Path) -> bool:
    """For a suffix that other kinds of file have too."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return (root_tag(path) or "").lower() == "x3d"
    if suffix in PAGES:
        page = re.sub(
            r"(?is)<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)", "", decode(path.read_bytes())
        )
        return bool(re.search(r"(?i)<(?:\w+:)?x3d[\s>]", page))
    try:
        head = decode(read_head(path))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
    if suffix == ".json":
        return holds_x3d_json(path, head)
    return bool(re.search(r"^\s*#X3D", head, re.MULTILINE)) and not head.lstrip().startswith(
        "#VRML"
    )
