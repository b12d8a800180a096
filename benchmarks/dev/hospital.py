"""A hospital as a folder of CSV tables whose keys are undeclared and named unalike."""

import sqlite3
from pathlib import Path
from random import Random

from invent import add_table, day, people, records, write_csv

WARDS = "Nightingale,Seacole,Lister,Fleming,Jenner,Cavell,Barnard,Curie"
DIAGNOSES = """J18,Pneumonia,N;J45,Asthma,Y;E11,Type 2 diabetes,Y;I21,Heart attack,N;I50,Heart failure,Y
I63,Stroke,N;K35,Appendicitis,N;S72,Hip fracture,N;N39,Urinary tract infection,N;A41,Sepsis,N;G40,Epilepsy,Y
K80,Gallstones,N;G43,Migraine,Y;L03,Cellulitis,N;D50,Anaemia,Y;K50,Crohn's disease,Y"""
DRUGS = """Amoxicillin,antibiotic;Doxycycline,antibiotic;Gentamicin,antibiotic;Vancomycin,antibiotic
Morphine,analgesic;Paracetamol,analgesic;Codeine,analgesic;Fentanyl,analgesic;Warfarin,anticoagulant
Heparin,anticoagulant;Apixaban,anticoagulant;Metformin,antidiabetic;Insulin glargine,antidiabetic
Prednisolone,steroid;Dexamethasone,steroid;Furosemide,diuretic;Diazepam,sedative;Midazolam,sedative"""
CONTROLLED = {"Morphine", "Codeine", "Fentanyl", "Diazepam", "Midazolam"}
MAKERS = ["Halden Pharma", "Corvus Labs", "Medivane", "Northgate Generics", "Orrin & Blake"]
INSURERS = """Bluebell Health,Leeds;Anchor Mutual,Bristol;Vitalis,London;Keystone Assurance,Glasgow
Pennine Care Plan,Sheffield"""
TOWNS = "Ashby,Brookfield,Castleford,Dunmore,Elmstead,Foxton,Glenridge,Harlow,Kirkwall,Marlow"
SPECIALTIES = ["Cardiology", "Neurology", "Orthopaedics", "General Surgery", "Respiratory Medicine"]
JOBS = ["Medical Director", *["Consultant"] * 5, *["Registrar"] * 10, *["Charge Nurse"] * 8]
JOBS += ["Staff Nurse"] * 18 + ["Pharmacist"] * 3 + ["Porter"] * 3
DOCTORS, CHARGE_NURSES = range(502, 517), range(517, 525)
PATIENTS, ADMISSIONS = 180, 320

VIEWS = """
CREATE TEMP VIEW named AS SELECT *, forename || ' ' || surname name FROM staff;
CREATE TEMP VIEW worker AS SELECT s.*, b.name boss, ward_name ward, floor
    FROM named s LEFT JOIN named b ON b.staff_no = s.supervisor JOIN wards ON ward_id = s.based_at;
CREATE TEMP VIEW ward AS SELECT w.*, name nurse FROM wards w JOIN named ON staff_no = in_charge;
CREATE TEMP VIEW patient AS SELECT p.*, patient_name name, company insurer, hq
    FROM patients p LEFT JOIN insurers ON insurer_id = covered_by;
CREATE TEMP VIEW stay AS SELECT a.*, p.*, s.name doctor, boss, specialty, ward_name, description illness
    FROM admissions a JOIN patient p ON mrn = pt JOIN worker s ON staff_no = attending
    JOIN wards ON ward_id = a.ward JOIN diagnoses ON icd10 = dx;
CREATE TEMP VIEW given AS SELECT * FROM prescriptions JOIN stay ON adm_no = admission
    JOIN drugs ON drug_id = med;
CREATE TEMP VIEW spelling(name, other) AS SELECT description, icd10 FROM diagnoses
    UNION SELECT 'admission ' || adm_no, adm_no FROM admissions;
"""


def flag(rng: Random, share: float) -> str:
    return "Y" if rng.random() < share else "N"


