//! An output is a transaction, whatever befalls its run.

mod batches;
mod every_write;
mod mishaps;
mod overwrites;

use std::collections::BTreeMap;
use std::path::Path;

use cineflow::*;

use crate::support::*;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The bytes of each file, also of those in folders within.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entry = |name: String| match folder.join(&name) {
        inner if inner.is_dir() => {
            contents(&inner).into_iter().map(|(within, bytes)| (format!("{name}/{within}"), bytes)).collect()
        }
        file => vec![(name, std::fs::read(file).unwrap())],
    };
    names(folder).into_iter().flat_map(entry).collect()
}

/// Writes frames of noise with these seeds, each with a time and a pose.
fn write_sweep(path: &Path, [width, height]: [usize; 2], seeds: std::ops::Range<u64>) {
    let frame = move |index: u64| {
        let mut metadata = Metadata::default();
        metadata.insert_transform("ProbeToTracker", [[index as f64 + 0.123456; 4]; 4]);
        let frame = Frame::new(noise_image(width, height, seeds.start + index)).with_metadata(metadata);
        Ok(Some(frame.with_time(std::time::Duration::from_millis(200 * index))))
    };
    Generate::frames(frame)
        .length(seeds.end - seeds.start)
        .then(FileWriter::create(path).unwrap())
        .run()
        .unwrap();
}

/// The first channel of each frame of a recording that reads to its end.
#[track_caller]
fn gray_frames(path: &Path) -> Vec<Vec<u8>> {
    let (frames, outcome) = read_all(path);
    outcome.unwrap();
    frames
        .iter()
        .map(|frame| pixels::<u8>(frame).into_iter().step_by(frame.spec().channels()).collect())
        .collect()
}
