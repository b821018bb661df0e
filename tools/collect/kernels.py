"""The kernels to time. Each function takes a row's columns and returns microseconds."""

import contextlib
import warnings
from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from timing import Call, copies_past_l2, median_us, random_bf16

BF16_BYTES = 2
SUSTAINED_S = 2


def gemm(device: torch.device, dtype: str, m: int, n: int, k: int) -> float:
    """Multiplies by cold weights. FP8 activations arrive already quantised."""
    return median_us(device, _products(device, dtype, m, n, k))


def sustained_gemm(device: torch.device, dtype: str, m: int, n: int, k: int) -> float:
    """The same after seconds of such work, when the power limit has lowered the clock."""
    return median_us(device, _products(device, dtype, m, n, k), after_s=SUSTAINED_S)


def _products(device: torch.device, dtype: str, m: int, n: int, k: int) -> list[Call]:
    precision = torch.float8_e4m3fn if dtype == "fp8" else torch.bfloat16
    x = random_bf16(device, m, k).to(precision)
    one = torch.ones((), device=device)

    def make() -> Call:
        weight = random_bf16(device, n, k).to(precision)
        if dtype == "fp8":
            return lambda: torch._scaled_mm(x, weight.t(), one, one, out_dtype=torch.bfloat16)
        return lambda: functional.linear(x, weight)

    return [make() for _ in range(copies_past_l2(device, n * k * precision.itemsize))]


def attention_prefill(
    device: torch.device, batch: int, seq_len: int, heads: int, kv_heads: int, head_dim: int
) -> float:
    """Writes the new keys and values to a cache, and attends causally."""
    query = random_bf16(device, batch, heads, seq_len, head_dim)
    new = random_bf16(device, 2, batch, kv_heads, seq_len, head_dim)

    def attend(cache: torch.Tensor) -> object:
        cache.copy_(new)
        return functional.scaled_dot_product_attention(
            query, cache[0], cache[1], is_causal=True, enable_gqa=heads != kv_heads
        )

    return _fastest_backend_us(
        device, lambda: partial(attend, torch.empty_like(new)), new.numel() * BF16_BYTES
    )


def attention_decode(
    device: torch.device, batch: int, kv_len: int, heads: int, kv_heads: int, head_dim: int
) -> float:
    """Appends one token to each sequence's cache, and attends to all of it."""
    # A KV head's query heads go in as one block of rows, as engines' kernels pack them.
    query = random_bf16(device, batch, kv_heads, heads // kv_heads, head_dim)
    new = random_bf16(device, 2, batch, kv_heads, head_dim)

    def attend(cache: torch.Tensor) -> object:
        cache[:, :, :, -1].copy_(new)
        return functional.scaled_dot_product_attention(query, cache[0], cache[1])

    return _fastest_backend_us(
        device,
        lambda: partial(attend, random_bf16(device, 2, batch, kv_heads, kv_len, head_dim)),
        new.numel() * kv_len * BF16_BYTES,
    )


def bandwidth(device: torch.device, bytes: int) -> float:
    """Reads one buffer again and again, so that L2 keeps what fits."""
    values = torch.rand(bytes // 4, device=device)
    return median_us(device, [values.sum])


def transfer(device: torch.device, direction: str, bytes: int) -> float:
    """Copies between the GPU and pinned host memory, as an offloaded cache does."""
    host = torch.ones(bytes, dtype=torch.uint8, pin_memory=device.type == "cuda")
    there = host.to(device, copy=True)
    source, target = (host, there) if direction == "to_gpu" else (there, host)
    return median_us(device, [lambda: target.copy_(source, non_blocking=True)])


def _fastest_backend_us(device: torch.device, make: Callable[[], Call], size_bytes: int) -> float:
    """Engines use the best kernel for each GPU, so the better of PyTorch's two stands in."""
    times_us: list[float] = []
    for backend in (SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION):
        # A backend that lacks this device or shape warns and then raises.
        with contextlib.suppress(RuntimeError), warnings.catch_warnings(), sdpa_kernel(backend):
            warnings.simplefilter("ignore")
            calls = [make() for _ in range(copies_past_l2(device, size_bytes))]
            times_us.append(median_us(device, calls))
    if not times_us:
        raise RuntimeError("neither FlashAttention nor cuDNN runs this shape")
    return min(times_us)
