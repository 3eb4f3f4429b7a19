//! Feeds the parsers of the target that `CINEFLOW_FUZZ` names. `scripts/fuzz` runs each target in a scratch folder.
//!
//! Where a target has several parsers, an input's first letter chooses one. `seeds` uses the same letters.

#![no_main]

mod wrapping;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::LazyLock;

use cineflow::frame::color_table::Table;
use cineflow::io::{IgtlAddress, OutputOptions};
use cineflow::network::Model;
use cineflow::pipeline::SourceOptions;
use cineflow::{Acquisition, Pipeline, PipelineFile, Registry, Wgsl, array, fuzzing};
use libfuzzer_sys::{Corpus, fuzz_target};

/// Arrays that the seeds have, in each form that `--dataset` takes.
const DATASETS: [&str; 6] = ["frames:row,frame,column", "iq", "cells{#}", "RF", "b_data", "raw_data"];

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("CINEFLOW_FUZZ").expect("run this with scripts/fuzz"));

// Without a level, notices would go to standard error.
fuzz_target!(init: log::set_max_level(log::LevelFilter::Error), |bytes: &[u8]| -> Corpus {
    note_latest(bytes).expect("room for the latest input");
    match (TARGET.as_str(), bytes) {
        ("mha", _) => {
            // An unfinished recording has its pixels here, whatever its header says.
            written("input.raw", b"ABCD");
            play("input.mha", bytes);
        }
        ("nrrd", _) => play("input.nrrd", bytes),
        (extension @ ("mat" | "h5"), [.., last]) => {
            let name = format!("input.{extension}");
            play(&name, bytes);
            fuzzing::read_dataset(Path::new(&name), DATASETS[usize::from(*last) % DATASETS.len()]);
        }
        ("onnx", _) => {
            written("weights.bin", &[0; 64]);
            if let Ok(model) = Model::open(written("input.onnx", bytes)) {
                let _ = (model.unsupported_operators(), model.gives_probabilities(&model.outputs()[0]));
                model.inputs().iter().for_each(|input| _ = input.to_string());
            }
        }
        ("igtl", _) => fuzzing::read_messages(bytes),

        ("nii", [b'n', file @ ..]) => play("input.nii", file),
        ("nii", [b'z', file @ ..]) => play("input.nii.gz", file),
        ("nii", [b'h', file @ ..]) => {
            written("input.img", file);
            play("input.hdr", file);
        }

        ("npy", [b'r', file @ ..]) => play("input.npy", file),
        ("npy", [b'a', file @ ..]) => _ = array::load(written("input.npy", file)),
        ("npy", [b'z', file @ ..]) => _ = array::load_npz(written("input.npz", file)),
        ("npy", [b'j', json @ ..]) => read_acquisition(json),

        ("dcm", [b'f', file @ ..]) => play("input.dcm", file),
        ("dcm", [b'd', file @ ..]) => play("DICOMDIR", file),
        ("codecs", _) if let Some(file) = wrapping::in_dicom(bytes) => play("input.dcm", &file),

        ("pictures", [b'p', file @ ..]) => play("input.png", file),
        ("pictures", [b'b', file @ ..]) => play("input.bmp", file),
        ("pictures", [b'j', file @ ..]) => play("input.jpg", file),
        ("pictures", [b't', file @ ..]) => play("input.tif", file),
        ("pictures", [b'v', file @ ..]) => _ = fuzzing::walk_containers(written("input.avi", file)),

        // The stand-in for ffprobe prints this file.
        ("video", [b'p', printed @ ..]) => play("input.mp4", printed),
        ("video", [b'c', frames @ ..]) => fuzzing::read_camera(frames),

        ("pipelines", [b't', file @ ..]) => build("input.toml", &text(file)),
        ("pipelines", [b'f', file @ ..]) => build("input.fpl", &text(file)),
        ("pipelines", [b's', lines @ ..]) => _ = add_steps(&text(lines)),
        ("pipelines", [b'c', lines @ ..]) => fuzzing::read_arguments(text(lines).lines()),

        ("shaders", [b'l', code @ ..]) => fuzzing::link_shader(with_module(&text(code))),
        ("shaders", [b'c', code @ ..]) => fuzzing::check_shader(with_module(&text(code))),
        ("shaders", [b'f', code @ ..]) => _ = Wgsl::from_file(written("input.wgsl", code)),
        ("shaders", [b'e', code @ ..]) => fuzzing::read_expression(&text(code)),

        ("texts", [b'c', table @ ..]) => _ = Table::read(written("input.csv", table)),
        ("texts", [b'a', address @ ..]) => _ = text(address).parse::<IgtlAddress>(),
        ("texts", [b'n', name @ ..]) => fuzzing::read_recording(Path::new(&text(name))),
        ("texts", [b'e', subscripts @ ..]) => fuzzing::read_subscripts(&text(subscripts)),
        ("texts", [b'p', parameters @ ..]) => fuzzing::read_kernel_parameters(&text(parameters)),
        ("texts", [b'x', xml @ ..]) => _ = read_plus_configuration(written("input.xml", xml)),
        ("texts", [b'k', lines @ ..]) => fuzzing::read_key(written("input.key.jsonl", lines)),
        ("texts", [b'm', lines @ ..]) => {
            written("manifest.jsonl", lines);
            fuzzing::read_manifest(Path::new("."));
        }
        _ => return Corpus::Reject,
    }
    Corpus::Keep
});

