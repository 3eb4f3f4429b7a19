//! The engine `cpu`, which is ONNX Runtime.

mod library;

pub use library::{runtime_library, suggest_runtime};
use ort::logging::LogLevel;
use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, Tensor, TensorElementType};
use parking_lot::Mutex;

use super::Model;
use super::onnx::{printable, shown};
use crate::{Array, DType, Error, Result, f16};

/// A model that ONNX Runtime has loaded.
pub(super) struct Runner {
    model: Model,
    session: Mutex<Session>,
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
    pub fn new(model: &Model) -> Result<Self> {
        let builder = Session::builder(&library::library()?.environment).map_err(failure)?;
        let mut builder = builder.with_log_level(LogLevel::Fatal).map_err(failure)?;
        let session = match model.bytes() {
            Some(bytes) => builder.commit_from_memory(bytes),
            None => builder.commit_from_file(model.path()),
        };
        Ok(Self { model: model.clone(), session: Mutex::new(session.map_err(failure)?) })
    }

    /// Runs the model on one array for each of its inputs, and waits for the results.
    pub fn run(&self, inputs: &[Array]) -> Result<Vec<Array>> {
        let mut named = Vec::new();
        for (info, array) in self.model.inputs().iter().zip(inputs) {
            named.push((info.name(), SessionInputValue::from(to_value(array)?)));
        }
        let mut session = self.session.lock();
        let results = session.run(named).map_err(failure)?;
        let array =
            |name: &str| to_array(name, results.get(name).ok_or_else(|| failure("an output is missing"))?);
        self.model.outputs().iter().map(|info| array(info.name())).collect()
    }
}
