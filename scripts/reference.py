"""Print the part of a results file that scores need, as a reference run for data/reference.

Of a case it keeps each round's value and median sample. Library variants and local paths are left out. The
run must be complete and untuned, with no failure in a scored case.

A saved file keeps its scores only if the marks stay as they are. So a new category gets its marks with --add-to, from
a run of the same suite on a device with the same id and name.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path

from results_file import Json, read_default_run, scored

FIELDS = ("device", "benchmark", "variant", "params", "revision", "value", "interval", "unit", "higher_is_better",
          "rerun", "status", "message", "answer")


def reduced(result: Json) -> Json:
    rounds = [{"value": each["value"], "seconds": [statistics.median(each["seconds"])]} for each in result["rounds"]]
    return {field: result[field] for field in FIELDS} | {"rounds": rounds}


def marks(results: Json) -> list[Json]:
    """The scored cases of the suite. A CPU gets others too, such as the FMAs at the width of its registers."""
    problems = {each["id"]: each.get("suite_problems", {}).get(results["run"]["suite"], [])
                for each in results.get("benchmarks", [])}
    return [reduced(result) for result in scored(results)
            if any(problem.items() <= result["params"].items() for problem in problems.get(result["benchmark"], []))]


def reference_from(results: Json) -> Json:
    return results | {"run": results["run"] | {"environment": {}, "device_selectors": []},
                      "devices": [device | {"driver_file": ""} for device in results["devices"]],
                      "results": marks(results)}


def category(result: Json) -> str:
    """A whole language model has a score of its own."""
    return "model" if result["benchmark"] == "ai.model" else str(result["benchmark"]).split(".")[0]


def extended(reference: Json, results: Json) -> Json:
    """With marks for the categories that it lacks. Its own marks, and so its scores' cases, stay as they are."""
    if results["run"]["suite"] != reference["run"]["suite"]:
        sys.exit(f"the reference is a run of {reference['run']['suite']}, and this is of {results['run']['suite']}")
    known = set(map(category, reference["results"]))
    names = {device["id"]: device["name"] for device in reference["devices"]}
    same = {device["id"] for device in results["devices"] if names.get(device["id"]) == device["name"]}
    new = [result for result in marks(results)
           if category(result) not in known and result["device"] in same and result["variant"] != "reference"
           and result["status"] == "ok"]
    if not new:
        sys.exit("the run has no case of a new category on a device with the id and the name of the reference's")
    added = {result["benchmark"] for result in new}
    described = ([each for each in reference.get("benchmarks", []) if each["id"] not in added]
                 + [each for each in results["benchmarks"] if each["id"] in added])
    head = {field: value for field, value in reference.items() if field != "results"}
    return head | {"benchmarks": described, "results": reference["results"] + new}


def reference_text(reference: Json) -> str:
    """A result takes one line, so that a diff shows the cases that changed."""
    lines = ",\n".join("    " + json.dumps(result) for result in reference["results"])
    return json.dumps(reference | {"results": []}, indent=2).replace('"results": []', f'"results": [\n{lines}\n  ]')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file that clgauge run wrote")
    parser.add_argument("--add-to", type=Path, metavar="REFERENCE",
                        help="keep this reference run, and add marks only for the categories that it lacks")
    arguments = parser.parse_args()
    results = read_default_run(arguments.results)
    print(reference_text(extended(read_default_run(arguments.add_to), results) if arguments.add_to
                         else reference_from(results)))


if __name__ == "__main__":
    main()
