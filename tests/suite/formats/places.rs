//! What a frame means survives MetaImage, NRRD and NIfTI, for us and for other readers.

use std::time::Duration;

use cineflow::frame::{Fan, Orientation, Quantity, Region, Scale, Scan, Unit, ValueRange};

use super::*;

const FORMATS: [&str; 6] = ["mha", "mhd", "nrrd", "nhdr", "nii", "nii.gz"];
const FAR_PIXEL: [f64; 3] = [5.0, 3.0, 0.0];

fn plain() -> ImageSpec {
    ImageSpec::new(6, 4, DType::U16)
}

fn spaced(spacing: [f64; 3]) -> Geometry {
    Geometry::default().with_spacing(spacing)
}

fn frame_of(spec: ImageSpec) -> Frame<Image> {
    Frame::new(Image::new(spec, Vec::from_iter(0..spec.pixels() as u16)).unwrap())
}

fn write(frames: &[Frame<Image>], path: impl AsRef<Path>) {
    source(frames).then(FileWriter::create(path).unwrap()).run().unwrap();
}

fn played(recording: FileStreamer) -> Vec<Frame<Image>> {
    let (keep, frames) = collector();
    recording.then(keep).run().unwrap();
    frames.lock().unwrap().clone()
}

/// A 2D frame's third axis means nothing, and NIfTI's floats round by a few parts in 10⁸.
#[track_caller]
fn assert_same_meaning(back: &[Frame<Image>], given: &[Frame<Image>], name: &str) {
    let exact = |frame: &Frame<Image>| {
        let (spec, geometry) = (frame.spec(), frame.spec().geometry());
        let shown = spec.orientation().direction()[..spec.axes()].to_vec();
        let values = (spec.quantity(), spec.range(), pixels::<u16>(frame), frame.stamp().is_timed());
        (spec.shape(), spec.spacing().is_some(), geometry.regions(), geometry.scan(), shown, values)
    };
    let rounded = |frame: &Frame<Image>| {
        let (spec, geometry) = (frame.spec(), frame.spec().geometry());
        let direction = geometry.direction()[..spec.axes()].concat();
        [
            spec.spacing().unwrap_or_default(),
            Vec::from_iter(geometry.pixel_aspect()),
            geometry.origin().into(),
            direction,
        ]
        .concat()
    };
    assert_eq!(back.len(), given.len(), "{name}");
    for (back, given) in back.iter().zip(given) {
        assert_eq!(exact(back), exact(given), "{name}");
        let (ours, theirs) = (rounded(back), rounded(given));
        assert!(
            ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-5),
            "{name}: {ours:?} for {theirs:?}"
        );
    }
}

/// Left-handed, swapped, oblique, sagittal and sheared.
fn directions() -> [[[f64; 3]; 3]; 6] {
    let z = [0.0, 0.0, 1.0];
    [
        Geometry::default().direction(),
        [[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], z],
        [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], z],
        [[0.6, 0.8, 0.0], [-0.8, 0.6, 0.0], z],
        [[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]],
        [[1.0, 0.0, 0.0], [0.6, 0.8, 0.0], z],
    ]
}

