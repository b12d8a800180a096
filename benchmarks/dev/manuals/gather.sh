#!/usr/bin/env bash
# Puts each development manual beside its questions: gather.sh FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
cp "$here"/*.txt "$here"/{washer,queue,town}.md .

fetch() {
    rm -rf "$1" && mkdir "$1"
    archive=$(npm pack --silent "$1@$2")
    tar xzf "$archive" -C "$1" --strip-components="$4" "package/$3"
    rm "$archive"
}

fetch npm 10.9.2 docs/output 3
fetch fastify 5.2.1 docs 2
fetch pino 9.6.0 docs 2
# These are copies of two other pages.
rm npm/configuring-npm/npm-{global,json}.html
