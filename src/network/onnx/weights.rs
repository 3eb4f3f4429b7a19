//! The tensors that a model stores.

use prost::bytes::Bytes;

use super::external::Span;
use super::messages::TensorMessage;
use crate::array::{Array, DType};
use crate::{Error, Result};

/// ONNX's element types, in the order of their numbers, which start at 1.
const ELEMENTS: [(&str, Option<DType>); 16] = [
    ("float", Some(DType::F32)),
    ("uint8", Some(DType::U8)),
    ("int8", Some(DType::I8)),
    ("uint16", Some(DType::U16)),
    ("int16", Some(DType::I16)),
    ("int32", Some(DType::I32)),
    ("int64", Some(DType::I64)),
    ("string", None),
    ("bool", Some(DType::Bool)),
    ("float16", Some(DType::F16)),
    ("double", Some(DType::F64)),
    ("uint32", Some(DType::U32)),
    ("uint64", Some(DType::U64)),
    ("complex64", None),
    ("complex128", None),
    ("bfloat16", None),
];

/// The type that has this number in ONNX, if our engine has it.
pub(in crate::network) fn dtype_of(element: i64) -> Result<DType> {
    let known = usize::try_from(element).ok().and_then(|number| ELEMENTS.get(number.checked_sub(1)?));
    known.and_then(|(_, dtype)| *dtype).ok_or_else(|| {
        let name = known.map_or(format!("type {element}"), |(name, _)| name.to_string());
        Error::of_type(format!("tensors of {name} are not supported"))
    })
}

/// A stored tensor, whose values are as many as its shape needs.
pub(in crate::network) struct Weights {
    shape: Vec<usize>,
    element: i32,
    values: Values,
}

/// The elements in C order, each with its low byte first.
enum Values {
    Inside(Bytes),
    Outside(Span),
}

impl Weights {
    /// `outside` is the part of another file that the message names, if it names one.
    pub(super) fn new(message: TensorMessage, outside: Option<Span>) -> Result<Self, String> {
        let shape: Option<Vec<usize>> = message.shape.iter().map(|&length| length.try_into().ok()).collect();
        let shape = shape.ok_or("has a negative length")?;
        let dtype = dtype_of(message.element.into()).ok();
        let needed = dtype.map(|dtype| crate::array::byte_size(&shape, dtype).ok_or("is too large to hold"));
        let needed = needed.transpose()?.map(|bytes| bytes as u64);
        let values = match (outside, &message.raw) {
            (Some(span), _) => Values::Outside(span.cut_to(needed)),
            (None, Some(raw)) => Values::Inside(raw.clone()),
            (None, None) => Values::Inside(listed_bytes(&message, dtype).into()),
        };
        let weights = Self { shape, element: message.element, values };
        match needed.filter(|needed| *needed != weights.bytes()) {
            Some(needed) => Err(format!("has {} bytes where its shape needs {needed}", weights.bytes())),
            None => Ok(weights),
        }
    }

    pub fn bytes(&self) -> u64 {
        match &self.values {
            Values::Inside(bytes) => bytes.len() as u64,
            Values::Outside(span) => span.length,
        }
    }

    /// Whether its values are in another file, and of a type that [`Weights::to_array`] reads.
    pub fn is_read_from_outside(&self) -> bool {
        matches!(self.values, Values::Outside(_)) && dtype_of(self.element.into()).is_ok()
    }

    /// Reads the values into host memory.
    pub fn to_array(&self) -> Result<Array> {
        let dtype = dtype_of(self.element.into())?;
        let length = self.bytes() as usize;
        let mut words: Vec<u64> = bytemuck::try_zeroed_vec(length.div_ceil(8))
            .map_err(|()| Error::too_large(format!("there is no memory for {length} bytes of weights")))?;
        let bytes = &mut bytemuck::cast_slice_mut(&mut words)[..length];
        match &self.values {
            Values::Inside(stored) => bytes.copy_from_slice(stored),
            Values::Outside(span) => span.read(bytes)?,
        }
        if dtype == DType::Bool {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(Array::on_host(words, &self.shape, dtype))
    }
}

/// The bytes of values that a message lists one by one.
fn listed_bytes(message: &TensorMessage, dtype: Option<DType>) -> Vec<u8> {
    let Some(dtype) = dtype else { return Vec::new() };
    let low = |bits: u64| bits.to_le_bytes().into_iter().take(dtype.size());
    match dtype {
        DType::F32 => message.floats.iter().flat_map(|value| value.to_le_bytes()).collect(),
        DType::F64 => message.doubles.iter().flat_map(|value| value.to_le_bytes()).collect(),
        DType::I64 => message.signed.iter().flat_map(|value| value.to_le_bytes()).collect(),
        DType::U32 | DType::U64 => message.unsigned.iter().copied().flat_map(low).collect(),
        _ => message.narrow.iter().flat_map(|&value| low(value as u64)).collect(),
    }
}
