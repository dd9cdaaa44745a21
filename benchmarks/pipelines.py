"""The time and memory of `antsift run` for each study, in an empty folder.

    python -m benchmarks.pipelines [PIPELINE[:DATASETS] ...]

Run it twice after a fresh install, since the first run compiles. Rows that are not run again stay.
"""

import resource
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import pandas as pd
import psutil

from benchmarks.timing import RESULTS

RUNS = (
    *("aco_fs", "tuning", "comparison", "replication"),
    *("mepar", "semi_supervised", "active_learning"),
    *("aco_fs:thesis", "comparison:thesis", "replication:thesis"),
)


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(run: str) -> dict[str, object]:
    """Run one pipeline; its memory is the peak of the sum over its processes."""
    name, _, datasets = run.partition(":")
    command = [sys.executable, "-m", "antsift", "--pipelines", name]
    command += ["--params", f"datasets={datasets}"] if datasets else []
    start, cpu_start, peak = time.monotonic(), _cpu_seconds(), 0
    with TemporaryDirectory() as folder, psutil.Popen(command, cwd=folder) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.5)
        if process.returncode:
            sys.exit(f"{run} failed.")
    return {
        "pipeline": name,
        "datasets": datasets or "default",
        "seconds": round(time.monotonic() - start),
        "cpu_seconds": round(_cpu_seconds() - cpu_start),
        "peak_mib": peak >> 20,
    }


if __name__ == "__main__":
    file = RESULTS / "pipelines.csv"
    for run in sys.argv[1:] or RUNS:
        earlier = pd.read_csv(file) if file.exists() else None
        results = pd.concat([earlier, pd.DataFrame([measure(run)])])
        results.drop_duplicates(["pipeline", "datasets"], keep="last").to_csv(file, index=False)
    print(file.read_text())
