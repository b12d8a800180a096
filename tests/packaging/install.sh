#!/usr/bin/env bash
# Installs the committed code as users do, without the dev dependencies and outside the checkout: from a
# wheel, then from a git URL. Then grpcurl, which knows nothing of askmesh, calls Ask by reflection.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; } || true; rm -rf "$scratch"' EXIT
cd "$scratch"
export ASKMESH_MODELS=${ASKMESH_MODELS:-${XDG_CACHE_HOME:-$HOME/.cache}/askmesh/models}
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1

if ! grpcurl=$(command -v grpcurl); then
    command -v micromamba >/dev/null || { echo "Install grpcurl, or micromamba to fetch it." >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$scratch/tools" --channel conda-forge grpcurl
    grpcurl=$scratch/tools/bin/grpcurl
fi

expect() {
    grep --quiet --fixed-strings -- "$1" <<<"$2" || { echo "Expected $1 in: $2" >&2; exit 1; }
}

askmesh() {
    XDG_CACHE_HOME=$scratch/cache "$scratch/$route/bin/askmesh" "$@"
}

git clone --quiet "$checkout" source
for route in wheel git; do
    "${PYTHON:-python3}" -m venv "$route"
    if [ "$route" = wheel ]; then
        wheel/bin/pip wheel --no-deps --wheel-dir dist ./source
        wheel/bin/pip install --constraint source/constraints.txt dist/askmesh-*.whl
    else
        git/bin/pip install --constraint source/constraints.txt "git+file://$checkout"
    fi
    "$route/bin/python" -c 'from importlib.util import find_spec; assert not any(map(find_spec, ["services", "gateway", "toolkit"]))'
    expect "Paris  " "$(askmesh ask --demo 'What is the capital of France?')"
    expect "Bell  " "$(askmesh ask --demo 'Who invented the telephone?')"
    expect "I don't know" "$(askmesh ask --demo 'What is the capital of Atlantis?')"
    echo "Installed from $route: the demo answers."
done

XDG_CACHE_HOME=$scratch/cache git/bin/askmesh serve --demo --port 0 --http-port 0 >serve.out &
server=$!
until address=$(grep --max-count 1 --only-matching '127.0.0.1:[0-9]*' serve.out); do
    kill -0 "$server"
    sleep 0.5
done
expect '"text": "Paris"' \
    "$("$grpcurl" -plaintext -d '{"question": "What is the capital of France?"}' "$address" askmesh.v1.Gateway/Ask)"
echo "grpcurl called Ask by reflection."
