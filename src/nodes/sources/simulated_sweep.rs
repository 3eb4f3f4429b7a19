//! A drawn sweep of a tracked probe, for trying reconstruction without data.

use std::f64::consts::TAU;
use std::time::Duration;

use crate::frame::PixelMap;
use crate::{
    DType, Description, Frame, Geometry, Image, ImageSpec, Metadata, Playback, Result, Source, SourceContext,
};

const WIDTH: usize = 240;
const HEIGHT: usize = 200;
const PIXEL_MM: f64 = 0.2;
const FRAMES: u64 = 120;
const FRAME_TIME: Duration = Duration::from_millis(40);
const LENGTH_MM: f64 = 44.0;
const SPHERE_CENTER: [f64; 3] = [-7.0, 20.0, 0.0];
const SPHERE_RADIUS: f64 = 10.0;
const TUBE_RADIUS: f64 = 3.5;

/// A recording of 120 frames, in which a linear probe is led over a bright sphere and a bent tube.
///
/// The probe tilts, sways and changes its speed, as in a hand. Each frame has the pose `ImageToReference`. The sphere
/// has a radius of 10 mm, and its centre is at (−7, 20, 0).
///
/// ```
/// let sweep = cineflow::SimulatedSweep::new().looping();
/// ```
#[derive(Debug)]
pub struct SimulatedSweep {
    index: u64,
    playback: Playback,
}

impl Default for SimulatedSweep {
    fn default() -> Self {
        Self::new()
    }
}

impl SimulatedSweep {
    /// Plays the sweep once.
    pub fn new() -> Self {
        Self { index: 0, playback: Playback::default().length(FRAMES) }
    }

    crate::playback_builders!();
}

/// The map from a frame's pixels to millimetres.
fn pose(index: u64) -> PixelMap {
    let progress = index as f64 / (FRAMES - 1) as f64;
    let wave = |rounds: f64| (TAU * rounds * progress).sin();
    let (tilt, turn) =
        ((0.25 * (progress - 0.5) + 0.02 * wave(2.0)).sin_cos(), (0.2 + 0.05 * wave(1.0)).sin_cos());
    let across = [turn.1, 0.0, turn.0];
    let down = [-turn.0 * tilt.0, tilt.1, turn.1 * tilt.0];
    let face = [1.5 * wave(1.5), 0.5 * wave(2.5), LENGTH_MM * (progress - 0.5) + wave(3.0)];
    let normal = [-turn.0 * tilt.1, -tilt.0, turn.1 * tilt.1];
    PixelMap::new([0, 1, 2].map(|axis| {
        let first = face[axis] - across[axis] * PIXEL_MM * (WIDTH - 1) as f64 / 2.0;
        [across[axis] * PIXEL_MM, down[axis] * PIXEL_MM, normal[axis] * PIXEL_MM, first]
    }))
}

fn metadata(index: u64) -> Metadata {
    let ([x, y, z], mut metadata) = (pose(index).rows(), Metadata::default());
    metadata.insert_transform("ImageToReference", [x, y, z, [0.0, 0.0, 0.0, 1.0]]);
    metadata
}

/// The mean brightness at a place.
fn echo([x, y, z]: [f64; 3]) -> f64 {
    let from_center = [x - SPHERE_CENTER[0], y - SPHERE_CENTER[1], z - SPHERE_CENTER[2]];
    let from_axis = [x - 13.0, y - 14.0 - 0.025 * z * z];
    let is_within =
        |offset: &[f64], radius: f64| offset.iter().map(|part| part * part).sum::<f64>() < radius * radius;
    match () {
        () if is_within(&from_center, SPHERE_RADIUS) => 210.0,
        () if is_within(&from_axis, TUBE_RADIUS) => 150.0,
        () => 30.0,
    }
}

/// A factor from 0.8 to 1.2, which is the same in every run.
fn speckle(index: u64, pixel: usize) -> f64 {
    let mixed = (index << 32 | pixel as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    0.8 + 0.4 * ((mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 56) as f64 / 255.0
}

fn spec() -> ImageSpec {
    ImageSpec::new(WIDTH, HEIGHT, DType::U8)
        .with_geometry(Geometry::default().with_spacing([PIXEL_MM, PIXEL_MM, 1.0]))
}

impl Source for SimulatedSweep {
    type Kind = Image;

    fn describe(&self) -> Description<Self> {
        Description::new("simulated-sweep", "Draws a tracked sweep over a sphere and a tube")
    }

    fn playback(&self) -> Playback {
        self.playback
    }

    fn spec(&self) -> Option<ImageSpec> {
        Some(spec())
    }

    fn preview(&self, index: u64) -> Option<Metadata> {
        Some(metadata(index))
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        let (index, pose) = (self.index, pose(self.index));
        self.index += 1;
        let value = |pixel: usize| {
            let place = pose.source_of([(pixel % WIDTH) as f64, (pixel / WIDTH) as f64, 0.0]);
            (echo(place) * speckle(index, pixel)).round() as u8
        };
        let image = Image::new(spec(), (0..WIDTH * HEIGHT).map(value).collect())?;
        Ok(Some(Frame::new(image).with_time(FRAME_TIME * index as u32).with_metadata(metadata(index))))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}
