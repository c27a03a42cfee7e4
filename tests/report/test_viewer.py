"""The player, in a real browser with no network."""

import re

import numpy as np
import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from support.browser import (
    changed_pixels,
    chromium,
    console_errors,
    find,
    open_player,
    picture,
    wait_until,
)
from support.dolls import Doll
from support.faults import bent, renamed, repeated, walk_pair

pytestmark = pytest.mark.external

END = "\ue010"  # WebDriver's code for the End key


@pytest.fixture(scope="module")
def shared_browser():
    with chromium(height=1200) as driver:
        yield driver


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    assert console_errors(shared_browser) == []


def show(browser, tmp_path, *clips):
    hr.view(*clips).save(tmp_path / "page.html")
    open_player(browser, tmp_path / "page.html")


def stage(browser):
    return picture(find(browser, "#stage"))


def pixels_near(image, color):
    return int((abs(image - color).max(axis=-1) < 40).sum())


def shown_frame(browser):
    return int(find(browser, "#clock").text.split()[1])


def choose(browser, menu, number):
    find(browser, f"#{menu} option:nth-child({number + 1})").click()


def test_scrubbing_the_commands_page_changes_the_picture(browser, tmp_path):
    assert main(["report", "standard", "--to", "smplx", "-o", str(tmp_path / "r.html")]) == 0
    open_player(browser, tmp_path / "r.html")
    first = stage(browser)
    assert changed_pixels(first, stage(browser)) == 0
    find(browser, "#time").click()
    assert 110 < shown_frame(browser) < 130
    assert changed_pixels(first, stage(browser)) > 2000
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_it_plays_pauses_and_orbits(browser, tmp_path):
    from selenium.webdriver import ActionChains

    show(browser, tmp_path, *walk_pair())
    find(browser, "#play").click()
    wait_until(browser, lambda: shown_frame(browser) > 3)
    find(browser, "#play").click()
    frame, before = shown_frame(browser), stage(browser)
    ActionChains(browser).drag_and_drop_by_offset(find(browser, "#stage"), 120, 20).perform()
    assert changed_pixels(before, stage(browser)) > 2000
    assert shown_frame(browser) == frame


def test_a_faulty_bone_is_red_and_contacts_are_green(browser, tmp_path):
    source, result = walk_pair()
    show(browser, tmp_path, source, bent(result, "left_lower_arm", "left_hand", slice(40, 50), 35))
    red, green = (179, 18, 46), (34, 160, 107)
    assert pixels_near(stage(browser), red) == 0
    assert pixels_near(stage(browser), green) > 20
    assert pixels_near(picture(find(browser, "#heat")), red) > 500
    choose(browser, "finding", 1)
    assert 40 <= shown_frame(browser) < 50
    assert pixels_near(stage(browser), red) > 100


@pytest.mark.parametrize("frames", [1, 50])
def test_a_clip_alone_plays_without_the_errors(browser, tmp_path, frames):
    show(browser, tmp_path, walk_pair()[0][:frames])
    assert not find(browser, "#curve").is_displayed()
    assert pixels_near(stage(browser), (82, 96, 109)) > 1000


def test_a_huge_head_stays_in_view(browser, tmp_path):
    doll = Doll()
    doll.parts["head"] = doll.at["head"] + 5 * (doll.parts["head"] - doll.at["head"])
    show(browser, tmp_path, hr.retarget(walk_pair()[0], doll.load(tmp_path / "doll.glb")))
    middle = stage(browser)[:, 300:-300]  # clear of the caption
    rows = np.flatnonzero((abs(middle - (245, 247, 250)).max(axis=-1) > 10).sum(axis=1))
    assert 5 < rows[0] < 60


def test_html_in_a_file_name_and_in_bone_names_stays_text(browser, tmp_path):
    hostile = '<img id="hostile" src=x onerror=console.error(1)><!--<script>'
    source, result = walk_pair()
    renamed(source, "</script></title>" + hostile).save(tmp_path / f"{hostile}.npz")
    source = hr.load(tmp_path / f"{hostile}.npz")
    show(browser, tmp_path, source, result)
    assert hostile in find(browser, "h4").text
    assert not browser.find_elements("id", "hostile")
    (tmp_path / "cell.html").write_text(hr.view(source, result)._repr_html_(), "utf-8")
    open_player(browser, tmp_path / "cell.html", framed=True)
    assert not browser.find_elements("id", "hostile")


def test_the_console_of_a_notebooks_frame_is_watched(shared_browser, tmp_path):
    (tmp_path / "cell.html").write_text(hr.view(*walk_pair())._repr_html_(), "utf-8")
    open_player(shared_browser, tmp_path / "cell.html", framed=True)
    shared_browser.execute_script("console.error('planted')")
    assert any("planted" in message for message in console_errors(shared_browser))


def test_ten_noisy_minutes_at_120_fps_stay_under_ten_megabytes(browser, tmp_path):
    """Noise is what compresses worst."""
    clips = [repeated(clip, 72_001) for clip in walk_pair()]
    for seed, clip in enumerate(clips):
        clip.fps = 120.0
        noise = np.random.default_rng(seed).random(clip.poses[..., 3:].shape, np.float32)
        clip.poses[..., 3:] += (noise - 0.5) / 2
    show(browser, tmp_path, *clips)
    assert (tmp_path / "page.html").stat().st_size < 10_000_000
    samples = re.search(r'"samples": (\d+)', (tmp_path / "page.html").read_text("utf-8"))
    assert int(samples[1]) >= 6000
    find(browser, "#time").send_keys(END)
    assert shown_frame(browser) == 72_000
