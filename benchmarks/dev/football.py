"""Two football leagues in Turtle, with subclasses, dates, and blank nodes for spells at a club."""

import sqlite3
from itertools import pairwise
from pathlib import Path
from random import Random

from invent import add_table, day, people, records
from pyoxigraph import RdfFormat, parse

CLUBS = """Ashford Rovers,The Millers,Mill Lane,Ashford,red
Brackwater United,The Otters,Weir Park,Brackwater,blue
Brackwater City,The Citizens,Corporation Ground,Brackwater,white
Calder Athletic,The Rams,High Fold,Calder,green
Dunhaven Town,The Mariners,Harbour Road,Dunhaven,blue;Eastmoor Wanderers,The Foxes,Heath Arena,Eastmoor,orange
Fenwick Albion,The Herons,Marsh Gate,Fenwick,white;Glenmorrow FC,The Stags,Castle Park,Glenmorrow,purple
Holloway Rangers,The Archers,Victoria Ground,Kingsport,green
Kingsport Harriers,The Hawks,Crown Stadium,Kingsport,red
Larkhill County,The Larks,Meadow Bank,Larkhill,yellow;Northwold Villa,The Wolves,Beacon Field,Northwold,black
Port Selby,The Dockers,Quayside Stadium,Selby,blue;Redcliffe Orient,The Robins,Foundry Lane,Redcliffe,red"""
GIVEN = """Aaron Adrián Bruno Carlos Connor Diego Dominik Emil Enzo Gabriel Hugo Idris Jamie João Jonas Kenji
Kofi Lars Luca Marco Mateo Milan Moussa Nico Oscar Pavel Rafael Ryan Sami Stefan Theo Tomás Yusuf"""
COUNTRIES = "England,England,Scotland,Spain,Brazil,France,Germany,Ghana,Japan,Argentina,Portugal,Senegal"
SPONSORS = ["Norvik Bank", "Pylon Energy", "Tandem Telecom", "Oakleaf Brewery", "Zenith Motors"]
SQUAD = ["Goalkeeper"] * 2 + ["Defender"] * 4 + ["Midfielder"] * 4 + ["Forward"] * 3
MANAGERS_PER_CLUB = 3

VIEWS = """
CREATE TEMP VIEW team AS SELECT c.*, city, capacity, opened, manager
    FROM club c JOIN stadium s ON s.name = ground JOIN tenure t ON t.club = c.name AND until IS NULL;
CREATE TEMP VIEW squad AS SELECT p.*, ground, city, league, manager, captain, sponsor
    FROM player p JOIN team t ON t.name = club;
CREATE TEMP VIEW spelling(name, other) AS SELECT name, nickname FROM club;
"""
ONTOLOGY = """
@prefix : <http://example.org/football/> .
@prefix fb: <http://example.org/football/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

fb:Person a rdfs:Class ; rdfs:label "person"@en .
fb:Player a rdfs:Class ; rdfs:label "player"@en ; rdfs:subClassOf fb:Person .
fb:Manager a rdfs:Class ; rdfs:label "manager"@en ; rdfs:subClassOf fb:Person .
fb:Goalkeeper a rdfs:Class ; rdfs:label "goalkeeper"@en ; rdfs:subClassOf fb:Player .
fb:Defender a rdfs:Class ; rdfs:label "defender"@en ; rdfs:subClassOf fb:Player .
fb:Midfielder a rdfs:Class ; rdfs:label "midfielder"@en ; rdfs:subClassOf fb:Player .
fb:Forward a rdfs:Class ; rdfs:label "forward"@en ; rdfs:subClassOf fb:Player .
fb:Club a rdfs:Class ; rdfs:label "football club"@en .
fb:ground rdfs:label "home ground"@en .
fb:caps rdfs:label "international caps"@en .
fb:squadNo rdfs:label "squad number"@en .
"""
# Fields are the table's columns: {x} is the value, {node[x]} the node that it names.
STATEMENTS = {
    "(SELECT city name FROM stadium GROUP BY 1)": "a fb:City",
    "(SELECT league name FROM club GROUP BY 1)": "a fb:League",
    "(SELECT country name FROM player UNION SELECT country FROM manager)": "a fb:Country",
    "(SELECT sponsor name FROM club GROUP BY 1)": "a fb:Company",
    "stadium": """a fb:Stadium ; fb:locatedIn {node[city]} ; fb:opened "{opened}"^^xsd:gYear ;
    fb:capacity {capacity}""",
    "team": """a fb:Club ; skos:altLabel "{nickname}"@en ; fb:ground {node[ground]} ;
    fb:kitColour "{colour}" ; fb:founded "{founded}"^^xsd:gYear ; fb:league {node[league]} ;
    fb:sponsor {node[sponsor]} ; fb:captain {node[captain]} ; fb:currentManager {node[manager]}""",
    "manager": 'a fb:Manager ; fb:birthDate "{born}"^^xsd:date ; fb:nationality {node[country]}',
    "player": """a fb:{position} ; fb:playsFor {node[club]} ; fb:squadNo {number} ;
    fb:birthDate "{born}"^^xsd:date ; fb:nationality {node[country]} ; fb:heightCm {height} ;
    fb:goals {goals} ; fb:caps {caps} ; fb:marketValue {value}""",
    "season": "a fb:Season ; fb:champion {node[champion]} ; fb:runnerUp {node[second]}",
}
SPELLS = {
    "SELECT club, manager, since, until FROM tenure": ("fb:managerSpell", "fb:manager"),
    "SELECT player, club, since, until FROM career": ("fb:careerStation", "fb:team"),
}


