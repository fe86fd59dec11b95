"""Runs one job per source: in this process for a small workload, otherwise in a process pool.

A job is a generator that yields between its stages. A worker runs one stage for a whole batch of jobs before the next,
which keeps that stage's code in the CPU's caches.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import batched
from typing import Any
lazy from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
lazy from multiprocessing import get_context, parent_process

from tallybook.course.discovery import Course, PageSource
from tallybook.diagnostics import ContentError

type Stages[Result] = Generator[None, None, Result]
type JobHandlerFactory[Job, Result] = Callable[[Course], Callable[[Job], Stages[Result]]]
"""Called once per process to create the job handler. It must be importable by name."""

_MIN_SOURCE_BYTES_PER_WORKER = {"fork": 30_000, "spawn": 150_000}
"""Below this many source bytes, starting a worker costs more than it saves."""
_PAGE_OVERHEAD_BYTES = 1000
_MAX_TOTAL_DATA_BYTES = 2**29
"""Limits the worker count, since each worker may load the course's largest file."""
_MAX_BATCH_SIZE = 10
_MAX_BATCH_DATA_BYTES = 2**23
"""Limits the batch size, since a batch's lessons are in memory together."""

_job_handler: Callable[[Any], Stages[Any]]


def map_in_parallel[Job, Result](
    create_handler: JobHandlerFactory[Job, Result], course: Course, jobs: Sequence[Job], sources: Sequence[PageSource]
) -> Iterator[Result]:
    """Yield the results in the order of `jobs`. The size of `sources` determines the worker count."""
    if not jobs:
        return
    handler = create_handler(course)  # forked workers inherit what this imports
    worker_count = _choose_worker_count(course, sources)
    if worker_count < 2:
        for job in jobs:
            yield from _run_stages([handler(job)])
        return
    pool = ProcessPoolExecutor(
        worker_count, get_context(choose_start_method()), _initialize_worker, (create_handler, course)
    )
    balanced_size = len(jobs) // (worker_count * 20)
    batch_size = min(_MAX_BATCH_SIZE, 1 + balanced_size, 1 + _MAX_BATCH_DATA_BYTES // _get_largest_file_size(course))
    try:
        for results in pool.map(_run_batch, batched(jobs, batch_size, strict=False)):
            yield from results
    except BrokenExecutor:
        hint = "The system may have run out of memory. Close other programs and rerun."
        raise ContentError("a worker process was terminated", hint) from None
    finally:
        pool.shutdown(cancel_futures=True)


def choose_start_method() -> str:
    """Fork only if single-threaded: a held lock can deadlock the child. `/proc` also lists native threads."""
    thread_directory = "/proc/self/task"
    return (
        "fork"
        if sys.platform == "linux" and os.path.isdir(thread_directory) and len(os.listdir(thread_directory)) == 1
        else "spawn"
    )


def _choose_worker_count(course: Course, sources: Sequence[PageSource]) -> int:
    directory = course.directory
    source_bytes = sum(_PAGE_OVERHEAD_BYTES + directory.get_file_size(source.name) for source in sources)
    worker_count = min(_count_cpus(), len(sources), source_bytes // _MIN_SOURCE_BYTES_PER_WORKER[choose_start_method()])
    if worker_count < 2:
        return 1
    return min(worker_count, _MAX_TOTAL_DATA_BYTES // _get_largest_file_size(course))


def _get_largest_file_size(course: Course) -> int:
    """Return at least 1. Sources are skipped: they are many, and limited in size."""
    names = set(course.directory.files) - {source.name for source in course.sources}
    return max([1, *map(course.directory.get_file_size, names)])


def _count_cpus() -> int:
    return min(os.process_cpu_count() or 1, 60)  # the pool size limit on Windows


def _initialize_worker(create_handler: JobHandlerFactory[Any, Any], course: Course) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    global _job_handler
    _job_handler = create_handler(course)


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_batch(jobs: Sequence[object]) -> list[Any]:
    return _run_stages(list(map(_job_handler, jobs)))


def _run_stages[Result](batch: list[Stages[Result]]) -> list[Result]:
    """Advance the jobs of `batch` in turn, one stage at a time, and return their results in order."""
    results: dict[Stages[Result], Result] = {}
    while unfinished := [stages for stages in batch if stages not in results]:
        for stages in unfinished:
            try:
                next(stages)
            except StopIteration as stop:
                results[stages] = stop.value
    return [results[stages] for stages in batch]
