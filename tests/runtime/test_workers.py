import os
import signal

import psutil
import pytest
from joblib import Parallel, delayed
from kedro.runner import SequentialRunner, ThreadRunner
from threadpoolctl import threadpool_info, threadpool_limits

from antsift.pipelines.aco_fs import nodes
from tests.runtime.small import (
    PATIENCE_SECONDS,
    completed,
    program,
    records,
    run_small,
    small_arguments,
    started,
    stored,
    wait_until,
)

ENDLESS = "aco_fs.cosine.iterations=100000"


def test_threads_give_the_same_results(tmp_path, undisturbed):
    run_small(tmp_path, runner=ThreadRunner(4))
    assert stored(tmp_path) == undisturbed


@pytest.mark.slow
def test_the_parallel_runner_gives_the_same_results(tmp_path, undisturbed):
    runner = ["--runner", "ParallelRunner", "--runner-params", "max_workers=2"]
    result = completed([program("antsift"), *small_arguments(), *runner], tmp_path)
    assert [line for line in result.stderr.splitlines() if "results stored" not in line] == []
    assert stored(tmp_path) == undisturbed


@pytest.mark.parametrize("runner", [SequentialRunner, ThreadRunner])
def test_workers_give_the_same_results_on_one_thread_each(
    tmp_path, undisturbed, monkeypatch, runner
):
    def threads():
        import sklearn.neighbors  # noqa: F401

        return os.getpid(), {pool["num_threads"] for pool in threadpool_info()}

    seen, impute = [], nodes.impute

    def look_around(table, colony):
        seen.extend([threads(), *Parallel()(delayed(threads)() for _ in range(2))])
        return impute(table, colony)

    monkeypatch.setattr(nodes, "impute", look_around)
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(variable, "4")
    with threadpool_limits(2):
        run_small(tmp_path, "n_jobs=2", runner=runner())
    assert stored(tmp_path) == undisturbed
    assert [counts for _, counts in seen] == [{1}] * 3
    # A runner that runs nodes side by side leaves no cores for joblib's processes.
    in_workers = any(pid != os.getpid() for pid, _ in seen)
    assert in_workers == (runner is SequentialRunner)


def alive(processes):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))


def hear_interrupts():
    # A shell starts background jobs, such as a test run, with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_leaves_no_workers(tmp_path, number):
    command = [program("antsift"), *small_arguments("n_jobs=2", ENDLESS)]
    with started(command, tmp_path, preexec_fn=hear_interrupts) as run:

        def busy_family():
            family = run.children(recursive=True)
            return family if any(child.cpu_times().user > 0.5 for child in family) else None

        family = wait_until(busy_family, "a busy worker")
        try:
            run.send_signal(number)
            _, errors = run.communicate(timeout=PATIENCE_SECONDS)
            wait_until(lambda: not alive(family), "the workers to end")
        finally:
            for process in alive(family):
                process.kill()
    assert [record["finished"] for record in records(tmp_path).values()] == [False]
    if number == signal.SIGINT:
        assert run.returncode == 130
        assert errors.endswith("To resume, run the command with --only-missing-outputs.\n")
        assert "Traceback" not in errors
