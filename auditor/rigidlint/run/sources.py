"""Reading a file, or an object in memory, with the format that it is in."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rigidlint.config.plugins import formats
from rigidlint.scene import Format, NotAnAssetError, Reading, Scene, UnreadableError
from rigidlint.scene.formats import is_lfs_pointer


def format_of(path: str) -> Format | None:
    name = path.lower()
    for candidate in formats():
        if name.endswith(candidate.suffixes):
            return candidate
    for candidate in formats():
        with suppress(OSError):
            if (
                name.endswith(candidate.shared_suffixes)
                and Path(path).is_file()
                and candidate.recognises(Path(path))
            ):
                return candidate
    return None


def is_companion(path: str) -> bool:
    """Whether it is named as a file that scenes refer to, such as a mesh."""
    return any(path.lower().endswith(found.companion_suffixes) for found in formats())


def format_for(source: object) -> Format | None:
    """Of a path, or of an object in memory."""
    if isinstance(source, str):
        return format_of(source)
    return next((candidate for candidate in formats() if candidate.accepts(source)), None)


def format_name(source: object) -> str | None:
    return found.name if (found := format_for(source)) else None


def source_name(source: object) -> str:
    """What a report calls a path, or an object in memory."""
    return source if isinstance(source, str) else f"<{type(source).__name__}>"


def refuse_unrelated_pointer(path: str, reading: Reading) -> None:
    """Nearly all JSON and HTML in Git LFS is other data. XML there may well be a robot."""
    name = path.lower()
    if not (format_of(path) or name.endswith(".xml")) and is_lfs_pointer(path):
        reading.depend_on(path)
        raise NotAnAssetError("it is a Git LFS pointer to a file that is seldom a scene")


def read_scenes(source: object, reading: Reading) -> Iterator[Scene]:
    """The scene, and then its other variants. Raises `UnreadableError`."""
    if isinstance(source, Scene):
        return iter([source])
    if isinstance(source, str):
        refuse_unrelated_pointer(source, reading)
        reading.require(source)
    found = format_for(source)
    if not found:
        names = ", ".join(candidate.name.upper() for candidate in formats())
        raise UnreadableError(f"it holds no scene in a format that rigidlint reads ({names})")
    return found.read(Path(source) if isinstance(source, str) else source, reading)
