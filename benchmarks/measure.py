"""Timing, peak memory and Markdown tables."""

import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any


def seconds(job: Callable[[], object], budget: float = 1.0) -> float:
    """The best time after one warm-up run, of at least three runs and as many as fit the budget."""
    time.sleep(0.2)  # The last job's BLAS threads spin for a while.
    job()
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{time * 1e3:.3g} ms"


def versus(ours: float, baseline: float) -> list[str]:
    return [duration(ours), duration(baseline), f"{baseline / ours:.1f}x"]


def table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def extra_megabytes(job: Callable[[], Any]) -> tuple[float, Any]:
    """How far the job raises resident memory (Linux only), and its result."""

    def status(key: str) -> float:
        return int(re.findall(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3

    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status("VmRSS")
    result = job()
    return status("VmHWM") - before, result


def in_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    """Memory is measured here, where no earlier job has left freed pages to reuse."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
