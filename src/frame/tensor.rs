//! Numbers in a shape that is no picture's, such as a network's scores.

use std::fmt;

use super::{Image, ImageSpec, Measurements, Value};
use crate::array::{DType, Expression, Number, asarray, byte_size};
use crate::gpu::Storage;
use crate::{Error, Result};

/// The most values of one tensor that are listed as a table.
const MAX_LISTED_VALUES: usize = 1 << 20;

/// The lengths of a tensor's axes, in a form that a spec can copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TensorShape {
    lengths: [u32; Tensor::MAX_AXES],
    axes: u8,
}

impl TensorShape {
    pub fn new(shape: &[usize], dtype: DType) -> Result<Self> {
        if shape.len() > Tensor::MAX_AXES {
            return Err(Error::shape(format!(
                "a tensor cannot have the shape {shape:?}; give it at most {} axes",
                Tensor::MAX_AXES
            )));
        }
        let filled: Vec<usize> = shape.iter().map(|length| *length.max(&1)).collect();
        if byte_size(&filled, dtype).is_none_or(|bytes| u32::try_from(bytes).is_err()) {
            return Err(Error::too_large(format!(
                "a tensor of {dtype} with the shape {shape:?} is over the limit of 4 GiB; make it smaller"
            )));
        }
        let lengths = std::array::from_fn(|axis| shape.get(axis).map_or(0, |length| *length as u32));
        Ok(Self { lengths, axes: shape.len() as u8 })
    }

    pub fn to_vec(self) -> Vec<usize> {
        self.lengths[..self.axes.into()].iter().map(|length| *length as usize).collect()
    }
}

impl fmt::Display for TensorShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths: Vec<String> = self.to_vec().iter().map(usize::to_string).collect();
        write!(f, "({})", lengths.join(", "))
    }
}

/// An array of up to eight axes that is no picture, and so has no place or range.
///
/// It is an image underneath, with the spec of [`ImageSpec::tensor`], so it fuses and stays on the device. It may
/// have no elements, as when a detector finds nothing; kernels cannot read or make such a one.
///
/// ```
/// let scores = cineflow::Tensor::from_array(cineflow::Array::from_iter([0.25f32, 0.75]).reshape(&[1, 2])?)?;
/// assert_eq!(scores.array().shape(), [1, 2]);
/// assert_eq!(scores.spec().to_string(), "a (1, 2) tensor of f32");
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tensor(Image);

crate::image_kind!(Tensor);

impl Tensor {
    /// The most axes that a tensor has.
    pub const MAX_AXES: usize = 8;

    /// Treats an image as a tensor of the shape that [`ImageSpec::shape`] gives.
    pub fn new(image: Image) -> Result<Self> {
        match image.spec() {
            spec if spec.is_tensor() => Ok(Self(image)),
            spec => Ok(Self(image.viewed(ImageSpec::tensor(&spec.shape(), spec.dtype())?))),
        }
    }

    /// A tensor of an array's elements, computed now if they are not yet. `bool` becomes `u8`.
    pub fn from_array(array: impl Into<Expression>) -> Result<Self> {
        let array = asarray(array)?;
        let spec = ImageSpec::tensor(array.shape(), array.dtype())?;
        let storage = match array.size() {
            0 => Storage::on_host(vec![0u64], 0),
            _ => array.packed_storage()?,
        };
        Ok(Self(Image::from_storage(spec, storage)))
    }

    /// Lists the values, with a column for each place along the last axis and a row for each along the others.
    ///
    /// With fewer than two axes, each value has a row of its own. The first column counts the rows.
    pub fn to_table(&self) -> Result<Measurements> {
        let (spec, shape) = (self.spec(), self.spec().shape());
        if spec.pixels().max(spec.width()) > MAX_LISTED_VALUES {
            return Err(Error::too_large(format!(
                "{spec} has over {MAX_LISTED_VALUES} values, which is too many for a table; write it to .npy"
            )));
        }
        let columns: Vec<String> = match shape[..] {
            [] | [_] => vec!["value".into()],
            [.., last] => (0..last).map(|column| format!("value_{column}")).collect(),
        };
        let cells = self.array().numbers(|number| cell(number, spec.dtype()))?;
        let mut table = Measurements::new(["row"].into_iter().chain(columns.iter().map(String::as_str)));
        for (row, values) in cells.chunks(columns.len().max(1)).enumerate() {
            table.push([Value::Number(row as f64)].into_iter().chain(values.iter().cloned()))?;
        }
        Ok(table)
    }
}

fn cell(number: Number, dtype: DType) -> Value {
    match number {
        // A table's numbers would round it.
        Number::Integer(whole) if whole as f64 as i128 != whole => whole.to_string().into(),
        Number::Float(value) if dtype == DType::F32 => Value::decimal(value as f32),
        number => number.real().into(),
    }
}
