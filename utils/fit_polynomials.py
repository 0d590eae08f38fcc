#!/usr/bin/env python3
"""Prints the coefficients in lib/Conversion/Elementary.cpp, lowest degree first.

Each is a minimax fit, found by Lawson's method: least squares, repeated with
more weight wherever the last fit was worst. Needs NumPy.
"""

import math

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]


def nodes(low: float, high: float) -> Array:
    """Chebyshev nodes, which crowd where a polynomial's error changes fastest."""
    angles = (np.arange(2000) + 0.5) * math.pi / 2000
    return np.asarray((low + high) / 2 + (high - low) / 2 * np.cos(angles))


def powers(x: Array, count: int) -> Array:
    return np.vander(x, count, increasing=True).astype(np.float64)


def minimax(basis: Array, target: Array, scale: Array) -> Array:
    """The c that minimises the largest |(basis @ c - target) * scale|."""
    basis, target = basis * scale[:, None], target * scale
    norms = np.linalg.norm(basis, axis=0)
    weights = np.ones_like(target)
    for _ in range(300):
        root = np.sqrt(weights)
        fit = np.linalg.lstsq(basis / norms * root[:, None], target * root)[0] / norms
        weights *= np.abs(basis @ fit - target)
        weights /= weights.sum()
    return np.asarray(fit)


def show(name: str, coefficients: Array) -> None:
    print(f"{name}: {{{', '.join(f'{np.float32(c):.9g}' for c in coefficients)}}}")


def main() -> None:
    # exp(r) = 1 + r P(r)
    r = nodes(-0.3467, 0.3467)
    show("exp", minimax(powers(r, 5), np.expm1(r) / r, r / np.exp(r)))

    # log(1 + f) = f + f^2 P(f)
    f = nodes(math.sqrt(0.5) - 1, math.sqrt(2) - 1)
    show("log", minimax(powers(f, 8), (np.log1p(f) - f) / f**2, f**2 / np.log1p(f)))

    # sin(r) = r (1 + s P(s)) and cos(r) = 1 + s Q(s), where s = r^2
    r = nodes(0, math.pi / 4)
    s = r * r
    show("sin", minimax(powers(s, 3), (np.sin(r) / r - 1) / s, r * s / np.sin(r)))
    show("cos", minimax(powers(s, 4), (np.cos(r) - 1) / s, s / np.cos(r)))

    # erf(a) = a + a P(a^2) below 1, and 1 - exp(Q(a)) from there on
    a = nodes(0, 1)
    erf = np.vectorize(math.erf)(a)
    show("erf, near", minimax(powers(a * a, 6), erf / a - 1, a / erf))
    a = nodes(1, 4)
    erfc = np.vectorize(math.erfc)(a)
    show("erf, far", minimax(powers(a, 7), np.log(erfc), erfc))

    # tanh(a) = a (1 + s P(s)) / (1 + s Q(s)), where s = a^2. The equation is
    # linear once multiplied by the denominator, which the last round estimates.
    a = nodes(0, 9)
    ratio = np.tanh(a) / a
    terms = powers(a * a, 5)[:, 1:]
    denominator: Array = np.ones_like(a)
    for _ in range(6):
        basis = np.hstack([terms, -ratio[:, None] * terms])
        fit = minimax(basis, ratio - 1, 1 / (ratio * denominator))
        denominator = np.asarray(1 + terms @ fit[4:], dtype=np.float64)
    show("tanh, numerator", fit[:4])
    show("tanh, denominator", fit[4:])


if __name__ == "__main__":
    main()
