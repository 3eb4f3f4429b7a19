//! Keeps `docs/nodes.md` and its pictures in step with the registry.
//!
//! `CINEFLOW_UPDATE_DOCS=1 scripts/test manual` writes them anew. Look at a picture before you commit it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cineflow::graph::NodeInfo;

use super::*;

const INTRODUCTION: &str = include_str!("manual_introduction.md");
/// Mid-systole, where the walls move fastest.
const SHOWN_FRAME: usize = 10;
/// In levels. Another GPU may round some pixels the other way, and JPEG spreads that.
const MEAN_ERROR: f64 = 1.0;

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
}

fn is_updating() -> bool {
    std::env::var_os("CINEFLOW_UPDATE_DOCS").is_some()
}

fn heart_frames(count: usize) -> Vec<Image> {
    static BEAT: LazyLock<Vec<Image>> =
        LazyLock::new(|| drain(SimulatedHeart::new().then(Relay::<Image>::default()).stream().unwrap()));
    BEAT.iter().cycle().take(count).cloned().collect()
}

/// That of `wgsl` needs a file, which only the project's folder has.
fn example(node: &NodeInfo) -> &str {
    node.example().unwrap_or("wgsl:file=assets/pipelines/posterize.wgsl,levels=4")
}

/// What an example sends last. Beats pass until a trace is full, and the nodes for volumes get frames as one.
/// `reconstruct` shows the middle of the simulated sweep.
fn shown<K: Kind>(node: &NodeInfo, more: &str) -> K {
    let mut frames = heart_frames(match node.name() {
        "m-mode" => 200,
        "spectral-doppler" => 680,
        "ensemble" | "wall-filter" | "doppler" | "power-doppler" | "color-flow" => 16,
        _ => SHOWN_FRAME,
    });
    if node.name() == "surface" {
        let pixels = frames.iter().flat_map(pixels::<u8>).collect();
        frames = vec![Image::new(frames[0].spec().with_depth(frames.len()), pixels).unwrap()];
    }
    if ["slice", "reslice", "project", "render-volume"].contains(&node.name()) {
        let pixels = heart_frames(200).iter().flat_map(pixels::<u8>).collect();
        frames = vec![Image::new(frames[0].spec().with_depth(200), pixels).unwrap()];
    }
    let steps = format!("{} {more}", example(node));
    if node.name() == "reconstruct" {
        let (sweep, registry) = (Pipeline::new(SimulatedSweep::new()), Registry::default());
        let middle =
            ["reconstruct", "slice"].iter().try_fold(sweep, |sweep, step| sweep.step(&registry, step));
        let (keep, kept) = collector::<K>();
        middle.unwrap().end(keep).unwrap().run().unwrap();
        return values(&kept).remove(0);
    }
    results::<K>(frames, &steps).unwrap_or_else(|error| panic!("{steps}: {error}")).pop().unwrap().into_data()
}

/// `None` for a node that only measures.
fn picture(node: &NodeInfo) -> Option<image::RgbImage> {
    let example = pipeline(Vec::new(), example(node)).unwrap();
    let more = match node.name() {
        "track-template" => "overlay",
        "ensemble" => "demodulate beamform envelope slice log-compress dynamic-range",
        "demodulate" | "tgc" => "cast:to=f32 channel:0 resize:width=240,height=200 clip:min=-9,max=9",
        "beamform" => "envelope log-compress dynamic-range",
        "wall-filter" => "envelope slice",
        "log-compress" => "clip:min=-70",
        "spectral-doppler" => "log-compress dynamic-range:range=45",
        _ if example.sends::<Measurements>() || example.sends::<Mesh>() => return None,
        _ if example.sends::<VectorField>() => "vector-color",
        _ if example.sends::<Labels>() => "overlay:opacity=0.7,outline=0,image=input",
        _ => "",
    };
    let result: Image = shown(node, more);
    let scaled = if result.spec().dtype() == DType::U8 { "" } else { "normalize:u8" };
    let small = through(&result, &format!("{scaled} rgb resize:width=240,interpolation=area")).unwrap();
    image::RgbImage::from_raw(240, small.spec().height() as u32, pixels(&small))
}

