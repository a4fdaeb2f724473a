"""`python -m handoff_tui.recall.quantising MODEL COPY`: an ONNX encoder with 8-bit weights.

Published 8-bit copies scale a whole batch by its largest value, which moves a vector far enough
to lose searches. Here each token and each column of weights has a scale of its own, and a dimension
that is always large passes half of its range on to the weights.
"""

import copy
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import NodeProto, numpy_helper
from onnx.helper import make_node, make_opsetid

_RUNTIME = "com.microsoft"
_LEAST_ROWS = 10_000  # only the vocabulary's table is worth it
_SAMPLE = np.array([[101, *range(2_000, 8_000, 50), 102]])  # common words between the two marks


def narrow(model: onnx.ModelProto) -> None:
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    for tokens, peaks in _peaks(model, [node.input[0] for node in products]).items():
        _balance(weights, tokens, peaks, [n.input[1] for n in products if n.input[0] == tokens])
    nodes: dict[str, NodeProto] = {}  # by output, as three products share one input
    for node in graph.node:
        replacement = [node]
        if node in products:
            _round(weights, node.input[1], axis=0)
            replacement = list(_product(node.input[0], node.input[1], node.output[0]))
        elif node.op_type == "Gather" and len(weights.get(node.input[0], ())) > _LEAST_ROWS:
            _round(weights, node.input[0], axis=1)
            replacement = list(_lookup(node.input[0], node.input[1], node.output[0]))
        nodes |= {each.output[0]: each for each in replacement}
    weights |= {"step": np.array(1 / 127, np.float32), "middle": np.array(128, np.uint8)}
    tensors = [numpy_helper.from_array(values, name) for name, values in weights.items()]
    graph.CopyFrom(
        onnx.helper.make_graph(list(nodes.values()), "narrow", graph.input, graph.output, tensors)
    )
    model.opset_import.append(make_opsetid(_RUNTIME, 1))


def _peaks(model: onnx.ModelProto, names: list[str]) -> dict[str, Any]:
    """How large each dimension of these values gets."""
    names, probe = list(dict.fromkeys(names)), copy.deepcopy(model)
    probe.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    given = {"input_ids": _SAMPLE, "attention_mask": _SAMPLE**0, "token_type_ids": _SAMPLE * 0}
    values = onnxruntime.InferenceSession(probe.SerializeToString()).run(names, given)
    return {name: np.abs(each[0]).max(0) for name, each in zip(names, values, strict=True)}


def _balance(weights: dict[str, Any], tokens: str, peaks: Any, matrices: list[str]) -> None:
    rows = np.max([np.abs(weights[name]).max(1) for name in matrices], axis=0)
    shares = np.sqrt((peaks + np.float32(0.1)) / rows)
    weights |= {name: weights[name] * shares[:, None] for name in matrices}
    weights[f"{tokens}.balance"] = 1 / shares


def _round(weights: dict[str, Any], name: str, axis: int) -> None:
    scales = np.abs(weights[name]).max(axis, keepdims=True) / 127 + np.float32(1e-12)
    weights[name] = np.rint(weights[name] / scales).astype(np.int8)
    weights[f"{name}.scales"] = scales if axis else scales[0]


def _product(tokens: str, matrix: str, result: str) -> Iterator[NodeProto]:
    peak, narrowed = f"{tokens}.peak", f"{tokens}.narrow"
    yield make_node("Mul", [tokens, f"{tokens}.balance"], [f"{tokens}.even"])
    yield make_node("Abs", [f"{tokens}.even"], [f"{tokens}.size"])
    yield make_node("ReduceMax", [f"{tokens}.size"], [peak], axes=[-1])
    yield make_node("Div", [f"{tokens}.even", peak], [f"{tokens}.share"])
    yield make_node("QuantizeLinear", [f"{tokens}.share", "step", "middle"], [narrowed])
    factors = [narrowed, matrix, "step", f"{matrix}.scales", "middle"]
    yield make_node("MatMulIntegerToFloat", factors, [f"{result}.unscaled"], domain=_RUNTIME)
    yield make_node("Mul", [f"{result}.unscaled", peak], [result])


def _lookup(table: str, ids: str, result: str) -> Iterator[NodeProto]:
    yield make_node("Gather", [table, ids], [f"{result}.narrow"])
    yield make_node("Gather", [f"{table}.scales", ids], [f"{result}.scales"])
    yield make_node("Cast", [f"{result}.narrow"], [f"{result}.unscaled"], to=onnx.TensorProto.FLOAT)
    yield make_node("Mul", [f"{result}.unscaled", f"{result}.scales"], [result])


def main(source: str, target: Path) -> None:
    narrow(model := onnx.load(source))
    draft = target.with_suffix(f".{os.getpid()}")  # two hubs may start at once
    try:
        with draft.open("wb") as file:
            file.write(model.SerializeToString())
            os.fsync(file)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
