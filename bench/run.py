#!/usr/bin/env python3
"""Times polyad beside the peers that are found, checks that the answers agree, and writes results.md and speed.svg.

Every program gets a thread for each core allowed; `taskset` chooses fewer. Results are stored job by job, and the pages
show all that is stored for the seed, scale and threads. The exit status is 1 if any answer disagrees.
doc/performance.md has the method.
"""

import argparse
import os
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from suite import als, dense, files, gpu, kernels, models, mpi, overheads, peers, qr, report, scaling, sparse
from suite.process import run
from suite.records import Comparison, Record, holds
from suite.session import Job, Part, Session
from suite.store import Store

SOURCE = Path(__file__).resolve().parent.parent
SETS = {
    "targets": [
        sparse.TARGETS,
        scaling.TARGETS,
        dense.TARGETS,
        dense.FIT_TARGETS,
        dense.MEMORY_TARGETS,
        als.TARGETS,
        models.TARGETS,
        qr.TARGETS,
        mpi.TARGETS,
        files.TARGETS,
        overheads.TARGETS,
    ],
    "untuned": [
        sparse.UNTUNED,
        dense.UNTUNED,
        dense.UNTUNED_NMF,
        dense.UNTUNED_FIT,
        als.UNTUNED,
        models.UNTUNED,
        files.UNTUNED,
        qr.UNTUNED,
        overheads.UNTUNED,
        kernels.PART,
    ],
    "hardware": [scaling.CORES, gpu.CHECKS, gpu.ANY_GPU, gpu.CUDA],
}
PARTS = [part for parts in SETS.values() for part in parts]


def parse_options() -> argparse.Namespace:
    sets = "\n".join(f"  {name}: {' '.join(part.name for part in parts)}" for name, parts in SETS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"sets and their parts:\n{sets}", formatter_class=argparse.RawTextHelpFormatter
    )

    def add(name: str, default: object, meaning: str, **more: Any) -> None:
        more.setdefault("type", type(default))
        parser.add_argument(name, default=default, help=f"{meaning} (%(default)s)", **more)

    names = [*SETS, *(part.name for part in PARTS)]
    add(
        "--parts",
        list(SETS),
        "sets or parts; with none, only the pages",
        nargs="*",
        type=str,
        choices=names,
        metavar="",
    )
    add("--only", "", "a regular expression that the jobs' names must contain")
    parser.add_argument("--resume", action="store_true", help="leave out the jobs that are stored")
    parser.add_argument("--prepare", action="store_true", help="only make the jobs' inputs")
    add("--seed", 11, "of the inputs")
    add("--scale", 1.0, "multiplies the entries of the targets' inputs")
    add("--gpu", "auto", "the kind to use; auto: any real one", choices=["auto", "cuda", "opencl", "none"])
    add("--repeats", 3, "the most runs of a program, of which the best counts")
    add("--repeat-seconds", 0.7, "the most that those runs may take together")
    add("--build", SOURCE / "build", "where `make bench` was run")
    add("--generator", SOURCE.parent / "shared/workloads/make.py", "writes the targets' inputs")
    add("--inputs", SOURCE / "build/inputs", "where inputs are kept")
    add("--results", SOURCE / "build/results", "where results are kept")
    add("--doc", SOURCE / "doc", "where the pages go")
    return parser.parse_args()


def find_gpu(options: argparse.Namespace) -> str:
    if options.gpu != "auto":
        return str(options.gpu)
    devices = run([options.build / "polyad", "devices", "--json"]).json()["devices"]
    return next((device["kind"] for device in devices if device["usable"] and not device["processor"]), "none")


def describe(session: Session) -> dict[str, str]:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "Version": run([session.build / "polyad", "--version"]).output.splitlines()[0],
        "Processor": processor[1] if processor else os.uname().machine,
        "Threads": str(session.threads),
        "GPU": session.gpu,
        "Inputs": f"seed {session.seed}, scale {session.scale:g}",
        "Peers": ", ".join(filter(None, map(peers.found, peers.NAMES))),
        "Absent peers": ", ".join(name for name in peers.NAMES if not peers.found(name)) or "none",
    }


def choose_jobs(options: argparse.Namespace, session: Session, store: Store) -> list[tuple[Part, Job]]:
    """A part that the machine does not suit runs only if it is named."""
    suits = {
        scaling.CORES.name: session.threads > 2,
        gpu.CHECKS.name: session.gpu != "none",
        gpu.ANY_GPU.name: session.gpu != "none",
        gpu.CUDA.name: session.gpu == "cuda",
        mpi.TARGETS.name: has_mpi(session),
    }
    in_sets = [part for name in options.parts for part in SETS.get(name, []) if suits.get(part.name, True)]
    return [
        (part, job)
        for part in PARTS
        if part.name in options.parts or part in in_sets
        for job in part.jobs
        if re.search(options.only, job.name) and not (options.resume and job.name in store.read(part.name))
    ]


def has_mpi(session: Session) -> bool:
    return "MPI: yes" in run([session.build / "polyad", "--version"]).output


def prepare(session: Session, jobs: Sequence[Job]) -> None:
    needed = {data.name: data for job in jobs for data in job.inputs}.values()
    with ThreadPoolExecutor(session.threads) as pool:
        list(pool.map(session.path, [data for data in needed if data.is_large]))
    for data in needed:
        session.path(data)


def measure(session: Session, job: Job) -> list[Record]:
    """A job that breaks down counts as a failed check, and the others go on."""
    records: list[Record] = []
    session.notes = []
    try:
        records.extend(job.run(session))
    except Exception as error:
        traceback.print_exc()
        records.append(holds(f"the job ran to its end, without {error!r}", False))
    return [*records, *session.notes]


def run_jobs(session: Session, store: Store, jobs: Sequence[tuple[Part, Job]]) -> None:
    for part, job in jobs:
        began = time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch:
            session.scratch = Path(scratch)
            records = measure(session, job)
        seconds = time.perf_counter() - began
        store.add(part, job, seconds, records)
        ratios = [f"{report.speed(each):.2f}×" for each in records if isinstance(each, Comparison) and each.peers]
        print(f"{part.name}, {job.name} ({seconds:.1f} s):", *ratios, flush=True)


def main() -> None:
    options = parse_options()
    setting = f"seed-{options.seed}" + (f"-scale-{options.scale:g}" if options.scale != 1 else "")
    threads = len(os.sched_getaffinity(0))
    store = Store(options.results / f"{setting}-threads-{threads}")
    session = Session(
        build=options.build.resolve(),
        inputs=options.inputs / setting,
        generator=options.generator,
        seed=options.seed,
        scale=options.scale,
        threads=threads,
        gpu=find_gpu(options),
        repeats=options.repeats,
        repeat_seconds=options.repeat_seconds,
    )
    jobs = choose_jobs(options, session, store)
    prepare(session, [job for _, job in jobs])
    if options.prepare:
        return
    if jobs:
        store.write("setting", describe(session))
        print("Absent peers:", store.read("setting")["Absent peers"], flush=True)
        run_jobs(session, store, jobs)
    report.write(store, options.doc, [*SETS["targets"], *SETS["hardware"]], SETS["untuned"])
    sys.exit("\n".join(f"FAILED: {text}" for text in report.failures(store, PARTS)) or None)


if __name__ == "__main__":
    main()
