//! Matrix products.

use super::Rule::One;
use super::{Operation, Rules};
use crate::Result;
use crate::array::{self as np, Array, asarray};

pub(super) const RULES: Rules = &[
    (
        "Einsum",
        One(|op| {
            np::einsum(op.text("equation", "")?, op.inputs().iter().flatten())?.astype(op.input(0)?.dtype())
        }),
    ),
    ("Gemm", One(general_product)),
    ("MatMul", One(|op| np::matmul(op.input(0)?, op.input(1)?))),
];

fn general_product(operation: &Operation) -> Result<Array> {
    let factor = |position: usize, flag: &str| {
        let matrix = operation.input(position)?;
        if operation.flag(flag, false)? && matrix.ndim() > 1 {
            matrix.swapaxes(-1, -2)
        } else {
            Ok(matrix.clone())
        }
    };
    let times =
        |values: Array, factor: f32| if factor == 1.0 { Ok(values) } else { asarray(values * factor) };
    let product =
        times(np::matmul(factor(0, "transA")?, factor(1, "transB")?)?, operation.float("alpha", 1.0)?)?;
    let beta = operation.float("beta", 1.0)?;
    let result = match operation.optional(2).filter(|_| beta != 0.0) {
        Some(bias) => asarray(product + times(bias.clone(), beta))?,
        None => product,
    };
    result.astype(operation.input(0)?.dtype())
}
