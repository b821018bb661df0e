"""The shapes to time: those of real models, on one GPU and under tensor parallelism."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import kernels
import step


@dataclass(frozen=True)
class Case:
    """One row of a benchmark file. The kernel's name is the file's."""

    kernel: Callable[..., float]
    columns: dict[str, int | str]


@dataclass(frozen=True)
class Sweep:
    """The values that each axis takes."""

    rows: tuple[int, ...]
    matrices: tuple[tuple[int, int], ...]  # n, k
    head_layouts: tuple[tuple[int, int, int], ...]  # heads, kv_heads, head_dim
    batches: tuple[int, ...]
    lengths: tuple[int, ...]
    hidden: tuple[int, ...]
    vocabularies: tuple[int, ...]
    working_sets_kib: tuple[int, ...]


def _layer(hidden: int, heads: int, kv_heads: int, inter: int, tp: int) -> list[tuple[int, int]]:
    """The four matrices of a dense layer with heads of 128, on one of tp GPUs."""
    qkv = 128 * (heads + 2 * kv_heads) // tp
    return [
        (qkv, hidden),
        (hidden, 128 * heads // tp),
        (2 * inter // tp, hidden),
        (hidden, inter // tp),
    ]


FULL = Sweep(
    rows=(1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096, 8192),
    matrices=(
        *_layer(2048, 16, 8, 6144, tp=1),  # Qwen3-1.7B
        *_layer(3584, 28, 4, 18944, tp=1),  # Qwen2.5-7B
        *_layer(4096, 32, 8, 14336, tp=1),  # Llama-3.1-8B
        *_layer(4096, 32, 8, 14336, tp=4),
        *_layer(5120, 64, 8, 25600, tp=1),  # Qwen3-32B
        *_layer(8192, 64, 8, 28672, tp=2),  # Llama-3.3-70B
        *_layer(8192, 64, 8, 28672, tp=8),
        (256, 7168),  # DeepSeek-V3's router
        (128256, 4096),  # Llama-3.1-8B's logits
    ),
    head_layouts=((32, 8, 128), (28, 4, 128), (8, 1, 128), (64, 8, 64), (16, 8, 256)),
    batches=(1, 4, 16, 64, 256),
    lengths=(256, 1024, 4096, 16384),
    hidden=(4096, 8192),
    vocabularies=(32000, 128256, 262144),
    working_sets_kib=tuple(1024 * mib for mib in (1, 4, 8, 16, 24, 32, 48, 64, 96, 128, 256, 1024)),
)

TINY = Sweep(
    rows=(1, 16),
    matrices=((128, 64),),
    head_layouts=((4, 2, 64),),
    batches=(1, 2),
    lengths=(64,),
    hidden=(128,),
    vocabularies=(256,),
    working_sets_kib=(64, 1024),
)

MAX_PREFILL_TOKENS = 16384
MAX_CACHED_TOKENS = 1 << 18
EXPERTS = 128


def cases(sweep: Sweep, has_fp8: bool) -> Iterator[Case]:
    """Lists the cases of a sweep, each kernel's from small to large."""
    dtypes = ("bf16", "fp8") if has_fp8 else ("bf16",)
    for dtype, (n, k), m in product(dtypes, dict.fromkeys(sweep.matrices), sweep.rows):
        yield Case(kernels.gemm, {"dtype": dtype, "m": m, "n": n, "k": k})
    for dtype, k, m in product(dtypes, sweep.hidden, sweep.rows[2::5]):
        yield Case(kernels.sustained_gemm, {"dtype": dtype, "m": m, "n": 28672, "k": k})
    for layout, batch, length in product(sweep.head_layouts, sweep.batches, sweep.lengths):
        heads = dict(zip(("heads", "kv_heads", "head_dim"), layout, strict=True))
        if batch * length <= MAX_PREFILL_TOKENS:
            yield Case(kernels.attention_prefill, {"batch": batch, "seq_len": length, **heads})
        if batch * length <= MAX_CACHED_TOKENS:
            yield Case(kernels.attention_decode, {"batch": batch, "kv_len": length, **heads})
    for kib in sweep.working_sets_kib:
        yield Case(kernels.bandwidth, {"bytes": 1024 * kib})
    for direction, kib in product(("to_gpu", "to_host"), sweep.working_sets_kib[::2]):
        yield Case(kernels.transfer, {"direction": direction, "bytes": 1024 * kib})
    yield from _step_cases(sweep, has_fp8)


def _step_cases(sweep: Sweep, has_fp8: bool) -> Iterator[Case]:
    octaves = [rows for rows in sweep.rows if rows.bit_count() == 1]
    kinds = ["add_rms_norm", "rotary", *(["quantize_fp8"] if has_fp8 else [])]
    widths = [*product(kinds, sweep.hidden), ("route", EXPERTS)]
    widths += [("silu_mul", hidden * 7 // 2) for hidden in sweep.hidden]
    for (kernel, hidden), tokens in product(widths, octaves):
        yield Case(step.elementwise, {"kernel": kernel, "tokens": tokens, "hidden": hidden})
    for kernel, hidden, tokens in product(("products", "whole"), sweep.hidden, octaves):
        yield Case(step.mlp, {"kernel": kernel, "tokens": tokens, "hidden": hidden})
    for kernel in ("graph", "eager", "eager_linear"):
        yield Case(step.launch, {"kernel": kernel, "tokens": 1, "hidden": 128})
    methods = ("greedy", "temperature", "top_p")
    for kernel, vocab, batch in product(methods, sweep.vocabularies, sweep.batches):
        yield Case(step.sampling, {"kernel": kernel, "batch": batch, "vocab": vocab})
