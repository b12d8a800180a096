"""A route network as a Gremlin CSV export. Places and aircraft types are real; the figures are not."""

import sqlite3
from itertools import combinations
from math import acos, cos, radians, sin
from pathlib import Path
from random import Random

from invent import add_table, records, write_csv

COUNTRIES = """United Kingdom,UK,Europe,pound sterling;France,FR,Europe,euro;Germany,DE,Europe,euro
Spain,ES,Europe,euro;Italy,IT,Europe,euro;Norway,NO,Europe,krone;Portugal,PT,Europe,euro
Iceland,IS,Europe,króna;United States,US,North America,US dollar;Canada,CA,North America,Canadian dollar
Mexico,MX,North America,peso;Brazil,BR,South America,real;Peru,PE,South America,sol;Japan,JP,Asia,yen
India,IN,Asia,rupee;Thailand,TH,Asia,baht;Kenya,KE,Africa,shilling;South Africa,ZA,Africa,rand
Australia,AU,Oceania,Australian dollar;New Zealand,NZ,Oceania,New Zealand dollar"""
AIRPORTS = """London Heathrow,LHR,London,UK,51.5,-0.5;London Gatwick,LGW,London,UK,51.1,-0.2
Manchester Airport,MAN,Manchester,UK,53.4,-2.3;Edinburgh Airport,EDI,Edinburgh,UK,56,-3.4
Paris Charles de Gaulle,CDG,Paris,FR,49,2.5;Paris Orly,ORY,Paris,FR,48.7,2.4
Nice Côte d'Azur,NCE,Nice,FR,43.7,7.2;Frankfurt am Main,FRA,Frankfurt,DE,50,8.6
Munich International Airport,MUC,Munich,DE,48.4,11.8;Berlin Brandenburg,BER,Berlin,DE,52.4,13.5
Madrid Barajas,MAD,Madrid,ES,40.5,-3.6;Barcelona El Prat,BCN,Barcelona,ES,41.3,2.1
Málaga Airport,AGP,Málaga,ES,36.7,-4.5;Rome Fiumicino,FCO,Rome,IT,41.8,12.2
Milan Malpensa,MXP,Milan,IT,45.6,8.7;Venice Marco Polo,VCE,Venice,IT,45.5,12.4
Oslo Gardermoen,OSL,Oslo,NO,60.2,11.1;Bergen Flesland,BGO,Bergen,NO,60.3,5.2
Humberto Delgado Airport,LIS,Lisbon,PT,38.8,-9.1;Keflavik International Airport,KEF,Reykjavik,IS,64,-22.6
John F. Kennedy International Airport,JFK,New York,US,40.6,-73.8;LaGuardia Airport,LGA,New York,US,40.8,-73.9
Chicago O'Hare,ORD,Chicago,US,42,-87.9;Denver International Airport,DEN,Denver,US,39.9,-104.7
Seattle-Tacoma,SEA,Seattle,US,47.4,-122.3;Boston Logan,BOS,Boston,US,42.4,-71
Austin Bergstrom,AUS,Austin,US,30.2,-97.7;Toronto Pearson,YYZ,Toronto,CA,43.7,-79.6
Vancouver International Airport,YVR,Vancouver,CA,49.2,-123.2;Cancún Airport,CUN,Cancún,MX,21,-86.9
Benito Juárez International Airport,MEX,Mexico City,MX,19.4,-99.1
São Paulo Guarulhos,GRU,São Paulo,BR,-23.4,-46.5;Rio Galeão,GIG,Rio de Janeiro,BR,-22.8,-43.2
Jorge Chávez International Airport,LIM,Lima,PE,-12,-77.1;Tokyo Haneda,HND,Tokyo,JP,35.6,139.8
Tokyo Narita,NRT,Tokyo,JP,35.8,140.4;Kansai International Airport,KIX,Osaka,JP,34.4,135.2
Indira Gandhi International Airport,DEL,Delhi,IN,28.6,77.1;Kempegowda Airport,BLR,Bangalore,IN,13.2,77.7
Suvarnabhumi Airport,BKK,Bangkok,TH,13.7,100.7;Phuket Airport,HKT,Phuket,TH,8.1,98.3
Jomo Kenyatta International Airport,NBO,Nairobi,KE,-1.3,36.9;O. R. Tambo Airport,JNB,Johannesburg,ZA,-26,28.2
Cape Town International Airport,CPT,Cape Town,ZA,-34,18.6;Sydney Kingsford Smith,SYD,Sydney,AU,-33.9,151.2
Melbourne Tullamarine,MEL,Melbourne,AU,-37.7,144.8;Perth Airport,PER,Perth,AU,-31.9,116
Auckland Airport,AKL,Auckland,NZ,-37,174.8"""
AIRLINES = """Albion Airways,AW7,LHR;Thistle Air,TH2,EDI;Azur Express,AZ4,NCE;Rheinflug,RF3,FRA
Sol Iberica,SB5,MAD;Volare Veneto,VV1,VCE;Fjordline Air,FJ8,OSL;Puffin Air,PF6,KEF;Liberty Jet,LJ2,JFK
Rocky Mountain Connect,RM9,DEN;Maple Wings,MW3,YYZ;Tucano Linhas Aéreas,TC4,GRU;Sakura Airlines,SK7,HND
Monsoon Air,MN5,DEL;Savanna Airways,SV8,NBO;Southern Cross Airlines,SC1,SYD;Redtail,RT6,LGW
Lakeshore Airlines,LK4,ORD"""
AIRCRAFT = """A220-300,Airbus,140,6300,2;A320neo,Airbus,180,6500,2;A330-900,Airbus,287,13300,2
A350-1000,Airbus,369,16100,2;A380,Airbus,555,14800,4;737-800,Boeing,189,5400,2;747-8,Boeing,467,14300,4
777-300ER,Boeing,396,13600,2;787 Dreamliner,Boeing,296,14000,2;E195,Embraer,124,4200,2
CRJ900,Bombardier,90,2900,2;Dash 8,De Havilland,78,2000,2"""
EARTH_RADIUS_KM = 6371

