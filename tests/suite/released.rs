//! `tests/released/` has one file of each format that we define. They never change; a new version adds one.

use std::path::{Path, PathBuf};

use crate::support::*;

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn run(folder: &Path, name: &str, more: &[&str]) -> String {
    cineflow(folder, &[&["run", released(name).to_str().unwrap()], more].concat(), 0, &[])
}

#[test]
fn a_pipeline_of_version_1_gives_the_same_pixels() {
    let folder = tempfile::tempdir().unwrap();
    write_mhd(&folder.path().join("f.mhd"), 3, 1, &[10, 100, 200], "");
    run(folder.path(), "pipeline-1.toml", &["--set", "input=f.mhd", "-o", "out.npy"]);
    // Flipped, less 5, and the greater of that and the input.
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, [195, 100, 200]);
    run(folder.path(), "pipeline-1.toml", &["--set", "input=f.mhd", "--render", "-o", "out.png"]);
}

#[test]
fn a_manifest_of_version_1_keeps_its_records() {
    let (folder, old) =
        (tempfile::tempdir().unwrap(), std::fs::read_to_string(released("manifest-1.jsonl")).unwrap());
    std::fs::write(folder.path().join("manifest.jsonl"), &old).unwrap();
    write_mhd(&folder.path().join("in/a.mhd"), 1, 1, &[5], "");
    cineflow(folder.path(), &["batch", "invert", "in/a.mhd", "-o", "."], 0, &["1 done"]);
    let new = std::fs::read_to_string(folder.path().join("manifest.jsonl")).unwrap();
    assert!(old.lines().all(|line| new.contains(line)), "{new}");
    // The first name belongs to an old record.
    assert_eq!(read_npy::<u8>(&folder.path().join("a-2.npy")).1, [250]);
}

#[test]
fn an_acquisition_is_read_whole() {
    let folder = tempfile::tempdir().unwrap();
    let samples = cineflow::array::ones(&[1, 2, 8, 2], cineflow::DType::F32).unwrap();
    cineflow::array::save(folder.path().join("in.npy"), samples).unwrap();
    std::fs::copy(released("acquisition-1.json"), folder.path().join("in.json")).unwrap();
    cineflow(folder.path(), &["run", "in.npy", "-o", "out.npy"], 0, &[]);
    let json =
        |path: PathBuf| serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).unwrap()).unwrap();
    let (old, new) = (json(released("acquisition-1.json")), json(folder.path().join("out.json")));
    old.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(new[key], *value, "{key}"));
}

#[test]
fn a_recording_keeps_its_pixels_spacing_times_and_metadata() {
    let mut graph = cineflow::Graph::new();
    let source = graph.add(cineflow::FileStreamer::open(released("sequence-1.mha")).unwrap());
    let described = graph.stream(source.output).unwrap().map(Result::unwrap).map(|frame| {
        let spacing = frame.spec().geometry().spacing().unwrap();
        format!(
            "{:?} {:?} {:?} {:?}",
            pixels::<u8>(&frame),
            &spacing[..2],
            frame.stamp().time(),
            frame.metadata().get("Gain")
        )
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        [r#"[65, 66] [0.25, 0.5] 0ns Some("3")"#, r#"[67, 68] [0.25, 0.5] 125ms Some("4")"#]
    );
}
