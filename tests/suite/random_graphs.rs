//! Random graphs, steered at random, against a plain evaluation of one frame at a time.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use cineflow::frame::{Stamp, Waveform};
use cineflow::graph::MultiSource;
use cineflow::*;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

const FRAMES: u64 = 40;
const SAMPLES_PER_FRAME: u64 = 8;
/// The value of the graph's one still.
const STILL: u64 = 77;

ports! {
    struct ScannerPorts {
        output: Output<u64>,
        ecg: Output<Waveform>,
        poses: Output<u64>,
    }
}

/// Sends a frame each second, and samples whose values are their own numbers.
#[derive(Clone, Copy, Debug, Default)]
struct Scanner {
    is_live: bool,
    /// Nothing tells beforehand which frame is the last.
    lacks_length: bool,
    /// How many frames ahead of their time the side values are sent.
    lead: u64,
    index: u64,
    /// The source of the still that goes with it.
    still: StillSource,
}

#[derive(Clone, Copy, Debug, Default)]
enum StillSource {
    #[default]
    Recording,
    WithoutLength,
    Live,
}

/// Adds the still, and gives it as its source sends it and as a node passes it on.
fn add_still(graph: &mut Graph, source: StillSource) -> [Output<u64>; 2] {
    let still = Generate::new(|index| Ok((index == 0).then_some(STILL)));
    let still = graph.add(match source {
        StillSource::Recording => still.length(1),
        StillSource::WithoutLength => still,
        StillSource::Live => still.live().limit(1),
    });
    let relay = graph.add(Relay::<u64>::default());
    graph.connect(still.output, relay.input).unwrap();
    [still.output, relay.output]
}

impl MultiSource for Scanner {
    type Kind = u64;
    type Ports = ScannerPorts;

    fn playback(&self) -> Playback {
        if self.is_live {
            Playback::default().live().limit(FRAMES)
        } else if self.lacks_length {
            Playback::default()
        } else {
            Playback::default().length(FRAMES)
        }
    }

    fn next(&mut self, context: &SourceContext, ports: ScannerPorts) -> Result<Option<Frame<u64>>> {
        if self.index == FRAMES {
            return Ok(None);
        }
        let first = (self.index + self.lead) * SAMPLES_PER_FRAME;
        for sample in first..first + SAMPLES_PER_FRAME {
            let time = Duration::from_secs(sample) / SAMPLES_PER_FRAME as u32;
            context.send(ports.ecg, Waveform::with_times("ecg", "", vec![time], vec![sample as f32])?)?;
            context.send(ports.poses, Frame::new(sample).with_time(time))?;
        }
        std::thread::sleep(Duration::from_micros(if self.is_live { 50 } else { 0 }));
        self.index += 1;
        Ok(Some(Frame::new(self.index - 1).with_time(Duration::from_secs(self.index - 1))))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}

/// How a node takes the scanner's side outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    None,
    Span,
    /// It takes the span of the samples after another node has passed them on.
    RelayedSpan,
    /// Another node runs for each pose, and holds this node's second input.
    LeadingPoses,
    HeldPoses,
    NearestPoses,
}

ports! {
    struct MixPorts {
        lead: Input<u64>,
        other: OptionalInput<u64>,
        ecg: OptionalInput<Waveform>,
        pose: OptionalInput<u64>,
        output: Output<u64>,
    }
}

/// The stamp and the samples of each call of a node.
type Spans = Arc<Mutex<Vec<(Stamp, Vec<f32>)>>>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Second {
    None,
    Exact,
    Hold,
    Nearest,
    /// The node's own last result.
    Feedback,
    Still,
    HeldStill,
    NearestStill,
    /// The still is the first input, and the second sets the frames.
    BehindStill,
}