def spells(rng: Random, count: int, first_year: int) -> list[tuple[str, str | None]]:
    """Consecutive periods, of which the last has not ended."""
    starts = [day(rng, year, year) for year in sorted(rng.sample(range(first_year, 2025, 2), count))]
    return [*pairwise(starts), (starts[-1], None)]


def add_players(db: sqlite3.Connection, rng: Random, names: list[str], clubs: list[str]) -> None:
    players: list[tuple[object, ...]] = []
    careers: list[tuple[object, ...]] = []
    for n, name in enumerate(names):
        club, place = clubs[n // len(SQUAD)], n % len(SQUAD)
        born, country = day(rng, 1988, 2002), rng.choice(COUNTRIES.split(","))
        height, goals = round(rng.gauss(182, 7)), rng.randint(0, place**2) * (place > 1)
        caps, value = int(rng.expovariate(1 / 18)), rng.randint(4, 900) * 50000
        players.append((name, club, SQUAD[place], place + 1, born, country, height, goals, caps, value))
        teams = [*rng.sample([other for other in clubs if other != club], rng.randint(0, 2)), club]
        periods = spells(rng, len(teams), int(born[:4]) + 17)
        careers += [(name, team, *period) for team, period in zip(teams, periods, strict=True)]
    add_table(db, "player(name, club, position, number, born, country, height, goals, caps, value)", players)
    add_table(db, "career(player, club, since, until)", careers)


def fill(db: sqlite3.Connection, rng: Random) -> None:
    rows = records(CLUBS)
    clubs = [row[0] for row in rows]
    names = [" ".join(name) for name in people(rng, len(clubs) * (len(SQUAD) + MANAGERS_PER_CLUB), GIVEN)]
    players, managers = names[: len(clubs) * len(SQUAD)], names[len(clubs) * len(SQUAD) :]
    add_players(db, rng, players, clubs)
    add_table(
        db,
        "stadium(name, city, capacity, opened)",
        ((*row[2:4], rng.randint(60, 620) * 100, rng.randint(1890, 2015)) for row in rows),
    )
    add_table(
        db,
        "club(name, nickname, ground, colour, founded, league, sponsor, captain)",
        (
            (
                *row[:3],
                row[4],
                rng.randint(1865, 1960),
                "Premier Division" if n < 8 else "Northern League",
                rng.choice(SPONSORS),
                players[n * len(SQUAD) + rng.randrange(len(SQUAD))],
            )
            for n, row in enumerate(rows)
        ),
    )
    add_table(
        db,
        "manager(name, born, country)",
        ((name, day(rng, 1948, 1975), rng.choice(COUNTRIES.split(","))) for name in managers),
    )
    add_table(
        db,
        "tenure(club, manager, since, until)",
        (
            (club, managers[n * MANAGERS_PER_CLUB + turn], *period)
            for n, club in enumerate(clubs)
            for turn, period in enumerate(spells(rng, MANAGERS_PER_CLUB, 2004))
        ),
    )
    add_table(
        db,
        "season(name, champion, second)",
        ((f"{year} Founders Cup", *rng.sample(clubs[:9], 2)) for year in range(2010, 2025)),
    )


def export(db: sqlite3.Connection, folder: Path) -> None:
    cursor = db.cursor()
    cursor.row_factory = sqlite3.Row
    things = [
        (dict(row), statements)
        for table, statements in STATEMENTS.items()
        for row in cursor.execute(f"SELECT * FROM {table}")
    ]
    nodes = {row["name"]: f":e{n}" for n, (row, _) in enumerate(things, 1)}
    lines = [ONTOLOGY]
    for row, statements in things:
        said = statements.format(**row, node={column: nodes.get(value) for column, value in row.items()})
        lines.append(f'{nodes[row["name"]]} rdfs:label "{row["name"]}"@en ;\n    {said} .')
    for query, (link, role) in SPELLS.items():
        for owner, other, since, until in db.execute(query):
            end = f' ; fb:end "{until}"^^xsd:date' if until else ""
            lines.append(
                f'{nodes[owner]} {link} [ {role} {nodes[other]} ; fb:start "{since}"^^xsd:date{end} ] .'
            )
    turtle = "\n".join(lines).lstrip() + "\n"
    list(parse(turtle, RdfFormat.TURTLE))  # Raises on a syntax error.
    (folder / "football.ttl").write_text(turtle, encoding="utf-8")
