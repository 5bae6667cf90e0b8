"""Hold the clgauge on the PATH to what a release did: released.py FOLDER TOPIC, in an empty folder.

FOLDER is that release's folder in tests/data. With the release itself on the PATH, the topic `record` writes its
expected.json. Later releases may add to what is recorded there, and may neither drop nor change any of it.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

COMMANDS = ("devices", "list", "run", "compare", "ab", "history", "report", "share", "record", "tune", "check", "fleet")
# The keys of these objects are data, and not the names of fields.
MAPS = {"params", "environment", "kernel_parameters", "telemetry", "cold_start", "parts", "rounds", "tags"}
# These follow the machine's cores.
CORE_AXES = {"threads", "ranks"}


def clgauge(*arguments):
    return subprocess.run(["clgauge", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def load(path):
    return json.loads(Path(path).read_text())


def fields_of(value, path=""):
    """Each field's path, and once more with its type unless it is null."""
    if isinstance(value, list):
        return {path + " array"}.union(*(fields_of(item, path + "[]") for item in value if isinstance(item, dict)))
    if isinstance(value, dict):
        members = {} if path.split(".")[-1] in MAPS else value
        paths = [f"{path}.{key}" for key in members]
        return {path + " object"}.union(paths, *map(fields_of, members.values(), paths))
    kinds = {bool: "boolean", str: "string", int: "number", float: "number"}
    return set() if value is None else {f"{path} {kinds[type(value)]}"}


def write_fleet():
    """Five nodes like the saved H100's, and slower.json, which has half their speed."""
    os.mkdir("siblings")
    for number, name in enumerate(["slower.json"] + [f"siblings/{node}.json" for node in range(5)]):
        results = load("results/h100.json")
        results["run"]["host"] = f"node{number}"
        for result in results["results"] if number == 0 else []:
            for each in result["rounds"]:
                each["value"] *= 0.5 if result["higher_is_better"] else 2
        Path(name).write_text(json.dumps(results))


def as_this_machines(path, fields):
    """Makes a saved file's device the one that is here, whose name follows the host's CPU."""
    saved = load(path)
    here = json.loads(clgauge("devices", "--json"))["devices"][0]
    saved["devices"][0] |= {field: here[field] for field in fields}
    Path(path).write_text(json.dumps(saved))
    return saved


def slowed(text):
    """A baseline from which no load on this host can make a run regress."""
    results = json.loads(text)
    for result in results["results"]:
        for each in result["rounds"]:
            for measured in filter(None, (each, each.get("sustained"))):
                measured["value"] *= 1e-6 if result["higher_is_better"] else 1e6
    return json.dumps(results)


def exit_code_of(line):
    baselines = {file: file.read_text() for file in map(Path, re.findall(r"--baseline (\S+)", line))}
    for file, text in baselines.items():
        file.write_text(slowed(text))
    finished = subprocess.run(["bash", "-c", line], stdout=subprocess.DEVNULL)
    for file, text in baselines.items():
        file.write_text(text)
    return finished.returncode


def commands():
    """The exit code of each, and the fields of each kind of output."""
    write_fleet()
    if os.path.exists("results/check.json"):
        as_this_machines("results/check.json", ["name", "compute_units"])
    found = {}
    for line in Path("commands.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        found[line] = [f"exit {exit_code_of(line)}"]
        if os.path.exists("out.json"):
            results = load("out.json")
            kind = results.get("format") or re.search(r"clgauge (\w+)", line)[1] + " as JSON"
            found[kind] = sorted(fields_of(results).union(found.get(kind, [])))
            os.remove("out.json")
        if os.path.exists("out.csv"):
            columns = Path("out.csv").read_text().splitlines()[0].split(",")
            found["CSV"] = [name if name.startswith("param_") else f"{name} in column {number}"
                            for number, name in enumerate(columns)]
            os.remove("out.csv")
    return found


def options():
    """The first column of each command's help."""
    return {command: re.findall(r"(?:^  |,)(--?[a-z][a-z-]*)", clgauge(command, "--help").split("Example")[0], re.M)
            for command in COMMANDS}


def catalogue():
    found = {}
    for benchmark in json.loads(clgauge("list", "--json"))["benchmarks"]:
        facts = found[benchmark["id"]] = [benchmark["unit"]] + [axis["name"] for axis in benchmark["axes"]]
        for variant in benchmark["variants"]:
            facts += [f"{variant['name']} on {backend}" for backend in variant["backends"]]
            facts += [f"{variant['name']} has {axis['name']}" for axis in variant["axes"]]
    return found


def label(benchmark, variant, params):
    return " ".join([benchmark, variant] + [f"{axis}={params[axis]}" for axis in sorted(params.keys() - CORE_AXES)])


def suites():
    listings = {suite.name: clgauge("list", "--json", "--suite", suite) for suite in sorted(Path("suites").iterdir())}
    return {name: sorted({label(**case) for case in json.loads(text)["cases"]}) for name, text in listings.items()}


def scores():
    """The rows of each report's table of scores."""
    found = {}
    for results in sorted(Path("results").iterdir()):
        clgauge("report", results, "-o", "report.md")
        table = re.search(r"^\| score \|.*\n.*\n((\|.*\n)*)", Path("report.md").read_text(), re.MULTILINE)
        found[results.name] = table[1].splitlines() if table else []
    return found


def check_values():
    """The release wrote each value and interval into its file. A reader works them out again from the rounds."""
    for results in Path("results").iterdir():
        clgauge("report", results, "-o", "report.csv")
        with open("report.csv") as file:
            read = [(row["device"], row["benchmark"], row["variant"], row["status"], row["unit"], int(row["rounds"]),
                     [float(row[name]) for name in ("value", "low", "high") if row[name]])
                    for row in csv.DictReader(file)]
        saved = [(each["device"], each["benchmark"], each["variant"], each["status"], each["unit"], len(each["rounds"]),
                  [each["value"], *each["interval"]] if each["status"] == "ok" else [])
                 for each in load(results)["results"]]
        assert sorted(read) == sorted(saved), f"{results} now reads otherwise"


def check_tuning():
    (winner,) = as_this_machines("tuning.json", ["name"])["devices"][0]["cases"]
    clgauge("run", winner["benchmark"], "-d", "opencl:0", "--suite", "smoke", "--tuning", "tuning.json", "-o", "r.json")
    (tuned,) = [result for result in load("r.json")["results"] if result["tuned"]]
    assert tuned["params"] == winner["params"]
    assert winner["kernel_parameters"].items() <= tuned["kernel_parameters"].items()


def main():
    folder, topic = Path(sys.argv[1]), sys.argv[2]
    os.environ["SOURCE_DIR"] = str(Path(__file__).resolve().parents[2])
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    recorded = {observe.__name__: observe for observe in (commands, options, catalogue, suites, scores)}
    if topic == "record":
        text = json.dumps({name: observe() for name, observe in recorded.items()}, indent=0, ensure_ascii=False)
        (folder / "expected.json").write_text(text + "\n")
    elif topic in recorded:
        now = recorded[topic]()
        lost = [f"{subject}: no longer {fact}" for subject, facts in load("expected.json")[topic].items()
                for fact in facts if fact not in now.get(subject, [])]
        assert not lost, "\n".join(lost)
    else:
        {"values": check_values, "tuning": check_tuning}[topic]()


if __name__ == "__main__":
    main()