/// Mixes its inputs, sometimes late and sometimes not at all.
#[derive(Clone, Debug)]
struct Mix {
    lead: Index,
    other: Index,
    second: Second,
    skip_one_in: u64,
    sleep_micros: u64,
    is_on_cpu: bool,
    has_sink: bool,
    is_latest_only: bool,
    side: Side,
    spans: Spans,
    /// It sends only a sum of its results, which is kept here.
    sum: Option<u64>,
    has_watcher: bool,
}

impl Mix {
    fn result(&self, lead: u64, other: Option<u64>) -> Option<u64> {
        let mixed = (lead ^ other.unwrap_or(1).rotate_left(17)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 7;
        (!mixed.is_multiple_of(self.skip_one_in)).then_some(mixed)
    }

    /// Adds a result to a sum, so that their order matters.
    fn added(sum: u64, result: u64) -> u64 {
        sum.wrapping_mul(31).wrapping_add(result)
    }
}

impl Process for Mix {
    type Ports = MixPorts;

    fn describe(&self) -> Description<Self> {
        let plain = if self.is_on_cpu { Description::default().on_cpu() } else { Description::default() };
        if self.sum.is_some() { plain.sums_up() } else { plain }
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let (lead, other) = (
            *context.input(ports.lead)?,
            context.present(ports.other).map(|other| context.input(other)).transpose()?,
        );
        if let Some(ecg) = context.present(ports.ecg) {
            self.spans.lock().unwrap().push((context.stamp(), context.input(ecg)?.values().to_vec()));
        }
        std::thread::sleep(Duration::from_micros(self.sleep_micros * (lead % 3)));
        match (self.result(lead, other.map(Frame::into_data)), &mut self.sum) {
            (Some(result), None) => context.send(ports.output, result)?,
            (Some(result), Some(sum)) => *sum = Self::added(*sum, result),
            (None, Some(_)) => context.skip(),
            (None, None) => {}
        }
        Ok(())
    }

    fn sum_up(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, self.sum.unwrap())
    }

    fn reset(&mut self) {
        self.sum = self.sum.map(|_| 0);
    }
}

#[derive(Clone, Debug)]
enum Action {
    Seek(u64),
    Pause,
    Step,
    Stop,
}

fn mixes(seconds: &'static [Second], lossy: f64) -> impl Strategy<Value = Vec<Mix>> {
    let skips = prop::sample::select(&[2, 7, u64::MAX][..]);
    let parts = (
        any::<[Index; 2]>(),
        prop::sample::select(seconds),
        skips,
        prop::sample::select(&[0, 0, 150][..]),
        any::<[bool; 2]>(),
        prop::bool::weighted(lossy),
    );
    let mix = parts.prop_map(
        |([lead, other], second, skip_one_in, sleep_micros, [is_on_cpu, has_sink], is_latest_only)| Mix {
            lead,
            other,
            second,
            skip_one_in,
            sleep_micros,
            is_on_cpu,
            has_sink,
            is_latest_only,
            side: Side::None,
            spans: Spans::default(),
            sum: None,
            has_watcher: false,
        },
    );
    prop::collection::vec(mix, 1..9).prop_map(|mut mixes| {
        mixes.last_mut().unwrap().has_sink = true;
        mixes
    })
}

fn mixes_with_sides(lossy: f64) -> impl Strategy<Value = Vec<Mix>> {
    const SIDES: &[Side] = &[
        Side::None,
        Side::Span,
        Side::Span,
        Side::RelayedSpan,
        Side::LeadingPoses,
        Side::HeldPoses,
        Side::NearestPoses,
    ];
    (mixes(ALL, lossy), prop::array::uniform8(prop::sample::select(SIDES))).prop_map(|(mixes, sides)| {
        mixes.into_iter().zip(sides).map(|(mix, side)| Mix { side, ..mix }).collect()
    })
}