/// Frames of every sort of meaning, all of one size.
fn meanings() -> Vec<ImageSpec> {
    let length = |step| Scale::new(Unit::Millimetres, step);
    let tissue = |left: f64, step| Region::new([left, 0.0], [left + 2.0, 1.0], [length(step); 2]);
    let speed = Scale { zero: Some(2.5), ..Scale::new(Unit::MetresPerSecond, -0.02) };
    let spectrum = Region::new([0.0, 2.0], [5.0, 3.0], [Scale::new(Unit::Seconds, 0.01), speed]);
    let fan = Fan { first: [-30.0, 5.0], steps: [12.0, 0.1], radius: 40.0, apex: -35.0 };
    let twelve_bits = ValueRange::new(0.0, 4095.0).unwrap();
    let geometries = [
        spaced([1.0; 3]),
        spaced([0.2, 0.3, 1.0]).with_scan(Scan::Converted),
        Geometry::default().with_scan(Scan::Fan(fan)),
        Geometry::default().with_regions(&[tissue(0.0, 0.2), tissue(3.0, 0.5)]),
        Geometry::default().with_regions(&[tissue(0.0, 0.2), spectrum]),
        Geometry::default().with_pixel_aspect(0.75),
    ];
    let mut all = Vec::from(geometries.map(|geometry| plain().with_geometry(geometry)));
    all.push(plain().with_quantity(Quantity::Power).with_range(twelve_bits));
    all.push(plain().with_quantity(Quantity::Decibels).with_range(twelve_bits.chosen()));
    for (index, direction) in directions().into_iter().enumerate() {
        for geometry in [Geometry::default(), spaced([0.5, 2.0, 1.0])] {
            let origin = [10.0, 20.0, 30.0 * (index % 2) as f64];
            let placed = plain().with_geometry(geometry.with_origin(origin).with_direction(direction));
            let turned = Orientation::nearest(directions()[(index + 1) % 5], 3);
            all.extend([placed, placed.with_orientation(turned)]);
        }
    }
    all
}

#[test]
fn every_meaning_survives_alone_in_a_sequence_and_in_a_volume() {
    let folder = tempfile::tempdir().unwrap();
    for spec in meanings() {
        let mut tracked = Metadata::default();
        tracked.insert_transform("ProbeToTracker", [[1.0; 4]; 4]);
        let cases = [
            vec![frame_of(spec)],
            vec![frame_of(spec).with_metadata(tracked)],
            vec![frame_of(spec).with_time(Duration::from_secs(1))],
            vec![frame_of(spec); 2],
            vec![frame_of(spec.with_depth(1))],
            vec![frame_of(spec.with_depth(2)); 2],
        ];
        for (case, given) in cases.iter().enumerate() {
            for ending in ["mha", "nrrd", "nii"] {
                let path = folder.path().join(format!("a.{ending}"));
                write(given, &path);
                assert_same_meaning(&frames(path), given, &format!("{ending}, case {case} of {spec:?}"));
            }
        }
    }
}

#[test]
fn a_meaning_that_changes_is_kept_for_each_frame() {
    let (folder, mut given) =
        (tempfile::tempdir().unwrap(), Vec::from_iter(meanings().into_iter().map(frame_of)));
    for ending in FORMATS {
        given.rotate_left(4);
        let path = folder.path().join(format!("a.{ending}"));
        write(&given, &path);
        assert_same_meaning(&frames(&path), &given, ending);
        let sought = seek_through(FileStreamer::open(&path).unwrap(), &[9, 2]);
        assert_same_meaning(&sought, &[given[9].clone(), given[2].clone()], ending);
    }
}

#[test]
fn a_change_of_depth_is_in_the_unfinished_recording_and_gives_nifti_no_wrong_scale() {
    let mut numpy = python();
    let at_depth = |index: u64| plain().with_geometry(spaced([if index < 2 { 0.2 } else { 0.4 }; 3]));
    let running = Generate::new(move |index| Ok(Some(frame_of(at_depth(index)).into_data())))
        .fps(100.0)
        .then(FileWriter::create(numpy.path("a.nii")).unwrap())
        .start()
        .unwrap();
    let mut drafted = Vec::new();
    eventually("four frames in the draft", || {
        drafted = read_all(numpy.path("a.unfinished.mhd")).0;
        drafted.len() >= 4
    });
    running.handle().stop();
    running.wait().unwrap();
    for read in [drafted, frames(numpy.path("a.nii"))] {
        assert_within(
            &Vec::from_iter(read[..4].iter().map(|frame| spacing(frame)[0])),
            &[0.2, 0.2, 0.4, 0.4],
            1e-9,
        );
    }
    numpy.run(
        "equal([(h := nibabel.load('a.nii').header).get_xyzt_units()[0], h['sform_code']], ['unknown', 0])",
    );
}

