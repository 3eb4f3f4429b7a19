//! Where a pixel lies, which way up it is shown and what it means, on both sides of a link.

use cineflow::frame::{Orientation, Quantity, Reindex, ValueRange};

use super::wire::*;
use super::*;

const MARK: u8 = 255;
/// It is tilted, sheared and left-handed.
const SKEWED: Matrix =
    [[0.12, 0.05, 0.0, 90.0], [0.16, -0.1, 0.6, -50.0], [0.0, 0.25, 0.8, 20.0], [0.0, 0.0, 0.0, 1.0]];

fn applied(pose: Matrix, [x, y, z]: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|row| pose[row][0] * x + pose[row][1] * y + pose[row][2] * z + pose[row][3])
}

fn other_axes([x, y, z]: [f64; 3]) -> [f64; 3] {
    [-x, -y, z]
}

fn matrix_of(message: &Value) -> Matrix {
    serde_json::from_value(message["matrix"].clone()).unwrap()
}

/// A frame of 12 by 9 pixels that is black but for pixel (7, 2) of its last slice.
fn marked(depth: Option<usize>, geometry: Geometry, poses: &[(&str, Matrix)]) -> Frame<Image> {
    let spec = ImageSpec::new(12, 9, DType::U8).with_depth(depth).with_geometry(geometry);
    let (mut values, mut metadata) = (vec![0; spec.pixels()], Metadata::default());
    values[spec.pixels() - 12 * 9 + 2 * 12 + 7] = MARK;
    poses.iter().for_each(|(name, pose)| metadata.insert_transform(name, *pose));
    Frame::new(Image::new(spec, values).unwrap()).with_metadata(metadata).with_time(Duration::from_secs(1))
}

/// The centre of brightness, in stored pixels.
fn mark(image: &Image) -> [f64; 3] {
    let (values, [width, height, _]) = (pixels::<u8>(image), image.spec().extent());
    let sum = |weight: &dyn Fn(usize) -> usize| {
        values.iter().enumerate().map(|(at, &value)| f64::from(value) * weight(at) as f64).sum::<f64>()
    };
    [sum(&|at| at % width), sum(&|at| at / width % height), sum(&|at| at / width / height)]
        .map(|moment| moment / sum(&|_| 1))
}

fn mark_on_screen(image: &Image) -> [f64; 3] {
    Reindex::upright(image.spec()).map().inverse().unwrap().source_of(mark(image))
}

fn after(frame: &Frame<Image>, steps: &[&str]) -> Frame<Image> {
    let (registry, (keep, kept)) = (pipeline::Registry::default(), collector::<Image>());
    let start = pipeline::Pipeline::new(source(std::slice::from_ref(frame)));
    let pipeline = steps.iter().fold(start, |pipeline, step| pipeline.step(&registry, step).unwrap());
    pipeline.end(keep).unwrap().run().unwrap();
    kept.lock().unwrap().remove(0)
}

fn round_trip(options: &str, frame: &Frame<Image>) -> Frame<Image> {
    received("", &sent(options, std::slice::from_ref(frame), &[]), 1).remove(0)
}

#[test]
fn a_volume_and_its_tool_are_read_by_the_flag_and_sent_on_as_ras() {
    for axes in ["ras", "lps"] {
        let bytes = packed_by_pyigtl(&format!(
            "[TransformMessage(np.array({:?}), 5, 'Needle'), \
              ImageMessage(np.zeros((4, 3, 2), 'u1'), np.array({SKEWED:?}), '{axes}', 5, 'CT')]",
            shift(30.0)
        ));
        let volume = received("", &bytes, 1).remove(0);
        let in_lps = |point| if axes == "ras" { other_axes(point) } else { point };
        let (voxel, tip) = (in_lps(applied(SKEWED, [1.0, 2.0, 3.0])), in_lps([30.0, 0.0, 0.0]));
        assert_within(&volume.spec().geometry().position([1.0, 2.0, 3.0]).unwrap(), &voxel, 1e-3);
        assert_within(&volume.position([1.0, 2.0, 3.0], "World").unwrap(), &voxel, 1e-3);
        assert_eq!(applied(pose_named(&volume, "Needle").unwrap(), [0.0; 3]), tip);

        let onward = read_by_pyigtl(&sent("", &[volume], &[]));
        let named = |device: &str| onward.iter().find(|message| message["device"] == device).unwrap();
        assert_eq!(named("Image")["axes"], "ras");
        assert_within(&applied(matrix_of(named("Image")), [1.0, 2.0, 3.0]), &other_axes(voxel), 1e-3);
        assert_eq!(applied(matrix_of(named("Needle")), [0.0; 3]), other_axes(tip));
    }
}

