"""--format html, in Chromium."""

import os
import shutil
from pathlib import Path

import pytest

from harness import REPORT, ROOT, Report, near, need, profile, run
from samples import ODD_NAMES, faults_program

pytestmark = pytest.mark.side_by_side

webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed")
Select = pytest.importorskip("selenium.webdriver.support.select").Select
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    need("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--window-size=1400,2400", "--disable-dev-shm-usage", *QUIET, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, *arguments):
        assert run(REPORT, "--format", "html", "-o", "page.html", *arguments).returncode == 0
        self.browser = browser
        browser.get(Path("page.html").resolve().as_uri())
        browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert self.browser.get_log("browser") == []
        assert self.browser.execute_script("return performance.getEntriesByType('resource').length + document.images.length") == 0

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script("return [...document.querySelectorAll(arguments[0])].map((item) => item.textContent)", selector)

    def point_at(self, section, across, down):
        """`across` is a share of the canvas's width, and `down` is pixels."""
        canvas = self.find(f"#{section} canvas")
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
        offset = (across - 0.5) * canvas.size["width"], down - canvas.size["height"] / 2
        return webdriver.ActionChains(self.browser, duration=0).move_to_element_with_offset(canvas, *offset)

    def tip_at(self, *place):
        self.point_at(*place).perform()
        return self.find("#tip").text

    def colours(self, section):
        script = "const c = arguments[0]; return new Set(new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer)).size"
        return self.browser.execute_script(script, self.find(f"#{section} canvas"))


def test_flame_graph_table_and_source(browser):
    report = profile(faults_program(), "timed", 0.6, 0.2)
    with Page(browser, report.folder) as page:
        Select(page.find("#flame select")).select_by_value("cpu")
        assert page.tip_at("flame", 0.3, 3.5 * 21).startswith("common\n")
        page.find("#flame input").send_keys("REFINE")
        assert float(page.texts("#flame header span")[0].split("%")[0]) == near(100 * report.seconds("refine") / report.total("cpu_self"), 0.2)
        page.point_at("flame", 0.85, 3.5 * 21).click().perform()
        assert page.tip_at("flame", 0.1, 3.5 * 21).startswith("refine\n")
        assert page.texts("#details h3") == ["refine", "faults.c"] and page.texts("#details .link")[0] == "timed"
        assert "DEFINE_BURNER(refine)" in page.find("#details .source").text
        page.find("#details .link").click()
        assert page.texts("#details .link")[:3] == ["main", "common", "refine"]
        names = "#functions .split > :first-child td:first-child"
        assert [name for name in page.texts(names) if name[0] != "["][:2] == ["common", "refine"]
        page.find("#functions th").click()
        assert page.texts(names) == sorted(page.texts(names)) and "timed" in page.texts(names)


def test_the_page_has_the_whole_report(browser):
    report = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    text = report.text("-O", "profile,ct,ca,lb,mpi,omp,pthread,io,heap,counters,threads,metrics")
    with Page(browser, report.folder) as page:
        script = "return [...document.querySelectorAll('.table tr')].map((row) => [...row.cells].map((cell) => cell.textContent.trim()))"
        rows = {tuple(row) for row in browser.execute_script(script)}
        printed = [[cell.strip() for cell in line.lstrip("|").split(" | ")] for line in text.splitlines() if line.startswith("|") and " | " in line]
        assert len(printed) > 150 and [row for row in printed if (row[-1], *row[:-1]) not in rows] == []
        assert [line for line in text.split("\n\n")[0].splitlines() if (line[:12].strip(), line[12:]) not in rows] == []
        assert any(note.startswith("Not counted: ") for note in page.texts(".table p"))


def test_flame_graph_of_a_metric(browser, stages):
    with Page(browser, "--metric", "heap_live", stages.folder) as page:
        assert page.tip_at("flame", 0.3, 2.5 * 21).startswith("make_grid\n30,000,000 B")
        Select(page.find("#flame select")).select_by_value("cpu")
        assert {"early", "late"} <= set(page.texts("#functions .split > :first-child td:first-child")[:6])


def test_ranks_and_findings(browser):
    report = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    with Page(browser, report.folder) as page:
        assert page.texts(".finding") == [finding["text"] for finding in report.json["findings"]] != []
        assert any(page.tip_at("heat", 0.9, 22 * row + 11).startswith("smooth\nrank 1 on") for row in range(4))
        assert page.colours("timeline") > 5
        page.point_at("timeline", 0.5, page.find("#timeline canvas").size["height"] / 2).click_and_hold().move_by_offset(100, 0).release().perform()
        assert " s to " in page.texts("#timeline header span")[0]


def test_comparison(browser):
    for number, seconds in enumerate([0.2, 0.4, 0.8]):
        profile(faults_program(), "timed", 0.2, seconds, options=["--meta", f"step={number}"], folder=f"run{number}")
    with Page(browser, "--trend", "step", "--metric", "cpu", "run0", "run1", "run2") as page:
        assert page.texts("#trend h2") == ["Trend by step"] and page.colours("trend") > 5
        assert "refine" in page.texts("#functions td:first-child")[:2] and "slower" in page.texts("#functions td:last-child")
        assert any("(slower)" in page.tip_at("flame", across, 3.5 * 21) for across in (0.1, 0.4, 0.7))


def test_odd_names_stay_text(browser, odd_names):
    names = [name.decode(errors="replace") for name in ODD_NAMES]
    for arguments in ([odd_names.folder], ["--compare", odd_names.folder, odd_names.folder]):
        with Page(browser, *arguments) as page:
            shown = "".join(page.texts("#regions td:first-child"))
            assert names[1].split("<img")[0] in shown and all(name in shown for name in names[2:])


def test_ten_thousand_ranks_make_a_small_page(browser, ten_thousand):
    with Page(browser, ten_thousand.folder) as page:
        assert Path("page.html").stat().st_size < 2e6 and len(page.texts("*")) < 10000 / 4
        assert int(page.tip_at("heat", 0.99, 11).split("rank ")[1].split()[0]) > 9000