#[test]
fn an_ordinary_sequence_has_no_field_of_our_own() {
    let folder = tempfile::tempdir().unwrap();
    for ending in ["mha", "nrrd", "nii"] {
        for geometry in [Geometry::default(), spaced([0.2, 0.3, 1.0]).with_origin([1.0, 2.0, 0.0])] {
            let timed = |index: u64| {
                frame_of(plain().with_geometry(geometry)).with_time(Duration::from_millis(40 * index))
            };
            let path = folder.path().join(format!("a.{ending}"));
            write(&[0, 1, 2].map(timed), &path);
            assert!(!String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("Cineflow"), "{ending}");
        }
    }
}

#[test]
fn itk_and_nibabel_find_a_pixel_where_it_lies() {
    let mut numpy = python();
    for (index, direction) in directions().into_iter().enumerate() {
        for (height, count) in [(0.0, 1), (30.0, 1), (30.0, 2)] {
            let origin = [10.0, 20.0, height];
            let place = spaced([0.5, 2.0, 1.0]).with_origin(origin).with_direction(direction);
            let expected =
                [0, 1, 2].map(|world| origin[world] + 2.5 * direction[0][world] + 6.0 * direction[1][world]);
            for name in ["a.mha", "a.nrrd", "a.nii"] {
                write(&vec![frame_of(plain().with_geometry(place)); count], numpy.path(name));
                let found = format!(
                    "(i := itk('{name}')).TransformIndexToPhysicalPoint((5, 3, 0, 0)[:i.GetDimension()])"
                );
                // ITK refuses a sheared NIfTI.
                if (name, index) != ("a.nii", 5) {
                    numpy.run(&format!("near([*{found}, 0][:3], {expected:?}, 1e-5)"));
                }
            }
            numpy.run(&format!(
                "near((nibabel.load('a.nii').affine @ [5, 3, 0, 1])[:3] * [-1, -1, 1], {expected:?}, 1e-5)"
            ));
        }
    }
}

#[test]
fn slices_keep_their_places_and_are_a_volume_to_itk() {
    let mut numpy = python();
    let affines = [
        "diag([-2, -3, 4, 1])",
        "array([[0, -3, 0, 10], [1.2, 0, -3.2, 20], [1.6, 0, 2.4, 30], [0, 0, 0, 1]])",
    ];
    for affine in affines {
        numpy.given(["speckle('u2', 5, 4, 6)"]);
        numpy.run(&format!("nifti('volume.nii', a, affine={affine})"));
        let volume = frames(numpy.path("volume.nii"));
        let slices = played(FileStreamer::open(numpy.path("volume.nii")).unwrap().slices());
        let corner = "TransformIndexToPhysicalPoint((5, 3, 4))";
        for name in FORMATS.iter().flat_map(|ending| [format!("s.{ending}"), format!("n_#.{ending}")]) {
            write(&slices, numpy.path(&name));
            assert_same_meaning(&frames(numpy.path(&name)), &slices, &name);
            let again = FileStreamer::open(numpy.path(&name)).unwrap().volume().unwrap();
            assert_same_meaning(&played(again), &volume, &name);
            let files = if name.contains('#') {
                format!("['{name}'.replace('#', z) for z in '01234']")
            } else {
                format!("'{name}'")
            };
            numpy.run(&format!("[equal(sitk.GetArrayFromImage(i := itk({files})), a), near(i.{corner}, itk('volume.nii').{corner}, 1e-4)]"));
        }
    }
}

#[test]
fn the_slices_of_several_volumes_become_those_volumes_again() {
    let mut numpy = python();
    numpy.given(["speckle('u2', 2, 3, 4, 6)"]);
    numpy.run("nifti('a.nii', a)");
    let metadata = "dict(axes='TZYX', unit='mm', spacing=4)";
    numpy.run(&format!("__import__('tifffile').imwrite('a.tif', a, imagej=True, resolution=(1 / 2, 1 / 3), metadata={metadata})"));
    write(&played(FileStreamer::open(numpy.path("a.nii")).unwrap().slices()), numpy.path("s.nrrd"));
    for name in ["s.nrrd", "a.tif"] {
        let volumes = played(FileStreamer::open(numpy.path(name)).unwrap().volume().unwrap());
        assert_within(&spacing(&volumes[1]), &[2.0, 3.0, 4.0], 1e-6);
        numpy.same(np::stack(volumes.iter().map(|volume| volume.array()), 0), "a");
    }
}