#[test]
fn a_picture_from_plus_is_upright_and_keeps_one_spec_while_the_probe_moves() {
    let plain = received("", &image(5.0), 1).remove(0);
    assert_eq!((*plain.spec(), plain.metadata().poses().count()), (ImageSpec::new(3, 3, DType::U8), 0));

    // The probe slides along the axes, and then turns through every quarter.
    let middle = |index: u32| {
        let (sin, cos) = (f64::from(index.saturating_sub(3)) * 22.5).to_radians().sin_cos();
        let [sin, cos] = [sin, cos].map(|part| (part * 1e4).round() / 1e4);
        let x = f64::from(index);
        [
            [0.2 * cos, -0.3 * sin, 0.0, x],
            [0.2 * sin, 0.3 * cos, 0.0, 9.0],
            [0.0, 0.0, 1.0, 4.0],
            shift(0.0)[3],
        ]
    };
    let pair = |index: u32| {
        let time = f64::from(1 + index);
        let probe = if index == 9 { Vec::new() } else { transform("ProbeToReference", time, 2.0) };
        [posed_image("Image_Reference", time, middle(index)), probe].concat()
    };
    let frames = received("", &Vec::from_iter((0..20).flat_map(pair)), 20);
    for (frame, index) in frames.iter().zip(0..) {
        assert_eq!((frame.spec().orientation(), spacing(frame)), (Orientation::UPRIGHT, [0.2, 0.3, 1.0]));
        assert!(index == 0 || frame.spec() == frames[1].spec(), "frame {index} has another spec");
        let place = |space| frame.position([1.0, 1.0, 0.0], space);
        if index == 9 {
            assert_eq!([place("World"), place("Reference")], [None; 2]);
            continue;
        }
        let [x, y, z] = applied(middle(index), [0.0; 3]);
        let places = ["Reference", "Probe", "World"].map(|space| place(space).unwrap());
        assert_within(places.as_flattened(), &[x, y, z, x - 2.0, y, z, -x, -y, z], 1e-3);
    }
}

#[test]
fn a_change_of_depth_reaches_each_frame() {
    let steps = [0.2, 0.2, 0.21, 0.21, 0.35, 0.2];
    for (cos, sin) in [(1.0, 0.0), (0.6, 0.8)] {
        let frame = |(step, index): (&f64, u32)| {
            let x = sin * f64::from(index);
            let rows = [[step * cos, -step * sin, 0.0, x], [step * sin, step * cos, 0.0, 0.0]];
            posed_image("Image", f64::from(index), [rows[0], rows[1], shift(0.0)[2], shift(0.0)[3]])
        };
        let frames = received("", &Vec::from_iter(steps.iter().zip(1..).flat_map(frame)), 6);
        assert_eq!(
            Vec::from_iter(frames.iter().map(|frame| spacing(frame))),
            steps.map(|step| [step, step, 1.0])
        );
    }
}

