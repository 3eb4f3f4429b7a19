//! What we write, as others read it.

use std::time::Duration;

use super::*;

const TIMES: [u64; 3] = [1_700_000_000_000_000_001, 1_700_000_000_040_000_001, 1_700_000_000_100_000_001];

/// The frames of Python's `a`, tracked, calibrated and with a patient's fields.
fn recording(numpy: &mut NumPy, code: &str) -> Vec<Frame<Image>> {
    let [array] = numpy.given([code]);
    let frame = |(index, time)| {
        let image = Image::from_array(array.slice(np::index![index])).unwrap();
        let mut metadata = Metadata::default();
        metadata.insert_transform("ProbeToTracker", [[index as f64 + 0.1; 4]; 4]);
        for (name, value) in [
            ("Note", "OK\nDimSize = 1"),
            ("PatientName", "Zzyzx^Q"),
            ("PatientID", "987654"),
            ("0010|0030", "987654"),
            ("Remark", "Zzyzx"),
        ] {
            metadata.insert(name, value);
        }
        let geometry = Geometry::default().with_spacing([0.2, 0.3, 1.0]);
        Frame::new(image.with_geometry(geometry))
            .with_time(Duration::from_nanos(time))
            .with_metadata(metadata)
    };
    (0isize..).zip(TIMES).map(frame).collect()
}

fn write(frames: &[Frame<Image>], writer: Result<FileWriter>) {
    source(frames).then(writer.unwrap()).run().unwrap();
}

#[test]
fn plus_sequences_keep_pixels_spacing_times_and_transforms() {
    let mut numpy = python();
    for code in ["speckle('i2', 3, 6, 7)", "speckle('u1', 3, 6, 7, 3)", "speckle('u1', 3, 5, 6, 7)"] {
        let given = recording(&mut numpy, code);
        for (name, is_compressed) in
            [("a.igs.mha", false), ("b.mhd", true), ("c.nrrd", true), ("d.nhdr", false)]
        {
            write(
                &given,
                FileWriter::create(numpy.path(name))
                    .map(|writer| writer.keep_field("Note"))
                    .map(|writer| if is_compressed { writer.compressed() } else { writer }),
            );
            if name.contains(".mh") {
                numpy.run(&format!("[equal(sitk.GetArrayFromImage(i := itk('{name}')), a), near(i.GetSpacing()[:2], [0.2, 0.3])]"));
                numpy.run("equal(i.GetMetaData('Seq_Frame0001_Timestamp'), '1700000000.040000001')");
            } else {
                numpy.run(&format!("[equal((i := read_nrrd('{name}'))[0], a), near(nanmax(i[1]['space directions'], 0)[:2], [0.2, 0.3])]"));
                numpy.run("equal([i[1]['kinds'][-1], i[1]['Seq_Frame0001_Timestamp']], ['list', '1700000000.040000001'])");
            }
            for (back, given) in frames(numpy.path(name)).iter().zip(&given) {
                assert_eq!(
                    (back.spec(), back.stamp().time()),
                    (given.spec(), given.stamp().time()),
                    "{name}"
                );
                assert!(back.metadata().transforms().eq(given.metadata().transforms()));
                assert_eq!(back.metadata().get("Note"), Some("OK DimSize = 1"));
            }
            numpy.same(stacked(numpy.path(name)), "a");
        }
    }
}

#[test]
fn nifti_and_dicom_keep_pixels_spacing_and_timing() {
    let mut numpy = python();
    let given = recording(&mut numpy, "speckle('i2', 3, 5, 6, 7)");
    for name in ["a.nii", "b.nii.gz"] {
        write(&given, FileWriter::create(numpy.path(name)));
        numpy.run(&format!("[equal((i := nibabel.load('{name}')).dataobj, a.T), near(i.header.get_zooms(), [0.2, 0.3, 1, 0.05])]"));
        numpy.run(&format!(
            "[equal(sitk.GetArrayFromImage(i := itk('{name}')), a), near(i.GetDirection(), eye(4).flat)]"
        ));
        numpy.same(stacked(numpy.path(name)), "a");
    }
    for code in ["speckle('u1', 3, 5, 7)", "speckle('u1', 3, 6, 7, 3)"] {
        let given = recording(&mut numpy, code);
        write(&given, FileWriter::create(numpy.path("a.dcm")));
        numpy.run(
            "[equal((i := pydicom.dcmread('a.dcm')).pixel_array, a), near(i.FrameTimeVector, [0, 40, 60])]",
        );
        numpy.run("near([(r := i.SequenceOfUltrasoundRegions[0]).PhysicalDeltaX, r.PhysicalDeltaY, r.PhysicalUnitsXDirection], [0.02, 0.03, 3])");
        numpy.run(
            "[equal(sitk.GetArrayFromImage(i := itk('a.dcm')), a), near(i.GetSpacing()[:2], [0.2, 0.3])]",
        );
        write(&given[..2], FileWriter::create(numpy.path("b.dcm")));
        numpy.run("near(pydicom.dcmread('b.dcm').FrameTime, 40)");
        write(&given, FileWriter::create(numpy.path("series/#.dcm")));
        numpy.same(stacked(numpy.path("series")), "a");
    }
}

