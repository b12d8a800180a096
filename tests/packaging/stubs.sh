#!/usr/bin/env bash
# The committed stubs match the protos, and load with the oldest grpcio and protobuf that we declare.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

make --silent stubs STUBS_OUT="$scratch"
diff --recursive --brief --exclude='__*' "$scratch/askmesh/v1" askmesh/v1 ||
    { echo "The stubs are out of date. Run make stubs." >&2; exit 1; }

oldest=$(sed -nE 's/^ *"(grpcio[a-z-]*|protobuf)>=([0-9.]+).*/\1==\2/p' pyproject.toml)
# shellcheck disable=SC2086
.venv/bin/pip install --quiet --disable-pip-version-check --no-deps --target "$scratch/oldest" $oldest
PYTHONPATH="$scratch/oldest" .venv/bin/python - "$scratch/oldest" <<'PYTHON'
import importlib, pkgutil, sys

import google.protobuf, grpc

import askmesh.client, askmesh.serving.server, askmesh.v1

for library in (grpc, google.protobuf):
    assert library.__file__.startswith(sys.argv[1]), library.__file__
for stub in pkgutil.iter_modules(askmesh.v1.__path__, "askmesh.v1."):
    importlib.import_module(stub.name)
print(f"The stubs are current, and load with grpcio {grpc.__version__} and protobuf {google.protobuf.__version__}.")
PYTHON
