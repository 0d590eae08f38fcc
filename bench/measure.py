"""Times every runtime on a workload, in alternating rounds."""

import functools
import json
import math
import platform
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .live_set import measure_live_set
from .peers import PEERS, Loader, load_reference
from .runners import PeerRunner, Runner, TosaicRunner
from .tflite import Array
from .workloads import CACHE, TRIVIAL, UnavailableError, Workload

TOSAIC = "Tosaic"
ONE_THREAD = "Tosaic on one thread"

# Runtimes round differently, so they cannot agree exactly. As shares of the
# largest float, or of an 8-bit type's range:
TOLERANCES = {"float32": 1e-3, "float16": 2e-2, "int8": 0.04, "uint8": 0.04}

# Lets the threads of the runtime before stop spinning.
PAUSE_SECONDS = 0.05


@dataclass(frozen=True)
class Settings:
    peers: list[str]
    rounds: int
    seconds: float
    tosaic_flags: list[str]


@dataclass
class Timing:
    us: float
    compile_ms: float
    peak_bytes: int
    setting: str
    disagreement: float
    """The distance from the reference outputs; over 1 is too far."""


@dataclass
class Result:
    name: str
    group: str
    threads: int
    arithmetic: str
    timings: dict[str, Timing] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    one_thread_us: float | None = None
    """Tosaic's time on one thread in the same rounds, if `threads` is more."""
    arena_bytes: int = 0
    live_bytes: int = 0
    kernels: list[dict[str, Any]] = field(default_factory=list)

    @property
    def macs(self) -> int:
        return sum(kernel["macs"] for kernel in self.kernels)

    @property
    def speedup(self) -> float | None:
        """Tosaic's speed against that of the fastest peer."""
        peers = [t.us for name, t in self.timings.items() if name != TOSAIC]
        if not peers or TOSAIC not in self.timings:
            return None
        return min(peers) / self.timings[TOSAIC].us


def measure_peak() -> dict[str, float]:
    """Returns one core's multiply-accumulates a second, for f32 and int8."""
    CACHE.mkdir(parents=True, exist_ok=True)
    source, program = Path(__file__).with_name("peak.c"), CACHE / "peak"
    native = "-mcpu=native" if platform.machine() == "aarch64" else "-march=native"
    subprocess.run(["clang-22", "-O2", native, source, "-o", program], check=True)
    return dict(json.loads(subprocess.check_output([program])))


def measure_distance(actual: Array, expected: Array) -> float:
    if actual.size != expected.size:
        return math.inf
    # Some runtimes lose the sign of a type on the way.
    actual = actual.ravel().view(expected.dtype).astype(float)
    difference = np.abs(actual - expected.ravel()).max()
    scale = np.abs(expected).max() if expected.dtype.kind == "f" else 255
    return float(
        np.nan_to_num(difference, nan=math.inf)
        / scale
        / TOLERANCES[expected.dtype.name]
    )


def measure_disagreement(actual: list[Array], expected: list[Array]) -> float:
    """Compares each expected output with the nearest, as orders differ."""
    return max(min(measure_distance(a, e) for a in actual) for e in expected)


@functools.cache
def measure_call(loader: Loader) -> float:
    """Returns the microseconds that a call from Python takes with no work in it."""
    runner = PeerRunner(loader, TRIVIAL, 1)
    return min(runner.time(0.02) for _ in range(5))


def start_fastest(
    peer: str, workload: Workload, threads: int, seconds: float
) -> tuple[str, Runner]:
    """Tries each of a peer's settings, and keeps the fastest."""
    runners: dict[str, Runner] = {}
    for setting, loader in PEERS[peer].items():
        try:
            runners[setting] = PeerRunner(loader, workload, threads)
        except UnavailableError as error:
            failure = error
    if not runners:
        raise failure
    if len(runners) == 1:
        return runners.popitem()
    return min(runners.items(), key=lambda item: item[1].time(seconds))


def measure(workload: Workload, threads: int, settings: Settings) -> Result:
    arithmetic = "int8" if workload.is_quantized() else "f32"
    result = Result(workload.name, workload.group, threads, arithmetic)
    runners: dict[str, tuple[str, Runner]] = {}
    for peer in settings.peers:
        try:
            runners[peer] = start_fastest(peer, workload, threads, settings.seconds)
        except UnavailableError as error:
            result.failures[peer] = str(error)
    try:
        tosaic = TosaicRunner(workload, threads, settings.tosaic_flags)
        runners[TOSAIC] = "", tosaic
        result.arena_bytes, result.kernels = tosaic.arena_bytes, tosaic.kernels
        result.live_bytes = measure_live_set(workload)
        if threads > 1:
            runners[ONE_THREAD] = "", TosaicRunner(workload, 1, settings.tosaic_flags)
    except UnavailableError as error:
        result.failures[TOSAIC] = str(error)

    rounds: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(settings.rounds):
        for name, (_, runner) in runners.items():
            time.sleep(PAUSE_SECONDS if threads > 1 else 0)
            rounds[name].append(runner.time(settings.seconds))

    if runners.pop(ONE_THREAD, None):
        result.one_thread_us = statistics.median(rounds[ONE_THREAD])

    expected = PeerRunner(load_reference, workload, 1).outputs
    for name, (setting, runner) in runners.items():
        call = measure_call(PEERS[name][setting]) if name in PEERS else 0
        result.timings[name] = Timing(
            statistics.median(rounds[name]) - call,
            runner.compile_ms,
            runner.peak_bytes,
            setting,
            measure_disagreement(runner.outputs, expected),
        )
    return result
