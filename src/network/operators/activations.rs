//! The curves between layers. Each is one short formula, so that it fuses into the kernel before it.

use super::Rule::Elementwise;
use super::{Operation, Rules, single_precision};
use crate::Result;
use crate::array::{self as np, Array, DType, Formula, asarray};

const LEAKY: &str = "select(a, b * a, a < 0)";
const HARD_SIGMOID: &str = "saturate(b * a + c)";
const EXPONENTIAL: &str = "select(b * a, c * expm1_f32(a * d), a < 0)";

pub(super) const RULES: Rules = &[
    (
        "Celu",
        Elementwise(|op| {
            op.float("alpha", 1.0).and_then(|alpha| curve(op, EXPONENTIAL, &[1.0, alpha, 1.0 / alpha]))
        }),
    ),
    ("Clip", Elementwise(clip)),
    ("Elu", Elementwise(|op| curve(op, EXPONENTIAL, &[1.0, op.float("alpha", 1.0)?, 1.0]))),
    ("Erf", Elementwise(|op| curve(op, "erf_f32(a)", &[]))),
    // ONNX has no such operator, but Keras exports its GELU with it.
    ("Erfc", Elementwise(|op| curve(op, "erfc_f32(a)", &[]))),
    ("Gelu", Elementwise(gelu)),
    (
        "HardSigmoid",
        Elementwise(|op| curve(op, HARD_SIGMOID, &[op.float("alpha", 0.2)?, op.float("beta", 0.5)?])),
    ),
    ("HardSwish", Elementwise(|op| curve(op, "a * saturate(a / 6 + 0.5)", &[]))),
    ("LeakyRelu", Elementwise(|op| curve(op, LEAKY, &[op.float("alpha", 0.01)?]))),
    ("Mish", Elementwise(|op| curve(op, "a * tanh_f32(softplus_f32(a))", &[]))),
    (
        "PRelu",
        Elementwise(|op| {
            Formula::on_values(LEAKY)
                .apply(&[&single_precision(op.input(0)?)?, &single_precision(op.input(1)?)?], DType::F32)
        }),
    ),
    ("Relu", Elementwise(relu)),
    ("Selu", Elementwise(selu)),
    ("Sigmoid", Elementwise(|op| curve(op, "sigmoid_f32(a)", &[]))),
    ("Softplus", Elementwise(|op| curve(op, "softplus_f32(a)", &[]))),
    ("Softsign", Elementwise(|op| curve(op, "a / (1 + abs(a))", &[]))),
    ("Swish", Elementwise(|op| curve(op, "a * sigmoid_f32(b * a)", &[op.float("alpha", 1.0)?]))),
    ("ThresholdedRelu", Elementwise(|op| curve(op, "select(0.0, a, a > b)", &[op.float("alpha", 1.0)?]))),
];

/// In the `formula`, `a` is the first input, and the later letters are the `numbers`.
fn curve(operation: &Operation, formula: &str, numbers: &[f32]) -> Result<Array> {
    let numbers = numbers.iter().map(|&number| Array::scalar(number, DType::F32));
    let inputs =
        [single_precision(operation.input(0)?)].into_iter().chain(numbers).collect::<Result<Vec<_>>>()?;
    Formula::on_values(formula).apply(&Vec::from_iter(&inputs), DType::F32)
}

fn relu(operation: &Operation) -> Result<Array> {
    match operation.input(0)? {
        values if values.dtype() == DType::F32 => curve(operation, "select(a, 0.0, a < 0)", &[]),
        values => asarray(np::maximum(values, 0)),
    }
}

fn selu(operation: &Operation) -> Result<Array> {
    let (alpha, gamma) = (operation.float("alpha", 1.673_263_2)?, operation.float("gamma", 1.050_701)?);
    curve(operation, EXPONENTIAL, &[gamma, gamma * alpha, 1.0])
}

fn gelu(operation: &Operation) -> Result<Array> {
    match operation.text("approximate", "none")? {
        "none" => curve(operation, "gelu_f32(a)", &[]),
        // Half of 1 + tanh(x) is the sigmoid of 2x, and the factor is 2√(2/π).
        "tanh" => curve(operation, "a * sigmoid_f32(1.5957691216 * (a + 0.044715 * a * a * a))", &[]),
        other => Err(operation.unknown("approximate", other)),
    }
}

/// Before opset 11, the bounds are attributes.
fn clip(operation: &Operation) -> Result<Array> {
    let mut values = operation.input(0)?.clone();
    if operation.opset < 11 {
        return asarray(np::clip(
            values,
            operation.float("min", f32::MIN)?,
            operation.float("max", f32::MAX)?,
        ));
    }
    if let Some(least) = operation.optional(1) {
        values = asarray(np::maximum(values, least))?;
    }
    operation.optional(2).map_or(Ok(values.clone()), |most| asarray(np::minimum(&values, most)))
}
