"""Run clgauge beside its peers on one device, and print our speed as a share of theirs.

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
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Row:
    case: str
    ours: float | None
    peer: str
    theirs: float | None
    floor: float


class Run:
    """Results of clgauge. Of a case that several files have, the first file's counts."""

    def __init__(self, paths: list[Path]) -> None:
        self.results: list[Json] = [result for path in paths for result in json.loads(path.read_text())["results"]]

    def find(self, device: str, benchmark: str, variant: str = "portable", **params: object) -> Json:
        for result in self.results:
            if (result["device"], result["benchmark"], result["variant"]) == (device, benchmark, variant):
                if params.items() <= result["params"].items():
                    return result
        return {"value": None}

    def value(self, device: str, benchmark: str, variant: str = "portable", **params: object) -> float | None:
        value: float | None = self.find(device, benchmark, variant, **params)["value"]
        return value


def clpeak(device: Json, test: str) -> float | None:
    """The best figure of one of clpeak's tests, over its vector widths."""
    command = ["clpeak", "-p", "0", "-d", str(device["index_in_driver"]), test]
    with tempfile.TemporaryDirectory() as vendors:
        # clpeak sees this driver alone, whichever loader it has.
        Path(vendors, "only.icd").write_text(device["driver_file"] + "\n")
        environment = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
        environment["OCL_ICD_VENDORS"] = vendors + "/"
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout
    return max(map(float, re.findall(r"^ +(?:float|double|int)\d* +: ([\d.]+)$", output, re.M)), default=None)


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


def clpeak_rows(run: Run, device: Json, floor: float) -> Iterator[Row]:
    tests: list[tuple[str, str, Json]] = [
        ("fp32.fma", "--compute-sp", {}),
        ("fp64.fma", "--compute-dp", {}),
        ("int32.mad", "--compute-integer", {}),
        ("memory.read", "--global-bandwidth", {"stride": 1}),
    ]
    for benchmark, test, params in tests:
        ours = run.value(device["id"], benchmark, "portable", **params)
        if ours is not None:
            yield Row(benchmark, ours, "clpeak", clpeak(device, test), floor)


def library_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    def row(benchmark: str, peer: str, device: str, variant: str, floor: float, **params: object) -> Row:
        case = " ".join([benchmark, *map(str, params.values())])
        ours = run.value(opencl, benchmark, "portable", **params)
        return Row(case, ours, peer, run.value(device, benchmark, variant, **params), floor)

    yield row("memory.copy", "cudaMemcpy", cuda, "runtime", 0.95)
    yield row("math.gemm", "cuBLAS", cuda, "cublas", 0.85, type="fp32")
    yield row("math.gemm", "CLBlast", opencl, "clblast", 1.5, type="fp64")
    for benchmark in ("transfer.h2d", "transfer.d2h", "transfer.bidir"):
        yield row(benchmark, "CUDA", cuda, "portable", 0.9, host="pinned")


def backend_rows(run: Run, opencl: str, cuda: str) -> Iterator[Row]:
    """Each portable kernel on CUDA, against the same on OpenCL."""
    for result in run.results:
        if (result["device"], result["variant"]) == (cuda, "portable") and result["kernels"] and result["value"]:
            theirs = run.value(opencl, result["benchmark"], "portable", **result["params"])
            ours = result["value"]
            if theirs and not result["higher_is_better"]:
                ours, theirs = 1 / ours, 1 / theirs
            case = " ".join([result["benchmark"], *map(str, result["params"].values()), "on CUDA"])
            yield Row(case, ours, "OpenCL", theirs, 0.8)


def limit_rows(run: Run, device: Json) -> Iterator[Row]:
    """Local memory against its limit, where that is known: NVIDIA's 32 banks give 4 bytes each a cycle."""
    if "NVIDIA" in device["vendor"]:
        limit = device["compute_units"] * 128 * device["clock_mhz"] / 1000
        for size in (4, 16):
            ours = run.value(device["id"], "local.bandwidth", type=size)
            yield Row(f"local.bandwidth {size}", ours, "limit", limit, 0.85)


def reference_rows(run: Run) -> Iterator[Row]:
    gemm = run.find("cpu:0", "math.gemm", "reference", type="fp32")
    if gemm["value"]:
        yield Row("math.gemm fp32 on cpu:0", gemm["value"], "OpenBLAS", openblas_sgemm(gemm["params"]["n"]), 0.25)


def print_rows(rows: list[Row]) -> bool:
    """Print the table, and return whether every floor holds."""
    width = max((len(row.case) for row in rows), default=0)
    print(f"{'case':<{width}} {'clgauge':>10}  {'peer':<11} {'':>10} {'ratio':>6} {'floor':>6}")
    holds = True
    for row in rows:
        if row.ours is None or not row.theirs:
            print(f"{row.case:<{width}} {'':>10}  {row.peer:<11} not measured")
            continue
        ratio = row.ours / row.theirs
        holds &= ratio >= row.floor
        figures = f"{row.ours:>10.5g}  {row.peer:<11} {row.theirs:>10.5g} {ratio:>6.3f} {row.floor:>6.2f}"
        print(f"{row.case:<{width}} {figures}{'' if ratio >= row.floor else '  below the floor'}")
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/peers", description=__doc__)
    parser.add_argument("-d", "--device", default="opencl:0", help="an OpenCL device's id (opencl:0)")
    parser.add_argument("--results", type=Path, help="a standard run just made on this GPU, to save repeating it")
    parser.add_argument("--clgauge", default="clgauge", help="the program to run")
    arguments = parser.parse_args()

    listing = subprocess.run([arguments.clgauge, "devices", "--json"], stdout=subprocess.PIPE, check=True).stdout
    devices: dict[str, Json] = {device["id"]: device for device in json.loads(listing)["devices"]}
    if arguments.device not in devices or not arguments.device.startswith("opencl:"):
        parser.error(f"{arguments.device} is not an OpenCL device; `clgauge devices` lists them")
    device = devices[arguments.device]
    cuda_by_uuid = {other["uuid"]: other["id"] for other in devices.values() if other["backend"] == "cuda"}
    cuda = cuda_by_uuid.get(device["uuid"], "")

    def measure(*options: str) -> list[Path]:
        output = Path(tempfile.mkdtemp(dir=folder), "results.json")
        command = [arguments.clgauge, "run", "-d", device["id"], *options, "-o", str(output)]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            sys.exit("clgauge failed, so there is nothing to compare")
        return [output]

    with tempfile.TemporaryDirectory() as folder:
        if device["type"] == "cpu":
            files = measure("-d", "cpu:0", "--suite", str(Path(__file__).with_name("peers-cpu.json")))
        else:
            # Transfers are noisy, so they get ten rounds, in which the backends take turns.
            twin = ["-d", cuda] if cuda else []
            files = measure(*twin, "transfer", "--suite", "standard", "--set", "host=pinned", "--rounds", "10")
            files += [arguments.results] if arguments.results else measure(*twin, "--suite", "standard")
        run = Run(files)

    if device["type"] == "cpu":
        rows = [*clpeak_rows(run, device, 0.9), *reference_rows(run)]
    else:
        rows = [*clpeak_rows(run, device, 0.97), *library_rows(run, device["id"], cuda)]
        rows += [*limit_rows(run, device), *backend_rows(run, device["id"], cuda)]
    print(f"{device['name']} ({device['platform']}, {device['driver']})")
    return 0 if print_rows(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
