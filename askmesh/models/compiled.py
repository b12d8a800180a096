"""Runs a network's signatures on the CPU, from the ONNX graphs that `make networks` traces."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from askmesh.models.signatures import Arrays, Signature, stacked
from askmesh.models.weights import Weights

# What the graphs call their weights, which lie end to end in the order of their names.
PACKED = "weights"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def one_thread() -> onnxruntime.SessionOptions:
    """A question is too short to share between threads; callers use cores by running side by side."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return options


def cpu_session(graph: Path | bytes, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class CompiledRunner:
    """The graphs hold no weights, so the same ones serve the shipped weights and the adapted."""

    def __init__(self, folder: Path, signatures: Iterable[Signature], weights: Weights) -> None:
        self._packed = np.concatenate([weights[name].ravel() for name in sorted(weights)]).view(np.uint8)
        options = one_thread()
        options.add_external_initializers_from_files_in_memory([PACKED], [self._packed], [len(self._packed)])
        # Shapes change with every call, so a plan for the last one's memory is wasted.
        options.enable_mem_pattern = False
        self._sessions = {
            signature.name: cpu_session(folder / f"{signature.name}.onnx", options)
            for signature in signatures
        }

    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        # One by one: on a CPU, padding costs more than batching saves.
        session = self._sessions[signature.name]
        feeds = (
            {name: stacked([one]) for name, one in zip(signature.inputs, item, strict=True)} for item in batch
        )
        return [tuple(output[0] for output in session.run(None, feed)) for feed in feeds]
