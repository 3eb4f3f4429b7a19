//! Frames on their way to and from Python.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use cineflow::frame::Waveform;
use cineflow::{
    Acquisition, BeamData, ChannelData, Error, Frame, Labels, Measurements, Result, Tensor, Value,
    VectorField, bindings,
};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::array::Dense;
use crate::errors::raised;
use crate::interpreter::working;
use crate::mesh::Mesh;
use crate::spec::Spec;

pub const MEASUREMENTS: &str = "Measurements";
pub const MESH: &str = "Mesh";
pub const TENSOR: &str = "Tensor";
pub const WAVEFORM: &str = "Waveform";

#[pyclass(frozen, from_py_object, module = "cineflow._core")]
#[derive(Clone)]
pub struct Image(pub cineflow::Image);

#[pymethods]
impl Image {
    /// Makes an image, which has three axes as a volume if `like` is one.
    #[new]
    fn new(py: Python, array: &Dense, like: Option<Spec>) -> PyResult<Self> {
        let array = array.value()?;
        working(py, || bindings::image_like(&array, like.as_ref().map(|like| &like.0)).map(Self))
    }

    /// Makes a tensor, which keeps the array's shape.
    #[staticmethod]
    fn tensor(py: Python, array: &Dense) -> PyResult<Self> {
        let array = array.value()?;
        working(py, || Tensor::from_array(&array).map(|tensor| Self((*tensor).clone())))
    }

    /// The same pixels with the meaning of `spec`. Their own type and channels stay.
    fn meaning(&self, spec: Spec) -> PyResult<Self> {
        let own = self.0.spec();
        self.0
            .with_spec(spec.0.with_dtype(own.dtype()).with_channels(own.channels()))
            .map(Self)
            .map_err(raised)
    }

    /// The same pixels as channel data, with the acquisition in a file or in JSON.
    fn acquired(&self, py: Python, file: Option<PathBuf>, json: &str) -> PyResult<Self> {
        working(py, || {
            let acquisition = file.map_or_else(|| bindings::acquisition(json), Acquisition::load)?;
            Ok(Self((*ChannelData::new(self.0.clone(), &acquisition)?).clone()))
        })
    }

    #[getter]
    fn spec(&self) -> Spec {
        Spec(*self.0.spec())
    }

    fn array(&self) -> Dense {
        self.0.array().clone().into()
    }

    /// NumPy keeps this as its array's base, and the pixels stay on the host unchanged while this lives.
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (address, spec, interface) =
            (working(py, || bindings::host_address(&self.0))?, self.0.spec(), PyDict::new(py));
        // The name's first letter is NumPy's for the kind.
        let typestr = format!("={}{}", &spec.dtype().numpy_name()[..1], spec.dtype().size());
        interface.set_item(intern!(py, "version"), 3)?;
        interface.set_item(intern!(py, "typestr"), typestr)?;
        interface.set_item(intern!(py, "data"), (address, true))?;
        interface.set_item(intern!(py, "shape"), PyTuple::new(py, spec.shape())?)?;
        Ok(interface)
    }
}

/// A parameter's value, or a cell of a table.
#[derive(FromPyObject, IntoPyObject, Clone)]
pub enum Cell {
    Flag(bool),
    Text(String),
    Number(f64),
    List(Vec<Cell>),
}

impl Cell {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Unset => None,
            Value::Bool(flag) => Some(Self::Flag(*flag)),
            Value::Number(number) => Some(Self::Number(*number)),
            Value::List(items) if let Some(items) = items.iter().map(Self::of).collect() => {
                Some(Self::List(items))
            }
            other => Some(Self::Text(other.to_string())),
        }
    }

    pub fn value(cell: Option<Self>) -> Value {
        match cell {
            None => Value::Unset,
            Some(Self::Flag(flag)) => flag.into(),
            Some(Self::Text(text)) => text.into(),
            Some(Self::Number(number)) => number.into(),
            Some(Self::List(items)) => Value::List(items.into_iter().map(Some).map(Self::value).collect()),
        }
    }
}

/// Keys and their values, as Python gives them.
pub type Settings = Vec<(String, Cell)>;

pub fn typed(settings: Settings) -> Vec<(String, Value)> {
    settings.into_iter().map(|(key, value)| (key, Cell::value(Some(value)))).collect()
}

/// An image, a mesh, or a table's columns and rows.
#[derive(FromPyObject)]
pub enum Data {
    Image(Image),
    Mesh(Mesh),
    Table(Vec<String>, Vec<Vec<Option<Cell>>>),
}

