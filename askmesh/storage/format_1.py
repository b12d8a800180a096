"""Format 1 has no checksums. A file that is cut short, or has lost either end, can be told all the same."""

import json
import math
import re
from pathlib import Path

from askmesh.storage.checksums import FORMAT_FILE

_HEAD_BYTES = 4096


def looks_whole(folder: Path) -> bool:
    try:
        # Nothing is read from format.json, which the first release did not write.
        files = [file for file in folder.iterdir() if file.name != FORMAT_FILE and file.name[0] != "."]
        return bool(files) and all(map(_looks_whole, files))
    except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError):
        return False


def _looks_whole(file: Path) -> bool:
    if file.suffix in (".json", ".jsonl"):
        content = file.read_bytes()
        return bool(list(map(json.loads, content.splitlines() if file.suffix == ".jsonl" else [content])))
    if file.suffix not in (".parquet", ".sqlite", ".npy", ".safetensors"):
        return True
    size = file.stat().st_size
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        if file.suffix == ".parquet":
            stream.seek(max(size - 4, 0))
            return head[:4] == stream.read() == b"PAR1"
        if file.suffix == ".sqlite":
            page_size, pages = int.from_bytes(head[16:18]), int.from_bytes(head[28:32])
            return head.startswith(b"SQLite format 3") and size == pages * (
                page_size if page_size > 1 else 2**16
            )
        if file.suffix == ".npy":
            ((width, shape),) = re.findall(rb"'descr': '..(\d+)'.*'shape': \((.*)\)", head)
            items = math.prod(map(int, re.findall(rb"\d+", shape)))
            return size == head.index(b"\n", 10) + 1 + int(width) * items
        stream.seek(8)
        length = min(int.from_bytes(head[:8], "little"), size)
        arrays = [each for each in json.loads(stream.read(length)).values() if "data_offsets" in each]
        return size == 8 + length + max((each["data_offsets"][1] for each in arrays), default=0)
