use super::*;

#[test]
fn every_lossless_encoding_gives_the_pixels_that_went_in() {
    let mut numpy = python();
    let inputs = [
        ("'u1', 3, 9, 21", 8),
        ("'u1', 2, 33, 35, 3", 8),
        ("'u2', 2, 40, 37", 12),
        ("'i2', 2, 40, 37", 16),
        ("'i2', 2, 40, 37", 11),
    ];
    for (input, bits) in inputs {
        numpy.given([&format!("speckle({input}, bits={bits})")]);
        let syntaxes = ["None", "uid.RLELossless", "uid.JPEGLSLossless", "uid.JPEG2000Lossless"];
        // The peer's JPEG 2000 encoder needs 32 rows.
        for syntax in &syntaxes[..if input.contains("9, 21") { 3 } else { 4 }] {
            numpy.run(&format!("save('IM1', dataset(a, bits={bits}), {syntax})"));
            numpy.same(stacked(numpy.path("IM1")), &format!("a # {syntax}"));
        }
    }
    numpy.given(["speckle('u1', 2, 8, 7, 3)"]);
    numpy
        .run("save('p.dcm', dataset(a, PlanarConfiguration=1, PixelData=a.transpose(0, 3, 1, 2).tobytes()))");
    numpy.same(stacked(numpy.path("p.dcm")), "a");
}

#[test]
fn jpeg_ls_agrees_with_charls_in_every_mode() {
    let mut numpy = python();
    for (dtype, mode, near) in
        [("u1", 0, 0), ("u1", 1, 0), ("u1", 2, 0), ("u1", 1, 3), ("u2", 2, 2), ("u2", 0, 40)]
    {
        numpy.given([&format!("save_jpeg_ls('a.dcm', speckle('{dtype}', 2, 70, 90, 3), {mode}, {near})")]);
        numpy.same(stacked(numpy.path("a.dcm")), "a");
    }
}

#[test]
fn a_jpeg_clip_has_its_true_colors_whatever_its_label() {
    let mut numpy = python();
    numpy.given(["scipy.ndimage.zoom(speckle('u1', 3, 6, 7, 3), (1, 8, 8, 1), order=1)"]);
    for how in [
        "'YBR_FULL', subsampling=1",
        "'RGB', subsampling=0",
        "'RGB', True, subsampling=1",
        "'YBR_FULL', True, subsampling=0",
        "'RGB', keep_rgb=True",
        "'YBR_FULL', keep_rgb=True",
    ] {
        numpy.run(&format!("np.save('expected.npy', save_jpeg('a.dcm', a, {how}))"));
        // Decoders differ by a few levels in their transform and upsampling; wrong colors by a hundred.
        numpy.same_picture(
            stacked(numpy.path("a.dcm")),
            &format!("load('expected.npy') * 1.0 # {how}"),
            0.02,
        );
    }
}

#[test]
fn palettes_and_pydicoms_own_samples_agree_with_it() {
    let mut numpy = python();
    for palette in ["hotiron.dcm", "spring.dcm", "summer.dcm", "winter.dcm"] {
        numpy.given([&format!("save_palette('a.dcm', speckle('u1', 2, 30, 31), '{palette}')")]);
        numpy.same(stacked(numpy.path("a.dcm")), &format!("a # {palette}"));
    }
    let exact = [
        "CT_small",
        "MR_small_bigendian",
        "MR_small_implicit",
        "MR_small_RLE",
        "MR_small_jp2klossless",
        "MR_small_jpeg_ls_lossless",
        "MR_small_padded",
        "SC_rgb_rle_16bit_2frame",
        "SC_rgb_rle_32bit",
        "SC_rgb_small_odd",
        "SC_rgb_small_odd_big_endian",
        "SC_rgb_jpeg_gdcm",
        "SC_ybr_full_422_uncompressed",
        "rtdose_expb",
        "examples_palette",
        "J2K_pixelrep_mismatch",
        "JPEGLSNearLossless_16",
    ];
    let lossy = [
        "SC_jpeg_no_color_transform",
        "SC_rgb_jpeg",
        "SC_rgb_dcmtk_+eb+cr",
        "SC_rgb_dcmtk_+eb+cy+n1",
        "SC_rgb_gdcm_KY",
        "JPEG2000",
    ];
    for (name, tolerance) in exact.map(|name| (name, 0.0)).into_iter().chain(lossy.map(|name| (name, 0.02))) {
        numpy.run(&format!("Path('b').write_bytes((SAMPLES / 'test_files/{name}.dcm').read_bytes())"));
        numpy.same_picture(stacked(numpy.path("b")), &format!("as_pydicom_reads('b') # {name}"), tolerance);
    }
}

#[test]
fn a_modality_lut_gives_what_pydicom_makes_of_it() {
    let mut numpy = python();
    for how in [
        "speckle('u1', 2, 9, 7), 20, rng.integers(0, 65536, 200, 'u2')",
        "speckle('i2', 2, 9, 7, bits=10), -300, rng.integers(0, 256, 701, 'u1')",
    ] {
        for syntax in ["uid.ExplicitVRLittleEndian", "uid.ImplicitVRLittleEndian"] {
            numpy.given([&format!("save_with_modality_lut('a.dcm', {how}, {syntax})")]);
            numpy.same(stacked(numpy.path("a.dcm")), &format!("a # {how} {syntax}"));
        }
    }
}

