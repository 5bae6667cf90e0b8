"""Print the part of a results file that scores need, as a reference run for data/reference.

Of a case it keeps each round's value and median sample. Library variants and local paths are left out.
"""

import argparse
import json
import statistics
from pathlib import Path

from results_file import Json, read_default_run, scored

FIELDS = ("device", "benchmark", "variant", "params", "revision", "value", "interval", "unit", "higher_is_better",
          "rerun", "status", "message", "answer")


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
    print(reference_text(read_default_run(parser.parse_args().results)))


if __name__ == "__main__":
    main()
