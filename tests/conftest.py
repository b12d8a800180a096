import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The public data beside the checkout; `shared / "data"` holds the data sets."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test sees the developer's settings or data. Downloaded models are reused."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("ASKMESH_") and name != "ASKMESH_MODELS":
                patch.delenv(name)
        patch.setenv("ASKMESH_HOME", str(tmp_path_factory.mktemp("default") / "home"))
        yield


@pytest.fixture(scope="session")
def cli():
    """Runs the real command: `cli("ask", "who?", env={...})` gives a CompletedProcess."""

    def run(*arguments, env=None, **options):
        command = [sys.executable, "-m", "askmesh_cli", *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=600, **options
        )

    return run