/// Makes some of the nodes sum their stream up, and has some watched.
fn with_sums(mixes: impl Strategy<Value = Vec<Mix>>) -> impl Strategy<Value = Vec<Mix>> {
    let roles = (prop::option::weighted(0.4, Just(0)), prop::bool::weighted(0.3));
    (mixes, prop::array::uniform8(roles)).prop_map(|(mixes, roles)| {
        mixes
            .into_iter()
            .zip(roles)
            .map(|(mix, (sum, has_watcher))| Mix { sum, has_watcher, ..mix })
            .collect()
    })
}

fn scanners(live: f64) -> impl Strategy<Value = Scanner> {
    const STILLS: &[StillSource] = &[StillSource::Recording, StillSource::WithoutLength, StillSource::Live];
    (prop::bool::weighted(live), prop::sample::select(&[0, 0, 9][..]), prop::sample::select(STILLS))
        .prop_map(|(is_live, lead, still)| Scanner { is_live, lead, still, ..Scanner::default() })
}

/// Checks that a node got the samples in order, none twice, and each with the first frame that it could.
fn assert_spans_are_whole(mix: &Mix, scanner: Scanner) {
    let spans = std::mem::take(&mut *mix.spans.lock().unwrap());
    for epoch in spans.chunk_by(|a, b| a.0.epoch() == b.0.epoch()) {
        let samples: Vec<f32> = epoch.iter().flat_map(|(_, samples)| samples.clone()).collect();
        assert!(samples.windows(2).all(|pair| pair[1] == pair[0] + 1.0), "{samples:?}");
    }
    let mut next = scanner.lead * SAMPLES_PER_FRAME;
    for (stamp, samples) in spans.iter().filter(|(stamp, _)| stamp.epoch() == 0) {
        let end = match stamp.index() + 1 {
            FRAMES => (FRAMES + scanner.lead) * SAMPLES_PER_FRAME,
            _ => next.max(stamp.index() * SAMPLES_PER_FRAME + 1),
        };
        let expected: Vec<f32> =
            (std::mem::replace(&mut next, end)..end).map(|sample| sample as f32).collect();
        assert_eq!(*samples, expected, "at frame {}", stamp.index());
    }
}

fn actions() -> impl Strategy<Value = Vec<(u64, Action)>> {
    let action = prop_oneof![4 => (0..FRAMES).prop_map(Action::Seek), 1 => Just(Action::Pause), 1 => Just(Action::Step), 1 => Just(Action::Stop)];
    prop::collection::vec((0..1500u64, action), 1..6)
}

/// Gives each output's value for each frame. Output 0 is the source's.
fn evaluate(mixes: &[Mix]) -> Vec<Vec<Option<u64>>> {
    evaluate_to(FRAMES - 1, mixes)
}

/// Does the same for a stream whose sums have the frame number `last`.
fn evaluate_to(last: u64, mixes: &[Mix]) -> Vec<Vec<Option<u64>>> {
    let mut outputs = vec![Vec::from_iter((0..=last).map(|index| (index < FRAMES).then_some(index)))];
    for mix in mixes {
        let (lead, other) = (mix.lead.get(&outputs), mix.other.get(&outputs));
        let mut results: Vec<Option<u64>> = Vec::new();
        let mut sum = None;
        for frame in 0..=last as usize {
            let near = |offset: isize| *other.get(frame.checked_add_signed(offset)?)?;
            let second = match mix.second {
                Second::None => None,
                Second::Exact => other[frame],
                Second::Hold => other[..=frame].iter().rev().find_map(|value| *value),
                Second::Nearest => [0, -1, 1, -2, 2].into_iter().find_map(near),
                Second::Feedback => results.iter().rev().find_map(|value| *value),
                Second::Still | Second::HeldStill | Second::NearestStill => Some(STILL),
                Second::BehindStill => lead[frame],
            };
            let first = lead[frame].map(|lead| if mix.second == Second::BehindStill { STILL } else { lead });
            let result = first.and_then(|first| mix.result(first, second));
            sum = sum.or(first.and(mix.sum)).map(|sum| result.map_or(sum, |result| Mix::added(sum, result)));
            results.push(if mix.sum.is_some() { sum.filter(|_| frame as u64 == last) } else { result });
        }
        outputs.push(results);
    }
    outputs
}

