//! A drawn heart with its ECG, for trying pipelines without data.

use std::f32::consts::TAU;
use std::time::Duration;

use crate::frame::Waveform;
use crate::graph::MultiSource;
use crate::{
    DType, Description, Frame, Geometry, Image, ImageSpec, Metadata, Output, Parameter, Playback, Result,
    Source, SourceContext,
};

const WIDTH: usize = 360;
const HEIGHT: usize = 300;
const SPACING_MM: f32 = 0.5;
const DEPTH_MM: f32 = 146.0;
const HALF_ANGLE: f32 = 0.65;
const FRAMES_PER_BEAT: u64 = 36;
const FRAME_TIME: Duration = Duration::from_millis(25);
const SAMPLE_TIME: Duration = Duration::from_millis(2);

/// The P, Q, R, S and T waves of the ECG, as bell curves: each one's time in the beat and its width
/// in seconds, and its height in millivolts. The R wave comes as the ventricles start to contract.
const WAVES: [(f32, f32, f32); 5] = [
    (0.78, 0.025, 0.15),
    (0.02, 0.008, -0.12),
    (0.044, 0.01, 1.1),
    (0.068, 0.008, -0.25),
    (0.32, 0.045, 0.3),
];

/// An ellipse of blood.
struct Chamber {
    /// In millimetres from the probe, across and down.
    center: [f32; 2],
    /// In millimetres.
    half_axes: [f32; 2],
    /// How much it shrinks in systole. The atria swell.
    shrink: f32,
}

const LEFT_VENTRICLE: Chamber = Chamber { center: [15.0, 62.0], half_axes: [17.0, 34.0], shrink: 0.24 };
const CHAMBERS: [Chamber; 4] = [
    LEFT_VENTRICLE,
    Chamber { center: [-22.0, 72.0], half_axes: [12.0, 25.0], shrink: 0.2 },
    Chamber { center: [17.0, 117.0], half_axes: [16.0, 15.0], shrink: -0.14 },
    Chamber { center: [-20.0, 117.0], half_axes: [14.0, 14.0], shrink: -0.14 },
];

impl Chamber {
    /// Gives about how many millimetres a point is outside the chamber, or less than 0 inside it.
    fn distance(&self, x: f32, y: f32, squeeze: f32) -> f32 {
        let Self { center, half_axes, shrink } = self;
        let scale = 1.0 - shrink * squeeze;
        // The valves' plane moves toward the probe as the ventricles contract.
        let (dx, dy) = (x - center[0], y - center[1] + 5.0 * squeeze);
        ((dx / half_axes[0]).hypot(dy / half_axes[1]) - scale) * half_axes[0]
    }
}

const CAPTION: [&str; 5] = [
    "### ### #   # # # #    #  ### ### ## ",
    "#    #  ## ## # # #   # #  #  #   # #",
    "###  #  # # # # # #   ###  #  ##  # #",
    "  #  #  #   # # # #   # #  #  #   # #",
    "### ### #   # ### ### # #  #  ### ## ",
];

crate::ports! {
    /// The outputs of a [`SimulatedHeartWithEcg`].
    pub struct HeartPorts {
        /// The frames.
        output: Output<Image>,
        /// The ECG, in millivolts at 500 Hz.
        ecg: Output<Waveform>,
    }
}

/// A drawn sector scan of a beating heart, for trying pipelines without data.
///
/// It is one beat: 36 frames of 360×300 u8 at 40 frames/s, captioned as simulated. The chambers
/// are ellipses and the speckle is noise, so it is no model of anatomy or acoustics.
///
/// ```
/// let heart = cineflow::SimulatedHeart::new().looping();
/// ```
#[derive(Debug)]
pub struct SimulatedHeart {
    gain: f64,
    dynamic_range: f64,
    contraction: f64,
    mask: bool,
    index: u64,
    playback: Playback,
}

impl Default for SimulatedHeart {
    fn default() -> Self {
        Self::new()
    }
}

