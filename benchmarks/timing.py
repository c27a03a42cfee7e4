"""Side-by-side timing: every figure is a ratio of two things measured in turns."""

import time
from collections.abc import Callable
from dataclasses import dataclass

_SHORTEST_SAMPLE_S = 0.002
_FEWEST_ROUNDS = 5


@dataclass(frozen=True)
class Row:
    work: str
    ratio: float | None  # None: it did not run, and the note says why
    baseline: str
    at_most: float | None = None
    at_least: float | None = None
    note: str = ""

    @property
    def met(self) -> bool:
        if self.ratio is None:
            return self.at_most is None and self.at_least is None
        return (
            (self.at_least or 0)
            <= self.ratio
            <= (float("inf") if self.at_most is None else self.at_most)
        )


def _seconds_per_call(function: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def best_times(*functions: Callable[[], object], seconds: float = 1.0) -> list[float]:
    """The least seconds per call of each. They take turns, so that all meet the same noise."""
    for function in functions:
        function()
    calls = [1 + int(_SHORTEST_SAMPLE_S / _seconds_per_call(each, 1)) for each in functions]
    rounds: list[list[float]] = []
    deadline = time.perf_counter() + seconds
    while len(rounds) < _FEWEST_ROUNDS or time.perf_counter() < deadline:
        rounds.append(list(map(_seconds_per_call, functions, calls)))
    return [min(times) for times in zip(*rounds, strict=True)]


def ratio(
    work: Callable[[], object], baseline: Callable[[], object], seconds: float = 1.0
) -> float:
    work_s, baseline_s = best_times(work, baseline, seconds=seconds)
    return work_s / baseline_s
