//! Element-wise arithmetic, comparisons and conversions.

use super::Rule::{Elementwise, One};
use super::{Operation, Rules, widened};
use crate::Result;
use crate::array::{self as np, Array, DType, Expression, asarray};
use crate::network::onnx::dtype_of;

macro_rules! unary {
    ($function:path) => {
        Elementwise(|operation| asarray($function(operation.input(0)?)))
    };
}

macro_rules! binary {
    ($function:path) => {
        Elementwise(|operation| asarray($function(operation.input(0)?, operation.input(1)?)))
    };
}

pub(super) const RULES: Rules = &[
    ("Abs", unary!(np::abs)),
    ("Acos", unary!(np::acos)),
    ("Acosh", unary!(np::acosh)),
    ("Asin", unary!(np::asin)),
    ("Asinh", unary!(np::asinh)),
    ("Atan", unary!(np::atan)),
    ("Atanh", unary!(np::atanh)),
    ("Ceil", unary!(np::ceil)),
    ("Cos", unary!(np::cos)),
    ("Cosh", unary!(np::cosh)),
    ("Exp", unary!(np::exp)),
    ("Expm1", unary!(np::expm1)),
    ("Floor", unary!(np::floor)),
    ("IsNaN", unary!(np::isnan)),
    ("Log", unary!(np::log)),
    ("Log1p", unary!(np::log1p)),
    ("Neg", unary!(np::negative)),
    ("Not", unary!(np::logical_not)),
    ("Round", unary!(np::round)),
    ("Sign", unary!(np::sign)),
    ("Sin", unary!(np::sin)),
    ("Sinh", unary!(np::sinh)),
    ("Sqrt", unary!(np::sqrt)),
    ("Tan", unary!(np::tan)),
    ("Tanh", unary!(np::tanh)),
    ("Add", binary!(np::add)),
    ("And", binary!(np::logical_and)),
    ("Equal", binary!(np::equal)),
    ("Greater", binary!(np::greater)),
    ("GreaterOrEqual", binary!(np::greater_equal)),
    ("Less", binary!(np::less)),
    ("LessOrEqual", binary!(np::less_equal)),
    ("Mul", binary!(np::multiply)),
    ("Or", binary!(np::logical_or)),
    ("Sub", binary!(np::subtract)),
    ("Xor", binary!(np::logical_xor)),
    ("Cast", Elementwise(|op| converted(op.input(0)?, dtype_of(op.required("to", op.integer("to")?)?)?))),
    ("CastLike", One(|op| converted(op.input(0)?, op.input(1)?.dtype()))),
    ("Div", Elementwise(divide)),
    ("IsInf", Elementwise(is_infinite)),
    ("Max", Elementwise(|op| combined(op, |a, b| np::maximum(a, b)))),
    ("Mean", Elementwise(|op| asarray(combined(op, |a, b| a + b)? / op.inputs().len()))),
    ("Min", Elementwise(|op| combined(op, |a, b| np::minimum(a, b)))),
    ("Mod", Elementwise(modulo)),
    ("Pow", Elementwise(power)),
    ("Reciprocal", Elementwise(|op| asarray(np::divide(1, op.input(0)?)))),
    ("Sum", Elementwise(|op| combined(op, |a, b| a + b))),
    ("Where", Elementwise(|op| asarray(np::where_(op.input(0)?, op.input(1)?, op.input(2)?)))),
];

fn converted(array: &Array, dtype: DType) -> Result<Array> {
    widened(array.astype(dtype)?)
}

fn combined(operation: &Operation, combine: fn(&Array, &Array) -> Expression) -> Result<Array> {
    let mut later = operation.inputs().iter().skip(1).flatten();
    later.try_fold(operation.input(0)?.clone(), |so_far, next| asarray(combine(&so_far, next)))
}

fn divide(operation: &Operation) -> Result<Array> {
    let (a, b) = (operation.input(0)?, operation.input(1)?);
    // ONNX cuts the quotient of integers toward zero, where NumPy rounds it down.
    asarray(if a.dtype().is_integer() { np::floor_divide(a - np::fmod(a, b), b) } else { a / b })
}

fn modulo(operation: &Operation) -> Result<Array> {
    let (a, b) = (operation.input(0)?, operation.input(1)?);
    asarray(if operation.flag("fmod", false)? { np::fmod(a, b) } else { np::remainder(a, b) })
}

/// The result has the type of the base.
fn power(operation: &Operation) -> Result<Array> {
    let (base, exponent) = (operation.input(0)?, operation.input(1)?);
    let is_one_number = !exponent.is_traced() && exponent.size() == 1 && exponent.ndim() <= base.ndim();
    let result = match base.dtype().is_float() {
        // A square or a root then takes one instruction.
        true if is_one_number => np::pow(base, exponent.number()?.real()),
        true => np::pow(base, exponent.astype(base.dtype())),
        false => np::pow(base, exponent),
    };
    asarray(result.astype(base.dtype()))
}

fn is_infinite(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let (negative, positive) =
        (operation.flag("detect_negative", true)?, operation.flag("detect_positive", true)?);
    asarray(np::isinf(values) & np::where_(np::signbit(values), negative, positive))
}
