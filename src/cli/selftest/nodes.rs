//! Runs every built-in node, against the answers that SciPy, scikit-image, OpenCV, PyMUST and ONNX Runtime gave.
//!
//! `tests/suite/hardware/selftest_answers.py` lists the checks, and writes them with their inputs and answers.

use std::io::Cursor;
use std::path::Path;

use serde_json::Value;

use super::Check;
use super::compare::{expect, from_numbers, values};
use crate::array::Number;
use crate::array::files::npz;
use crate::cli::sinks::results;
use crate::frame::AnyImage;
use crate::frame::acquisition_from_json;
use crate::{
    Acquisition, Array, ChannelData, Error, Generate, Gpu, Image, Kind, Measurements, Pipeline, Registry,
    Result,
};

const ANSWERS: &[u8] = include_bytes!("../../../assets/selftest.npz");
/// In a step, this stands for the file of the stored model.
const MODEL: &str = "MODEL";

struct NodeCheck {
    /// The input, with its frames along the first axis.
    input: Array,
    acquisition: Acquisition,
    /// The bytes of a network that has each kind of kernel.
    model: Array,
    steps: Vec<String>,
    /// The columns that count, if the result is a table.
    columns: Vec<String>,
    answer: Array,
    allowed: f64,
}

pub(super) fn checks() -> Result<Vec<Check>> {
    let arrays = npz::read(Cursor::new(ANSWERS), Path::new("selftest.npz"))?;
    let array = |name: &str| {
        arrays.get(name).cloned().ok_or_else(|| Error::invalid(format!("no answer is named `{name}`")))
    };
    let index: Value = serde_json::from_slice(&array("index")?.read_bytes()?).map_err(Error::other)?;
    let acquisition = acquisition_from_json(&index["acquisition"].to_string()).map_err(Error::invalid)?;
    let check = |(number, entry): (usize, &Value)| {
        let texts = |key: &str| serde_json::from_value(entry[key].clone()).map_err(Error::other);
        let check = NodeCheck {
            input: array(entry["input"].as_str().unwrap_or_default())?,
            acquisition: acquisition.clone(),
            model: array("model")?,
            steps: texts("steps")?,
            columns: texts("columns")?,
            answer: array(&format!("answer {number}"))?,
            allowed: entry["allowed"].as_f64().unwrap_or_default(),
        };
        let name = format!("{} on {}", check.steps.join(" "), check.frames()?[0].spec());
        Ok(Check::new(name, move || check.run()))
    };
    let is_built = |(_, entry): &(usize, &Value)| {
        cfg!(feature = "network") || !entry["steps"].to_string().contains(MODEL)
    };
    index["checks"].as_array().into_iter().flatten().enumerate().filter(is_built).map(check).collect()
}

impl NodeCheck {
    /// Gives the input's frames. They are cut apart on the host, so that listing the checks opens no device.
    fn frames(&self) -> Result<Vec<Image>> {
        let (numbers, shape) = (self.input.numbers(|number| number)?, &self.input.shape()[1..]);
        let frame = |numbers: &[Number]| from_numbers(numbers.iter().copied(), shape, self.input.dtype());
        numbers.chunks(shape.iter().product()).map(|numbers| Image::from_array(frame(numbers))).collect()
    }

    fn run(&self) -> Result<()> {
        let (registry, frames) = (Registry::default(), self.frames()?);
        let source = match registry.takes::<ChannelData>(self.steps[0].split(':').next().unwrap_or_default())
        {
            true => playing(
                frames
                    .into_iter()
                    .map(|frame| ChannelData::new(frame, &self.acquisition))
                    .collect::<Result<_>>()?,
            ),
            false => playing(frames),
        };
        let model =
            self.steps.iter().any(|step| step.contains(MODEL)).then(|| self.model_file()).transpose()?;
        let path = model.as_ref().map(|file| file.to_string_lossy()).unwrap_or_default();
        let add = |pipeline: Pipeline, step: &String| pipeline.step(&registry, &step.replace(MODEL, &path));
        let pipeline = self.steps.iter().try_fold(source, add)?;
        let found = if self.columns.is_empty() { self.pixels(pipeline)? } else { self.cells(pipeline)? };
        expect(&found, &values(&self.answer)?, |_| self.allowed)
    }

    fn model_file(&self) -> Result<tempfile::TempPath> {
        let path = tempfile::NamedTempFile::with_suffix(".onnx")?.into_temp_path();
        std::fs::write(&path, &*self.model.read_bytes()?).map_err(Error::writing(&path))?;
        Ok(path)
    }

    fn pixels(&self, pipeline: Pipeline) -> Result<Vec<f64>> {
        let (images, shape) = (results::<AnyImage>(pipeline, &Gpu::current()?)?, &self.answer.shape()[1..]);
        if let Some(other) = images.iter().find(|image| image.array().shape() != shape) {
            return Err(Error::invalid(format!("it gave {}, not the shape {shape:?}", other.spec())));
        }
        Ok(images.iter().map(|image| values(image.array())).collect::<Result<Vec<_>>>()?.concat())
    }

    fn cells(&self, pipeline: Pipeline) -> Result<Vec<f64>> {
        let mut cells = Vec::new();
        for table in results::<Measurements>(pipeline, &Gpu::current()?)? {
            for row in 0..table.rows().len() {
                cells.extend(self.columns.iter().map(|column| table.number(row, column).unwrap_or(f64::NAN)));
            }
        }
        Ok(cells)
    }
}

/// A recording of these frames.
pub(super) fn playing<K: Kind>(frames: Vec<K>) -> Pipeline {
    let length = frames.len() as u64;
    Pipeline::new(Generate::new(move |index| Ok(frames.get(index as usize).cloned())).length(length))
}
