"""What tracing costs the sparse benchmarks, and whether its spans account for the time that StarPU's workers ran."""

import argparse
import json
import os
import re
import tempfile
from pathlib import Path

import harness


def starpu_busy_seconds(options: argparse.Namespace, path: Path, rank: int, trace: Path) -> float:
    """Runs once with StarPU's own profiling, which times each task from outside."""
    statistics = trace.with_suffix(".txt")
    variables = {"STARPU_PROFILING": "1", "STARPU_WORKER_STATS": "1", "STARPU_WORKER_STATS_FILE": str(statistics)}
    os.environ.update(variables)
    harness.polyad_cp(options, path, rank, "--trace", trace)
    for name in variables:
        del os.environ[name]
    milliseconds = re.findall(r"Global time split: .*? executing: ([\d.]+) ms", statistics.read_text())
    statistics.unlink()
    return float(milliseconds[-1]) / 1e3


def worker_spans(trace: Path) -> list[float]:
    events = json.loads(trace.read_text())["traceEvents"]
    workers = {e["tid"] for e in events if e["name"] == "thread_name" and e["args"]["name"].startswith("cpu")}
    return [e["dur"] / 1e6 for e in events if e["ph"] == "X" and e["tid"] in workers]


def compare(options: argparse.Namespace, name: str, rank: int, folder: Path) -> tuple[float, float]:
    path = harness.workload(options, name)
    plain, traced = [], []
    for _ in range(options.repeats):
        plain.append(harness.polyad_cp(options, path, rank))
        traced.append(harness.polyad_cp(options, path, rank, "--trace", folder / "trace.html"))
    iterating = min(map(harness.iteration_seconds, traced)) / min(map(harness.iteration_seconds, plain))
    whole = min(run.seconds for run in traced) / min(run.seconds for run in plain)
    memory = min(run.peak_bytes for run in traced) - min(run.peak_bytes for run in plain)
    busy = starpu_busy_seconds(options, path, rank, folder / "trace.json")
    spans = worker_spans(folder / "trace.json")
    harness.print_row(
        name,
        rank,
        len(spans),
        f"{iterating:.3f}",
        f"{whole:.3f}",
        f"{memory / 1e6:.1f}",
        f"{(folder / 'trace.html').stat().st_size / 1e6:.1f}",
        f"{sum(spans) / busy:.3f}",
    )
    return iterating, whole


def main() -> None:
    parser = harness.parser(__doc__, ranks=[16])
    parser.set_defaults(repeats=5)
    options = parser.parse_args()
    harness.print_header(
        "tensor",
        "rank",
        "spans",
        "iteration, traced / not",
        "command, traced / not",
        "more MB",
        "page MB",
        "spans / busy",
    )
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(options, name, rank, Path(folder)) for name in options.workloads for rank in options.ranks]
    print()
    harness.summarize("an iteration, traced over not", (ratio[0] for ratio in ratios))
    harness.summarize("the command with writing the page, traced over not", (ratio[1] for ratio in ratios))


if __name__ == "__main__":
    main()
