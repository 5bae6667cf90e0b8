"""Calls the modules of scripts/, which peers.cpp puts on the PYTHONPATH."""

from json_files import load
from peer_sizes import FAMILIES
from targets import Row, Run, backend_rows, gpu_rows, tally


def print_tallies():
    def rows(target, *ours):
        return [Row("case", each, "peer", 10, 0.5, 1.0, target) for each in ours]

    print(tally(rows("met", 10, 12) + rows("missed", 12, 9.9)))
    print(tally(rows("half known", 12, None) + rows("missed all the same", 9, None) + rows("unknown", None)))


def print_tally_without_peers():
    run = Run([result for result in load("h100.json")["results"] if result["device"] == "opencl:0"])
    print(tally([row for row in gpu_rows(run, "opencl:0", "", None) if row.target in ("fft.2d", "string.hybrid")]))


def print_backend_rows():
    rows = list(backend_rows(Run(load("h100.json")["results"]), "opencl:0", "cuda:0"))
    print(all(row.ratio for row in rows), [row.case for row in rows if row.case.startswith(("fp16.fma", "fp32.fma"))])


def check_and_print_drawn_sizes():
    families = {family.name: family for family in FAMILIES}
    gemm, match = families["math.gemm fp32"], families["string.match"]
    for seed in range(50):
        n = [case["n"] for case in gemm.cases(seed)]
        assert len(set(n)) == 12 and 512 <= min(n) < 650 and 6400 < max(n) <= 8192
        lengths = [len(case["pattern"]) for case in match.cases(seed)]
        assert len(set(lengths)) == 12 and min(lengths) == 4 and 27 < max(lengths) <= 32
    for seed in range(5):
        for name, axis, least, most in (("irregular.scan", "n", 10**5, 2**27), ("image.resize", "scale", 0.1, 4),
                                        ("irregular.sort pairs", "n", 10**5, 2**27), ("fft.2d", "n", 128, 8192),
                                        ("fft.1d c2c", "n", 64, 2**24), ("fft.1d r2c", "n", 64, 2**24)):
            sizes = [case[axis] for case in families[name].cases(seed)]
            step = 1.1 * (most / least) ** (1 / 12)
            assert len(sizes) == 12 and least <= min(sizes) < least * step and most / step < max(sizes) <= most
            if name.startswith("fft"):
                assert sum(210 ** 24 % n == 0 for n in sizes) >= 4
                assert sum(all(n % factor for factor in range(2, min(n, 4097))) for n in sizes) >= 4
        assert all(case["n"] * case["batch"] >= 2 ** 24 for case in families["fft.1d c2c"].cases(seed))
    print(*(case["n"] for case in gemm.cases(1)), gemm.cases(1) != gemm.cases(2))
