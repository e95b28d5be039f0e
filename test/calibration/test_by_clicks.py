"""The page, as a user drives it: the real command, and clicks in Chromium."""

import io
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site

MARKUP = "<img src=x onerror=alert(1)>"
WIDTHS = {"picture": 1280, "map": 600}
RED_SPOT = np.array([[5.0, 0]])
expect.set_options(timeout=60_000)


def on_map(places):
    """The map is 60 m wide, with the zero in its middle."""
    return np.multiply(places, (10, -10)) + 299.5


@pytest.fixture
def site(tmp_path, pole):
    """Two cameras with one view of a red spot. The file knows the lens of `north` only."""
    picture = np.full((720, 1280, 3), 90, np.uint8)
    cv2.circle(picture, pole.pixels(RED_SPOT)[0].round().astype(int), 12, (0, 0, 255), -1)
    for name in ("north", MARKUP):
        (tmp_path / name).mkdir()
        cv2.imwrite(str(tmp_path / name / f"{10**18}.png"), picture)
    cv2.imwrite(str(tmp_path / "map.png"), np.full((600, 600, 3), 200, np.uint8))
    (tmp_path / "cameras.yaml").write_text(
        f"# Mine.\ncameras:\n  north: {{width: 1280, height: 720, k: {pole.k.ravel().tolist()}}}\n"
    )
    return tmp_path


class User:
    def __init__(self, page):
        self.page = page

    def spot(self, side, pixel):
        box = self.page.locator(f"#{side} .stage > img").first.bounding_box()
        zoom = box["width"] / WIDTHS[side]
        return box["x"] + (pixel[0] + 0.5) * zoom, box["y"] + (pixel[1] + 0.5) * zoom

    def click(self, side, pixel, **options):
        self.page.mouse.click(*self.spot(side, pixel), **options)

    def drag(self, side, start, end):
        self.page.mouse.move(*self.spot(side, start))
        self.page.mouse.down()
        self.page.mouse.move(*self.spot(side, end), steps=2)
        self.page.mouse.up()

    def pair(self, pixels, places):
        for pixel, place in zip(pixels, places, strict=True):
            self.click("picture", pixel)
            self.click("map", on_map(place))

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, use_inner_text=True)

    def settle(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")
        self.page.evaluate(
            "Promise.all([...document.images].map((i) => i.decode().catch(() => 0)))"
        )


@contextmanager
def calibrating(site, browser, stop):
    command = [sys.executable, "-m", "reid_ros", "calibrate", "north", MARKUP, "--map", "map.png"]
    with (
        subprocess.Popen(command, cwd=site, stdout=subprocess.PIPE, text=True) as process,
        browser.new_page(viewport={"width": 1400, "height": 800}) as page,
    ):
        try:
            url, errors, fetched = process.stdout.readline().split()[1], [], []
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: fetched.append(request.url))
            page.goto(url)
            user = User(page)
            user.settle()
            yield user
            user.settle()
        finally:
            process.send_signal(stop)
        process.wait(60)
        user.click("map", (20, 20))
        user.sees("#trouble", "doesn't answer")
    assert errors == []
    assert [other for other in fetched if not other.startswith((url, "blob:"))] == []


