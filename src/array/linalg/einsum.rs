//! Einstein's summation, as a sequence of matrix products.

use std::collections::BTreeMap;

use super::matmul::product;
use super::subscripts::{self, Label};
use crate::array::ops::reduce::{Monoid, Reduction};
use crate::array::ops::totals::combined;
use crate::array::view::View;
use crate::array::{Array, DType, Expression, asarray};
use crate::{Error, Result};

/// Choosing the order takes time that grows with the fourth power of this.
const MAX_OPERANDS: usize = 32;

/// An array whose axes have distinct labels.
struct Labeled {
    array: Array,
    labels: Vec<Label>,
}

impl Labeled {
    /// Takes the diagonal of axes with one label, and repeats those of length 1.
    fn new(array: &Array, labels: &[Label], lengths: &BTreeMap<Label, usize>) -> Self {
        let mut strides = BTreeMap::new();
        for (label, (length, stride)) in labels.iter().zip(array.view.axes()) {
            *strides.entry(*label).or_insert(0) += if length == 1 { 0 } else { stride };
        }
        let mut distinct: Vec<Label> = strides.keys().copied().collect();
        distinct.sort_by_key(|label| labels.iter().position(|other| other == label));
        let view =
            View::from_axes(distinct.iter().map(|label| (lengths[label], strides[label])), array.offset());
        Self { array: array.with_view(view), labels: distinct }
    }

    fn in_order(&self, labels: &[Label]) -> Array {
        let axis = |label| self.labels.iter().position(|own| own == label);
        self.array.permuted(&labels.iter().filter_map(axis).collect::<Vec<_>>())
    }

    /// Sums over the axes that are not `needed`.
    fn reduced(self, needed: &[Label]) -> Result<Self> {
        let summed: Vec<isize> = (0..)
            .zip(&self.labels)
            .filter(|(_, label)| !needed.contains(label))
            .map(|(axis, _)| axis)
            .collect();
        if summed.is_empty() {
            return Ok(self);
        }
        let reduction = Reduction::new(&self.array, &summed[..])?;
        let array = combined(&self.array, &reduction, &Monoid::sum(), self.array.dtype())?;
        let labels = self.labels.into_iter().filter(|label| needed.contains(label)).collect();
        Ok(Self { array: array.reshaped(&reduction.result_shape())?, labels })
    }

    /// The product, summed over the shared axes that are not `needed`.
    fn times(&self, other: &Self, needed: &[Label], lengths: &BTreeMap<Label, usize>) -> Result<Self> {
        let (shared, own): (Vec<Label>, Vec<Label>) =
            self.labels.iter().partition(|label| other.labels.contains(label));
        let (batch, summed): (Vec<Label>, Vec<Label>) =
            shared.iter().partition(|label| needed.contains(label));
        let others: Vec<Label> =
            other.labels.iter().filter(|label| !shared.contains(label)).copied().collect();
        let matrices = |operand: &Self, groups: [&[Label]; 3]| {
            let shape = groups.map(|group| group.iter().map(|label| lengths[label]).product());
            operand.in_order(&groups.concat()).reshaped(&shape)
        };
        let array = product(
            &matrices(self, [&batch, &own, &summed])?,
            &matrices(other, [&batch, &summed, &others])?,
        )?;
        let labels = [batch, own, others].concat();
        Ok(Self {
            array: array.reshaped(&labels.iter().map(|label| lengths[label]).collect::<Vec<_>>())?,
            labels,
        })
    }
}

/// Sums of products, written as in NumPy: `"ij,jk->ik"`, `"ii"`, `"...i,...i"`.
///
/// Arrays are multiplied in pairs, each time the pair with the smallest result.
pub fn einsum(subscripts: &str, arrays: impl IntoIterator<Item = impl Into<Expression>>) -> Result<Array> {
    let arrays = arrays.into_iter().map(asarray).collect::<Result<Vec<_>>>()?;
    if arrays.len() > MAX_OPERANDS {
        return Err(Error::shape(format!(
            "`einsum` cannot take {} arrays; give at most {MAX_OPERANDS}",
            arrays.len()
        )));
    }
    let parsed = subscripts::parse(subscripts, &arrays.iter().map(Array::ndim).collect::<Vec<_>>())?;
    // Between arrays a length of 1 is broadcast, but a diagonal's axes must agree.
    for (labels, array) in parsed.inputs.iter().zip(&arrays) {
        let mut own = BTreeMap::new();
        if labels
            .iter()
            .zip(array.shape())
            .any(|(label, length)| *own.entry(label).or_insert(length) != length)
        {
            return Err(Error::shape(format!(
                "in `{subscripts}`, {array:?} has no such diagonal; make its repeated axes agree"
            )));
        }
    }
    let mut lengths = BTreeMap::new();
    for (label, &length) in parsed.inputs.iter().flatten().zip(arrays.iter().flat_map(Array::shape)) {
        let known = lengths.entry(*label).or_insert(length);
        if *known != length && *known != 1 && length != 1 {
            let name = if let Label::Letter(letter) = label { letter.to_string() } else { "...".into() };
            return Err(Error::shape(format!(
                "in `{subscripts}`, `{name}` has the lengths {known} and {length}; make them agree"
            )));
        }
        *known = if length == 1 { *known } else { length };
    }
    let dtype = arrays.iter().map(Array::dtype).fold(DType::Bool, DType::promote);
    let labeled = arrays
        .iter()
        .zip(&parsed.inputs)
        .map(|(array, labels)| Ok(Labeled::new(&array.astype(dtype)?, labels, &lengths)));
    let mut operands = labeled.collect::<Result<Vec<_>>>()?;

    let needed_beside = |operands: &[Labeled], pair: [usize; 2]| {
        let others = operands.iter().enumerate().filter(|(number, _)| !pair.contains(number));
        others.flat_map(|(_, operand)| &operand.labels).chain(&parsed.output).copied().collect::<Vec<_>>()
    };
    let result_size = |operands: &[Labeled], pair: [usize; 2]| {
        let needed = needed_beside(operands, pair);
        let is_kept = |label: &Label| {
            needed.contains(label) && pair.iter().any(|&number| operands[number].labels.contains(label))
        };
        lengths
            .iter()
            .filter(|(label, _)| is_kept(label))
            .fold(1usize, |size, (_, &length)| size.saturating_mul(length))
    };
    let pairs = |count: usize| (0..count).flat_map(|second| (0..second).map(move |first| [first, second]));
    while let Some(pair) = pairs(operands.len()).min_by_key(|&pair| result_size(&operands, pair)) {
        let needed = needed_beside(&operands, pair);
        let (second, first) = (operands.remove(pair[1]), operands.remove(pair[0]));
        let first = first.reduced(&[&needed[..], &second.labels].concat())?;
        let second = second.reduced(&[&needed[..], &first.labels].concat())?;
        operands.push(first.times(&second, &needed, &lengths)?);
    }
    operands.swap_remove(0).reduced(&parsed.output)?.in_order(&parsed.output).started()
}
