"""Times `reid replay` beside the papers written in plain PyTorch, in one run.

REID_DATA=DIR python -m benchmarks.speed [OUT]

OUT keeps each scene's results.
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# The first is small, and also fills the cache of compiled models.
SCENES = ("v2i", "roundabout")


def main() -> None:
    data = Path(os.environ["REID_DATA"])
    with TemporaryDirectory() as scratch:
        out = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        for scene in SCENES:
            command = [sys.executable, "-m", "reid_ros", "replay", f"{data}/scenes/{scene}/bag"]
            subprocess.run([*command, "--out", str(out / scene)], check=True)
        peak_gb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
        print(f"Peak memory: {peak_gb:.2f} GB")
        for scene in SCENES:
            summary = json.loads((out / scene / "summary.json").read_text())
            peer = [
                sys.executable,
                f"{data}/tools/peers.py",
                f"{data}/scenes/{scene}/bag",
                "plain",
            ]
            plain_ms = json.loads(subprocess.check_output(peer, stderr=subprocess.DEVNULL))["plain"]
            stages = summary["ms_per_image"]
            print(f"{scene}: ms per image {stages}, after {summary['start_up_s']} s of start-up")
            print(
                f"{scene}: plain takes {plain_ms} ms, {plain_ms / stages['total']:.1f} times that"
            )


if __name__ == "__main__":
    main()
