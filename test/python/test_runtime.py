"""What the runtime promises, where only a long-lived process can show it."""

import ctypes
import multiprocessing
import platform
import re
import signal
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tosaic
from numpy.testing import assert_array_equal
from tosaic import _native
from tosaic.source import Source

TWO = np.int32([2])


def absolute(size):
    g = tosaic.Graph()
    g.output("y", g.abs(g.input("x", (size,), np.int32)))
    return g


def count_to_limit():
    """Counts in twos until it is at its input, so an odd one never ends."""

    def start():
        g = tosaic.Graph()
        return g, g.input("count", (1,), np.int32), g.input("limit", (1,), np.int32)

    condition, count, limit = start()
    condition.output("go", condition.logical_not(condition.equal(count, limit)))
    body, count, limit = start()
    body.output("count", body.bitwise_and(body.add(count, TWO), np.int32([255])))
    body.output("limit", limit)
    g = tosaic.Graph()
    count, _ = g.while_loop(
        np.int32([0]),
        g.input("limit", (1,), np.int32),
        results=[((1,), np.int32)] * 2,
        cond_graph=condition,
        body_graph=body,
    )
    g.output("count", count)
    return g


def count_executable_bytes():
    maps = Path("/proc/self/maps").read_text()
    ranges = re.findall(r"^(\w+)-(\w+) r-xp 0+ 00:00 0 *$", maps, re.MULTILINE)
    return sum(int(end, 16) - int(start, 16) for start, end in ranges)


def test_dropping_a_model_frees_its_code():
    before = count_executable_bytes()
    model = tosaic.compile(absolute(4))
    assert count_executable_bytes() > before
    del model
    assert count_executable_bytes() <= before


def test_a_fork_can_run_a_model_with_threads():
    x = np.arange(1 << 22, dtype=np.int32)
    model = tosaic.compile(absolute(x.size), threads=2)
    assert ".dispatch" in model.emit("llvm")
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model(-x), x), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("target", ["aarch64", "x86_64"])
def test_forks_do_not_see_each_other_s_tensors(target):
    """Emulated code finds its tensors in shared memory, which a fork inherits."""
    model = tosaic.compile(absolute(4), target=target)

    def work(value):
        for _ in range(10):
            assert_array_equal(model(np.full(4, -value, np.int32)), value)

    child = multiprocessing.get_context("fork").Process(target=work, args=[1])
    child.start()
    work(2)
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("threads", [1, 2])
def test_the_process_s_float_mode_changes_no_result(threads):
    """A library that was linked with -ffast-math has subnormals flushed to zero."""
    tiny = np.full(1 << 22, 3, np.int32).view(np.float32)
    g = tosaic.Graph()
    folded = g.add(tiny[:1], tiny[:1])
    g.output("y", g.add(g.input("x", tiny.shape, np.float32), folded))

    libm = ctypes.CDLL("libm.so.6")
    mode = (ctypes.c_uint32 * 2)()
    libm.fegetmode(mode)
    flushing = type(mode)(*mode)
    if platform.machine() == "x86_64":
        flushing[1] |= 0x8040  # FTZ and DAZ, in MXCSR
    else:
        flushing[0] |= 1 << 24  # FZ, in FPCR
    libm.fesetmode(flushing)
    try:
        y = tosaic.compile(g, threads=threads)(tiny)
        assert not (tiny + tiny).view(np.int32).any()
    finally:
        libm.fesetmode(mode)
    assert_array_equal(y.view(np.int32), 9)


@pytest.mark.parametrize("options", [{}, {"threads": 2}, {"lowering": "loops"}])
@pytest.mark.parametrize("method", ["__call__", "profile"])
def test_ctrl_c_stops_an_endless_loop(method, options):
    model = tosaic.compile(count_to_limit(), **options)
    model.profile(TWO)  # The signal is not to find this compiling.
    # This counts the time that the process runs for, however busy the machine is.
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
            getattr(model, method)(np.int32([7]))
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert model(np.int32([8])) == 8


DAEMON = """
import sys, threading, time
import numpy as np
sys.path.insert(0, sys.argv[1])
import tosaic

text = sys.stdin.read()
model = tosaic.compile(text)

def serve():
    while True:
        {statement}

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep({seconds})

sys.slow = Slow()
threading.Thread(target=serve, daemon=True).start()
time.sleep(0.05)
"""


@pytest.mark.parametrize(
    ("statement", "seconds"),
    [
        # A slow exit has the thread ask for the GIL, after a run or during one.
        ("model(np.int32([8]))", 0.3),
        ("model(np.int32([7]))", 0.3),
        ("tosaic.compile(text, cache=False)", 0),
    ],
)
def test_python_can_exit_while_a_daemon_thread_is_busy(statement, seconds):
    script = DAEMON.format(statement=statement, seconds=seconds)
    command = [sys.executable, "-c", script, Path(tosaic.__file__).parents[1]]
    subprocess.run(command, input=str(count_to_limit()), text=True, check=True)


def test_saving_leaves_signals_to_python(tmp_path):
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        tosaic.save(absolute(4), tmp_path / "model")
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGUSR1)
    finally:
        signal.signal(signal.SIGUSR1, previous)


def test_a_loop_runs_under_emulation():
    for target in ("aarch64", "x86_64"):
        assert tosaic.compile(count_to_limit(), target=target, threads=2)(TWO) == 2


def test_emulation_catches_an_access_past_a_buffer():
    """The program is told that its tensors are one element shorter than they are."""
    size = 54321
    other = (
        "aarch64" if "x86" in _native.describe_target(tosaic.Options()) else "x86_64"
    )
    options = tosaic.Options(target=other)
    program, _ = _native.compile(Source.read(absolute(size)).importable, options, False)
    lengths = struct.pack("q", size), struct.pack("q", size - 1)
    program = _native.Program(program.serialize().replace(*lengths, 2))
    with pytest.raises(tosaic.Error, match="Segmentation fault"):
        _native.Executable(program, 1, {}).run((np.zeros(size - 1, np.int32),))
