"""Runs the question encoder and the ranking network in torch: on a GPU, as CUDA graphs."""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial

import torch
from torch import Tensor, nn

from askmesh.models.encoder import shared_encoder
from askmesh.models.fallback import OnGpu
from askmesh.models.signatures import Arrays, Runner, Signature
from askmesh.models.weights import Weights
from askmesh.serving import metrics
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.packing import Batch, Layout, unpacked
from askmesh_ranker.model.torch_encoder import TorchEncoder

_ITEMS_AT_ONCE = 64
_KEPT_GRAPHS = 1024
_FIRST_BUFFER_BYTES = 2**25

_Compute = Callable[[Tensor], list[Tensor]]


class TorchRunner:
    """Runs on the CPU what CudaRunner runs on a GPU."""

    def __init__(self, network: nn.Module | TorchEncoder) -> None:
        self._network = network

    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        # Items of like size go together, to save work on padding. A signature's last input varies the most.
        order = sorted(range(len(batch)), key=lambda place: len(batch[place][-1]))
        parts = [
            Batch(signature, [batch[place] for place in order[first : first + _ITEMS_AT_ONCE]])
            for first in range(0, len(batch), _ITEMS_AT_ONCE)
        ]
        results = [
            item
            for part, outputs in zip(parts, self._outputs(signature.name, parts), strict=True)
            for item in part.unpadded([output.numpy() for output in outputs])
        ]
        by_place = dict(zip(order, results, strict=True))
        return [by_place[place] for place in range(len(batch))]

    def _outputs(self, name: str, parts: list[Batch]) -> list[list[Tensor]]:
        return [self._compute(name, part.layout, part.packed(pinned=False)) for part in parts]

    def _compute(self, name: str, layout: Layout, buffer: Tensor) -> list[Tensor]:
        outputs = getattr(self._network, name)(*unpacked(buffer, layout))
        return [output.detach().contiguous() for output in outputs]


class _Graphs:
    """CUDA graphs that read one buffer and share their memory. They are kept, and dropped, all together."""

    def __init__(self, buffer_bytes: int) -> None:
        self._buffer = torch.empty(buffer_bytes, dtype=torch.uint8, device="cuda")
        self._pool = torch.cuda.graph_pool_handle()
        # Memory is shared only between captures on the same stream.
        self._stream = torch.cuda.Stream()
        self._captured: dict[Hashable, tuple[torch.cuda.CUDAGraph, list[Tensor]]] = {}

    def have_room_for(self, packed: Tensor) -> bool:
        return len(packed) <= len(self._buffer) and len(self._captured) < _KEPT_GRAPHS

    def start(self, key: Hashable, compute: _Compute, packed: Tensor) -> list[Tensor]:
        """Queue the work. The outputs are on the CPU, and valid once the GPU has caught up."""
        self._buffer[: len(packed)].copy_(packed, non_blocking=True)
        if key not in self._captured:
            self._captured[key] = self._capture(compute)
        graph, outputs = self._captured[key]
        graph.replay()
        return [output.to("cpu", non_blocking=True) for output in outputs]

    def _capture(self, compute: _Compute) -> tuple[torch.cuda.CUDAGraph, list[Tensor]]:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            # The libraries set themselves up on a first run, which a capture does not allow.
            compute(self._buffer)
            self._stream.synchronize()
            # torch.cuda.graph would also empty the allocators' caches, which takes longer than a capture.
            graph.capture_begin(self._pool, capture_error_mode="thread_local")
            try:
                return graph, compute(self._buffer)
            finally:
                graph.capture_end()


class CudaRunner(TorchRunner):
    # A process may capture one graph at a time, so all its runners take turns.
    _turn = threading.Lock()
    _graphs: _Graphs | None = None

    def _outputs(self, name: str, parts: list[Batch]) -> list[list[Tensor]]:
        # The GPU works on one part while the next is packed.
        outputs = [self._start(name, part.layout, part.packed(pinned=True)) for part in parts]
        torch.cuda.current_stream().synchronize()
        return outputs

    def _start(self, name: str, layout: Layout, packed: Tensor) -> list[Tensor]:
        with self._turn:
            # Put back only after a success, so that a failure frees their memory.
            graphs, CudaRunner._graphs = CudaRunner._graphs, None
            if graphs is None or not graphs.have_room_for(packed):
                graphs = _Graphs(max(_FIRST_BUFFER_BYTES, 2 * len(packed)))
            # The key holds this runner, and so the weights that its graph reads.
            outputs = graphs.start((self, name, layout), partial(self._compute, name, layout), packed)
            CudaRunner._graphs = graphs
            return outputs


class FallingBack:
    def __init__(self, name: str, start: Callable[[], Runner], fallback: Runner) -> None:
        self._gpu = OnGpu("ranker", name, start)
        self._fallback = fallback

    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        outputs = self._gpu.attempt(lambda runner: runner.run(signature, batch))
        return self._fallback.run(signature, batch) if outputs is None else outputs


def frozen(network: nn.Module, weights: Weights, device: str) -> nn.Module:
    """Frozen, and not run under no_grad, where the graphs' network sums in a way that suits only ONNX."""
    network.eval().requires_grad_(False)
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return network.to(device)


@cache
def encoder_on_gpu() -> Runner:
    return FallingBack("encoder", lambda: CudaRunner(TorchEncoder("cuda")), shared_encoder())


def network_on_gpu(weights: Weights, fallback: Runner) -> Runner:
    return runner_on_gpu("network", lambda: CudaRunner(frozen(RankingNetwork(), weights, "cuda")), fallback)


def runner_on_gpu(name: str, create: Callable[[], Runner], fallback: Runner) -> Runner:
    def start() -> Runner:
        metrics.GPU_MEMORY.labels("allocated").set_function(torch.cuda.memory_allocated)
        metrics.GPU_MEMORY.labels("reserved").set_function(torch.cuda.memory_reserved)
        metrics.GPU_MEMORY.labels("total").set(torch.cuda.mem_get_info()[1])
        return create()

    return FallingBack(name, start, fallback)
