"""Compiles models whose shapes or attributes depend on the values of inputs."""

from collections.abc import Callable

import tosaic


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
        except tosaic.NonConstantError as error:
            if constants.issuperset(error.inputs):
                raise
            constants = constants.union(error.inputs)
