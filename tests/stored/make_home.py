"""Writes the home that `test_released_homes.py` opens: `python make_home.py home-COMMIT.tar.xz`.

Run it once for each release, with that release installed. An archive is never made again.
"""

import io
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
from safetensors.numpy import load_file, save

FILES = {
    "tables/boats.csv": "boat_id,name,tons\nB1,Marl Swift,40\nB2,Fenn Star,65\n",
    "tables/crew.csv": "badge,name,boat_id,grade,wage\n"
    "C1,Ona Quill,B1,pilot,310\nC2,Bram Marsh,B1,cook,220\nC3,Ida Tolliver,B2,pilot,305\n",
    "tables/expenses.csv": "name,amount\nTar,10\nTar,10\nTar,30\nRope,25\nRope,25\nPaint,40\n",
    "tables/fares.csv": "name,fare\nFerry,€100.00\nBarge,€40.75\nTug,€25.00\n",
    "tables/sheds.csv": "name,rent\nNorth,100\nSouth,250\nTotal rent,350\n",
    "firms.tsv": "Brindle Works\tfounder\tEdda Voss\nZephyr Yard\tfounder\tTom Askew\n",
    "mapping.toml": '[tables.crew]\nignore = ["wage"]\n[aliases]\n"Marl Swift" = ["Old Faithful"]\n',
    "examples.jsonl": '{"id": 1, "question": "Who founded Zephyr Yard?", "answers": ["Tom Askew"]}\n',
    "notes.md": "# The harbour\n\nThe Sorrel lighthouse was built in 1874 by Hanna Roe.\n",
    "arguments.csv": "claim,premise,warrant\nClose the pier,It is weak,A weak pier may fall.\n",
}


def askmesh(folder, *arguments):
    command = [sys.executable, "-m", "askmesh_cli", *arguments, "--home", "home"]
    subprocess.run(command, cwd=folder, check=True)


def store_data(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    book = openpyxl.Workbook()
    for row in [["name", "discount"], ["Spring offer", 0.15], ["Winter offer", 0.3]]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "0%"
    book.save(folder / "tables" / "offers.xlsx")
    with closing(sqlite3.connect(folder / "tables" / "yard.sqlite")) as database:
        database.executescript("""
            CREATE TABLE crane (k INTEGER PRIMARY KEY, name);
            CREATE TABLE hook (k INTEGER PRIMARY KEY, name, x REFERENCES crane);
            INSERT INTO crane VALUES (1, 'Goliath'), (2, 'Samson');
            INSERT INTO hook VALUES (1, 'Ramshorn', 2)""")
    askmesh(folder, "import", "tables", "firms.tsv", "--mapping", "mapping.toml")
    askmesh(folder, "train", "examples.jsonl")
    askmesh(folder, "index", "notes.md")


def store_what_people_add(folder):
    from askmesh.home import Home
    from askmesh.v1.gateway_pb2 import SendFeedbackRequest
    from askmesh.v1.review_pb2 import SubmitWorkRequest
    from askmesh_gateway.review.feedback import store_feedback
    from askmesh_gateway.review.service import Review
    from askmesh_gateway.review.store import ReviewStore

    askmesh(folder, "suggest", "--count", "3")
    askmesh(folder, "review", "add", "arguments.csv")
    store = ReviewStore(folder / "home" / "review.sqlite")
    correction = {"answers": ["Bram Marsh"], "verdict": "VERDICT_CORRECTED", "corrections": ["Ona Quill"]}
    store_feedback(store, SendFeedbackRequest(question="Who steers the Marl Swift?", **correction))
    work = SubmitWorkRequest(reviewer="ida", score={"warrant_id": 1, "points": 2})
    Review(Home(folder / "home"), store).submit_work(work)


def packed(file, folder):
    if file.name in ("linker.safetensors", "ranker.safetensors"):
        # Zeros keep the names and shapes, and compress to nothing.
        return save({name: np.zeros_like(array) for name, array in load_file(file).items()})
    # A path of the same length leaves SQLite's files whole.
    place = bytes(folder)
    return file.read_bytes().replace(place, b"/data".ljust(len(place), b"_"))


def main(archive):
    with tempfile.TemporaryDirectory() as name, tarfile.open(archive, "x:xz") as tar:
        folder = Path(name).resolve()
        store_data(folder)
        store_what_people_add(folder)
        for file in sorted(filter(Path.is_file, (folder / "home").rglob("*"))):
            content = packed(file, folder)
            entry = tarfile.TarInfo(str(file.relative_to(folder / "home")))
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    main(sys.argv[1])
