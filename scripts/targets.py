"""The table of targets: each case's peer, floor and goal, and which of them a run meets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from peer_programs import clpeak, memmem_rate, openblas_sgemm
from results_file import Json


@dataclass
class Row:
    case: str
    ours: float | None
    peer: str
    theirs: float | None
    floor: float
    goal: float
    target: str = ""  # Rows with the same target meet its goal only together.

    @property
    def goal_name(self) -> str:
        return self.target or self.case

    @property
    def ratio(self) -> float | None:
        return self.ours / self.theirs if self.ours is not None and self.theirs else None


class Run:
    """Results of clgauge. Of a case that is there several times, the first counts."""

    def __init__(self, results: list[Json]) -> None:
        cases: dict[str, Json] = {}
        for result in results:
            cases.setdefault(str([result[field] for field in ("device", "benchmark", "variant", "params")]), result)
        self.results = list(cases.values())

    def find(self, device: str, benchmark: str, variant: str = "portable", **params: object) -> Json:
        for result in self.results:
            if (result["device"], result["benchmark"], result["variant"]) == (device, benchmark, variant):
                if params.items() <= result["params"].items():
                    return result
        return {"value": None, "status": None}

    def value(self, device: str, benchmark: str, variant: str = "portable", **params: object) -> float | None:
        value: float | None = self.find(device, benchmark, variant, **params)["value"]
        return value


def cpu_runtime_rows(run: Run, device: Json) -> Iterator[Row]:
    for benchmark in ("fp32.fma", "memory.read"):
        ours = run.value(device["id"], benchmark)
        yield Row(benchmark + " on a CPU runtime", ours, "clpeak", clpeak(device, benchmark), 0.9, 1.2, "CPU")


def clpeak_rows(run: Run, device: Json) -> Iterator[Row]:
    tests: list[tuple[str, Json, float, str]] = [
        ("fp32.fma", {}, 1.01, ""),
        ("fp64.fma", {}, 1.0, "fp64 and int32"),
        ("int32.mad", {}, 1.0, "fp64 and int32"),
        ("memory.read", {"stride": 1}, 1.03, ""),
    ]
    for benchmark, params, goal, target in tests:
        ours = run.value(device["id"], benchmark, "portable", **params)
        yield Row(benchmark, ours, "clpeak", clpeak(device, benchmark), 0.97, goal, target)


def gpu_rows(run: Run, opencl: str, cuda: str, hashcat: float | None) -> Iterator[Row]:
    def row(benchmark: str, peer: str, theirs: float | None, floor: float, goal: float, **params: object) -> Row:
        case = " ".join([benchmark, *map(str, params.values())])
        return Row(case, run.value(opencl, benchmark, "portable", **params), peer, theirs, floor, goal, benchmark)

    def library(benchmark: str, on: str, variant: str, floor: float, goal: float, **params: object) -> Row:
        return row(benchmark, variant, run.value(on, benchmark, variant, **params), floor, goal, **params)

    read = run.value(opencl, "memory.read", stride=1)
    yield library("memory.copy", cuda, "runtime", 0.95, 1.01)
    for size in (4, 16):
        limit = run.find(opencl, "local.bandwidth", type=size).get("limit")
        yield row("local.bandwidth", "limit", limit, 0.85, 0.96, type=size)
    for benchmark in ("transfer.h2d", "transfer.d2h", "transfer.bidir"):
        theirs = run.value(cuda, benchmark, host="pinned")
        yield replace(row(benchmark, "CUDA", theirs, 0.9, 0.98, host="pinned"), target="transfer")
    yield library("math.gemm", cuda, "cublas", 0.85, 1.0, type="fp32")
    yield replace(library("math.gemm", opencl, "clblast", 1.5, 2.3, type="fp64"), target="")
    for precision in ("fp32", "fp64"):
        yield library("math.transpose", cuda, "cublas", 0.9, 1.02, type=precision)
        yield library("math.reduce", cuda, "cub", 0.93, 1.0, type=precision)
        yield row("math.dct8x8", "our copy", run.value(opencl, "memory.copy"), 0.7, 0.9, type=precision)
    for content in ("photo-like", "flat"):
        histogram = row("image.histogram", "our read", read and read / 4, 0.7, 0.9, content=content)
        yield replace(histogram, target="math.dct8x8")
    for size in (3, 5):
        yield library("image.convolve", cuda, "npp", 1.0, 2.0, size=size)
    yield library("image.resize", cuda, "npp", 1.0, 1.7, scale=2)
    yield library("image.denoise", opencl, "naive", 3, 8)
    yield row("image.denoise", "1 Gpixel/s", 1, 0.5, 2)
    yield row("crypto.sha1", "hashcat", hashcat, 0.85, 1.0)
    for n in (1024, 2048, 4096):
        yield library("fft.2d", opencl, "clfft", 2, 0, n=n, kind="c2c", timing="kernel")
        yield library("fft.2d", cuda, "cufft", 0, 0.8, n=n, kind="c2c", timing="kernel")
    yield library("montecarlo.circle", cuda, "curand", 0.9, 1.1)
    for patterns in (1, 16):
        yield row("string.match", "our read", read, 0.8, 0.97, patterns=patterns)
    yield row("string.stream", "our h2d", run.value(opencl, "transfer.h2d", host="pinned"), 0.8, 0.97)
    gpu, cpu = run.value(opencl, "string.stream"), run.value("cpu:0", "string.stream", "reference")
    yield row("string.hybrid", "the faster", gpu and cpu and max(gpu, cpu), 1.0, 0)
    yield row("string.hybrid", "the sum", gpu and cpu and gpu + cpu, 0, 0.85)


def workload_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    def library(benchmark: str, variant: str, floor: float, goal: float, **params: object) -> Row:
        case = " ".join([benchmark, *map(str, params.values())])
        ours, theirs = run.value(opencl, benchmark, "portable", **params), run.value(cuda, benchmark, variant, **params)
        return Row(case, ours, variant, theirs, floor, goal, benchmark)

    yield library("irregular.scan", "cub", 0.95, 1.15)
    for values in ("no", "yes"):
        yield library("irregular.sort", "cub", 0.9, 1.1, values=values)
    for matrix in ("grid", "power_law"):
        yield library("irregular.spmv", "cusparse", 0.8, 1.05, matrix=matrix)
    copy = run.value(opencl, "memory.copy")
    yield Row("physics.lbm", run.value(opencl, "physics.lbm"), "our copy", copy and copy / 152, 0.8, 0.95)
    yield Row("physics.nbody", run.value(opencl, "physics.nbody"), "our FMA", run.value(opencl, "fp32.fma"), 0.55, 0.7)


def backend_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    """Each portable kernel on CUDA, against the same on OpenCL where that supports it."""
    for result in run.results:
        if (result["device"], result["variant"]) == (cuda, "portable") and result["kernels"] and result["value"]:
            on_opencl = run.find(opencl, result["benchmark"], "portable", **result["params"])
            if on_opencl["status"] == "unsupported":
                continue
            ours, theirs = result["value"], on_opencl["value"]
            if theirs and not result["higher_is_better"]:
                ours, theirs = 1 / ours, 1 / theirs
            case = " ".join([result["benchmark"], *map(str, result["params"].values())])[:52]
            yield Row(case + " on CUDA", ours, "OpenCL", theirs, 0.8, 0.97, "on CUDA")


def reference_rows(run: Run, dump: Path) -> Iterator[Row]:
    gemm = run.find("cpu:0", "math.gemm", "reference", type="fp32")
    yield Row("math.gemm fp32 on cpu:0", gemm["value"], "OpenBLAS", openblas_sgemm(gemm["params"]["n"]), 0.25, 0.6, "C")
    match = run.find("cpu:0", "string.match", "reference")
    text = next(dump.glob("*/text.npy")).read_bytes()
    theirs = memmem_rate(text, match["params"]["pattern"].encode(), match["params"]["threads"])
    yield Row("string.match on cpu:0", match["value"], "memmem", theirs, 1, 2, "C")


def tally(rows: list[Row]) -> str:
    """A goal is met when all its rows are measured and reach it."""
    goals = {row.goal_name for row in rows}
    missed = {row.goal_name for row in rows if row.ratio is not None and row.ratio < row.goal}
    unknown = {row.goal_name for row in rows if row.ratio is None} - missed
    met = len(goals - missed - unknown)
    return f"{met} of the {len(goals - unknown)} measured goals are met." + (
        f" Not measured in full: {', '.join(sorted(unknown))}." if unknown else "")


def print_table(rows: list[Row], heading: str) -> None:
    width = max(len(case) for case in (heading, *(row.case for row in rows)))
    print(f"{heading:<{width}} {'clgauge':>10}  {'peer':<11} {'':>10} {'ratio':>6} {'floor':>6} {'goal':>6}")
    for row in rows:
        if (ratio := row.ratio) is None:
            print(f"{row.case:<{width}} {'':>10}  {row.peer:<11} not measured")
            continue
        marks = " ".join(f"{mark:>6.2f}" if mark else " " * 6 for mark in (row.floor, row.goal))
        remark = "  below the floor" if ratio < row.floor else "  short of the goal" if ratio < row.goal else ""
        figures = f"{row.ours:>10.5g}  {row.peer:<11} {row.theirs:>10.5g} {ratio:>6.3f}"
        print(f"{row.case:<{width}} {figures} {marks}{remark}")


def print_rows(rows: list[Row]) -> bool:
    """Print the table, and return whether every floor holds."""
    print_table(rows, "case")
    print(tally(rows))
    return all(row.ratio is None or row.ratio >= row.floor for row in rows)