fn sample_table(node: &NodeInfo) -> String {
    let table: Measurements = shown(node, "");
    let cell = |cell: &Value| {
        if let Value::Number(number) = cell {
            ((number * 10.0).round() / 10.0).to_string()
        } else {
            cell.to_string()
        }
    };
    let lines = table.rows().take(2).map(|row| row.iter().map(cell).collect::<Vec<_>>().join(",") + "\n");
    format!("```text\n{}\n{}```\n", table.columns().join(","), lines.collect::<String>())
}

fn section(registry: &Registry, node: &NodeInfo, has_picture: bool) -> String {
    let (name, example) = (node.name(), example(node));
    let mut text = format!("\n### {name}\n\n");
    if has_picture {
        writeln!(
            text,
            "<img src=\"gallery/{name}.jpg\" align=\"right\" alt=\"The result of the example\">\n"
        )
        .unwrap();
    }
    writeln!(text, "{}\n", [node.help(), node.details()].join("\n").trim()).unwrap();
    let ports = registry.signatures(name).unwrap().join("`, or `");
    writeln!(text, "Ports: `{ports}`.\n\nExample: `{example}`\n").unwrap();
    text += &if has_picture { "<br clear=\"right\">\n".into() } else { sample_table(node) };
    if !node.parameters().is_empty() {
        text += "\n| Parameter | Default | Takes | Meaning |\n|---|---|---|---|\n";
    }
    for parameter in node.parameters() {
        let default = if *parameter.initial() == Value::Unset {
            String::new()
        } else {
            format!("`{}`", parameter.initial())
        };
        writeln!(
            text,
            "| `{}` | {default} | {} | {} |",
            parameter.name(),
            parameter.expected(),
            parameter.help()
        )
        .unwrap();
    }
    text
}

fn check_picture(name: &str, picture: &image::RgbImage) {
    let path = docs().join(format!("gallery/{name}.jpg"));
    let mut jpeg = Vec::new();
    picture.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 80)).unwrap();
    if is_updating() {
        std::fs::write(&path, &jpeg).unwrap();
    }
    let picture = image::load_from_memory(&jpeg).unwrap().into_rgb8();
    let stored = image::open(&path).unwrap().into_rgb8();
    let error: f64 = stored.iter().zip(picture.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
    let is_same = stored.dimensions() == picture.dimensions() && error / stored.len() as f64 <= MEAN_ERROR;
    assert!(is_same, "{} is outdated: its mean error is {}", path.display(), error / stored.len() as f64);
}

/// On the modest device, so this also shows that no node needs more than WebGPU's default limits.
#[test]
fn the_manual_and_its_gallery_are_what_the_registry_gives() {
    modest_gpu().scope(check_manual);
}

fn check_manual() {
    let registry = Registry::default();
    let nodes: Vec<_> = registry.nodes().collect();
    let (mut contents, mut sections, mut pictures) = (String::new(), String::new(), 0);
    for theme in nodes.chunk_by(|a, b| a.0 == b.0) {
        let links: Vec<_> = theme.iter().map(|(_, node)| format!("[{0}](#{0})", node.name())).collect();
        writeln!(contents, "| {} | {} |", theme[0].0, links.join(", ")).unwrap();
        write!(sections, "\n## {}\n", theme[0].0).unwrap();
        for (_, node) in theme {
            let picture = picture(node).inspect(|picture| check_picture(node.name(), picture));
            pictures += usize::from(picture.is_some());
            sections += &section(&registry, node, picture.is_some());
        }
    }
    let (path, text) = (docs().join("nodes.md"), INTRODUCTION.replace("CONTENTS\n", &contents) + &sections);
    if is_updating() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "docs/nodes.md is outdated; see the top of this file"
    );
    assert_eq!(docs().join("gallery").read_dir().unwrap().count(), pictures, "a picture has no node");
}
