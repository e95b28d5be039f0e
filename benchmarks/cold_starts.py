"""Short replays from cold processes: does any hang, and does one Ctrl-C end each at any moment?"""

import random
import signal
import subprocess
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.speed.commands import command, run
from reid_ros.prefetch import prefetched
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

_HUNG_AFTER_S = 30


def _outcome(work: Path, usual_s: float, runs: int, number: int) -> str:
    line = command("replay", work / "bag", "--out", work / str(number))
    # A shell's background job ignores Ctrl-C, and so would its children.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    quiet, kind = subprocess.DEVNULL, "left alone" if number < runs else "interrupted"
    with subprocess.Popen(line, stdout=quiet, stderr=quiet, preexec_fn=interruptible) as process:
        if number >= runs:
            time.sleep(random.Random(number).uniform(0.1, usual_s))
            process.send_signal(signal.SIGINT)
        try:
            return f"{kind}: status {process.wait(_HUNG_AFTER_S)}"
        except subprocess.TimeoutExpired:
            process.kill()
            return f"{kind}: hung"


def main(runs: int = 200, interrupted: int = 30) -> None:
    with TemporaryDirectory() as folder:
        work = Path(folder)
        write_scene(Scenario(seconds=0.6), work)
        run("replay", work / "bag", "--out", work / "compiled")
        usual_s = run("replay", work / "bag", "--out", work / "timed").seconds
        outcomes = prefetched(partial(_outcome, work, usual_s, runs), range(runs + interrupted))
        for outcome, count in sorted(Counter(outcomes).items()):
            print(f"{count:4} {outcome}")


if __name__ == "__main__":
    typer.run(main)
