//! The traits of the nodes that start a stream.

use super::{Description, Ends, NoPort, Output, Playback, SourceContext};
use crate::frame::{Frame, ImageSpec, Kind, Metadata};
use crate::{Error, Result};

/// A node that makes frames on one output. The graph stamps, paces and loops them.
///
/// ```
/// use cineflow::{Description, Frame, Parameter, Result, Source, SourceContext};
///
/// struct Thermometer { offset: f64 }
///
/// impl Source for Thermometer {
///     type Kind = f64;
///
///     fn describe(&self) -> Description<Self> {
///         let offset = Parameter::new("offset", "What to add", |node: &mut Self| &mut node.offset);
///         Description::new("thermometer", "Reads the probe's temperature").parameter(offset.range(-2.0, 2.0))
///     }
///
///     fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<f64>>> {
///         Ok(Some(Frame::new(37.0 + self.offset)))
///     }
/// }
/// ```
pub trait Source: Sized + Send + 'static {
    /// The kind of data that it sends.
    type Kind: Kind;

    /// Gives its name, help and parameters.
    fn describe(&self) -> Description<Self> {
        Description::default()
    }

    /// Says how it plays. A parameter that changes this can be set only before the run.
    fn playback(&self) -> Playback {
        Playback::default()
    }

    /// Acts on its parameters, as by sending them to a device. It is called when the graph is checked
    /// or started, and after each change during the run.
    ///
    /// An error refuses the change. The old value is then put back, and this is called again.
    fn configure(&mut self) -> Result<()> {
        Ok(())
    }

    /// Gives the first image's spec, if it is known, so that the graph is checked before it runs.
    fn spec(&self) -> Option<ImageSpec> {
        None
    }

    /// Gives the metadata of one of a recording's frames, if that can be had without its pixels. A node that
    /// [`sums_up`](Description::sums_up) learns the poses from it, before the run.
    fn preview(&self, _index: u64) -> Option<Metadata> {
        None
    }

    /// Gives the next frame, or `None` at the end. It may block until there is one.
    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Self::Kind>>>;

    /// Makes frame `index` the next one. It is called only if the playback has a length.
    fn seek(&mut self, index: u64) -> Result<()> {
        Err(cannot_seek(index))
    }
}

/// A source with several outputs, each at its own rate.
///
/// Its first output carries the frames, just as that of a [`Source`] does. The others are *side
/// outputs*: [`SourceContext::send`] puts any number of values on them while `next` runs.
///
/// ```
/// use std::time::Duration;
///
/// use cineflow::frame::Waveform;
/// use cineflow::graph::MultiSource;
/// use cineflow::{Frame, Image, Output, Result, SourceContext};
///
/// cineflow::ports! {
///     struct ScannerPorts {
///         frames: Output<Image>,
///         ecg: Output<Waveform>,
///     }
/// }
///
/// struct Scanner { now: Duration }
///
/// impl MultiSource for Scanner {
///     type Kind = Image;
///     type Ports = ScannerPorts;
///
///     fn next(&mut self, context: &SourceContext, ports: ScannerPorts) -> Result<Option<Frame<Image>>> {
///         context.send(ports.ecg, Waveform::new("ecg", "mV", self.now, 500.0, vec![0.0; 10])?)?;
///         self.now += Duration::from_millis(20);
///         Ok(Some(Frame::new(Image::from_vec(1, 1, vec![0u8])?).with_time(self.now)))
///     }
/// }
/// ```
pub trait MultiSource: Sized + Send + 'static {
    /// The kind of data on its first output.
    type Kind: Kind;

    /// Its outputs, declared with [`ports!`](crate::ports).
    type Ports: Ends<NoPort, Output<Self::Kind>>;

    /// Does what [`Source::describe`] does.
    fn describe(&self) -> Description<Self> {
        Description::default()
    }

    /// Does what [`Source::playback`] does. A length or a limit counts the frames of the first output.
    fn playback(&self) -> Playback {
        Playback::default()
    }

    /// Does what [`Source::configure`] does.
    fn configure(&mut self) -> Result<()> {
        Ok(())
    }

    /// Does what [`Source::spec`] does, for the first output.
    fn spec(&self) -> Option<ImageSpec> {
        None
    }

    /// Does what [`Source::preview`] does, for the first output.
    fn preview(&self, _index: u64) -> Option<Metadata> {
        None
    }

    /// Sends what the side outputs have up to the next frame, and gives that frame, or `None` at the end.
    fn next(&mut self, context: &SourceContext, ports: Self::Ports) -> Result<Option<Frame<Self::Kind>>>;

    /// Does what [`Source::seek`] does. The side outputs go on with what belongs to that frame.
    fn seek(&mut self, index: u64) -> Result<()> {
        Err(cannot_seek(index))
    }
}

fn cannot_seek(index: u64) -> Error {
    Error::contract(format!("it cannot seek to frame {index}; implement `seek` or give no length"))
}
