"""What a user is told about a damaged part: its name in their terms, and the cure."""

from pathlib import Path

from askmesh.errors import StorageError

SOURCE_PREFIX = "source:"
_DISCARD = "`askmesh repair --discard`"
_LINES = {
    "graph": "The stored graph is damaged. Run `askmesh repair`, which builds it again.",
    "lessons": "The stored lessons on the graph are damaged. Run `askmesh repair`, which teaches them again.",
    "mapping": "The stored corrections are damaged. Run `askmesh repair`, which recovers them.",
    "suggestions": "The stored suggestions are damaged. Run `askmesh suggest` again, or `askmesh repair`.",
    "examples": f"The kept training examples are damaged. Run {_DISCARD}, then `askmesh train` again.",
    "documents": f"The document index is damaged. Run {_DISCARD}, then `askmesh index` on your documents.",
}


class DamageError(StorageError):
    """A stored part is not as it was written."""


def damage_in(part: str) -> DamageError:
    if part.startswith(SOURCE_PREFIX):
        return damage_in_sources([part])
    return DamageError(_LINES.get(part, f'The stored part "{part}" is damaged. Run {_DISCARD}.'))


def damage_in_sources(parts: list[str]) -> DamageError:
    """All in one line, since the graph cannot be built until every one is replaced or taken out."""
    names = ", ".join(Path(part.removeprefix(SOURCE_PREFIX)).name for part in parts)
    if len(parts) == 1:
        line = f"The stored copy of {names} is damaged. Import that file again, or take it out"
    else:
        line = f"The stored copies of {names} are damaged. Import them again in one command, or take them out"
    return DamageError(f"{line} with {_DISCARD}.")