#[test]
fn poses_survive_and_follow_each_slice() {
    let folder = tempfile::tempdir().unwrap();
    let pose = [[0.0, 2.0, 0.0, 5.0], [3.0, 0.0, 0.0, 6.0], [0.0, 0.0, 4.0, 7.0], [0.0, 0.0, 0.0, 1.0]];
    let mut metadata = Metadata::default();
    ["ImageToWorld", "ImageToProbe", "ToolToWorld"]
        .iter()
        .for_each(|name| metadata.insert_transform(name, pose));
    metadata.insert("ToolToWorldTransformStatus", "INVALID");
    let place = spaced([0.5; 3]).with_direction(directions()[4]);
    let volume = frame_of(plain().with_depth(3).with_geometry(place)).with_metadata(metadata);
    write(std::slice::from_ref(&volume), folder.path().join("volume.mha"));
    let slices = played(FileStreamer::open(folder.path().join("volume.mha")).unwrap().slices());
    for name in ["a.mha", "a.nrrd", "a_#.mha", "a_#.nrrd"] {
        write(&slices, folder.path().join(name));
        let last = &frames(folder.path().join(name))[2];
        assert_eq!(last.position(FAR_PIXEL, "World"), Some([11.0, 21.0, 15.0]), "{name}");
        assert_eq!(last.position(FAR_PIXEL, "Probe"), volume.position([5.0, 3.0, 2.0], "Probe"), "{name}");
        let poses = Vec::from_iter(last.metadata().poses().map(|pose| (pose.name, pose.matrix.is_some())));
        assert!(
            poses.contains(&("ImageToAcquired", true)) && poses.contains(&("ToolToWorld", false)),
            "{name}"
        );
        assert!(last.metadata().poses().eq(slices[2].metadata().poses()), "{name}");
    }
}

#[test]
fn uneven_times_are_kept_and_none_is_invented() {
    let mut numpy = python();
    let timed = |time| frame_of(plain()).with_time(Duration::from_millis(time));
    for name in ["b.nii", "n_#.nii", "n_#.nrrd", "n_#.mha"] {
        write(&[10_000, 10_100, 10_400].map(timed), numpy.path(name));
        assert_eq!(seconds(&frames(numpy.path(name))), [10.0, 10.1, 10.4], "{name}");
        write(&vec![frame_of(plain()); 3], numpy.path(name));
        assert!(frames(numpy.path(name)).iter().all(|frame| !frame.stamp().is_timed()), "{name}");
    }
    numpy.run("equal(nibabel.load('b.nii').header.get_xyzt_units(), ['unknown'] * 2)");
}

#[test]
fn the_range_and_the_quantity_are_in_the_formats_own_fields() {
    let mut numpy = python();
    let given = frame_of(plain().with_quantity(Quantity::Power).with_range(ValueRange::new(2.0, 9.0)));
    ["a.nii", "a.nrrd", "a.mha"]
        .iter()
        .for_each(|name| write(std::slice::from_ref(&given), numpy.path(name)));
    numpy.run("equal([(h := nibabel.load('a.nii').header)['cal_min'], h['cal_max'], h['intent_name'] == b'power'], [2, 9, 1])");
    numpy.run("equal([(h := nrrd.read_header('a.nrrd'))['min'], h['max']], [2, 9])");
    numpy.run(
        "[equal(sitk.GetArrayFromImage(itk(name)).flat, range(24)) for name in ['a.nii', 'a.nrrd', 'a.mha']]",
    );
    // The range is of the scaled values, which the stored type cannot hold.
    numpy.run("[(i := nibabel.Nifti2Image(ones((3, 2), 'u1'), eye(4))).header.set_slope_inter(10, -50), i.header.__setitem__('cal_min', -50), i.header.__setitem__('cal_max', 700.5), nibabel.save(i, 'b.nii')]");
    assert_eq!(frames(numpy.path("b.nii"))[0].spec().range(), ValueRange::new(-50.0, 700.5));
    for most in 1..3 {
        numpy.run(&format!("nrrd.write('n_{most}.nrrd', ones((3, 2), 'f4'), dict(min=0, max={most}))"));
    }
    assert_eq!(frames(numpy.path("n_#.nrrd"))[1].spec().range(), ValueRange::new(0.0, 1.0));
}