/// For each sink, its output's number and its frames.
type Sinks = Vec<(usize, Vec<Frame<u64>>)>;

fn run(scanner: Scanner, mixes: &[Mix], in_flight: usize, actions: &[(u64, Action)]) -> (Report, Sinks) {
    let mut graph = Graph::new();
    graph.set_frames_in_flight(in_flight);
    let source = graph.add(scanner);
    let (mut outputs, mut sinks) = (vec![source.output], Vec::new());
    let (mut stills, (watchers, _watched)) = (None, mpsc::channel());
    for mix in mixes {
        let (ports, other) = (graph.add(mix.clone()), *mix.other.get(&outputs));
        let still = STILL_JOINS
            .contains(&mix.second)
            .then(|| *mix.other.get(stills.get_or_insert_with(|| add_still(&mut graph, scanner.still))));
        let lead = match mix.second {
            Second::BehindStill => graph.connect(*mix.lead.get(&outputs), ports.other).unwrap(),
            _ => graph.connect(*mix.lead.get(&outputs), ports.lead).unwrap(),
        };
        if mix.is_latest_only {
            lead.latest_only();
        }
        match mix.second {
            Second::None => {}
            Second::Exact => _ = graph.connect(other, ports.other).unwrap(),
            Second::Hold => _ = graph.connect(other, ports.other).unwrap().hold(),
            Second::Nearest => _ = graph.connect(other, ports.other).unwrap().nearest(Duration::from_secs(2)),
            Second::Feedback => _ = graph.connect(ports.output, ports.other).unwrap().delayed(),
            Second::Still => _ = graph.connect(still.unwrap(), ports.other).unwrap(),
            Second::HeldStill => _ = graph.connect(still.unwrap(), ports.other).unwrap().hold(),
            Second::NearestStill => {
                _ = graph.connect(still.unwrap(), ports.other).unwrap().nearest(Duration::ZERO)
            }
            Second::BehindStill => _ = graph.connect(still.unwrap(), ports.lead).unwrap(),
        }
        match mix.side {
            Side::None => {}
            Side::Span => _ = graph.connect(source.ecg, ports.ecg).unwrap().span(),
            Side::RelayedSpan => {
                let relay = graph.add(Relay::<Waveform>::default());
                graph.connect(source.ecg, relay.input).unwrap();
                graph.connect(relay.output, ports.ecg).unwrap();
            }
            Side::LeadingPoses => {
                let (pair, end) = (graph.add(Pair), graph.add(sink(|_: Frame<Vec<u64>>| ())));
                graph.connect(source.poses, pair.lead).unwrap();
                graph.connect(other, pair.other).unwrap().hold();
                graph.connect(pair.output, end.input).unwrap();
            }
            Side::HeldPoses => _ = graph.connect(source.poses, ports.pose).unwrap().hold(),
            Side::NearestPoses => {
                _ = graph.connect(source.poses, ports.pose).unwrap().nearest(Duration::from_secs(2))
            }
        }
        if mix.has_sink {
            let (keep, kept) = collector();
            let keep = graph.add(keep);
            graph.connect(ports.output, keep.input).unwrap();
            sinks.push((outputs.len(), kept));
        }
        if mix.has_watcher {
            let watcher = graph.add(Watcher::<u64>(watchers.clone()));
            graph.connect(ports.output, watcher.input).unwrap();
        }
        outputs.push(ports.output);
    }
    let (running, (done, outcome)) = (graph.start().unwrap(), mpsc::channel());
    let handle = running.handle();
    std::thread::spawn(move || done.send(running.wait()).is_ok());
    for (micros, action) in actions {
        std::thread::sleep(Duration::from_micros(*micros));
        match action {
            Action::Seek(frame) => {
                assert!(matches!(handle.seek(*frame), Ok(()) | Err(Error::Ended | Error::NotSeekable)))
            }
            Action::Pause => handle.pause(),
            Action::Step => handle.step(),
            Action::Stop => handle.stop(),
        }
    }
    handle.resume();
    let outcome = outcome
        .recv_timeout(Duration::from_secs(10))
        .unwrap_or_else(|_| panic!("deadlock: {:?}", handle.stall(Duration::ZERO)));
    outcome.unwrap();
    // Unlike the final report, this one would show a frame that was never settled.
    let report = handle.report();
    let sinks: Sinks =
        sinks.into_iter().map(|(output, kept)| (output, kept.lock().unwrap().clone())).collect();
    assert_eq!(report.produced, report.frames + report.dropped + report.failed);
    assert!(
        sinks.iter().all(|(_, frames)| frames.is_sorted_by(|a, b| key(a) < key(b))),
        "frames came out of order"
    );
    (report, sinks)
}

