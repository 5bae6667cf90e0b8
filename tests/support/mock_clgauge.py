"""Stands in for clgauge under scripts/peers.py: mock_clgauge.py SPEEDS COMMAND [OPTION VALUE...].

The devices are those of here.json, and the real clgauge plans the cases. A peer's speed is 100. SPEEDS is a JSON
object with ours for some values of `n` and for all "others"; null makes a case unsupported. Ours must run on
its "device", or else on opencl:0.
"""

import json
import subprocess
import sys
from pathlib import Path

from json_files import save


def run(speeds, options):
    cases = json.loads(subprocess.check_output(["clgauge", "list", "--json", "--suite", options["--suite"]]))["cases"]
    for case in cases:
        is_ours = case["variant"] in ("portable", "intrinsic")
        assert options["-d"] == (speeds.get("device", "opencl:0") if is_ours else "cuda:0")
        is_peer = not is_ours or case["benchmark"] == "memory.read"
        value = 100 if is_peer else speeds.get(str(case["params"].get("n")), speeds["others"])
        case.update(device=options["-d"], value=value, status="ok" if value else "unsupported", rounds=[{"work": 4e5}])
    save(options["-o"], {"results": cases})


if sys.argv[2] == "devices":
    print(Path("here.json").read_text())
else:
    run(json.loads(sys.argv[1]), dict(zip(sys.argv[3::2], sys.argv[4::2])))