#[test]
fn a_region_that_overruns_the_frame_gives_no_spacing_and_a_note() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 3, 6, 7)"]);
    for last in ["(8, 5)", "(6, 7)"] {
        numpy.run(&format!(
            "save('a.dcm', dataset(a, SequenceOfUltrasoundRegions=[region((3, 3), 1, 1, {last})]))"
        ));
        let info =
            cineflow(&numpy.path(""), &["info", "a.dcm", "--json"], 0, &["a.dcm", "larger than the frame"]);
        assert!(serde_json::from_str::<serde_json::Value>(&info).unwrap()["spacing_mm"].is_null(), "{info}");
    }
}

#[test]
fn spacing_and_times_come_from_the_right_attributes() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 3, 6, 7)"]);
    let regions = "SequenceOfUltrasoundRegions=[region((0, 0), 1, 1), region((4, 3), 9, 9), region((3, 3), -0.02, 0.03)]";
    numpy.run(&format!("save('a.dcm', dataset(a, {regions}, PixelSpacing=[5, 5], FrameTime=25))"));
    numpy
        .run("save('b.dcm', dataset(a, PixelSpacing=[0.5, 0.25], FrameTime=1, FrameTimeVector=[0, 10, 30]))");
    let (first, second) = (frames(numpy.path("a.dcm")), frames(numpy.path("b.dcm")));
    assert_within(
        &[spacing(&first[2]), spacing(&second[0])].concat(),
        &[0.2, 0.3, 1.0, 0.25, 0.5, 1.0],
        1e-12,
    );
    assert_within(&[seconds(&first), seconds(&second)].concat(), &[0.0, 0.025, 0.05, 0.0, 0.01, 0.04], 1e-9);
}

#[test]
fn a_folder_plays_in_the_order_of_its_instances_and_holds_one_series() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 4, 6, 7)"]);
    numpy.run("Path('exam').mkdir()");
    for (name, part, number) in [("IM_1", "a[3]", 10), ("IM_2", "a[0]", 2), ("1.2.840.7", "a[1:3]", 9)] {
        numpy.run(&format!(
            "save('exam/{name}', dataset({part}, SeriesInstanceUID='1.2', InstanceNumber={number}))"
        ));
    }
    numpy.run("Path('exam/report').write_bytes((SAMPLES / 'test_files/test-SR.dcm').read_bytes())");
    numpy.same(stacked(numpy.path("exam")), "a");
    numpy.run("save('exam/IM_3', dataset(a, SeriesInstanceUID='1.3'))");
    assert_mentions(stacked(numpy.path("exam")), &["IM_3", "another series"]);
}

#[test]
fn a_cut_or_unsupported_file_is_named_with_its_cause() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 3, 40, 40)"]);
    let path = numpy.path("cut.dcm");
    for syntax in ["None", "uid.RLELossless", "uid.JPEGLSLossless", "uid.JPEG2000Lossless"] {
        numpy.run(&format!("save('cut.dcm', dataset(a), {syntax})"));
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() - 100]).unwrap();
        let (frames, outcome) = read_all(&path);
        assert_eq!(frames.len(), 2, "{syntax}");
        assert_mentions(outcome, &["cut.dcm", "2 of 3 frames"]);
        std::fs::write(&path, &bytes[..470]).unwrap();
        assert_mentions(read_all(&path).1, &["cut.dcm", "restore"]);
    }
    numpy.run("save_encoded('cut.dcm', a, [b'00'], uid.MPEG4HP41)");
    assert_mentions(read_all(&path).1, &["cut.dcm", "MPEG-4", "not supported"]);
}

#[test]
fn lossless_jpeg_agrees_with_gdcm_for_every_predictor_with_restarts_shifts_and_planes() {
    let mut numpy = python();
    let gray = (1..=7)
        .map(|predictor| format!("speckle('u2', 21, 9, 1), 16, {predictor}, restart={}", predictor % 3));
    let others = [
        "speckle('u2', 8, 9, 1, bits=12), 12, 1, 2",
        "speckle('u1', 8, 9, 3), 8, 4, restart=2",
        "speckle('u1', 8, 9, 3), 8, 1, planar=True",
    ];
    for how in gray.chain(others.map(String::from)) {
        numpy.given([&format!("save_lossless_jpeg('a.dcm', {how})")]);
        numpy.same(stacked(numpy.path("a.dcm")), &format!("a # {how}"));
    }
}

#[test]
fn attributes_of_unknown_type_are_read_as_what_they_are() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 2, 8, 6)"]);
    for is_delimited in ["False", "True"] {
        numpy.run(&format!("save_with_unknown_types('a.dcm', a, {is_delimited})"));
        numpy.same(stacked(numpy.path("a.dcm")), "a * np.float32(2)");
        let read = frames(numpy.path("a.dcm"));
        assert_within(&[&spacing(&read[0])[..2], &seconds(&read)].concat(), &[0.2, 0.3, 0.0, 0.04], 1e-9);
    }
}
