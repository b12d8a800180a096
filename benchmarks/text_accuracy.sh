#!/usr/bin/env bash
# Prints the accuracy figures of docs/search.md: text_accuracy.sh DATA WORK
set -euo pipefail
data=$1 work=$2
mkdir -p "$work/aws"

index() {
    export ASKMESH_HOME=$work/homes/$1
    askmesh index "$2" >/dev/null
}

score() {
    echo "== $1"
    askmesh ask --json --source text --questions "$1" >"$work/replies.jsonl"
    python "$data/../tools/score.py" "$1" "$work/replies.jsonl"
}

index tv "$data/manuals/tv/manual.md"
score "$data/manuals/tv/test.jsonl"
tar xf "$data/manuals/aws/docs.tar.xz" -C "$work/aws"
index aws "$work/aws/docs"
score "$data/manuals/aws/test.jsonl"
for name in documents public-documents; do
    index $name "$data/../cases/$name/data"
    score "$data/../cases/$name/questions.jsonl"
done
index wikipedia "$data/wikipedia/articles.jsonl.gz"
score "$data/wikipedia/test.jsonl"
for name in qacc-test trec8 trec2004-test; do
    score "$data/snippets/$name.jsonl.gz"
done