fn key(frame: &Frame<u64>) -> (u64, u64) {
    (frame.stamp().epoch(), frame.stamp().index())
}

const ALL: &[Second] = &[Second::None, Second::Exact, Second::Hold, Second::Nearest, Second::Feedback];
const BY_NUMBER: &[Second] = &[Second::None, Second::Exact, Second::Feedback];
const WITH_STILLS: &[Second] = &[
    Second::Still,
    Second::HeldStill,
    Second::NearestStill,
    Second::BehindStill,
    Second::Exact,
    Second::Hold,
    Second::Nearest,
    Second::Feedback,
];
const STILL_JOINS: &[Second] = WITH_STILLS.split_at(4).0;

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_time: 1000, ..seeded(150) })]

    #[test]
    fn lossless_graphs_give_exactly_the_plain_results(mixes in mixes(ALL, 0.0), in_flight in 1..5usize) {
        let (expected, (report, sinks)) = (evaluate(&mixes), run(Scanner::default(), &mixes, in_flight, &[]));
        prop_assert!(report.produced <= FRAMES);
        for (output, frames) in sinks {
            let expected: Vec<(u64, u64)> = (0..).zip(&expected[output]).filter_map(|(index, value)| Some((index, (*value)?))).collect();
            prop_assert_eq!(frames.iter().map(|frame| (key(frame).1, **frame)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn seeks_and_stops_change_no_value_and_lose_no_frame_uncounted(mixes in mixes(&ALL[..2], 0.0), in_flight in 1..5usize, actions in actions()) {
        let (expected, (report, sinks)) = (evaluate(&mixes), run(Scanner::default(), &mixes, in_flight, &actions));
        for (output, frames) in &sinks {
            prop_assert!(frames.iter().all(|frame| expected[*output][key(frame).1 as usize] == Some(**frame)));
        }
        let delivered: BTreeSet<_> = sinks.iter().flat_map(|(_, frames)| frames.iter().map(key)).collect();
        prop_assert_eq!(report.frames, delivered.len() as u64);
    }

    #[test]
    fn lossy_graphs_end_and_keep_order_however_they_are_steered(mixes in mixes(ALL, 0.3), in_flight in 1..5usize, actions in actions()) {
        let (report, _) = run(Scanner::default(), &mixes, in_flight, &actions);
        prop_assert_eq!(report.failed, 0);
    }

    #[test]
    fn sums_come_once_and_whoever_watches_changes_no_result(lacks_length: bool, mixes in with_sums(mixes(BY_NUMBER, 0.0)), in_flight in 1..5usize) {
        let expected = evaluate_to(FRAMES - u64::from(!lacks_length), &mixes);
        for (output, frames) in run(Scanner { lacks_length, ..Scanner::default() }, &mixes, in_flight, &[]).1 {
            let expected: Vec<(u64, u64)> = (0..).zip(&expected[output]).filter_map(|(index, value)| Some((index, (*value)?))).collect();
            prop_assert_eq!(frames.iter().map(|frame| (key(frame).1, **frame)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn seeks_and_stops_change_no_sum_of_a_recording(mixes in with_sums(mixes(BY_NUMBER, 0.0)), in_flight in 1..5usize, actions in actions()) {
        prop_assume!(mixes.iter().any(|mix| mix.sum.is_some()));
        let (expected, (_, sinks)) = (evaluate(&mixes), run(Scanner::default(), &mixes, in_flight, &actions));
        let was_stopped = actions.iter().any(|(_, action)| matches!(action, Action::Stop));
        for (output, frames) in &sinks {
            prop_assert!(frames.iter().all(|frame| expected[*output][key(frame).1 as usize] == Some(**frame)));
            let last = expected[*output][FRAMES as usize - 1].filter(|_| !was_stopped);
            prop_assert!(last.is_none() || last == frames.last().map(|frame| **frame));
        }
    }

    #[test]
    fn lossy_graphs_with_sums_end_however_they_are_steered(scanner in scanners(0.5), mixes in with_sums(mixes_with_sides(0.3)), in_flight in 1..5usize, actions in actions()) {
        let (report, _) = run(scanner, &mixes, in_flight, &actions);
        prop_assert_eq!(report.failed, 0);
    }

    #[test]
    fn a_still_reaches_every_frame_of_a_lossless_graph(scanner in scanners(0.0), mixes in mixes(WITH_STILLS, 0.0), in_flight in 1..5usize) {
        let (expected, (_, sinks)) = (evaluate(&mixes), run(scanner, &mixes, in_flight, &[]));
        for (output, frames) in sinks {
            prop_assert!(frames.iter().map(|frame| **frame).eq(expected[output].iter().flatten().copied()));
        }
    }

    #[test]
    fn a_still_outlasts_seeks_and_dropped_frames(scanner in scanners(0.3), mixes in mixes(STILL_JOINS, 0.3), in_flight in 1..5usize, actions in actions()) {
        let (expected, (_, sinks)) = (evaluate(&mixes), run(scanner, &mixes, in_flight, &actions));
        for (output, frames) in &sinks {
            prop_assert!(frames.iter().all(|frame| expected[*output][key(frame).1 as usize] == Some(**frame)));
        }
    }

    #[test]
    fn lossy_graphs_with_a_still_end_however_they_are_steered(scanner in scanners(0.3), mixes in mixes(WITH_STILLS, 0.3), in_flight in 1..5usize, actions in actions()) {
        let (report, _) = run(scanner, &mixes, in_flight, &actions);
        prop_assert_eq!(report.failed, 0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_time: 1000, ..seeded(50) })]

    #[test]
    fn side_outputs_change_no_result_of_a_lossless_graph(scanner in scanners(0.0), mixes in mixes_with_sides(0.0), in_flight in 1..5usize) {
        let (expected, (report, sinks)) = (evaluate(&mixes), run(scanner, &mixes, in_flight, &[]));
        prop_assert!(report.produced <= FRAMES);
        for (output, frames) in sinks {
            prop_assert!(frames.iter().map(|frame| **frame).eq(expected[output].iter().flatten().copied()));
        }
        mixes.iter().for_each(|mix| assert_spans_are_whole(mix, scanner));
    }

    #[test]
    fn spans_lose_no_sample_however_frames_are_dropped_and_steered(scanner in scanners(0.4), mixes in mixes_with_sides(0.3), in_flight in 1..5usize, actions in prop::option::of(actions())) {
        let (report, _) = run(scanner, &mixes, in_flight, &actions.unwrap_or_default());
        prop_assert_eq!(report.failed, 0);
        mixes.iter().for_each(|mix| assert_spans_are_whole(mix, scanner));
    }
}
