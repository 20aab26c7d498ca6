"""How compiled code calls a loss: by its address, so that all losses share one compiled kernel."""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fuzzycore.compilation.private_api import callback
from fuzzycore.training.losses.loss import Loss

_BLOCK = types.CPointer(types.float32)
_SIGNATURE = types.float32(*[_BLOCK] * 5, types.int64, types.float64)


class CompiledLoss(NamedTuple):
    """A loss as compiled code sees it. It is good in the process that made it only."""

    address: int
    setting: float
    least_dispersion: float
    most_dispersion: float


def compile_loss(loss: Loss) -> CompiledLoss:
    return CompiledLoss(
        callback(type(loss).kernel, _SIGNATURE).address, float(loss.setting), *loss.dispersion
    )


def _call_loss(
    typing: Any,
    address: Any,
    scores: Any,
    targets: Any,
    weight: Any,
    slopes: Any,
    curvatures: Any,
    outputs: Any,
    setting: Any,
) -> tuple:
    """Call `Loss.kernel` at an address, with a pointer to each of five contiguous float32 arrays."""
    arrays = scores, targets, weight, slopes, curvatures

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointers = [
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(arrays, values[1:6], strict=True)
        ]
        arguments = [*pointers, *values[6:]]
        kind = ir.FunctionType(ir.FloatType(), [each.type for each in arguments])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), arguments)

    return types.float32(types.int64, *arrays, types.int64, types.float64), generate


call_loss: Any = intrinsic(_call_loss)
