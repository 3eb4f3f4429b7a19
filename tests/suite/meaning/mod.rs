//! What a frame means, and how that passes through nodes: quantity, range, place and validity.

mod identities;
mod places;
mod ranges;
mod regions;
mod silent_nodes;

use cineflow::frame::{AnyImage, Quantity, ValueRange};
use cineflow::*;

use crate::support::*;

type Matrix = [[f64; 4]; 4];

/// A probe that is tilted about two axes, with pixels of 0.2 by 0.3 mm.
const TILTED: Matrix =
    [[0.12, -0.192, 0.48, 40.0], [0.16, 0.144, -0.36, -15.0], [0.0, 0.18, 0.8, 7.0], [0.0, 0.0, 0.0, 1.0]];

fn mapped(matrix: &Matrix, [x, y, z]: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|row| matrix[row][0] * x + matrix[row][1] * y + matrix[row][2] * z + matrix[row][3])
}

fn pose(frame: &Frame<Image>, name: &str) -> Option<Matrix> {
    frame.metadata().transforms().find(|(known, _)| *known == name).map(|(_, matrix)| matrix)
}

fn with_pose(image: Image, name: &str, matrix: Matrix) -> Frame<Image> {
    let mut metadata = Metadata::default();
    metadata.insert_transform(name, matrix);
    Frame::new(image).with_metadata(metadata)
}

fn playing<K: Kind>(frames: &[Frame<K>]) -> Pipeline {
    let (frames, count) = (frames.to_vec(), frames.len() as u64);
    Pipeline::new(Generate::frames(move |index| Ok(Some(frames[index as usize].clone()))).length(count))
}

fn extended(registry: &Registry, pipeline: Pipeline, steps: &str) -> Result<Pipeline> {
    steps.split_whitespace().try_fold(pipeline, |pipeline, step| pipeline.step(registry, step))
}

fn gathered<K: Kind>(pipeline: Pipeline) -> Result<Vec<Frame<K>>> {
    let (keep, kept) = collector();
    pipeline.end(keep)?.run()?;
    Ok(kept.lock().unwrap().clone())
}

fn plain(frame: &Frame<AnyImage>) -> Frame<Image> {
    Frame::new(Image::clone(frame)).with_metadata(frame.metadata().clone())
}

fn through_all(registry: &Registry, frames: &[Frame<Image>], steps: &str) -> Result<Vec<Frame<Image>>> {
    Ok(gathered(extended(registry, playing(frames), steps)?)?.iter().map(plain).collect())
}

fn through(frame: impl Into<Frame<Image>>, steps: &str) -> Frame<Image> {
    through_all(&Registry::default(), &[frame.into()], steps).unwrap().remove(0)
}

fn numbers(image: &Image) -> Vec<f64> {
    let floats = image.array().astype(DType::F32).unwrap();
    floats.read::<f32>().unwrap().iter().map(|&value| value.into()).collect()
}

/// Noise of 24 by 24, with each byte turned into a value.
fn picture<T: array::Element>(value: impl Fn(u8) -> T) -> Image {
    Image::from_vec(24, 24, noise(24 * 24, 3).into_iter().map(value).collect()).unwrap()
}

fn stating(image: &Image, change: impl Fn(ImageSpec) -> ImageSpec) -> Image {
    image.with_spec(change(*image.spec())).unwrap()
}

#[test]
fn a_frame_made_from_an_invalid_one_is_invalid() {
    let marked = |is_valid| {
        let mut metadata = Metadata::default();
        metadata.set_validity(is_valid);
        Frame::new(row(&[1u8, 2])).with_metadata(metadata)
    };
    let mut graph = Graph::new();
    let good = graph.add(Generate::frames(move |_| Ok(Some(marked(true)))).length(2));
    let failing = graph.add(Generate::frames(move |index| Ok(Some(marked(index == 0)))).length(2));
    let blend = graph.add(Blend::new(0.5));
    graph.connect(good.output, blend.input).unwrap();
    graph.connect(failing.output, blend.other).unwrap();
    let frames = graph.stream(blend.output).unwrap();
    assert_eq!(frames.map(|frame| frame.unwrap().is_valid()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn an_invalid_frame_spoils_the_results_whose_window_holds_it() {
    let marked = |index| {
        let mut metadata = Metadata::default();
        metadata.set_validity(index != 2);
        Frame::new(row(&[1u8, 2])).with_metadata(metadata)
    };
    for (steps, expected) in
        [("gaussian", &[2][..]), ("frame-difference", &[2, 3]), ("moving-average:3", &[2, 3, 4])]
    {
        let made = through_all(&Registry::default(), &Vec::from_iter((0..7).map(marked)), steps).unwrap();
        assert_eq!(Vec::from_iter((0..7).filter(|&index| !made[index].is_valid())), expected, "{steps}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn info_shows_the_meaning() {
    let info = |file: &str, more: &[&str]| cineflow(&data(), &[&["info", file], more].concat(), 0, &[]);
    let (two_scales, upside_down) = ("../cases/regions_two_scales.dcm", "../cases/plus_upside_down.igs.mha");
    let lines = info(two_scales, &[]);
    for expected in ["range    0 to 255", "spacing  by region", "0.2 mm by 0.2 mm", "0.5 mm by 0.5 mm"] {
        assert!(lines.contains(expected), "{lines}");
    }
    assert!(info(upside_down, &[]).contains("axes running left, up"));
    assert!(info("rf/PWI_disk.npy", &[]).contains("quantity channels"));
    let json: serde_json::Value = serde_json::from_str(&info(two_scales, &["--json"])).unwrap();
    assert_eq!((&json["quantity"], &json["regions"][1]["x"]["unit"]), (&"unknown".into(), &"mm".into()));
    assert_eq!(json["range"], serde_json::json!([0.0, 255.0]));
}
