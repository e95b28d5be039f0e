import base64
import socket
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import av
import cv2
import numpy as np
import pytest

from benchmarks.soak.rtsp_server import RtspServer
from reid_ros.cameras.stream import Stream
from reid_ros.cameras.stream_clock import StreamClock
from reid_ros.cameras.stream_url import StreamUrl
from reid_ros.errors import InputError

PASSWORD = "hun:ter2 @/?#&+é"
JPEG = cv2.imencode(".jpg", np.full((48, 64, 3), (40, 120, 200), np.uint8))[1].tobytes()
TEXTURE = cv2.resize(np.random.default_rng(0).integers(30, 220, (8, 32), np.uint8), (256, 64))
SCENES = np.array([np.dstack([TEXTURE[:, 4 * number :][:, :96]] * 3) for number in range(20)])


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Viewer:
    def __init__(self, url, **options):
        self.times, self.ages, self.pictures = [], [], []
        self.threads = set()
        self.attentive = threading.Event()
        self.attentive.set()
        self.stream = Stream(url, self.on_picture, **options)
        self.close = self.stream.close

    def on_picture(self, age_s, picture):
        self.times.append(time.monotonic() - age_s)
        self.ages.append(age_s)
        self.threads.add(threading.current_thread())
        self.pictures.append(picture())
        self.attentive.wait(60)

    def see(self, count):
        wanted = len(self.pictures) + count
        until(lambda: len(self.pictures) >= wanted)

    def hear(self, cause):
        until(lambda: cause in self.stream.fault)
        assert "ter2" not in f"{self.stream.fault} {self.stream.address} {vars(self.stream)}"


@pytest.fixture(autouse=True)
def no_password_is_printed(capfd, caplog):
    yield
    assert "ter2" not in f"{capfd.readouterr()} {caplog.get_records('call')}"


def write_clip(path, slices=1):
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        video = container.add_stream("libx264", 25, {"g": "10", "bf": "0", "qp": "10"})
        video.codec_context.options["x264-params"] = f"threads=1:slices={slices}"
        video.codec_context.width, video.codec_context.height = 96, 64
        for frame in [*(av.VideoFrame.from_ndarray(scene, "bgr24") for scene in SCENES), None]:
            container.mux(video.encode(frame))
    return path


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("stream") / "clip.mp4")


@pytest.fixture
def rtsp(clip, tmp_path, request):
    if not RtspServer.is_installed():
        pytest.skip("needs GStreamer's RTSP server")
    if slices := getattr(request, "param", None):
        clip = write_clip(tmp_path / "sliced.mp4", slices)
    with RtspServer(clip, PASSWORD) as server:
        yield server


@pytest.fixture(scope="module")
def http(clip):
    """An MJPEG camera's URL without its path."""
    login = "Basic " + base64.b64encode(f"viewer:{PASSWORD}".encode()).decode()
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile://{clip}\n".encode()
    files = {"/clip.mp4": clip.read_bytes(), "/page": b"<html></html>", "/list.m3u8": playlist}

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            known = path in ("/live", *files)
            self.send_response(
                401 if self.headers["Authorization"] != login else 200 if known else 404
            )
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            if path == "/live":
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            else:
                self.send_header("Content-Length", str(len(files.get(path, b""))))
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(files.get(path, b""))
                while path == "/live" and self.headers["Authorization"] == login:
                    part = (
                        b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
                    )
                    self.wfile.write(part % (len(JPEG), JPEG))
                    time.sleep(0.1)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://viewer:{quote(PASSWORD, safe='')}@127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_whole_and_in_order(viewer):
    assert min(np.diff(viewer.times)) > 0
    for picture in viewer.pictures:
        assert np.abs(SCENES.astype(int) - picture).mean(axis=(1, 2, 3)).min() < 3


@pytest.mark.slow
def test_an_rtsp_camera_is_read_again_after_it_dies_or_freezes(rtsp):
    unescaped = rtsp.url.replace(quote(PASSWORD, safe=""), PASSWORD)
    with closing(Viewer(unescaped, timeout_s=1)) as viewer:
        viewer.see(10)
        until(lambda: viewer.stream.fault == "")
        assert viewer.stream.address == "rtsp://" + rtsp.url.rpartition("@")[2]
        rtsp.kill()
        viewer.hear("refused")
        rtsp.start()
        viewer.see(5)
        rtsp.freeze()
        viewer.hear("timeout")
        rtsp.thaw()
        viewer.see(5)
    assert_whole_and_in_order(viewer)
    assert np.median(np.diff(viewer.times)) == pytest.approx(0.04, abs=0.005)
    # A frame is known to be whole only when the next begins, and its age includes that wait.
    assert np.median(viewer.ages) > 0.02


@pytest.mark.slow
@pytest.mark.parametrize("rtsp", [4], indirect=True)
def test_keyframes_that_a_server_cuts_into_their_slices_give_whole_pictures(rtsp):
    with closing(Viewer(rtsp.url)) as viewer:
        viewer.see(25)
    assert_whole_and_in_order(viewer)


