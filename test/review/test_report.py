import csv
import json

import pytest
from playwright.sync_api import expect

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.cli.replay import replay
from reid_ros.colours import vehicle_colour
from reid_ros.evaluation.score import read_labels, score
from reid_ros.recordings.sources import open_source
from reid_ros.replay import Outputs, replay_source
from reid_ros.review import album, timeline
from reid_ros.review.report import Judging, write_report
from reid_ros.settings import Settings

MARKUP = "=</script><img src=x onerror=alert(1)>$index"
expect.set_options(timeout=60_000)


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def out(rendered_scene, tmp_path_factory):
    """A run on the labelled boxes, less one vehicle's, so that no network is needed."""
    folder, labels = tmp_path_factory.mktemp("report"), rows(rendered_scene / "labels.csv")
    labels = [row for row in labels if row["ignore"] == "0"]
    with (folder / "boxes.csv").open("w") as file:
        writer = csv.DictWriter(file, [*labels[0], "score", "label"])
        writer.writeheader()
        kept = [row for row in labels if row["identity"] != labels[0]["identity"]]
        writer.writerows(row | {"score": 0.95, "label": "car"} for row in kept)
    site = Site(read_cameras_file(rendered_scene / "cameras.yaml"))
    source = open_source([folder / "boxes.csv"], site, rendered_scene / "poses.csv")
    replay_source(source, Settings(), {}, folder, lambda: None, Outputs(bag=folder / "results_bag"))
    judging = Judging(read_labels(rendered_scene), folder / "results_bag", Settings(), {})
    write_report(folder, "A run", lambda: open_source([rendered_scene / "bag"], Site()), judging)
    return folder


