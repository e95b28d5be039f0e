"""Writes a run's results with hindsight."""

from collections.abc import Iterable
from pathlib import Path

from reid_ros.cameras.cameras_file import Origin
from reid_ros.fusion.hindsight.hindsight import Hindsight
from reid_ros.fusion.moment import Moment
from reid_ros.recordings.result_folder import FINAL
from reid_ros.recordings.results import ResultWriter
from reid_ros.recordings.trips import TripWriter

# Hindsight may join a track to one that has only just left the gallery.
_MARGIN_S = 10.0


class FinalWriter:
    def __init__(self, out: Path, origin: Origin | None, gallery_s: float) -> None:
        self._hindsight = Hindsight()
        self._lists = ResultWriter(out / FINAL, origin=origin)
        self._trips = TripWriter(out / FINAL, origin, gallery_s + _MARGIN_S)

    def write(self, moment: Moment) -> None:
        self._write(self._hindsight.add(moment))

    def close(self, complete: bool) -> int:
        """Returns how many road users there were."""
        self._write(self._hindsight.flush())
        self._trips.close()
        self._lists.close(complete, {"counts": {"vehicles": self._trips.count}})
        return self._trips.count

    def _write(self, moments: Iterable[Moment]) -> None:
        for moment in moments:
            self._lists.write(moment)
            self._trips.write(moment)
