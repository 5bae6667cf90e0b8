"""The rows of the table of targets for the matrix units and the language models' kernels."""

from collections.abc import Callable, Iterator
from functools import partial

from results_file import Json
from targets import Row, Run
from torch_peers import Torch


def matrix_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    for kind in ("fp16", "bf16"):
        peak = run.find(opencl, "matrix.peak", "intrinsic", type=kind)
        yield Row("matrix.peak " + kind, peak["value"], "limit", peak.get("limit"), 0.84, 0.892, "matrix.peak")
    for kinds, floor, goal in (("fp16", "bf16", "tf32"), 0.8, 1.0), (("int8", "fp8", "fp64"), 0.7, 0.95):
        for kind in kinds:
            ours = run.value(opencl, "matrix.gemm", "intrinsic", type=kind)
            yield Row("matrix.gemm " + kind, ours, "cublas", run.value(cuda, "matrix.gemm", "cublas", type=kind),
                      floor, goal)
    # A four-way dot product is issued at the rate of a multiply-add of integers.
    mad = run.find(opencl, "int32.mad").get("limit")
    yield Row("int8.dot", run.value(opencl, "int8.dot", "intrinsic"), "limit", mad and 4 * mad, 0.95, 0)


def ai_rows(run: Run, opencl: str) -> Iterator[Row]:
    read, copy = run.value(opencl, "memory.read", stride=1), run.value(opencl, "memory.copy")
    for weights, floor, goal in ("fp16", 0.85, 0.95), ("q8", 0.65, 0.85), ("q4", 0.85, 0.93):
        yield Row("ai.gemv " + weights, run.value(opencl, "ai.gemv", weights=weights), "our read", read, floor, goal)
    yield Row("ai.attention decode", run.value(opencl, "ai.attention", phase="decode"), "our read", read, 0.7, 0.9)
    for benchmark in ("ai.softmax", "ai.rmsnorm"):
        yield Row(benchmark, run.value(opencl, benchmark), "our copy", copy, 0.8, 0.95)


def torch_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    """PyTorch is timed now, on the sizes and with the counted work of our results."""
    try:
        torch = Torch(cuda) if cuda else None
    except ImportError:
        torch = None

    def row(benchmark: str, variant: str, params: Json, peer: str, measure: Callable[[Torch, Json], float | None],
            floor: float = 0, goal: float = 0) -> Row:
        ours = run.find(opencl, benchmark, variant, **params)
        theirs = measure(torch, ours) if torch and ours["value"] else None
        return Row(" ".join([benchmark, *params.values()]), ours["value"], peer, theirs, floor, goal)

    flash, cudnn = (partial(Torch.attention, backend=name + "_ATTENTION") for name in ("FLASH", "CUDNN"))
    prefill = {"phase": "prefill"}
    yield row("ai.attention", "intrinsic", prefill, "flash", flash, floor=1)
    yield row("ai.attention", "intrinsic", prefill, "cuDNN", cudnn, goal=0.9)
    yield row("ai.attention", "portable", {"phase": "decode"}, "cuDNN", cudnn)
    yield row("ai.gemv", "portable", {"weights": "fp16"}, "PyTorch", Torch.gemv)
    yield row("ai.softmax", "portable", {}, "PyTorch", Torch.softmax)
    yield row("ai.rmsnorm", "portable", {}, "PyTorch", Torch.rmsnorm)
