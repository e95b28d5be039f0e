import csv
import json

import numpy as np
import pytest
import yaml

from reid_ros.evaluation.score import score


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_a_replay_writes_trips_and_paths_and_counts_them(boxes_scene, reid, tmp_path):
    site = yaml.safe_load((boxes_scene / "cameras.yaml").read_text())
    cameras, out = tmp_path / "cameras.yaml", tmp_path / "out"
    cameras.write_text(yaml.safe_dump(site | {"origin": {"latitude": 60, "longitude": 10}}))
    command = "replay", boxes_scene / "boxes.csv", "--out", out, "--cameras"
    printed = reid(*command, cameras).stdout

    trips, listed = rows(out / "final/trips.csv"), rows(out / "final/vehicles.csv")
    assert sorted(trip["vehicle_id"] for trip in trips) == sorted({r["vehicle_id"] for r in listed})
    assert f" {len(trips)} vehicles" in printed
    assert score(boxes_scene, out / "final")["idf1"] >= score(boxes_scene, out)["idf1"]
    for row in (listed[0], rows(out / "vehicles.csv")[-1]):
        # At 60 degrees north, a degree is 111,412 m to the north and 55,800 m to the east.
        assert float(row["latitude"]) == pytest.approx(60 + float(row["y"]) / 111_412, abs=3e-7)
        assert float(row["longitude"]) == pytest.approx(10 + float(row["x"]) / 55_800, abs=3e-7)
    features = json.loads((out / "final/paths.geojson").read_text())["features"]
    for trip, feature in zip(trips, features, strict=True):
        line = np.array(feature["geometry"]["coordinates"])
        assert feature["id"] == int(trip["vehicle_id"])
        assert line[0].tolist() == [float(trip["start_longitude"]), float(trip["start_latitude"])]
        metres = np.hypot(*(np.diff(line, axis=0) * (55_800, 111_412)).T).sum()
        assert float(trip["distance_m"]) == pytest.approx(metres, abs=0.3)

    assert reid(*command, boxes_scene / "cameras.yaml", "--overwrite").returncode == 0
    assert not (out / "final/paths.geojson").exists()
    assert {trip["end_latitude"] for trip in rows(out / "final/trips.csv")} == {""}
