"""Which configuration applies to which file."""

import os

from rigidlint.config.options import FILE_NAMES, Options, Overrides, read_options
from rigidlint.config.resolved import Config
from rigidlint.errors import UsageError


class Configs:
    """Finds the nearest configuration above each file, or else that of the working directory."""

    def __init__(self, overrides: Overrides, path: str | None = None) -> None:
        self.overrides = overrides
        self.plain = Config(Options(), overrides)
        self.nearest: dict[str, Config | None] = {}
        self.asked: set[str] = set()  # the folders that were asked for
        self.given = self.load(path) if path else None
        if path and not self.given:
            raise UsageError(f"{path}: it has no [tool.rigidlint] table")

    def load(self, path: str) -> Config | None:
        try:
            options = read_options(path)
            return Config(options, self.overrides, path) if options else None
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None

    def search(self, folder: str) -> Config | None:
        if folder not in self.nearest:
            paths = (os.path.join(folder, name) for name in FILE_NAMES)
            found = next(filter(None, map(self.load, filter(os.path.isfile, paths))), None)
            parent = os.path.dirname(folder)
            self.nearest[folder] = found or (self.search(parent) if parent != folder else None)
        return self.nearest[folder]

    def paths(self) -> list[str]:
        """The files that have been read so far."""
        return [c.path for c in (self.given, *self.nearest.values()) if c and c.path]

    def for_folder(self, folder: str) -> Config:
        self.asked.add(folder)
        found = self.given or self.search(os.path.abspath(folder)) or self.search(os.getcwd())
        return found or self.plain

    def for_source(self, source: object) -> Config:
        return self.for_folder(os.path.dirname(source) if isinstance(source, str) else "")
