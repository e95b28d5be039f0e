"""What fusion knows to be wrong with each camera, in the user's words."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from reid_ros.fusion.autocalibration.refinement import FAIR_AGREEMENT, CameraHealth
from reid_ros.fusion.fusion import Fusion
from reid_ros.troubles import Level, Trouble

_LOSSY_SHARE = 0.2
_POOR_AGREEMENT = 0.5


def event_counts(fusion: Fusion) -> dict[str, dict[str, int]]:
    """For each camera, its sender's counts and its `wild` stamps, since the start."""
    return {
        name: {**sender.counts, "wild": fusion.timeline.wild_stamps[name]}
        for name, sender in sorted(fusion.admission.senders.items())
    }


def troubles_of(
    fusion: Fusion, events: Mapping[str, Mapping[str, float]], explained: Collection[str] = ()
) -> list[Trouble]:
    """`events` are the `event_counts`, or their recent rates.

    Of the `explained` cameras, the user is told elsewhere why they aren't calibrated.
    """
    found, learnt = list[Trouble](), fusion.health()
    for name, counts in events.items():
        found += _of_reports(fusion, name, defaultdict(float, counts))
        found += (judged := list(fusion.calibration.plausibility.troubles(name)))
        if name in explained and name not in learnt:
            continue
        if fusion.admission.senders[name].geometry and all(t.level == Level.NOTE for t in judged):
            found += _of_calibration(fusion, name, learnt)
    return list(dict.fromkeys(found))


def _of_reports(fusion: Fusion, name: str, counts: Mapping[str, float]) -> Iterator[Trouble]:
    sender = fusion.admission.senders[name]
    if counts["refused"] or not sender.geometry:
        level = Level.WARNING if counts["reports"] else Level.ERROR
        yield Trouble(f"Refusing its reports, since {sender.refusal}.", name, level)
    if counts["wild"]:
        by_s = round(fusion.timeline.wild_by_s[name], 1)
        text = (
            f"Its stamps are {by_s:.10g} s ahead of the other cameras', so its reports count at "
            "their arrival. Synchronize its clock."
            if by_s > 0
            else f"Its reports are {-by_s:.10g} s older than the other cameras', so they count at "
            "their arrival. Its perception or its link can't keep up, or its clock is behind."
        )
        yield Trouble(text, name)
    if counts["lost"] > _LOSSY_SHARE * (counts["lost"] + counts["reports"]):
        share = counts["lost"] / (counts["lost"] + counts["reports"])
        yield Trouble(
            f"About {share:.0%} of its reports are lost. Check its link, and that this machine "
            "keeps up.",
            name,
        )
    if counts["clashes"]:
        yield Trouble(
            "Two senders use this name. Give each camera a namespace of its own, and each "
            "perception node its own topics.",
            name,
        )
    if name in fusion.strangers:
        yield Trouble(
            "It uses other models than fusion, so its descriptors don't count, and it merges by "
            "position alone. Give both the same models.",
            name,
        )


def _of_calibration(
    fusion: Fusion, name: str, learnt: Mapping[str, CameraHealth]
) -> Iterator[Trouble]:
    senders, health = fusion.admission.senders, learnt.get(name)
    geometry = senders[name].geometry
    if not (geometry and geometry.calibrated):
        if health:
            text = (
                "It isn't calibrated. Its view was learnt from the traffic, and until then many "
                "duplicates stayed. `reid calibrate` stores a calibration."
            )
        else:
            text = (
                "It isn't calibrated. Its vehicles have no position, and merge by appearance "
                "alone, so many duplicates stay. Run `reid calibrate`."
            )
        # One camera has nothing to be merged with.
        yield Trouble(text, name, Level.WARNING if len(senders) > 1 else Level.NOTE)
    if not health:
        return
    if health.knocked_deg:
        yield Trouble(
            f"It points {health.knocked_deg:.1f} degrees away from its calibration, which fusion "
            "now allows for. Has it been knocked? Calibrate it again.",
            name,
        )
    if (offset_s := fusion.calibration.clocks.offsets_s.get(name)) is not None:
        yield Trouble(
            "Its clock is out by seconds, by the traffic that it shares with other cameras. "
            f"Synchronize it, or set its clock_offset_s to {offset_s:.1f} in the cameras file.",
            name,
        )
    elif health.barred or health.agreement < _POOR_AGREEMENT:
        unmerged = ", so they are listed unmerged" * health.barred
        yield Trouble(
            f"Its vehicles don't match the other cameras'. Few are where others see one{unmerged}. "
            "Check its clock and its pose.",
            name,
        )
    elif health.agreement <= FAIR_AGREEMENT and len(learnt) > 1:
        yield Trouble(
            "It shares few road users with the other cameras, or none. If their views overlap, "
            "check its clock and its pose.",
            name,
            Level.NOTE,
        )
