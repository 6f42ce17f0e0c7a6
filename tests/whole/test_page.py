"""--format html, in Chromium, or for `make check-firefox` in Firefox."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from annotated import WITH_LIBPRUN
from browsers import FLAME_ROW, Keys, Page, chromium, firefox, number
from harness import REPORT, ROOT, build, near, profile, run, wait_until
from samples import ODD_NAMES, YIELDING_RANKS, by_plain_label, faults_program, melt_job, stored_run, with_ranks
from timelines import chrome_events, slices_of

pytestmark = pytest.mark.side_by_side


@pytest.fixture(scope="module")
def browser():
    with {"chromium": chromium, "firefox": firefox}[os.environ.get("PAGE_BROWSER", "chromium")]() as driver:
        yield driver


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    return profile(faults_program(), "timed", 0.6, 0.2, folder=tmp_path_factory.mktemp("timed") / "experiment")


def brief_regions(count):
    return profile(build("known/brief_regions.c", *WITH_LIBPRUN), count, options=["-t"])


def own_seconds(report, *options):
    functions = json.loads(report.text("--format", "json", *options))["functions"]
    return by_plain_label((function["label"], function["charged"]["mean"]) for function in functions)


def shown_own(page):
    return by_plain_label(page.column("#amounts", "Self").items())


def assert_shows(page, expected):
    """To the digits that are shown. A sliver of a sample in an epoch rounds to nothing."""
    assert {**dict.fromkeys(expected, 0), **shown_own(page)} == near(expected, 0.001)


def shown_range(page, section):
    return [float(edge) for edge in re.match(r"(\S+) s to (\S+) s", page.status(section)).groups()]


def test_flame_graph_table_and_source(browser, timed):
    with Page(browser, timed.folder) as page:
        page.find("input[name=search]").send_keys("REFINE ")
        page.select("measure").select_by_value("cpu")
        assert page.tip_at("flame", 0.3, 3.5 * FLAME_ROW).startswith("common\n")
        assert number(page.texts("#flame .found")[0]) == near(100 * timed.seconds("refine") / timed.total("cpu_self"), 0.2)
        assert page.column("#amounts", "Total") == {"refine": near(timed.seconds("refine"), 0.001)}
        page.point_at("flame", 0.85, 3.5 * FLAME_ROW).click().perform()
        assert page.tip_at("flame", 0.1, 3.5 * FLAME_ROW).startswith("refine\n")
        assert page.texts("#details h3") == ["refine", "faults.c"] and page.texts("#details .link")[0] == "timed"
        assert "DEFINE_BURNER(refine)" in page.texts("#details .source")[0]
        page.click("#details .link", "timed")
        assert page.texts("#details .link")[:3] == ["main", "common", "refine"]
        page.select("flame").select_by_value("bottom")
        assert [page.tip_at("flame", 0.3, (row + 0.5) * FLAME_ROW).split("\n")[0] for row in (1, 2, 3)] == ["common", "timed", "main"]


def test_source_has_its_loops(browser):
    report = profile(build("known/loops.c", "-O3"), 0.1, 0.1, options=["-F", 1000])
    loop = max(report.json["loops"], key=lambda loop: loop["time"]["sum"])
    with Page(browser, report.folder) as page:
        page.click("#amounts td:first-child", loop["function"])
        assert f"loop, lines {loop['first_line']} to {loop['last_line']}: " in page.texts("#details .source")[0]
        page.select("by").select_by_value("line")
        lines = {f"loops.c:{line['line']} {line['function']}": line["time"]["mean"] for line in report.json["lines"] if str(line["file"]).endswith("/loops.c")}
        assert {label: amount for label, amount in shown_own(page).items() if label in lines} == near(lines, 0.001)


def test_the_page_has_the_whole_report(browser):
    report = stored_run()
    text = report.text("-O", "profile,ct,ct+src,ca,ca+src,lb,lines,libraries,mpi,omp,pthread,io,heap,counters,threads,metrics")
    with Page(browser, report.folder) as page:
        rows, notes = set(), []
        for view in page.texts(".tabs button"):
            page.click(".tabs button", view)
            rows |= set(map(tuple, page.cells("#views")))
            notes += page.texts("#views p")
        printed = [[cell.strip() for cell in line.lstrip("|").split(" | ")] for line in text.splitlines() if line.startswith("|") and " | " in line]
        assert len(printed) > 200 and [row for row in printed if (row[-1], *row[:-1]) not in rows] == []
        assert [line for line in text.split("\n\n")[0].splitlines() if (line[:12].strip(), line[12:]) not in rows] == []
        assert any(note.startswith("Not counted: ") for note in notes)


def test_one_chooser_sets_the_measure_for_all(browser, stages):
    with Page(browser, "--metric", "heap_live", stages.folder) as page:
        assert page.tip_at("flame", 0.3, 2.5 * FLAME_ROW).startswith("make_grid\n30,000,000 B")
        page.select("measure").select_by_value("mpi_calls")
        calls = stages.function("MPI_Allreduce")["calls"] / 2
        assert shown_own(page)["MPI_Allreduce"] == calls and page.tip_at("heat", 0.9, 11).endswith(f"mean: {calls:.0f}")
        assert "--metric mpi_calls" in page.texts("#views .scope")[0]
        page.select("measure").select_by_value("time")
        assert_shows(page, own_seconds(stages))


def test_device_time_is_a_measure(browser):
    with Page(browser, shutil.copytree(ROOT / "tests/formats/v2-gpu", "gpu")) as page:
        page.select("measure").select_by_value("device_time")
        assert page.tip_at("flame", 0.3, 4.5 * FLAME_ROW).startswith("relax")
        assert (shown_own(page)["relax"], page.column("#amounts", "Total")["adapt"]) == (0.13, 0.04)
        page.click(".tabs button", "gpu")
        assert ["mesh::refine", "19.4%", "0.032000", "22", "1454.5"] in page.cells("#views")


def test_a_phase_or_a_drag_narrows_the_page(browser, three_phases):
    phase = three_phases.json["phases"][1]
    window = ["--window", f"{phase['start']}-{phase['end']}"]
    with Page(browser, three_phases.folder) as page:
        page.select("stretch").select_by_index(2)
        assert_shows(page, own_seconds(three_phases, *window))
        assert ["solve", *three_phases.tables(*window)[0]["solve"][1]] in page.cells("#views")
        page.drag("strip", 0.1, 0.8, 80)
        start, end = shown_range(page, "strip")
        assert [start, end] == near([share * three_phases.run["wall_seconds"] for share in (0.1, 0.8)], 0.03 * three_phases.run["wall_seconds"])
        expected = own_seconds(three_phases, "--window", f"{start}-{end}")
        assert_shows(page, expected)
        assert number(page.status("flame").removeprefix("all: ")) == near(sum(expected.values()), 0.001)
        assert "--window" in page.texts("#views .scope")[0]


def test_ranks_and_findings(browser):
    report = stored_run()
    with Page(browser, report.folder) as page:
        assert page.texts(".finding p") == [finding["text"] for finding in report.json["findings"]] != []
        assert any(page.tip_at("heat", 0.9, 22 * row + 11).startswith("smooth\nrank 1 on") for row in range(4))


def test_a_finding_leads_to_its_evidence(browser):
    report = profile(build("known/loops.c", "-O0"), 0.1, 0.1, options=["-F", 1000])
    index, finding = next(item for item in enumerate(report.json["findings"]) if item[1]["kind"] == "unoptimised")
    with Page(browser, report.folder) as page:
        page.in_view(browser.find_elements("css selector", ".finding button")[index]).click()
        assert page.texts(".tabs [aria-pressed=true]") == ["loops"] and page.texts("#views .evidence") == [finding["text"]]
        # A label is the lines, the function, and what the loop holds if it was sampled itself.
        assert {label.split()[1] for label in page.texts("#views .marked td:first-child")} == {"relax"}


def test_who_talks_to_whom(browser):
    report = profile(*melt_job(".", 20), options=["-g", "mpi"], under=["mpirun.openmpi", "-n", 2], env=YIELDING_RANKS)
    pair = next(pair for pair in report.json["mpi"]["peers"] if (pair["from"], pair["to"]) == (0, 1))
    with Page(browser, report.folder) as page:
        page.find("#peers canvas").send_keys(Keys.RIGHT)
        assert page.status("peers") == f"from rank 0; to rank 1; {pair['bytes']:,} B in {pair['messages']:,} messages"


def test_caveats_are_on_top(browser):
    killed = profile("sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)
    with Page(browser, killed.folder) as page:
        assert page.texts(".caveat.slower") == ["Ended: rank 0 killed by SIGSEGV"] and page.find(".caveat.slower").location["y"] < 200
    with Page(browser, "--ranks", 1, stored_run().folder) as page:
        assert "Only: ranks 1" in page.texts(".caveat")


def sums_in_chrome_export(report, name, start=0, end=1e9):
    """How many of that name touch the range on rank 0, and their seconds in it."""
    found = [piece for piece in slices_of(chrome_events(report)) if (piece.rank, piece.name) == (0, name) and piece.category != "sample" and piece.end >= start and piece.begin <= end]
    return len(found), sum(min(piece.end, end) - max(piece.begin, start) for piece in found)


def painted_share(page, row):
    """Of one row of the first track."""
    width = page.script("return document.querySelector('#timeline canvas').width")
    pixels = page.pixels("timeline", 250, 22 + 2 * 42 + 20 * row, width - 250, 16)
    return sum(alpha for *_, alpha in pixels) / 255 / len(pixels)


def test_the_timeline_has_true_shares_and_every_call(browser):
    report = brief_regions(3000)
    with Page(browser, report.folder) as page:
        calls, seconds = sums_in_chrome_export(report, "brief")
        assert page.column("#bars", "Calls")["brief"] == calls == 3000 and page.column("#bars", "Time")["brief"] == pytest.approx(seconds, rel=1e-3)
        assert painted_share(page, 0) == near(seconds / shown_range(page, "timeline")[1], 0.02)
        page.drag("timeline", 0.5, 0.6, 60)
        page.press("+", "+", Keys.RIGHT)
        start, end = shown_range(page, "timeline")
        assert end - start < 0.04 * report.run["wall_seconds"] and page.column("#bars", "Calls").get("brief", 0) == near(sums_in_chrome_export(report, "brief", start, end)[0], 1)
        page.turn_wheel("timeline", 200)
        wait_until(lambda: shown_range(page, "timeline")[0] < start)
        page.click("#timeline button", "Step back")
        wait_until(lambda: shown_range(page, "timeline") == [start, end])


def test_a_long_timeline_keeps_the_longest_and_says_how_to_get_the_rest(browser):
    report = brief_regions(120000)
    lengths = sorted(piece.end - piece.begin for piece in slices_of(chrome_events(report)) if piece.name == "brief")
    with Page(browser, report.folder) as page:
        times, kept = page.column("#bars", "Time"), int(page.column("#bars", "Calls")["brief"])
        assert 90000 < kept <= 100000 and times["brief"] == pytest.approx(sum(lengths[-kept:]), rel=1e-3)
        assert times["brief"] + times["[USER, too brief for the page]"] == pytest.approx(sum(lengths), rel=2e-3)
        assert painted_share(page, 0) == near(sum(lengths) / shown_range(page, "timeline")[1], 0.02)
        assert "The page has the longest 100,000 bars" in page.texts("#timeline")[0]
        page.drag("timeline", 0.5, 0.55, 60)
        window = page.texts("#timeline code")[0].split()
    with Page(browser, *window, report.folder) as page:
        assert "The page has the longest" not in page.texts("#timeline")[0]
        edges = json.loads(report.text("--format", "json", *window))["run"]["window"]
        assert page.column("#bars", "Calls").get("brief", 0) == near(sums_in_chrome_export(report, "brief", edges["from"], edges["to"])[0], 1)


def test_by_keyboard_alone(browser, three_phases):
    with Page(browser, three_phases.folder) as page:
        page.tab_to("#strip canvas")
        page.press(Keys.END, Keys.ENTER)
        assert page.select("stretch").first_selected_option.text.startswith("Phase C")
        page.press(*[Keys.LEFT] * 8, holding=Keys.SHIFT)
        assert shown_range(page, "strip")[0] > three_phases.json["phases"][2]["start"]
        page.tab_to("#flame canvas")
        page.press(*[Keys.DOWN] * 3, Keys.ENTER)
        assert page.status("flame").startswith("write_result: ") and page.texts("#details h3")[0] == "write_result"
        page.press(Keys.ESCAPE)
        assert page.status("flame").startswith("three_phases: ")
        page.tab_to("#amounts th button")
        page.press(Keys.ENTER)
        labels = [row[0] for row in page.cells("#amounts")]
        page.tab_to("#amounts tr")
        page.press(Keys.DOWN, Keys.ENTER)
        assert labels == sorted(labels) and page.texts("#amounts .chosen td:first-child") == [labels[1]]
        page.tab_to(".tabs button")
        page.press(Keys.ENTER)
        assert page.cells("#views")[0][0] == "Experiment:"


def test_the_url_holds_the_view(browser, three_phases):
    def view():
        return page.texts("main > :not(#tip)"), page.find("input[name=search]").get_property("value"), page.find("#flame canvas").size

    with Page(browser, three_phases.folder) as page:
        first = view()
        page.select("measure").select_by_value("cpu")
        page.drag("strip", 0.2, 0.9, 80)
        page.point_at("flame", 0.1, 3.5 * FLAME_ROW).click().perform()
        page.find("input[name=search]").send_keys("s&=e")
        page.click(".tabs button", "calltree")
        last, url = view(), browser.current_url
        while "#" in browser.current_url:
            browser.back()
        assert view() == first != last
        page.open(url)
        assert view() == last and page.script("return scrollY") > 0
        page.open(url.split("#")[0] + "#measure=none&from=x&to=1e99&zoom=7.x&view=none&finding=99&sort-functions=99&function=none&range=_")
        assert_shows(page, own_seconds(three_phases))


def luminance(pixel):
    return sum(weight * (value / 255) ** 2.2 for weight, value in zip((0.2126, 0.7152, 0.0722), pixel))


@pytest.mark.parametrize("width,scheme", [(400, "light"), (960, "dark")])
def test_narrow_and_dark(browser, width, scheme):
    with Page(browser, stored_run().folder) as page:
        page.open_in_frame(width, scheme)
        assert page.script("return [innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]") == [width, scheme == "dark"]
        assert page.script("return document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
        labels = "return [...document.querySelectorAll('.named, .table:not(.prose) .label')].map((item) => [item.clientWidth, item.scrollWidth])"
        assert all(150 < room == needed for room, needed in page.script(labels))
        page.find("input[name=search]").send_keys("smooth")
        shades = sorted(map(luminance, page.pixels("flame", 2, FLAME_ROW + 2, 60, FLAME_ROW - 5)))
        assert (shades[-1] + 0.05) / (shades[0] + 0.05) > 4.5


def test_comparison(browser):
    for step, seconds in enumerate([0.2, 0.4, 0.8]):
        profile(faults_program(), "timed", 0.2, seconds, options=["--meta", f"step={step}"], folder=f"run{step}")
    with Page(browser, "--trend", "step", "--metric", "cpu", "run0", "run1", "run2") as page:
        assert page.texts("#trend h2") == ["Trend by step"] and page.colours("trend") > 5
        assert "refine" in page.texts("#functions td:first-child")[:2] and "slower" in page.texts("#functions td:last-child")
        assert page.column("#functions", "+/-")["refine"] > 0 and "assume a quiet machine" in page.texts("#findings")[0]
        assert any("(slower), between +" in page.tip_at("flame", across, 3.5 * FLAME_ROW) for across in (0.1, 0.4, 0.7))


def test_scaling_has_the_texts_rows(browser, timed):
    arguments = ["--scaling", "strong", timed.folder, with_ranks(timed, "two", 2)]
    rows = {line.split(" | ")[-1].strip() for line in run(REPORT, "-T", *arguments).stdout.splitlines() if line.startswith("|") and " | " in line}
    assert "[start-up and shut-down]" in rows and "has no table" in run(REPORT, "--format", "csv", "--table", "none", *arguments).stderr
    with Page(browser, *arguments) as page:
        assert rows <= {text.strip() for text in page.texts("td:first-child")} and page.colours("scaling") > 5


def test_odd_names_stay_text(browser, odd_names):
    names = [name.decode(errors="replace") for name in ODD_NAMES]
    for arguments, table in (["-O", "regions", odd_names.folder], "#views"), (["--compare", odd_names.folder, odd_names.folder], "#regions"):
        with Page(browser, *arguments) as page:
            shown = "".join(page.texts(f"{table} td:first-child"))
            assert names[1].split("<img")[0] in shown and all(name in shown for name in (names[2], names[3], names[5]))


def test_ten_thousand_ranks_make_a_small_page(browser, ten_thousand):
    with Page(browser, ten_thousand.folder) as page:
        assert Path("page.html").stat().st_size < 2e6 and len(page.texts("*")) < 10000 / 4
        assert int(page.tip_at("heat", 0.99, 11).split("rank ")[1].split()[0]) > 9000
