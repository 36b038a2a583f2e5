"""The files behind a model, the lines of its named elements, and compiling it."""

import os
from pathlib import Path
from typing import Any

import mujoco
from msgspec.structs import replace

from rigidlint.scene import Entity, Location, Reading, UnreadableError
from rigidlint_adapters.common.markup import parse_xml

ASSET_FOLDERS = ("assetdir", "meshdir", "texturedir")
SECTIONS = ("actuator", "tendon", "equality")  # their elements have many tags
LISTS = {
    **{tag: f"{tag}s" for tag in ("geom", "joint", "actuator", "tendon", "pair")},
    **dict.fromkeys(("equality", "weld", "connect"), "equalities"),
    "body": "bodies",
}
INERTIAL_FIELDS = ("mass", "inertia", "inertial pos", "inertial quat")


class Sources:
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading = os.path.abspath(path), reading
        self.places: dict[tuple[str, str], Location] = {}
        self.assets: list[tuple[str, str]] = []  # the folder of the file that names it, its name
        self.notes: dict[str, dict[int, str]] = {}  # by tag and index
        self.folders = {""}
        self.files = [self.path]
        for file in self.files:
            self.scan(file)
        for referrer, name in self.assets:
            for folder in self.folders:
                for base in {referrer, os.path.dirname(self.path)}:
                    self.depend_on(os.path.join(base, folder, name))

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
            root = parse_xml(Path(file).read_bytes())
        except UnreadableError:
            return  # MuJoCo's parser is more lenient, and has the last word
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
                for folder in {os.path.dirname(self.path), os.path.dirname(file)}:
                    path = os.path.normpath(os.path.join(folder, name))
                    if self.depend_on(path, part=tag == "include") and path not in self.files:
                        self.files.append(path)
            else:
                names = (
                    value for key, value in element.items() if key.startswith("file") and value
                )
                self.assets += [(os.path.dirname(file), name) for name in names]

    def compile(self) -> tuple[Any, Any]:
        """The model as written, and as compiled."""
        previous = mujoco.get_mju_user_warning()
        mujoco.set_mju_user_warning(lambda message: None)  # or it writes a log into the folder
        try:
            if self.path.endswith(".xml"):
                spec = mujoco.MjSpec.from_file(self.path)
            else:  # it chooses its parser by the suffix
                spec = mujoco.MjSpec.from_string(Path(self.path).read_text("utf-8-sig"))
                spec.modelfiledir = os.path.dirname(self.path) + os.sep
            return spec, spec.compile()
        except (ValueError, mujoco.FatalError) as error:
            raise UnreadableError(f"MuJoCo refuses it: {' '.join(str(error).split())}") from None
        finally:
            mujoco.set_mju_user_warning(previous)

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
