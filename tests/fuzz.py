"""Fuzz one of our parsers: `python tests/fuzz.py SUFFIX FOLDER [-max_total_time=180]`.

It needs atheris. FOLDER collects the inputs, starting from the tests' own scenes.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rigidlint_adapters"]):
    import rigidlint_adapters.urdf.reader
    import rigidlint_adapters.usd.variants
    import rigidlint_adapters.x3d.builder
    import rigidlint_adapters.x3d.classic
    import rigidlint_adapters.x3d.json_encoding
    import rigidlint_adapters.x3d.pages

import rigidlint
from test_bad_input import SAMPLES
from test_x3d import FORMS


def main(suffix, folder, *options):
    Path(folder).mkdir(exist_ok=True)
    for name, content in [*FORMS.items(), *SAMPLES]:
        if name.endswith(suffix) and isinstance(content, str):
            Path(folder, f"{len(content)}{name}").write_text(content)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"input{suffix}")

        def read(data):
            if suffix == ".usda":  # USD parses it; we only look for its lines
                rigidlint_adapters.usd.outline.Outline(data.decode(errors="replace"))
                return
            path.write_bytes(data)
            try:
                rigidlint.load(path)
            except rigidlint.UnreadableError:
                return

        atheris.Setup([sys.argv[0], folder, *options], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
