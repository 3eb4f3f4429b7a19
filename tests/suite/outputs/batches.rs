//! A batch is never stale, doubled or destructive.

use serde_json::Value;

use super::*;

struct Archive(tempfile::TempDir);

impl Archive {
    /// With `archive/Doe/IM1.mha` and `IM2.mha`.
    fn new() -> Self {
        let this = Self(tempfile::tempdir().unwrap());
        for number in [1, 2] {
            write_sweep(&this.path(&format!("archive/Doe/IM{number}.mha")), [4, 4], number..number + 2);
        }
        this
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// Runs `steps` over both recordings, into `results`.
    #[track_caller]
    fn batch(&self, steps: &str, more: &[&str], status: i32, words: &[&str]) {
        let arguments = ["batch", steps, "archive/Doe/IM1.mha", "archive/Doe/IM2.mha", "-o", "results"];
        cineflow(self.0.path(), &[&arguments, more].concat(), status, words);
    }

    fn results(&self) -> Vec<String> {
        names(&self.path("results"))
            .into_iter()
            .filter(|name| ![".lock", "manifest.jsonl"].contains(&name.as_str()))
            .collect()
    }

    fn lines(&self, name: &str) -> Vec<Value> {
        std::fs::read_to_string(self.path(name)).unwrap().lines().map(|line| line.parse().unwrap()).collect()
    }
}

#[test]
fn resuming_doubles_no_result() {
    let archive = Archive::new();
    archive.batch("statistics", &[], 0, &["2 done"]);
    let first = contents(&archive.path("results"));

    std::fs::create_dir(archive.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../archive/Doe", archive.path("elsewhere/link")).unwrap();
    let arguments =
        ["batch", "statistics", "../archive/Doe/IM1.mha", "link/IM2.mha", "link/IM1.mha", "-o", "../results"];
    cineflow(&archive.path("elsewhere"), &arguments, 0, &["0 done, 2 skipped"]);

    std::fs::rename(archive.path("archive"), archive.path("unmounted")).unwrap();
    archive.batch("statistics", &[], 1, &["2 failed"]);
    cineflow(&archive.path("elsewhere"), &arguments, 1, &["2 failed"]);
    std::fs::rename(archive.path("unmounted"), archive.path("archive")).unwrap();
    archive.batch("statistics", &[], 0, &["2 skipped"]);
    assert!(contents(&archive.path("results")) == first);

    archive.batch("statistics", &["--format", "jsonl"], 0, &["2 done"]);
    archive.batch("statistics", &[], 0, &["2 skipped"]);
    archive.batch("invert statistics", &[], 0, &["2 done", "2 results", "another pipeline"]);
    assert_eq!(archive.results(), ["IM1.csv", "IM1.jsonl", "IM2.csv", "IM2.jsonl"]);
}

#[test]
fn the_data_behind_any_header_counts_as_its_recording() {
    let archive = Archive::new();
    std::fs::write(
        archive.path("a.mha"),
        "NDims = 2\nDimSize = 1 1\nElementType = MET_UCHAR\nElementDataFile = pixel.bin\n",
    )
    .unwrap();
    std::fs::write(
        archive.path("b.nrrd"),
        "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 1 1\nencoding: raw\ndata file: pixel.bin\n",
    )
    .unwrap();
    for value in [5, 6] {
        std::fs::write(archive.path("pixel.bin"), [value]).unwrap();
        cineflow(archive.0.path(), &["batch", "invert", "a.mha", "b.nrrd", "-o", "results"], 0, &["2 done"]);
        assert_eq!(
            ["a.npy", "b.npy"].map(|name| read_npy::<u8>(&archive.path("results").join(name)).1),
            [[255 - value]; 2]
        );
    }
}

#[test]
fn a_recording_that_fails_has_no_result_and_a_users_file_is_never_replaced() {
    let archive = Archive::new();
    let (recording, result) = (archive.path("archive/Doe/IM1.mha"), archive.path("results/IM1.csv"));
    archive.batch("statistics", &[], 0, &[]);
    let (good, old) = (std::fs::read(&recording).unwrap(), std::fs::read(&result).unwrap());
    std::fs::write(&recording, &good[..good.len() - 1]).unwrap();
    archive.batch("statistics", &[], 1, &["1 failed"]);
    assert_eq!(archive.results(), ["IM1.csv.outdated", "IM2.csv"]);
    assert_eq!(std::fs::read(archive.path("results/IM1.csv.outdated")).unwrap(), old);

    // The user writes one result by hand, and changes the other.
    std::fs::write(&result, "mine").unwrap();
    std::fs::write(archive.path("results/IM2.csv"), "changed").unwrap();
    std::fs::write(&recording, good).unwrap();
    archive.batch("flip statistics", &[], 0, &["2 done"]);
    archive.batch("invert statistics", &[], 0, &["2 done"]);
    let now = contents(&archive.path("results"));
    assert_eq!([&now["IM1.csv"][..], &now["IM2.csv"]], [&b"mine"[..], b"changed"]);
    assert_eq!(archive.results(), ["IM1-2.csv", "IM1.csv", "IM1.csv.outdated", "IM2-2.csv", "IM2.csv"]);
}

#[test]
fn an_emptied_result_is_made_again_and_a_changed_one_is_named() {
    let archive = Archive::new();
    archive.batch("statistics", &[], 0, &[]);
    let first = contents(&archive.path("results"));
    std::fs::write(archive.path("results/IM1.csv"), "").unwrap();
    std::fs::write(archive.path("results/IM2.csv"), "frame").unwrap();
    archive.batch("statistics", &[], 0, &["1 done", "`IM2.csv` has changed"]);
    assert_eq!(contents(&archive.path("results"))["IM1.csv"], first["IM1.csv"]);
    cineflow(
        archive.0.path(),
        &["batch", "invert", "archive/Doe", "-o", "archive/Doe"],
        2,
        &["among its frames"],
    );
}

#[test]
fn the_manifest_shows_no_more_of_a_path_than_the_names_of_the_results() {
    let archive = Archive::new();
    std::fs::write(archive.path("archive/Doe/IM2.mha"), "Doe^Jane, born 1970\n").unwrap();
    write_sweep(&archive.path("archive/Doe/IM3/Doe_#.png"), [4, 4], 0..5);
    std::fs::remove_file(archive.path("archive/Doe/IM3/Doe_3.png")).unwrap();
    archive.batch("invert", &["archive/Doe/IM3", "archive/Doe/IM4.mha"], 1, &["3 failed", "Doe_3.png"]);
    let text = std::fs::read_to_string(archive.path("results/manifest.jsonl")).unwrap();
    assert!(["Doe", "archive", "tmp"].iter().all(|word| !text.contains(word)), "{text}");
    let lines = archive.lines("results/manifest.jsonl");
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["input"])),
        ["IM1.mha", "IM2.mha", "IM3", "IM4.mha"]
    );
    assert!(lines[2]["error"].as_str().unwrap().contains("this frame is missing"));
}

