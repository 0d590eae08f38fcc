"""Compiles models whose shapes or attributes depend on the values of inputs."""

import re
from collections.abc import Callable

import tosaic

_NEEDS_CONSTANTS = re.compile(r"must be a constant, but depends on the inputs '(.*)'")


def compile_specialized(
    compile_with: Callable[[frozenset[str]], tosaic.Model],
    constants: frozenset[str] = frozenset(),
) -> tuple[tosaic.Model, frozenset[str]]:
    """Compile a model with as few of its inputs fixed as the importer allows.

    `compile_with(names)` compiles it with the named inputs made constants.
    Returns the model and the names that it was compiled with.
    """
    while True:
        try:
            return compile_with(constants), constants
        except tosaic.Error as error:
            match = _NEEDS_CONSTANTS.search(str(error))
            needed = frozenset(match[1].split("', '") if match else ())
            if needed <= constants:
                raise
            constants |= needed
