"""`reid status`."""

from typing import Annotated

from typer import Exit, Option

from reid_ros.errors import InputError

_COLUMNS = {
    "topic": "topic",
    "calibration": "calibration",
    "height_m": "height (m)",
    "rate_hz": "rate (Hz)",
    "delay_ms": "delay (ms)",
    "dropped": "dropped",
}


def status(
    wait: Annotated[
        float, Option(min=0, metavar="SECONDS", help="How long to look for nodes.")
    ] = 5.0,
) -> None:
    """Show the running nodes, their cameras and their troubles. Status 2 if one has an error."""
    from reid_ros.cli.camera_table import print_cameras, print_troubles, state_of
    from reid_ros.ros.live_status import heard_statuses
    from reid_ros.troubles import Level, Trouble

    nodes = heard_statuses(wait)
    if not nodes:
        raise InputError(
            f"no node has spoken on /diagnostics in {wait:g} s. Is `reid launch` running, with the "
            "same ROS_DOMAIN_ID?"
        )
    troubles, cameras = list[Trouble](), dict[str, dict[str, object]]()
    for name, (own, *others) in nodes.items():
        print(f"{name}: {state_of(own.troubles())}")
        troubles += [Trouble(each.text, name, each.level) for each in own.troubles()]
        for camera in others:
            troubles += camera.troubles()
            # Fusion's name sorts first, and it knows more: a learnt calibration, the whole delay.
            cameras[camera.camera] = camera.values | cameras.get(camera.camera, {})
    rows = {
        name: {title: values.get(key, "") for key, title in _COLUMNS.items()}
        for name, values in cameras.items()
    }
    print_cameras(rows, troubles)
    print_troubles(troubles)
    raise Exit(2 * any(trouble.level == Level.ERROR for trouble in troubles))