@pytest.fixture
def opened(browser):
    """Opens a report offline. It must ask for nothing, and raise no error."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1400, "height": 900}), []

    def open_report(folder):
        page, address = context.new_page(), (folder / "report.html").as_uri()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("data:", address)) or faults.append(r.url))
        page.goto(address)
        page.wait_for_selector("#player[data-shown]", timeout=60_000)
        return page

    yield open_report
    context.close()
    assert faults == []


def go_to(page, t):
    page.locator("#time").fill(str(t))
    expect(page.locator("#player")).to_have_attribute("data-shown", str(t))


def views(page):
    return page.locator("#player canvas").evaluate_all("all => all.map(c => c.toDataURL())")


def test_the_timeline_plays_the_cameras_and_the_map_together(opened, out):
    page = opened(out)
    go_to(page, 0)
    before, end = views(page), page.locator("#time").get_attribute("max")
    page.click("#play")
    expect(page.locator("#player")).to_have_attribute("data-shown", end)
    expect(page.locator("#play")).to_have_text("Play")
    assert [old != new for old, new in zip(before, views(page), strict=True)] == [True] * 4
    listed = rows(out / "final/vehicles.csv")
    last = [row for row in listed if row["stamp_ns"] == listed[-1]["stamp_ns"]]
    expect(page.locator("#map figcaption")).to_contain_text(f"{len(last)} vehicles")
    page.click("#back")
    expect(page.locator("#player")).not_to_have_attribute("data-shown", end)


def test_a_click_on_a_box_tells_its_vehicles_story(opened, out):
    page, boxes = opened(out), rows(out / "detections.csv")
    go_to(page, page.locator("#time").get_attribute("max"))
    last = [row for row in boxes if row["list_stamp_ns"] == boxes[-1]["list_stamp_ns"]]
    shown = page.locator("#story h2").inner_text().split()[-1]
    shared = [r for r in last if float(r["position_evidence"]) > 1 and r["vehicle_id"] != shown]
    box = max(shared, key=lambda row: float(row["w"]))
    canvas = page.locator("#cameras figure", has_text=box["camera"]).locator("canvas")
    scale = canvas.bounding_box()["width"] / 1280
    x, y, w, h = (float(box[key]) * scale for key in "xywh")
    canvas.click(position={"x": x + w / 2, "y": y + h / 2})

    expect(page.locator("#story h2")).to_have_text(f"Vehicle {box['vehicle_id']}")
    colour = f"rgb{vehicle_colour(int(box['vehicle_id']))}"
    expect(page.locator("#story h2 .dot")).to_have_css("background-color", colour)
    cameras = {row["camera"] for row in boxes if row["vehicle_id"] == box["vehicle_id"]}
    expect(page.locator(".sighting:has(.crops img)")).to_have_count(len(cameras))
    expect(page.locator(".story > svg image")).to_have_count(1)
    expect(page.locator(".evidence").first).to_contain_text("Position+")
    expect(page.locator(".evidence").first).to_contain_text("C2F")
    page.locator(".crops button").last.click()
    expect(page.locator("tr.chosen")).to_contain_text(f"{box['vehicle_id']} car")

    page.fill("#search", shown)
    page.locator("#vehicle-table tbody tr").first.click()
    expect(page.locator("#story h2")).to_have_text(f"Vehicle {shown}")


def test_the_figures_are_those_of_the_run(opened, out, rendered_scene):
    page, figures = opened(out), score(rendered_scene, out / "final")
    boxes = rows(out / "final/detections.csv")
    duplicates = len(boxes) - len({(row["list_stamp_ns"], row["vehicle_id"]) for row in boxes})
    expect(page.locator("#duplicates")).to_contain_text(f"Of {len(boxes)} boxes, {duplicates} (")
    expect(page.locator("#health tbody tr", has_text="5.0 Hz")).to_have_count(3)
    fuse_ms = json.loads((out / "summary.json").read_text())["ms_per_image"]["fuse"]
    shown_ms = page.locator("#stages").inner_text().partition("Fuse")[2].split()[0]
    assert float(shown_ms) == pytest.approx(fuse_ms, abs=0.06)
    idf1 = page.locator("#figures tr", has_text="over all cameras").locator("td").nth(1)
    assert float(idf1.inner_text()) == pytest.approx(figures["idf1"], abs=0.001)

    cells = page.locator("#curve tr", has_text="Recall").locator("td").all_inner_texts()
    recalls = dict(zip((0.5, 0.7, 0.9, 0.97, 0.99, 0.999), map(float, cells[1:]), strict=True))
    assert recalls[0.9] == pytest.approx(score(rendered_scene, out)["merge_recall"], abs=0.01)
    assert recalls[0.999] < recalls[0.5]

    missed = page.locator("#mistakes .gallery").last.locator("button:has(img)").first
    missed.click()
    expect(page.locator("#clock")).to_contain_text(missed.inner_text().split()[-1])


def test_a_long_run_keeps_few_pictures_and_still_plays_its_boxes(
    opened, out, rendered_scene, tmp_path, monkeypatch
):
    for name in ("detections.csv", "vehicles.csv", "summary.json"):
        (tmp_path / name).write_bytes((out / name).read_bytes())
    monkeypatch.setattr(album, "MAX_FILM_PICTURES", 3)
    monkeypatch.setattr(timeline, "MAX_TICKS", 5)
    write_report(tmp_path, "A run", lambda: open_source([rendered_scene / "bag"], Site()))
    page = opened(tmp_path)
    expect(page.locator("[id^=data-film-]")).to_have_count(3)
    go_to(page, page.locator("#time").get_attribute("max"))
    captions = page.locator("#cameras figcaption span").all_inner_texts()
    assert sum(caption.endswith("on the empty road") for caption in captions) == 2
    assert not any(caption.startswith("0 ") for caption in captions)


@pytest.mark.parametrize("confidence", [0.9, 0.1])
def test_names_stay_text_without_pictures_calibration_or_even_vehicles(
    opened, tmp_path, confidence
):
    lines = [f"{step}00000000,{MARKUP},10,20,40,30,{confidence},car" for step in range(1, 10)]
    path = tmp_path / "<b>boxes.csv"
    path.write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *lines]))
    cameras = {"cameras": {MARKUP: {"width": 640, "height": 480}}}
    (tmp_path / "cameras.yaml").write_text(json.dumps(cameras))
    replay([path], tmp_path, cameras=tmp_path / "cameras.yaml", report=True)
    page = opened(tmp_path)
    expect(page.locator("#cameras b")).to_have_text(MARKUP)
    expect(page.locator("#health td b")).to_have_text(MARKUP)
    expect(page.locator("h1")).to_contain_text("<b>boxes.csv")
    cause = "No camera is calibrated" if confidence > 0.5 else "No vehicle was listed"
    expect(page.locator("#notices")).to_contain_text(cause)


def health(page):
    """The headline, and the cameras that are marked."""
    headline = page.locator("#headlines .tile", has_text="good health").locator("b").inner_text()
    return headline, page.locator("#health tr:has(.state.bad) td > b").all_inner_texts()


def warned(out):
    return json.loads((out / "summary.json").read_text())["warnings"]


def test_a_sound_run_looks_healthy(opened, out):
    assert (health(opened(out)), warned(out)) == (("3 of 3", []), [])


def test_an_uncalibrated_run_never_looks_healthy(opened, boxes_scene, tmp_path):
    given = {"cameras": boxes_scene / "cameras.yaml", "uncalibrated": True, "until": 2}
    replay([boxes_scene / "boxes.csv"], tmp_path, report=True, **given)
    page, names = opened(tmp_path), sorted(read_cameras_file(given["cameras"]).cameras)
    assert health(page) == ("0 of 4", names)
    assert [each.partition(". ")[0] for each in warned(tmp_path)] == [
        f"{name}: It isn't calibrated" for name in names
    ]
    expect(page.locator("#health")).to_contain_text("reid calibrate")


def test_a_camera_that_stopped_never_looks_healthy(opened, boxes_scene, tmp_path):
    header, *lines = (boxes_scene / "boxes.csv").read_text().splitlines()
    end_ns = int(lines[0].split(",")[0]) + 2 * 10**9
    kept = [n for n in lines if ",northeast," not in n or int(n.split(",")[0]) < end_ns]
    (tmp_path / "boxes.csv").write_text("\n".join([header, *kept]))
    given = {"cameras": boxes_scene / "cameras.yaml", "poses": boxes_scene / "poses.csv"}
    replay([tmp_path / "boxes.csv"], tmp_path, report=True, **given)
    page, [warning] = opened(tmp_path), warned(tmp_path)
    assert health(page) == ("3 of 4", ["northeast"])
    assert warning.startswith("northeast: It stopped")
    expect(page.locator("#health")).to_contain_text(warning)
