"""Writes models with their inputs and right outputs: `NAME.onnx`, and `NAME.npz` with `input_0`, `output_0` and so on.

answers.py cases FOLDER OPERATOR...     ONNX's own cases of one of these operators
answers.py models FOLDER SOURCE         ONNX Runtime's answers for the models in SOURCE
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import scipy.special
from building import Net
from onnx import TensorProto, numpy_helper

NUMBERS = "BOOL UINT8 INT8 UINT16 INT16 UINT32 INT32 UINT64 INT64 FLOAT16 FLOAT DOUBLE"
TYPES = {getattr(TensorProto, name) for name in NUMBERS.split()}
SHAPED = "CumSum Dropout Expand Pad Reshape Resize ScatterND Slice Split Squeeze Tile TopK Trilu Unsqueeze Upsample"
# From this input on, an operator's inputs decide its result's shape, so a model has them as constants.
FIXED_FROM = dict.fromkeys(["ConstantOfShape", "If", "Range"], 0) | dict.fromkeys(SHAPED.split(), 1)


def save(folder, name, inputs, outputs):
    arrays = {f"input_{n}": a for n, a in enumerate(inputs)} | {
        f"output_{n}": a for n, a in enumerate(outputs)
    }
    np.savez(folder / f"{name}.npz", **arrays)


def noise_for(given):
    """Open sides become 48, and an open batch 1."""
    shape = [side if isinstance(side, int) else 48 if axis else 1 for axis, side in enumerate(given.shape)]
    return np.random.default_rng(7).random(shape).astype("f2" if "float16" in given.type else "f4")


def answer(folder, name, model):
    """Writes what ONNX Runtime makes of seeded noise."""
    session = onnxruntime.InferenceSession(model)
    inputs = {given.name: noise_for(given) for given in session.get_inputs()}
    save(folder, name, inputs.values(), session.run(None, inputs))


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def is_out_of_reach(case):
    """Whether it has strings, sequences, floats of under 16 bits or bfloat16, or drops values at random."""
    graph = case.model.graph
    if any(end.type.tensor_type.elem_type not in TYPES for end in [*graph.input, *graph.output]):
        return True
    inputs = case.data_sets[0][0]
    return graph.node[0].op_type == "Dropout" and len(inputs) == 3 and bool(inputs[1]) and bool(inputs[2])


def write_case(folder, name, case, fixed_from):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    inputs, outputs = ([as_array(value) for value in values] for values in case.data_sets[0])
    for info, value in list(zip(model.graph.input, inputs, strict=True))[fixed_from:]:
        model.graph.initializer.append(numpy_helper.from_array(value, info.name))
    onnx.save(model, folder / f"{name}.onnx")
    save(folder, name, inputs[:fixed_from], outputs)


def cases(folder, operators):
    with warnings.catch_warnings(action="ignore"):
        from onnx.backend.test.case.node import collect_testcases

        everything = collect_testcases(None)
    for case in everything:
        node, *others = case.model.graph.node
        if others or "expanded" in case.name or node.op_type not in operators:
            continue
        name, count = f"{node.op_type}.{case.name}", len(case.data_sets[0][0])
        if is_out_of_reach(case):
            onnx.save(case.model, folder / f"{name}.refused")
            continue
        fixed_from = FIXED_FROM.get(node.op_type, 1 if node.op_type.startswith("Reduce") else count)
        write_case(folder, name, case, fixed_from)
        # A real model has its weights as constants, which takes other paths.
        if 1 < fixed_from == count:
            write_case(folder, f"{name}.with_weights", case, 1)


def write_erfc(folder):
    """Only Keras has this operator, so ONNX has no case of it."""
    net, values = Net([61]), np.linspace(-3, 3, 61, dtype="f4")
    net.save(folder / "Erfc.own.onnx", net.Erfc("x"))
    save(folder, "Erfc.own", [values], [scipy.special.erfc(values)])


if __name__ == "__main__":
    job, folder, *more = sys.argv[1:]
    if job == "models":
        for path in Path(more[0]).glob("*.onnx"):
            answer(Path(folder), path.stem, path)
    else:
        cases(Path(folder), set(more))
        write_erfc(Path(folder))
