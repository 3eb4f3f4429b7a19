//! The crate's one error type.
//!
//! Every message names the file or node, the cause and the mend.

use std::path::{Path, PathBuf};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong with a graph or an array.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// A node failed. [`Error::cause`] gives what went wrong inside it.
    #[error("node `{node}`{}: {cause}", frame.map(|index| format!(", frame {index}")).unwrap_or_default())]
    #[non_exhaustive]
    Node {
        node: String,
        frame: Option<u64>,
        #[source]
        cause: Box<Error>,
    },

    /// A pipeline file has a mistake. [`Error::cause`] gives it.
    #[error("`{}`: line {line}: {cause}", path.display())]
    #[non_exhaustive]
    Line {
        path: PathBuf,
        line: usize,
        #[source]
        cause: Box<Error>,
    },

    /// The operating system refused to read or write a file.
    #[error("cannot {action} `{}`: {cause}; {}", path.display(), io_mend(cause))]
    #[non_exhaustive]
    Io {
        action: &'static str,
        path: PathBuf,
        #[source]
        cause: std::io::Error,
    },

    /// A file's content or name is not what its format requires.
    #[error("`{}`: {problem}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, problem: String },

    /// An output would take the place of a file that it must spare.
    #[error("`{}`: {problem}", path.display())]
    #[non_exhaustive]
    Overwrite { path: PathBuf, problem: String },

    /// A connection cannot be made or used.
    #[error("`{address}`: {problem}")]
    #[non_exhaustive]
    Network { address: String, problem: String },

    /// The machine has no usable graphics driver.
    #[error(
        "no GPU adapter was found{filter}; install your GPU's driver, or on Linux the software \
         one with `apt-get install mesa-vulkan-drivers libvulkan1`"
    )]
    #[non_exhaustive]
    NoAdapter { filter: String },

    /// No adapter has the name that was asked for.
    #[error("no adapter matches `{wanted}`; give a number or part of a name from: {available}")]
    #[non_exhaustive]
    UnknownAdapter { wanted: String, available: String },

    /// The device was lost, ran out of memory or refused a command.
    #[error("the GPU failed: {problem}")]
    #[non_exhaustive]
    Device { problem: String },

    /// The driver ended a kernel's loops early, so its result would be wrong.
    #[error(
        "the software driver ({driver}) ended a kernel's loops early, so its result would be wrong. It allows \
         about 65,000 rounds for each pixel or invocation; make the window or the loops smaller, or use a GPU \
         or Mesa 26"
    )]
    #[non_exhaustive]
    LoopsCutShort { driver: String },

    /// Something is larger than the device allows.
    #[error(
        "{what} is {needed}, but this device allows {limit}; give it smaller ones, or use another device"
    )]
    #[non_exhaustive]
    DeviceLimit { what: &'static str, needed: u64, limit: u64 },

    /// The device, or the limit set on its pool, has no room for another buffer.
    #[error(
        "out of device memory: {needed} more bytes are needed, and {in_use} are in use{}",
        limit.map_or("; drop some arrays or work on smaller pieces".into(), |limit| format!(
            " of a limit of {limit}; drop some arrays or raise it with `Gpu::set_memory_limit`"
        ))
    )]
    #[non_exhaustive]
    OutOfMemory { needed: u64, in_use: u64, limit: Option<u64> },

    /// Arrays' shapes do not suit each other or the operation.
    #[error("{problem}")]
    #[non_exhaustive]
    Shape { problem: String },

    /// An axis or an index is out of range.
    #[error("{problem}")]
    #[non_exhaustive]
    Index { problem: String },

    /// An operation is not defined for an element type, or the device lacks that type.
    #[error("{problem}")]
    #[non_exhaustive]
    Type { problem: String },

    /// WGSL did not compile.
    #[error("shader error in {origin}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    Shader { origin: String, line: Option<u32>, problem: String },

    /// A node cannot take what an output would send it.
    #[error("`{input}` needs {needed}, but `{output}` sends {found}")]
    #[non_exhaustive]
    PortMismatch { output: String, input: String, found: String, needed: String },

    /// The graph cannot run as it is wired.
    #[error("{problem}")]
    #[non_exhaustive]
    Wiring { problem: String },

    /// A node, parameter or choice does not exist.
    #[error("there is no {what} `{name}`; {hint}")]
    #[non_exhaustive]
    UnknownName { what: &'static str, name: String, hint: String },

    /// A parameter was given a value that it cannot take.
    #[error("`{name}` cannot be `{value}`; give {expected}")]
    #[non_exhaustive]
    Parameter { name: String, value: String, expected: String },

    /// The window could not be opened or drawn.
    #[error("cannot show the window: {problem}")]
    #[non_exhaustive]
    Window { problem: String },

    /// A node's code panicked.
    #[error("panicked: {message}")]
    #[non_exhaustive]
    Panic { message: String },

    /// The run is over, so it takes no more frames or commands.
    #[error("the run has ended")]
    Ended,

    /// A run that has an end was interrupted before it.
    #[error("the run was interrupted before its last frame; run it again")]
    Interrupted,

    /// The operating system refused something, in code that did not say for which file.
    #[error("{cause}; {}", io_mend(cause))]
    #[non_exhaustive]
    System {
        #[from]
        cause: std::io::Error,
    },

    /// The run has no recording to seek in.
    #[error("no source of this graph is a recording, so it cannot seek")]
    NotSeekable,

    /// A seek asked for a frame past the end.
    #[error("there is no frame {frame}; the recording has {frames}, counted from 0")]
    #[non_exhaustive]
    NoSuchFrame { frame: u64, frames: u64 },

    /// A node is still at work on a frame, so the call may succeed later.
    #[error("{problem}")]
    #[non_exhaustive]
    Busy { problem: String },

    /// The input is past one of cineflow's stated limits, so a smaller one may succeed.
    #[error("{problem}")]
    #[non_exhaustive]
    TooLarge { problem: String },

    /// Text, such as a step or a pipeline file, is not well formed.
    #[error("{problem}")]
    #[non_exhaustive]
    Syntax { problem: String },

    /// A matrix is singular, or its decomposition did not converge.
    #[error("{problem}")]
    #[non_exhaustive]
    Numerical { problem: String },

    /// A node's own code broke a rule of [`Process`](crate::Process) or [`Source`](crate::Source).
    #[error("{problem}")]
    #[non_exhaustive]
    Contract { problem: String },

    /// This build lacks the Cargo feature that the work needs.
    #[error("this build cannot {action}; turn on the `{feature}` feature")]
    #[non_exhaustive]
    MissingFeature { action: &'static str, feature: &'static str },

    /// An argument contradicts another, or the data it describes.
    #[error("{problem}")]
    #[non_exhaustive]
    Invalid { problem: String },

    /// An error from the application's own code.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// The message, because this is what a `main` that returns the error prints.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Wraps a message or another library's error, for returning from a node.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    /// The error inside a [`Error::Node`] or a [`Error::Line`], or else this one.
    pub fn cause(&self) -> &Self {
        match self {
            Self::Node { cause, .. } | Self::Line { cause, .. } => cause.cause(),
            other => other,
        }
    }

    /// Makes an [`Error::Invalid`]. The `problem` gives the cause and then the mend.
    pub fn invalid(problem: impl Into<String>) -> Self {
        Self::Invalid { problem: problem.into() }
    }

    /// Makes an [`Error::Shape`]. The `problem` gives the cause and then the mend.
    pub fn shape(problem: impl Into<String>) -> Self {
        Self::Shape { problem: problem.into() }
    }

    /// Makes an [`Error::Index`]. The `problem` gives the cause and then the mend.
    pub fn index(problem: impl Into<String>) -> Self {
        Self::Index { problem: problem.into() }
    }

    /// Makes an [`Error::Type`]. The `problem` gives the cause and then the mend.
    pub fn of_type(problem: impl Into<String>) -> Self {
        Self::Type { problem: problem.into() }
    }

    /// Makes an [`Error::Wiring`]. The `problem` gives the cause and then the mend.
    pub fn wiring(problem: impl Into<String>) -> Self {
        Self::Wiring { problem: problem.into() }
    }

    /// Makes an [`Error::TooLarge`]. The `problem` gives the cause and then the mend.
    pub fn too_large(problem: impl Into<String>) -> Self {
        Self::TooLarge { problem: problem.into() }
    }

    /// Makes an [`Error::Syntax`]. The `problem` gives the cause and then the mend.
    pub fn syntax(problem: impl Into<String>) -> Self {
        Self::Syntax { problem: problem.into() }
    }

    /// Makes an [`Error::Numerical`]. The `problem` gives the cause and then the mend.
    pub fn numerical(problem: impl Into<String>) -> Self {
        Self::Numerical { problem: problem.into() }
    }

    /// Makes an [`Error::Contract`]. The `problem` gives the cause and then the mend.
    pub fn contract(problem: impl Into<String>) -> Self {
        Self::Contract { problem: problem.into() }
    }

    /// Makes an [`Error::Busy`]. The `problem` gives the cause and then the mend.
    pub fn busy(problem: impl Into<String>) -> Self {
        Self::Busy { problem: problem.into() }
    }

    pub(crate) fn device(problem: impl ToString) -> Self {
        Self::Device { problem: problem.to_string() }
    }

    /// Makes an [`Error::File`]. The `problem` gives the cause and then the mend.
    pub fn file(path: &Path, problem: impl Into<String>) -> Self {
        Self::File { path: path.into(), problem: problem.into() }
    }

    pub(crate) fn overwrite(path: &Path, problem: impl Into<String>) -> Self {
        Self::Overwrite { path: path.into(), problem: problem.into() }
    }

    /// Turns a failure to read this file into an [`Error::Io`], for `map_err`.
    pub fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io { action: "read", path: path.into(), cause }
    }

    /// Turns a failure to write this file into an [`Error::Io`], for `map_err`.
    pub fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Io { action: "write", path: path.into(), cause }
    }

    /// Suggests the nearest of the `known` names, or lists them if none is near.
    pub fn unknown<'a>(what: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let hint = match Self::nearest(name, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "there are none to choose from".into(),
            None => format!("choose from {}", known.join(", ")),
        };
        Self::UnknownName { what, name: name.into(), hint }
    }

    /// The one of `known` that `name` most likely misspells.
    pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let name = name.to_lowercase();
        let likeness = |candidate: &str| strsim::jaro_winkler(&name, candidate);
        known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|nearest| likeness(nearest) > 0.8)
    }

    /// Makes an [`Error::Parameter`]. `expected` completes "give …".
    pub fn parameter(name: &str, value: impl ToString, expected: impl Into<String>) -> Self {
        Self::Parameter { name: name.into(), value: value.to_string(), expected: expected.into() }
    }

    /// Names the node at fault, unless one is named already.
    pub(crate) fn in_node(self, node: &str, frame: Option<u64>) -> Self {
        match self {
            Self::Node { node, frame: known, cause } => Self::Node { node, frame: known.or(frame), cause },
            cause => Self::Node { node: node.into(), frame, cause: Box::new(cause) },
        }
    }
}

fn io_mend(cause: &std::io::Error) -> &'static str {
    use std::io::ErrorKind;
    match cause.kind() {
        ErrorKind::NotFound => "check the name and its folder",
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => "check its permissions",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space or choose another disk",
        ErrorKind::FileTooLarge => "raise the limit on a file's size, or choose another disk",
        ErrorKind::InvalidData => "save it as UTF-8 text",
        _ => "check the path and the disk",
    }
}
