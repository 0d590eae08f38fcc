import re

import numpy as np
import pytest
import tosaic
from ai_edge_litert.interpreter import Interpreter

from bench import layers, tflite


def test_agrees_with_litert(tmp_path):
    path = tmp_path / "layer.tflite"
    layer = layers.Layer("conv3x3", size=5, channels=3, filters=7)
    tflite.write(layers.build_convolution(layer, quantized=False), path)
    x = np.random.default_rng(0).uniform(-1, 1, (1, 5, 5, 3)).astype(np.float32)

    peer = Interpreter(str(path))
    peer.allocate_tensors()
    peer.set_tensor(peer.get_input_details()[0]["index"], x)
    peer.invoke()
    expected = peer.get_tensor(peer.get_output_details()[0]["index"])

    for source in (path, path.read_bytes()):
        np.testing.assert_allclose(tosaic.compile(source)(x), expected, atol=1e-5)


@pytest.mark.parametrize("quantized", [True, False])
def test_inputs_and_outputs_keep_their_quantisation(quantized, tmp_path):
    path = tmp_path / "layer.tflite"
    layer = layers.Layer("conv1x1", size=2, channels=3, filters=4)
    tflite.write(layers.build_convolution(layer, quantized), path)
    peer = Interpreter(str(path))
    tensors = peer.get_input_details() + peer.get_output_details()
    expected = [t["quantization"] if quantized else (None, None) for t in tensors]

    model = tosaic.compile(path)
    assert [(t.scale, t.zero_point) for t in model.inputs + model.outputs] == expected
    model.save(tmp_path / "layer")
    assert ("_ZERO_POINT (-128)" in (tmp_path / "layer.h").read_text()) == quantized


def test_a_cut_file_is_an_error(tmp_path):
    path = tmp_path / "cut.tflite"
    tflite.write(layers.build_trivial(), path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(tosaic.Error, match="cut.tflite"):
        tosaic.compile(path)


def test_errors_name_the_users_file(tmp_path):
    path = tmp_path / "model.tflite"
    tflite.write(layers.build_trivial(), path)
    with pytest.raises(tosaic.Error, match=re.escape(str(path))):
        tosaic.compile(path, profiles=["PRO-INT"])