impl SimulatedHeart {
    /// Makes a recording of one beat.
    pub fn new() -> Self {
        Self {
            gain: 0.0,
            dynamic_range: 42.0,
            contraction: 1.0,
            mask: false,
            index: 0,
            playback: Playback::default().length(FRAMES_PER_BEAT),
        }
    }

    /// Brightens the echoes by so many decibels, from -40 to 40. The default is 0.
    #[must_use]
    pub fn gain(self, gain: f64) -> Self {
        Self { gain, ..self }
    }

    /// Sets the decibels between black and white, from 10 to 100. The default is 42.
    #[must_use]
    pub fn dynamic_range(self, dynamic_range: f64) -> Self {
        Self { dynamic_range, ..self }
    }

    /// Sets how strongly the heart contracts, from 0 to 2. The default is 1.
    #[must_use]
    pub fn contraction(self, contraction: f64) -> Self {
        Self { contraction, ..self }
    }

    /// Draws the left ventricle's cavity as 255 on 0, in place of the echoes. That is the truth for training
    /// or scoring a segmentation. The default is `false`.
    #[must_use]
    pub fn mask(self, mask: bool) -> Self {
        Self { mask, ..self }
    }

    crate::playback_builders!();

    /// Adds a second output with the heart's ECG.
    pub fn with_ecg(self) -> SimulatedHeartWithEcg {
        SimulatedHeartWithEcg(self)
    }
}

/// A [`SimulatedHeart`] that also sends a drawn ECG.
///
/// ```
/// let mut graph = cineflow::Graph::new();
/// let heart = graph.add(cineflow::SimulatedHeart::new().limit(1).with_ecg());
/// for block in graph.stream(heart.ecg)? {
///     assert_eq!(block?.unit(), "mV");
/// }
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct SimulatedHeartWithEcg(SimulatedHeart);

impl SimulatedHeartWithEcg {
    /// Gives the samples from this frame's time up to that of the next.
    fn ecg(&self) -> Result<Waveform> {
        let first_sample =
            |frame: u64| (FRAME_TIME * frame as u32).as_micros().div_ceil(SAMPLE_TIME.as_micros()) as u32;
        let times: Vec<_> = (first_sample(self.0.index)..first_sample(self.0.index + 1))
            .map(|sample| SAMPLE_TIME * sample)
            .collect();
        let millivolts = |time: &Duration| {
            let wave = |(at, width, height): (f32, f32, f32)| {
                height * (-0.5 * ((time.as_secs_f32() - at) / width).powi(2)).exp()
            };
            WAVES.map(wave).iter().sum()
        };
        let values = times.iter().map(millivolts).collect();
        Waveform::with_times("ecg", "mV", times, values)
    }
}

impl MultiSource for SimulatedHeartWithEcg {
    type Kind = Image;
    type Ports = HeartPorts;

    fn describe(&self) -> Description<Self> {
        self.0.describe().nested(|outer: &mut Self| &mut outer.0)
    }

    fn playback(&self) -> Playback {
        self.0.playback()
    }

    fn spec(&self) -> Option<ImageSpec> {
        self.0.spec()
    }

    fn next(&mut self, context: &SourceContext, ports: HeartPorts) -> Result<Option<Frame<Image>>> {
        context.send(ports.ecg, self.ecg()?)?;
        self.0.next(context)
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.0.seek(index)
    }
}

fn spec() -> ImageSpec {
    ImageSpec::new(WIDTH, HEIGHT, DType::U8).with_geometry(Geometry::default().with_spacing([
        SPACING_MM.into(),
        SPACING_MM.into(),
        1.0,
    ]))
}

impl Source for SimulatedHeart {
    type Kind = Image;

