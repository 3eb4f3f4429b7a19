//! Times the insertion of a tracked sweep into a volume, beside a vectorised NumPy version.
//!
//! `scripts/bench reconstruction`. Both sides go from frames in host memory to the mean volume there, without filling
//! holes. The sizes are those of PLUS's spine phantom.

mod figures;
mod peer;

use cineflow::nodes::{HoleFilling, Insertion};
use cineflow::*;
use peer::{Figure, Peer, median_seconds};
use serde_json::json;

const WIDTH: usize = 820;
const HEIGHT: usize = 616;
const FRAMES: usize = 48;
const PIXEL_MM: f64 = 0.08;
const SPACING_MM: f64 = 0.5;
/// The box holds all frames with a voxel to spare, so NumPy need not test for its edges.
const ORIGIN: [f64; 3] = [-5.0, -2.0, -2.0];
const SIZE: [f64; 3] = [140.0, 104.0, 112.0];

/// The probe is turned about two axes, and tilts as it moves.
fn pose(index: usize) -> [[f64; 4]; 4] {
    let ((tilt_sin, tilt_cos), (turn_sin, turn_cos)) =
        ((0.1 + 0.003 * index as f64).sin_cos(), 0.3f64.sin_cos());
    let rows = [
        [turn_cos, -turn_sin * tilt_sin, -turn_sin * tilt_cos, 0.0],
        [0.0, tilt_cos, -tilt_sin, 0.0],
        [turn_sin, turn_cos * tilt_sin, turn_cos * tilt_cos, 0.4 * index as f64],
    ];
    let [x, y, z] = rows.map(|[a, b, c, shift]| [a * PIXEL_MM, b * PIXEL_MM, c * PIXEL_MM, shift]);
    [x, y, z, [0.0, 0.0, 0.0, 1.0]]
}

fn reconstructed(frames: &'static [u8], insertion: Insertion) -> Result<Image> {
    let frame = move |index: u64| {
        let mut metadata = Metadata::default();
        metadata.insert_transform("ImageToReference", pose(index as usize));
        let image = Image::filled(ImageSpec::new(WIDTH, HEIGHT, DType::U8), |bytes| {
            bytes.copy_from_slice(&frames[index as usize * bytes.len()..][..bytes.len()]);
            Ok(())
        });
        Ok(Some(Frame::new(image?).with_metadata(metadata)))
    };
    let node = Reconstruct::new(SPACING_MM).origin(ORIGIN.into()).size(SIZE.into());
    let sweep = Generate::frames(frame)
        .length(FRAMES as u64)
        .then(node.interpolation(insertion).fill(HoleFilling::Off));
    sweep.stream()?.next().ok_or(Error::Ended)?.map(Frame::into_data)
}

fn main() -> Result<()> {
    let speckle = |pixel: usize| {
        ((pixel as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D) >> 56)
            as u8
    };
    let frames: &[u8] = Vec::from_iter((0..FRAMES * HEIGHT * WIDTH).map(speckle)).leak();
    let to_voxels = |index| {
        let rows = pose(index).into_iter().zip(ORIGIN);
        rows.flat_map(|([x, y, _, first], origin)| [x, y, first - origin].map(|mm| mm / SPACING_MM))
    };
    let peer = Peer::start(None)?;
    let whole = ImageSpec::new(WIDTH, HEIGHT, DType::U8).with_depth(FRAMES);
    peer.share("frames", Image::new(whole, frames.to_vec())?.array())?;
    peer.share("to_voxels", &Array::from_iter((0..FRAMES).flat_map(to_voxels)))?;
    figures::heading(format_args!(
        "{}\nMedian milliseconds for each of {FRAMES} frames of {WIDTH}x{HEIGHT}, into voxels of {SPACING_MM} mm.\n\
         insertion      NumPy  cineflow   × NumPy   L2 error",
        Gpu::shared()?.adapter()
    ));
    let cases = [("nearest", Insertion::Nearest), ("linear", Insertion::Linear)];
    for (name, insertion) in cases.into_iter().filter(|(name, _)| peer::is_wanted(name)) {
        let code =
            format!("reconstruct(frames, to_voxels, {:?}, '{name}')", SIZE.map(|voxels| voxels as usize));
        let error = peer.error(reconstructed(frames, insertion)?.array(), &code)?;
        let mut our_timer = || median_seconds(|| reconstructed(frames, insertion).map(drop)).map(Some);
        let times = peer::in_turns([&mut || peer.time("numpy", &code), &mut our_timer])?;
        let [theirs, ours] = times.map(|time| time.over(Figure::of(FRAMES as f64)));
        figures::show(
            format_args!("{name:10}{theirs:10}{ours:10}{:10}{error:11.1e}", theirs.over(ours)),
            json!({"case": name, "numpy_ms": theirs.value(), "ms": ours.value(), "error": error}),
        );
    }
    Ok(())
}
