"""Whether to use a GPU, found out without importing torch on a machine that has none."""

import ctypes
import sys
from functools import cache
from importlib.util import find_spec

from askmesh.errors import BadInputError


def wants_gpu(device: str) -> bool:
    if device == "cuda" and not _has_gpu():
        raise BadInputError("--device cuda was asked for, but torch sees no GPU. Use --device auto or cpu.")
    return device != "cpu" and _has_gpu()


@cache
def _has_gpu() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    if not find_spec("torch"):
        return False
    import torch

    # Newer versions of torch hand some products to Triton, which needs a C compiler when it first runs.
    if compiled_on_use := getattr(torch.backends, "python_native", None):
        compiled_on_use.disable_dispatch_keys("CUDA")
    return torch.cuda.is_available()
