"""What page.cpp does in the browser. Each function opens r.html."""

import base64
import csv
import io
import math

from PIL import Image
from selenium.webdriver import Keys

from report_page import Page, in_base_unit, number, ratios_of, require_close, results_of, section, values_of

ALPHA, BETA = "Alpha (OpenCL)", "Beta (OpenCL)"
# The first three series' colours on a light page.
BLUE, ORANGE, GREEN = (37, 99, 235), (224, 122, 16), (21, 150, 107)

# Keeps in `written` each text that is drawn on a canvas, and whether it lies inside.
RECORD_CANVAS_TEXT = """
    window.written = [];
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function(text, x, y) {
      const size = this.measureText(text);
      const [left, right] = [-size.actualBoundingBoxLeft, size.actualBoundingBoxRight].map(
          dx => this.getTransform().transformPoint({x: x + dx, y}));
      const {width, height} = this.canvas;
      written.push([text, left.x >= -1 && right.x <= width + 1 && left.y > 0 && left.y < height]);
      fillText.call(this, text, x, y);
    };"""


def two_cards():
    return results_of("alpha.json"), results_of("beta.json")


def require_shown(value, interval, unit, result):
    require_close([in_base_unit(number(text), unit) for text in [value, *interval.split("–")]],
                  [in_base_unit(each, result["unit"]) for each in [result["value"], *result["interval"]]], 5e-4)


def check_tables_without_scripts():
    with Page() as page:
        page.open("r.html", scripts=False)
        assert page.visible("figure, .search, .choices") == [] and "math.gemm" in page.visible("nav a")
        assert page.visible("article h3") == ["Alpha", "Beta"]
        for name, results in zip((ALPHA, BETA), two_cards()):
            for result in results.values():
                cell = f"{section(result['benchmark'])} td[data-value='{result['value']}']"
                assert page.first(cell, "e.closest('table').rows[0].cells[e.cellIndex].textContent") == name
                value, noise, interval, unit = page.first(cell, "e.textContent").split()[:4]
                require_shown(value, interval, unit, result)


def require_tooltip(page, benchmark, beta):
    """Points at the first of Beta's values."""
    x, y, value = page.chart(benchmark, """[
        e.getBoundingClientRect().x + chart.getDatasetMeta(1).data[0].x,
        e.getBoundingClientRect().y + chart.getDatasetMeta(1).data[0].y,
        chart.data.datasets[1].series.points[0].measured.y]""")
    page.point_at(x, y)
    [result] = [result for result in beta.values() if result["value"] == value]
    name, shown, interval = [line.split() for line in page.chart(benchmark, "chart.tooltip.body[0].lines")]
    assert name == BETA.split() and shown[1] == interval[2]
    require_shown(shown[0], interval[1], shown[1], result)


def check_charts():
    alpha, beta = two_cards()
    with Page() as page:
        page.open("r.html")
        assert page.each(section("memory.read") + " .plot canvas", "1") == []
        assert all(page.each("figure",
                             "e.querySelector('figcaption').textContent && e.querySelector('[role=img]').ariaLabel"))
        for benchmark in ("math.gemm", "memory.latency", "memory.read"):
            assert page.drawn(benchmark) == {ALPHA: values_of(alpha, benchmark), BETA: values_of(beta, benchmark)}
            require_tooltip(page, benchmark, beta)
        words = page.first(section("memory.read") + " [role=img]", "e.ariaLabel")
        assert "TB/s" in words and f"{values_of(beta, 'memory.read')[-1] / 1000:.3f}" in words.split(BETA)[1], words
        assert page.each(section("scores") + " .plot canvas", "1") == []


