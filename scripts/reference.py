"""Print the part of a results file that scores need, as a reference run for data/reference.

Of a case it keeps each round's value and median sample. Library variants and local paths are left out.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FIELDS = ("device", "benchmark", "variant", "params", "revision", "value", "interval", "unit", "higher_is_better",
          "rerun", "status", "message", "answer")


def objection(results: object) -> str | None:
    """Why this run must not set the marks."""
    if not isinstance(results, dict) or results.get("format") != "clgauge-results":
        return "it is not a results file"
    if not results["complete"]:
        return "the run is not complete"
    for option in ("tuning", "kernel_dir", "input"):
        if results["run"][option]:
            return f"the run was made with --{option.replace('_', '-')}"
    for result in scored(results):
        if result["status"] not in ("ok", "unsupported"):
            return f"{result['benchmark']} on {result['device']} is {result['status']}"
    return None


def scored(results: Json) -> list[Json]:
    return [result for result in results["results"] if result["variant"] in ("portable", "reference")]


def reduced(result: Json) -> Json:
    rounds = [{"value": each["value"], "seconds": [statistics.median(each["seconds"])]} for each in result["rounds"]]
    return {field: result[field] for field in FIELDS} | {"rounds": rounds}


def reference_text(results: Json) -> str:
    """A result takes one line, so that a diff shows the cases that changed."""
    head = results | {"run": results["run"] | {"environment": {}, "device_selectors": []},
                      "devices": [device | {"driver_file": ""} for device in results["devices"]],
                      "results": []}
    lines = ",\n".join("    " + json.dumps(reduced(result)) for result in scored(results))
    return json.dumps(head, indent=2).replace('"results": []', f'"results": [\n{lines}\n  ]')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file that clgauge run wrote")
    path = parser.parse_args().results
    try:
        results = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    if reason := objection(results):
        sys.exit(f"{path} cannot be a reference: {reason}")
    print(reference_text(results))


if __name__ == "__main__":
    main()