#[test]
fn an_anonymous_batch_keeps_every_name_outside_its_folder() {
    let archive = Archive::new();
    archive.batch("invert", &["--anonymous", "archive/Doe/IM3.mha"], 1, &["2 done"]);
    archive.batch("invert", &["--anonymous"], 0, &["2 skipped"]);
    let text = std::fs::read_to_string(archive.path("results/manifest.jsonl")).unwrap()
        + &archive.results().concat();
    assert!(["Doe", "IM1", "IM3"].iter().all(|word| !text.contains(word)), "{text}");
    for (entry, seed) in archive.lines("results.key.jsonl").iter().zip([1, 2]) {
        assert!(entry["input"].as_str().unwrap().ends_with(&format!("archive/Doe/IM{seed}.mha")));
        let result = archive.path(&format!("results/{}.npy", entry["name"].as_str().unwrap()));
        assert_eq!(gray_frames(&result)[0], Vec::from_iter(noise(16, seed).iter().map(|value| 255 - value)));
    }
    archive.batch("invert", &[], 1, &["`--anonymous` again"]);
    // The key of another folder is as bad as none.
    let other = r#"{"input":"/a","name":"recording-0","version":1}"#;
    std::fs::write(archive.path("results.key.jsonl"), other).unwrap();
    archive.batch("invert", &["--anonymous"], 1, &["results.key.jsonl", "put it back"]);
    std::fs::remove_file(archive.path("results.key.jsonl")).unwrap();
    archive.batch("invert", &["--anonymous"], 1, &["results.key.jsonl", "put it back"]);
    assert_eq!(archive.results().len(), 2);
}

#[test]
fn results_of_another_version_are_made_again_under_their_names() {
    let archive = Archive::new();
    std::fs::create_dir(archive.path("results")).unwrap();
    // The name has a folder, which it would not get from these two recordings alone.
    let old = serde_json::json!({
        "version": 1, "status": "done", "error": null, "fingerprint": "0", "frames": 2,
        "input": archive.path("results/../archive/Doe/IM1.mha"), "output": "Doe/IM1.npy",
    });
    std::fs::write(archive.path("results/manifest.jsonl"), format!("{old}\n")).unwrap();
    write_sweep(&archive.path("results/Doe/IM1.npy"), [4, 4], 8..9);
    archive.batch("flip flip", &[], 0, &["2 done"]);
    archive.batch("flip flip", &[], 0, &["2 skipped"]);
    assert_eq!(archive.results(), ["Doe", "IM2.npy"]);
    assert_eq!(gray_frames(&archive.path("results/Doe/IM1.npy")), [noise(16, 1), noise(16, 2)]);
}

#[test]
fn frames_of_ever_new_sizes_do_not_fill_the_pool() {
    let gpu = modest_gpu();
    let frame = |index: u64| {
        Ok(Some(Image::from_vec(384, 100 + index as usize, vec![0u8; 384 * (100 + index as usize)])?))
    };
    let mut graph = Graph::new();
    let (source, sum) =
        (graph.add(Generate::new(frame).length(150)), graph.add(ArrayFn::new(|a| array::asarray(a + 1))));
    let (keep, _) = (graph.add(sink(|_: Frame<Image>| ())), graph.set_gpu(gpu.clone()));
    graph.connect(source.output, sum.input).unwrap();
    graph.connect(sum.output, keep.input).unwrap();
    graph.run().unwrap();
    // Each frame takes four buffers of under 100 kB, so all of them would be 40 MB.
    assert!(gpu.memory_use().peak_bytes < 10_000_000, "{:?}", gpu.memory_use());
}
