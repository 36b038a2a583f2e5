"""The files behind a model, the lines of its named elements, and compiling it."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import mujoco
from msgspec.structs import replace

from rigidlint.scene import (
    Entity,
    InvalidValueError,
    Location,
    NotAnAssetError,
    Reading,
    UnreadableError,
)
from rigidlint.scene.formats import Stamp, stamp
from rigidlint.scene.spelling import is_utf8, near_match
from rigidlint_adapters.common.markup import parse_xml

DRAFT = "rigidlint-draft.xml"
ASSET_FOLDERS = ("assetdir", "meshdir", "texturedir")
SECTIONS = ("actuator", "tendon", "equality")  # their elements have many tags
LISTS = {
    **{tag: f"{tag}s" for tag in ("geom", "joint", "actuator", "tendon", "pair")},
    **dict.fromkeys(("equality", "weld", "connect"), "equalities"),
    "body": "bodies",
}
INVALID_VALUE = re.compile("negative|inertia must satisfy")  # in MuJoCo's errors
INERTIAL_FIELDS = ("mass", "inertia", "inertial pos", "inertial quat")

_compiled_assets: dict[str, Stamp] = {}  # what MuJoCo's cache may hold, as each file was then


def spellings(name: str) -> set[str]:
    """What MuJoCo may open for a file's name: it turns back-slashes, and may strip the folders."""
    forward = name.replace("\\", "/")
    return {name, forward, forward.rpartition("/")[2]}


def without_textures(spec: Any) -> Any:
    """They are only looks, so one that is missing must not keep the model from compiling."""
    for texture in spec.textures:
        texture.file, texture.cubefiles = "", [""] * 6
        texture.builtin, texture.width, texture.height = mujoco.mjtBuiltin.mjBUILTIN_FLAT, 1, 1
        texture.nchannel = 3
    return spec


def forget_changed_assets(paths: Iterable[str]) -> None:
    """MuJoCo keeps meshes for the whole process, and takes an equal time for an equal content."""
    stamps = {path: stamp(path) for path in paths}
    if any(_compiled_assets.get(path, now) != now for path, now in stamps.items()):
        mujoco.mj_clearCache(mujoco.mj_getCache())
        _compiled_assets.clear()
    _compiled_assets.update(stamps)


@contextmanager
def quietly() -> Iterator[None]:
    """Keep MuJoCo's warnings off the terminal, and its log out of the working directory."""
    previous = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: None)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        mujoco.set_mju_user_warning(previous)