#[test]
fn power_from_a_file_is_compressed_as_power() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| cineflow(folder.path(), &Vec::from_iter(words.split(' ')), 0, &[]);
    let powers = row(&[1.0f32, 0.01]);
    let powers = powers.with_spec(powers.spec().with_quantity(Quantity::Power)).unwrap();
    for name in ["p.mha", "p.nrrd", "p.nii"] {
        write(&[Frame::new(powers.clone())], folder.path().join(name));
        run(&format!("run {name} log-compress -o out.npy"));
        let levels = read_npy::<f32>(&folder.path().join("out.npy")).1;
        assert_within(&[f64::from(levels[0] - levels[1])], &[20.0], 1e-3);
    }
}

#[test]
fn what_another_program_has_stated_since_outranks_our_fields() {
    let mut numpy = python();
    for name in ["a.mha", "a.nrrd"] {
        write(&[frame_of(meanings()[4])], numpy.path(name));
        numpy.run(&format!("[(i := itk('{name}')).SetSpacing([3, 4]), sitk.WriteImage(i, '{name}')]"));
        let geometry = *frames(numpy.path(name))[0].spec().geometry();
        assert_eq!((geometry.spacing(), geometry.regions()), (Some([3.0, 4.0, 1.0]), &[][..]));
    }
    write(&[frame_of(meanings()[0]), frame_of(meanings()[1])], numpy.path("a.nii"));
    numpy.run("nibabel.save(nibabel.Nifti1Image((i := nibabel.load('a.nii')).dataobj, diag([3, 4, 1, 1]), i.header), 'b.nii')");
    assert_eq!(spacing(&frames(numpy.path("b.nii"))[1]), [3.0, 4.0, 1.0]);
}

#[test]
fn a_damaged_field_of_our_own_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for field in
        ["Spacing = 1 nan 1", "Regions = 0 0 1", "Shown = up up up", "Scan = fan 0 0 0 0 0 0", "Range = 2 1"]
    {
        write_mhd(&folder.path().join("a.mhd"), 1, 1, &[0], &format!("Cineflow{field}\n"));
        assert_mentions(
            read_all(folder.path().join("a.mhd")).1,
            &["a.mhd", &field[..4], "correct or remove"],
        );
    }
}

