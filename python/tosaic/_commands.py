"""The commands of a wheel, whose extension holds the tools."""

import functools
import os
import signal
import sys

from . import _native


def run(name: str) -> int:
    # Python's handler would not run until the tool had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_tool([os.fsencode(text) for text in [name, *sys.argv[1:]]])


tosa_run = functools.partial(run, "tosa-run")
tosaic_compile = functools.partial(run, "tosaic-compile")
tosaic_opt = functools.partial(run, "tosaic-opt")
tosaic_translate = functools.partial(run, "tosaic-translate")
