//! Streaming image pipelines on any GPU.
//!
//! Nodes with typed ports connect into a [`Graph`]. Running it streams frames from a source,
//! through compute kernels, to a window, a file or the application.
//!
//! ```
//! use cineflow::{Colormap, Gaussian, Node, SimulatedHeart};
//!
//! let pipeline = SimulatedHeart::new().limit(3).then(Gaussian::new(1.0)).then(Colormap::named("viridis")?);
//! for frame in pipeline.stream()? {
//!     assert_eq!(frame?.spec().shape(), [300, 360, 3]);
//! }
//! # Ok::<(), cineflow::Error>(())
//! ```
//!
//! To write a node, implement [`Process`]; to steer a run, see [`Handle`]. For numeric work in
//! NumPy's manner, see [`mod@array`].

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

pub mod array;
#[cfg(all(feature = "cli", feature = "window"))]
#[doc(hidden)]
pub mod bindings;
mod cache;
#[cfg(feature = "cli")]
pub mod cli;
pub mod display;
mod error;
pub mod frame;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod gpu;
pub mod graph;
pub mod interop;
pub mod io;
pub mod kernel;
#[cfg(feature = "network")]
pub mod network;
pub mod nodes;
mod output;
pub mod pipeline;
mod silence;

// The root has what most programs need. Every other public name is in its module.
pub use array::{Array, DType};
pub use display::{Layer, View};
#[cfg(feature = "window")]
pub use display::{Viewer, Window};
pub use error::{Error, Result};
pub use frame::{
    Acquisition, BeamData, ChannelData, Color, Frame, Geometry, Image, ImageOrLabels, ImageSpec, Kind,
    Labels, Measurements, Mesh, Metadata, Tensor, Value, VectorField,
};
pub use gpu::Gpu;
pub use graph::{
    ArrayFn, Connection, Context, Description, DropReason, FilterPorts, ForEach, Generate, Graph, Handle,
    Input, Map, Node, OptionalInput, Output, Pace, Parameter, Plan, Playback, Process, Pusher, Relay, Report,
    Running, SimulatedClock, SinkPorts, SlidingWindow, Source, SourceContext, SourcePorts, Stream, Subgraph,
    apply,
};
pub use half::f16;
pub use io::{Camera, FileStreamer, FileWriter, IgtlSink, IgtlSource, MeshWriter, TableWriter};
pub use kernel::{Kernel, Wgsl};
pub use nodes::{
    Affine, Apodization, Arithmetic, AsLabels, Axis, Beamform, Beamformer, Bilateral, Blend, BlockMatching,
    Border, BoxBlur, Cast, Channel, Clahe, Clip, Closing, Clutter, ColorFlow, Colormap, Compounding,
    ConnectedComponents, Contrast, Convolve, Crop, CustomKernel, Demodulate, Dilate, Doppler, DynamicRange,
    Enhance, Ensemble, Envelope, Equalize, Erode, Expr, Flip, Footprint, FrameDifference, FrequencyFilter,
    Fwhm, Gamma, Gaussian, Gradient, Gray, Hilbert, Interpolation, Invert, LaplacianOfGaussian, LogCompress,
    MMode, Magnitude, Median, MergeChannels, Metric, MovingAverage, NonLocalMeans, Normalize, Opening,
    Operation, Orient, Otsu, Overlay, Pad, Patches, Persistence, PowerDoppler, RegionGrowing,
    RegionProperties, Resample, Resize, Rgb, Rotate, RunningMax, ScanConvert, Sharpen, SimulatedEchoes,
    SimulatedHeart, Slice, Spacing, SpeckleDiffusion, SpectralDoppler, Spectrum, SplitChannels, Statistics,
    Stitch, Surface, Tgc, Threshold, TrackTemplate, Transpose, VectorColor, VectorMedian, WallFilter,
    WindowLevel,
};
#[cfg(feature = "network")]
pub use nodes::{Classify, Network, Segment};
pub use nodes::{Project, Projection, RenderVolume, Rendering, Reslice};
pub use nodes::{Reconstruct, SimulatedSweep};
pub use num_complex::Complex;
pub use pipeline::{Pipeline, PipelineFile, Registry};

/// Tells the user something that is no error, as a warning of the `log` crate.
///
/// Some notices concern patients' privacy, so a program without a logger gets them on standard error.
fn notice(message: std::fmt::Arguments) {
    use std::io::Write;
    if log::max_level() == log::LevelFilter::Off {
        let _ = writeln!(std::io::stderr(), "note: {message}");
    } else {
        log::warn!("{message}");
    }
}

#[cfg(all(doctest, feature = "window"))]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/arrays.md")]
#[doc = include_str!("../docs/fft.md")]
#[doc = include_str!("../docs/meaning.md")]
#[doc = include_str!("../docs/shaders.md")]
#[doc = include_str!("../docs/sources.md")]
#[doc = include_str!("../docs/tutorial.md")]
struct Manual;

#[cfg(all(doctest, feature = "window"))]
#[doc = include_str!("../docs/graphs.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/viewer.md")]
struct PagesWithWindows;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/extending.md")]
struct Extending;

#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed};

    pub fn seeded(cases: u32) -> Config {
        Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
    }
}
