"""A university as a SQLite database with declared keys and link tables that carry values."""

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

from invent import add_table, day, people, records

BUILDINGS = "Ashworth Hall,Faraday Building,Old Library,Lovelace Centre,Kingsley House,Riverside Labs"
# Within a department, a course's prerequisites come before it.
DEPARTMENTS = """Computer Science,CS,Intro to Programming,Data Structures,Databases,Compilers,Machine Learning
Mathematics,MATH,Calculus I,Calculus II,Linear Algebra,Number Theory,Topology
Physics,PHYS,Classical Mechanics,Electromagnetism,Thermodynamics,Quantum Mechanics,Astrophysics
Biology,BIO,Cell Biology,Genetics,Ecology,Microbiology,Immunology
History,HIST,The Ancient World,Medieval Europe,The French Revolution,The Cold War
Economics,ECON,Microeconomics,Macroeconomics,Econometrics,Game Theory,International Trade
Philosophy,PHIL,Formal Logic,Ethics,Philosophy of Mind,Metaphysics
English,ENG,Academic Writing,Shakespeare,The Victorian Novel,Modern Poetry
Chemistry,CHEM,General Chemistry,Organic Chemistry,Spectroscopy"""
SOCIETIES = "Chess Club,Debating Union,Film Society,Rowing Club,Chamber Choir,Robotics Team,Hiking Club"
COUNTRIES = "Ireland,Canada,India,Nigeria,Germany,Brazil,China,Spain,Kenya,Poland,Vietnam,Norway"
RANKS = ["Professor", "Associate Professor", "Assistant Professor", "Lecturer"]
INSTRUCTORS, STUDENTS = 36, 220

VIEWS = """
CREATE TEMP VIEW prof AS SELECT i.*, fname || ' ' || lname name, d.name dept, b.name building
    FROM instructor i JOIN department d USING (dept_id) JOIN building b USING (bldg_id);
CREATE TEMP VIEW dept AS SELECT d.*, p.name chair, building
    FROM department d JOIN prof p ON p.instr_id = chair_id;
CREATE TEMP VIEW stud AS SELECT s.*, full_name name, d.name major, p.name advisor
    FROM student s JOIN department d ON d.dept_id = major_id JOIN prof p ON p.instr_id = advisor_id;
CREATE TEMP VIEW class AS SELECT c.*, p.name teacher, dept, building
    FROM course c JOIN prof p USING (instr_id);
CREATE TEMP VIEW takes AS SELECT * FROM enrollment JOIN stud USING (student_id) JOIN class USING (course_id);
CREATE TEMP VIEW needs AS SELECT c.title, p.title prior, p.teacher
    FROM prereq JOIN course c USING (course_id) JOIN class p ON p.course_id = requires_id;
CREATE TEMP VIEW member AS SELECT s.*, c.name club, role
    FROM membership JOIN stud s USING (student_id) JOIN society c USING (society_id);
CREATE TEMP VIEW spelling(name, other) AS SELECT title, code FROM course
    UNION SELECT name, abbr FROM department;
"""


def add_staff(db: sqlite3.Connection, rng: Random, names: list[tuple[str, str]]) -> None:
    departments = records(DEPARTMENTS)
    add_table(
        db,
        "building(bldg_id INTEGER PRIMARY KEY, name TEXT, yr_built INT, floors INT)",
        (
            (n, name, rng.randint(1880, 2018), rng.randint(2, 9))
            for n, name in enumerate(BUILDINGS.split(","), 1)
        ),
    )
    add_table(
        db,
        """department(dept_id INTEGER PRIMARY KEY, name TEXT, abbr TEXT, budget INT,
        bldg_id INT REFERENCES building, chair_id INT REFERENCES instructor)""",
        ((n, *row[:2], rng.randint(400, 4000) * 1000, n % 6 + 1, n) for n, row in enumerate(departments, 1)),
    )
    add_table(
        db,
        """instructor(instr_id INTEGER PRIMARY KEY, fname TEXT, lname TEXT, rank TEXT, salary INT,
        hire_date DATE, office TEXT, email TEXT, tenured BOOLEAN, dept_id INT REFERENCES department)""",
        (
            (
                n + 1,
                given,
                family,
                RANKS[0] if n < len(departments) else rng.choice(RANKS),
                rng.randint(480, 1500) * 100,
                day(rng, 1992, 2023),
                f"{rng.choice('ABCD')}{rng.randint(100, 420)}",
                f"{given[0].lower()}{1001 + 37 * n}@wexcombe.example",
                rng.random() < 0.5,
                n % len(departments) + 1 if n < 27 else rng.randint(1, 5),
            )
            for n, (given, family) in enumerate(names)
        ),
    )


