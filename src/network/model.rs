//! A model that has been read and checked, and what it says of itself.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use prost::bytes::Bytes;

use super::onnx::{self, Contents, shown};
use super::operators;
use crate::array::routine::Outline;
use crate::{DType, Error, Result};

/// Protobuf allows a message no more, so larger models keep their weights in other files.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// The first bytes of files that users take for a model, with what to do about each.
const LOOK_ALIKES: [(&[u8], &str); 3] = [
    (
        b"PK\x03\x04",
        "it is an archive, as PyTorch and Keras save them; export the model with `torch.onnx.export` or `model.export(format=\"onnx\")`",
    ),
    (b"\x89HDF", "it is HDF5, as Keras saves it; export the model with `model.export(format=\"onnx\")`"),
    (b"version https://git-lfs", "it is only Git LFS's pointer to the model; fetch that with `git lfs pull`"),
];

/// One of a model's inputs or outputs, as the model declares it.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorInfo {
    pub(super) name: String,
    pub(super) dtype: Option<DType>,
    pub(super) shape: Option<Vec<Option<usize>>>,
}

impl TensorInfo {
    /// Its name in the model.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of its elements, unless that is not given or is none of ours.
    pub fn dtype(&self) -> Option<DType> {
        self.dtype
    }

    /// The length of each axis, if the model gives the axes. A length that may vary is `None`.
    pub fn shape(&self) -> Option<&[Option<usize>]> {
        self.shape.as_deref()
    }

    pub(super) fn admits(&self, given: &Outline) -> bool {
        let fits = |shape: &[Option<usize>]| {
            shape.len() == given.shape.len()
                && shape.iter().zip(&given.shape).all(|(fixed, length)| fixed.is_none_or(|at| at == *length))
        };
        self.dtype == Some(given.dtype) && self.shape().is_none_or(fits)
    }
}

/// It reads as `` `image` (1x1x?x? f32) ``.
impl fmt::Display for TensorInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = |length: &Option<usize>| length.map_or("?".into(), |length| length.to_string());
        let shape = match self.shape() {
            None => "any shape of".into(),
            Some([]) => "one".into(),
            Some(shape) => Vec::from_iter(shape.iter().map(length)).join("x"),
        };
        let dtype = self.dtype.map_or("an unsupported type".into(), |dtype| dtype.to_string());
        write!(f, "`{}` ({shape} {dtype})", shown(&self.name))
    }
}

/// An ONNX model. A clone is cheap.
#[derive(Clone)]
pub struct Model(Arc<Loaded>);

struct Loaded {
    path: PathBuf,
    /// The model's bytes, if it came from no file.
    bytes: Option<Bytes>,
    contents: Contents,
}

impl Model {
    /// Reads a model and checks it, with the files that hold its external data.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let facts = path.metadata().map_err(Error::reading(path))?;
        if !facts.is_file() {
            return Err(Error::file(path, "it is no ordinary file; name the model's `.onnx` file"));
        }
        if facts.len() > MAX_FILE_BYTES {
            return Err(Error::file(
                path,
                "it has over 2 GiB, which no ONNX file can; export the model with external data",
            ));
        }
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
        read.map_err(Error::reading(path))?;
        Self::decode(path, bytes.into(), true)
    }

    /// Reads a model that has no external data. Messages call it by `name`.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::decode(Path::new(name), bytes.into().into(), false)
    }

    fn decode(path: &Path, bytes: Bytes, is_file: bool) -> Result<Self> {
        if let Some((_, mend)) = LOOK_ALIKES.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Err(Error::file(path, *mend));
        }
        let contents = onnx::read(bytes.clone(), is_file.then_some(path));
        let contents = contents.map_err(|problem| Error::file(path, problem))?;
        Ok(Self(Arc::new(Loaded { path: path.into(), bytes: (!is_file).then_some(bytes), contents })))
    }

    /// Its file, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The files that hold its external data.
    pub fn external_files(&self) -> &[PathBuf] {
        &self.0.contents.external_files
    }

    /// What it takes.
    pub fn inputs(&self) -> &[TensorInfo] {
        &self.graph().inputs
    }

    /// What it gives. There is at least one.
    pub fn outputs(&self) -> &[TensorInfo] {
        &self.graph().outputs
    }

    /// The place of the output of this name among [`Model::outputs`].
    pub fn output_index(&self, name: &str) -> Result<usize> {
        self.outputs().iter().position(|output| output.name == name).ok_or_else(|| {
            let known = Vec::from_iter(self.outputs().iter().map(|output| shown(&output.name)));
            Error::unknown("output of the model", name, known.iter().map(String::as_str))
        })
    }

    /// The version of ONNX's operators that it uses.
    pub fn opset(&self) -> i64 {
        self.0.contents.opset
    }

    /// The size of all its weights.
    pub fn weight_bytes(&self) -> u64 {
        self.0.contents.weight_bytes
    }

    /// The operators that it uses, in alphabetical order.
    pub fn operators(&self) -> Vec<&str> {
        let nodes = self.graph().all_nodes();
        Vec::from_iter(BTreeSet::from_iter(nodes.into_iter().map(|node| node.operator.as_str())))
    }

    /// Those of its operators that our own engine lacks.
    pub fn unsupported_operators(&self) -> Vec<&str> {
        self.operators().into_iter().filter(|name| operators::find(name).is_none()).collect()
    }

    /// Whether a softmax or a sigmoid makes this output, so that its scores are from 0 to 1.
    pub fn gives_probabilities(&self, output: &TensorInfo) -> bool {
        matches!(self.maker_of(output), Some("Softmax" | "Sigmoid" | "HardSigmoid"))
    }

    /// Whether an `ArgMax` or an `ArgMin` makes this output, so that its values are the numbers of classes.
    pub fn gives_classes(&self, output: &TensorInfo) -> bool {
        matches!(self.maker_of(output), Some("ArgMax" | "ArgMin"))
    }

    /// The last operator that does more to an output's values than move them.
    fn maker_of(&self, output: &TensorInfo) -> Option<&str> {
        const KEEP_VALUES: [&str; 10] = [
            "Cast",
            "Flatten",
            "Gather",
            "Identity",
            "Reshape",
            "Resize",
            "Slice",
            "Squeeze",
            "Transpose",
            "Unsqueeze",
        ];
        let mut name = &output.name;
        for node in self.graph().nodes.iter().rev() {
            match node.inputs.first() {
                _ if !node.outputs.contains(name) => {}
                Some(input) if KEEP_VALUES.contains(&node.operator.as_str()) => name = input,
                _ => return Some(&node.operator),
            }
        }
        None
    }

    pub(super) fn graph(&self) -> &onnx::Graph {
        &self.0.contents.graph
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        self.0.bytes.as_deref()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("path", &self.path())
            .field("inputs", &self.inputs())
            .field("outputs", &self.outputs())
            .finish_non_exhaustive()
    }
}
