"""Run clgauge beside its peers, and print our speed as a share of theirs.

Exits 1 if a row is below its floor.
"""

import argparse
import ctypes
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).parent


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
        return {"value": None}

    def value(self, device: str, benchmark: str, variant: str = "portable", **params: object) -> float | None:
        value: float | None = self.find(device, benchmark, variant, **params)["value"]
        return value


def output_on(device: Json, command: list[str]) -> str:
    """What a peer prints when it sees this device's driver alone, whichever loader it has."""
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "only.icd").write_text(device["driver_file"] + "\n")
        environment = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
        environment["OCL_ICD_VENDORS"] = vendors + "/"
        try:
            return subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout
        except FileNotFoundError:
            return ""


def clpeak(device: Json, test: str) -> float | None:
    """The best figure of one of clpeak's tests, over its vector widths."""
    output = output_on(device, ["clpeak", "-p", "0", "-d", str(device["index_in_driver"]), test])
    return max(map(float, re.findall(r"^ +(?:float|double|int)\d* +: ([\d.]+)$", output, re.M)), default=None)


def hashcat_sha1(device: Json) -> float | None:
    """G compressions a second in PBKDF2-HMAC-SHA1, whose benchmark does two for each of 1000 iterations."""
    command = ["hashcat", "--benchmark", "--hash-type=12000", "--machine-readable", "--quiet", "--force"]
    command += ["--backend-ignore-cuda", "--backend-ignore-hip", "--opencl-device-types=1,2,3"]
    output = output_on(device, [*command, f"--backend-devices={device['index_in_driver'] + 1}"])
    speed = re.search(r"^\d+:12000:.*:(\d+)$", output, re.M)
    return int(speed[1]) * 2000 / 1e9 if speed else None


