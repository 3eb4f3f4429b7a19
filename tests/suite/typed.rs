//! What people type or save is read as they mean it, or refused.

use cineflow::*;

use crate::numpy::NumPy;
use crate::support::*;

#[test]
fn numbers_in_an_expression_are_real_unless_they_must_be_whole() {
    for (code, expected) in [
        ("v*(1/2)", 32.0),
        ("255*pow(v/255,1/2)", 255.0 * (64f64 / 255.0).sqrt()),
        ("select(1, 3, v > 9) / 2 + max(1, 2) / 8", 1.75),
        ("v * 1.5e-1 + 1./4 + .5 / 2 + 0x10 / 32", 10.6),
        ("f32((u32(v) >> 2) & 31) * (1/4) + vec2(v, 3)[1] / 2", 5.5),
        ("f32(i32(v) / 5)", 12.0),
    ] {
        let result = apply(Expr::new(code).to(DType::F32), row(&[64u8])).unwrap();
        assert_within(&[pixels::<f32>(&result)[0].into()], &[expected], 1e-3);
    }
}

#[test]
fn decimal_commas_in_a_list_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write_mhd(&folder.path().join("flat.mhd"), 4, 4, &[10; 16], "");
    let run = |step: &str, status, words| {
        cineflow(folder.path(), &["run", "flat.mhd", step, "-o", "a.npy"], status, words)
    };
    for step in ["convolve:0,25 0,5 0,25", "convolve:0,25;0,5;0,25", "affine:1 0 0,5 0 1"] {
        run(step, 2, &["`.` for decimals"]);
    }
    run("convolve:0.25, 0.5, 0.25", 0, &[]);
    assert_eq!(read_npy::<u8>(&folder.path().join("a.npy")).1, [10; 16]);
}

#[test]
fn a_plus_headers_times_and_poses_are_read_or_named() {
    let folder = tempfile::tempdir().unwrap();
    let read = |times: [&str; 2], pose: &str, status: &str| {
        let fields = format!(
            "NDims = 3\nDimSize = 1 1 2\nElementType = MET_UCHAR\nSeq_Frame0000_Timestamp = {}\nSeq_Frame0001_Timestamp = {}\n\
             Seq_Frame0001_ATransform = {pose}\nSeq_Frame0001_ATransformStatus = {status}\nElementDataFile = LOCAL\nab",
            times[0], times[1]
        );
        std::fs::write(folder.path().join("a.mha"), fields).unwrap();
        let (frames, outcome) = read_all(folder.path().join("a.mha"));
        let times: Vec<_> = frames.iter().map(|frame| frame.stamp().time().as_millis()).collect();
        outcome.map(|()| (times, frames[1].metadata().transforms().next().map(|(_, pose)| pose[0][3])))
    };
    let pose = "1 0 0 2,5 0 1 0 0 0 0 1 0 0 0 0 1";
    assert_eq!(read(["1,1", "1,25"], pose, "OK").unwrap(), (vec![1100, 1250], Some(2.5)));
    let listed = pose.replace(',', ".").replace(' ', ",");
    assert_eq!(read(["-0.25", "1"], &listed, "OK").unwrap(), (vec![0, 1250], Some(2.5)));
    assert_eq!(read(["1", "2"], "-nan(ind)", "INVALID").unwrap(), (vec![1000, 2000], None));
    assert_mentions(read(["1", "2 s"], pose, "OK"), &["a.mha", "Seq_Frame0001_Timestamp", "seconds"]);
    assert_mentions(read(["1", "2"], &pose[2..], "OK"), &["Seq_Frame0001_ATransform", "16 numbers"]);
}

