"""How the tools and Python end when time, room or a reader runs out."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import tosaic
from test_suites import FOREVER, case, endless_case
from tosa_files import ROOT, run, write

BIN = ROOT / "build/bin"
PLACES = [[], ["--target=aarch64"], ["--target=x86_64"], ["--guard-pages"]]
SMALL_FILE = 4096


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def run_python(script, *arguments, **options):
    start = f"import sys; sys.path.insert(0, {str(Path(tosaic.__file__).parents[1])!r})"
    return run(sys.executable, "-B", "-c", f"{start}\n{script}", *arguments, **options)


@pytest.fixture(params=["model", "reference", "suite"])
def endless(request, tmp_path):
    """Returns the arguments that run a loop without end, in each of tosa-run's ways."""
    endless_case(tmp_path)
    return {
        "model": [tmp_path / "forever.mlir", "--random-inputs"],
        "reference": ["--test_desc", tmp_path / "desc.json"],
        "suite": [tmp_path],
    }[request.param]


# `run` and `communicate` read until every process has closed the pipe, so these tests
# also fail if a child lives on.
@pytest.mark.parametrize("place", PLACES[:3], ids=str)
def test_timeout_stops_a_loop(endless, place):
    status = 1 if len(endless) == 1 else 3
    printed = run("tosa-run", *endless, *place, "--timeout=1", status=status)
    assert "timed out after 1 s" in printed


def count_ticks(pid):
    """Returns the CPU time of a process and of all below it."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    ticks = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11])
    return ticks + sum(map(count_ticks, children))


@pytest.mark.parametrize("place", PLACES, ids=str)
def test_ctrl_c_stops_a_loop(endless, place):
    with subprocess.Popen(
        [BIN / "tosa-run", *endless, *place],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as tool:
        while count_ticks(tool.pid) < 15:
            assert tool.poll() is None
            time.sleep(0.02)
        tool.send_signal(signal.SIGINT)
        tool.communicate(timeout=60)
    assert tool.returncode == -signal.SIGINT


@pytest.mark.parametrize("target", ["aarch64", "x86_64"])
def test_a_signal_to_python_alone_stops_a_loop(target):
    run_python(
        f"""
import signal, numpy as np, tosaic
model = tosaic.compile(sys.argv[1], target={target!r})
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    model(np.zeros((2, 2), np.int32))
except KeyboardInterrupt:
    sys.exit(0)
sys.exit(1)
""",
        FOREVER,
    )


@pytest.fixture
def folder(tmp_path):
    """Holds a model whose first output fits a small file, and whose second and whose
    weights do not."""
    g = tosaic.Graph()
    x = g.input("x", (1,), np.int32)
    g.output("small", g.abs(x))
    g.output("large", g.add(x, np.arange(SMALL_FILE, dtype=np.int32)))
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "model.mlir").write_text(str(g))
    np.save(folder / "x.npy", np.int32([1]))
    description = {
        "tosa_file": "model.mlir",
        "ifm_name": ["x"],
        "ifm_file": ["x.npy"],
        "ofm_name": ["small", "large"],
        "ofm_file": ["small.npy", "large.npy"],
    }
    write(folder / "desc.json", description)
    for name in ["small.npy", "large.npy", "out.o", "out.so", "out.h", "out"]:
        (folder / name).write_text("older")
    return folder


def read_files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "tosa-run model.mlir --random-inputs --output-dir .",
        "tosa-run model.mlir --random-inputs --dump-intermediates .",
        "tosa-run --test_desc desc.json",
        "tosaic-compile model.mlir -o out",
        "tosaic-compile model.mlir -o out --shared",
        "tosaic-translate model.mlir -o out",
        "tosaic-translate model.mlir -o out --to tosa",
    ],
)
def test_no_room_leaves_older_files_as_they_were(folder, command):
    before = read_files(folder)
    small = limit(resource.RLIMIT_FSIZE, SMALL_FILE)
    printed = run(*command.split(), cwd=folder, preexec_fn=small, status=3)
    assert printed.startswith("error: cannot write '")
    assert printed.endswith("': File too large\n")
    assert ".tosaic-" not in printed
    assert read_files(folder) == before


def test_an_object_waits_for_its_header(folder):
    (folder / "out.h").unlink()
    (folder / "out.h").symlink_to("/dev/full")
    before = read_files(folder)
    printed = run("tosaic-compile", "model.mlir", "-o", "out", cwd=folder, status=3)
    assert "cannot write 'out.h': No space left on device" in printed
    assert read_files(folder) == before


def test_no_room_in_python(folder, cache_dir):
    before = read_files(folder)
    script = """
