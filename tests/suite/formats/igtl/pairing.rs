//! Which poses and texts a frame gets, and what becomes of other messages.

use super::wire::*;
use super::*;

const TOOL: &str = "ProbeToTracker";

/// The time of an image at 32 frames/s, which the protocol holds exactly.
fn at(index: usize) -> f64 {
    1000.0 + index as f64 / 32.0
}

fn shifts(frames: &[Frame<Image>]) -> Vec<Option<f64>> {
    frames.iter().map(|frame| pose_named(frame, TOOL).map(|pose| pose[0][3])).collect()
}

#[test]
fn each_frame_gets_the_pose_and_text_of_its_time_in_any_order() {
    // A lag is the number of places that a pose comes after its image.
    let jitter = noise(40, 5);
    let lags: [&dyn Fn(usize) -> f64; 4] =
        [&|_| -0.5, &|_| 0.5, &|_| -3.5, &|index| f64::from(jitter[index] % 6) - 2.5];
    for lag in lags {
        let mut messages = Vec::new();
        for index in 0..40 {
            let place = index as f64 + if index == 0 { lag(0).min(0.5) } else { lag(index) };
            messages.push((index as f64, image(at(index))));
            messages.push((place, transform(TOOL, at(index), index as f64)));
            messages.push((place, string("Depth", at(index), &index.to_string())));
        }
        messages.sort_by(|a, b| a.0.total_cmp(&b.0));
        let frames = received("", &Vec::from_iter(messages.into_iter().flat_map(|(_, bytes)| bytes)), 40);
        assert_eq!(shifts(&frames), Vec::from_iter((0..40).map(|index| Some(f64::from(index)))));
        for (index, frame) in frames.iter().enumerate() {
            assert_eq!(frame.metadata().get("DepthString"), Some(&*index.to_string()));
        }
    }
}

#[test]
fn a_frame_waits_for_its_pose_and_for_nothing_else() {
    for has_poses in [true, false] {
        let ((source, mut peer), mut graph) = (patient(""), Graph::new());
        let source = graph.add(source);
        let mut stream = graph.stream(source.output).unwrap().map(Result::unwrap);
        for index in 0..6 {
            peer.write_all(&image(at(index))).unwrap();
            if has_poses {
                // The pause can only make a source that does not wait fail.
                std::thread::sleep(Duration::from_millis(15));
                peer.write_all(&transform(TOOL, at(index), index as f64)).unwrap();
            }
            // On a link without poses, the second image shows that there are none.
            let count = if has_poses { 1 } else { [0, 2, 1][index.min(2)] };
            let frames = Vec::from_iter(stream.by_ref().take(count));
            assert_eq!(shifts(&frames), vec![has_poses.then_some(index as f64); count]);
        }
    }
}

#[test]
fn a_pose_that_never_comes_is_missing_after_a_bounded_wait() {
    let ((source, mut peer), mut graph) = (patient("wait=0.05"), Graph::new());
    let source = graph.add(source);
    let stream = graph.stream(source.output).unwrap().map(Result::unwrap);
    peer.write_all(&[transform(TOOL, at(0), 5.0), image(at(0)), image(at(1))].concat()).unwrap();
    let frames = Vec::from_iter(stream.take(2));
    assert_eq!(shifts(&frames), [Some(5.0), None]);
    assert_eq!(frames[1].metadata().get("ProbeToTrackerTransformStatus"), Some("MISSING"));
}

#[test]
fn a_hidden_marker_gets_no_pose_of_another_time_even_after_a_lost_image() {
    let is_seen = |index: usize| !(5..8).contains(&index);
    let pair = |index: usize| {
        let image = (index != 4).then(|| image(at(index)));
        let pose = is_seen(index).then(|| transform(TOOL, at(index), index as f64));
        let text = is_seen(index).then(|| string("Depth", at(index), "50"));
        [image, pose, text].into_iter().flatten().flatten()
    };
    let frames = received("", &Vec::from_iter((0..10).flat_map(pair)), 9);
    let expected = (0..10).filter(|index| *index != 4).map(|index| is_seen(index).then_some(index as f64));
    assert_eq!(shifts(&frames), Vec::from_iter(expected));
    assert_eq!(frames[4].metadata().get("DepthString"), None);
}

#[test]
fn repeated_times_and_no_times_pair_by_order() {
    let pose = |time, x| transform(TOOL, time, x);
    for messages in [
        [image(5.0), pose(5.0, 0.0), image(5.0), pose(5.0, 1.0), image(6.0)],
        [pose(5.0, 0.0), image(5.0), pose(5.0, 1.0), image(5.0), image(6.0)],
        [pose(0.0, 0.0), image(0.0), pose(0.0, 1.0), image(0.0), image(0.0)],
    ] {
        assert_eq!(shifts(&received("", &messages.concat(), 3)), [Some(0.0), Some(1.0), None]);
    }
}