#[test]
fn the_orientation_code_is_one_that_plus_knows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.igs.mha");
    let ([m, u], [f, n]) = ([[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]], [[0.0, 1.0, 0.0], [0.0, -1.0, 0.0]]);
    let [a, d] = [[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    for (shown, depth, expected) in [
        ([m, f, a], None, Some("MFA")),
        ([u, f, a], None, Some("UF")),
        ([m, n, d], None, Some("MN")),
        ([f, m, a], None, Some("FM")),
        ([n, m, a], None, Some("NM")),
        ([u, n, d], Some(2), Some("UND")),
        ([f, u, a], Some(2), Some("FU")),
        ([f, u, d], Some(2), None),
        ([m, a, f], Some(2), None),
    ] {
        let spec = plain().with_depth(depth).with_geometry(spaced([0.5; 3]));
        let given = [frame_of(spec.with_orientation(Orientation::nearest(shown, 3)))];
        write(&given, &path);
        assert_eq!(frames(&path)[0].metadata().get("UltrasoundImageOrientation"), expected);
        assert_same_meaning(&frames(&path), &given, &format!("{expected:?}"));
    }
}

#[test]
fn a_list_without_fields_is_a_volume_if_it_has_a_step_in_space() {
    let folder = tempfile::tempdir().unwrap();
    let metaimage = |more: &str| {
        format!(
            "NDims = 3\nDimSize = 2 1 3\nKinds = domain domain list\nElementType = MET_UCHAR\n{more}\nElementDataFile = LOCAL\nABCDEF"
        )
    };
    let nrrd = |more: &str| {
        format!(
            "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 1 3\nencoding: raw\nkinds: domain domain list\nspace directions: (2,0,0) (0,2,0) {more}\n\nABCDEF"
        )
    };
    for (name, text, is_volume, step) in [
        ("a.mha", metaimage("ElementSpacing = 2 2 3"), true, Some(3.0)),
        ("a.mha", metaimage("ElementSpacing = 1 1 1\nCenterOfRotation = 0 0 0"), true, Some(1.0)),
        ("a.mha", metaimage("ElementSpacing = 2 2 1"), false, None),
        ("a.mha", metaimage("ElementSpacing = 2 2 3\nSeq_Frame0000_Timestamp = 1"), false, Some(3.0)),
        ("a.nrrd", nrrd("(0,0,3)"), true, Some(3.0)),
        ("a.nrrd", nrrd("none"), false, None),
        ("a.nrrd", nrrd("(0,0,3)\nSeq_Frame0000_Timestamp:=1"), false, Some(3.0)),
    ] {
        std::fs::write(folder.path().join(name), &text).unwrap();
        let info = |flags: &[&str]| -> serde_json::Value {
            cineflow(folder.path(), &[&["info", name, "--json"], flags].concat(), 0, &[]).parse().unwrap()
        };
        assert_eq!(info(&[])["frames"], if is_volume { 1 } else { 3 }, "{text}");
        assert_eq!(info(&["--slices"])["frames"], 3, "{text}");
        let volume = info(&["--volume"]);
        assert_eq!((&volume["shape"], volume["spacing_mm"][2].as_f64()), (&[3, 1, 2].into(), step), "{text}");
    }
}

#[test]
fn a_stack_is_a_volume_on_request_in_the_shell_a_batch_and_a_pipeline_file() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 5, 6, 7)"]);
    let folder = numpy.path("");
    let run = |words: &str, status, errors: &[&str]| {
        cineflow(&folder, &Vec::from_iter(words.split(' ')), status, errors)
    };
    let text = "version = 1\n[nodes.source]\ntype = \"source\"\npath = \"given.npy\"\nvolume = true\n";
    std::fs::write(numpy.path("p.toml"), text).unwrap();
    run("run given.npy --volume -o a.npy", 0, &[]);
    run("run p.toml -o b.npy", 0, &[]);
    run("batch p.toml given.npy -o sliced --slices", 0, &[]);
    run("batch flip:axis=z given.npy -o flipped --volume", 0, &[]);
    for (name, expected) in
        [("a", "a[None]"), ("b", "a[None]"), ("sliced/given", "a"), ("flipped/given", "a[None, ::-1]")]
    {
        numpy.same(np::load(numpy.path(&format!("{name}.npy"))), expected);
    }
    run("run given.npy --volume --slices -o null", 2, &["--slices"]);
    run("run simulated:heart --volume -o null", 2, &["volume"]);
}

#[test]
fn frames_that_form_no_stack_are_refused_as_a_volume() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mha");
    let at =
        |(z, step): (f64, f64)| frame_of(plain().with_geometry(spaced([step; 3]).with_origin([0.0, 0.0, z])));
    for (places, cause) in
        [([(0.0, 2.0), (1.0, 2.0), (3.0, 2.0)], "uneven"), ([(0.0, 2.0), (0.0, 2.0), (0.0, 3.0)], "frame 2")]
    {
        write(&places.map(at), &path);
        let outcome = FileStreamer::open(&path)
            .unwrap()
            .volume()
            .and_then(|volume| volume.then(sink(|_: Frame<Image>| ())).run());
        assert_mentions(outcome, &["a.mha", cause, "--volume"]);
    }
}
