"""Timing, and the rows of the report. Each benchmark is run as `NAME.py ANABRANCH FOLDER`."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

duckdb.execute("SET enable_progress_bar = false")

RUNS = 3
FOLDER = Path(sys.argv[2])
OUT = FOLDER / "out.parquet"
KEY = "l_orderkey,l_linenumber"
Q1 = """SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(l_extendedprice * (1 - l_discount)),
    sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
    FROM {} WHERE l_shipdate <= DATE '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2"""
COMPARISONS = "\n| Job | Anabranch | Peak memory | Peers |\n|---|---|---|---|"

# The arguments that name it.
warehouse: list[object] = ["-w", FOLDER / "warehouse"]

# Given the number of the run. Ours return their peak memory in MB.
Job = Callable[[int], object]


def anabranch(*arguments: object, script: str = "") -> int:
    """Runs one whole command, and returns its peak memory in MB."""
    peak = FOLDER / "peak"
    # A child of this process would be charged for the peers' memory.
    command = ["time", "-f", "%M", "-o", peak, sys.argv[1], *warehouse, *map(str, arguments)]
    environment = {**os.environ, "ANABRANCH_HOME": str(FOLDER / "home")}
    done = subprocess.run(command, env=environment, input=script, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return int(peak.read_text()) // 1024


def empty(*names: str) -> None:
    for name in names:
        shutil.rmtree(FOLDER / name, ignore_errors=True)


def lineitem(kind: str, scale: float = 1) -> Path:
    path = FOLDER / f"scale-{scale}" / f"lineitem.{kind}"
    if not path.exists():
        generator = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([generator, kind, "-s", str(scale), "--tables", "lineitem", "--output-dir", path.parent], check=True)
    return path


def sql(statement: str) -> Job:
    return lambda run: anabranch("sql", statement.format(run=run), "--format", "csv")


def imported(path: Path, name: str, *options: str) -> Job:
    return lambda run: anabranch("import", path, "--into", f"db.{name}{run}", *options)


def duckdb_copy(query: str, to: Path = OUT, options: str = "COMPRESSION zstd") -> Job:
    return lambda _: duckdb.execute(f"COPY ({query}) TO '{to}' ({options})")


def medians(*jobs: Job) -> tuple[list[float], list[object]]:
    """Each job's time, and what the first one returned. They take turns, since a shared machine's speed drifts."""
    seconds: list[list[float]] = [[] for _ in jobs]
    results = []
    for run in range(RUNS):
        for job, times in zip(jobs, seconds):
            # Else one job would wait for the disk to take another's files.
            os.sync()
            start = time.perf_counter()
            results.append(job(run))
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds], results[:: len(jobs)]


def compare(title: str, ours: Job, peers: dict[str, Job]) -> None:
    """Above 1, a ratio is in our favour."""
    (seconds, *times), peaks = medians(ours, *peers.values())
    ratios = "; ".join(f"{name} {theirs:.3g} s (**{theirs / seconds:.1f}×**)" for name, theirs in zip(peers, times))
    print(f"| {title} | {seconds:.3g} s | {max(peaks)} MB | {ratios} |", flush=True)


def growth(title: str, small: Job, large: Job) -> None:
    (before, after), _ = medians(small, large)
    print(f"| {title} | {before:.3f} s | {after:.3f} s | {after / before:.1f}× |", flush=True)