#[test]
fn a_tracker_with_its_own_rate_gives_its_nearest_pose_until_it_falls_silent() {
    // The tracker runs at 50 Hz for 0.2 s, and its x is its number. The first stamps agree by chance.
    let poses = (0..=10).map(|x| (1000.0 + 0.02 * f64::from(x), f64::from(x)));
    let mut messages = Vec::from_iter(poses.map(|(time, x)| (time, transform(TOOL, time, x))));
    messages.extend((0..12).map(|index| (at(index), image(at(index)))));
    messages.push((1000.1, string("State", 1000.1, "frozen")));
    messages.sort_by(|a, b| a.0.total_cmp(&b.0));
    let frames = received("", &Vec::from_iter(messages.into_iter().flat_map(|(_, bytes)| bytes)), 12);
    let nearest = |index| (at(index) < 1000.3).then(|| ((at(index) - 1000.0) / 0.02).round().min(10.0));
    assert_eq!(shifts(&frames), Vec::from_iter((0..12).map(nearest)));
    let has_state = frames.iter().map(|frame| frame.metadata().get("StateString").is_some());
    assert!(has_state.eq((0..12).map(|index| at(index) > 1000.1)));
}

#[test]
fn a_tracker_on_another_clock_is_paired_by_arrival() {
    let messages = [transform(TOOL, 7e8, 3.0), image(at(0)), image(at(1))].concat();
    assert_eq!(shifts(&received("max-age=inf", &messages, 2)), [Some(3.0); 2]);
    assert_eq!(shifts(&received("max-age=0", &messages, 2)), [None; 2]);
}

#[test]
fn every_form_of_position_and_tracking_data_is_a_pose_and_the_rest_is_counted() {
    // A third of a turn about (1, 1, 1) takes x to y, y to z and z to x.
    let turned = [[0.0, 0.0, 1.0, 1.0], [1.0, 0.0, 0.0, 2.0], [0.0, 1.0, 0.0, 3.0], [0.0, 0.0, 0.0, 1.0]];
    let numbers = [1.0, 2.0, 3.0, 0.5, 0.5, 0.5, 0.5];
    let position = |name, numbers: &[f64]| message("POSITION", name, 5.0, &floats(numbers), &[]);
    let entry = |name, pose: Vec<u8>| [padded(name, 20), vec![2, 0], pose].concat();
    let long = "AVeryLongNeedleToTracker";
    let tools = [entry("EToT", columns(turned)), entry(long, columns(turned))].concat();
    let statuses = [("AVeryLongNeedleToTrackerIndex", "1"), ("AVeryLongNeedleToTrackerStatus", "MISSING")];
    let messages = [
        position("AToT", &[9.0, 0.0, 0.0]),
        position("BToT", &numbers[..6]),
        position("CToT", &numbers),
        position("DToT", &[1.0, 2.0, 3.0, 2.0, 2.0, 2.0, 2.0]),
        message("TDATA", "Tracker", 5.0, &tools, &statuses),
        message("QTDATA", "Tracker", 5.0, &entry("FToT", floats(&numbers)), &[]),
        packed_by_pyigtl("[PositionMessage([1, 2, 3], [0.5] * 4, timestamp=5, device_name='GToT')]"),
        position("ZeroToT", &[0.0; 7]),
        position("Damaged", &[0.0; 5]),
        message("STATUS", "Server", 5.0, &[0; 30], &[]),
        message("GET_IMAGE", "Server", 5.0, &[], &[]),
        image(5.0),
        posed_image("Other", 6.0, shift(0.0)),
        image(6.0),
    ];
    let (keep, kept) = collector::<Image>();
    let report = fed("", &messages.concat()).limit(2).then(keep).run().unwrap();
    let frame = kept.lock().unwrap()[0].clone();
    assert_eq!(pose_named(&frame, "AToT"), Some(shift(9.0)));
    for name in ["BToT", "CToT", "DToT", "EToT", "FToT", "GToT"] {
        assert_eq!(pose_named(&frame, name), Some(turned), "{name}");
    }
    let invalid = frame.metadata().poses().filter(|pose| pose.matrix.is_none()).map(|pose| pose.name);
    assert_eq!(Vec::from_iter(invalid), [long, "ZeroToT"]);
    assert_eq!([DropReason::Skipped, DropReason::Damaged].map(|reason| report.drop_reasons[&reason]), [3, 1]);
}

#[test]
fn a_missing_pose_stays_so_in_a_table_in_a_file_and_on_another_link() {
    let pair = |(index, status)| {
        let fields = [("TransformStatus", status)];
        [image(at(index)), message("TRANSFORM", TOOL, at(index), &columns(shift(4.0)), &fields)].concat()
    };
    let bytes = [(0, "OK"), (1, "MISSING"), (2, "OK")].map(pair).concat();
    let (folder, expected) = (tempfile::tempdir().unwrap(), [Some(4.0), None, Some(4.0)]);
    let (table, file) = (folder.path().join("a.csv"), folder.path().join("a.igs.mha"));

    fed("", &bytes).limit(3).tracking().then(TableWriter::create(&table).unwrap()).run().unwrap();
    let rows = csv::Reader::from_path(table).unwrap().into_deserialize();
    let cells = rows.map(|row: csv::Result<std::collections::HashMap<String, String>>| {
        let row = row.unwrap();
        (row["m03"].parse().ok(), row["valid"] == "true")
    });
    assert_eq!(Vec::from_iter(cells), expected.map(|x| (x, x.is_some())));

    fed("", &bytes).limit(3).then(FileWriter::create(&file).unwrap()).run().unwrap();
    let recorded = frames(file);
    assert_eq!(shifts(&recorded), expected);
    for version in ["version=2", "version=3"] {
        let onward = sent(version, &recorded, &[]);
        assert_eq!(read_by_pyigtl(&onward).iter().filter(|message| message["device"] == TOOL).count(), 2);
        assert_eq!(shifts(&received("", &onward, 3)), expected);
    }
}
