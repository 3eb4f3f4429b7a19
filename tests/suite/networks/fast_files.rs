//! FAST's networks in `.fpl` files, against the steps that say the same; and a network on pieces of a frame.

use cineflow::pipeline::SourceOptions;
use tempfile::TempDir;

use super::*;

const STREAMER: &str = "ProcessObject frames ImageFileStreamer\nAttribute fileformat $CURRENT_PATH$f_#.mhd\n";
const MODEL: &str = "Attribute model $CURRENT_PATH$m.onnx";
const SCALE: &str = "Attribute scale-factor 0.004";

/// With `m.onnx`, `f_0.mhd` and `f_1.mhd`.
fn model_and_frames() -> TempDir {
    let folder = written("small_model.py", "m.onnx", &[]);
    for index in 0..2 {
        write_mhd(&folder.path().join(format!("f_{index}.mhd")), 24, 17, &noise(24 * 17, index), "");
    }
    folder
}

/// The bytes that `run` writes to a file with this extension.
#[track_caller]
fn result(folder: &TempDir, arguments: &str, extension: &str) -> Vec<u8> {
    let output = format!("out.{extension}");
    let arguments = Vec::from_iter(["run"].into_iter().chain(arguments.split(' ')).chain(["-o", &output]));
    cineflow(folder.path(), &arguments, 0, &[]);
    std::fs::read(folder.path().join(output)).unwrap()
}

fn put(folder: &TempDir, objects: &str) {
    std::fs::write(folder.path().join("p.fpl"), format!("{STREAMER}{objects}")).unwrap();
}

#[test]
fn a_network_on_pieces_labels_as_it_does_the_whole_frame() {
    let folder = model_and_frames();
    for engine in ["gpu", "cpu"] {
        let segment = format!("segment:model=m.onnx,engine={engine}");
        let in_pieces = format!("f_#.mhd patches:size=8,overlap=0.125,border=0 {segment} stitch overlay");
        let whole = format!("f_#.mhd {segment} overlay:image=input");
        assert!(result(&folder, &in_pieces, "npy") == result(&folder, &whole, "npy"), "{engine}");
    }
}

#[test]
fn each_attribute_of_a_segmentation_is_a_setting_of_ours() {
    let folder = model_and_frames();
    let mut results = Vec::new();
    for (attributes, settings) in [
        ("Attribute inference-engine OpenVINO\nAttribute ignore-channels -1".into(), "scale=1"),
        (
            format!("{SCALE}\nAttribute threshold 0.8\nAttribute resize-to-original-size true"),
            "scale=0.004,threshold=0.8",
        ),
        (format!("{SCALE}\nAttribute signed-input-normalization true"), "scale=0.008,mean=1"),
        (
            format!("{SCALE}\nAttribute ignore-channels 1\nAttribute output-nodes scores"),
            "scale=0.004,ignore=1",
        ),
        (format!("{SCALE}\nAttribute input-nodes image:1,9,12"), "scale=0.004,size=12,9"),
        (
            format!("{SCALE}\nAttribute input-nodes image:6,12,1\nAttribute preserve-aspect true"),
            "scale=0.004,fit=width,size=12,6",
        ),
        (format!("{SCALE}\nAttribute heatmap-output true"), "scale=0.004 crop:input=segment.scores"),
    ] {
        put(
            &folder,
            &format!("ProcessObject net SegmentationNetwork\n{MODEL}\n{attributes}\nInput 0 frames 0"),
        );
        let found = result(&folder, "p.fpl", "npy");
        assert!(
            found == result(&folder, &format!("f_#.mhd segment:model=m.onnx,{settings}"), "npy"),
            "{settings}"
        );
        assert!(!results.contains(&found), "{settings} changes nothing");
        results.push(found);
    }
}

