"""What the tests of the HTML page share: the page as a reader sees it, and the results that it should show."""

import json
import math

from selenium.webdriver import Keys

from browser import Browser


def results_of(path):
    """A results file's results, by benchmark and params."""
    with open(path) as file:
        return {(result["benchmark"], json.dumps(result["params"], sort_keys=True)): result
                for result in json.load(file)["results"]}


def values_of(results, benchmark):
    return sorted(result["value"] for result in results.values() if result["benchmark"] == benchmark)


def ratios_of(results, baseline, benchmark):
    """Above 1 is better."""
    return sorted((result["value"] / baseline[case]["value"]) ** (1 if result["higher_is_better"] else -1)
                  for case, result in results.items() if result["benchmark"] == benchmark and case in baseline)


def number(text):
    return float(text.replace(",", "").rstrip("×"))


def in_base_unit(value, unit):
    """Without a prefix, so that values in the page and in a file can be compared."""
    times = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}
    return value * (times.get(unit) or {"M": 1e6, "G": 1e9, "T": 1e12}[unit[0]])


def require_close(got, wanted, tolerance=1e-12):
    assert len(got) == len(wanted) > 0, (got, wanted)
    assert all(math.isclose(a, b, rel_tol=tolerance) for a, b in zip(got, wanted)), (got, wanted)


def section(anchor):
    return f"section[id='{anchor}']"


class Approximate(float):
    """A value that has been scaled and scaled back."""

    def __eq__(self, other):
        return math.isclose(self, other, rel_tol=1e-14)


class Page(Browser):
    """Any error in the page, and any request for something outside it, fails the test."""

    def open(self, *args, **kwargs):
        self.require_quiet()
        super().open(*args, **kwargs)

    def __exit__(self, kind, *rest):
        try:
            if kind is None:
                self.require_quiet()
        finally:
            super().__exit__(kind, *rest)

    def require_quiet(self):
        complaints = self.get_log("browser")
        assert complaints == [], complaints
        files = [url for url in self.requests() if not url.startswith(("data:", "blob:"))]
        assert len(files) <= 1, files

    def visible(self, selector, expression="e.textContent"):
        return [value for shown, value in self.each(selector, f"[e.checkVisibility(), {expression}]") if shown]

    def top_of(self, selector):
        """How far below the toolbar an element begins."""
        return self.first(selector, "e.getBoundingClientRect().top - document.querySelector('.toolbar').offsetHeight")

    def chart(self, anchor, expression):
        """The expression's value for the first `chart` of a section."""
        self.scroll_to(section(anchor) + " figure")
        return self.first(section(anchor) + " .plot canvas", f"(chart => {expression})(Chart.getChart(e))")

    def drawn(self, anchor):
        """The values in the first chart of a section, by series, in the unit of their file."""
        pairs = self.chart(anchor, "chart.data.datasets.map(set => [set.label, set.data.map("
                                   "point => point[chart.config.type === 'bar' ? 'x' : 'y'])])")
        size = self.first(section(anchor) + " figure",
                          "figures.get(e).view.baselineName ? 1 : figures.get(e).spec.unitSize")
        return {name: sorted(Approximate(value * size) for value in values) for name, values in pairs}

    def column(self, anchor, name, expression="+e.dataset.value"):
        """The expression's values for the cells under a heading, sorted."""
        self.scroll_to(section(anchor) + " .table")
        place = self.each(section(anchor) + " th", "e.textContent").index(name) + 1
        return sorted(self.visible(f"{section(anchor)} td[data-value]:nth-child({place})", expression))

    def choose_baseline(self, name):
        place = self.each(".baseline option", "e.textContent").index(name)
        self.first(".baseline select", "e.focus()")
        self.press(Keys.HOME, Keys.ARROW_DOWN * place)

    def switch(self, name):
        place = self.each(".switches label", "e.textContent").index(name) + 1
        self.click(".devices")
        self.click(f".switches label:nth-of-type({place})")
        self.press(Keys.ESCAPE)