def memmem_rate(text: bytes, pattern: bytes, threads: int) -> float:
    """GB/s at which glibc goes through the text, as the median of five searches.

    Each match would cost a call from Python, so the pattern's last byte is changed to one that the text lacks.
    """
    absent = pattern[:-1] + b"~"
    memmem = ctypes.CDLL(None).memmem
    memmem.restype = ctypes.c_size_t
    memmem.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
    start = ctypes.cast(ctypes.c_char_p(text), ctypes.c_void_p).value or 0

    def search(thread: int) -> None:
        at, end = (start + len(text) * edge // threads for edge in (thread, thread + 1))
        if memmem(at, end - at, absent, len(absent)):
            raise RuntimeError("memmem stopped early")

    seconds = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            began = time.perf_counter()
            list(pool.map(search, range(threads)))
            seconds.append(time.perf_counter() - began)
    return len(text) / statistics.median(seconds) / 1e9


def openblas_sgemm(n: int) -> float | None:
    """GFLOP/s on random matrices, as the median of five products."""
    try:
        sgemm = ctypes.CDLL("libopenblas.so.0").cblas_sgemm
    except OSError:
        return None
    matrices = [array("f", (random.uniform(-1, 1) for _ in range(n * n))) for _ in range(3)]
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    row_major, as_it_is = 101, 111
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        sgemm(row_major, as_it_is, as_it_is, n, n, n, ctypes.c_float(1), a, n, b, n, ctypes.c_float(0), c, n)
        seconds.append(time.perf_counter() - start)
    return 2 * n**3 / statistics.median(seconds) / 1e9


def clpeak_rows(run: Run, device: Json) -> Iterator[Row]:
    tests: list[tuple[str, str, Json, float, str]] = [
        ("fp32.fma", "--compute-sp", {}, 1.01, ""),
        ("fp64.fma", "--compute-dp", {}, 1.0, "fp64 and int32"),
        ("int32.mad", "--compute-integer", {}, 1.0, "fp64 and int32"),
        ("memory.read", "--global-bandwidth", {"stride": 1}, 1.03, ""),
    ]
    for benchmark, test, params, goal, target in tests:
        ours = run.value(device["id"], benchmark, "portable", **params)
        if ours is not None and device["type"] == "cpu":
            yield Row(benchmark + " on a CPU runtime", ours, "clpeak", clpeak(device, test), 0.9, 1.2, "CPU")
        elif ours is not None:
            yield Row(benchmark, ours, "clpeak", clpeak(device, test), 0.97, goal, target)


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
    alone = [run.value(opencl, "string.stream") or 0, run.value("cpu:0", "string.stream", "reference") or 0]
    yield row("string.hybrid", "the faster", max(alone), 1.0, 0)
    yield row("string.hybrid", "the sum", sum(alone), 0, 0.85)


def backend_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    """Each portable kernel on CUDA, against the same on OpenCL."""
    for result in run.results:
        if (result["device"], result["variant"]) == (cuda, "portable") and result["kernels"] and result["value"]:
            theirs = run.value(opencl, result["benchmark"], "portable", **result["params"])
            ours = result["value"]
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


def print_rows(rows: list[Row]) -> bool:
    """Print the table, and return whether every floor holds."""
    width = max((len(row.case) for row in rows), default=0)
    print(f"{'case':<{width}} {'clgauge':>10}  {'peer':<11} {'':>10} {'ratio':>6} {'floor':>6} {'goal':>6}")
    holds = True
    goals: dict[str, bool] = {}
    for row in rows:
        if (ratio := row.ratio) is None:
            print(f"{row.case:<{width}} {'':>10}  {row.peer:<11} not measured")
            continue
        holds &= ratio >= row.floor
        goals[row.target or row.case] = goals.get(row.target or row.case, True) and ratio >= row.goal
        marks = " ".join(f"{mark:>6.2f}" if mark else " " * 6 for mark in (row.floor, row.goal))
        remark = "  below the floor" if ratio < row.floor else "  short of the goal" if ratio < row.goal else ""
        figures = f"{row.ours:>10.5g}  {row.peer:<11} {row.theirs:>10.5g} {ratio:>6.3f}"
        print(f"{row.case:<{width}} {figures} {marks}{remark}")
    print(f"{sum(goals.values())} of the {len(goals)} measured goals are met.")
    return holds


def median_pairs(turns: list[list[Row]]) -> list[Row]:
    """Each row from the turn in which it had its median ratio, or the lower of two.

    A CPU's speed and a link's drift with what else their host does, so only figures of one turn are compared.
    """
    return [sorted(pairs, key=lambda row: row.ratio or 0)[(len(pairs) - 1) // 2] for pairs in zip(*turns)]


def results_in(path: Path) -> list[Json]:
    results: list[Json] = json.loads(path.read_text())["results"]
    return results


def round_by_round(results: list[Json]) -> Iterator[list[Json]]:
    measured = [result for result in results if result["value"] is not None]
    for rounds in zip(*(result["rounds"] for result in measured)):
        yield [result | {"value": one["value"]} for result, one in zip(measured, rounds)]


def measure(clgauge: str, folder: Path, *options: str) -> list[Json]:
    output = Path(tempfile.mkdtemp(dir=folder), "results.json")
    if subprocess.run([clgauge, "run", *options, "-o", str(output)], stdout=sys.stderr, check=False).returncode != 0:
        sys.exit("clgauge failed, so there is nothing to compare")
    return results_in(output)


def measure_cpu(run_clgauge: Callable[..., list[Json]], device: Json, dump: Path) -> list[Row]:
    suite = ["--suite", str(HERE / "peers-cpu.json")]
    one_round = partial(run_clgauge, "-d", device["id"], *suite, "--rounds", "1")
    rows = median_pairs([list(clpeak_rows(Run(one_round()), device)) for _ in range(5)])
    results = run_clgauge("-d", "cpu:0", *suite)
    results += run_clgauge("-d", "cpu:0", "string.match", "--variant", "reference", "--suite", "standard",
                           "--set", "patterns=1", "--dump", str(dump))
    return [*rows, *reference_rows(Run(results), dump)]


def measure_gpu(run_clgauge: Callable[..., list[Json]], device: Json, cuda: str, standard: Path | None) -> list[Row]:
    opencl = device["id"]
    both = ["-d", opencl, *(["-d", cuda] if cuda else [])]
    drifting = run_clgauge(*both, "-d", "cpu:0", "--suite", str(HERE / "peers-link.json"))
    steady = run_clgauge(*both, "fft.2d", "--suite", "quick", "--set", "n=2048", "--rounds", "3")
    steady += results_in(standard) if standard else run_clgauge(*both, "-d", "cpu:0", "--suite", "standard")
    hashcat = hashcat_sha1(device)
    runs = [Run(one_round + steady) for one_round in round_by_round(drifting)]
    turns = [[*gpu_rows(run, opencl, cuda, hashcat), *backend_rows(run, opencl, cuda)] for run in runs]
    return [*clpeak_rows(Run(steady), device), *median_pairs(turns)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/peers", description=__doc__)
    parser.add_argument("-d", "--device", help="only this OpenCL device; else the first GPU and the first CPU")
    parser.add_argument("--results", type=Path, help="a standard run just made on the GPU, to save repeating it")
    parser.add_argument("--clgauge", default="clgauge", help="the program to run")
    arguments = parser.parse_args()

    listing = subprocess.run([arguments.clgauge, "devices", "--json"], stdout=subprocess.PIPE, check=True).stdout
    devices: list[Json] = json.loads(listing)["devices"]
    cuda_by_uuid = {device["uuid"]: device["id"] for device in devices if device["backend"] == "cuda"}
    chosen: dict[bool, Json] = {}
    for device in devices:
        if device["backend"] == "opencl" and arguments.device in (None, device["id"]):
            chosen.setdefault(device["type"] == "cpu", device)
    if not chosen:
        parser.error(f"there is no OpenCL device {arguments.device or 'here'}; `clgauge devices` lists them")

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        run_clgauge = partial(measure, arguments.clgauge, Path(folder))
        for is_cpu, device in chosen.items():
            if is_cpu:
                rows += measure_cpu(run_clgauge, device, Path(folder, "dump"))
            else:
                rows += measure_gpu(run_clgauge, device, cuda_by_uuid.get(device["uuid"], ""), arguments.results)

    for device in chosen.values():
        print(f"{device['name']} ({device['platform']}, {device['driver']})")
    return 0 if print_rows(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
