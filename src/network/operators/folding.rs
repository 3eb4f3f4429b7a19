//! Work that is done before the first frame: small sums on the host, and factors that go into a convolution's weights.

use super::{Operation, normalization};
use crate::array::{self as np, Array, DType, Number, broadcast_shapes};
use crate::network::kernels::Convolution;
use crate::{Error, Result};

/// Larger tensors are weights and not shapes, so they are left to the device.
const MAX_HOST_ELEMENTS: usize = 256;

/// Gives the convolution that also does the node's work, if that is only a fixed factor and offset for each channel.
pub(super) fn into_convolution(
    operation: &Operation,
    position: usize,
    convolution: &Convolution,
) -> Result<Option<Convolution>> {
    let mut others = operation.inputs().iter().enumerate().filter(|(other, _)| *other != position);
    if others
        .any(|(_, other)| other.as_ref().is_none_or(|other| other.is_traced() || other.dtype() != DType::F32))
    {
        return Ok(None);
    }
    let channels = convolution.bias.size();
    let mut of_channels = vec![1; convolution.shape().len()];
    of_channels[1] = channels;
    let other = operation
        .optional(usize::from(position == 0))
        .and_then(|other| other.broadcast_to(&of_channels).ok());
    let (factor, offset) = match (operation.operator(), other) {
        ("BatchNormalization", _) if position == 0 && !normalization::is_training(operation)? => {
            normalization::factor_and_offset(operation, operation.input(3)?, operation.input(4)?)?
        }
        ("Add", Some(offset)) => (np::ones(&[channels], DType::F32)?, offset),
        ("Mul", Some(factor)) => (factor, np::zeros(&[channels], DType::F32)?),
        _ => return Ok(None),
    };
    convolution.rescaled(&factor, &offset).map(Some)
}

/// Does the arithmetic of shapes on the host, where it is exact and needs no 64-bit integers of the device.
pub(super) fn on_host(operation: &Operation) -> Result<Option<Array>> {
    let [Some(a), Some(b)] = operation.inputs() else { return Ok(None) };
    let shape = broadcast_shapes(&[a.shape(), b.shape()])?;
    let is_small = np::checked_size(&shape)? <= MAX_HOST_ELEMENTS;
    let is_of_shapes = a.dtype() == b.dtype() && [DType::I64, DType::F32, DType::F64].contains(&a.dtype());
    if a.is_traced() || b.is_traced() || !is_small || !is_of_shapes {
        return Ok(None);
    }
    type Rule<T> = fn(T, T) -> Option<Number>;
    let (of_integers, of_floats): (Rule<i128>, Rule<f64>) = match operation.operator() {
        "Add" => (|a, b| Some(Number::Integer(a + b)), |a, b| Some((a + b).into())),
        "Sub" => (|a, b| Some(Number::Integer(a - b)), |a, b| Some((a - b).into())),
        "Mul" => (|a, b| Some(Number::Integer(a * b)), |a, b| Some((a * b).into())),
        "Div" => (|a, b| a.checked_div(b).map(Number::Integer), |a, b| Some((a / b).into())),
        "Equal" => (|a, b| Some((a == b).into()), |a, b| Some((a == b).into())),
        _ => return Ok(None),
    };
    let numbers = |array: &Array| array.broadcast_to(&shape)?.numbers(|number| number);
    let results = numbers(a)?.into_iter().zip(numbers(b)?).map(|pair| match pair {
        (Number::Integer(a), Number::Integer(b)) => of_integers(a, b),
        (a, b) => of_floats(a.real(), b.real()),
    });
    let results = results.collect::<Option<Vec<_>>>().ok_or_else(|| Error::numerical("it divides by 0"))?;
    let dtype = if operation.operator() == "Equal" { DType::Bool } else { a.dtype() };
    Array::from_numbers(results, &shape, dtype).map(Some)
}
