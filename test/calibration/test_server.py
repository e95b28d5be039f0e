import json
import threading
from http.client import HTTPConnection

import numpy as np
import pytest

from reid_ros.calibration.map_image import MapImage
from reid_ros.calibration.server import PageServer
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import View
from reid_ros.calibration.workbench import Workbench
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.errors import InputError


@pytest.fixture
def server(tmp_path):
    views = {"north": View(CameraGeometry(64, 48), np.zeros((48, 64, 3), np.uint8))}
    bench = Workbench(views, MapImage("map.png", "0", (9, 9), b""), TargetFile(tmp_path / "c.yaml"))
    with PageServer(bench) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ask(server, path, body=None, **headers):
    connection = HTTPConnection(*server.server_address)
    connection.request("POST" if body else "GET", path.format(server.token), body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_it_answers_only_its_own_page_on_this_machine(server):
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, "/{}/picture/0")[0] == 200
    assert ask(server, "/{}/", Host="localhost:9000")[0] == 200
    for path in ("/", "/picture/0", "/wrong/picture/0"):
        assert ask(server, path)[0] == 403
    assert ask(server, "/{}/state", Host="example.test")[0] == 403
    assert ask(server, "/{}/save", '{"revision": 0}', Origin="http://example.test")[0] == 403
    assert ask(server, "/{}/../server.py")[0] == 404


def test_a_bad_or_stale_request_changes_nothing(server):
    clicks = json.loads(ask(server, "/{}/state")[1])["clicks"]
    clicks["scale"]["distance"] = "40"
    assert ask(server, "/{}/clicks", json.dumps(clicks))[0] == 200
    clicks["scale"]["distance"] = "50"
    status, message = ask(server, "/{}/clicks", json.dumps(clicks))
    assert (status, b"another window" in message) == (409, True)
    assert ask(server, "/{}/clicks", "{")[0] == 400
    assert ask(server, "/{}/clicks", **{"Content-Length": "3000000"})[0] == 413
    assert json.loads(ask(server, "/{}/state")[1])["clicks"]["scale"]["distance"] == "40"


def test_a_port_that_is_taken_is_named(server):
    with pytest.raises(InputError, match="Choose another with --port"):
        PageServer(None, server.server_port)
