"""The page in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from crosscut.domain.spans import clock
from crosscut.domain.timecode import FrameRate, Timecode
from crosscut.domain.transcripts import Word

FLAGS = ["--disable-gpu", "--disable-quic", "--autoplay-policy=document-user-activation-required"]
MARKUP = "<img src=x onerror=\"document.title='run'\"> [/laughs] &amp;"
REPORT_REFUSAL = """
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
    return play.call(this).catch(error => { console.log(error.name); throw error; });
};
"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        assert faults == []


def wait_until(page, role, condition):
    """`wait_for_function` needs eval, which the page's policy forbids."""
    for _ in range(600):
        if page.locator(f"#{role} video").evaluate(f"video => {condition}"):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"never true of the {role}: {condition}")


def test_it_plays_seeks_and_follows_the_cursor(page, player, segment):
    player.show(segment(0, 2, "the anchor's words"), segment(3, 11, MARKUP, video="<i>film</i>"))
    # Playwright's own scripts count as a gesture, so none may run before the page has tried to play.
    page.add_init_script(REPORT_REFUSAL)
    with page.expect_console_message(lambda message: message.text == "NotAllowedError"):
        page.goto(player.url)
    page.get_by_role("button", name="Click to play with sound").click()
    wait_until(page, "target", "video.currentTime > 0.3 && video.webkitAudioDecodedByteCount > 0")
    wait_until(page, "target", "!video.muted && video.videoWidth == 96 && video.duration == 8")
    expect(page.locator("#allow")).to_be_hidden()
    expect(page.locator("#target h2")).to_have_text("Target <i>film</i> 0:03-0:11")
    expect(page.locator("#target .words")).to_have_text(MARKUP)
    expect(page.locator("#anchor .words")).to_have_text("the anchor's words")
    assert (page.locator("img, i").count(), page.title()) == (0, "Crosscut player")

    page.locator("#target video").evaluate("video => { video.pause(); video.currentTime = 6.5; }")
    wait_until(page, "target", "!video.seeking && video.readyState >= 2 && video.currentTime == 6.5")

    wait_until(page, "anchor", "video.duration == 2")
    page.locator("#anchor video").evaluate("video => { video.currentTime = 1; }")
    player.show(segment(0, 2), segment(6, 11))
    wait_until(page, "target", "video.duration == 5 && video.currentTime > 0.3")
    expect(page.locator("#target .times")).to_have_text("0:06-0:11")
    wait_until(page, "anchor", "video.paused && video.currentTime == 1")


def test_it_says_why_nothing_plays(page, player, segment):
    page.goto(player.url)
    expect(page.locator("#anchor .note")).to_contain_text("No anchor")
    player.show(segment(0, 2, video="offline"), None)
    expect(page.locator("#anchor .note")).to_have_text("the file of <b>offline</b> is offline")
    expect(page.locator("#target .note")).to_contain_text("No target")
    expect(page.locator("#gone")).to_be_hidden()
    player.stop()
    expect(page.locator("#gone")).to_be_visible()


def test_it_starts_at_the_hit_and_follows_the_source_s_clock_and_words(page, player, segment):
    words = [Word(4, 5, "The"), Word(7.25, 8, " <b>ferry</b>"), Word(9, 10, " sails")]
    timecode = Timecode.parse("10:00:00:00", FrameRate(25))
    player.show(segment(3, 11, words=words, jump_in=7.25, timecode=timecode), None)
    page.goto(player.url)
    wait_until(page, "anchor", "!video.seeking && video.currentTime == 4.25")
    expect(page.locator("#anchor .clock")).to_have_text("0:07 (10:00:07:06)")
    expect(page.locator("#anchor .words")).to_have_text("The <b>ferry</b> sails")
    expect(page.locator("#anchor .now")).to_have_text("<b>ferry</b>")
    page.get_by_text("The", exact=True).click()
    expect(page.locator("#anchor .later")).to_have_text(["<b>ferry</b>", "sails"])
    expect(page.locator("#anchor .clock")).to_have_text("0:04 (10:00:04:00)")
    page.locator("#anchor video").evaluate("video => video.play()")
    wait_until(page, "anchor", "video.currentTime > 1.5")
    expect(page.locator("#anchor .clock")).not_to_contain_text("10:00:04:00")


@pytest.mark.parametrize(
    "rate", [FrameRate(25), FrameRate(24000, 1001), *(FrameRate.of(n, True) for n in (29.97, 59.94))]
)
def test_the_page_s_clock_agrees_with_the_explorer_s(page, player, rate):
    first, times = Timecode.parse("23:49:58:00", rate), [round(n * 0.731, 3) for n in range(1500)]
    source = {"first": first.frames, "rate": float(rate.exact), "nominal": rate.nominal, "drops": rate.drop_frame}
    page.goto(player.url)
    script = "([times, source]) => import('./clock.js').then(it => times.map(time => it.sourceClock(time, source)))"
    assert page.evaluate(script, [times, source]) == [f"{clock(time)} ({first.after(time)})" for time in times]
