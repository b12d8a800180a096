#!/usr/bin/env bash
# Prints the graph's and the merge's accuracy figures: accuracy.sh DATA WORK
set -euo pipefail
data=$1 work=$2 here=$(dirname "$0")
rm -rf "$work/homes" && mkdir -p "$work"

import() {
    export ASKMESH_HOME=$work/homes/$1
    askmesh import "$2" >/dev/null
}

score() {
    echo "== $*"
    askmesh ask --json --questions "$@" >"$work/replies.jsonl"
    python "$data/../tools/score.py" "$1" "$work/replies.jsonl"
}

import northwind "$data/northwind/tables"
score "$data/northwind/questions.jsonl" --source graph
import music "$data/music/music.ttl.gz"
score "$data/music/questions.jsonl" --source graph

import movies "$data/movies/graph.txt.gz"
score "$data/movies/test.jsonl.gz" --source graph
askmesh train "$data/movies/train.jsonl.gz"
score "$data/movies/test.jsonl.gz" --source graph

import geo "$data/geo/geography.sqlite"
askmesh train "$data/geo/train.jsonl"
score "$data/geo/test.jsonl" --source graph

import freebase "$data/freebase/graph.tsv.gz"
for questions in "$data"/freebase/{webquestions,webqsp}-test.jsonl; do
    score "$questions" --source graph --given-topics
    score "$questions" --source graph
done
python "$here/topics.py" "$questions" "$work/replies.jsonl"

askmesh index "$data/both/passages.jsonl.gz"
for source in graph text auto; do
    score "$data/both/test.jsonl" --source $source
done
