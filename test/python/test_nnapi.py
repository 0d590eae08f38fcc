"""The NNAPI spec language and runner, on specs whose results are worked by hand."""

import pytest
from tosaic.nnapi.__main__ import main

# Each output is x + 2 * (the pixel to its right) - 3.
CONVOLUTION = """
layout, activation = BoolScalar("layout", False), Int32Scalar("activation", 0)
x = Input("x", "TENSOR_FLOAT32", "{1, 2, 3, 1}")
w = Parameter("w", "TENSOR_FLOAT32", "{1, 1, 2, 1}", [1, 2])
b = Parameter("b", ("TENSOR_FLOAT32", [1]), [-3])
y = Output("y", "TENSOR_FLOAT32", "{1, 2, 2, 1}")
Model().Operation("CONV_2D", x, w, b, 2, 1, 1, activation, layout).To(y)
quant8 = DataTypeConverter().Identify({
    x: ("TENSOR_QUANT8_ASYMM", 0.5, 100),
    w: ("TENSOR_QUANT8_SYMM_PER_CHANNEL", 0, 0, SymmPerChannelQuantParams(0, [0.25])),
    b: ("TENSOR_INT32", 0.125, 0),
    y: ("TENSOR_QUANT8_ASYMM", 0.25, 50),
})
example = Example({x: [0, 0.5, 2, 3, 4, -1], y: [-2, 1.5, 8, -1]})
example.AddNchw(x, y, layout).AddAllActivations(y, activation)
example.AddVariations("relaxed", "float16", quant8)
"""

NORMALIZATION = """
x = Input("x", "TENSOR_FLOAT32", "{2, 2}")
y = Output("y", "TENSOR_FLOAT32", "{2, 2}")
axis = Int32Scalar("axis", 1)
Model().Operation("L2_NORMALIZATION", x, axis).To(y)
Example({x: [3, 4, 0, -2], y: [0.6, 0.8, 0, -1]}).AddAllDimsAndAxis(x, y, axis)
"""

# The gates' sums are 0, 0, 8 and 0, so the cell becomes 1/2 * 1/2 + 1/2 * 1 and
# the output tanh(3/4) / 2, which is 40.65 steps. The last four weights meet x.
QUANTIZED_LSTM = """
byte = ("TENSOR_QUANT8_ASYMM", [1, 1], 1 / 128, 128)
word = ("TENSOR_QUANT16_SYMM", [1, 1], 1 / 2048, 0)
x, last, y = Input("x", byte), Input("last", byte), Output("y", byte)
old, new = Input("old", word), Output("new", word)
weights = [
    Parameter("w", ("TENSOR_QUANT8_ASYMM", [1, 1], 1 / 16, 100), [100 + steps])
    for steps in (64, 0, 0, -32, 32, 0, 128, 0)
]
biases = [Parameter("b", ("TENSOR_INT32", [1]), [b]) for b in (0, 0, 8192, -1024)]
Model().Operation("QUANTIZED_16BIT_LSTM", x, *weights, *biases, old, last).To(new, y)
Example({x: [192], last: [96], old: [1024], new: [1536], y: [169]})
"""

PADDING = """
x = Input("x", "TENSOR_QUANT8_ASYMM", "{1, 2}, 0.5f, 7")
amounts = Input("amounts", "TENSOR_INT32", "{2, 2}")
y = Output("y", "TENSOR_QUANT8_ASYMM", "{2, 3}, 0.5f, 7")
Model().Operation("PAD_V2", x, amounts, 200).To(y)
Example({x: [1, 2], amounts: [1, 0, 0, 1], y: [200, 200, 200, 1, 2, 200]})
"""

LOOP = """
number = ("TENSOR_FLOAT32", [1])
x, limit = Input("x", number), Input("limit", number)
more = Output("more", ("TENSOR_BOOL8", [1]))
condition = Model().Operation("LESS", x, limit).To(more)
doubled = Output("doubled", number)
body = Model().IdentifyInputs(x, limit).Operation("ADD", x, x, 0).To(doubled)
Model().Operation("WHILE", condition, body, x, limit).To(doubled)
Example({x: [3], limit: [20], doubled: [24]})
Example({x: [0], limit: [20], doubled: [0]}).ExpectFailure()
"""


