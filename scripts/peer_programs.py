"""Measures the peers that are not variants of clgauge."""

import ctypes
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from array import array
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from results_file import Json

CLPEAK_TESTS = {
    "fp32.fma": "--compute-sp",
    "fp64.fma": "--compute-dp",
    "int32.mad": "--compute-integer",
    "memory.read": "--global-bandwidth",
}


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


def clpeak(device: Json, benchmark: str) -> float | None:
    """The best figure of clpeak's test for one of our benchmarks, over its vector widths."""
    output = output_on(device, ["clpeak", "-p", "0", "-d", str(device["index_in_driver"]), CLPEAK_TESTS[benchmark]])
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
