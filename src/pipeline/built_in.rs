//! What every registry starts with. The built-in file formats are in `io::Formats`.

use super::{Address, Conversions, Registry};
use crate::frame::Waveform;
use crate::io::{Camera, IgtlAddress, IgtlSink, IgtlSource};
use crate::nodes::*;
use crate::{BeamData, ChannelData, Error, Frame, Measurements, Mesh, Result, Tensor, Value};

/// How many pulses the simulated vessel sends, unless it loops or is given a limit.
const USUAL_PULSES: u64 = 64;
const B_MODE: [&str; 5] = ["demodulate", "beamform", "envelope", "log-compress", "dynamic-range"];

/// `+ labels` and `+ beams` mark a node that also works on those kinds.
macro_rules! register {
    ($registry:ident: $($theme:literal => [$($node:ident $(+ $labels:ident)?),+ $(,)?],)+) => {$(
        $registry.theme($theme);
        $(
            $($registry.register(|| $node::default().$labels());)?
            $registry.register($node::default);
        )+
    )+};
}

pub(super) fn register(registry: &mut Registry) {
    register_steps(registry);
    register_sources(registry);
    registry
        .register_screening_sink(
            "igtl",
            "Sends OpenIGTLink to //HOST:PORT, or serves it at //:PORT.",
            |address, options| Ok(IgtlSink::open(link(address)?)?.wait_for_peer().keeping(options)),
        )
        .register_kind(Conversions::<ChannelData>::new().picture_steps(B_MODE))
        .register_kind(Conversions::<BeamData>::new().picture_steps(B_MODE.into_iter().skip(2)))
        .register_kind(Conversions::new().table(|tensor: &Frame<Tensor>| tensor.to_table()))
        .register_kind(Conversions::new().table(|mesh: &Frame<Mesh>| mesh.to_table()))
        .register_kind(Conversions::new().table(|block: &Frame<Waveform>| samples_table(block)));
}

fn register_sources(registry: &mut Registry) {
    registry
        .register_source_scheme(
            "simulated:heart",
            "Draws a sector scan of a beating heart, with its ECG.",
            |address, _| check_no_place(address).map(|()| SimulatedHeart::new().with_ecg()),
        )
        .register_source_scheme(
            "simulated:vessel",
            "Simulates the channel data of a vessel with flow.",
            |address, options| {
                let pulses = if options.is_looping() { u64::MAX } else { USUAL_PULSES };
                check_no_place(address).map(|()| SimulatedEchoes::vessel().limit(pulses))
            },
        )
        .register_source_scheme(
            "simulated:sweep",
            "Draws a tracked sweep over a sphere and a tube.",
            |address, _| check_no_place(address).map(|()| crate::SimulatedSweep::new()),
        )
        .register_source_scheme(
            "camera",
            "Streams a camera or a frame grabber, by its number or name.",
            |address, _| {
                let camera = match address.take_option("driver") {
                    Some(driver) => Camera::with_driver(&driver, address.place()),
                    None => Camera::new(address.place()),
                };
                Ok(address
                    .take_options()
                    .iter()
                    .fold(camera, |camera, (name, value)| camera.option(name, value)))
            },
        )
        .register_source_scheme(
            "igtl",
            "Receives a link's transforms and text, if `-o` is a table and there is no step.",
            |address, _| Ok(IgtlSource::open(link(address)?)?.tracking()),
        )
        .register_source_scheme(
            "igtl",
            "Receives OpenIGTLink from //HOST:PORT, or listens at //:PORT.",
            |address, options| {
                let source = IgtlSource::open(link(address)?)?;
                Ok(if options.is_buffered() { source.buffered() } else { source })
            },
        );
}

/// Lists a waveform with a row for each sample. The values' column is named for the signal and its unit.
pub fn samples_table(block: &Waveform) -> Result<Measurements> {
    // An empty block may not know its name yet, and a file's columns cannot change.
    if block.is_empty() {
        return Ok(Measurements::new([""; 0]));
    }
    let name = if block.name().is_empty() { "value" } else { block.name() };
    let column = if block.unit().is_empty() { name.into() } else { format!("{name}_{}", block.unit()) };
    let mut table = Measurements::new(["sample_time_s", &column]);
    block
        .iter()
        .try_for_each(|(time, value)| table.push([time.as_secs_f64().into(), Value::decimal(value)]))
        .map(|()| table)
}

/// An OpenIGTLink address reads its own options.
fn link(address: &mut Address) -> Result<IgtlAddress> {
    address.take_options();
    address.to_string().parse()
}

fn check_no_place(address: &Address) -> Result<()> {
    match address.place() {
        "" => Ok(()),
        _ => Err(Error::parameter("input", address, "the simulation's name alone")),
    }
}

fn register_steps(registry: &mut Registry) {
    register! { registry:
        "Intensity" => [
            Cast, Values, Clip, WindowLevel, Normalize, Invert, Gamma, Enhance, Equalize, Clahe, Expr, Arithmetic, Blend,
        ],
        "Color" => [Colormap, Gray, Rgb, Channel, SplitChannels, MergeChannels],
        "Geometry" => [
            Crop + labels, Pad + labels, Resize + labels, Spacing + labels, Resample + labels, Flip + labels,
            Transpose + labels, Rotate + labels, Affine + labels, Orient + labels, Slice + labels,
            Calibrate + labels,
        ],
        "Volumes" => [Reconstruct + labels, Reslice + labels, Project + labels, RenderVolume, Surface],
        "Filters" => [
            Gaussian, BoxBlur, Median + labels, Bilateral, NonLocalMeans, SpeckleDiffusion, Sharpen, Convolve,
            Gradient, LaplacianOfGaussian,
        ],
        "Frequency" => [Spectrum, FrequencyFilter, Hilbert],
        "Time" => [MovingAverage, Persistence, FrameDifference, RunningMax + labels, MMode],
        "Segmentation" => [
            Threshold, Otsu, AsLabels, Erode + labels, Dilate + labels, Opening + labels, Closing + labels,
            ConnectedComponents, RegionGrowing, Overlay,
        ],
        "Pieces" => [Patches + labels, Stitch + labels],
        "Motion" => [BlockMatching, VectorMedian, Magnitude, VectorColor, TrackTemplate],
        "Ultrasound" => [
            Demodulate, Tgc + beams, Ensemble, Beamform, Envelope, LogCompress, DynamicRange, ScanConvert,
        ],
        "Doppler" => [WallFilter, Doppler, PowerDoppler, SpectralDoppler, ColorFlow],
        "Measurements" => [Statistics, RegionProperties, Fwhm, Contrast],
    }
    #[cfg(feature = "network")]
    register! { registry: "Networks" => [Segment, Classify, Network], }
    register! { registry: "Your own" => [CustomKernel], }
}
