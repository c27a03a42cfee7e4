"""Headless Chromium, cut off from the network, for pages on disk."""

import io
import os
from contextlib import contextmanager

import numpy as np

from support.corpus import need_module, need_program

_WAIT_S = 60


@contextmanager
def chromium(width=1200, height=900):
    need_module("selenium")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = need_program("chromium")
    flags = ["--headless=new", f"--window-size={width},{height}", "--hide-scrollbars"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
    flags += ["--disable-background-networking", "--disable-dev-shm-usage", "--disable-gpu"]
    # Otherwise a sandboxed frame gets a process of its own, whose console the log misses.
    flags += ["--disable-features=IsolateSandboxedIframes"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium refuses to start as root without it
    for flag in flags:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.ChromeService(need_program("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


def find(driver, selector):
    return driver.find_element("css selector", selector)


def wait_until(driver, condition):
    from selenium.webdriver.support.ui import WebDriverWait

    return WebDriverWait(driver, _WAIT_S, poll_frequency=0.05).until(lambda _: condition())


def open_player(driver, path, framed=False):
    """Leaves the driver inside the player's document, once that has drawn."""
    driver.get(path.as_uri())
    if framed:
        driver.switch_to.frame(find(driver, "iframe"))
    wait_until(driver, lambda: find(driver, "#player[data-ready]"))


def picture(element):
    """(rows, columns, RGB) of what the screen shows."""
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(element.screenshot_as_png)).convert("RGB"), int)


def changed_pixels(before, after):
    return int((abs(before - after).max(axis=-1) > 60).sum())


def console_errors(driver):
    return [entry["message"] for entry in driver.get_log("browser") if entry["level"] == "SEVERE"]
