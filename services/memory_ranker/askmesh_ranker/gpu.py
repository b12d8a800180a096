"""Runs the question encoder and the ranking network in torch: on a GPU, as CUDA graphs."""

import threading
from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor

from askmesh.encoder import shared_encoder
from askmesh.serving import metrics
from askmesh.serving.logs import log
from askmesh.stages import Arrays, Runner, Stage, padded
from askmesh.weights import Weights
from askmesh_ranker.network import RankingNetwork
from askmesh_ranker.torch_encoder import TorchEncoder

_SHORTEST_AXIS = 16
_KEPT_GRAPHS = 256
# A process may capture one graph at a time, and two versions of the data each have a runner.
_GPU = threading.Lock()

_Layout = tuple[tuple[tuple[int, ...], torch.dtype], ...]
_Captured = tuple[torch.cuda.CUDAGraph, list[Tensor], Sequence[Tensor]]


def _bucket(length: int) -> int:
    return 1 << (length - 1).bit_length()


class TorchRunner:
    """Pads every axis to a power of two, so that few shapes occur."""

    def __init__(self, network: RankingNetwork | TorchEncoder, half: bool = False) -> None:
        self._network = network
        self._half = half

    def run(self, stage: Stage, batch: Sequence[Arrays]) -> list[Arrays]:
        if not batch:
            return []
        lengths = [
            {
                axis: length
                for axes, array in zip(stage.inputs.values(), item, strict=True)
                for axis, length in zip(axes, array.shape, strict=False)
            }
            for item in batch
        ]
        buckets = {axis: _bucket(max(_SHORTEST_AXIS, *(one[axis] for one in lengths))) for axis in lengths[0]}
        inputs = [
            padded(
                column, (_bucket(len(batch)), *map(buckets.__getitem__, axes), *column[0].shape[len(axes) :])
            )
            for axes, column in zip(stage.inputs.values(), zip(*batch, strict=True), strict=True)
        ]
        with torch.inference_mode():
            outputs = self._call(stage.name, list(map(torch.from_numpy, inputs)))
        return [
            tuple(
                output.numpy()[row][tuple(slice(own[axis]) for axis in axes)]
                for axes, output in zip(stage.outputs.values(), outputs, strict=True)
            )
            for row, own in enumerate(lengths)
        ]

    def _call(self, name: str, inputs: list[Tensor]) -> Sequence[Tensor]:
        with torch.autocast(inputs[0].device.type, torch.half, self._half, cache_enabled=False):
            outputs = getattr(self._network, name)(*inputs)
        return [output.float() if output.is_floating_point() else output for output in outputs]


class CudaRunner(TorchRunner):
    def __init__(self, network: RankingNetwork | TorchEncoder, half: bool = False) -> None:
        super().__init__(network, half)
        # The graphs share their memory, so one runs at a time and its outputs are copied out at once.
        self._pool = torch.cuda.graph_pool_handle()
        # Memory is shared only between captures on the same stream.
        self._stream = torch.cuda.Stream()
        self._captured: dict[tuple[str, _Layout], _Captured] = {}

    def _call(self, name: str, inputs: list[Tensor]) -> Sequence[Tensor]:
        key = name, tuple((one.shape, one.dtype) for one in inputs)
        with _GPU:
            if key not in self._captured:
                if len(self._captured) == _KEPT_GRAPHS:
                    # A pool is freed only with the last of its graphs.
                    self._captured, self._pool = {}, torch.cuda.graph_pool_handle()
                self._captured[key] = self._capture(*key)
            graph, held, outputs = self._captured[key]
            for target, source in zip(held, inputs, strict=True):
                target.copy_(source)
            graph.replay()
            return [output.cpu() for output in outputs]

    def _capture(self, name: str, layout: _Layout) -> _Captured:
        inputs = [torch.zeros(shape, dtype=dtype, device="cuda") for shape, dtype in layout]
        # The libraries set themselves up on a first run, which a capture does not allow.
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            super()._call(name, inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            return graph, inputs, super()._call(name, inputs)


class FallingBack:
    """Goes on with `fallback` for one call when memory runs out, and for good after any other failure."""

    def __init__(self, start: Callable[[], Runner], fallback: Runner) -> None:
        self._start = start
        self._fallback = fallback
        self._runner: Runner | None = None

    def run(self, stage: Stage, batch: Sequence[Arrays]) -> list[Arrays]:
        try:
            runner = self._runner = self._runner or self._start()
            return runner.run(stage, batch)
        except torch.OutOfMemoryError:
            log(
                "ranker",
                "gpu fallback",
                message="Out of memory, so this step is run on the CPU.",
                stage=stage.name,
            )
            self._runner = None  # Frees its graphs.
        except RuntimeError as error:
            log(
                "ranker",
                "gpu fallback",
                message="This model is run on the CPU from now on.",
                stage=stage.name,
                cause=str(error),
            )
            self._runner = self._fallback
        return self._fallback.run(stage, batch)


@cache
def encoder_on_gpu() -> Runner:
    return FallingBack(lambda: CudaRunner(TorchEncoder("cuda")), shared_encoder())


def network_on_gpu(weights: Weights, fallback: Runner) -> Runner:
    def start() -> Runner:
        network = RankingNetwork().eval()
        network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        metrics.GPU_MEMORY.labels("allocated").set_function(torch.cuda.memory_allocated)
        metrics.GPU_MEMORY.labels("reserved").set_function(torch.cuda.memory_reserved)
        metrics.GPU_MEMORY.labels("total").set(torch.cuda.mem_get_info()[1])
        return CudaRunner(network.cuda(), half=True)

    return FallingBack(start, fallback)
