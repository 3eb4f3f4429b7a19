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
        assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, colored(0..3));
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
