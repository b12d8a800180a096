"""The library that every askmesh process shares."""

import os

# These libraries report to their makers unless told otherwise before they load. Child processes inherit this.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="0")
