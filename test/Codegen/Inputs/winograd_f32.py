"""Judges Winograd in f32 with Arm's test data and verifier. Takes tosa-run's flags."""

import sys

import numpy as np
from convolution import conv2d, convolve, get_tile_sizes, run
from tosa_tools.checker.verifier import VerifierLibrary
from tosa_tools.conformance.model_files import TosaFileType, find_tosa_file
from tosa_tools.generator.datagenerator import GenerateLibrary
from tosa_tools.schemavalidation.schemavalidation import TD_LATEST_VERSION

GENERATOR = GenerateLibrary(find_tosa_file(TosaFileType.GENERATE_LIBRARY, None, False))
VERIFIER = VerifierLibrary(find_tosa_file(TosaFileType.VERIFY_LIBRARY, None, False))
TEST_SETS = range(6)
FILTERS = 32
CHANNELS = [8, 16, 64, 256]
# An input of three rows has no room for 4x4 tiles.
IMAGES = [(3, 64), (16, 24)]


def generate(test_set, image, channels):
    """Returns the input, the weights and the bias."""
    shapes = [[1, *image, channels], [FILTERS, 3, 3, channels], [FILTERS]]
    info = {"s": test_set, "ks": 9 * channels, "out_type": "FP32", "kernel": [3, 3]}
    tensors = {
        str(position): {
            "generator": "DOT_PRODUCT",
            "op": "CONV2D",
            "data_type": "FP32",
            "input_type": "VARIABLE",
            "input_pos": position,
            "shape": shape,
            "dot_product_info": info,
        }
        for position, shape in enumerate(shapes)
    }
    config = {"version": TD_LATEST_VERSION, "tensors": tensors}
    return [GENERATOR.get_tensor_data(name, config) for name in tensors]


def judge(test_set, x, w, bias, actual):
    """Returns the verdict, and the shares used of the three bounds on error."""
    tiny = float(np.finfo(np.float32).smallest_normal)
    exact = convolve(x, w) + bias
    # Without local_bound, each product is as large as the largest input makes it.
    weights = np.maximum(abs(w), tiny).sum((1, 2, 3), np.float64)
    bound = float(abs(x).max()) * weights + np.maximum(abs(bias), tiny)
    bound = np.broadcast_to(bound, exact.shape).copy()

    terms = w[0].size + 1
    largest, variance = 2 * terms, 4 * 0.4 * terms
    info = {
        "s": test_set,
        "ksb": terms,
        "abs_bound": largest,
        "variance_error_bound": variance,
    }
    tensor = {"mode": "DOT_PRODUCT", "data_type": "FP32", "dot_product_info": info}
    config = {"version": TD_LATEST_VERSION, "tensors": {"y": tensor}}
    errors = (actual - exact) / np.maximum(bound * 2.0**-24, tiny)
    drift = abs(errors.sum()) / np.sqrt(10 * variance * errors.size)
    return VERIFIER.verify_data("y", config, actual, exact, bound), (
        abs(errors).max() / largest,
        np.mean(errors**2) / variance,
        drift if test_set >= 3 else 0,
    )


def main(flags):
    for image in IMAGES:
        for channels in CHANNELS:
            data = [generate(test_set, image, channels) for test_set in TEST_SETS]
            results, stage = run([conv2d(*tensors) for tensors in data], flags)
            tile = max(get_tile_sizes(stage), default=1)
            for test_set in TEST_SETS:
                passes, shares = judge(test_set, *data[test_set], results[test_set])
                print(
                    f"{'PASS' if passes else 'FAIL'}: {tile}x{tile} tiles,",
                    f"{channels} channels, set {test_set}:",
                    "error {:.1%}, variance {:.1%}, drift {:.1%}".format(*shares),
                )
    # Weight decay leaves filters and inputs that are all but dead.
    x, w, bias = data[5]
    w, bias = w.copy(), np.zeros_like(bias)
    w[::3] *= np.float32(1e-34)
    w[1::3, ..., ::5] *= np.float32(1e-34)
    (result,), _ = run([conv2d(x, w, bias)], flags)
    print("PASS" if judge(5, x, w, bias, result)[0] else "FAIL", "with dead channels")

    # The verifier does refuse an error of one part in a thousand.
    assert not judge(5, *data[5], results[5] * np.float32(1.001))[0]


if __name__ == "__main__":
    main(sys.argv[1:])
