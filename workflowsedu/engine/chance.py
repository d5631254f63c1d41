"""Random streams. Each source and card has its own, so changing one moves no other."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from numpy.random import PCG64, RandomState

from workflowsedu.model.durations import Distribution

Draw = Callable[[], float]
Key = tuple[object, ...]


def stream(key: Key) -> RandomState:
    """The stream with this key. Unlike `Generator`, `RandomState` is alike in every NumPy."""
    return RandomState(PCG64(int.from_bytes(hashlib.sha256(repr(key).encode()).digest())))


def total_time(parts: Sequence[tuple[Key, float | Distribution]]) -> Draw:
    """Draws the sum of several times, each from its own stream."""
    fixed = sum(time for _, time in parts if not isinstance(time, Distribution))
    varied = [(key, time) for key, time in parts if isinstance(time, Distribution)]
    if not varied:
        return repeat(fixed).__next__

    def blocks() -> Iterator[list[float]]:
        streams = [(stream(key), time) for key, time in varied]
        for size in _block_sizes():
            total: Any = sum((time.sample(random, size) for random, time in streams), fixed)
            yield total.tolist()

    return chain.from_iterable(blocks()).__next__


def uniform(key: Key) -> Draw:
    """Draws numbers from 0 to 1."""

    def blocks() -> Iterator[list[float]]:
        random = stream(key)
        for size in _block_sizes():
            yield random.random_sample(size).tolist()

    return chain.from_iterable(blocks()).__next__


def _block_sizes() -> Iterator[int]:
    """Small at first, as most cards run a few times; then large, as each NumPy call costs."""
    return chain((16, 128), repeat(1024))
