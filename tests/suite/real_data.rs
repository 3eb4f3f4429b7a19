//! Public recordings, against what an independent reader made of them.
//!
//! Run with `CINEFLOW_DATA=FOLDER scripts/test`; the folder holds the files and `expected.json`.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::*;

#[test]
#[ignore = "needs the public data"]
fn metaimage_files_match_simpleitk() {
    let expected: serde_json::Map<String, Value> =
        serde_json::from_slice(&std::fs::read(data().join("expected.json")).unwrap()).unwrap();
    let files: Vec<_> =
        expected.iter().filter(|(name, file)| name.contains(".mh") && !file["mean"].is_null()).collect();
    assert!(files.len() >= 8);
    for (name, file) in files {
        let (frames, outcome) = read_all(data().join(name));
        outcome.unwrap();
        let bytes: Vec<u8> =
            frames.iter().flat_map(|frame| frame.array().read_bytes().unwrap().to_vec()).collect();
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let spec = frames[0].spec();
        let long_axes =
            |shape: Vec<usize>| shape.into_iter().filter(|&length| length > 1).collect::<Vec<_>>();
        assert_eq!(digest, file["sha256"], "{name}");
        assert_eq!(
            long_axes([vec![frames.len()], spec.shape()].concat()),
            long_axes(serde_json::from_value(file["shape"].clone()).unwrap()),
            "{name}"
        );
        assert_eq!(spec.dtype().numpy_name(), file["dtype"], "{name}");
        // Where SimpleITK gives a PLUS file's placeholder of 1, the spacing is unknown.
        assert_eq!(
            spec.geometry().spacing().map_or(1.0, |spacing| spacing[0]),
            file["spacing_mm"][0],
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_heart_through_the_colormap_equals_the_table_on_its_raw_bytes() {
    let (folder, pattern) = (tempfile::tempdir().unwrap(), data().join("cine/US-2D_#.mhd"));
    cineflow(
        folder.path(),
        &["run", pattern.to_str().unwrap(), "colormap:name=red-blue", "-o", "out.npy"],
        0,
        &[],
    );
    let gray: Vec<u8> = (0..60)
        .flat_map(|index| std::fs::read(data().join(format!("cine/US-2D_{index}.raw"))).unwrap())
        .collect();
    assert!(read_npy::<u8>(&folder.path().join("out.npy")) == (vec![60, 348, 320, 3], red_blue(&gray)));
}
