"""The targets that hold at any size, judged on a dozen sizes that are drawn from a seed."""

import math
import random
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from results_file import Json
from targets import Row, Run

SIZES_OF_A_SEED = 12
LEAST_RATIO = 0.6
# No library should be more than 1.4 times as fast at any size.
GOAL_OF_EACH_SIZE = 1 / 1.4
# In and out, as much as in the standard fft.1d, and several times a GPU's cache.
FFT_BYTES = 256 << 20
# Of one array, and multiply-adds of one product. Beyond these only the reference's time grows.
MOST_HALVES = 1 << 28
LARGEST_PRODUCT = 1 << 38
# No four of them follow each other in a word of the generated text, so a pattern made of them is rare.
CONSONANTS = "bcdfghjklmnpqrstvwxz"


def pick(generator: random.Random, count: int) -> int:
    """Only random() gives the same numbers in every release of Python."""
    return int(generator.random() * count)


def draw(generator: random.Random, least: int, most: int) -> list[int]:
    """A size from each of a dozen ranges that are equally wide on a logarithmic scale."""
    def range_of(size: int) -> int:
        return int(SIZES_OF_A_SEED * math.log(size / least, (most + 1) / least))

    sizes = range(least, most + 1)
    edges = [bisect_left(sizes, number, key=range_of) for number in range(SIZES_OF_A_SEED + 1)]
    return [sizes[first + pick(generator, end - first)] for first, end in pairwise(edges)]


def shuffled_draw(generator: random.Random, least: int, most: int) -> list[int]:
    """For a second dimension, which should not grow with the first."""
    return sorted(draw(generator, least, most), key=lambda size: generator.random())


def is_prime(length: int) -> bool:
    return all(length % factor for factor in range(2, math.isqrt(length) + 1))


def has_small_factors(length: int) -> bool:
    for factor in (2, 3, 5, 7):
        while length % factor == 0:
            length //= factor
    return length == 1


def fft_lengths(generator: random.Random, least: int, most: int) -> list[int]:
    """Lengths take turns to stay as drawn, to become the nearest prime, and the nearest with factors up to 7."""
    def nearest(drawn: int, kind: Callable[[int], bool]) -> int:
        return next(length for distance in range(most) for length in (drawn - distance, drawn + distance)
                    if least <= length <= most and kind(length))

    kinds: list[Callable[[int], bool]] = [lambda length: True, is_prime, has_small_factors]
    first = pick(generator, len(kinds))
    return [nearest(drawn, kinds[turn % len(kinds)]) for turn, drawn in enumerate(draw(generator, least, most), first)]


DrawCases = Callable[[random.Random], list[Json]]


def counts(axis: str, least: int, most: int, **others: object) -> DrawCases:
    return lambda generator: [{axis: count, **others} for count in draw(generator, least, most)]


def transforms(kind: str, bytes_of_a_point: int) -> DrawCases:
    return lambda generator: [{"n": n, "kind": kind, "batch": math.ceil(FFT_BYTES / bytes_of_a_point / n)}
                              for n in fft_lengths(generator, 64, 1 << 24)]


def planes(generator: random.Random) -> list[Json]:
    return [{"n": n, "kind": "c2c", "timing": "kernel"} for n in fft_lengths(generator, 128, 8192)]


def resizings(generator: random.Random) -> list[Json]:
    return [{"scale": hundredths / 100, "width": 3840, "height": 2160} for hundredths in draw(generator, 10, 400)]


