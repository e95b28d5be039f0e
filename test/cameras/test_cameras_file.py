import traceback

import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.errors import InputError


def read(tmp_path, name, fields):
    path = tmp_path / "cameras.yaml"
    path.write_text(f"cameras:\n  {name}: {{width: 640, height: 480, {fields}}}\n")
    return read_cameras_file(path)


@pytest.mark.parametrize("name", ["01", "no", "1.10", "car1/front"])
def test_a_camera_keeps_its_name_as_written(tmp_path, name):
    assert list(read(tmp_path, name, "").cameras) == [name]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("k: [1, 2, 3]", "cameras.north.k: .*9 items"),
        ("translation: [0, 0, 5]", "both translation and rotation_xyzw"),
        ("translation: [0, 0, 5], rotation_xyzw: [0, 30, 90, 0]", "quaternion of length 1"),
        ("homography: [1, 0, 0, 1, 0, 0, 0, 0, 1]", "singular"),
        ("homografy: []", "cameras.north: .*Did you mean 'homography'"),
        ("K: []", "write 'K' in lower case"),
    ],
)
def test_a_wrong_entry_is_named(tmp_path, fields, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "north", fields)


URL = "rtsp://admin:hunter2@camera.test:554/stream"


def read_text(tmp_path, text):
    path = tmp_path / "cameras.yaml"
    path.write_text(text)
    return read_cameras_file(path)


@pytest.mark.parametrize("scheme", ["rtsp", "rtsps", "http", "https"])
def test_a_camera_with_a_url_needs_no_size(tmp_path, scheme):
    url = URL.replace("rtsp", scheme)
    file = read_text(tmp_path, f"cameras:\n  north:\n    url: {url}\n")
    north = file.cameras["north"]
    assert (north.url.get_secret_value(), north.width, north.height) == (url, 0, 0)
    assert "hunter2" not in f"{file!r} {file} {file.model_dump_json()}"


@pytest.mark.parametrize("password", ["hunter2/1", "[hunter2]"])
def test_a_password_needs_no_escapes_where_the_host_is_clear(tmp_path, password):
    url = f"rtsp://admin:{password}@camera.test"
    north = read_text(tmp_path, f"cameras: {{north: {{url: '{url}'}}}}").cameras["north"]
    assert north.url.get_secret_value() == url


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{carrier: bus}", "give both width and height"),
        (f"{{url: {URL}, width: 640}}", "give both width and height"),
        (f"{{url: {URL}, k: [9, 0, 5, 0, 9, 5, 0, 0, 1]}}", "k is in pixels"),
        (f"{{url: {URL}, homography: [1, 0, 0, 0, 1, 0, 0, 0, 1]}}", "homography is in pixels"),
        (f"{{url: {URL}, ignore: [[[0, 0], [1, 0], [1, 1]]]}}", "ignore is in pixels"),
        ("{url: ftp://admin:hunter2@camera.test}", "north.url: .* start with one of rtsp://"),
        ("{url: camera.test/password/hunter2}", "north.url: .* start with one of rtsp://"),
        ("{url: 'rtsp://admin:hunter2/1'}", "north.url: .* as %40 %2F"),
        ("{url: 'rtsp://admin:hunter2@camera.test:70000'}", "north.url: .* port"),
        (f"{{url: [{URL}]}}", "north.url"),
        (f"{{ulr: {URL}}}", "Did you mean 'url'"),
        (f"{{url:{URL}}}", "unknown field"),
        ("{url: rtsp://admin:a,hunter2@camera.test}", "unknown field"),
        (f"{{width: {URL}}}", "north.width"),
        (f"{{calibration: {URL}}}", "goes in url"),
        (URL, "cameras.north"),
        ("http://camera.test/video?password=hunter2", "cameras.north"),
        (f"{{}}\n  {URL}: 1\n  {URL}: 2", "line 4: not valid YAML"),
        ("{url: rtsp://admin:a,*hunter2 ,b@camera.test}", "line 2: .* single quotes"),
        ("{url: !hunter2@camera.test }", "line 2: .* single quotes"),
        (f"{{url: '{URL}}}", "not valid YAML"),
    ],
)
def test_a_wrong_stream_is_named_without_its_password(tmp_path, entry, message):
    with pytest.raises(InputError, match=message) as caught:
        read_text(tmp_path, f"cameras:\n  north: {entry}\n")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_written_file_holds_no_url_and_can_be_read(tmp_path):
    text = f"cameras: {{north: {{url: {URL}, width: 640, height: 480}}, south: {{url: {URL}}}}}"
    read_text(tmp_path, text).write(tmp_path / "copy.yaml")
    assert (tmp_path / "copy.yaml").read_text() == "cameras:\n  north: {width: 640, height: 480}\n"


@pytest.mark.parametrize("cameras", ["", "cameras:", "cameras: {}"])
def test_a_file_may_state_only_the_frame(tmp_path, cameras):
    file = read_text(tmp_path, f"frame: world\n{cameras}")
    assert (file.frame, file.cameras) == ("world", {})
    assert file.model_fields_set - {"cameras"} == {"frame"}


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="is empty"):
        read_text(tmp_path, "")


def test_a_decomposed_accent_names_the_same_camera_as_a_composed_one(tmp_path):
    assert list(read(tmp_path, "su\u0308d", "").cameras) == ["s\u00fcd"]
    with pytest.raises(InputError, match="stands twice"):
        read_text(tmp_path, "cameras: {su\u0308d: {}, s\u00fcd: {}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [("cameras:\n\tnorth: {}", "tabs"), ("frame:\u00a0map\ncameras: {}", "no-break spaces")],
)
def test_a_blank_that_looks_like_a_space_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=f"line 2: .* Replace the file's {message}"):
        read_text(tmp_path, text)