VIEWS = """
CREATE TEMP VIEW port AS SELECT a.*, c.name country, continent, currency
    FROM airport a JOIN country c ON c.code = a.cc;
CREATE TEMP VIEW carrier AS SELECT l.*, p.name hub_name, city, country, continent, currency
    FROM airline l JOIN port p ON p.code = l.hub;
CREATE TEMP VIEW flight AS SELECT src, dist, p.* FROM route JOIN port p ON p.code = dst;
CREATE TEMP VIEW service AS SELECT airline, p.* FROM serves JOIN port p ON p.code = airport;
CREATE TEMP VIEW planes AS SELECT * FROM fleet JOIN aircraft USING (model);
CREATE TEMP VIEW spelling(name, other) AS SELECT name, code FROM airport
    UNION SELECT model, mfr || ' ' || model FROM aircraft;
"""
# Gremlin ids are opaque, so that no name can be read off an id.
IDS = """CREATE TEMP VIEW id AS SELECT code key, 100 + rowid n FROM airport
    UNION SELECT name, 200 + rowid FROM country UNION SELECT name, 300 + rowid FROM airline
    UNION SELECT model, 400 + rowid FROM aircraft
    UNION SELECT continent, 500 + min(rowid) FROM country GROUP BY continent"""
VERTICES = {
    "airport": """code "code:string", name "desc:string", city "city:string", runways "runways:int",
        elev "elev:int", pax "annual_pax:int", opened "opened:int" FROM airport JOIN id ON key = code""",
    "country": """code "code:string", name "desc:string", currency "currency:string"
        FROM country JOIN id ON key = name""",
    "continent": 'key "desc:string" FROM id WHERE key IN (SELECT continent FROM country)',
    "airline": """name "name:string", code "code:string", founded "founded:int", alliance "alliance:string",
        staff "employees:int", iif(low_cost, 'true', 'false') "lowCost:bool"
        FROM airline JOIN id ON key = name""",
    "aircraft": """model "model:string", mfr "mfr:string", seats "seats:int", range_km "range_km:int",
        engines "engines:int" FROM aircraft JOIN id ON key = model""",
}
EDGES = """WITH edge(a, b, label, dist, qty) AS (
    SELECT src, dst, 'route', dist, NULL FROM route
    UNION ALL SELECT country, code, 'contains', NULL, NULL FROM port
    UNION ALL SELECT continent, name, 'contains', NULL, NULL FROM country
    UNION ALL SELECT name, hub, 'hub', NULL, NULL FROM airline
    UNION ALL SELECT name, country, 'basedIn', NULL, NULL FROM carrier
    UNION ALL SELECT airline, airport, 'serves', NULL, NULL FROM serves
    UNION ALL SELECT airline, model, 'operates', NULL, qty FROM fleet)
SELECT 1000 + row_number() OVER (ORDER BY label, s.n, t.n) "~id", s.n "~from", t.n "~to", label "~label",
    dist "dist:int", qty "qty:int" FROM edge JOIN id s ON s.key = a JOIN id t ON t.key = b"""


