"""Builds a folder that runs benchmarks/gpu_check.py on a machine with Python, torch and no network."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import graph_folders
from askmesh.home import Home
from askmesh.models.encoder import MINILM, MINILM_GRAPH
from askmesh.models.pretrained import model_cache
from askmesh.questions import read_questions
from askmesh_cli.demo_home import demo_home
from askmesh_teach.corpora.generated.generator import generate
from askmesh_teach.corpora.generated.phrasebook import Phrasebook

ROOT = Path(__file__).parent.parent
QUESTIONS = 1024
# Of the services' packages, those that only web QA and downloads need.
LEFT_OUT = ("httpx", "huggingface-hub", "py-rattler", "spacy")
RUN = """#!/bin/sh
here=$(cd "$(dirname "$0")" && pwd)
export PYTHONPATH="$here/libraries" ASKMESH_MODELS="$here/models" OPENBLAS_NUM_THREADS=1
exec "${PYTHON:-python3}" "$here/gpu_check.py" "$here/home" "$here/questions.jsonl"
"""


def add_code(bundle: Path, python: str) -> None:
    lists = (ROOT / "deploy" / f"{name}-requirements.txt" for name in ("gateway", "service"))
    lines = [line for path in lists for line in path.read_text().splitlines()]
    libraries = [line for line in lines if line and not line.startswith(("#", *LEFT_OUT))]
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", bundle / "libraries"]
    subprocess.run([*install, "--python-version", python, "--only-binary=:all:", *libraries], check=True)
    shutil.rmtree(bundle / "libraries" / "bin")
    subprocess.run([*install, "--no-deps", ROOT], check=True)
    for name in ("gpu_check.py", "traffic.py", "measuring.py"):
        shutil.copy(ROOT / "benchmarks" / name, bundle)
    (bundle / "run.sh").write_text(RUN)


def add_data(bundle: Path, home: Path, questions: Path | None) -> None:
    for name in (MINILM_GRAPH, "tokenizer.json"):
        copy = bundle / "models" / MINILM.file(name).relative_to(model_cache())
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(MINILM.file(name), copy)
    shutil.copytree(home, bundle / "home")
    if questions:
        texts = [one.question for one in read_questions(questions, labels=False)[:QUESTIONS]]
    else:
        graph = LocalGraph(graph_folders(Home(home).current())[0])
        texts = [one.text for one in generate(graph, Phrasebook(graph), QUESTIONS, seed=1)]
    (bundle / "questions.jsonl").write_text("".join(json.dumps({"question": text}) + "\n" for text in texts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--home", type=Path, help="a data folder; the demo's by default")
    parser.add_argument("--questions", type=Path, help="a question file; generated ones by default")
    parser.add_argument(
        "--python", default="{}.{}".format(*sys.version_info), help="the other machine's version"
    )
    options = parser.parse_args()
    options.bundle.mkdir(parents=True)
    add_data(options.bundle, options.home or demo_home(), options.questions)
    add_code(options.bundle, options.python)
