use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// Five frames of an odd width, as `f_#.mhd`.
fn recording() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    (0..5).for_each(|index| {
        write_mhd(
            &folder.path().join(format!("f_{index}.mhd")),
            37,
            5,
            &noise(185, index),
            "ElementSpacing = 0.2 0.3\n",
        )
    });
    folder
}

fn colored(frames: impl Iterator<Item = u64>) -> Vec<u8> {
    frames.flat_map(|index| red_blue(&noise(185, index))).collect()
}

fn json_file(folder: &TempDir, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(folder.path().join(name)).unwrap()).unwrap()
}

#[test]
fn run_writes_frames_a_report_and_a_trace() {
    let folder = recording();
    let table: String = red_blue(&(0..=255).collect::<Vec<_>>())
        .chunks(3)
        .map(|color| format!("{},{},{}\n", color[0], color[1], color[2]))
        .collect();
    std::fs::write(folder.path().join("table.csv"), table).unwrap();
    let arguments = [
        "run",
        "f_#.mhd",
        "colormap:table=table.csv",
        "--loop",
        "--frames",
        "7",
        "-o",
        "out.npy",
        "--report",
        "r.json",
        "--trace",
        "t.json",
    ];
    assert_eq!(cineflow(folder.path(), &arguments, 0, &[]), "");
    assert_eq!(
        read_npy::<u8>(&folder.path().join("out.npy")),
        (vec![7, 5, 37, 3], colored((0..5).chain(0..2)))
    );
    let report = json_file(&folder, "r.json");
    assert_eq!(
        [&report["frames"], &report["dropped"], &report["dispatches_per_frame"]],
        [&json!(7), &json!(0), &json!(1.0)]
    );
    assert!(
        report["fps"].as_f64() > Some(0.0)
            && report["first_frame_s"].as_f64() > Some(0.0)
            && report["adapter"].is_string()
    );
    let trace = json_file(&folder, "t.json");
    let spans = |name: &str| {
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| event["ph"] == "X" && event["name"] == name)
            .count()
    };
    assert_eq!((spans("file-writer"), spans("colormap")), (7, 6));
}

#[test]
fn bad_input_ends_with_1_after_the_frames_before_it() {
    for (file, content) in
        [("f_3.mhd", None), ("f_3.raw", None), ("f_3.raw", Some("short")), ("f_3.mhd", Some("NDims = 0"))]
    {
        let folder = recording();
        let path = folder.path().join(file);
        content
            .map_or_else(|| std::fs::remove_file(&path), |content| std::fs::write(&path, content))
            .unwrap();
        cineflow(
            folder.path(),
            &["run", "f_#.mhd", "colormap:red-blue", "-o", "out.npy", "--report", "r.json"],
            1,
            &[file],
        );
        assert_eq!(read_npy::<u8>(&folder.path().join("out.partial.npy")).1, colored(0..3));
        assert_eq!(json_file(&folder, "r.json")["failed"], 1);
    }
}

#[test]
fn wrong_usage_ends_with_2_and_a_hint() {
    let folder = recording();
    for (arguments, hint) in [
        (["colourmap", "-o", "null"], "did you mean `colormap`"),
        (["gaussian:sigam=2", "-o", "null"], "did you mean `sigma`"),
        (["gaussian:sigma=0", "-o", "null"], "from 0.01 to 100"),
        (["f_1.mhd", "-o", "null"], "is a file, not a step"),
        (["--fps=0", "-o", "null"], "`fps`"),
        (["flip", "-o", "out.bmp"], ".npy"),
        (["flip", "-o", "./f_#.mhd"], "overwrite this input"),
    ] {
        cineflow(folder.path(), &[&["run", "f_#.mhd"], &arguments[..]].concat(), 2, &[hint]);
    }
}

#[test]
fn a_missing_adapter_or_display_says_what_to_do() {
    let folder = recording();
    let mut without_adapter = command(folder.path(), &["run", "f_#.mhd", "flip", "-o", "null"]);
    assert_exit(
        without_adapter.env("WGPU_BACKEND", "gl").output().unwrap(),
        1,
        &["no GPU adapter", "mesa-vulkan-drivers"],
    );
    cineflow(
        folder.path(),
        &["run", "f_#.mhd", "--device", "abacus", "-o", "null"],
        1,
        &["no adapter matches `abacus`", "0: "],
    );
    if cfg!(target_os = "linux") {
        cineflow(folder.path(), &["run", "f_#.mhd"], 1, &["`-o`"]);
        cineflow(folder.path(), &["demo", "--frames", "2"], 0, &["no display", "cineflow-demo"]);
        assert!(folder.path().join("cineflow-demo/simulated_01.png").exists());
    }
}

