"""What the four graphs share: invented people, dates, and tables in and out of SQLite."""

import csv
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import product
from pathlib import Path
from random import Random

GIVEN = """Amara Anders Beatriz Callum Chiara Daniel Dmitri Elena Emeka Farah Felix Grace Hannah Hiroshi
Imogen Isaac Javier Joanna Karim Laura Leon Lucía Marcus Mei Nadia Niall Olivia Omar Paolo Priya Rachel
Ravi Samuel Sofia Tariq Thomas Ursula Victor Yasmin Zoë"""
FAMILY = """Abbott Adeyemi Almeida Andersson Banerjee Barlow Becker Bianchi Brennan Castillo Chaudhry Chen
Costa Dalton Delacroix Diallo Donnelly Dubois Eriksen Farrow Fernández Fischer Gallagher Goldberg Haddad
Hargreaves Hoffmann Ibrahim Ivanov Jansen Kaplan Keane Kowalski Kruger Larsen Lindqvist Lombardi Mackenzie
Marsh Mensah Moreau Müller Nakamura Navarro Nguyen Novak O'Connell Okafor Osei Papadakis Patel Pereira
Petrov Quinlan Rahman Reyes Romano Rosenthal Santos Sato Schneider Sinclair Sokolov Tanaka Thornton Underwood
Valdez Varga Walsh Whitaker Wójcik Yamamoto Yilmaz Young Zielinski"""


def people(rng: Random, count: int, given: str = GIVEN) -> list[tuple[str, str]]:
    """Distinct full names; given and family names repeat, as they do in life."""
    return rng.sample(list(product(given.split(), FAMILY.split())), count)


def day(rng: Random, first_year: int, last_year: int) -> str:
    start = date(first_year, 1, 1)
    return str(start + timedelta(rng.randrange((date(last_year + 1, 1, 1) - start).days)))


def records(text: str) -> list[list[str]]:
    """Rows separated by semicolons or lines, fields by commas."""
    return [row.strip().split(",") for row in text.replace(";", "\n").splitlines() if row.strip()]


def add_table(db: sqlite3.Connection, definition: str, rows: Iterable[Sequence[object]]) -> None:
    db.execute(f"CREATE TABLE {definition}")
    name = definition.partition("(")[0]
    for row in rows:
        db.execute(f"INSERT INTO {name} VALUES ({','.join('?' * len(row))})", row)


def write_csv(db: sqlite3.Connection, query: str, path: Path) -> None:
    rows = db.execute(query)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[column[0] for column in rows.description], *rows])
