"""Brings the document index up to date with some files and folders."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from askmesh.errors import BadInputError
from askmesh.home import Home
from askmesh_ingest.documents.blocks import UnreadableError
from askmesh_ingest.documents.formats import FORMATS, files_in, is_document, read_entries
from askmesh_ingest.documents.writer import Writer, writing


@dataclass
class Report:
    added: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    # One line for each file that could not be read: its name, the cause and the next step.
    skipped: list[str] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)  # In a folder, and of no format that is read.
    links: list[Path] = field(default_factory=list)  # In a folder, and leading out of all that was named.


@dataclass(frozen=True)
class _File:
    shown: Path  # As the user would write it.
    # The folder that was named, or else None. This and `path` hold no links.
    folder: Path | None
    path: Path

    @property
    def name(self) -> str:
        """What replies call it: its path from the named folder on."""
        if self.folder and self.path.is_relative_to(self.folder):
            return self.path.relative_to(self.folder.parent).as_posix()
        return self.path.name


def _find(paths: Sequence[Path], report: Report) -> list[_File]:
    places = {path: path.resolve() for path in paths}
    named = set(places.values())
    found = {place: _File(path, None, place) for path, place in places.items() if not place.is_dir()}
    for path, place in places.items():
        for shown in files_in(path) if place.is_dir() else ():
            file = _File(shown, place, shown.resolve())
            if shown.is_symlink() and named.isdisjoint([file.path, *file.path.parents]):
                report.links.append(shown)
            elif is_document(shown) and not shown.is_dir():
                found[file.path] = max(found.get(file.path, file), file, key=lambda each: len(each.name))
            elif file.path not in found and not shown.is_dir():
                report.passed_over.append(shown)
    return list(found.values())


def _by_place(paths: Iterable[str]) -> dict[str, list[str]]:
    """The paths that are at or under each place."""
    under = defaultdict(list)
    for path in paths:
        place, inner = path, None
        while place != inner:
            under[place].append(path)
            place, inner = os.path.dirname(place), place  # noqa: PTH120 (ten times as fast as pathlib)
    return under


def _is_gone(path: str) -> bool:
    """A path that now leads through a link is no longer where the file is."""
    return not os.path.exists(path) or os.path.realpath(path) != path  # noqa: PTH110


def _linked_out(writer: Writer, links: Iterable[Path]) -> list[str]:
    """The files that a release which followed links reached through these."""
    targets = {str(link.resolve()) for link in links}
    return [path for path in targets if path in writer.files and writer.files[path].is_outdated]


def _content(file: _File) -> tuple[bytes, str]:
    try:
        os.fsencode(file.path).decode()
        content = file.path.read_bytes()
    except UnicodeDecodeError:
        raise UnreadableError("has a name that is not UTF-8. Rename it.") from None
    except OSError as error:
        raise UnreadableError(f"cannot be read ({error.strerror}). Check its permissions.") from None
    return content, hashlib.sha256(content).hexdigest()


class _Moves:
    """Knows the indexed files that are no longer where they were, and finds where they went."""

    def __init__(self, writer: Writer, files: Sequence[_File]) -> None:
        self._writer = writer
        self._new = [file for file in files if str(file.path) not in writer.files]
        self._gone = list(filter(_is_gone, writer.files)) if self._new else []
        self._by_digest = defaultdict(list)
        for path in self._gone:
            self._by_digest[writer.files[path].sha256].append(path)
        # For each folder that was named, the files that came to it unchanged, by their earlier paths.
        self._arrivals: dict[Path, dict[str, _File]] = defaultdict(dict)

    def claim(self, file: _File, digest: str) -> None:
        """If a new file is one that has gone from elsewhere, it takes over its passages."""
        if str(file.path) not in self._writer.files and (paths := self._by_digest.get(digest)):
            paths.remove(path := max(paths, key=lambda each: each.endswith(os.sep + file.path.name)))
            self._writer.rename(path, str(file.path), file.name)
            if file.folder:
                self._arrivals[file.folder][path] = file

    def left_behind(self) -> Iterator[str]:
        """What is still indexed of folders that moved: the files that have changed or gone since."""
        under = _by_place(self._gone)
        by_name = defaultdict(list)
        for path in self._gone:
            by_name[Path(path).name].append(path)
        # An earlier folder, and its files that are at the same place within a named one.
        matches: dict[tuple[str, Path], list[str]] = defaultdict(list)
        for file in self._new:
            if file.folder and file.path.is_relative_to(file.folder):
                inner = os.sep + str(file.path.relative_to(file.folder))
                for path in (path for path in by_name[file.path.name] if path.endswith(inner)):
                    matches[path.removesuffix(inner), file.folder].append(path)
        for (earlier, folder), paths in matches.items():
            is_same = Path(earlier).name == folder.name or not self._arrivals[folder].keys().isdisjoint(paths)
            # One shared file, such as a licence, does not make it the folder of a disk that is unplugged.
            if is_same and 2 * len(paths) >= len(under[earlier]):
                yield from under[earlier]


def _add(writer: Writer, moves: _Moves, file: _File, report: Report) -> None:
    content, digest = _content(file)
    moves.claim(file, digest)
    path = str(file.path)
    before = writer.files.get(path)
    # Naming one file of an indexed folder does not shorten its name.
    name = max(file.name, before.name if before else "", key=len)
    if before and before.sha256 == digest and not before.is_outdated:
        if name != before.name:
            writer.rename(path, path, name)
        report.unchanged += 1
    elif entries := read_entries(file.shown, content):
        writer.replace(path, name, digest, entries)
        report.added += 1
        report.passages += len(entries)
    elif before:
        _remove(writer, [path], report)
    elif not file.folder:
        raise UnreadableError("holds no text. Check that it is the right file.")


def _remove(writer: Writer, paths: Iterable[str], report: Report) -> None:
    for path in paths:
        report.removed += path in writer.files
        writer.remove(path)


def index_documents(
    home: Home, paths: Sequence[Path], progress: Callable[[list[_File]], Iterable[_File]] = iter
) -> Report:
    """Add new and changed files, follow those that moved, and drop those that have left the given folders."""
    if missing := [path for path in paths if not path.exists()]:
        raise BadInputError(f"{missing[0]} does not exist. Check the path.")
    report = Report()
    files = _find(paths, report)
    with home.draft() as draft, writing(draft) as writer:
        under = _by_place(writer.files)
        moves = _Moves(writer, files)
        for file in progress(files):
            try:
                _add(writer, moves, file, report)
            except UnreadableError as error:
                report.skipped.append(f"{file.shown} {error}")
        left = [path for place in paths for path in under[str(place.resolve())] if _is_gone(path)]
        _remove(writer, [*left, *moves.left_behind(), *_linked_out(writer, report.links)], report)
        if not (files or report.removed or report.links):
            raise BadInputError(f"{paths[0]} holds no documents. Name a folder with {FORMATS} files.")
    return report


def forget_documents(home: Home, paths: Sequence[Path]) -> Report:
    """Drop these files, and everything under these folders, from the index."""
    report = Report()
    with home.draft() as draft, writing(draft) as writer:
        under = _by_place(writer.files)
        has_outdated = any(file.is_outdated for file in writer.files.values())
        for path in paths:
            # A link may since have taken the place of what was indexed.
            indexed = under[str(path.resolve())] or under[str(path.parent.resolve() / path.name)]
            if has_outdated and path.is_dir():
                indexed = [*indexed, *_linked_out(writer, filter(Path.is_symlink, files_in(path)))]
            if not indexed:
                raise BadInputError(
                    f"{path} is not in the index. Give its path as `askmesh sources` lists it."
                )
            _remove(writer, indexed, report)
    return report