#[test]
fn a_pixel_keeps_its_place_in_the_world_and_on_the_screen_through_steps_and_a_link() {
    let plain = Geometry::default();
    let mirrored = plain.with_direction([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let placed = mirrored.with_spacing([0.2, 0.3, 2.0]).with_origin([5.0, 6.0, 7.0]);
    let probe =
        [("ImageToProbe", SKEWED), ("ProbeToTracker", shift(10.0)), ("ImageToCroppedImage", shift(3.0))];
    // Each has the space that places it, and where its mark is there. Mirrored, column 7 is upright column 4.
    let cases = [
        (marked(None, plain, &[("ImageToWorld", SKEWED)]), "World", applied(SKEWED, [7.0, 2.0, 0.0])),
        (marked(None, mirrored, &probe), "Tracker", applied(shift(10.0), applied(SKEWED, [4.0, 2.0, 0.0]))),
        (marked(Some(3), plain, &probe), "Tracker", applied(shift(10.0), applied(SKEWED, [7.0, 2.0, 2.0]))),
        (marked(None, placed, &[]), "World", [3.6, 6.6, 7.0]),
        (marked(Some(3), placed, &[]), "World", [3.6, 6.6, 11.0]),
    ];
    let chains: [&[&str]; 3] =
        [&[], &["crop:x=2,y=1,width=8,height=6", "flip:axis=y"], &["transpose", "resize:width=18,height=24"]];
    for (frame, space, place) in &cases {
        for (steps, version) in chains.iter().flat_map(|steps| [(steps, "version=2"), (steps, "version=3")]) {
            let (shown, bytes) = (after(frame, steps), sent(version, std::slice::from_ref(frame), steps));
            let back = received("", &bytes, 1).remove(0);
            // Resizing rounds the mark's values, which moves its centre by under a hundredth of a pixel.
            assert_within(&back.position(mark(&back), space).unwrap(), place, 0.01);
            // PLUS's spaces are sent as they are, and so are taken for RAS.
            let in_world = if *space == "World" { *place } else { other_axes(*place) };
            assert_within(&back.position(mark(&back), "World").unwrap(), &in_world, 0.01);
            if back.spec().depth().is_none() || version == "version=3" {
                assert_within(&mark_on_screen(&back), &mark_on_screen(&shown), 1e-9);
            }
        }
    }
}

#[test]
fn a_tracked_frame_is_sent_in_the_space_of_its_tools_unless_another_is_chosen() {
    let poses =
        [("ImageToProbe", SKEWED), ("ProbeToTracker", shift(10.0)), ("ReferenceToTracker", shift(4.0))];
    let frames = [marked(None, Geometry::default(), &poses)];
    for (options, x) in [("", 10.0), ("space=Reference", 6.0)] {
        let messages = read_by_pyigtl(&sent(options, &frames, &["crop:x=2,y=1,width=8,height=6"]));
        let named =
            |device: &str| matrix_of(messages.iter().find(|message| message["device"] == device).unwrap());
        let expected = applied(shift(x), applied(SKEWED, [7.0, 2.0, 0.0]));
        assert_within(&applied(named("Image"), [5.0, 1.0, 0.0]), &expected, 1e-4);
        assert_eq!(named("ProbeToTracker"), shift(10.0));
    }
    let own = [marked(None, Geometry::default(), &[("ImageToWorld", SKEWED)])];
    let image = read_by_pyigtl(&sent("space=World", &own, &[])).pop().unwrap();
    assert_eq!(image["axes"], "lps");
    assert_within(matrix_of(&image).as_flattened(), SKEWED.as_flattened(), 1e-4);
}

#[test]
fn a_new_spacing_is_sent_with_the_old_tilt() {
    let tilted = [[0.12, 0.0, 0.8, 9.0], [0.16, 0.0, -0.6, 8.0], [0.0, 0.2, 0.0, 7.0], shift(0.0)[3]];
    let frame = marked(None, Geometry::default().with_spacing([0.2, 0.2, 1.0]), &[("ImageToWorld", tilted)]);
    let back = round_trip("", &after(&frame, &["spacing:x=0.5,y=0.3"]));
    assert_eq!(spacing(&back), [0.5, 0.3, 1.0]);
    assert_within(&back.position([10.0, 10.0, 0.0], "World").unwrap(), &[12.0, 12.0, 10.0], 1e-4);
}

#[test]
fn a_pose_that_is_not_valid_arrives_as_none() {
    for (name, is_timed) in [("ImageToWorld", true), ("ImageToReference", true), ("ImageToWorld", false)] {
        let frame = |(index, status): (u64, &str)| {
            let frame = marked(None, Geometry::default().with_spacing([0.2, 0.3, 1.0]), &[(name, SKEWED)]);
            let mut metadata = frame.metadata().clone();
            metadata.insert(format!("{name}TransformStatus"), status);
            let frame = Frame::new(frame.into_data()).with_metadata(metadata);
            if is_timed { frame.with_time(Duration::from_secs(index)) } else { frame }
        };
        let frames = [(0, "MISSING"), (1, "OK"), (2, "INVALID"), (3, "OK")].map(frame);
        for version in ["version=2", "version=3"] {
            let back = received("", &sent(version, &frames, &[]), 4);
            assert_eq!(
                Vec::from_iter(back.iter().map(|frame| frame.pose("World").is_some())),
                [false, true, false, true]
            );
        }
    }
}

#[test]
fn an_unknown_spacing_and_time_stay_unknown_and_1_mm_and_0_s_stay_known() {
    for (depth, version) in [(None, "version=2"), (Some(3), "version=2"), (None, "version=3")] {
        let unknown = Frame::new(marked(depth, Geometry::default(), &[]).into_data());
        let known = marked(depth, Geometry::default().with_spacing([1.0; 3]), &[]).with_time(Duration::ZERO);
        for frame in [unknown, known] {
            let back = round_trip(version, &frame);
            assert_eq!((back.spec(), back.stamp().is_timed()), (frame.spec(), frame.stamp().is_timed()));
            assert_eq!((back.stamp().time(), back.metadata()), (Duration::ZERO, frame.metadata()));
        }
    }
}

#[test]
fn version_3_carries_quantity_range_and_validity_and_version_2_leaves_invalid_frames_out() {
    let spec = ImageSpec::new(2, 1, DType::F32)
        .with_quantity(Quantity::Power)
        .with_range(ValueRange::new(0.0, 50.0));
    let frames = [false, true].map(|is_valid| {
        let mut metadata = Metadata::default();
        metadata.set_validity(is_valid);
        Frame::new(Image::new(spec, vec![f32::from(is_valid), 9.0]).unwrap()).with_metadata(metadata)
    });
    let back = received("", &sent("version=3", &frames, &[]), 2);
    assert_eq!(
        Vec::from_iter(back.iter().map(|frame| (*frame.spec(), frame.is_valid()))),
        [(spec, false), (spec, true)]
    );
    assert_eq!(pixels::<f32>(&received("", &sent("", &frames, &[]), 1)[0]), [1.0, 9.0]);
}

#[test]
fn a_recording_of_ras_pictures_is_upright_and_keeps_each_place_and_depth() {
    let frame = |(index, step): (u32, f64)| {
        let rows = [[step, 0.0, 0.0, f64::from(index)], [0.0, step, 0.0, 9.0]];
        posed_image("Image", f64::from(index), [rows[0], rows[1], shift(0.0)[2], shift(0.0)[3]])
    };
    let (given, folder) = ([(1, 0.2), (2, 0.2), (3, 0.35)], tempfile::tempdir().unwrap());
    for name in ["a.igs.mha", "a.igs.nrrd"] {
        let (link, file) = (fed("", &given.map(frame).concat()).limit(3), folder.path().join(name));
        link.then(FileWriter::create(&file).unwrap()).run().unwrap();
        let recorded = frames(file);
        assert_eq!(recorded.len(), 3);
        for (frame, (index, step)) in recorded.iter().zip(given) {
            assert_eq!(
                (frame.spec().orientation(), spacing(frame)),
                (Orientation::UPRIGHT, [step, step, 1.0])
            );
            let place = [-f64::from(index) - step, -9.0, 0.0];
            assert_within(&frame.position([2.0, 1.0, 0.0], "World").unwrap(), &place, 1e-4);
        }
    }
}