def colleague(db: sqlite3.Connection, rng: Random, department: int) -> object:
    staff = db.execute("SELECT instr_id FROM instructor WHERE dept_id = ?", [department]).fetchall()
    return rng.choice(staff)[0]


def add_courses(db: sqlite3.Connection, rng: Random) -> int:
    courses: list[tuple[object, ...]] = []
    prerequisites: list[tuple[int, int]] = []
    for department, (_, prefix, *titles) in enumerate(records(DEPARTMENTS), 1):
        for level, title in enumerate(titles):
            n = len(courses) + 1
            code = f"{prefix}{101 + 70 * level}"
            teacher = colleague(db, rng, department)
            courses.append((n, code, title, rng.randint(2, 6), rng.randint(30, 240), department, teacher))
            prerequisites += [(n, k) for k in rng.sample(range(n - level, n), min(level, rng.randint(1, 2)))]
    add_table(
        db,
        """course(course_id INTEGER PRIMARY KEY, code TEXT, title TEXT, credits INT, max_enrol INT,
        dept_id INT REFERENCES department, instr_id INT REFERENCES instructor)""",
        courses,
    )
    add_table(
        db,
        """prereq(course_id INT REFERENCES course, requires_id INT REFERENCES course,
        PRIMARY KEY (course_id, requires_id))""",
        prerequisites,
    )
    return len(courses)


def fill(db: sqlite3.Connection, rng: Random) -> None:
    names = people(rng, INSTRUCTORS + STUDENTS)
    add_staff(db, rng, names[:INSTRUCTORS])
    courses = add_courses(db, rng)
    students = range(1, STUDENTS + 1)
    add_table(
        db,
        """student(student_id INTEGER PRIMARY KEY, full_name TEXT, dob DATE, home_country TEXT, gpa REAL,
        entry_yr INT, major_id INT REFERENCES department, advisor_id INT REFERENCES instructor)""",
        (
            (
                n,
                " ".join(name),
                day(rng, 1998, 2004),
                rng.choice(COUNTRIES.split(",")),
                round(rng.triangular(1.8, 4, 3.2), 2),
                rng.randint(2021, 2024),
                major,
                colleague(db, rng, major),
            )
            for n, name in enumerate(names[INSTRUCTORS:], 1)
            for major in [rng.randint(1, len(records(DEPARTMENTS)))]
        ),
    )
    add_table(
        db,
        """enrollment(student_id INT REFERENCES student, course_id INT REFERENCES course, term TEXT,
        mark INT, PRIMARY KEY (student_id, course_id))""",
        (
            (n, course, rng.choice(["Fall 2024", "Spring 2025"]), rng.randint(35, 99))
            for n in students
            for course in rng.sample(range(1, courses + 1), rng.randint(2, 5))
        ),
    )
    societies = list(enumerate(SOCIETIES.split(","), 1))
    add_table(
        db,
        "society(society_id INTEGER PRIMARY KEY, name TEXT, founded INT, annual_fee INT)",
        ((n, name, rng.randint(1900, 2020), rng.randint(5, 120)) for n, name in societies),
    )
    add_table(
        db,
        """membership(student_id INT REFERENCES student, society_id INT REFERENCES society, role TEXT,
        PRIMARY KEY (student_id, society_id))""",
        (
            (student, n, ["president", "treasurer", "member"][min(place, 2)])
            for n, _ in societies
            for place, student in enumerate(rng.sample(students, rng.randint(6, 24)))
        ),
    )


def export(db: sqlite3.Connection, folder: Path) -> None:
    db.commit()
    with closing(sqlite3.connect(folder / "university.db")) as copy:
        db.backup(copy)