def convolutions(generator: random.Random) -> list[Json]:
    return [{"width": width, "height": width * 9 // 16, "size": 3 + 2 * pick(generator, 2)}
            for width in draw(generator, 320, 7680)]


def products(operands: str) -> DrawCases:
    return lambda generator: [
        {"m": min(m, LARGEST_PRODUCT // (n * k)), "n": n, "k": k, "type": operands}
        for m, n, k in zip(draw(generator, 1, 8192), *(shuffled_draw(generator, 256, 32768) for _ in "nk"))]


def matrices(generator: random.Random) -> list[Json]:
    return [{"rows": min(rows, MOST_HALVES // columns), "columns": columns, "weights": "fp16"}
            for rows, columns in zip(draw(generator, 256, 131072), shuffled_draw(generator, 256, 32768))]


def decodings(generator: random.Random) -> list[Json]:
    return [{"tokens": tokens, "batch": min(batch, MOST_HALVES // (tokens * 8 * 128)), "phase": "decode", "heads": 32}
            for tokens, batch in zip(draw(generator, 512, 32768), shuffled_draw(generator, 1, 32))]


def rows_of_halves(generator: random.Random) -> list[Json]:
    return [{"columns": columns, "rows": min(rows, MOST_HALVES // columns)}
            for columns, rows in zip(draw(generator, 64, 131072), shuffled_draw(generator, 8, 262144))]


def searches(generator: random.Random) -> list[Json]:
    return [{"pattern": "".join(CONSONANTS[pick(generator, len(CONSONANTS))] for _ in range(length)), "patterns": 1}
            for length in draw(generator, 4, 32)]


@dataclass
class Family:
    name: str
    benchmark: str
    draw_cases: DrawCases
    library: str  # The peer, on CUDA. Without one, the peer is our memory.read.
    floor: float
    goal: float
    dimensions: int = 1  # The settings that are drawn, which come first in a case.
    variant: str = "portable"
    launch_seconds: float = 0  # What is added to the time of our memory.read, for a case that may be very short.

    def cases(self, seed: int) -> list[Json]:
        return self.draw_cases(random.Random(f"{self.name} {seed}"))


FAMILIES = [
    Family("math.gemm fp32", "math.gemm", counts("n", 512, 8192, type="fp32"), "cublas", 0.88, 1.0),
    Family("math.transpose", "math.transpose", counts("n", 256, 16384, type="fp32"), "cublas", 0, 1.0),
    Family("math.reduce", "math.reduce", counts("n", 10**4, 1 << 27, type="fp32"), "cub", 0, 1.0),
    Family("image.convolve", "image.convolve", convolutions, "npp", 0, 1.0),
    Family("image.resize", "image.resize", resizings, "npp", 1.2, 2.0),
    Family("fft.1d c2c", "fft.1d", transforms("c2c", 16), "cufft", 0.8, 1.1),
    Family("fft.1d r2c", "fft.1d", transforms("r2c", 8), "cufft", 0.8, 1.1),
    Family("fft.2d", "fft.2d", planes, "cufft", 1.0, 1.2),
    Family("montecarlo.circle", "montecarlo.circle", counts("samples", 10**5, 10**9), "curand", 0, 1.0),
    Family("montecarlo.integrate", "montecarlo.integrate",
           counts("samples", 10**5, 10**8, integrand="gaussian", dims=4), "curand", 0, 1.0),
    Family("string.match", "string.match", searches, "", 0.7, 0.9),
    Family("irregular.scan", "irregular.scan", counts("n", 10**5, 1 << 27), "cub", 0.95, 1.15),
    Family("irregular.sort keys", "irregular.sort", counts("n", 10**5, 1 << 27, values="no"), "cub", 0, 1.0),
    Family("irregular.sort pairs", "irregular.sort", counts("n", 10**5, 1 << 27, values="yes"), "cub", 0.9, 1.1),
    Family("irregular.spmv", "irregular.spmv", counts("rows", 10**4, 1 << 22, matrix="grid"), "cusparse", 0, 1.0),
    Family("matrix.gemm fp16", "matrix.gemm", products("fp16"), "cublas", 0.85, 1.05, 3, "intrinsic"),
    Family("matrix.gemm int8", "matrix.gemm", products("int8"), "cublas", 0.85, 1.05, 3, "intrinsic"),
    Family("ai.gemv fp16", "ai.gemv", matrices, "cublas", 0, 1.0, 2),
    Family("ai.attention decode", "ai.attention", decodings, "", 0.75, 0.9, 2, launch_seconds=4e-6),
    Family("ai.softmax", "ai.softmax", rows_of_halves, "", 0.75, 0.9, 2, launch_seconds=4e-6),
    Family("ai.rmsnorm", "ai.rmsnorm", rows_of_halves, "", 0.75, 0.9, 2, launch_seconds=4e-6),
]


def suite_of(cases: list[Json]) -> Json:
    """One round is enough for cases that the device limits, and so each reference is computed once."""
    return {"format": "clgauge-suite", "version": 1, "rounds": 1, "sample_seconds": 0.03, "cases": cases}


def suites(families: list[Family], seed: int, judged: str, cuda: str) -> Iterator[tuple[str, Json]]:
    """The devices to run, each with its suite. A family whose peer cannot run is left out."""
    ours: list[Json] = []
    theirs: list[Json] = []
    for family in families:
        cases = [{"benchmarks": family.benchmark, "set": params} for params in family.cases(seed)]
        if not family.library:
            ours.append({"benchmarks": "memory.read", "variants": "portable", "set": {"stride": 1}})
        elif cuda:
            theirs += [case | {"variants": family.library} for case in cases]
        else:
            continue
        ours += [case | {"variants": family.variant} for case in cases]
    return ((device, suite_of(cases)) for device, cases in ((judged, ours), (cuda, theirs)) if cases)


def size_rows(run: Run, family: Family, seed: int, judged: str, cuda: str) -> Iterator[Row]:
    """A row for each size. One that our kernel does not support has the speed 0."""
    for params in family.cases(seed):
        ours = run.find(judged, family.benchmark, family.variant, **params)
        theirs = (run.value(cuda, family.benchmark, family.library, **params) if family.library
                  else run.value(judged, "memory.read", stride=1))
        if theirs and ours["value"] and family.launch_seconds:
            theirs = 1 / (1 / theirs + family.launch_seconds * 1e9 / ours["rounds"][0]["work"])
        size = " ".join(f"{len(drawn)} bytes" if axis == "pattern" else f"{axis}={drawn}"
                        for axis, drawn in list(params.items())[:family.dimensions])
        peer = family.library or ("memory floor" if family.launch_seconds else "our read")
        yield Row(size, 0 if ours["status"] == "unsupported" else ours["value"], peer, theirs,
                  LEAST_RATIO, GOAL_OF_EACH_SIZE, family.name + " at any size")


def geometric_mean(values: list[float | None]) -> float:
    return math.prod(math.pow(value or 0, 1 / len(values)) for value in values)


def summary_rows(sizes: list[Row], family: Family, seed: int) -> list[Row]:
    """The geometric mean and the minimum, which are measured only if every size is."""
    name = f"{family.name}, seed {seed}"
    mean = replace(sizes[0], case=f"{name}, geometric mean", floor=family.floor, goal=family.goal)
    if any(row.ratio is None for row in sizes):
        return [replace(mean, ours=None)]
    worst = min(sizes, key=lambda row: row.ratio or 0)
    return [replace(mean, ours=geometric_mean([row.ours for row in sizes]),
                    theirs=geometric_mean([row.theirs for row in sizes])),
            replace(worst, case=f"{name}, minimum ({worst.case})")]
