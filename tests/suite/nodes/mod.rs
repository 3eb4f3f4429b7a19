//! The built-in nodes, as steps, against `references.py`.
//!
//! Each table of cases runs on awkward images and, with the public data, on the real recording.

mod basics;
mod filters;
mod geometry;
mod intensity;
mod manual;
mod measurement;
mod motion;
mod non_local_means;
mod patches;
mod saturation;
mod segmentation;
mod steps;
mod temporal;
mod wide;

use cineflow::array as np;
use cineflow::frame::AnyImage;
use cineflow::*;

use crate::numpy::NumPy;
use crate::support::*;

const EXACT: f64 = 0.0;
/// Sums of up to a few hundred terms in f32 stay under this share of the greatest value, while one
/// wrong tap moves a noisy pixel by about 1e-3 or more.
const SUMS: f64 = 1e-5;
/// For GPUs' `exp2` and `pow`, which may be off by tens of ulps, and for positions in f32.
const LOOSE: f64 = 1e-4;

/// Whole quads with a ragged last strip; odd rows narrower than a window; one pixel.
const GRAY: [&str; 3] = ["picture('u1', 37, 68)", "picture('f4', 3, 67)", "picture('i2', 1, 1)"];
const COLOR: &str = "picture('u2', 9, 5, 3)";
const VOLUME: &str = "picture('i2', 5, 6, 7)";
const ALL: [&str; 5] = [GRAY[0], GRAY[1], GRAY[2], COLOR, VOLUME];

/// Steps, what they must give for the image `a`, and the tolerance. The result keeps the type of
/// `a`, unless the steps end with `>` and another.
type Case<'a> = (&'a str, &'a str, f64);

fn python() -> NumPy {
    let mut numpy = NumPy::start();
    numpy.run(&format!("use({:?})", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/nodes/references.py")));
    numpy
}

/// Python for these frames of the real recording.
fn heart(frames: &str) -> String {
    format!("heart({:?}, {frames})", data())
}

/// Steps that start with channel data get as many frames of the simulated vessel instead.
fn pipeline(frames: Vec<Image>, steps: &str) -> Result<Pipeline> {
    let (registry, count) = (Registry::default(), frames.len() as u64);
    let source = match registry.takes::<ChannelData>(steps.trim().split([' ', ':']).next().unwrap()) {
        true => Pipeline::new(SimulatedEchoes::vessel().limit(count)),
        false => {
            Pipeline::new(Generate::new(move |index| Ok(Some(frames[index as usize].clone()))).length(count))
        }
    };
    steps.split_whitespace().try_fold(source, |pipeline, step| pipeline.step(&registry, step))
}

fn results<K: Kind>(frames: Vec<Image>, steps: &str) -> Result<Vec<Frame<K>>> {
    let (keep, kept) = collector();
    let mut graph = pipeline(frames, steps)?.end(keep)?;
    graph.set_gpu(Gpu::current()?);
    graph.run()?;
    Ok(kept.lock().unwrap().clone())
}

fn through(image: &Image, steps: &str) -> Result<Image> {
    Ok(Image::clone(&results::<AnyImage>(vec![image.clone()], steps)?[0]))
}

/// An image that states its type's range, as the references assume.
fn image(numpy: &mut NumPy, code: &str) -> Image {
    let [array] = numpy.given([code]);
    let image = Image::from_array(array).unwrap();
    image.with_spec(image.spec().with_shades()).unwrap()
}

/// The frames along the first axis of what `code` gives.
fn frames(numpy: &mut NumPy, code: &str) -> Vec<Image> {
    let [array] = numpy.given([code]);
    (0..array.shape()[0] as isize)
        .map(|index| Image::from_array(array.slice(np::index![index])).unwrap())
        .collect()
}

fn compare(numpy: &mut NumPy, frames: &[Image], is_sequence: bool, (steps, reference, tolerance): Case) {
    let (steps, dtype) = steps
        .rsplit_once(" > ")
        .map_or((steps, frames[0].spec().dtype()), |(steps, dtype)| (steps, dtype.parse().unwrap()));
    let made = results::<AnyImage>(frames.into(), steps).and_then(|made| {
        assert_eq!(made[0].spec().dtype(), dtype, "{steps}");
        let arrays: Vec<Array> = made.iter().map(|frame| frame.array().clone()).collect();
        if is_sequence { np::stack(&arrays, 0) } else { Ok(arrays[0].clone()) }
    });
    numpy.same_picture(made, &format!("{reference} # {steps}"), tolerance);
}

fn check(inputs: &[&str], cases: &[Case]) {
    let mut numpy = python();
    for input in inputs {
        let image = [image(&mut numpy, input)];
        cases.iter().for_each(|&case| compare(&mut numpy, &image, false, case));
    }
}

fn check_sequences(inputs: &[&str], cases: &[Case]) {
    let mut numpy = python();
    for input in inputs {
        let frames = frames(&mut numpy, input);
        cases.iter().for_each(|&case| compare(&mut numpy, &frames, true, case));
    }
}

fn spaced(image: &Image, spacing: [f64; 3]) -> Image {
    image.with_geometry(Geometry::default().with_spacing(spacing))
}