def check_hidden_device():
    alpha, beta = two_cards()
    with Page() as page:
        page.open("r.html", anchor="memory.read")
        page.click(section("memory.read") + " .legend button")
        assert list(page.drawn("memory.read")) == [BETA]
        page.click(section("memory.read") + " .legend button")
        page.scroll_to(section("math.gemm"))
        before = page.top_of(section("math.gemm"))
        page.switch(BETA)
        assert abs(page.top_of(section("math.gemm")) - before) < 2 and page.visible(".devices span") == ["1 of 2"]
        assert page.visible("article h3") == ["Alpha"] and BETA not in page.visible("th, .legend button")
        for benchmark in ("memory.latency", "memory.read"):
            assert page.drawn(benchmark) == {ALPHA: values_of(alpha, benchmark)}
            assert page.column(benchmark, ALPHA) == values_of(alpha, benchmark) and page.column(benchmark, BETA) == []
        assert len(page.visible(section("memory.read") + " tbody tr")) == 1
        assert page.visible(section("fft.2d") + " :is(figure, table)") == []
        page.click(".devices")
        page.click(".switches [value=none]")
        assert page.visible("article, figure") == []
        page.click(".switches [value=all]")
        assert page.drawn("memory.read")[BETA] == page.column("memory.read", BETA) == values_of(beta, "memory.read")


def require_ratios(page, name, results, baseline):
    for benchmark in ("math.gemm", "memory.latency", "memory.read"):
        wanted = ratios_of(results, baseline, benchmark)
        require_close(page.drawn(benchmark)[name], wanted)
        badges = page.column(benchmark, name, "e.querySelector('.ratio')?.textContent ?? ''")
        require_close(sorted(number(text) for text in badges if text), wanted, 5e-3)


def check_baseline():
    alpha, beta = two_cards()
    with Page() as page:
        page.open("r.html")
        require_ratios(page, ALPHA, alpha, beta)
        [card] = page.each(f"article [data-value='{values_of(alpha, 'fp32.fma')[0]}'] .ratio", "e.textContent")
        require_close([number(card)], ratios_of(alpha, beta, "fp32.fma"), 5e-3)
        page.choose_baseline(ALPHA)
        require_ratios(page, BETA, beta, alpha)
        assert "Left out: 1 value" in page.first(section("memory.read") + " .subtitle", "e.textContent")
        assert page.drawn("fft.2d") == {BETA: values_of(beta, "fft.2d")}
        assert "nothing to compare" in page.first(section("fft.2d") + " .subtitle", "e.textContent")
        page.switch(ALPHA)
        require_ratios(page, BETA, beta, alpha)
        page.choose_baseline("none")
        assert page.visible(".ratio") == [] and page.drawn("memory.read") == {BETA: values_of(beta, "memory.read")}


def require_at(page, anchor):
    assert 0 <= page.top_of(section(anchor)) < 40, page.top_of(section(anchor))
    assert page.evaluate("location.hash") == "#" + anchor
    assert page.each("nav [aria-current]", "e.textContent") == [anchor]


def check_navigation():
    with Page() as page:
        for width in (1100, 390):
            page.open("r.html", width, anchor="math.gemm")
            require_at(page, "math.gemm")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            if width == 390:
                page.click(".contents")
            page.click("nav [href='#fft.2d']")
            require_at(page, "fft.2d")
            assert bool(page.visible("nav")) == (width == 1100)
            page.evaluate("scrollTo(0, 0)")
            page.click("article [href='#math.gemm']")
            require_at(page, "math.gemm")
            everything = page.visible("section", "e.id")
            page.press("/", "MEMORY.")
            assert page.visible("section[data-level='3']", "e.id") == ["memory.latency", "memory.read"]
            page.press(" stride")
            assert page.visible("section[data-level='3']", "e.id") == ["memory.read"]
            page.press("q")
            assert page.visible("section") == [] and "Nothing matches" in page.visible(".found")[0]
            page.press(Keys.ESCAPE, "latency", Keys.ENTER)
            require_at(page, "memory.latency")
            assert page.visible("section", "e.id") == everything


def saved_rows(page, benchmark):
    name, content = page.download(section(benchmark) + " [value=csv]", ".csv")
    assert name.startswith(benchmark)
    return list(csv.DictReader(io.StringIO(content.decode())))


