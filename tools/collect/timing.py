"""Times a kernel as a serving step runs it: inside a CUDA graph, on cold data."""

import math
import statistics
import time
from collections.abc import Callable

import torch

Call = Callable[[], object]

REPLAYS = 7
MIN_CALLS = 4
MAX_CALLS = 2048
EAGER_CALLS = 100
# A graph runs for about this long, so that its own launch is a small part of it.
TARGET_US = 2000


def copies_past_l2(device: torch.device, size_bytes: int) -> int:
    """How many sets of buffers evict one another from L2 when used in turn."""
    if device.type != "cuda":
        return 1
    l2_bytes: int = torch.cuda.get_device_properties(device).L2_cache_size
    return min(MAX_CALLS, math.ceil(2 * l2_bytes / size_bytes))


def random_bf16(device: torch.device, *shape: int) -> torch.Tensor:
    """Constant data would draw less power, and so run at a higher clock."""
    return torch.randn(shape, device=device, dtype=torch.bfloat16)


def median_us(device: torch.device, calls: list[Call], after_s: float = 0) -> float:
    """The median time of one call, after so many seconds of the same calls.

    The calls do the same work on different buffers.
    """
    if device.type != "cuda":
        calls[0]()
        return statistics.median(_host_us(calls[0]) for _ in range(REPLAYS))
    _warm_up(calls[0])
    once_us = _graph_us(calls[:1], replays=1)
    count = min(MAX_CALLS, max(MIN_CALLS, math.ceil(TARGET_US / once_us)))
    return _graph_us(calls * math.ceil(count / len(calls)), REPLAYS, after_s)


def eager_us(device: torch.device, call: Call) -> float:
    """The median time of one call from Python, outside a graph."""

    def many() -> None:
        for _ in range(EAGER_CALLS):
            call()
        if device.type == "cuda":
            torch.cuda.synchronize()

    many()
    return statistics.median(_host_us(many) for _ in range(REPLAYS)) / EAGER_CALLS


def _host_us(call: Call) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1e6


def _warm_up(call: Call) -> None:
    """Lets libraries choose their kernels, on a side stream as graph capture requires."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            call()
    torch.cuda.current_stream().wait_stream(stream)


def _graph_us(calls: list[Call], replays: int, after_s: float = 0) -> float:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for call in calls:
            call()
    until = time.monotonic() + after_s
    graph.replay()
    while time.monotonic() < until:
        torch.cuda.synchronize()
        graph.replay()
    times_ms: list[float] = []
    for _ in range(replays):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times_ms.append(start.elapsed_time(end))
    return statistics.median(times_ms) * 1e3 / len(calls)