def single(operation="NEG", expected="[-1, -2]", shape="{2}", ending=""):
    return f"""
x, y = Input("x", "TENSOR_FLOAT32", "{{2}}"), Output("y", "TENSOR_FLOAT32", "{shape}")
Model().Operation("{operation}", x).To(y)
Example({{x: [1, 2], y: {expected}}}){ending}
"""


@pytest.fixture
def run(tmp_path, capsys):
    def run_spec(text):
        (tmp_path / "a spec.mod.py").write_text(text)
        return main([str(tmp_path)]), capsys.readouterr().out

    return run_spec


@pytest.mark.parametrize(
    "spec, count",
    [
        (CONVOLUTION, 32),
        (NORMALIZATION, 6),
        (PADDING, 1),
        (LOOP, 2),
        (QUANTIZED_LSTM, 1),
        (single(shape="{3}", ending=".ExpectFailure()"), 1),
        (
            single(expected="[-1, -2.001]", ending=".AddRelaxed(includeDefault=False)"),
            1,
        ),
        ("\ufeff" + single().replace("\n", "\r\n"), 1),
    ],
    ids=[
        "convolution",
        "axes",
        "padding",
        "loop",
        "lstm",
        "invalid",
        "relaxed",
        "untidy",
    ],
)
def test_passes(run, spec, count):
    assert run(spec) == (0, f"1 of 1 specs passed whole\n{count} passed, 0 failed\n")


@pytest.mark.parametrize(
    "call, count",
    [
        ("AddAxis(0, x, y, axis)", 2),
        ("AddAllPositiveAxis(x, y, axis)", 2),
        ("AddAllAxis(x, y, axis)", 4),
        ("AddAllDimsAndPositiveAxis(x, y, axis)", 3),
        ("AddVariations(AxisConverter(-1, -2, 2, drop=-1).Identify([x, y, axis]))", 2),
        (
            "AddVariations(DataTypeConverter().Identify("
            "{x: 'TENSOR_FLOAT16', y: 'TENSOR_FLOAT16'}))",
            2,
        ),
    ],
)
def test_variations(run, call, count):
    status, output = run(NORMALIZATION.replace("AddAllDimsAndAxis(x, y, axis)", call))
    assert status == 0 and output.endswith(f"\n{count} passed, 0 failed\n")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["a.mod.py", "--cpu", "abacus"], "unknown CPU 'abacus'"),
        (["a.mod.py", "missing"], "missing is neither a spec nor a folder"),
        (["empty"], "empty is neither a spec nor a folder"),
    ],
)
def test_bad_arguments_stop_the_run(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mod.py").write_text(single())
    (tmp_path / "empty").mkdir()
    with pytest.raises(SystemExit):
        main(arguments)
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "spec, message",
    [
        (single(expected="[-1, -2.001]"), "'y'[1] is -2.0, expected -2.00"),
        (single(expected="[-1]"), "'y' has 1 values, must have 2"),
        (PADDING.replace("1, 2, 200]", "1, 4, 200]"), "'y'[4] is 2.0, expected 4.0"),
        (single(shape="{3}", expected="[0] * 3"), "is declared as 3xf32, but is 2xf32"),
        (single(ending=".ExpectFailure()"), "ran, but must fail"),
        (single(operation="ADD"), "WrongInputList"),
        ("Model(", "SyntaxError"),
        ("", "no examples"),
        (single().replace("x: [1, 2], ", ""), "has no values for 'x'"),
        (single(expected="[{}, {}]"), "the spec is faulty"),
    ],
    ids=[
        "value",
        "count",
        "step",
        "shape",
        "valid",
        "inputs",
        "syntax",
        "empty",
        "unfed",
        "numbers",
    ],
)
def test_fails(run, spec, message):
    status, output = run(spec)
    assert status == 1 and message in output
    assert output.endswith("0 passed, 1 failed\n")


def test_skips_by_name_even_where_failure_is_expected(run):
    status, output = run(single("LSH_PROJECTION", ending=".ExpectFailure()"))
    assert status == 1 and "unsupported operations: LSH_PROJECTION" in output
    assert output.endswith("0 passed, 0 failed, 1 skipped\n")
