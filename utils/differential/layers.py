"""Random layers as converters write them: operators over windows and axes."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from elementwise import ElementwiseGenerator, combine
from graph import Node, Shape, leaf
from movement import MovementGenerator
from tensors import FLOATS, FP8, INTEGERS, apply, limit, unpack, with_axis

# Keeps the reference model's time for a layer to some tens of milliseconds.
MAX_PRODUCTS = 20_000_000
# The reference model rounds each partial sum to its type, which in a narrow one
# loses too much of a longer sum to judge by.
MAX_NARROW_TERMS = {"f16": 64, "bf16": 8}
SUMS = {"i8": "i32", "i16": "i48", **dict.fromkeys(FP8, "f16")}
SUMS |= {element: element for element in FLOATS}


def swap_last_axes(x: Node) -> Node:
    batch, rows, columns = x.shape
    return apply("transpose", [x], "perms [0, 2, 1]", shape=(batch, columns, rows))


class LayerGenerator(ElementwiseGenerator, MovementGenerator):
    def can_sum(self, element: str, terms: int) -> bool:
        return terms <= MAX_NARROW_TERMS.get(element, terms)

    def accumulator(self, x: Node, terms: int) -> str:
        if x.is_fp8 or (
            x.element == "f16" and self.can_sum("f16", terms) and self.chance(0.5)
        ):
            return "f16"
        return "f32" if x.is_float else SUMS[x.element]

    def rectify(self, x: Node) -> Node:
        """At times adds a ReLU, whose zeros a kernel may skip."""
        if x.element in FLOATS and self.chance(0.3):
            return self.clamp_to(x, 0.0, 49152.0)
        return x

    def weights(
        self, x: Node, element: str, shape: Shape, axes: Shape, constant: float
    ) -> Node:
        """Weights that are summed along `axes`."""
        if not x.is_float:
            weights = self.tensor(element, shape, constant, self.choice([0, 0, 0, 16]))
            return apply("identity", [weights]) if self.chance(0.05) else weights
        terms = math.prod(shape[axis] for axis in axes)
        if not self.is_whole:
            return self.tensor(
                element, shape, constant, 4 / terms**0.5 / max(x.bound, 2)
            )
        # So few are not zero that every partial sum is exact.
        room = limit(SUMS[x.element]) / 2 / max(x.bound, 1)
        values = self.numpy.choice([-1, 1], shape)
        values *= self.numpy.random(shape) < room / terms / 2
        values *= abs(values).sum(axes, keepdims=True) <= room
        return leaf(self.source(constant), element, values)

    def finish(self, sums: Node, axes: Shape) -> Node | None:
        """Narrows sums of products again, and adds an activation."""
        x, weights = sums.operands[:2]
        terms = math.prod(weights.shape[axis] for axis in axes)
        if not x.is_float:
            bound = (x.bound + 128) * (weights.bound + 128) * terms + (1 << 16)
            y = replace(sums, bound=min(bound, limit(sums.element)))
            if self.chance(0.9):
                typical = x.bound * weights.bound * math.sqrt(terms)
                y = self.rescale(y, x.element, typical) or y
        elif self.is_whole:
            assert weights.data is not None
            most = abs(weights.data.astype(float)).sum(axes).max()
            if most == 0:
                return None
            y = replace(sums, bound=x.bound * most + 1)
        elif x.bound > 1000 or (x.is_fp8 and not self.can_sum("f16", terms)):
            return None
        else:
            y = replace(sums, exact=False, bound=4)
        self.tensors.append(y)
        activation = self.choice([self.clamp, self.clamp, self.table, self.residual])
        return (activation(y) if self.chance(0.8) else None) or y

    def window(
        self, size: int, kernel: int, dilation: int, most: int
    ) -> tuple[list[int], int, int]:
        """The padding, stride and output size along one axis."""
        extent = (kernel - 1) * dilation + 1
        padding = self.choice(
            [[extent // 2] * 2, [0, 0], [self.randint(0, most) for _ in "ab"]]
        )
        padding[1] += max(extent - size - sum(padding), 0)
        room = size + sum(padding) - extent
        strides = (1, 1, 1, 2, 2, 3, self.amount([1], 20))
        stride = self.choice([s for s in strides if room % s == 0])
        return padding, stride, room // stride + 1

    def convolve(self, x: Node) -> Node | None:
        if x.element not in SUMS:
            return None
        op = self.choice(
            ["conv2d"] * 6 + ["depthwise_conv2d"] * 4 + ["transpose_conv2d", "conv3d"]
        )
        suits_winograd = self.is_large and self.chance(0.5)
        op = "conv2d" if suits_winograd else op
        x = self.rectify(self.with_rank(x, 5 if op == "conv3d" else 4))
        batch, *sizes, channels = x.shape
        square = 3 if suits_winograd else self.choice([1, 1, 3, 3, 3, 0, 0])
        kernel = [square or self.amount(range(1, 6), 16) for _ in sizes]
        if op == "transpose_conv2d":
            strides = [self.amount([1, 2, 3], 8) for _ in sizes]
            pads = [self.randint(max(1 - k, -3), 2) for k in kernel for _ in "ab"]
            out = [
                (n - 1) * s + k + pads[2 * i] + pads[2 * i + 1]
                for i, (n, s, k) in enumerate(zip(sizes, strides, kernel, strict=True))
            ]
            attributes = f"out_pad {pads} stride {strides}"
        else:
            # Most layers of real models keep the size of their input.
            is_plain = suits_winograd or self.chance(0.4)
            dilation = [1 if is_plain else self.amount([1, 1, 2, 3], 9) for _ in sizes]
            windows = [
                ([k // 2, (k - 1) // 2], 1, n)
                if is_plain
                else self.window(n, k, d, self.amount([2], 12))
                for n, k, d in zip(sizes, kernel, dilation, strict=True)
            ]
            pads = [amount for window in windows for amount in window[0]]
            strides, out = [w[1] for w in windows], [w[2] for w in windows]
            attributes = f"pad {pads} stride {strides} dilation {dilation}"

        axes: Shape
        if op == "depthwise_conv2d":
            multiplier = self.amount([1, 1, 1, 2, 3], 33)
            outputs, shape = channels * multiplier, (*kernel, channels, multiplier)
            axes = (0, 1)
        else:
            outputs = self.choice([channels, self.choice(self.channels)])
            outputs = (
                self.randint(1, 4)
                if self.chance(0.15) and not suits_winograd
                else outputs
            )
            each = max(batch * math.prod(out) * math.prod(kernel) * channels, 1)
            outputs = max(min(outputs, MAX_PRODUCTS // each), 1)
            shape = (outputs, *kernel, channels)
            axes = tuple(range(1, len(shape)))
        products = batch * math.prod(out) * math.prod(shape)
        if (
            min(out) < 1
            or math.prod(shape) > 2 * self.max_elements
            or products > MAX_PRODUCTS
        ):
            return None
        element = x.element if x.is_float else "i8"
        if x.element == "i8" and self.chance(0.1):
            element = "i4"
        sums = SUMS[x.element]
        biases = self.choice([(outputs,)] * 5 + [(1,)])
        operands = [
            x,
            self.weights(x, element, shape, axes, 0.85),
            self.tensor(sums, biases, 0.9, 1 if x.is_float else 9999),
            self.zero_point(x.element),
            self.zero_point(element) if self.chance(0.4) else self.scalar(element, 0),
        ]
        attributes += f" acc_type {self.accumulator(x, math.prod(shape) // outputs)}"
        # Winograd's transforms would round.
        attributes += " local_bound" * (
            x.is_float and (self.is_whole or self.chance(0.1))
        )
        y = apply(op, operands, attributes, element=sums, shape=(batch, *out, outputs))
        return self.finish(y, axes)

    def matmul(self, x: Node) -> Node | None:
        if x.element not in SUMS:
            return None
        x = self.rectify(self.with_rank(x, 3))
        batch, rows, terms = x.shape
        columns = terms if self.chance(0.2 + 0.6 * self.in_region) else 0
        columns = columns or self.choice([1, *self.channels])
        if (
            batch * terms * columns > 2 * self.max_elements
            or x.size * columns > MAX_PRODUCTS
        ):
            return None
        other = self.weights(x, x.element, (batch, terms, columns), (1,), 0.5)
        if not x.is_float and rows * x.size < MAX_PRODUCTS and self.chance(0.15):
            other, columns = swap_last_axes(x), rows
        elif other.data is not None and self.chance(0.25):
            stored = leaf(other.op, other.element, other.data.swapaxes(1, 2))
            other = replace(swap_last_axes(stored), data=other.data)
        operands = [x, other, self.zero_point(x.element), self.zero_point(x.element)]
        element = self.accumulator(x, terms)
        y = apply("matmul", operands, element=element, shape=(batch, rows, columns))
        return self.finish(y, (1,))

    def pool(self, x: Node) -> Node | None:
        if x.element not in SUMS:
            return None
        x = self.with_rank(x, 4)
        batch, *sizes, channels = x.shape
        is_global = self.chance(0.2)
        kernel = [
            n if is_global else min(n, self.amount([1, 2, 3, 4], 40)) for n in sizes
        ]
        axes = [self.window(n, k, 1, k - 1) for n, k in zip(sizes, kernel, strict=True)]
        pads = [amount for axis in axes for amount in axis[0]]
        attributes = f"kernel {kernel} stride {[axis[1] for axis in axes]} pad {pads}"
        shape = (batch, *(axis[2] for axis in axes), channels)
        terms = math.prod(kernel)
        if math.prod(shape) * terms > MAX_PRODUCTS // 10:
            return None
        if self.chance(0.5):
            return apply(
                "max_pool2d", [x], f"{attributes} {self.nan_mode()}", shape=shape
            )
        accumulator = self.accumulator(x, terms) if x.is_float else "i32"
        if accumulator == "f16" and not (self.can_sum("f16", terms) and x.bound < 1000):
            return None
        operands = [x, self.zero_point(x.element), self.zero_point(x.element)]
        y = apply(
            "avg_pool2d", operands, f"{attributes} acc_type {accumulator}", shape=shape
        )
        return (
            replace(y, exact=False)
            if x.is_float
            else replace(y, bound=limit(x.element))
        )

    def reduce(self, x: Node) -> Node | None:
        axis = self.randrange(len(x.shape))
        terms, attributes = x.shape[axis], f"axis {axis}"
        ops = ["reduce_all", "reduce_any"] if x.element == "i1" else []
        if x.element in (*INTEGERS, *FLOATS):
            ops += ["reduce_max", "reduce_min"]
        if x.element in SUMS and x.exact:
            ops += ["argmax"]
        if x.element in ("i32", *FLOATS):
            ops += ["reduce_sum"] * 2
        if x.element in FLOATS and terms <= 8 and self.can_sum(x.element, 2 * terms):
            ops += ["reduce_product"] * 3
        op = self.choice(ops or [""])
        y = apply(op, [x], attributes, shape=with_axis(x.shape, axis, 1))
        if op in ("reduce_max", "reduce_min", "argmax"):
            y = replace(y, attributes=f"{attributes} {self.nan_mode()}")
        if op == "argmax":
            shape = x.shape[:axis] + x.shape[axis + 1 :]
            return replace(y, element="i32", shape=shape, bound=terms)
        if op == "reduce_product":
            return (
                replace(y, bound=x.bound**terms, exact=False) if x.bound <= 2 else None
            )
        if op == "reduce_sum":
            y = replace(y, bound=x.bound * terms)
            if not x.is_float:
                return y if y.bound < limit("i32") or self.chance(0.1) else None
            if not (self.is_whole and y.bound <= limit(x.element)):
                return (
                    replace(y, exact=False) if self.can_sum(x.element, terms) else None
                )
        return y if op else None

    def resize(self, x: Node) -> Node | None:
        if x.element not in ("i8", "i16", *FLOATS):
            return None
        x = self.with_rank(x, 4)
        scale, offsets, borders, out = [], [], [], []
        for size in x.shape[1:3]:
            n, d = self.choice([(2, 1), (4, 2), (3, 2), (1, 2), (6, 2), (5, 3), (1, 1)])
            if self.chance(0.2):
                n = self.choice([2048, self.randint(1, 2048), self.randint(1, 20)])
                d = self.randint(n // 4 + 1, 4 * n)
            offset, border = self.randint(-n, n), self.randrange(-n, n)
            border -= ((size - 1) * n - offset + border) % d
            scale += [n, d]
            offsets.append(offset)
            borders.append(border)
            out.append(((size - 1) * n - offset + border) // d + 1)
        if min(out) < 1 or max(*out, *x.shape[1:3]) >= 16384:
            return None
        mode = self.choice(["NEAREST_NEIGHBOR", "BILINEAR"])
        attributes = f"scale {scale} offset {offsets} border {borders} mode {mode}"
        y = apply("resize", [x], attributes, shape=(x.shape[0], *out, x.shape[3]))
        if mode == "NEAREST_NEIGHBOR":
            return y
        if x.is_float:
            return replace(y, exact=False)
        y = replace(y, element=SUMS[x.element], bound=x.bound * scale[0] * scale[2])
        return self.rescale(y, x.element)

    def fourier(self, x: Node) -> Node | None:
        if x.element != "f32" or x.bound > 8:
            return None
        x = self.with_rank(x, 3)
        sizes = (2 ** self.randrange(min(n.bit_length(), 6)) for n in x.shape[1:])
        shape = (min(x.shape[0], 4), *sizes)
        x = apply("slice", [x], f"start [0, 0, 0] size {list(shape)}", shape=shape)
        flags = " local_bound" * self.chance(0.3)
        if self.chance(0.5):
            operands = [x, self.tensor("f32", shape, 0.3)]
            y = apply("fft2d", operands, "inverse" * self.chance(0.5) + flags)
        else:
            y = apply(
                "rfft2d", [x], flags, shape=with_axis(shape, 2, shape[2] // 2 + 1)
            )
        y = replace(y, exact=False, bound=(x.bound + 2) * np.prod(shape[1:]) ** 0.5)
        parts = unpack(y, [y, y])
        return self.choice([*parts, combine("sub", parts, bound=2 * y.bound)])