impl Data {
    /// The error for data that is not of its output's `kind`.
    fn misfit(&self, kind: &str, wanted: &str) -> Error {
        let given = match self {
            Self::Image(_) => "an array",
            Self::Mesh(_) => "a mesh",
            Self::Table(..) => "a table",
        };
        Error::other(format!("it gave {given} where its output is {kind}; give {wanted}"))
    }

    /// Checks that it can be of this kind. `like` may lend it an acquisition.
    pub fn image(self, kind: &str, like: Option<&Acquisition>) -> Result<cineflow::Image> {
        let Self::Image(Image(image)) = self else {
            return Err(self.misfit(kind, "an array"));
        };
        Ok(match kind {
            "Labels" => (*Labels::new(image)?).clone(),
            "VectorField" => (*VectorField::new(image)?).clone(),
            TENSOR => (*Tensor::new(image)?).clone(),
            "BeamData" => (*BeamData::new(image)?).clone(),
            "ChannelData" => (*channel_data(image, like)?).clone(),
            _ => image,
        })
    }

    pub fn mesh(self) -> Result<cineflow::Mesh> {
        let Self::Mesh(Mesh(mesh)) = self else { return Err(self.misfit(MESH, "a `Mesh`")) };
        Ok(mesh)
    }

    pub fn table(self) -> Result<Measurements> {
        let Self::Table(columns, rows) = self else {
            return Err(self.misfit(MEASUREMENTS, "a dict for each row"));
        };
        let mut table = Measurements::new(columns);
        rows.into_iter().try_for_each(|row| table.push(row.into_iter().map(Cell::value))).map(|()| table)
    }
}

pub fn channel_data(image: cineflow::Image, like: Option<&Acquisition>) -> Result<ChannelData> {
    let missing = || Error::other("channel data needs its acquisition; give `Frame(array, acquisition=…)`");
    let acquisition = image.spec().acquisition().or(like).ok_or_else(missing)?;
    ChannelData::new(image.clone(), acquisition)
}

/// The data, the time in seconds and the metadata that Python sends.
#[derive(FromPyObject)]
pub struct Sent(pub Data, Option<f64>, pub BTreeMap<String, String>);

impl Sent {
    pub fn frame<K>(self, convert: impl FnOnce(Data) -> Result<K>) -> Result<Frame<K>> {
        let metadata = crate::meaning::metadata(self.2);
        let time = self
            .1
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(|_| Error::other("a frame's time must be seconds from 0 on"))?;
        Ok(time.into_iter().fold(Frame::new(convert(self.0)?).with_metadata(metadata), Frame::with_time))
    }
}

/// The data, index, epoch, time and metadata that Python gets.
fn received<'py, K>(frame: &Frame<K>, data: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let (py, stamp) = (data.py(), frame.stamp());
    let time = stamp.known_time().map(|time| time.as_secs_f64());
    (data, stamp.index(), stamp.epoch(), time, frame.metadata().iter().into_py_dict(py)?)
        .into_bound_py_any(py)
}

pub fn received_image<'py>(
    py: Python<'py>,
    frame: &Frame<cineflow::frame::AnyImage>,
) -> PyResult<Bound<'py, PyAny>> {
    received(frame, Image((**frame.data()).clone()).into_bound_py_any(py)?)
}

pub fn received_mesh<'py>(py: Python<'py>, frame: &Frame<cineflow::Mesh>) -> PyResult<Bound<'py, PyAny>> {
    received(frame, Mesh(frame.data().clone()).into_bound_py_any(py)?)
}

pub fn received_table<'py>(py: Python<'py>, frame: &Frame<Measurements>) -> PyResult<Bound<'py, PyAny>> {
    received_rows(py, frame, frame.data())
}

/// A waveform reaches Python as a table with a row for each sample.
pub fn received_waveform<'py>(py: Python<'py>, frame: &Frame<Waveform>) -> PyResult<Bound<'py, PyAny>> {
    received_rows(py, frame, &bindings::samples_table(frame.data()).map_err(raised)?)
}

fn received_rows<'py, K>(
    py: Python<'py>,
    frame: &Frame<K>,
    table: &Measurements,
) -> PyResult<Bound<'py, PyAny>> {
    let rows = table.rows().map(|row| table.columns().iter().zip(row.iter().map(Cell::of)).into_py_dict(py));
    received(frame, PyList::new(py, rows.collect::<PyResult<Vec<_>>>()?)?.into_any())
}
