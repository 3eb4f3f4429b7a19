use std::f32::consts::TAU;
use std::time::Duration;

use crate::{DType, Frame, Geometry, Image, ImageSpec, Metadata, Playback, Result, Source, SourceContext};

const WIDTH: usize = 360;
const HEIGHT: usize = 300;
const SPACING_MM: f32 = 0.5;
const DEPTH_MM: f32 = 146.0;
const HALF_ANGLE: f32 = 0.65;
const FRAMES_PER_BEAT: u64 = 36;
const FRAME_TIME: Duration = Duration::from_millis(25);

/// Center, half-axes, and how much it shrinks in systole; the atria swell. In millimetres.
const CHAMBERS: [([f32; 2], [f32; 2], f32); 4] = [
    ([15.0, 62.0], [17.0, 34.0], 0.24),
    ([-22.0, 72.0], [12.0, 25.0], 0.2),
    ([17.0, 117.0], [16.0, 15.0], -0.14),
    ([-20.0, 117.0], [14.0, 14.0], -0.14),
];

const CAPTION: [&str; 5] = [
    "### ### #   # # # #    #  ### ### ## ",
    "#    #  ## ## # # #   # #  #  #   # #",
    "###  #  # # # # # #   ###  #  ##  # #",
    "  #  #  #   # # # #   # #  #  #   # #",
    "### ### #   # ### ### # #  #  ### ## ",
];

/// A drawn sector scan of a beating heart, for trying pipelines without data.
///
/// It is one beat: 36 frames of 360×300 u8 at 40 frames/s, captioned as simulated. The chambers
/// are ellipses and the speckle is noise, so it is no model of anatomy or acoustics.
///
/// ```
/// let heart = cineflow::SimulatedHeart::new().looping();
/// ```
pub struct SimulatedHeart {
    index: u64,
    playback: Playback,
}

impl Default for SimulatedHeart {
    fn default() -> Self {
        Self::new()
    }
}

impl SimulatedHeart {
    /// One beat.
    pub fn new() -> Self {
        Self { index: 0, playback: Playback::default().length(FRAMES_PER_BEAT) }
    }

    crate::graph::playback_builders!();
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

    fn playback(&self) -> Playback {
        self.playback
    }

    fn spec(&self) -> Option<ImageSpec> {
        Some(spec())
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        let squeeze = 0.5 - 0.5 * (TAU * self.index as f32 / FRAMES_PER_BEAT as f32).cos();
        let pixels = (0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, index / WIDTH, squeeze)).collect();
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

fn pixel(column: usize, row: usize, squeeze: f32) -> u8 {
    let letter = CAPTION
        .get((row / 2).wrapping_sub(4))
        .and_then(|line| line.as_bytes().get((column / 2).wrapping_sub(4)));
    let (x, y) = ((column as f32 - WIDTH as f32 / 2.0) * SPACING_MM, row as f32 * SPACING_MM);
    let (depth, angle) = (x.hypot(y), x.atan2(y));
    if !(3.0..DEPTH_MM).contains(&depth) || angle.abs() > HALF_ANGLE {
        return if letter == Some(&b'#') { 255 } else { 0 };
    }
    // Speckle is wider than it is deep, and rides along with the tissue.
    let (across, down) = (angle * 52.0 * (1.0 + 0.06 * squeeze), (depth + 0.03 * depth * squeeze) * 1.1);
    let speckle = noise(across, down, 1).hypot(noise(across, down, 2));
    let decibels = 20.0 * (echo(x, y, squeeze) * speckle).log10();
    (255.0 * (1.0 + decibels / 42.0)) as u8
}

/// How strongly the tissue at a point scatters, from 0 to 1.
fn echo(x: f32, y: f32, squeeze: f32) -> f32 {
    let outside = |(center, half, shrink): &([f32; 2], [f32; 2], f32)| {
        let scale = 1.0 - shrink * squeeze;
        // The valves' plane moves toward the probe as the ventricles contract.
        let (dx, dy) = (x - center[0], y - center[1] + 5.0 * squeeze);
        ((dx / half[0]).hypot(dy / half[1]) - scale) * half[0]
    };
    let to_blood = CHAMBERS.iter().map(outside).fold(f32::MAX, f32::min);
    let step = |edge: f32, softness: f32| 1.0 / (1.0 + ((edge - to_blood) / softness).exp());
    0.018 + 0.62 * step(1.5, 0.6) - 0.56 * step(8.0 + 2.0 * squeeze, 1.5)
}

/// Smooth noise from -1 to 1, with features one unit across.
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