def check_downloads():
    alpha, beta = two_cards()
    with Page() as page:
        page.open("r.html", 390, dark=True)
        assert page.first("figure", "getComputedStyle(e).backgroundColor") != "rgb(255, 255, 255)"
        saved = [(row["series"], int(row["bytes"]), float(row["value"]), [float(row["low"]), float(row["high"])],
                  row["unit"]) for row in saved_rows(page, "memory.latency")]
        assert saved == [(name, result["params"]["bytes"], result["value"], result["interval"], result["unit"])
                         for name, results in ((ALPHA, alpha), (BETA, beta))
                         for result in results.values() if result["benchmark"] == "memory.latency"]

        _, content = page.download(section("memory.read") + " [value=png]", ".png")
        picture = Image.open(io.BytesIO(content)).convert("RGBA")
        areas = {colour: count for count, colour in picture.getcolors(1 << 24)}
        assert picture.width == 2400 and max(areas, key=areas.get) == (255, 255, 255, 255)
        # A bar's area goes with its value, but for its ends and the legend.
        require_close([areas[(*ORANGE, 255)] / areas[(*BLUE, 255)]],
                      [sum(values_of(beta, "memory.read")) / sum(values_of(alpha, "memory.read"))], 0.05)

        page.choose_baseline(ALPHA)
        page.switch(ALPHA)
        rows = saved_rows(page, "memory.latency")
        assert {(row["series"], row["baseline"]) for row in rows} == {(BETA, ALPHA)}
        require_close(sorted(float(row["ratio"]) for row in rows), ratios_of(beta, alpha, "memory.latency"))


def check_thirty_runs(hostile_name):
    hostile = hostile_name + " (OpenCL)"
    with Page() as page:
        page.open("r.html", 390)
        for benchmark in ("memory.latency", "memory.read"):
            drawn = page.drawn(benchmark)
            assert len(drawn) == 30 and drawn[hostile] == values_of(results_of("29.json"), benchmark)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390 and page.each("b", "1") == []
        assert list(saved_rows(page, "memory.read")[-1].values())[0] == "'" + hostile


def colours_between(picture, start, end):
    points = (tuple(int(a + (b - a) * i / 100) for a, b in zip(start, end)) for i in range(10, 90))
    return {picture.getpixel(point)[:3] for point in points}


def check_phone_layout():
    with Page() as page:
        page.devtools("Page.addScriptToEvaluateOnNewDocument", source=RECORD_CANVAS_TEXT)
        page.open("r.html", dark=True)
        page.evaluate("written.length = 0")
        page.resize(390)
        page.prefer(dark=False)
        page.settle()
        written = page.evaluate("written")
        assert [text for text, whole in written if not whole] == []
        texts = [text for text, _ in written]
        assert {"1,235", "1,000"} <= set(texts) and "8480+_Processor" in "".join(texts)
        assert all(page.each(".legend button, .subtitle, canvas",
                             "e.getBoundingClientRect().right <= 390 && e.scrollWidth <= e.clientWidth"))
        ticks = page.chart("b", "chart.scales.y.ticks.map(tick => tick.value)")
        assert ticks[0] <= 0.2 and ticks[-1] >= 724

        picture = Image.open(io.BytesIO(base64.b64decode(page.chart("b", "e.toDataURL()").split(",")[1])))
        corners = page.chart("b", "chart.getDatasetMeta(0).data.map(({x, y}) => [x, y])")
        green_corner = page.chart("b", "(({x, y}) => [x, y])(chart.getDatasetMeta(2).data[1])")
        assert GREEN in colours_between(picture, green_corner, corners[1])
        assert {BLUE, ORANGE} <= colours_between(picture, *corners[:2])
        assert {BLUE, ORANGE, GREEN} <= colours_between(picture, *corners[1:])


def check_long_curves():
    with Page() as page:
        page.open("r.html", 390)
        assert page.visible(".choices") == []
        require_close(page.drawn("a")[""], sorted(100 + math.sin(i) for i in range(2000)))
        edges = page.chart("a", """chart.scales.x.ticks.flatMap(({value, label}) => [-0.5, 0.5].map(
            side => chart.scales.x.getPixelForValue(value) + side * chart.ctx.measureText(label).width))""")
        assert len(edges) >= 6 and edges == sorted(edges)
        page.click(".search")
        page.press("gemm")
        assert page.visible("figcaption") == ["math.gemm by night"] and len(page.drawn("b")[""]) == 2000
