//! A stream of one frame beside a longer one, and inputs that end early.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use cineflow::*;

use crate::support::*;

type How = fn(Connection) -> Connection;

const BY_NUMBER: How = |join| join;
const JOINS: [How; 3] = [BY_NUMBER, |join| join.hold(), |join| join.nearest(Duration::from_millis(1))];

/// A source without a length, whose frames count up from 100.
fn unmeasured(frames: u64) -> Generate<u64> {
    Generate::new(move |index| Ok((index < frames).then_some(100 + index)))
}

/// Each way to send only the number 100.
fn stills() -> [Generate<u64>; 5] {
    let late = Generate::frames(|_| Ok(Some(Frame::new(100).with_time(Duration::from_secs(900)))));
    [
        unmeasured(1).length(1),
        unmeasured(1),
        unmeasured(9).limit(1),
        unmeasured(1).length(1).live(),
        late.length(1),
    ]
}

ports! {
    struct BothPorts {
        first: Input<u64>,
        second: Input<u64>,
        output: Output<Vec<u64>>,
    }
}

/// Like `Pair`, but it requires both inputs.
struct Both;

impl Process for Both {
    type Ports = BothPorts;

    fn process(&mut self, context: &mut Context, ports: BothPorts) -> Result<()> {
        context.send(ports.output, vec![*context.input(ports.first)?, *context.input(ports.second)?])
    }
}

fn joined(first: Generate<u64>, second: Generate<u64>, is_required: bool, how: How) -> Stream<Vec<u64>> {
    let mut graph = Graph::new();
    let (first, second) = (graph.add(first), graph.add(second.then(Relay::<u64>::default())));
    let output = if is_required {
        let both = graph.add(Both);
        graph.connect(first.output, both.first).unwrap();
        how(graph.connect(second.output, both.second).unwrap());
        both.output
    } else {
        let pair = graph.add(Pair);
        graph.connect(first.output, pair.lead).unwrap();
        how(graph.connect(second.output, pair.other).unwrap());
        pair.output
    };
    graph.stream(output).unwrap()
}

#[test]
fn a_still_is_held_for_every_frame_in_every_join() {
    let expected: Vec<_> = (0..20).map(|index| [index, 100]).collect();
    for (how, is_required) in JOINS.into_iter().flat_map(|how| [(how, false), (how, true)]) {
        for still in stills().into_iter().chain([unmeasured(1).length(1).looping()]) {
            assert_eq!(drain(joined(counter(20).rate(50.0), still, is_required, how)), expected);
        }
        for still in stills() {
            let stream = joined(counter(20), still, is_required, how);
            let handle = stream.handle();
            assert_eq!(drain(stream), expected);
            eventually("all is counted", || handle.report().frames == 21);
            assert_eq!(handle.report().dropped, 0);
        }
    }
}

