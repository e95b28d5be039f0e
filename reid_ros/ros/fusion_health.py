"""Says how each camera looks to fusion, and why there is no list if there is none."""

from collections.abc import Mapping

from reid_ros.fusion.autocalibration.refinement import CameraHealth
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.synchronization.timeline import WILD_NS
from reid_ros.fusion.troubles import event_counts, troubles_of
from reid_ros.ros.status import Status, Trend, flow


class FusionHealth:
    """Times in seconds are the machine's steady clock."""

    def __init__(self, fusion: Fusion, now_s: float) -> None:
        self._fusion = fusion
        self._trends: dict[str, Trend] = {}
        self._asked_s = now_s

    def statuses(self, now_ns: int, now_s: float, topics: str) -> list[Status]:
        """The node's, and each camera's. `topics` is where reports are looked for."""
        counts, learnt = event_counts(self._fusion), self._fusion.health()
        self._trends = {name: self._trends.get(name) or Trend(self._asked_s) for name in counts}
        self._asked_s, live = now_s, self._fusion.live(now_ns)
        rates = {name: self._trends[name].per_second(counts[name], now_s) for name in counts}
        node = Status(values={"live_cameras": len(live), **self._fusion.counts})
        cameras = {n: Status(n, values=self._values(n, rates[n], learnt.get(n))) for n in counts}
        for trouble in troubles_of(self._fusion, rates):
            cameras.get(trouble.camera, node).add(trouble)
        for name, status in cameras.items():
            geometry = self._fusion.admission.senders[name].geometry
            if geometry and name not in live and not rates[name]["refused"]:
                # Vehicles come and go.
                problems = status.warnings if geometry.carrier else status.errors
                problems.insert(
                    0, "Its reports have stopped. Check its perception node and its link."
                )
        if not cameras:
            node.errors.append(
                f"No camera reports on {topics}. Is perception running, in this namespace and "
                "with the same ROS_DOMAIN_ID? Its own status says more."
            )
        elif not live:
            causes = [f"{name}: {e}" for name, status in cameras.items() for e in status.errors]
            node.errors.append(" ".join(["No camera is live.", *causes[:1]]))
        elif abs(delay_ns := self._fusion.timeline.usual_delay_ns) > WILD_NS:
            late = "Either perception can't keep up, or the clocks differ. " * (delay_ns > 0)
            node.warnings.append(
                f"The cameras' stamps are {-delay_ns / 1e9:+.0f} s from this node's clock, and so "
                f"is the list's. {late}Synchronize the clocks, or for a bag set use_sim_time:=true."
            )
        return [node, *cameras.values()]

    def _values(
        self, name: str, rates: Mapping[str, float], learnt: CameraHealth | None
    ) -> dict[str, object]:
        fusion, sender = self._fusion, self._fusion.admission.senders[name]
        values = flow(rates) | {key: sender.counts[key] for key in ("reports", "lost", "refused")}
        values["wild_stamps"] = fusion.timeline.wild_stamps[name]
        if geometry := sender.geometry:
            placed = learnt and not geometry.calibrated
            values["calibration"] = "learnt" if placed else geometry.calibration
            values["same_models"] = name not in fusion.strangers
        if (height_m := fusion.calibration.plausibility.height_m(name)) is not None:
            values["height_m"] = round(height_m, 1)
        if learnt:
            values |= {
                "clock_offset_s": round(learnt.clock_offset_s, 3),
                "east_offset_m": round(learnt.shift_m[0], 2),
                "north_offset_m": round(learnt.shift_m[1], 2),
                "turn_offset_deg": round(learnt.turn_deg, 2),
                "agreement": round(learnt.agreement, 2),
            }
        return values