class Sources:
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading = os.path.abspath(path), reading
        self.places: dict[tuple[str, str], Location] = {}
        self.assets: list[tuple[str, str]] = []  # the folder of the file that names it, its name
        self.notes: dict[str, dict[int, str]] = {}  # by tag and index
        self.folders = {""}
        self.homes = [os.path.dirname(self.path)]  # of the model, and of those attached to it
        self.flaw = ""  # why one of the files is not XML
        self.has_negative_mass = False  # MuJoCo's error for it is that for a missing one
        self.roots: dict[str, Any] = {}  # by file
        self.included: dict[str, bytes] = {}  # drafts, by the names under which they are included
        self.files = [self.path]
        for file in self.files:
            self.scan(file)
        forget_changed_assets([path for path in self.asset_paths() if self.depend_on(path)])

    def asset_paths(self) -> Iterator[str]:
        """Every place where MuJoCo may look for a mesh, a height field or a skin."""
        for referrer, name in self.assets:
            for folder, base in product(self.folders, {referrer, *self.homes}):
                for spelling in spellings(name):
                    yield os.path.join(base, folder.replace("\\", "/"), spelling)

    def depend_on(self, path: str, *, part: bool = False) -> bool:
        """Whether the file exists. MuJoCo would block on a pipe, so that is refused here."""
        self.reading.depend_on(path, part=part)
        if os.path.exists(path) and not os.path.isfile(path):
            raise UnreadableError(
                f"it refers to {os.path.basename(path)}, which is not a regular file"
            )
        return os.path.exists(path)

    def scan(self, file: str) -> None:
        try:
            root = self.roots[file] = parse_xml(self.reading.read_bytes(file), lenient=True)
        except (UnreadableError, OSError) as error:
            # MuJoCo's parser has the last word, but which files it opens is then not known.
            self.reading.reusable, self.flaw = False, self.flaw or str(error)
            return
        if file == self.path and root.tag == "mujocoinclude":
            raise NotAnAssetError("it is only meant to be included in a model")
        self.has_negative_mass |= bool(root.xpath("//@mass[. < 0] | //@density[. < 0]"))
        for element in root.iter("*"):
            tag = "joint" if element.tag == "freejoint" else element.tag
            owner = element.getparent() if tag == "inertial" else element
            name = owner.get("name", "")
            self.places.setdefault((tag, name), Location(file, element.sourceline, name))
            if (parent := element.getparent()) is not None and parent.tag in SECTIONS:
                self.places.setdefault((parent.tag, name), Location(file, element.sourceline, name))
            if tag == "compiler":
                self.folders.update(element.get(name, "") for name in ASSET_FOLDERS)
            elif tag in ("include", "model") and (name := element.get("file")):
                self.follow(name, file, included=tag == "include")
            elif tag != "texture":
                names = (
                    value for key, value in element.items() if key.startswith("file") and value
                )
                self.assets += [(os.path.dirname(file), name) for name in names]

    def follow(self, name: str, referrer: str, *, included: bool) -> None:
        for path in self.candidates(name, referrer):
            if self.depend_on(path, part=True) and path not in self.files:
                self.files.append(path)
                if draft := self.reading.draft_of(path):
                    self.included[name] = draft
                if included:
                    self.reading.fragments.add(os.path.realpath(path))
                else:
                    self.homes.append(os.path.dirname(path))

    def file_of(self, element: Any) -> str:
        root = element.getroottree().getroot()
        return next(file for file, own in self.roots.items() if own is root)

    def included_root(self, include: Any) -> Any:
        """Or the element itself, which is empty, if that file was not read."""
        paths = self.candidates(include.get("file", ""), self.file_of(include))
        return next((self.roots[path] for path in paths if path in self.roots), include)

    def candidates(self, name: str, referrer: str) -> list[str]:
        folders = dict.fromkeys((*self.homes, os.path.dirname(referrer)))
        spelt = product(folders, (name, name.replace("\\", "/")))
        return [os.path.normpath(os.path.join(folder, spelling)) for folder, spelling in spelt]

    def why_refused(self, error: Exception) -> str:
        reason = f"MuJoCo refuses it: {' '.join(str(error).split())}"
        if self.flaw:
            return f"{reason}; {self.flaw}"
        if not (missing := re.search(r"Error opening file '(.+?)'", reason)):
            return reason
        path = os.path.join(os.path.dirname(self.path), missing[1])
        return f"{reason}; {self.reading.why_missing(path)}" if near_match(path) else reason

    @quietly()
    def compile(self) -> tuple[Any, Any]:
        """The model as written, and as compiled."""
        if not is_utf8(self.path):
            raise UnreadableError("MuJoCo cannot open a file whose name is not UTF-8")
        try:
            drafts = dict(self.included)
            if (draft := self.reading.draft_of(self.path)) or not self.path.endswith(".xml"):
                # MuJoCo chooses its parser by the suffix, and takes a file from memory by its name.
                drafts[DRAFT] = draft or Path(self.path).read_bytes()
            folder = os.path.dirname(self.path)
            spec = mujoco.MjSpec.from_file(
                os.path.join(folder, DRAFT) if DRAFT in drafts else self.path,
                include=drafts or None,
            )
            return spec, without_textures(spec).compile()
        except (ValueError, mujoco.FatalError) as error:
            is_invalid = self.has_negative_mass or INVALID_VALUE.search(str(error))
            refusal = InvalidValueError if is_invalid else UnreadableError
            raise refusal(self.why_refused(error)) from None

    def locate(self, spec: Any, entity: Entity, field: str | None) -> Location:
        tag, name, index = entity.origin or ("", "", 0)
        found = self.places.get(("inertial", name)) if field in INERTIAL_FIELDS and name else None
        found = found or (self.places.get((tag, name)) if name or tag == "option" else None)
        return replace(
            found or Location(self.path, self.line_of(spec, tag, index)), site=entity.path
        )

    def line_of(self, spec: Any, tag: str, index: int) -> int | None:
        """Of an element without a name. MuJoCo notes its line, but not in which file."""
        if len(self.files) > 1 or tag not in LISTS:
            return None
        if tag not in self.notes:
            self.notes[tag] = {element.id: element.info for element in getattr(spec, LISTS[tag])}
        line = self.notes[tag].get(index, "").removeprefix("line ")
        return int(line) if line.isdigit() else None
