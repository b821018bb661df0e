"""What a step runs around its products. Each function returns microseconds.

These kernels read what the one before has just written, so their input is left in L2.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from timing import Call, eager_us, median_us, random_bf16

HEAD_DIM = 128
FP8_MAX = 448
TOP_K = 8
TOP_P = 0.95
# An engine compiles each kernel once, for its largest batch.
COMPILED_TOKENS = 8192


def _add_rms_norm(x: Tensor, residual: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    total = x.float() + residual.float()
    scale = torch.rsqrt(total.square().mean(-1, keepdim=True) + 1e-6)
    return (total * scale).to(x.dtype) * weight, total.to(x.dtype)


def _silu_mul(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return functional.silu(gate) * up


def _rotary(x: Tensor, angles: Tensor) -> Tensor:
    first, second = x.unflatten(-1, (-1, HEAD_DIM)).chunk(2, -1)
    cos, sin = angles.unsqueeze(1).chunk(2, -1)
    return torch.cat((first * cos - second * sin, second * cos + first * sin), -1)


def _quantize_fp8(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = x.abs().amax(-1, keepdim=True).float() / FP8_MAX
    return (x / scale).to(torch.float8_e4m3fn), scale


def _route(logits: Tensor) -> object:
    return logits.float().softmax(-1).topk(TOP_K, sorted=False)


FUSED: dict[str, Callable[..., object]] = {
    "add_rms_norm": _add_rms_norm,
    "silu_mul": _silu_mul,
    "rotary": _rotary,
    "quantize_fp8": _quantize_fp8,
    "route": _route,
}


def _inputs(device: torch.device, kernel: str, tokens: int, hidden: int) -> list[Tensor]:
    shapes: dict[str, list[tuple[int, ...]]] = {
        "add_rms_norm": [(tokens, hidden), (tokens, hidden), (hidden,)],
        "silu_mul": [(tokens, 2 * hidden)],
        "rotary": [(tokens, hidden), (tokens, HEAD_DIM)],
    }
    return [random_bf16(device, *shape) for shape in shapes.get(kernel, [(tokens, hidden)])]


@cache
def _fused(device: torch.device, kernel: str, hidden: int) -> Callable[..., Tensor]:
    """Fuses a kernel's operations with torch.compile, as vLLM does."""
    torch._dynamo.config.cache_size_limit = 256  # past it, a kernel would silently run unfused
    fused: Callable[..., Tensor] = torch.compile(
        FUSED[kernel], dynamic=False, fullgraph=True, disable=device.type != "cuda"
    )
    inputs = _inputs(device, kernel, COMPILED_TOKENS, hidden)
    for x in inputs:
        if x.dim() == 2:
            torch._dynamo.mark_dynamic(x, 0)
    fused(*inputs)
    return fused


def elementwise(device: torch.device, kernel: str, tokens: int, hidden: int) -> float:
    """Runs one fused kernel. For routing, hidden is the number of experts."""
    fused, inputs = _fused(device, kernel, hidden), _inputs(device, kernel, tokens, hidden)
    return median_us(device, [lambda: fused(*inputs)])


def launch(device: torch.device, kernel: str, tokens: int, hidden: int) -> float:
    """Starts a kernel that has next to nothing to do: in a graph, or from Python."""
    x = random_bf16(device, tokens, hidden)
    if kernel == "graph":
        return median_us(device, [x.neg_])
    if kernel == "eager":
        return eager_us(device, x.neg_)
    weight = random_bf16(device, hidden, hidden)
    return eager_us(device, lambda: functional.linear(x, weight))


def mlp(device: torch.device, kernel: str, tokens: int, hidden: int) -> float:
    """Runs a gated MLP block of Llama's proportions, whole or its two products alone.

    The difference is what two small kernels cost between large ones.
    """
    inter = hidden * 7 // 2
    norm, activate = _fused(device, "add_rms_norm", hidden), _fused(device, "silu_mul", inter)
    x, residual, weight = _inputs(device, "add_rms_norm", tokens, hidden)
    activated = random_bf16(device, tokens, inter)
    up = random_bf16(device, 2 * inter, hidden) / hidden**0.5
    down = random_bf16(device, hidden, inter)

    def whole() -> object:
        normed, _ = norm(x, residual, weight)
        return functional.linear(activate(functional.linear(normed, up)), down)

    def products() -> object:
        return functional.linear(x, up), functional.linear(activated, down)

    call: Call = whole if kernel == "whole" else products
    return median_us(device, [call])


def sampling(device: torch.device, kernel: str, batch: int, vocab: int) -> float:
    """Draws a token for each sequence by the PyTorch operations of vLLM's sampler."""
    logits = random_bf16(device, batch, vocab)
    temperature = torch.full((batch, 1), 0.7, device=device)

    def sample() -> object:
        scores = logits.float()
        if kernel == "greedy":
            return scores.argmax(-1)
        scores.div_(temperature)
        if kernel == "top_p":
            rising, order = scores.sort(-1)
            rising.masked_fill_(rising.softmax(-1).cumsum(-1) <= 1 - TOP_P, -torch.inf)
            scores = rising.scatter(-1, order, rising)
        chances = scores.softmax(-1)
        return chances.div_(torch.empty_like(chances).exponential_()).argmax(-1)

    return median_us(device, [sample])