def test_a_site_is_calibrated_by_clicking_in_two_sittings(site, pole, browser):
    pixels, places = pole.pixels(pole.places), pole.places
    with calibrating(site, browser, stop=signal.SIGKILL) as user:
        page = user.page
        user.click("map", on_map((-20, 10)))
        user.click("map", on_map((25, -25)))
        user.click("map", on_map((-20, 10)), button="right")
        user.sees("#prompt", "Click mark A")
        user.click("map", on_map((-25, -25)))
        page.check("[name=by][value=metres]")
        page.fill("#metres-0", "0,0")
        page.fill("#metres-1", "50,0")
        user.sees("#scale-verdict", "North is up")
        page.check("[name=by][value=distance]")
        page.fill("#distance", "50")
        user.sees("#scale-verdict", "60 by 60 m")
        page.click("#next")

        user.sees("#camera-name", MARKUP)
        line = np.array([[-3.0, y] for y in (-9, -3, 5, 15)])
        user.pair(pole.pixels(line[:3]), line[:3])
        user.sees("#verdict", "Too few points")
        user.pair(pole.pixels(line[3:]), line[3:])
        user.sees("#verdict", "on one line")
        user.click("map", on_map(line[0]), button="right")
        page.click("#points [title='Remove 1']")
        user.click("map", on_map(line[2]))
        page.keyboard.press("Delete")
        page.keyboard.press("Control+z")
        expect(page.locator("#points tbody tr")).to_have_count(2)
        for _ in range(2):
            page.click("#points [title='Remove 1']")

        wrong = places.copy()
        wrong[4] += 3, 4
        user.pair(pixels, wrong)
        user.sees("#verdict", re.compile(r"Point 5 is (4\.[89]|5\.[012])\sm off"))
        expect(page.locator("#save")).to_be_disabled()
        user.drag("map", on_map(wrong[4]), on_map(places[4]))
        user.sees("#verdict", "Homography from 8 points")
    assert list(read_cameras_file(site / "cameras.yaml").cameras) == ["north"]

    with calibrating(site, browser, stop=signal.SIGTERM) as user:
        page = user.page
        user.sees("#verdict", "Homography from 8 points")
        page.click("#cameras button:has-text('north')")
        user.pair(pixels[:4], places[:4])
        user.sees("#verdict", "Add more points")
        page.click("#save")
        user.sees("#saved", f"Can't be saved: north. In cameras.yaml: {MARKUP}")
        user.pair(pixels[4:7], places[4:7])
        # Zoomed in and panned, a click is good to a fraction of a pixel.
        page.mouse.move(*user.spot("picture", pixels[7]))
        page.mouse.wheel(0, -1200)
        page.wait_for_function(
            "() => document.querySelector('#picture img').getBoundingClientRect().width > 5000"
        )
        user.drag("picture", pixels[7] + 10, pixels[7] + (20, 5))
        user.pair(pixels[7:], places[7:])
        user.sees("#verdict", "Pose 9.0 m above the road, from 8 points")
        user.settle()
        kept = json.loads((site / "cameras.clicks.json").read_text())["cameras"]["north"]
        assert kept["pairs"][7]["picture"] == pytest.approx(pixels[7], abs=0.15)

        page.locator("#opacity").fill("1")
        expect(page.locator("#map .overlay")).to_be_visible()
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        seen = [(RED_SPOT[0], (255, 0, 0)), ((-5, 0), (90, 90, 90)), ((-25, -15), (200, 200, 200))]
        for place, colour in seen:
            assert shot.getpixel(user.spot("map", on_map(place))) == pytest.approx(colour, abs=20)

        page.click("nav [data-step=ignore]")
        page.click("#picture [title='Show all of it']")
        corners = [(100, 100), (400, 120), (300, 300)]
        for corner in [*corners, corners[0]]:
            user.click("picture", corner)
        user.sees("#areas", "3 corners")
        second = [(700, 100), (900, 120), (800, 300)]
        user.click("picture", (600, 500))
        page.click("#undo")
        for corner in second:
            user.click("picture", corner)
        page.keyboard.press("Escape")
        # Saving drops an area of one corner, which must not reopen the one before it.
        user.click("picture", (600, 500))
        page.click("#save")
        user.sees("#saved", "Saved to cameras.yaml")
        user.click("picture", (600, 500))
        user.sees("#areas", "Area 3")
        page.click("nav [data-step=points]")

    assert (site / "cameras.yaml").read_text().startswith("# Mine.")
    file = read_cameras_file(site / "cameras.yaml")
    assert file.cameras["north"].translation == pytest.approx(pole.position, abs=0.15)
    assert np.array(file.cameras["north"].ignore) == pytest.approx(
        np.array([corners, second]), abs=1.5
    )
    assert file.cameras[MARKUP].homography
    landed = Site(file).geometry(MARKUP, 0).ground_points(pole.pixels(RED_SPOT))
    assert landed == pytest.approx(RED_SPOT, abs=0.15)
