//! The engine `cpu`, which is ONNX Runtime.

mod lanes;
mod library;

use std::time::{Duration, Instant};

pub use library::{runtime_library, suggest_runtime};
use ort::session::SessionInputValue;
use ort::value::{DynValue, Tensor, TensorElementType};

use self::lanes::Lanes;
use super::Model;
use super::onnx::{printable, shown};
use crate::{Array, DType, Error, Result, f16};

/// A model that ONNX Runtime has loaded.
pub(super) struct Runner {
    model: Model,
    lanes: Lanes,
}

/// Defines the conversions between arrays and ONNX Runtime's values, for each type that both have.
macro_rules! conversions {
    ($($dtype:ident, $element:ident, $rust:ty;)+) => {
        fn to_value(array: &Array) -> Result<DynValue> {
            match array.dtype() {
                $(DType::$dtype => {
                    let tensor = Tensor::from_array((array.shape().to_vec(), array.read::<$rust>()?.to_vec()));
                    Ok(tensor.map_err(failure)?.into_dyn())
                })+
                other => Err(Error::of_type(format!("ONNX Runtime takes no tensors of {other}"))),
            }
        }

        fn to_array(name: &str, value: &DynValue) -> Result<Array> {
            match value.dtype().tensor_type() {
                $(Some(TensorElementType::$element) => {
                    let (shape, values) = value.try_extract_tensor::<$rust>().map_err(failure)?;
                    Array::from_vec(values.to_vec(), &Vec::from_iter(shape.iter().map(|&length| length as usize)))
                })+
                _ => Err(Error::of_type(format!(
                    "its output `{}` is no tensor of numbers; export the model without it",
                    shown(name)
                ))),
            }
        }
    };
}

conversions! {
    Bool, Bool, bool;
    U8, Uint8, u8;
    I8, Int8, i8;
    U16, Uint16, u16;
    I16, Int16, i16;
    U32, Uint32, u32;
    I32, Int32, i32;
    U64, Uint64, u64;
    I64, Int64, i64;
    F16, Float16, f16;
    F32, Float32, f32;
    F64, Float64, f64;
}

fn failure(error: impl ToString) -> Error {
    Error::invalid(format!(
        "ONNX Runtime says: {}",
        printable(error.to_string().trim_end_matches(['\n', ' ', '.']))
    ))
}

impl Runner {
    /// Loads the model for inputs like these. It also gives the results for them, which show their shapes.
    pub fn new(model: &Model, inputs: &[Array]) -> Result<(Self, Vec<Array>)> {
        let mut runner = Self { model: model.clone(), lanes: Lanes::new(model, 1)? };
        let (results, time) = runner.timed(inputs)?;
        // A first run is slower than the rest, but not by so much that a slow model is worth another.
        let is_worth_timing = Lanes::suited_to(model, time / 20) > 1;
        let later = (0..3).filter(|_| is_worth_timing).filter_map(|_| Some(runner.timed(inputs).ok()?.1));
        match Lanes::suited_to(model, later.fold(time, Duration::min)) {
            1 => {}
            count => runner.lanes = Lanes::new(model, count)?,
        }
        Ok((runner, results))
    }

    fn timed(&self, inputs: &[Array]) -> Result<(Vec<Array>, Duration)> {
        let start = Instant::now();
        self.run(inputs).map(|results| (results, start.elapsed()))
    }

    /// How many frames it can run at once.
    pub fn lanes(&self) -> usize {
        self.lanes.count
    }

    /// Runs the model on one array for each of its inputs, and waits for the results.
    pub fn run(&self, inputs: &[Array]) -> Result<Vec<Array>> {
        let mut named = Vec::new();
        for (info, array) in self.model.inputs().iter().zip(inputs) {
            named.push((info.name(), SessionInputValue::from(to_value(array)?)));
        }
        self.lanes.with_session(|session| {
            let results = session.run(named).map_err(failure)?;
            let array = |name: &str| {
                to_array(name, results.get(name).ok_or_else(|| failure("an output is missing"))?)
            };
            self.model.outputs().iter().map(|info| array(info.name())).collect()
        })
    }
}
