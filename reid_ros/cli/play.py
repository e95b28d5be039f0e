"""`reid play`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def play(
    bag: Annotated[Path, Argument(metavar="BAG")],
    rate: Annotated[float, Option(min=0.001, help="The speed, where 1 is real time.")] = 1.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
) -> None:
    """Publish a bag's messages, and its time on /clock."""
    from reid_ros.ros.player_node import PlayerNode
    from reid_ros.ros.spin import spin
    from reid_ros.ros.transport import send_large_messages

    send_large_messages()
    spin(lambda: PlayerNode(bag=str(bag), rate=rate, loop=loop), PlayerNode.play)
