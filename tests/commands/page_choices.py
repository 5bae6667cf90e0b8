"""What page_choices.cpp does in the browser. Each function opens r.html."""

import csv
import io

from PIL import Image

from report_page import Page, number, section

H100, CUDA, RIVAL = "NVIDIA H100 80GB HBM3 (OpenCL)", "NVIDIA H100 80GB HBM3 (CUDA)", "Rival (OpenCL)"
GLANCE, STACKS = section("at-a-glance"), section("opencl-cuda-and-libraries")
RED = (179, 38, 30, 255)


def search(page, text):
    page.first(".search", "e.select()")
    page.press(text)


def saved_rows(page, figure):
    return list(csv.DictReader(io.StringIO(page.download(figure + " [value=csv]", ".csv")[1].decode())))


def check_library_against_tensor_cores():
    with Page() as page:
        page.open("r.html")
        rows = page.each(STACKS + " tbody tr", "[...e.cells].map(cell => cell.textContent)")
        [(_, library, speed, ratio)] = [row for row in rows if row[0].startswith("matrix.gemm type=fp16")]
        assert (library, ratio) == ("cuBLAS (CUDA)", "1.01× tensor cores") and speed.endswith("TFLOP/s")
        names = page.each(section("matrix.gemm") + " td:first-child", "e.textContent")
        assert sum(name.endswith("plain OpenCL") for name in names) == sum("tensor cores" in name for name in names) > 0


def check_side_by_side():
    def ratios():
        return [number(text) for text in page.visible(".side-by-side tbody tr:first-child .ratio")]

    with Page() as page:
        page.open("r.html")
        assert page.visible(".side-by-side th") == ["", "NVIDIA H100 80GB HBM3", "Rival", "Third"]
        assert ratios() == [2, 3]
        page.switch(H100)
        assert ratios() == [1.5]
        page.choose_baseline("Third (OpenCL)")
        assert ratios() == [0.667, 1]
        page.switch(RIVAL)
        assert page.visible(".side-by-side") == []


def check_failure_comes_first():
    with Page() as page:
        for width in (1100, 390):
            page.open("r.html", width)
            first = GLANCE + " h2 + *"
            assert page.first(first, "e.textContent") == RIVAL + ": 1 failed: fp32.fma (wrong)"
            assert page.first(first, "e.getBoundingClientRect().bottom") < 300
            search(page, "wrong")
            assert {"at-a-glance", "fp32.fma"} <= set(page.visible("section", "e.id"))
            assert all("wrong" in text for text in page.visible(GLANCE + " :is(tbody tr, article)"))


def check_hidden_devices():
    with Page() as page:
        page.open("r.html")
        assert RIVAL in page.visible(GLANCE + " td")
        page.switch(RIVAL)
        assert "Rival" not in page.first("main", "[...e.querySelectorAll('section')].map(s => s.innerText).join()")
        assert not any("fastest device" in text for text in page.visible(".caption"))
        page.switch(H100)
        page.switch("Intel(R) Xeon(R) Processor (C)")
        assert page.visible("article h3") == ["NVIDIA H100 80GB HBM3"]
        assert "cuda:0" in page.visible("article .facts")[0] and len(page.visible("article .figures dd.value")) >= 7
        assert page.visible(STACKS) == [] and "OpenCL, CUDA and libraries" not in page.visible("nav a")
        for anchor in page.visible("section:not(#benchmarks)", "e.id"):
            assert page.visible(section(anchor) + " :is(.table, figure, article)", "1"), anchor


def check_scores_chart():
    figure = section("scores") + " figure"
    with Page() as page:
        page.open("r.html")
        saved = {(row["series"], row["case"]): row for row in saved_rows(page, figure)}
        assert (saved[RIVAL, "throughput"]["label"], saved[RIVAL, "throughput"]["value"]) == ("withheld", "")
        assert "/" in saved[CUDA, "overall"]["label"] and saved[H100, "overall"]["label"] == ""
        solid, pale = page.chart("scores", "chart.data.datasets.slice(0, 2).map(set => set.backgroundColor[0])")
        assert len(pale) == len(solid) + 2
        assert "withheld at throughput" in page.first(figure + " [role=img]", "e.ariaLabel")
        picture = Image.open(io.BytesIO(page.download(figure + " [value=png]", ".png")[1])).convert("RGBA")
        assert RED in {colour for _, colour in picture.getcolors(1 << 24)}


def check_link_keeps_choices():
    with Page() as page:
        page.open("r.html")
        page.switch(CUDA)
        page.choose_baseline(RIVAL)
        page.click(section("memory.read") + " figcaption a")
        link = page.current_url
        page.get("about:blank")
        page.requests()
        page.get(link)
        page.settle()
        assert page.visible(".devices span") == ["3 of 4"] and CUDA not in page.visible("th")
        assert RIVAL in page.visible(".compared")[0]
        assert 0 <= page.top_of(section("memory.read") + " figure") < 40


def check_search_for_library():
    with Page() as page:
        page.open("r.html")
        search(page, "cuBLAS")
        rows = page.visible(STACKS + " tbody tr")
        assert rows and all("cuBLAS" in row for row in rows)


def check_tables_fit_a_phone():
    with Page() as page:
        page.open("r.html", 390)
        page.evaluate("document.querySelectorAll('.scroller').forEach(e => e.style.contentVisibility = 'visible')")
        tables = page.visible(".scroller", "[e.closest('section').id, e.scrollWidth - e.clientWidth]")
        assert len(tables) > 50 and [table for table in tables if table[1] > 0] == [], tables


def check_one_colour_for_a_device():
    with Page() as page:
        page.open("r.html")
        series = page.evaluate("[...figures.values()].flatMap(({spec}) => spec.series.map(s => [s.device, s.colour]))")
        assert len(series) > 5 and all(device in (None, colour) for device, colour in series), series


def check_history():
    figure = section("cases-that-changed") + " figure"
    with Page() as page:
        page.open("r.html")
        nights = [row for row in saved_rows(page, figure) if not row["label"].startswith(("step", "fixed"))]
        assert [row["label"] for row in nights] == [""] * 16 + ["wrong"] * 5 + [""] * 3
        assert [row["value"] == "" for row in nights] == [row["label"] == "wrong" for row in nights]
        colours = page.chart("cases-that-changed",
                             "chart.getDatasetMeta(1).dataset.segments.map(s => s.style.borderColor)")
        assert colours.count("transparent") == 1 and len(colours) == 3
        assert "30.0% slower" in page.visible("td")
        search(page, "c0ffee03")
        assert len(page.visible(section("runs") + " tbody tr")) == 1