#[test]
fn a_classification_has_its_labels_and_shows_as_text() {
    let folder = model_and_frames();
    let objects = format!(
        "ProcessObject net ImageClassificationNetwork\n{MODEL}\n{SCALE}\nAttribute output-nodes means:3
        Attribute labels none \"very bright\" dark\nInput 0 frames 0
        ProcessObject text ClassificationToText\nAttribute average_size 10\nInput 0 net 0
        Renderer words TextRenderer\nAttribute font_size 20\nInput 0 text 0
        Renderer gray ImageRenderer\nInput 0 frames 0\nView view gray words"
    );
    put(&folder, &objects);
    let steps = "f_#.mhd classify:model=m.onnx,scale=0.004,output=means,labels=none,bright,dark";
    let [found, expected] =
        ["p.fpl", steps].map(|run| String::from_utf8(result(&folder, run, "csv")).unwrap().replace('"', ""));
    assert_eq!(found, expected.replace("bright", "very bright"));
    let rendered = result(&folder, "p.fpl --render --size 160x120", "npy");
    put(&folder, &objects.replace("gray words", "gray"));
    assert!(rendered != result(&folder, "p.fpl --render --size 160x120", "npy"));
}

#[test]
fn a_heatmap_of_stitched_scores_shows_the_confident_channels() {
    let folder = model_and_frames();
    let objects = format!(
        "ProcessObject cut PatchGenerator\nAttribute patch-size 8 8\nAttribute patch-overlap 0.125\nInput 0 frames
        ProcessObject net SegmentationNetwork\n{MODEL}\n{SCALE}\nAttribute heatmap-output true\nInput 0 cut
        ProcessObject whole PatchStitcher\nInput 0 net
        Renderer heat HeatmapRenderer\nAttribute hidden-channels 0\nAttribute min-confidence 0.7
        Attribute channel-colors 2 white\nInput 0 whole"
    );
    put(&folder, &objects);
    let file = PipelineFile::from_text(folder.path().join("p.fpl"), &format!("{STREAMER}{objects}"));
    assert!(file.to_toml().unwrap().contains("lime,blue,white,yellow"));
    let (keep, shown) = collector::<Labels>();
    let pipeline = file.build(&Registry::default(), &SourceOptions::default()).unwrap();
    pipeline.select("heat-0").unwrap().end(keep).unwrap().run().unwrap();
    result(&folder, "f_#.mhd segment:model=m.onnx,scale=0.004,threshold=0.7", "npy");
    let labels = read_npy::<u8>(&folder.path().join("out.npy")).1;
    // Channel 0 would be label 1.
    let expected = Vec::from_iter(labels.iter().map(|&label| if label == 0 { 0 } else { label + 1 }));
    assert!([0, 2, 3].iter().all(|label| expected.contains(label)));
    let as_bytes =
        |labels: &Labels| pixels::<u8>(&Image::from_array(labels.array().astype(DType::U8)).unwrap());
    assert_eq!(Vec::from_iter(values(&shown).iter().flat_map(as_bytes)), expected);
    result(&folder, "p.fpl --render --size 64x48", "npy");
}

#[test]
fn a_plain_network_is_the_step_network() {
    let folder = model_and_frames();
    let network = format!("ProcessObject net NeuralNetwork\n{MODEL}\nAttribute output-nodes scores");
    put(&folder, &format!("{network}\nInput 0 frames"));
    let whole = result(&folder, "f_#.mhd network:model=m.onnx,scale=1,output=scores", "npy");
    assert!(result(&folder, "p.fpl", "npy") == whole);
    let cut = "ProcessObject cut PatchGenerator\nAttribute patch-size 8 8\nAttribute patch-overlap 0.125";
    put(
        &folder,
        &format!(
            "{cut}\nInput 0 frames\n{network}\nInput 0 cut\nProcessObject all PatchStitcher\nInput 0 net"
        ),
    );
    assert!(result(&folder, "p.fpl", "npy") == whole);
}

#[test]
fn what_we_cannot_run_is_refused_by_name() {
    for (object, words) in [
        ("SegmentationNetwork\nAttribute model vein.xml", &["line 4", "`vein.xml`", "OpenVINO", "ONNX"][..]),
        ("NeuralNetwork", &["line 3", "no model"]),
        ("NeuralNetwork\nAttribute model m.onnx\nAttribute input-nodes a:1 b:2", &["line 5", "one node"]),
        ("PatchGenerator", &["line 3", "patch-size"]),
        ("PatchGenerator\nAttribute patch-size 8", &["line 4", "two or three"]),
        ("TissueSegmentation", &["FAST's class `TissueSegmentation`"]),
    ] {
        let text = format!("{STREAMER}ProcessObject last {object}\nInput 0 frames");
        assert_mentions(PipelineFile::from_text("p.fpl", &text).to_toml(), words);
    }
}
