//! What an output may replace, and how soon it is refused.

use super::*;

#[track_caller]
fn assert_refused(folder: &Path, arguments: &str, words: &[&str]) {
    let before = contents(folder);
    cineflow(folder, &Vec::from_iter(["run"].into_iter().chain(arguments.split(' '))), 2, words);
    assert!(contents(folder) == before, "`{arguments}` changed the folder");
}

fn run(folder: &Path, arguments: &str) {
    cineflow(folder, &Vec::from_iter(["run"].into_iter().chain(arguments.split(' '))), 0, &[]);
}

#[test]
fn no_output_replaces_a_file_that_the_run_reads() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    run(folder.path(), "simulated:vessel --frames 2 -o disk.npy");
    write_sweep(&folder.path().join("f_#.mhd"), [4, 4], 0..3);
    write("t.csv", &"1,2,3\n".repeat(256));
    write("k.wgsl", "fn pixel(image: image_float) -> output_float { return image; }");
    write("p.toml", "version = 1\nnodes.a = { type = 'source', path = 'f_0.mhd' }");
    for (arguments, input) in [
        ("disk.npy demodulate -o null --report disk.json", "disk.json"),
        ("disk.npy demodulate -o null --trace ./new/../disk.json", "disk.json"),
        ("f_0.mhd colormap:table=t.csv statistics -o t.csv", "t.csv"),
        ("f_0.mhd colormap:table=t.csv -o null --report t.csv", "t.csv"),
        ("f_0.mhd wgsl:file=k.wgsl -o null --trace k.wgsl", "k.wgsl"),
        ("p.toml -o null --report p.toml", "p.toml"),
        ("f_#.mhd -o null --report f_2.raw", "f_2.raw"),
    ] {
        assert_refused(folder.path(), arguments, &[input, "overwrite"]);
    }
    let streamer = FileStreamer::open(folder.path().join("disk.npy")).unwrap();
    assert_mentions(array::save(folder.path().join("disk.npy"), [1, 2]), &["overwrite"]);
    drop(streamer);
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [
        "simulated:heart statistics -o a.csv --report a.csv",
        "simulated:heart -o a.mhd --trace a.raw",
        "simulated:heart -o a_#.png --report a_7.png",
        "simulated:vessel -o a.npy --report a.json",
        "simulated:heart -o null --report a.json --trace a.json",
    ] {
        assert_refused(folder.path(), arguments, &["two outputs"]);
    }
    let writer = || FileWriter::create(folder.path().join("a.npy")).unwrap();
    let mut graph = Graph::new();
    let (source, writers) = (graph.add(numbered_images(1)), [graph.add(writer()), graph.add(writer())]);
    writers.iter().for_each(|writer| _ = graph.connect(source.output, writer.input).unwrap());
    assert_mentions(graph.run(), &["a.npy", "two outputs"]);
}

#[test]
fn a_file_beside_the_output_is_replaced_only_if_it_was_part_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in ["k.raw", "n_1.raw"] {
        std::fs::write(path(name), "mine").unwrap();
    }
    assert_refused(folder.path(), "simulated:heart -o k.mhd", &["k.raw", "no part of it"]);
    assert_refused(folder.path(), "simulated:heart -o n_#.mhd", &["n_1.raw", "no part of it"]);
    run(folder.path(), "simulated:vessel --frames 2 -o rf.npy");
    std::fs::copy(path("rf.json"), path("probe.json")).unwrap();
    assert_refused(folder.path(), "rf.npy demodulate -o probe.npy", &["probe.json"]);
    assert_refused(folder.path(), "simulated:heart -o probe.npy", &["probe.json"]);

    // What an old output owned goes with it.
    for arguments in ["-o own.mhd", "-o own.mhd", "--compress -o own.mhd", "-o rf.npy"] {
        run(folder.path(), &format!("simulated:heart --frames 2 {arguments}"));
    }
    assert_eq!(names(folder.path()), ["k.raw", "n_1.raw", "own.mhd", "own.zraw", "probe.json", "rf.npy"]);
}

#[test]
fn numbered_files_are_replaced_together_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (pattern, files_each) in [("png/f_#.png", 1), ("mhd/f_#.mhd", 2)] {
        write_sweep(&path(pattern), [4, 4], 0..12);
        write_sweep(&path(pattern), [4, 4], 20..23);
        let within = path(&pattern[..3]);
        assert_eq!(gray_frames(&within), [20, 21, 22].map(|seed| noise(16, seed)));
        assert_eq!(names(&within).len(), 3 * files_each);

        let failing =
            Generate::new(
                |index| if index < 2 { Ok(Some(row(&[7u8]))) } else { Err(Error::other("unplugged")) },
            );
        assert_mentions(failing.then(FileWriter::create(path(pattern)).unwrap()).run(), &["unplugged"]);
        assert_eq!(
            (gray_frames(&within).len(), gray_frames(&within.join("f.partial"))),
            (3, vec![vec![7]; 2])
        );
    }
    assert_refused(folder.path(), "simulated:heart -o png/f_###.png", &["f_0.png", "pattern"]);
    std::fs::write(path("png/f_2019.png"), "mine").unwrap();
    assert_refused(folder.path(), "simulated:heart -o png/f_#.png", &["f_2019.png", "pattern"]);
}

#[test]
fn an_older_output_never_passes_for_that_of_a_run_without_frames() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let run = |frames| numbered_images(frames).then(FileWriter::create(&path).unwrap()).run();
    run(1).unwrap();
    assert_mentions(run(0), &["a.npy", "no frame"]);
}

#[test]
fn what_cannot_fit_is_refused_before_the_first_frame() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, words) in [
        // 1,024 of these are 4 GiB.
        ("simulated:heart resize:width=2048,height=2048 --loop --frames 1024 -o a.dcm", "4 GiB"),
        ("simulated:heart --frames 2 -o a.png", "one frame"),
        ("simulated:vessel demodulate beamform:width=16384,height=8000 -o null", "2 GiB"),
    ] {
        let arguments = format!("run {arguments} --report r.json");
        cineflow(folder.path(), &Vec::from_iter(arguments.split(' ')), 1, &[words]);
        // A run that has started writes its report.
        assert_eq!(names(folder.path()), [""; 0]);
    }
}