def distance(a: list[str], b: list[str]) -> int:
    lat_a, lon_a, lat_b, lon_b = (radians(float(degrees)) for degrees in a[4:] + b[4:])
    angle = acos(sin(lat_a) * sin(lat_b) + cos(lat_a) * cos(lat_b) * cos(lon_a - lon_b))
    return round(EARTH_RADIUS_KM * angle)


def fill(db: sqlite3.Connection, rng: Random) -> None:
    airports, airlines, aircraft = records(AIRPORTS), records(AIRLINES), records(AIRCRAFT)
    add_table(db, "country(name, code, continent, currency)", records(COUNTRIES))
    add_table(db, "aircraft(model, mfr, seats INT, range_km INT, engines INT)", aircraft)
    add_table(
        db,
        "airport(name, code, city, cc, runways INT, elev INT, pax INT, opened INT)",
        (
            [
                *airport[:4],
                7 if airport[1] == "ORD" else rng.randint(1, 4),
                rng.randint(3, 1700),
                rng.randint(3000, 80000) * 1000,
                rng.randint(1920, 2006),
            ]
            for airport in airports
        ),
    )
    alliances = ["Meridian", "SkyBridge", "Polaris", None]
    add_table(
        db,
        "airline(name, code, hub, founded INT, alliance, staff INT, low_cost INT)",
        (
            [*airline, year, alliances[n % 4], rng.randint(40, 3000) * 10, rng.random() < 0.35]
            for n, (airline, year) in enumerate(zip(airlines, rng.sample(range(1925, 2018), 18), strict=True))
        ),
    )
    routes = [
        (start[1], end[1], km)
        for a, b in combinations(airports, 2)
        if (km := distance(a, b)) > 200 and rng.random() < (0.3 if km < 3000 else 0.12 * (km < 13000))
        for start, end in ((a, b), (b, a))
    ]
    add_table(db, "route(src, dst, dist INT)", routes)
    add_table(
        db,
        "serves(airline, airport)",
        (
            (name, code)
            for name, _, hub in airlines
            for code in [hub, *(dst for src, dst, _ in routes if src == hub and rng.random() < 0.8)]
        ),
    )
    add_table(
        db,
        "fleet(airline, model, qty INT)",
        (
            (airline[0], plane[0], rng.randint(2, 60))
            for airline in airlines
            for plane in rng.sample(aircraft, rng.randint(1, 4))
        ),
    )


def export(db: sqlite3.Connection, folder: Path) -> None:
    db.execute(IDS)
    for label, columns in VERTICES.items():
        write_csv(db, f"""SELECT n "~id", '{label}' "~label", {columns}""", folder / f"nodes-{label}.csv")
    write_csv(db, EDGES, folder / "edges.csv")
