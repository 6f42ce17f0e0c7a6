"""Opens prun-report's page in a real browser, and reads it as a user would."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, REPORT, need, run

webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed")
Select = pytest.importorskip("selenium.webdriver.support.select").Select
Keys = webdriver.Keys

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
UNITS = {"": 1, "%": 1, "B": 1, "s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
FLAME_ROW = 21


def chromium():
    need("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--window-size=1400,1200", "--disable-dev-shm-usage", *QUIET, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def firefox():
    need("firefox-esr")
    driver = BUILD / "geckodriver" / "bin" / "geckodriver"
    if not driver.exists():
        pytest.skip("geckodriver is not installed; make check-firefox gets it")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(shutil.which("firefox-esr"))
    for flag in ["--headless", "--width=1400", "--height=1200"]:
        options.add_argument(flag)
    # It then asks no server for updates or lists.
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(service=webdriver.firefox.service.Service(str(driver), log_path=os.devnull), options=options)


def number(text):
    """Times in seconds."""
    digits, unit = re.match(r"([-+\d.,e]+) ?(%|[mµn]?s\b|B\b|)", text).groups()
    return float(digits.replace(",", "")) * UNITS[unit]


class Page:
    def __init__(self, browser, *arguments):
        """Without arguments for prun-report, page.html is there already."""
        if arguments:
            result = run(REPORT, "--format", "html", "-o", "page.html", *arguments)
            assert result.returncode == 0, result.stderr
        self.browser = browser
        self.open(Path("page.html").resolve().as_uri())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert self.script("return errors") == []
        assert self.browser.name != "chrome" or self.browser.get_log("browser") == []
        assert self.script("return performance.getEntriesByType('resource').length + document.images.length") == 0

    def open(self, url):
        self.browser.get("about:blank")
        self.browser.get(url)
        self.settle()

    def open_in_frame(self, width, scheme):
        """No browser makes a window as narrow as a frame, and a frame takes its theme from its page."""
        Path("frame.html").write_text(f'<!doctype html><iframe src="page.html" style="width: {width}px; height: 900px; border: 0; color-scheme: {scheme}"></iframe>')
        self.browser.get(Path("frame.html").resolve().as_uri())
        self.browser.switch_to.frame(0)
        self.settle()

    def settle(self):
        self.script("window.errors = []; addEventListener('error', (event) => errors.push(event.message))")
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def script(self, *arguments):
        return self.browser.execute_script(*arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map((item) => item.textContent)", selector)

    def cells(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0] + ' tbody tr')].map((row) => [...row.cells].map((cell) => cell.textContent.trim()))", selector)

    def column(self, selector, heading):
        """Its numbers, by each row's label."""
        index = self.texts(f"{selector} th").index(heading)
        return {row[0]: number(row[index]) for row in self.cells(selector) if row[index] not in ("", "--")}

    def status(self, section):
        return self.texts(f"#{section} .status")[0]

    def in_view(self, element):
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector, text):
        self.in_view(self.browser.find_elements("css selector", selector)[self.texts(selector).index(text)]).click()

    def select(self, name):
        return Select(self.in_view(self.find(f"select[name={name}]")))

    def actions(self):
        return webdriver.ActionChains(self.browser, duration=0)

    def press(self, *keys, holding=None):
        actions = self.actions()
        (actions.key_down(holding).send_keys(*keys).key_up(holding) if holding else actions.send_keys(*keys)).perform()

    def tab_to(self, selector):
        for _ in range(100):
            if self.script("return document.activeElement.matches(arguments[0])", selector):
                return
            self.press(Keys.TAB)
        pytest.fail(f"Tab does not reach {selector}")

    def point_at(self, section, across, down):
        """`across` is a share of the canvas's width, and `down` is pixels."""
        self.in_view(self.find(f"#{section} :is(.scroll, canvas)"))
        box = self.script("return arguments[0].getBoundingClientRect().toJSON()", self.find(f"#{section} canvas"))
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(box["x"] + across * box["width"], box["y"] + down)
        actions.w3c_actions.key_action.pause()
        return actions

    def turn_wheel(self, section, pixels):
        origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(self.find(f"#{section} canvas"))
        self.actions().scroll_from_origin(origin, 0, pixels).perform()

    def drag(self, section, start, end, down):
        pixels = int((end - start) * self.find(f"#{section} canvas").size["width"])
        self.point_at(section, start, down).click_and_hold().move_by_offset(pixels, 0).release().perform()

    def tip_at(self, *place):
        self.point_at(*place).perform()
        return self.find("#tip").text

    def pixels(self, section, left, top, width, height):
        """As (red, green, blue, alpha)."""
        script = "return [...arguments[0].getContext('2d').getImageData(...arguments[1]).data]"
        values = self.script(script, self.find(f"#{section} canvas"), [left, top, width, height])
        return list(zip(*[iter(values)] * 4))

    def colours(self, section):
        script = "const c = arguments[0]; return new Set(new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer)).size"
        return self.script(script, self.find(f"#{section} canvas"))
