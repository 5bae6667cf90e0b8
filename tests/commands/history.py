from pathlib import Path

from json_files import load


def check_json_and_page():
    step, broken, fixed = load("found.json")["changes"]
    assert [step[key] for key in ("device", "benchmark", "variant", "params", "kind", "file")] == [
        "opencl:0", "a.a", "portable", {"n": 8}, "step", "nights/26.json"]
    assert abs(step["change_percent"] + 5) < 0.01
    assert (broken["kind"], broken["change_percent"], fixed["kind"]) == ("broken", None, "fixed")
    page = Path("page.html").read_text()
    assert page.count("<figure data-chart='") == 3 and "step 5.0% slower" in page and "<b>2.0" not in page