#[test]
fn a_size_that_leaves_data_over_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, header: &str, data: &[u8]| {
        std::fs::write(folder.path().join(name), [header.as_bytes(), data].concat()).unwrap();
        read_all(folder.path().join(name)).1
    };
    let meta = "NDims = 2\nDimSize = 8 8\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n";
    let nrrd = "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 8 8\nencoding: raw\n\n";
    for (name, header) in [("a.mha", meta), ("a.nrrd", nrrd)] {
        assert_mentions(read(name, header, &[0; 256]), &[name, "more than the 64 bytes"]);
        read(name, header, &[&[0; 64][..], b"\r\n"].concat()).unwrap();
    }
    assert_mentions(read("a.nrrd", &nrrd.replace("raw", "text"), "7 ".repeat(65).as_bytes()), &["more than"]);
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn an_acquisition_and_a_color_table_are_read_as_other_programs_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let run = |arguments: &str, status, words| {
        cineflow(folder.path(), &Vec::from_iter(arguments.split(' ')), status, words)
    };
    run("run simulated:vessel --frames 1 -o rf.npy", 0, &[]);
    let demodulate = || {
        run("run rf.npy demodulate -o iq.npy", 0, &[]) + &format!("{:?}", read_npy::<f32>(&path("iq.npy")))
    };
    let (expected, mut json): (_, serde_json::Value) =
        (demodulate(), std::fs::read_to_string(path("rf.json")).unwrap().parse().unwrap());
    json["shape"] = json["shape"].as_array().unwrap().iter().map(|length| length.as_f64()).collect();
    std::fs::write(path("rf.json"), utf16(&json.to_string())).unwrap();
    assert!(demodulate() == expected);
    std::fs::write(path("rf.json"), &utf16(&json.to_string())[2..]).unwrap();
    run("run rf.npy demodulate -o null", 1, &["rf.json", "UTF-8"]);

    let rows = |row: fn(u8) -> String| (0..=255).map(row).collect::<String>();
    for table in [
        ("name,r,g,b\n".to_string() + &rows(|i| format!("level{i},{i},0,7\n"))).into_bytes(),
        utf16(&rows(|i| format!("{i}\t0\t7\tdark red\r\n"))),
        rows(|i| format!("\"Color {i}\",{i},0,7\n")).into_bytes(),
    ] {
        std::fs::write(path("t.csv"), table).unwrap();
        let colored = apply(Colormap::from_file(path("t.csv")).unwrap(), row(&[3u8, 200])).unwrap();
        assert_eq!(pixels::<u8>(&colored), [3, 0, 7, 200, 0, 7]);
    }
}

#[test]
fn every_npy_reads_back_as_it_was_written_and_numpy_reads_it_too() {
    let mut numpy = NumPy::start();
    for (width, depth, channels) in
        [(3, None, 1), (4, Some(2), 1), (6, None, 2), (6, Some(2), 1), (6, Some(2), 3)]
    {
        let spec = ImageSpec::new(width, 5, DType::U8).with_depth(depth).with_channels(channels);
        let frame = move |seed| Image::new(spec, noise(spec.shape().iter().product(), seed)).map(Some);
        for (name, first, shape) in
            [("a.npy", "a.npy", [&[2], &spec.shape()[..]].concat()), ("a_#.npy", "a_0.npy", spec.shape())]
        {
            Generate::new(frame).length(2).then(FileWriter::create(numpy.path(name)).unwrap()).run().unwrap();
            let (frames, outcome) = read_all(numpy.path(name));
            assert_eq!(
                (Vec::from_iter(frames.iter().map(|frame| *frame.spec())), outcome.is_ok()),
                (vec![spec; 2], true)
            );
            numpy.same(
                array::asarray(Vec::from_iter(shape.iter().map(|length| *length as i64))),
                &format!("np.array(np.load('{first}').shape)"),
            );
        }
    }
    // The release wrote such frames without naming their axes.
    numpy.run("[np.save(f'g_{n}.npy', np.zeros((5, 6, 2), 'f4')) for n in (0, 1)]");
    assert_eq!(read_all(numpy.path("g_#.npy")).0[1].spec().shape(), [5, 6, 2]);
}

#[test]
fn a_folder_with_a_missing_or_doubled_frame_says_so() {
    for ending in ["dcm", "png"] {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(format!("{name}.{ending}"));
        numbered_images(6).then(FileWriter::create(path("f_##")).unwrap()).run().unwrap();
        std::fs::rename(path("f_03"), folder.path().join(".gone")).unwrap();
        let (frames, outcome) = read_all(folder.path());
        assert_eq!(frames.len(), 3);
        assert_mentions(outcome, &["missing", "f_04"]);
        std::fs::copy(path("f_02"), path("f_02 - Copy")).unwrap();
        assert_mentions(read_all(folder.path()).1, &["f_02 - Copy"]);
        std::fs::rename(folder.path().join(".gone"), path("f_03")).unwrap();
        assert_mentions(read_all(folder.path()).1, &["f_02 - Copy"]);
    }
}