def employee(rng: Random, number: int, job: str) -> tuple[object, ...]:
    """Specialty, supervisor, ward and pay, which all depend on the job."""
    ward = number % 8
    specialty, supervisor, pay = {
        "Medical Director": (None, None, 170),
        "Consultant": (SPECIALTIES[number % 5], 501, 110),
        "Registrar": (SPECIALTIES[number % 5], DOCTORS[(number - DOCTORS[0]) % 5], 55),
        "Charge Nurse": (None, 501, 42),
        "Pharmacist": (None, 501, 45),
    }.get(job, (None, CHARGE_NURSES[(number - CHARGE_NURSES[0]) % 8], 24))
    return specialty, supervisor, f"W{ward + 1}", pay * 1000 + rng.randint(0, 300) * 50


def fill(db: sqlite3.Connection, rng: Random) -> None:
    names = people(rng, len(JOBS) + PATIENTS)
    diagnoses, drugs = records(DIAGNOSES), records(DRUGS)
    add_table(db, "diagnoses(icd10, description, chronic)", diagnoses)
    add_table(db, "insurers(insurer_id, company, hq)", ((n, *r) for n, r in enumerate(records(INSURERS), 1)))
    add_table(
        db,
        "wards(ward_id, ward_name, floor INT, beds INT, is_icu, ext, in_charge)",
        (
            (f"W{n + 1}", name, n // 2 + 1, beds, int(beds < 16), rng.randint(2100, 2999), nurse)
            for n, (name, beds, nurse) in enumerate(
                zip(
                    WARDS.split(","),
                    [28, 24, 10, 32, 18, 22, 12, 26],
                    sorted(CHARGE_NURSES, key=lambda number: number % 8),
                    strict=True,
                )
            )
        ),
    )
    add_table(
        db,
        "staff(staff_no, forename, surname, job, specialty, supervisor, based_at, pay, start_dt, part_time)",
        (
            (n, *name, job, *employee(rng, n, job), day(rng, 1998, 2022), flag(rng, 0.25))
            for n, (name, job) in enumerate(zip(names, JOBS, strict=False), 501)
        ),
    )
    patients = [f"P{n}" for n in rng.sample(range(10000, 99999), PATIENTS)]
    add_table(
        db,
        "patients(mrn, patient_name, dob, blood_grp, town, wt_kg, smoker, allergy, covered_by)",
        (
            (
                mrn,
                " ".join(name),
                day(rng, 1932, 2005),
                rng.choices(["O+", "A+", "B+", "O-", "A-", "AB+"], [9, 8, 3, 2, 2, 1])[0],
                rng.choice(TOWNS.split(",")),
                round(rng.triangular(42, 135, 72), 1),
                flag(rng, 0.2),
                rng.choices([None, "penicillin", "latex", "peanuts", "shellfish"], [20, 2, 1, 1, 1])[0],
                rng.choice([1, 1, 2, 3, 4, 5, None]),
            )
            for mrn, name in zip(patients, names[len(JOBS) :], strict=True)
        ),
    )
    admissions = range(7001, 7001 + ADMISSIONS)
    add_table(
        db,
        "admissions(adm_no, pt, attending, ward, dx, admit_dt, los_days, total_chg, emergency)",
        (
            (
                n,
                rng.choice(patients),
                rng.choice(DOCTORS),
                f"W{rng.randint(1, 8)}",
                rng.choice(diagnoses)[0],
                admitted,
                days,
                days * rng.randint(400, 900) + rng.randint(200, 3000),
                flag(rng, 0.4),
            )
            for n, admitted in zip(admissions, sorted(day(rng, 2023, 2025) for _ in admissions), strict=True)
            for days in [1 + int(rng.expovariate(1 / 6))]
        ),
    )
    add_table(
        db,
        "drugs(drug_id, drug_name, drug_class, manufacturer, unit_cost, controlled)",
        (
            (n, name, kind, rng.choice(MAKERS), rng.randint(10, 4000) / 100, int(name in CONTROLLED))
            for n, (name, kind) in enumerate(drugs, 1)
        ),
    )
    add_table(
        db,
        "prescriptions(admission, med, dose_mg)",
        (
            (n, drug, rng.choice([5, 10, 20, 40, 100, 250, 500]))
            for n in admissions
            for drug in rng.sample(range(1, len(drugs) + 1), rng.randint(1, 2))
        ),
    )


def export(db: sqlite3.Connection, folder: Path) -> None:
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        write_csv(db, f"SELECT * FROM {table}", folder / f"{table}.csv")
