"""Run clgauge beside its peers, and print our speed as a share of theirs.

Exits 1 if a row is below its floor.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from matrix_targets import ai_rows, matrix_rows, torch_rows
from peer_programs import hashcat_sha1
from peer_sizes import FAMILIES, Family, size_rows, suites, summary_rows
from results_file import Json, read_default_run
from targets import (Row, Run, backend_rows, clpeak_rows, cpu_runtime_rows, gpu_rows, print_rows, print_table,
                     reference_rows, workload_rows)

HERE = Path(__file__).parent
IDENTITY = ("id", "name", "uuid", "driver")


def median_pairs(turns: list[list[Row]]) -> list[Row]:
    """Each row from the turn in which it had its median ratio, or the lower of two.

    A CPU's speed and a link's drift with what else their host does, so only figures of one turn are compared.
    """
    return [sorted(pairs, key=lambda row: row.ratio or 0)[(len(pairs) - 1) // 2] for pairs in zip(*turns)]


def standard_results(path: Path, devices: list[Json]) -> list[Json]:
    """The results of a standard run, in which these devices had the ids that they have now."""
    run = read_default_run(path)
    if run["run"]["suite"] != "standard":
        sys.exit(f"{path} cannot be used: its suite is {run['run']['suite']}, not standard")
    for device in devices:
        if not any(all(then[field] == device[field] for field in IDENTITY) for then in run["devices"]):
            sys.exit(f"{path} cannot be used: it was not measured on this {device['id']} and its present driver")
    results: list[Json] = run["results"]
    return results


def round_by_round(results: list[Json]) -> Iterator[list[Json]]:
    measured = [result for result in results if result["value"] is not None]
    for rounds in zip(*(result["rounds"] for result in measured)):
        yield [result | {"value": one["value"]} for result, one in zip(measured, rounds)]


def measure(clgauge: str, folder: Path, *options: str) -> list[Json]:
    output = Path(tempfile.mkdtemp(dir=folder), "results.json")
    if subprocess.run([clgauge, "run", *options, "-o", str(output)], stdout=sys.stderr, check=False).returncode != 0:
        sys.exit("clgauge failed, so there is nothing to compare")
    results: list[Json] = json.loads(output.read_text())["results"]
    return results


def measure_cpu(run_clgauge: Callable[..., list[Json]], device: Json, dump: Path) -> list[Row]:
    suite = ["--suite", str(HERE / "peers-cpu.json")]
    one_round = partial(run_clgauge, "-d", device["id"], *suite, "--rounds", "1")
    rows = median_pairs([list(cpu_runtime_rows(Run(one_round()), device)) for _ in range(5)])
    results = run_clgauge("-d", "cpu:0", *suite)
    results += run_clgauge("-d", "cpu:0", "string.match", "--variant", "reference", "--suite", "standard",
                           "--set", "patterns=1", "--dump", str(dump))
    return [*rows, *reference_rows(Run(results), dump)]


def measure_gpu(run_clgauge: Callable[..., list[Json]], device: Json, cuda: str, standard: list[Json]) -> list[Row]:
    opencl = device["id"]
    both = ["-d", opencl, *(["-d", cuda] if cuda else [])]
    drifting = run_clgauge(*both, "-d", "cpu:0", "--suite", str(HERE / "peers-link.json"))
    steady = run_clgauge(*both, "fft.2d", "--suite", "quick", "--set", "n=2048", "--rounds", "3")
    steady += standard or run_clgauge(*both, "-d", "cpu:0", "--suite", "standard")
    hashcat = hashcat_sha1(device)
    runs = [Run(one_round + steady) for one_round in round_by_round(drifting)]
    turns = [[*gpu_rows(run, opencl, cuda, hashcat), *workload_rows(run, opencl, cuda),
              *backend_rows(run, opencl, cuda)] for run in runs]
    once = Run(steady)
    return [*clpeak_rows(once, device), *median_pairs(turns), *matrix_rows(once, opencl, cuda), *ai_rows(once, opencl),
            *torch_rows(once, opencl, cuda)]


def measure_sizes(run_clgauge: Callable[..., list[Json]], families: list[Family], seed: int, judged: str, cuda: str,
                  suite_file: Path) -> list[Row]:
    """Print every size of a seed, and return the rows that sum them up."""
    results = []
    for device, suite in suites(families, seed, judged, cuda):
        suite_file.write_text(json.dumps(suite))
        results += run_clgauge("-d", device, "--suite", str(suite_file))
    rows = []
    for family in families:
        sizes = list(size_rows(Run(results), family, seed, judged, cuda))
        summary = summary_rows(sizes, family, seed)
        if summary[0].ratio is not None:
            print_table([*sizes, *summary], f"{family.name}, seed {seed}")
            print(flush=True)
        rows += summary
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/peers", description=__doc__)
    parser.add_argument("-d", "--device", help="only this OpenCL device; else the first GPU and the first CPU")
    parser.add_argument("--results", type=Path, help="a standard run just made on the GPU, to save repeating it")
    parser.add_argument("--clgauge", default="clgauge", help="the program to run")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], metavar="SEED",
                        help="each draws a dozen sizes for the benchmarks of --only-sizes; 1 2 3 by default")
    parser.add_argument("--on-cuda", action="store_true", help="run our kernels at the drawn sizes through CUDA")
    benchmarks = sorted({family.benchmark for family in FAMILIES})
    parser.add_argument("--only-sizes", nargs="*", choices=benchmarks, metavar="BENCHMARK",
                        help=f"measure only the drawn sizes, of all or some of {', '.join(benchmarks)}")
    arguments = parser.parse_args()
    only_sizes = arguments.only_sizes is not None
    families = [family for family in FAMILIES if family.benchmark in (arguments.only_sizes or benchmarks)]

    listing = subprocess.run([arguments.clgauge, "devices", "--json"], stdout=subprocess.PIPE, check=True).stdout
    devices: list[Json] = json.loads(listing)["devices"]
    cuda_by_uuid = {device["uuid"]: device["id"] for device in devices if device["backend"] == "cuda"}
    chosen: dict[bool, Json] = {}
    for device in devices:
        if device["backend"] == "opencl" and arguments.device in (None, device["id"]):
            chosen.setdefault(device["type"] == "cpu", device)
    if not chosen:
        parser.error(f"there is no OpenCL device {arguments.device or 'here'}; `clgauge devices` lists them")
    if only_sizes and len(chosen) > 1:
        del chosen[True]

    standard = []
    if arguments.results:
        standard = standard_results(arguments.results, [gpu for is_cpu, gpu in chosen.items() if not is_cpu])

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        run_clgauge = partial(measure, arguments.clgauge, Path(folder))
        for is_cpu, device in chosen.items():
            cuda = cuda_by_uuid.get(device["uuid"], "")
            if is_cpu and not only_sizes:
                rows += measure_cpu(run_clgauge, device, Path(folder, "dump"))
                continue
            if not only_sizes:
                rows += measure_gpu(run_clgauge, device, cuda, standard)
            judged = cuda if arguments.on_cuda else device["id"]
            if not judged:
                parser.error(f"--on-cuda needs a card that CUDA has too, and {device['id']} is none")
            for seed in arguments.seeds:
                rows += measure_sizes(run_clgauge, families, seed, judged, cuda, Path(folder, "sizes.json"))

    for device in chosen.values():
        print(f"{device['name']} ({device['platform']}, {device['driver']})")
    return 0 if print_rows(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
