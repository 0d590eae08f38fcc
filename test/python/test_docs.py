"""Runs the `console` and `pycon` blocks of the manual, a page at a time.

In a `console` block, what follows a command must be its output, with `...` for any
text. A command with nothing after it must only succeed.
"""

import doctest
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
    if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    for folder in ("build", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(ROOT / "build/bin"), prepend=os.pathsep)

    names = {}
    for language, text in BLOCK.findall(page.read_text()):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=FLAGS)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
            continue
        for command, expected in COMMAND.findall(text):
            status, output = subprocess.getstatusoutput(command)
            if expected:
                matches = doctest.OutputChecker().check_output(
                    expected.strip(), output.strip(), FLAGS
                )
                assert matches, f"$ {command}\n{output}"
            assert status == 0 or "error:" in expected, f"$ {command}\n{output}"
