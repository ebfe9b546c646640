"""Timing, and the rows of the report."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RUNS = 3

# Given the number of the run. Ours return their peak memory in MB.
Job = Callable[[int], object]


@dataclass
class Anabranch:
    program: str
    folder: Path

    def __call__(self, *arguments: object, script: str = "") -> int:
        """Runs one whole command, and returns its peak memory in MB."""
        peak = self.folder / "peak"
        # A child of this process would be charged for the peers' memory.
        command = ["time", "-f", "%M", "-o", peak, self.program, "-w", self.folder / "warehouse", *map(str, arguments)]
        environment = {**os.environ, "ANABRANCH_HOME": str(self.folder / "home")}
        done = subprocess.run(command, env=environment, input=script, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return int(peak.read_text()) // 1024


def median(job: Job) -> tuple[float, list[object]]:
    seconds, results = [], []
    for run in range(RUNS):
        start = time.perf_counter()
        results.append(job(run))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), results


def compare(title: str, ours: Job, peers: dict[str, Job]) -> None:
    """Above 1, a ratio is in our favour."""
    seconds, peaks = median(ours)
    times = {name: median(job)[0] for name, job in peers.items()}
    ratios = "; ".join(f"{name} {theirs:.2f} s (**{theirs / seconds:.1f}×**)" for name, theirs in times.items())
    print(f"| {title} | {seconds:.2f} s | {max(peaks)} MB | {ratios} |", flush=True)


def growth(title: str, small: Job, large: Job) -> None:
    before, after = median(small)[0], median(large)[0]
    print(f"| {title} | {before:.3f} s | {after:.3f} s | {after / before:.1f}× |", flush=True)