/// A stack overflow ends libFuzzer before it can save the input, so the script takes it from this file.
fn note_latest(bytes: &[u8]) -> std::io::Result<()> {
    static LATEST: LazyLock<File> =
        LazyLock::new(|| File::create("/latest").expect("run this with scripts/fuzz"));
    LATEST.write_all_at(bytes, 0)?;
    LATEST.set_len(bytes.len() as u64)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn written<'a>(name: &'a str, bytes: &[u8]) -> &'a Path {
    std::fs::write(name, bytes).expect("room in the scratch folder");
    Path::new(name)
}

fn play(name: &str, bytes: &[u8]) {
    fuzzing::read_recording(written(name, bytes));
}

/// Reads the JSON alone, and then as the description of channel data.
fn read_acquisition(json: &[u8]) {
    let _ = Acquisition::load(written("channels.json", json));
    play("channels.npy", &std::fs::read("BESIDE/channels.npy").expect("the files that `seeds` writes"));
}

/// Checking the graph reads the configuration, and needs no device.
fn read_plus_configuration(path: &Path) -> cineflow::Result<()> {
    use cineflow::{Node, Reconstruct, SimulatedSweep};
    Pipeline::new(SimulatedSweep::new().then(Reconstruct::from_config(path))).discard()?.check().map(drop)
}

/// Builds the graph of a pipeline file, and converts the file.
fn build(name: &str, text: &str) {
    let file = PipelineFile::from_text(name, text);
    if let Ok(toml) = file.to_toml() {
        let _ = PipelineFile::from_text("converted.toml", &toml).to_toml();
        let _ = file.build(&Registry::default(), &SourceOptions::default());
    }
}

/// The first line is an input, and the others are steps. A last line that starts with `>` is an output.
fn add_steps(text: &str) -> cineflow::Result<()> {
    let mut lines = text.lines();
    let mut pipeline = Pipeline::open(lines.next().unwrap_or_default(), &SourceOptions::default())?;
    for line in lines {
        if let Some(output) = line.strip_prefix('>') {
            return pipeline.write(output, &OutputOptions::default()).map(drop);
        }
        pipeline = pipeline.step(&Registry::default(), line)?;
    }
    Ok(())
}

/// A `~` parts the shader from the module `other`, and that from the definition of `$WORD`.
fn with_module(text: &str) -> Wgsl {
    let mut parts = text.splitn(3, '~');
    let [own, module, word] = [(); 3].map(|()| parts.next().unwrap_or_default());
    Wgsl::from(own).with_module("other", module).define_optional("WORD", word)
}