#[test]
fn a_still_on_the_first_input_leaves_the_stamps_to_the_stream() {
    for is_required in [false, true] {
        for still in stills() {
            let frames = joined(still, counter(3).rate(1.0), is_required, BY_NUMBER).map(Result::unwrap);
            let seen: Vec<_> = frames.map(|frame| (frame.stamp().known_time(), frame.into_data())).collect();
            let expected = (0..3).map(|index| (Some(Duration::from_secs(index)), vec![100, index]));
            assert_eq!(seen, expected.collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_still_lasts_through_loops_and_beside_a_live_stream() {
    for still in stills() {
        let frames = drain(joined(counter(3).looping().limit(7), still, false, BY_NUMBER));
        assert_eq!(frames, [0, 1, 2, 0, 1, 2, 0].map(|index| [index, 100]));
    }
    for still in stills() {
        let frames = drain(joined(counter(500).live(), still, false, BY_NUMBER));
        assert!(
            frames.iter().all(|frame| frame[1..] == [100]) && frames.last().unwrap()[0] == 499,
            "{frames:?}"
        );
    }
}

#[test]
fn a_still_lasts_through_seeks() {
    for how in JOINS {
        for still in stills() {
            let mut graph = Graph::new();
            graph.set_paused(true);
            let (frames, still) = (graph.add(counter(50)), graph.add(still.then(Relay::<u64>::default())));
            let pair = graph.add(Pair);
            graph.connect(frames.output, pair.lead).unwrap();
            how(graph.connect(still.output, pair.other).unwrap());
            let mut stream = graph.stream(pair.output).unwrap();
            for frame in [30, 0, 48] {
                stream.handle().seek(frame).unwrap();
                assert_eq!(*stream.next().unwrap().unwrap(), [frame, 100]);
            }
            stream.handle().resume();
            assert_eq!(drain(stream), [[49, 100]]);
        }
    }
}

/// Measures frames of four pixels, of which a threshold on the still `[0, 10, 20, 30]` picks some.
fn masked(graph: &mut Graph, frames: Output<Image>, has_length: bool) -> Output<Measurements> {
    let still = Generate::new(|index| Ok((index == 0).then(|| row(&[0u8, 10, 20, 30]))));
    let mask = graph.add(if has_length { still.length(1) } else { still }.then(Threshold::at_least(15.0)));
    let statistics = graph.add(Statistics::default());
    graph.connect(frames, statistics.image).unwrap();
    graph.connect(mask.output, statistics.mask).unwrap();
    statistics.output
}

fn count_of(table: Option<Result<Frame<Measurements>>>) -> f64 {
    table.unwrap().unwrap().number(0, "count").unwrap()
}

#[test]
fn a_mask_is_made_once_and_again_when_it_is_tuned() {
    for has_length in [true, false] {
        let mut graph = Graph::new();
        let (pusher, frames) = graph.pusher::<Image>();
        let output = masked(&mut graph, frames, has_length);
        let mut tables = graph.stream(output).unwrap();
        let handle = tables.handle();
        let mut measure = || pusher.push(row(&[1u8; 4])).map(|()| count_of(tables.next())).unwrap();
        assert_eq!([measure(), measure(), measure()], [2.0; 3]);
        assert_eq!(handle.report().node("threshold").unwrap().frames_in, 1);

        handle.set_named("threshold", "min", 5.0).unwrap();
        eventually("a playing stream gets the new mask", || measure() == 3.0);
        handle.pause();
        handle.set_named("threshold", "min", 25.0).unwrap();
        assert_eq!(count_of(tables.next()), 1.0);
    }
}

#[test]
fn a_still_is_read_once() {
    let reads = Arc::new(AtomicU64::new(0));
    let counted = Arc::clone(&reads);
    let still = Generate::new(move |_| Ok(Some(counted.fetch_add(1, Ordering::Relaxed)))).length(1);
    assert_eq!(drain(joined(counter(30), still, true, BY_NUMBER)).len(), 30);
    assert_eq!(reads.load(Ordering::Relaxed), 1);
}

/// The results before the error that ends a stream, and that error.
fn until_error(stream: Stream<Vec<u64>>) -> (Vec<Vec<u64>>, Result<()>) {
    let mut results = Vec::new();
    let outcome = stream.into_iter().try_for_each(|frame| frame.map(|frame| results.push(frame.into_data())));
    (results, outcome)
}

#[test]
fn an_input_that_ends_early_is_an_error() {
    let cases = [
        (counter(9), unmeasured(2).length(2), false, "`pair.other` has ended before frame 2"),
        (counter(9), unmeasured(2), false, "`pair.other` has ended before frame 2"),
        (counter(2).looping(), unmeasured(2), false, "`pair.lead` goes on"),
        (counter(9), unmeasured(2), true, "`both.second` has ended before frame 2"),
        (counter(2), unmeasured(9).length(9), true, "`both.first` has ended before frame 2"),
    ];
    for (first, second, is_required, words) in cases {
        let (results, outcome) = until_error(joined(first, second, is_required, BY_NUMBER));
        assert_eq!(results, [[0, 100], [1, 101]]);
        assert_mentions(outcome, &[words, "limit the longer"]);
    }
    let (results, outcome) = until_error(joined(counter(9), unmeasured(0), false, BY_NUMBER));
    assert!(results.is_empty());
    assert_mentions(outcome, &["before frame 0"]);
}

#[test]
fn a_mask_that_fails_leaves_no_frame_unmasked() {
    for good in [1, 3] {
        let mask =
            Generate::new(move |index| if index < good { Ok(Some(100)) } else { Err(Error::other("torn")) });
        let (results, outcome) = until_error(joined(counter(50), mask, false, BY_NUMBER));
        assert!(
            results.len() as u64 <= good && results.iter().all(|result| result.len() == 2),
            "{results:?}"
        );
        assert_mentions(outcome, &["torn"]);
    }
}

#[test]
fn a_recording_may_end_a_stream_that_has_no_known_end() {
    let stream = joined(counter(2), unmeasured(u64::MAX), true, BY_NUMBER);
    let handle = stream.handle();
    assert_eq!(drain(stream), [[0, 100], [1, 101]]);
    eventually("the drop is counted", || handle.report().drop_reasons.contains_key(&DropReason::Unmatched));
    assert_eq!(drain(joined(counter(3), counter(2).looping(), true, BY_NUMBER)), [[0, 0], [1, 1], [2, 0]]);
    assert_eq!(drain(joined(counter(2), counter(9), false, BY_NUMBER)), [[0, 0], [1, 1]]);
}

#[test]
fn a_pipeline_file_holds_a_mask_from_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    write_mhd(&here.join("mask.mhd"), 4, 1, &[0, 1, 1, 0], "");
    for index in 0..3 {
        write_mhd(&here.join(format!("f_{index}.mhd")), 4, 1, &[99, index, index + 2, 99], "");
    }
    let file = r#"version = 1
        nodes.still = { type = "source", path = "mask.mhd" }
        nodes.region = { type = "threshold", min = 1 }
        nodes.frames = { type = "source", path = "f_#.mhd" }
        nodes.table = { type = "statistics", image = "frames", mask = "region" }"#;
    std::fs::write(here.join("masked.toml"), file).unwrap();
    let means = |flags: &[&str]| {
        let table = cineflow(
            here,
            &[&["run", "masked.toml", "-o", "-", "--report", "r.json"], flags].concat(),
            0,
            &[],
        );
        let report: serde_json::Value =
            serde_json::from_slice(&std::fs::read(here.join("r.json")).unwrap()).unwrap();
        let region =
            report["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "region").unwrap();
        assert_eq!(region["frames_in"], 1);
        let column = table.lines().next().unwrap().split(',').position(|name| name == "mean").unwrap();
        table.lines().skip(1).map(|row| row.split(',').nth(column).unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(means(&[]), "1 2 3");
    assert_eq!(means(&["--loop", "--frames", "5"]), "1 2 3 1 2");
}

#[test]
fn a_result_has_the_fields_of_the_stream_and_not_of_a_still_before_it() {
    let labelled = |name: &'static str| {
        Generate::frames(move |index| {
            let mut metadata = Metadata::default();
            metadata.insert("From", format!("{name} {index}"));
            Ok(Some(Frame::new(index).with_metadata(metadata)))
        })
    };
    let frames = joined(labelled("still").length(1), labelled("frame").length(2), true, BY_NUMBER);
    let fields: Vec<_> =
        frames.map(|frame| frame.unwrap().metadata().get("From").unwrap().to_string()).collect();
    assert_eq!(fields, ["frame 0", "frame 1"]);
}