#[test]
fn describing_commands_print_to_standard_output() {
    let folder = recording();
    let info: Value =
        serde_json::from_str(&cineflow(folder.path(), &["info", "f_#.mhd", "--json"], 0, &[])).unwrap();
    assert_eq!(
        json!([info["frames"], info["shape"], info["dtype"], info["spacing_mm"]]),
        json!([5, [5, 37], "uint8", [0.2, 0.3]])
    );
    assert!(cineflow(folder.path(), &["devices"], 0, &[]).starts_with("0  "));
    assert!(cineflow(folder.path(), &["nodes"], 0, &[]).contains("colormap"));
    assert!(cineflow(folder.path(), &["nodes", "gaussian"], 0, &[]).contains("sigma (default: 1)"));
    assert!(cineflow(folder.path(), &["graph", "f_#.mhd", "flip", "colormap"], 0, &[]).contains("[fused]"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_a_whole_file() {
    let folder = recording();
    let arguments = ["run", "f_#.mhd", "colormap:red-blue", "--loop", "--fps", "500", "-o", "new/out.npy"];
    let child = command(folder.path(), &arguments).stderr(Stdio::piped()).spawn().unwrap();
    let has_frames = |file: std::io::Result<std::fs::DirEntry>| file.unwrap().metadata().unwrap().len() > 0;
    eventually("frames are written", || {
        folder.path().join("new").read_dir().is_ok_and(|mut files| files.any(has_frames))
    });
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_exit(child.wait_with_output().unwrap(), 0, &[]);
    let (shape, pixels) = read_npy::<u8>(&folder.path().join("new/out.npy"));
    assert_eq!(pixels, colored((0..shape[0]).map(|index| index % 5)));
}

#[test]
fn a_flag_that_would_do_nothing_or_harm_is_refused() {
    let folder = recording();
    for (more, word) in [
        ("-o a.npy --report ./a.npy", "a file of its own"),
        ("-o null --report r.json --trace r.json", "a file of its own"),
        ("-o a.mhd --report a.raw", "a file of its own"),
        ("-o a_#.png --trace ./a_3.png", "a file of its own"),
        ("-o null --report -", "a file of its own"),
        ("-o null --report f_0.raw", "overwrite"),
        ("-o a.npy --compress", "does not apply"),
        ("-o a.npy --size 64x64", "`resize`"),
    ] {
        let arguments: Vec<_> = ["run", "f_#.mhd"].into_iter().chain(more.split(' ')).collect();
        cineflow(folder.path(), &arguments, 2, &[word]);
    }
    cineflow(folder.path(), &["run", "simulated:heart", "--slices", "-o", "null"], 2, &["no slices"]);
    cineflow(
        folder.path(),
        &["run", "f_#.mhd", "resize:16385,height=2", "-o", "a.gif"],
        1,
        &["16384", "`resize`"],
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 10);
}

#[test]
fn a_batch_notices_every_file_that_it_reads_and_spares_those_that_it_did_not_write() {
    let folder = recording();
    let path = |name: &str| folder.path().join(name);
    let nodes = "version = 1
        nodes.a = { type = 'source', path = 'f_0.mhd' }
        nodes.b = { type = 'source', path = 'f_1.mhd' }
        nodes.most = { type = 'arithmetic', operation = 'max', input = 'a', other = 'b' }";
    std::fs::write(path("p.toml"), nodes).unwrap();
    std::fs::write(path("f_2.npy"), "mine").unwrap();
    let batch = |words| cineflow(folder.path(), &["batch", "p.toml", "f_2.mhd", "-o", "."], 0, &[words]);
    batch("1 done");
    batch("1 skipped");
    for (name, value) in [("f_2.raw", 7), ("f_1.raw", 9)] {
        std::fs::write(path(name), [value; 185]).unwrap();
        batch("1 done");
    }
    assert_eq!(read_npy::<u8>(&path("f_2-2.npy")).1, [9; 185]);
    assert_eq!(std::fs::read(path("f_2.npy")).unwrap(), b"mine");

    cineflow(folder.path(), &["batch", "flip \"expr:v * 2\"", "f_2.mhd", "-o", "twice"], 0, &["1 done"]);
    assert_eq!(read_npy::<u8>(&path("twice/f_2.npy")).1, [14; 185]);
}

#[test]
fn other_ways_to_name_numbered_files_are_told_the_pattern() {
    let folder = recording();
    for input in ["f_*.mhd", "*.mhd", "f_?.mhd", "f_%d.mhd", "f_%03d.mhd"] {
        cineflow(folder.path(), &["run", input, "-o", "null"], 1, &[input, "as in `f_#.mhd`"]);
    }
    for command in ["run", "info", "check"] {
        cineflow(folder.path(), &[command, "f_0.mhd", "f_1.mhd", "f_2.mhd"], 2, &["3 files", "'f_#.mhd'"]);
    }
    cineflow(folder.path(), &["batch", "flip", "f_0.mhd", "f_1.mhd", "-o", "each"], 0, &["2 done"]);
}

#[test]
fn an_input_without_a_command_is_run_and_a_misspelt_command_is_not() {
    let folder = recording();
    cineflow(folder.path(), &["f_#.mhd", "colormap:red-blue", "-o", "out.npy"], 0, &[]);
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, colored(0..5));
    cineflow(folder.path(), &["missing.mhd"], 1, &["cannot read `missing.mhd`"]);
    cineflow(folder.path(), &["chek", "f_#.mhd"], 2, &["similar subcommand", "check"]);
    std::fs::create_dir(folder.path().join("devices")).unwrap();
    assert!(cineflow(folder.path(), &["devices"], 0, &[]).starts_with("0  "));
}
