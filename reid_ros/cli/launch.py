"""`reid launch`."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Exit

from reid_ros.errors import InputError


def launch(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME:=VALUE]...",
            help="config, cameras, models, bag, rate, out, role, topics, detect, sync, slop_s, "
            "share_streams, namespace, use_sim_time, autostart, viewer, rviz.",
        ),
    ] = None,
) -> None:
    """Start the nodes, as `ros2 launch reid_ros intersection.launch.py` does."""
    from reid_ros.ros.launch_plan import plan
    from reid_ros.ros.launcher import Terminated, run_nodes

    given = {}
    for argument in arguments or []:
        name, separator, given[name] = argument.partition(":=")
        if not separator:
            raise InputError(f"'{argument}' is not NAME:=VALUE, such as bag:=my_bag.")
    # A service manager stops it with SIGTERM, and takes any status but 0 for a failure.
    with suppress(Terminated):
        raise Exit(run_nodes(plan(given)))
