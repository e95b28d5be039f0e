"""Says how each camera looks to fusion, and why there is no list if there is none."""

from reid_ros.fusion.autocalibration.refinement import CameraHealth
from reid_ros.fusion.autocalibration.reorientation import knocked
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.synchronization.admission import Sender
from reid_ros.fusion.synchronization.timeline import WILD_NS, wild_clock
from reid_ros.ros.status import Status, Trend, flow

_LOSSY_SHARE = 0.2


class FusionHealth:
    """Times in seconds are the machine's steady clock."""

    def __init__(self, fusion: Fusion, now_s: float) -> None:
        self._fusion = fusion
        self._trends: dict[str, Trend] = {}
        self._asked_s = now_s

    def statuses(self, now_ns: int, now_s: float, topics: str) -> list[Status]:
        """The node's, and each camera's. `topics` is where reports are looked for."""
        senders, learnt = self._fusion.admission.senders, self._fusion.health()
        self._trends = {name: self._trends.get(name) or Trend(self._asked_s) for name in senders}
        self._asked_s, live = now_s, self._fusion.live(now_ns)
        cameras = [
            self._camera(name, sender, learnt.get(name), name in live, now_s)
            for name, sender in sorted(senders.items())
        ]
        node = Status(values={"live_cameras": len(live), **self._fusion.counts})
        if not cameras:
            node.errors.append(
                f"No camera reports on {topics}. Is perception running, in this namespace and "
                "with the same ROS_DOMAIN_ID? Its own status says more."
            )
        elif not live:
            causes = [f"{status.camera}: {error}" for status in cameras for error in status.errors]
            node.errors.append(" ".join(["No camera is live.", *causes[:1]]))
        elif abs(delay_ns := self._fusion.timeline.usual_delay_ns) > WILD_NS:
            node.warnings.append(
                f"The cameras' stamps are {-delay_ns / 1e9:+.0f} s from this node's clock, and so "
                "is the list's. Synchronize the clocks, or for a bag set use_sim_time:=true."
            )
        return [node, *cameras]

    def _camera(
        self, name: str, sender: Sender, learnt: CameraHealth | None, live: bool, now_s: float
    ) -> Status:
        timeline, status = self._fusion.timeline, Status(name)
        totals = {**sender.counts, "wild": timeline.wild_stamps[name]}
        rates = self._trends[name].per_second(totals, now_s)
        status.values = flow(rates) | {k: sender.counts[k] for k in ("reports", "lost", "refused")}
        status.values["wild_stamps"] = totals["wild"]
        if rates["refused"] or not sender.geometry:
            problems = status.warnings if live else status.errors
            problems.append(f"Refusing its reports, since {sender.refusal}.")
        if not (geometry := sender.geometry):
            return status
        if not (live or status.errors):
            # Vehicles come and go.
            problems = status.warnings if geometry.carrier else status.errors
            problems.append("Its reports have stopped. Check its perception node and its link.")
        if rates["wild"]:
            status.warnings.append(f"Wrong clock: {wild_clock(timeline.wild_by_s[name])}")
        if rates["lost"] > _LOSSY_SHARE * (rates["lost"] + rates["reports"]):
            status.warnings.append(
                f"{rates['lost']:.1f} of its reports a second are lost. Check its link, and that "
                "this machine keeps up."
            )
        if rates["clashes"]:
            status.warnings.append(
                "Two senders use this name. Give each camera a namespace of its own, and each "
                "perception node its own topics."
            )

        placed = learnt and not geometry.calibrated
        status.values["calibration"] = "learnt" if placed else geometry.calibration
        status.values["same_models"] = name not in self._fusion.strangers
        if learnt:
            status.values |= {
                "clock_offset_s": round(learnt.clock_offset_s, 3),
                "east_offset_m": round(learnt.shift_m[0], 2),
                "north_offset_m": round(learnt.shift_m[1], 2),
                "turn_offset_deg": round(learnt.turn_deg, 2),
                "agreement": round(learnt.agreement, 2),
            }
            if learnt.knocked_deg:
                status.warnings.append(f"Wrong pose: {knocked(learnt.knocked_deg)}")
            if learnt.barred:
                status.warnings.append(
                    "Its vehicles don't match the other cameras', so they are listed unmerged. "
                    "Check its clock and its pose."
                )
        elif not geometry.calibrated:
            status.warnings.append(
                "It isn't calibrated, so its vehicles have no position and merge by appearance "
                "alone. Perception's status says what it lacks."
            )
        return status