#[test]
fn a_recording_too_long_for_the_older_headers_is_still_read() {
    let mut numpy = python();
    let time = |index: u64| Duration::from_micros(index * 1000 + index % 2 * 123);
    let given: Vec<_> =
        (0..33_000).map(|index| Frame::new(row(&[index as u8])).with_time(time(index))).collect();
    write(&given, FileWriter::create(numpy.path("a.nii")));
    numpy.run("equal(ravel(nibabel.load('a.nii').dataobj), arange(33000) % 256)");
    write(&given, FileWriter::create(numpy.path("a.dcm")));
    numpy.run("near(pydicom.dcmread('a.dcm').FrameTimeVector[-2:], [0.877, 1.123])");
}

#[test]
fn patient_fields_reach_an_output_only_when_asked() {
    let mut numpy = python();
    let given = recording(&mut numpy, "zeros((3, 6, 7), 'u1')");
    for name in ["a.dcm", "a.mha", "a.nrrd"] {
        let holds = |numpy: &NumPy| {
            ["Zzyzx", "987654"]
                .map(|word| String::from_utf8_lossy(&std::fs::read(numpy.path(name)).unwrap()).contains(word))
        };
        write(&given, FileWriter::create(numpy.path(name)));
        assert_eq!(holds(&numpy), [false; 2], "{name}");
        write(&given, FileWriter::create(numpy.path(name)).map(FileWriter::keep_patient_fields));
        assert_eq!(holds(&numpy), [true; 2], "{name}");
    }
}

#[test]
fn a_stopped_or_failed_run_leaves_whole_files_and_spares_old_ones() {
    let folder = tempfile::tempdir().unwrap();
    for (name, partial) in [
        ("a.nii.gz", "a.partial.nii.gz"),
        ("a.dcm", "a.partial.dcm"),
        ("a.nhdr", "a.partial.nhdr"),
        ("a.mp4", "a.partial.mp4"),
        ("a.gif", "a.partial.gif"),
    ] {
        let path = folder.path().join(name);
        let running = Generate::new(|index| Ok(Some(noise_image(16, 16, index))))
            .fps(200.0)
            .then(FileWriter::create(&path).unwrap())
            .start()
            .unwrap();
        eventually("some frames", || running.handle().report().frames > 3);
        assert!(!path.exists());
        running.handle().stop();
        let delivered = running.wait().unwrap().frames;
        assert_eq!(frames(&path).len() as u64, delivered, "{name}");

        let failing = Generate::new(|index| {
            if index < 2 { Ok(Some(noise_image(16, 16, 1))) } else { Err(Error::other("unplugged")) }
        });
        assert_mentions(failing.then(FileWriter::create(&path).unwrap()).run(), &["unplugged"]);
        assert_eq!(
            [frames(&path).len() as u64, frames(folder.path().join(partial)).len() as u64],
            [delivered, 2],
            "{name}"
        );
    }
}

#[test]
fn no_output_replaces_an_input_or_its_data() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_mhd(&path("a.mhd"), 1, 1, &[7], "");
    std::fs::rename(path("a.mhd"), path("b.mhd")).unwrap();
    let early = FileWriter::create(path("b.mhd")).unwrap();
    let input = FileStreamer::open(path("b.mhd")).unwrap();
    assert_mentions(FileWriter::create(path("a.mhd")), &["a.raw", "overwrite"]);
    assert_mentions(input.then(early).run(), &["b.mhd", "overwrite"]);
}

#[test]
fn itk_finds_a_sagittal_frame_where_it_lies() {
    let mut numpy = python();
    let direction = [[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]];
    let place = Geometry::default()
        .with_spacing([0.5, 2.0, 1.0])
        .with_origin([10.0, 20.0, 30.0])
        .with_direction(direction);
    for name in ["a.mha", "a.nrrd", "a.nii"] {
        let frame = Frame::new(noise_image(6, 4, 1).with_geometry(place));
        source(&[frame]).then(FileWriter::create(numpy.path(name)).unwrap()).run().unwrap();
        let found = format!("np.array(sitk.ReadImage('{name}').TransformIndexToPhysicalPoint((4, 3, 0)))");
        numpy.same(np::asarray([10.0, 22.0, 24.0]), &found);
    }
}
