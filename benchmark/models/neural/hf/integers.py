"""Linear layers in 8-bit integers, which x86 processors multiply two to four times as fast.

Each token is scaled alone, so its result does not depend on the rest of its batch.
"""

import os
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn

from benchmark.models.neural.runtime import device_of
from benchmark.models.protocol import Context

_LARGEST_INPUT = 127
_ZERO = 128
_LARGEST_WEIGHT = 63  # With more, sums of two products overflow on AVX2.
_SMOOTHING = 0.5
_TINY = 1e-6
_TRIAL_ERROR = 0.05

# oneDNN would keep its code for 1,024 shapes of batch, though ours come one shape after another.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")


class IntegerLinear(nn.Module):
    """`layer` for inputs that are like `examples`.

    A few columns of a transformer's states are far larger than the rest, and would use up the
    8 bits. So each column is centred, and part of its spread moves into the weights
    (SmoothQuant: Xiao et al. 2023).
    """

    def __init__(self, layer: nn.Linear, examples: Tensor) -> None:
        super().__init__()
        centre = examples.mean(dim=0)
        spread = (examples - centre).pow(4).mean(dim=0).pow(0.25).clamp(min=_TINY)
        reach = layer.weight.abs().amax(dim=0).clamp(min=_TINY)
        self.factors = reach ** (1 - _SMOOTHING) / spread**_SMOOTHING
        self.shifts = -centre * self.factors
        self.offsets = nn.functional.linear(centre, layer.weight, layer.bias)
        weights = layer.weight / self.factors
        self.scales = weights.abs().amax(dim=1).clamp(min=_TINY) / _LARGEST_WEIGHT
        rounded = (weights / self.scales[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.zeros = torch.zeros(len(weights), dtype=torch.int64)

    def forward(self, values: Tensor) -> Tensor:
        rows = torch.addcmul(self.shifts, values.flatten(0, -2), self.factors)
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        steps = largest.clamp_(min=_TINY) / _LARGEST_INPUT
        rounded = rows.div_(steps).add_(_ZERO + 0.5).to(torch.int16).to(torch.uint8)
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, _ZERO),
            *(self.packed, self.scales, self.zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),  # No bias, and plain floats out.
        )
        torch.addcmul(self.offsets, products, steps, out=products)
        return products.view(*values.shape[:-1], -1)


def arithmetic(context: Context) -> Literal["cuda", "int8", "float32"]:
    """How a frozen encoder computes here. Each way gives slightly different vectors."""
    if device_of(context).type == "cuda":
        return "cuda"
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return "int8" if is_x86 and _integers_work() else "float32"


@torch.no_grad()
def _integers_work() -> bool:
    """Try a small layer, since torch's 8-bit operators are private and may change or go."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        layer, rows = nn.Linear(16, 16), torch.randn(8, 16)
    try:
        return torch.allclose(IntegerLinear(layer, rows)(rows), layer(rows), atol=_TRIAL_ERROR)
    except (AttributeError, RuntimeError, TypeError):
        return False


@torch.no_grad()
def use_integers(model: nn.Module, run_example: Callable[[], object]) -> None:
    """Replace the linear layers that `run_example` calls, each as it sees its input."""
    names = {layer: name for name, layer in model.named_modules() if type(layer) is nn.Linear}
    made: dict[str, IntegerLinear] = {}

    def make(layer: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        made[names[layer]] = IntegerLinear(layer, inputs[0].flatten(0, -2))

    hooks = [layer.register_forward_pre_hook(make) for layer in names]
    run_example()
    for hook in hooks:
        hook.remove()
    for name, layer in made.items():
        model.set_submodule(name, layer)