import numpy as np, tosaic
print(tosaic.compile("model.mlir")(np.int32([-2]))[0])
try:
    tosaic.save("model.mlir", "out")
except tosaic.Error as error:
    print(error)
"""
    small = limit(resource.RLIMIT_FSIZE, SMALL_FILE)
    printed = run_python(script, cwd=folder, preexec_fn=small)
    assert printed == "[2]\ncannot write 'out.o': File too large\n"
    assert read_files(folder) == before
    assert list(cache_dir.iterdir()) == []


def test_an_ignored_signal_leaves_the_output_whole(folder):
    """The linker runs while there is a draft, and sends the signal."""
    linker = folder / "linker"
    linker.write_text('#!/bin/sh\nkill -HUP $PPID\nexec cc "$@"\n')
    linker.chmod(0o755)
    flags = ["--shared", "--linker", linker, "-o", folder / "tool"]
    run("nohup", BIN / "tosaic-compile", folder / "model.mlir", *flags)
    script = """
import signal, tosaic
signal.signal(signal.SIGHUP, lambda *_: print("handled"))
tosaic.save("model.mlir", "python", shared=True, linker="./linker")
"""
    assert run_python(script, cwd=folder) == "handled\n"
    assert {path.name for path in folder.glob("*.so")} >= {"tool.so", "python.so"}


def test_a_failure_to_time_leaves_no_outputs(folder):
    flags = ["--bench", "--guard-pages", "--output-dir", folder / "timed"]
    run("tosa-run", folder / "model.mlir", *flags, status=3)
    assert not list(folder.glob("timed/*"))


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "command",
    [
        "tosa-run model.mlir --random-inputs --print --repeat 4000000000",
        "tosa-run suite -v --timeout 0",
        "tosa-run --help",
        "tosaic-compile model.mlir --emit asm",
        "tosaic-translate model.mlir",
        "tosaic-opt model.mlir",
    ],
)
def test_a_closed_pipe_is_an_error_at_once(folder, closed_pipe, command):
    case(folder / "suite/a")
    endless_case(folder / "suite/b")
    tool, *arguments = command.split()
    for errors in (subprocess.PIPE, closed_pipe):
        result = subprocess.run(
            [BIN / tool, *arguments],
            cwd=folder,
            stdout=closed_pipe,
            stderr=errors,
            timeout=60,
        )
        assert result.returncode == (1 if tool == "tosaic-opt" else 3)
        assert errors == closed_pipe or result.stderr.endswith(b"Broken pipe\n")


def test_a_descriptor_is_written_to_and_not_replaced(folder):
    with (folder / "out").open("w+") as file:
        command = [BIN / "tosaic-translate", "model.mlir", "-o", "/dev/fd/1"]
        subprocess.run(command, cwd=folder, stdout=file, check=True)
        assert "tosaic.add" in file.read()


def test_threads_that_the_system_refuses(folder):
    def leave_no_room_for_stacks():
        limit(resource.RLIMIT_STACK, 8 << 20)()
        limit(resource.RLIMIT_AS, 4 << 30)()

    command = ["tosa-run", folder / "model.mlir", "--random-inputs", "--threads=1024"]
    printed = run(*command, preexec_fn=leave_no_room_for_stacks, status=3)
    assert printed == "error: cannot start 1024 threads\n"


def test_want_of_memory_is_an_error(tmp_path):
    """The weights are one number, until they are packed."""
    (tmp_path / "model.mlir").write_text("""
func.func @main(%x: tensor<1x1x40000xf32>) -> tensor<1x1x40000xf32> {
  %w = tosaic.const dense<2.0> : tensor<1x40000x40000xf32>
  %z = tosaic.const dense<0.0> : tensor<1xf32>
  %y = tosaic.matmul %x, %w, %z, %z : (tensor<1x1x40000xf32>, tensor<1x40000x40000xf32>,
      tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x40000xf32>
  return %y : tensor<1x1x40000xf32>
}""")
    command = ["tosa-run", tmp_path / "model.mlir", "--random-inputs"]
    printed = run(*command, preexec_fn=limit(resource.RLIMIT_AS, 4 << 30), status=3)
    assert printed == "error: out of memory\n"
