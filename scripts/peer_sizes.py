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
    return [{"n": n, "kind": "c2c"} for n in fft_lengths(generator, 128, 8192)]


def resizings(generator: random.Random) -> list[Json]:
    return [{"scale": hundredths / 100, "width": 3840, "height": 2160} for hundredths in draw(generator, 10, 400)]


def convolutions(generator: random.Random) -> list[Json]:
    return [{"width": width, "height": width * 9 // 16, "size": 3 + 2 * pick(generator, 2)}
            for width in draw(generator, 320, 7680)]


def searches(generator: random.Random) -> list[Json]:
    return [{"pattern": "".join(CONSONANTS[pick(generator, len(CONSONANTS))] for _ in range(length)), "patterns": 1}
            for length in draw(generator, 4, 32)]


@dataclass
class Family:
    name: str
    benchmark: str
    draw_cases: DrawCases  # The first setting of a case is the one that is drawn.
    library: str  # The peer, on CUDA. Without one, the peer is our memory.read.
    floor: float
    goal: float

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
    Family("string.match", "string.match", searches, "", 0.7, 0.9),
    Family("irregular.scan", "irregular.scan", counts("n", 10**5, 1 << 27), "cub", 0.95, 1.15),
    Family("irregular.sort keys", "irregular.sort", counts("n", 10**5, 1 << 27, values="no"), "cub", 0, 1.0),
    Family("irregular.sort pairs", "irregular.sort", counts("n", 10**5, 1 << 27, values="yes"), "cub", 0.9, 1.1),
    Family("irregular.spmv", "irregular.spmv", counts("rows", 10**4, 1 << 22, matrix="grid"), "cusparse", 0, 1.0),
]


def suite_of(cases: list[Json]) -> Json:
    """One round is enough for cases that the device limits, and so each reference is computed once."""
    return {"format": "clgauge-suite", "version": 1, "rounds": 1, "sample_seconds": 0.1, "cases": cases}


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
        ours += [case | {"variants": "portable"} for case in cases]
    return ((device, suite_of(cases)) for device, cases in ((judged, ours), (cuda, theirs)) if cases)


def size_rows(run: Run, family: Family, seed: int, judged: str, cuda: str) -> Iterator[Row]:
    """A row for each size. One that our kernel does not support has the speed 0."""
    for params in family.cases(seed):
        ours = run.find(judged, family.benchmark, "portable", **params)
        theirs = (run.value(cuda, family.benchmark, family.library, **params) if family.library
                  else run.value(judged, "memory.read", stride=1))
        axis, drawn = next(iter(params.items()))
        size = f"{len(drawn)} bytes" if axis == "pattern" else f"{axis}={drawn}"
        yield Row(size, 0 if ours["status"] == "unsupported" else ours["value"], family.library or "our read", theirs,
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
