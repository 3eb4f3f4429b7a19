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
    write_mhd(&folder.path().join("a.mhd"), 1, 1, &[5], "");
    cineflow(folder.path(), &["batch", "invert", "a.mhd", "-o", "."], 0, &["1 done"]);
    let new = std::fs::read_to_string(folder.path().join("manifest.jsonl")).unwrap();
    // All but the folder of each input stays.
    for line in old.lines().map(|line| line.parse::<serde_json::Value>().unwrap()) {
        let is_kept = |now: serde_json::Value| {
            ["status", "output", "frames", "error"].iter().all(|key| now[key] == line[key])
                && line["input"] == format!("/archive/{}", now["input"].as_str().unwrap())
        };
        assert!(new.lines().any(|now| is_kept(now.parse().unwrap())), "{new}");
    }
    // The first name belongs to an old record.
    assert_eq!(read_npy::<u8>(&folder.path().join("a-2.npy")).1, [250]);
}

#[test]
fn a_manifest_of_version_2_and_its_key_keep_their_records() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("results")).unwrap();
    let files = [("manifest-2.jsonl", "results/manifest.jsonl"), ("key-1.jsonl", "results.key.jsonl")];
    files.iter().for_each(|(name, place)| _ = std::fs::copy(released(name), path(place)).unwrap());
    std::fs::write(path("results/recording-8a41c07be2d95f36.npy"), "old").unwrap();
    // The key knows this recording, which is not there, so its result stays.
    let arguments = ["batch", "invert", "/no-archive/a.dcm", "-o", "results", "--anonymous"];
    cineflow(folder.path(), &arguments, 1, &["its result stays"]);
    for (name, place) in files {
        assert_eq!(
            std::fs::read_to_string(path(place)).unwrap(),
            std::fs::read_to_string(released(name)).unwrap()
        );
    }
}

#[test]
fn an_unfinished_recording_has_the_frames_that_its_header_counts() {
    let (frames, outcome) = read_all(released("recording-1.unfinished.mhd"));
    let described = frames.iter().map(|frame| (pixels::<u8>(frame), frame.stamp().time().as_millis()));
    assert_eq!(
        (Vec::from_iter(described), outcome.is_ok()),
        (vec![(vec![65, 66], 0), (vec![67, 68], 125)], true)
    );
}

#[test]
fn an_array_that_names_its_axes_is_read_by_them() {
    let (frames, _) = read_all(released("axes-1.npy"));
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| pixels::<u8>(frame))), [b"ABC", b"DEF"]);
}

#[test]
fn an_acquisition_is_read_whole() {
    let expected = cineflow::Acquisition::new(2, 0.5e-3, 5e6, 20e6)
        .speed_of_sound(1500.0)
        .first_sample_time(1e-6)
        .transmit_delays(vec![vec![0.0, 1e-7], vec![0.0, f64::NAN]])
        .bandwidth_percent(60.0)
        .prf(4000.0)
        .radius(0.0625);
    // As text, because NaN equals nothing.
    assert_eq!(
        format!("{:?}", cineflow::Acquisition::load(released("acquisition-1.json")).unwrap()),
        format!("{expected:?}")
    );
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

#[test]
fn a_sequence_of_version_2_keeps_what_each_frame_means() {
    use cineflow::frame::{Fan, Quantity, Scan, Unit};

    let (frames, outcome) = read_all(released("sequence-2.mha"));
    outcome.unwrap();
    let [first, second, third] = [0, 1, 2].map(|index| *frames[index].spec());
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| pixels::<u8>(frame))), [b"AB", b"CD", b"EF"]);
    assert!(
        frames.iter().all(|frame| frame.metadata().iter().all(|(name, _)| !name.starts_with("Cineflow")))
    );
    assert_eq!((first.spacing(), first.quantity()), (Some(vec![1.0, 1.0]), Quantity::Power));
    assert_eq!(
        (first.geometry().direction()[0], first.orientation().is_reversed()[0]),
        ([1.0, 0.0, 0.0], true)
    );
    assert_eq!(
        first.range().map(|range| (range.min(), range.max(), range.is_chosen())),
        Some((10.0, 90.0, true))
    );

    let [tissue, spectrum] = second.geometry().regions() else { panic!("{second:?}") };
    assert_eq!((tissue.spacing(), second.geometry().origin()), (Some([0.25, 0.5]), [0.0, 0.0, 4.0]));
    assert_eq!((spectrum.scales[1].unit, spectrum.scales[1].at(0.0)), (Unit::MetresPerSecond, Some(1.5)));
    assert_eq!((second.orientation().toward(), second.quantity()), ([1, 0, 2], Quantity::Power));

    let fan = Fan { first: [-30.0, 5.0], steps: [60.0, 0.5], radius: 40.0, apex: -35.0 };
    assert_eq!(
        (third.spacing(), third.geometry().scan(), third.quantity()),
        (None, Scan::Fan(fan), Quantity::Decibels)
    );
}

#[test]
fn an_untimed_sequence_of_version_1_is_no_volume_and_its_spacing_of_1_is_unknown() {
    for name in ["untimed-1.mha", "untimed-1.nrrd"] {
        let (frames, _) = read_all(released(name));
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| pixels::<u8>(frame))), [b"AB", b"CD"], "{name}");
        assert!(frames.iter().all(|frame| frame.spec().spacing().is_none() && !frame.stamp().is_timed()));
    }
}
