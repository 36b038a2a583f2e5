import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from helpers import CORPUS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RIGIDLINT_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the corpus of other people's scenes is not beside this checkout")
    return CORPUS


@pytest.fixture
def sarif_schema():
    if "SARIF_SCHEMA" not in os.environ:
        pytest.skip("SARIF_SCHEMA does not name a copy of the SARIF 2.1.0 schema")
    return json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    """Makes a module an installed extension, for new processes."""

    def install_module(name, source, group, attribute=""):
        write(f".site/{name}.py", source)
        # Python would take old bytecode for a source of the same size, saved in the same second.
        shutil.rmtree(tmp_path / ".site" / "__pycache__", ignore_errors=True)
        write(f".site/{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
        write(
            f".site/{name}-1.0.dist-info/entry_points.txt",
            f"[{group}]\n{name} = {name}{attribute}\n",
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / ".site"))

    return install_module
