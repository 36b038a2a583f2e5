"""The table of `--pairs`: a source's path and a converted path on each line."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path

from rigidlint.errors import UsageError
from rigidlint.run.file_pairs import FilePair

DELIMITERS = "\t,; "  # the first that a line has


def located(path: str, folders: Sequence[str]) -> str | None:
    """In the first of these folders that has it."""
    places = (os.path.normpath(os.path.join(f, path.replace("\\", "/"))) for f in folders)
    return next(filter(os.path.isfile, places), None)


def read_pairs(table: str, folders: Sequence[str]) -> list[FilePair]:
    """A path counts from its side's folder, or else from the table, or else from here."""
    try:
        lines = Path(table).read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise UsageError(f"{table} cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{table} is not UTF-8") from None
    pairs: list[FilePair] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        delimiter = next((mark for mark in DELIMITERS if mark in line), ",")
        try:
            row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise UsageError(f"{table}:{number}: {error}") from None
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells or line.startswith("#") or (not pairs and "." not in line):  # or a header
            continue
        if len(cells) != 2:
            raise UsageError(
                f"{table}:{number}: write two paths, with a tab or a comma between them"
            )
        found = [
            located(cell, [*folders[side : side + 1], os.path.dirname(table), ""])
            for side, cell in enumerate(cells)
        ]
        if folders and found[0] == found[1] and folders[0] != folders[1]:
            found[1] = None  # the table lies among the sources
        if None in found:
            raise UsageError(f"{table}:{number}: there is no file {cells[found.index(None)]}")
        pairs.append(FilePair(found[0], found[1]))
    if not pairs:
        raise UsageError(f"{table} lists no pair")
    return list(dict.fromkeys(pairs))
