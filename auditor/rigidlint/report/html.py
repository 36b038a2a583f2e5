"""One HTML file that works offline. The page's own code is in `page/`."""

import json
import zlib
from base64 import b64encode
from importlib.metadata import distribution
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from rigidlint.errors import UsageError
from rigidlint.report.common import escape_controls, summary_line
from rigidlint.report.page_asset import asset_data, change_data, views_of
from rigidlint.report.page_overview import overview_data
from rigidlint.results.reports import DiffReport, FileResult, FixReport, Summary
from rigidlint.version import __version__

PAGE = files(__package__) / "page"
# In this order, since the later ones refine the earlier.
STYLES = ("theme", "elements", "overview", "asset", "findings", "ledger", "picture")


def require_extra() -> None:
    if not (find_spec("jinja2") and find_spec("pydeck")):
        raise UsageError('--format html needs the html extra: pip install ".[html]"')


def printable(value: Any) -> Any:
    """Plain data, with the control characters of all its texts spelt out."""
    if isinstance(value, str):
        return escape_controls(value)
    if isinstance(value, msgspec.Struct):
        return printable(msgspec.to_builtins(value))
    if isinstance(value, dict):
        return {printable(key): printable(item) for key, item in value.items()}
    # A picture has millions of numbers, in lists that hold nothing else.
    if isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):
        return [printable(item) for item in value]
    return value


def embedded(data: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(printable(data), separators=(",", ":")).replace("<", "\\u003c")


def packed(content: bytes) -> str:
    """For what is large, and is unpacked only when a picture is shown."""
    return b64encode(zlib.compress(content)).decode()


def deck_gl() -> bytes:
    """The build of this 3D library that pydeck ships for offline pages."""
    path = distribution("pydeck").locate_file("pydeck/nbextension/static/index.js")
    return Path(str(path)).read_bytes()


def import_map() -> str:
    """Lets the page's modules import each other by name, though they are all in one file."""
    modules = sorted((PAGE / "scripts").iterdir(), key=lambda module: module.name)
    addresses = {
        module.name: f"data:text/javascript;base64,{b64encode(module.read_bytes()).decode()}"
        for module in modules
    }
    return json.dumps({"imports": addresses})


def title_of(report: Summary) -> str:
    if isinstance(report, DiffReport):
        return "Conversion report"
    if isinstance(report, FixReport):
        return "Proposed repairs" if report.is_preview else "Repairs"
    is_simulated = any(isinstance(entry, FileResult) and entry.engine for entry in report.entries)
    return "Simulation trials" if is_simulated else "Physics audit"


def render(report: Summary, first_tab: str = "findings") -> str:
    from jinja2 import Template

    # The overview shows as soon as its own blocks are read. The others are parsed when needed.
    changes = report.changes if isinstance(report, FixReport) else []
    first_blocks = {
        "overview": embedded(overview_data(report) | {"firstTab": first_tab}),
        "changes": embedded([change_data(change) for change in changes]),
    }
    blocks = {}
    for number, entry in enumerate(report.entries):
        blocks[f"asset-{number}"] = embedded(asset_data(entry, report))
        if views := views_of(entry):
            blocks[f"picture-{number}"] = packed(embedded(views).encode())
    if any(map(views_of, report.entries)):
        blocks["deck-gl"] = packed(deck_gl())
    return Template((PAGE / "report.html").read_text("utf-8"), autoescape=True).render(
        title=title_of(report),
        summary=summary_line(report),
        version=__version__,
        styles=[(PAGE / "styles" / f"{name}.css").read_text("utf-8") for name in STYLES],
        import_map=import_map(),
        first_blocks=first_blocks,
        blocks=blocks,
    )
