"""One feature beside its peer."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

SECONDS_A_RACE = 0.3


@dataclass
class Race:
    feature: str
    peer: str
    ours: Callable[[], Any]  # each returns a vector that both should agree on, or None
    theirs: Callable[[], Any]
    wait: Callable[[], None] = lambda: None


@dataclass
class Timing:
    feature: str
    peer: str
    ours: float
    theirs: float
    difference: float  # between the answers, relative

    @property
    def speed_up(self) -> float:
        return self.theirs / self.ours

    @property
    def agrees(self) -> bool:
        return self.difference < 1e-4

    def __str__(self) -> str:
        times = f"{1e3 * self.ours:10.3f} ms, {1e3 * self.theirs:10.3f} ms by {self.peer:15}{self.speed_up:7.2f}x"
        return f"{self.feature:32}{times}" + ("" if self.agrees else f"  DIFFERS by {self.difference:.1e}")


def run(race: Race) -> Timing:
    """The two take turns, after a round that only compares their answers. The medians count."""
    ours, theirs = race.ours(), race.theirs()
    difference = 0.0 if ours is None else float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
    seconds: tuple[list[float], list[float]] = ([], [])
    while sum(map(sum, seconds)) < SECONDS_A_RACE:
        for call, times in zip((race.ours, race.theirs), seconds, strict=True):
            race.wait()
            start = time.perf_counter()
            call()
            race.wait()
            times.append(time.perf_counter() - start)
    return Timing(race.feature, race.peer, statistics.median(seconds[0]), statistics.median(seconds[1]), difference)
