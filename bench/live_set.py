"""The most memory that the tensors of a TOSA graph need at once, with none fused.

Constants, inputs and outputs do not count, since they are not in the arena either.
"""

import math
import re
import subprocess

from .workloads import BUILD, Workload


def count_bytes(tensor: str) -> int:
    """Returns the size of a type such as `1x8xf32`."""
    *shape, element = tensor.split("x")
    bits = int(re.findall(r"\d+", element)[0])
    return math.prod(map(int, shape)) * math.ceil(bits / 8)


def measure_live_set(workload: Workload) -> int:
    command = [str(BUILD / "bin/tosa-run"), str(workload.source()), "--emit=tosaic"]
    graph = subprocess.check_output(command, text=True)
    outputs = re.findall(r"%\d+", graph[graph.rindex(" return ") :])

    # Going backwards, a tensor is alive from its last use to its operator.
    operators = re.findall(r"(%\d+) = tosaic\.(?!const)(.*)-> tensor<(\w+)>", graph)
    sizes = {
        name: count_bytes(tensor)
        for name, _, tensor in operators
        if name not in outputs
    }
    alive, peak = set[str](), 0
    for name, operands, _ in reversed(operators):
        alive.update(re.findall(r"%\d+", operands))
        peak = max(peak, sum(sizes.get(tensor, 0) for tensor in alive))
        alive.discard(name)
    return peak
