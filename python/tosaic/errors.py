"""The exceptions that Tosaic raises, beside TypeError and ValueError for arguments."""


class Error(Exception):
    """A model cannot be read, compiled or run."""


class GraphError(Error):
    """The graph breaks a rule of the TOSA specification."""

    rule: str
    """The rule's name, such as `KernelSmallerOne`."""

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class UnpredictableError(Error):
    """A REQUIRE of the specification failed while the graph ran."""


class OpenShapeError(Error):
    """An input has open dimensions, and nothing has fixed them."""


class NonConstantError(Error):
    """A parameter that must be a constant depends on inputs of the model."""

    inputs: tuple[str, ...]
    """Their names."""

    def __init__(self, message: str, *inputs: str) -> None:
        super().__init__(message)
        self.inputs = inputs
