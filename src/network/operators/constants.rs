//! Operators whose results depend on no frame's values.

use super::Rule::One;
use super::operation::lengths;
use super::{Operation, Rules, widened};
use crate::array::{self as np, Array, DType};
use crate::network::onnx::Attribute;
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("Constant", One(constant)),
    ("ConstantOfShape", One(filled)),
    ("Range", One(range)),
    ("Shape", One(shape)),
    ("Size", One(|op| Array::scalar(op.input(0)?.size(), DType::I64))),
];

fn constant(operation: &Operation) -> Result<Array> {
    let names = ["value", "value_float", "value_floats", "value_int", "value_ints"];
    match names.into_iter().find_map(|name| operation.attribute(name)) {
        Some(Attribute::Tensor(weights)) => widened(weights.to_array()?),
        Some(Attribute::Float(value)) => Array::scalar(*value, DType::F32),
        Some(Attribute::Integer(value)) => Array::scalar(*value, DType::I64),
        Some(Attribute::Floats(values)) => Ok(values.clone().into()),
        Some(Attribute::Integers(values)) => Ok(values.clone().into()),
        _ => Err(Error::of_type("only dense tensors of numbers are supported")),
    }
}

fn filled(operation: &Operation) -> Result<Array> {
    let value = if operation.attribute("value").is_some() {
        constant(operation)?
    } else {
        Array::scalar(0, DType::F32)?
    };
    let shape = lengths(&operation.required("input", operation.fixed_integers(0)?)?)?;
    np::full(&shape, value.number()?, value.dtype())
}

fn range(operation: &Operation) -> Result<Array> {
    let number = |position: usize| operation.required("a bound", operation.fixed_number(position)?);
    np::arange(number(0)?, number(1)?, number(2)?, operation.input(0)?.dtype())
}

fn shape(operation: &Operation) -> Result<Array> {
    let shape = operation.input(0)?.shape();
    let axes = shape.len() as i64;
    let clipped = |axis: i64| (if axis < 0 { axis + axes } else { axis }).clamp(0, axes) as usize;
    let start = clipped(operation.integer("start")?.unwrap_or(0));
    let end = clipped(operation.integer("end")?.unwrap_or(axes)).max(start);
    Array::from_numbers(shape[start..end].iter().copied(), &[end - start], DType::I64)
}
