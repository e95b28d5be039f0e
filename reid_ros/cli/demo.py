"""`reid demo`."""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from reid_ros.errors import InputError


def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder. Default: out/demo-1, -2, ...")
    ] = None,
    seed: Annotated[int, Option(help="Chooses the vehicles, the traffic and the cameras.")] = 0,
    seconds: Annotated[float, Option(help="How much traffic to simulate.")] = 8.0,
) -> None:
    """Simulate an intersection, play it through the real nodes, and write a scored report."""
    from reid_ros.cameras.site import Site
    from reid_ros.evaluation.score import read_labels, score
    from reid_ros.models.bundle import load_models
    from reid_ros.progress import progress_bar
    from reid_ros.recordings.result_folder import BAG, REPORT
    from reid_ros.recordings.sources import open_source
    from reid_ros.recordings.summary import is_partial, provenance, read_summary, write_summary
    from reid_ros.review.report import Judging, write_report
    from reid_ros.ros.launch_plan import plan
    from reid_ros.ros.launcher import private_graph, run_nodes
    from reid_ros.settings import Settings
    from reid_ros.simulation.scenario import Scenario
    from reid_ros.simulation.scene import write_scene

    scenario = Scenario(seed=seed, seconds=seconds)
    out = out or next(path for n in count(1) if not (path := Path(f"out/demo-{n}")).exists())
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder. Choose another with --out.")
    scene = out / "scene"
    with progress_bar("Rendering", scenario.images) as advance:
        write_scene(scenario, scene, progress=advance)
    nodes = plan({"bag": str(scene / "bag"), "out": str(out), "viewer": "false"})
    [recorder] = [node for node in nodes if node.name == "recorder"]
    recorder.parameters["reports"] = True
    if status := run_nodes(nodes, private_graph()):
        raise Exit(status)
    if is_partial(out):
        raise InputError(f"the nodes stopped early, so the results in {out} are partial.")

    labels, settings, models = read_labels(scene), Settings(), load_models()
    summary = read_summary(out) | provenance(settings, models)
    write_summary(out, summary | {"extra_files": [*summary["extra_files"], REPORT]})
    report = write_report(
        out,
        f"A synthetic intersection, seed {seed}",
        lambda: open_source([scene / "bag"], Site()),
        Judging(labels, out / BAG, settings, models),
    )
    print("\nScores on this synthetic scene:")
    for name, value in score(labels, out).items():
        print(f"  {name:18}{value}")
    print(f"The merged list is in {out / 'vehicles.csv'}, and the bag and its labels in {scene}")
    print(f"Open {report} in a browser to watch the run.")
