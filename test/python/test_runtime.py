"""What the runtime promises, where only a long-lived process can show it."""

import multiprocessing
import re
import struct
from pathlib import Path

import numpy as np
import pytest
import tosaic
from numpy.testing import assert_array_equal
from tosaic import _native


def absolute(size):
    g = tosaic.Graph()
    g.output("y", g.abs(g.input("x", (size,), np.int32)))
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


def test_emulation_catches_an_access_past_a_buffer():
    """The program is told that its tensors are one element shorter than they are."""
    size = 54321
    other = (
        "aarch64" if "x86" in _native.describe_target(tosaic.Options()) else "x86_64"
    )
    options = tosaic.Options(target=other)
    program, _ = _native.compile(str(absolute(size)).encode(), b"", options, False)
    program = program.replace(struct.pack("q", size), struct.pack("q", size - 1), 2)
    with pytest.raises(tosaic.Error, match="Segmentation fault"):
        _native.Executable(program, 1, {}).run((np.zeros(size - 1, np.int32),))
