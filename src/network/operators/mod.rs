//! ONNX's operators, as array expressions.

mod activations;
mod arithmetic;
mod attention;
mod constants;
mod folding;
mod indexing;
mod movement;
mod normalization;
mod operation;
mod products;
mod reductions;
mod resize;
mod shapes;
mod windows;

pub(super) use operation::Operation;

use super::kernels::Convolution;
use super::onnx::Graph;
use crate::{Array, DType, Error, Result};

/// How an operator is lowered.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// Each element of the result depends on one element of each input, which broadcast.
    Elementwise(fn(&Operation) -> Result<Array>),
    One(fn(&Operation) -> Result<Array>),
    Many(fn(&Operation) -> Result<Vec<Array>>),
    Convolution(fn(&Operation) -> Result<Convolution>),
    If,
}

/// What a node comes to.
pub(super) enum Lowered<'a> {
    Arrays(Vec<Array>),
    Convolution(Box<Convolution>),
    /// The outputs of this graph.
    Branch(&'a Graph),
}

type Rules = &'static [(&'static str, Rule)];

fn rules() -> impl Iterator<Item = &'static (&'static str, Rule)> {
    let themes = [
        activations::RULES,
        arithmetic::RULES,
        attention::RULES,
        constants::RULES,
        indexing::RULES,
        movement::RULES,
        normalization::RULES,
        products::RULES,
        reductions::RULES,
        resize::RULES,
        shapes::RULES,
        windows::RULES,
        &[("If", Rule::If)],
    ];
    themes.into_iter().flatten()
}

/// The ONNX operators that our own engine has, in alphabetical order.
pub fn supported_operators() -> Vec<&'static str> {
    let mut names = Vec::from_iter(rules().map(|(name, _)| *name));
    names.sort_unstable();
    names
}

pub(super) fn find(operator: &str) -> Option<Rule> {
    rules().find(|(name, _)| *name == operator).map(|(_, rule)| *rule)
}

/// Our engine computes with `f32` in place of `f16`.
pub(super) fn widened(array: Array) -> Result<Array> {
    if array.dtype() == DType::F16 { array.astype(DType::F32) } else { Ok(array) }
}

/// Gives the array for a kernel that has only `f32`, unless that would lose digits.
fn single_precision(array: &Array) -> Result<Array> {
    match array.dtype() {
        dtype if dtype.is_wide() => {
            Err(Error::of_type(format!("tensors of {dtype} are not supported there")))
        }
        _ => array.astype(DType::F32),
    }
}

/// `convolution` makes the input at that position, which no other node takes.
pub(super) fn lower<'a>(
    operation: &Operation<'a>,
    convolution: Option<(usize, Convolution)>,
) -> Result<Lowered<'a>> {
    let folded = convolution.map(|(position, made)| folding::into_convolution(operation, position, &made));
    let lowered = match (folded.transpose()?.flatten(), find(operation.operator())) {
        (Some(convolution), _) => Lowered::Convolution(convolution.into()),
        (_, Some(Rule::Elementwise(lower))) => Lowered::Arrays(vec![match folding::on_host(operation)? {
            Some(result) => result,
            None => in_stored_order(operation, lower)?,
        }]),
        (_, Some(Rule::One(lower))) => Lowered::Arrays(vec![lower(operation)?]),
        (_, Some(Rule::Many(lower))) => Lowered::Arrays(lower(operation)?),
        (_, Some(Rule::Convolution(lower))) => Lowered::Convolution(lower(operation)?.into()),
        (_, Some(Rule::If)) => {
            let is_true = operation.required("cond", operation.fixed_number(0)?)?.integer() != 0;
            let branches = [operation.graph("else_branch")?, operation.graph("then_branch")?];
            Lowered::Branch(branches[usize::from(is_true)])
        }
        (_, None) => return Err(Error::invalid("our engine lacks that operator")),
    };
    operation.check_all_read().map(|()| lowered)
}

/// Works on a transposed input in the order of its memory, and transposes the result instead.
///
/// Keras has a `Transpose` before and after each convolution. In this way they cancel, and move nothing.
fn in_stored_order(operation: &Operation, lower: fn(&Operation) -> Result<Array>) -> Result<Array> {
    let given = || operation.inputs().iter().flatten();
    let shape = crate::array::broadcast_shapes(&Vec::from_iter(given().map(Array::shape)))?;
    let Some(lead) = given().find(|array| array.is_traced() && array.shape() == shape) else {
        return lower(operation);
    };
    let mut order = Vec::from_iter(0..shape.len());
    order.sort_by_key(|&axis| std::cmp::Reverse(lead.strides()[axis]));
    if lead.is_whole() || !lead.permuted(&order).is_whole() {
        return lower(operation);
    }
    let turned = |array: &Array| Ok(array.broadcast_to(&shape)?.permuted(&order));
    let inputs = operation.inputs().iter().map(|array| array.as_ref().map(turned).transpose());
    let result = operation.with_inputs(inputs.collect::<Result<_>>()?, lower)?;
    let mut back = Vec::from_iter(0..shape.len());
    back.sort_by_key(|&axis| order[axis]);
    Ok(result.broadcast_to(lead.permuted(&order).shape())?.permuted(&back))
}
