"""Runs `askmesh ARGUMENTS...` as if nothing were installed but the requirements in REQUIREMENT_FILES."""

import os
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

needed = {"askmesh"}


def need(line, extras=("",)):
    requirement = Requirement(line)
    if requirement.marker is None or any(requirement.marker.evaluate({"extra": each}) for each in extras):
        name = canonicalize_name(requirement.name)
        if name not in needed or requirement.extras:
            needed.add(name)
            for further in metadata.requires(name) or ():
                need(further, ("", *requirement.extras))


for path in os.environ["REQUIREMENT_FILES"].split(os.pathsep):
    for line in Path(path).read_text().splitlines():
        if not line.startswith("#"):
            need(line)
for module, owners in metadata.packages_distributions().items():
    if module not in sys.stdlib_module_names and needed.isdisjoint(map(canonicalize_name, owners)):
        # Importing it then raises ModuleNotFoundError.
        sys.modules.setdefault(module, None)

from askmesh_cli.main import main  # noqa: E402

main()