@pytest.mark.slow
def test_a_reader_that_fell_behind_skips_to_a_fresh_keyframe(rtsp):
    with closing(Viewer(rtsp.url)) as viewer:
        viewer.attentive.clear()
        until(lambda: viewer.pictures)
        time.sleep(2)
        viewer.attentive.set()
        until(lambda: len(viewer.pictures) > 5)
    assert viewer.times[1] - viewer.times[0] > 0.5
    assert_whole_and_in_order(viewer)


@pytest.mark.slow
def test_an_rtsp_servers_refusals_are_explained(rtsp):
    for url, cause in (
        (rtsp.url.replace("hun", "gun"), "password is wrong"),
        (f"{rtsp.url.replace('/camera', '/other')}?password=hunter2", "no such path"),
    ):
        with closing(Viewer(url)) as viewer:
            viewer.hear(cause)


@pytest.mark.slow
def test_one_thread_and_so_one_heap_decodes_all_connections_and_ends_with_the_stream(rtsp):
    with closing(Viewer(rtsp.url)) as viewer:
        for _ in range(2):
            viewer.see(1)
            rtsp.kill()
            viewer.hear("refused")
            rtsp.start()
        viewer.see(1)
    [thread] = viewer.threads
    until(lambda: not thread.is_alive())


def test_mjpeg_has_no_timestamps_so_it_is_timed_by_arrival(http):
    with closing(Viewer(f"{http}/live?token=hunter2")) as viewer:
        viewer.see(5)
    np.testing.assert_allclose(viewer.pictures[-1][9, 9], (40, 120, 200), atol=4)
    # FFmpeg makes up 25 Hz, where the camera sends 10.
    assert np.median(np.diff(viewer.times)) > 0.06


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/other?password=hunter2", "no such path"),
        ("/page", "no RTSP or HTTP video"),
        ("/clip.mp4", "a file and not live video"),
        ("/list.m3u8", "no RTSP or HTTP video"),
    ],
)
def test_a_url_that_is_no_live_video_is_explained_and_gives_no_picture(http, path, cause):
    with closing(Viewer(http + path)) as viewer:
        viewer.hear(cause)
    assert not viewer.pictures


@pytest.mark.parametrize("form", ["file://{}", "{}", "concat:{}"])
def test_a_local_file_is_not_a_stream(clip, form):
    with closing(Viewer(form.format(clip))) as viewer:
        viewer.hear("must start with one of rtsp://")


def test_closing_does_not_wait_for_a_silent_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        viewer = Viewer(f"rtsp://127.0.0.1:{server.getsockname()[1]}/", timeout_s=3600)
        with server.accept()[0]:
            closer = threading.Thread(target=viewer.close)
            closer.start()
            until(lambda: not closer.is_alive())


@pytest.mark.parametrize(
    ("url", "address", "opened"),
    [
        ("rtsp://cam/a", "rtsp://cam/a", "rtsp://cam/a"),
        ("RTSP://u:p%40w@[::1]:554/a", "rtsp://[::1]:554/a", "rtsp://u:p%40w@[::1]:554/a"),
        ("rtsp://u:p@s/w@cam.test/a", "rtsp://cam.test/a", "rtsp://u:p%40s%2Fw@cam.test/a"),
        ("rtsp://u:12/4@cam.test/a", "rtsp://cam.test/a", "rtsp://u:12%2F4@cam.test/a"),
        ("rtsp://u:5%+#?@cam/a", "rtsp://cam/a", "rtsp://u:5%25%2B%23%3F@cam/a"),
        ("http://cam.test:80/a?pwd=p@w.x", "http://cam.test:80/a", None),
        ("http://cam.test?pwd=p@w", "http://cam.test", None),
        ("rtsp://cam.test/user=u&password=p/w", "rtsp://cam.test/", None),
    ],
)
def test_the_address_holds_no_part_of_a_password(url, address, opened):
    read = StreamUrl.of(url)
    assert (read.address, read.secret) == (address, opened or url)


@pytest.mark.parametrize("url", ["rtsp://u:hun@ter2/x@cam/a", "rtsp://u:hunter2/a", "rtsp://"])
def test_a_url_with_no_one_reading_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="%40") as refusal:
        StreamUrl.of(url)
    assert "ter2" not in str(refusal.value)


@pytest.mark.parametrize("drift", [-1e-4, 1e-4])
def test_jitter_bursts_and_drift_do_not_move_stamps(drift):
    taken = 500 + np.arange(20_000) / 25
    arrivals = taken + np.random.default_rng(0).exponential(0.02, len(taken))
    arrivals[5000] += 2
    clock, errors = StreamClock(), []
    for taken_s, arrival_s in zip(taken, np.maximum.accumulate(arrivals), strict=True):
        own_s = (taken_s - 77) * (1 + drift)
        clock.add(own_s, arrival_s)
        errors.append(clock.taken_s(own_s) - taken_s)
    assert np.abs(errors[25:]).max() < 0.005
