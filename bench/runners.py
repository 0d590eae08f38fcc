"""Runs one workload on one runtime, a round at a time."""

import json
import multiprocessing
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from .peers import Loader
from .tflite import Array
from .workloads import BUILD, UnavailableError, Workload


@dataclass
class Runner:
    """What is known of a runtime once it has run a workload."""

    outputs: list[Array] = field(default_factory=list)
    compile_ms: float = 0
    peak_bytes: int = 0

    def time(self, seconds: float) -> float:
        """Returns the median time of a run in microseconds."""
        raise NotImplementedError


def time_calls(invoke: Callable[[], object], seconds: float) -> float:
    """Returns the median of calls made for `seconds`, in microseconds."""
    invoke()
    times: list[int] = []
    last = time.perf_counter_ns()
    end = last + seconds * 1e9
    while last < end:
        invoke()
        start, last = last, time.perf_counter_ns()
        times.append(last - start)
    return statistics.median(times) / 1e3


def read_memory(name: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{name}:\s+(\d+)", status)[0]) * 1024


def serve(pipe: Connection, loader: Loader, workload: Workload, threads: int) -> None:
    """Loads a peer, and then times it for as long as each request asks."""
    # The peers log as they load.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        load = loader(workload, threads)
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        memory, start = read_memory("VmRSS"), time.perf_counter()
        model = load()
        seconds = time.perf_counter() - start + model.compile_seconds
        model.invoke()
        pipe.send((model.outputs(), seconds * 1e3, read_memory("VmHWM") - memory))
    except Exception as error:  # Each peer has its own kinds.
        pipe.send(str(error).partition("\n")[0][:120])
        return
    while True:
        pipe.send(time_calls(model.invoke, pipe.recv()))


class PeerRunner(Runner):
    """Keeps a peer in a process of its own, with its own memory and threads."""

    def __init__(self, loader: Loader, workload: Workload, threads: int) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__])
        self._pipe, child = context.Pipe()
        self._process = context.Process(
            target=serve, args=(child, loader, workload, threads), daemon=True
        )
        self._process.start()
        child.close()
        super().__init__(*self._receive())

    def __del__(self) -> None:
        self._process.kill()

    def _receive(self) -> Any:
        try:
            reply = self._pipe.recv()
        except EOFError:
            reply = "the runtime crashed"
        if isinstance(reply, str):
            raise UnavailableError(reply)
        return reply

    def time(self, seconds: float) -> float:
        self._pipe.send(seconds)
        return float(self._receive())


class TosaicRunner(Runner):
    """Runs `tosa-run --bench`, which times the model from C++."""

    def __init__(self, workload: Workload, threads: int, flags: list[str]) -> None:
        self._command: list[str | Path] = [
            BUILD / "bin/tosa-run",
            workload.source(),
            *flags,
        ]
        self._command += [f"--threads={threads}", "--json"]
        for index, values in enumerate(workload.inputs()):
            path = workload.file(f"input{index}.npy", partial(np.save, arr=values))
            self._command.append(f"--input={index}={path}")
        with tempfile.TemporaryDirectory() as folder:
            report = self._run(
                "--profile", "--bench-seconds=0.05", f"--output-dir={folder}"
            )
            super().__init__([np.load(path) for path in Path(folder).iterdir()])
        self.kernels: list[dict[str, Any]] = report.get("kernels", [])
        self.arena_bytes: int = report["arena_bytes"]
        self.compile_ms = report["compile_ms"]

    def _run(self, *flags: str) -> Any:
        process = subprocess.run(
            [*self._command, *flags], capture_output=True, text=True
        )
        if process.returncode != 0:
            raise UnavailableError(process.stderr.partition("\n")[0][:200])
        return json.loads(process.stdout)

    def time(self, seconds: float) -> float:
        report = self._run("--bench", f"--bench-seconds={seconds}")
        self.compile_ms = min(self.compile_ms, report["compile_ms"])
        self.peak_bytes = report["peak_bytes"]
        return float(report["median_us"])