    fn describe(&self) -> Description<Self> {
        let gain =
            Parameter::new("gain", "How much to brighten the echoes", |heart: &mut Self| &mut heart.gain);
        let range = Parameter::new("dynamic-range", "The span from black to white", |heart: &mut Self| {
            &mut heart.dynamic_range
        });
        let contraction =
            Parameter::new("contraction", "How strongly the heart contracts", |heart: &mut Self| {
                &mut heart.contraction
            });
        let mask = Parameter::new("mask", "Draws only the left ventricle's cavity", |heart: &mut Self| {
            &mut heart.mask
        });
        Description::new("simulated-heart", "Draws a beating heart")
            .parameter(gain.unit("dB").range(-40.0, 40.0))
            .parameter(range.unit("dB").range(10.0, 100.0))
            .parameter(contraction.range(0.0, 2.0))
            .parameter(mask)
    }

    fn playback(&self) -> Playback {
        self.playback
    }

    fn spec(&self) -> Option<ImageSpec> {
        Some(spec())
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        let squeeze =
            self.contraction as f32 * (0.5 - 0.5 * (TAU * self.index as f32 / FRAMES_PER_BEAT as f32).cos());
        let pixels =
            (0..WIDTH * HEIGHT).map(|index| pixel(self, index % WIDTH, index / WIDTH, squeeze)).collect();
        let mut metadata = Metadata::default();
        metadata.insert("Simulated", "True");
        let frame = Frame::new(Image::new(spec(), pixels)?)
            .with_time(FRAME_TIME * self.index as u32)
            .with_metadata(metadata);
        self.index += 1;
        Ok(Some(frame))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}

fn pixel(heart: &SimulatedHeart, column: usize, row: usize, squeeze: f32) -> u8 {
    let letter = CAPTION
        .get((row / 2).wrapping_sub(4))
        .and_then(|line| line.as_bytes().get((column / 2).wrapping_sub(4)));
    let (x, y) = ((column as f32 - WIDTH as f32 / 2.0) * SPACING_MM, row as f32 * SPACING_MM);
    if heart.mask {
        return if LEFT_VENTRICLE.distance(x, y, squeeze) < 0.0 { 255 } else { 0 };
    }
    let (depth, angle) = (x.hypot(y), x.atan2(y));
    if !(3.0..DEPTH_MM).contains(&depth) || angle.abs() > HALF_ANGLE {
        return if letter == Some(&b'#') { 255 } else { 0 };
    }
    // Speckle is wider than it is deep, and rides along with the tissue.
    let (across, down) = (angle * 52.0 * (1.0 + 0.06 * squeeze), (depth + 0.03 * depth * squeeze) * 1.1);
    let speckle = noise(across, down, 1).hypot(noise(across, down, 2));
    let decibels = 20.0 * (echo(x, y, squeeze) * speckle).log10() + heart.gain as f32;
    (255.0 * (1.0 + decibels / heart.dynamic_range as f32)) as u8
}

/// Says how strongly the tissue at a point scatters, from 0 to 1.
fn echo(x: f32, y: f32, squeeze: f32) -> f32 {
    let to_blood = CHAMBERS.iter().map(|chamber| chamber.distance(x, y, squeeze)).fold(f32::MAX, f32::min);
    let step = |edge: f32, softness: f32| 1.0 / (1.0 + ((edge - to_blood) / softness).exp());
    0.018 + 0.62 * step(1.5, 0.6) - 0.56 * step(8.0 + 2.0 * squeeze, 1.5)
}

/// Gives smooth noise from -1 to 1, with features one unit across.
fn noise(x: f32, y: f32, seed: u32) -> f32 {
    let corner = |dx: i32, dy: i32| {
        let cell = ((x.floor() as i32 + dx) as u32).wrapping_mul(73_856_093)
            ^ ((y.floor() as i32 + dy) as u32).wrapping_mul(19_349_663)
            ^ (seed << 24);
        let mixed = (0..2).fold(cell, |bits, _| (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d));
        (mixed >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let blend = |a: f32, b: f32, t: f32| a + (b - a) * t * t * (3.0 - 2.0 * t);
    let row = |dy| blend(corner(0, dy), corner(1, dy), x - x.floor());
    blend(row(0), row(1), y - y.floor())
}
