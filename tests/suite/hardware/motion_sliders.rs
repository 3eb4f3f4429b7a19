//! On a GPU, the sliders of the nodes that search a window compile nothing.

use std::collections::BTreeSet;

use super::*;

/// The kernels that these steps compile. Each is dumped under the hash of its text.
fn kernels(steps: &str) -> BTreeSet<std::ffi::OsString> {
    let mock = Mock::new(DISCRETE);
    write_frames(&mock.path("in.mha"), [2, 12, 16], &noise(2 * 12 * 16, 1));
    std::fs::create_dir(mock.path("wgsl")).unwrap();
    let arguments: Vec<&str> =
        ["run", "in.mha"].into_iter().chain(steps.split(' ')).chain(["-o", "null"]).collect();
    assert_exit(
        mock.cineflow(&arguments).env("CINEFLOW_DUMP_SHADERS", mock.path("wgsl")).output().unwrap(),
        0,
        &[],
    );
    std::fs::read_dir(mock.path("wgsl")).unwrap().map(|file| file.unwrap().file_name()).collect()
}

#[test]
fn another_window_block_or_template_runs_the_same_kernels() {
    for (one, other) in [
        ("non-local-means:h=0.1,window=3,border=mirror", "non-local-means:h=0.2,window=9,border=mirror"),
        (
            "block-matching:block=3,window=3 vector-median:3",
            "block-matching:block=9,window=13,min=4 vector-median:5",
        ),
        ("track-template:width=4,height=4,window=3", "track-template:x=1,y=2,width=9,height=5,window=5"),
    ] {
        let compiled = kernels(one);
        assert!(!compiled.is_empty());
        assert_eq!(compiled, kernels(other), "{other}");
    }
}
