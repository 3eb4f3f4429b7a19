//! The user is told of results that their type cannot hold.

use super::*;

/// What a run of these steps prints on standard error, for frames of five pixels from 0 to 200.
fn notes(steps: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for frame in 0..12 {
        write_mhd(&folder.path().join(format!("f_{frame}.mhd")), 5, 1, &[0, 200, 10, 100, 200], "");
    }
    let arguments = Vec::from_iter(["run", "f_#.mhd", "-o", "out.npy"].into_iter().chain(steps.split(' ')));
    let output = command(folder.path(), &arguments).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{steps}: {errors}");
    errors
}

#[test]
fn a_node_that_clips_says_so_once() {
    let cases = [
        ("flip arithmetic:add", "arithmetic", "u8"),
        ("flip arithmetic:multiply", "arithmetic", "u8"),
        ("flip arithmetic:subtract", "arithmetic", "u8"),
        ("flip arithmetic:subtract,to=u64", "arithmetic", "u64"),
        ("expr:v*1e9,to=i64 flip arithmetic:multiply,other=expr", "arithmetic", "i64"),
        ("gamma cast:to=i8 flip", "cast", "i8"),
        ("expr:v-1,to=f64 cast:to=u64", "cast", "u64"),
        ("expr:v*1000,to=f32 cast:to=f16", "cast", "f16"),
        ("convolve:kernel=1,-1", "convolve", "u8"),
        ("frequency-filter:min=0.1", "frequency-filter", "u8"),
        ("expr:v*2 gaussian", "expr", "u8"),
        ("moving-average:to=i8", "moving-average", "i8"),
        ("invert:max=100", "invert", "u8"),
    ];
    for (steps, node, dtype) in cases {
        let notes = notes(steps);
        assert_eq!(notes.matches("do not fit").count(), 1, "{steps}: {notes}");
        assert!(
            notes.contains(&format!("node `{node}`: some values do not fit in {dtype},")),
            "{steps}: {notes}"
        );
    }
}

#[test]
fn values_that_fit_and_overshoot_get_no_note() {
    // The last quad reaches past the five pixels, to what would be clipped if it counted.
    let cases = [
        "expr:v+55.4 expr:v-55",
        "expr:255-x*63",
        "cast:to=f64 cast:to=u8",
        "flip arithmetic:subtract,to=i16",
        "sharpen:amount=9 resize:width=13,interpolation=cubic",
    ];
    for steps in cases {
        assert!(!notes(steps).contains("do not fit"), "{steps}");
    }
}
