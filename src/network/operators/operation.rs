//! One node of a model, with its inputs and checked access to its attributes.

use std::cell::Cell;

use crate::array::{Array, Number};
use crate::network::onnx::{Attribute, Graph, Node, shown};
use crate::{Error, Result};

/// The most numbers in a shape, a list of axes or the like.
const MAX_LISTED: usize = 1 << 16;

pub(in crate::network) struct Operation<'a> {
    node: &'a Node,
    pub(super) opset: i64,
    inputs: Vec<Option<Array>>,
    /// For each attribute, whether the operator has asked for it.
    was_read: Vec<Cell<bool>>,
}

/// Counts a negative axis from the end.
pub(super) fn axis_among(axis: i64, axes: usize) -> Result<usize> {
    let resolved = usize::try_from(if axis < 0 { axis + axes as i64 } else { axis }).ok();
    resolved
        .filter(|resolved| *resolved < axes)
        .ok_or_else(|| Error::index(format!("there is no axis {axis} among {axes}")))
}

pub(super) fn lengths(numbers: &[i64]) -> Result<Vec<usize>> {
    let all = numbers.iter().map(|&number| usize::try_from(number).ok()).collect::<Option<_>>();
    all.ok_or_else(|| Error::shape("a length is negative"))
}

impl<'a> Operation<'a> {
    pub fn new(node: &'a Node, opset: i64, inputs: Vec<Option<Array>>) -> Self {
        Self { node, opset, inputs, was_read: vec![Cell::new(false); node.attributes.len()] }
    }

    /// The same node with other inputs. Its attributes are checked by the caller.
    pub(super) fn with_inputs<T>(&self, inputs: Vec<Option<Array>>, lower: impl FnOnce(&Self) -> T) -> T {
        let other = Self::new(self.node, self.opset, inputs);
        let result = lower(&other);
        self.was_read.iter().zip(&other.was_read).for_each(|(own, other)| own.set(own.get() || other.get()));
        result
    }

    pub(super) fn operator(&self) -> &'a str {
        &self.node.operator
    }

    pub(super) fn outputs(&self) -> usize {
        self.node.outputs.len()
    }

    pub(super) fn inputs(&self) -> &[Option<Array>] {
        &self.inputs
    }

    pub(super) fn optional(&self, position: usize) -> Option<&Array> {
        self.inputs.get(position)?.as_ref()
    }

    pub(super) fn input(&self, position: usize) -> Result<&Array> {
        self.optional(position).ok_or_else(|| Error::invalid(format!("input {position} is missing")))
    }

    /// The values of an input that decides a shape, and so must be known before the first frame.
    pub(super) fn fixed<T>(&self, position: usize, convert: impl Fn(Number) -> T) -> Result<Option<Vec<T>>> {
        match self.optional(position) {
            Some(array) if array.is_traced() => Err(Error::invalid(format!(
                "input {position} depends on the frame's values, but our engine must know it beforehand"
            ))),
            Some(array) if array.size() > MAX_LISTED => {
                Err(Error::too_large(format!("input {position} has over {MAX_LISTED} numbers")))
            }
            given => given.map(|array| array.numbers(convert)).transpose(),
        }
    }

    pub(super) fn fixed_integers(&self, position: usize) -> Result<Option<Vec<i64>>> {
        self.fixed(position, |number| number.integer() as i64)
    }

    pub(super) fn fixed_number(&self, position: usize) -> Result<Option<Number>> {
        Ok(self.fixed(position, |number| number)?.and_then(|numbers| numbers.first().copied()))
    }

    /// Integers that later versions of an operator take as an input, and earlier ones as an attribute.
    pub(super) fn listed(&self, position: usize, name: &str) -> Result<Option<Vec<i64>>> {
        Ok(self.fixed_integers(position)?.or(self.integers(name)?.map(<[i64]>::to_vec)))
    }

    pub(super) fn required<T>(&self, name: &str, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| Error::invalid(format!("`{name}` is missing")))
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        let position = self.node.attributes.iter().position(|(known, _)| known == name)?;
        self.was_read[position].set(true);
        Some(&self.node.attributes[position].1)
    }

    fn typed<T>(&self, name: &str, value: impl FnOnce(&'a Attribute) -> Option<T>) -> Result<Option<T>> {
        let wrong = || Error::of_type(format!("`{name}` has the wrong type"));
        self.attribute(name).map(|attribute| value(attribute).ok_or_else(wrong)).transpose()
    }

    pub(super) fn integer(&self, name: &str) -> Result<Option<i64>> {
        self.typed(name, |value| if let Attribute::Integer(value) = value { Some(*value) } else { None })
    }

    pub(super) fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.integer(name)?.map_or(default, |value| value != 0))
    }

    pub(super) fn float(&self, name: &str, default: f32) -> Result<f32> {
        let given =
            self.typed(name, |value| if let Attribute::Float(value) = value { Some(*value) } else { None });
        Ok(given?.unwrap_or(default))
    }

    pub(super) fn text(&self, name: &str, default: &'a str) -> Result<&'a str> {
        let given =
            self.typed(name, |value| if let Attribute::Text(text) = value { Some(&**text) } else { None });
        Ok(given?.unwrap_or(default))
    }

    pub(super) fn integers(&self, name: &str) -> Result<Option<&'a [i64]>> {
        self.typed(name, |value| match value {
            Attribute::Integers(all) if all.len() <= MAX_LISTED => Some(&**all),
            _ => None,
        })
    }

    pub(super) fn graph(&self, name: &str) -> Result<&'a Graph> {
        let given =
            self.typed(name, |value| if let Attribute::Graph(graph) = value { Some(graph) } else { None });
        self.required(name, given?)
    }

    /// The attribute `axis`, as one of the first input's.
    pub(super) fn axis(&self, default: i64) -> Result<usize> {
        axis_among(self.integer("axis")?.unwrap_or(default), self.input(0)?.ndim())
    }

    pub(super) fn unknown(&self, name: &str, value: &str) -> Error {
        Error::invalid(format!("`{name}` cannot be `{}`", shown(value)))
    }

    /// Refuses an attribute that the operator never asked for, as a later opset may have added it.
    pub(super) fn check_all_read(&self) -> Result<()> {
        // These only choose a working precision or the rounding of 8-bit floats, or are for training.
        const HARMLESS: [&str; 7] =
            ["stash_type", "softmax_precision", "saturate", "round_mode", "momentum", "seed", "ratio"];
        let mut unread =
            self.node.attributes.iter().zip(&self.was_read).filter(|(_, was_read)| !was_read.get());
        match unread.find(|((name, _), _)| !HARMLESS.contains(&name.as_str())) {
            Some(((name, _), _)) => {
                Err(Error::invalid(format!("the attribute `{}` is not supported", shown(name))))
            }
            None => Ok(()),
        }
    }
}
