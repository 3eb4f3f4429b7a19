//! The demo and its network, against the simulator's own mask.

use std::f64::consts::PI;
use std::path::Path;

use crate::support::{assert_exit, cineflow, command, read_npy};

const PIXELS: usize = 360 * 300;
const PIPELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/pipelines/ventricle.toml");

/// Runs a command, and says for each pixel of each frame that it writes whether that is above 0.
fn marked(folder: &Path, arguments: &[&str]) -> Vec<bool> {
    cineflow(folder, &[arguments, &["-o", "marks.npy"]].concat(), 0, &[]);
    read_npy::<u8>(&folder.join("marks.npy")).1.iter().map(|value| *value > 0).collect()
}

fn count(marks: &[bool]) -> f64 {
    marks.iter().filter(|is_marked| **is_marked).count() as f64
}

fn dice(found: &[bool], truth: &[bool]) -> f64 {
    let both = Vec::from_iter(found.iter().zip(truth).map(|(found, truth)| found & truth));
    2.0 * count(&both) / (count(found) + count(truth))
}

#[test]
fn the_mask_is_an_ellipse_of_dark_blood() {
    let folder = tempfile::tempdir().unwrap();
    let masks = marked(folder.path(), &["run", "simulated:heart?mask=true", "--frames", "19"]);
    let bright = marked(folder.path(), &["run", "simulated:heart", "threshold:min=128", "--frames", "19"]);
    // The half-axes are 34 and 68 pixels at rest, and shrink by 24% in the middle of the beat.
    for (frame, scale) in [(0, 1.0), (18, 0.76)] {
        let [mask, bright] = [&masks, &bright].map(|all| &all[frame * PIXELS..][..PIXELS]);
        let area = PI * 34.0 * 68.0 * scale * scale;
        assert!((count(mask) / area - 1.0).abs() < 0.005, "{} pixels, not {area}", count(mask));
        assert!(count(bright) > area && dice(mask, bright) < 0.001);
    }
}

#[test]
fn the_network_finds_the_ventricle_with_both_engines() {
    let folder = tempfile::tempdir().unwrap();
    // It was not trained on these settings. In ten frames, this heart goes from rest to past the usual systole.
    let heart = "simulated:heart?contraction=2&gain=-3";
    let masks = marked(folder.path(), &["run", &format!("{heart}&mask=true"), "--frames", "10"]);
    for engine in ["gpu", "cpu"] {
        let model = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/models/ventricle.onnx");
        let step = format!("segment:model={model},engine={engine}");
        let labels = marked(folder.path(), &["run", heart, &step, "--frames", "10"]);
        assert_eq!(labels.len(), 10 * PIXELS);
        for (frame, (found, truth)) in labels.chunks(PIXELS).zip(masks.chunks(PIXELS)).enumerate() {
            // An outline that is off by one of the network's pixels all round scores about 0.94.
            assert!(dice(found, truth) > 0.97, "{engine}, frame {frame}: {}", dice(found, truth));
        }
    }
}

#[test]
fn the_ready_pipeline_measures_the_ventricle() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["run", PIPELINE, "--from", "area", "--frames", "1", "-o", "-"];
    let table = cineflow(folder.path(), &arguments, 0, &[]);
    let [names, values] = Vec::from_iter(table.lines())[..] else { panic!("not one row: {table}") };
    let (_, area) = names.split(',').zip(values.split(',')).find(|(name, _)| *name == "area_mm2").unwrap();
    assert!((area.parse::<f64>().unwrap() / (PI * 17.0 * 34.0) - 1.0).abs() < 0.03, "{area}");
}

#[test]
fn the_demo_tints_the_ventricle_with_nothing_installed() {
    let folder = tempfile::tempdir().unwrap();
    let mut demo = command(folder.path(), &["demo", "--frames", "1", "-o", "demo.npy"]);
    demo.env("ORT_DYLIB_PATH", folder.path().join("missing"));
    assert_exit(demo.output().unwrap(), 0, &["knows only the simulation", "our own engine"]);
    cineflow(folder.path(), &["demo", "colormap:name=red-blue", "--frames", "1", "-o", "bare.npy"], 0, &[]);
    let [tinted, bare] = ["demo.npy", "bare.npy"].map(|name| read_npy::<u8>(&folder.path().join(name)));
    assert_eq!(tinted.0, bare.0);
    let changed = tinted.1.chunks(3).zip(bare.1.chunks(3)).map(|(tinted, bare)| tinted != bare);
    let mask = marked(folder.path(), &["run", "simulated:heart?mask=true", "--frames", "1"]);
    assert!(dice(&Vec::from_iter(changed), &mask) > 0.97);
}
