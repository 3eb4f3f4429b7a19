//! Random graphs, steered at random, against a plain evaluation of one frame at a time.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use cineflow::*;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::*;

const FRAMES: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Second {
    None,
    Exact,
    Hold,
    Nearest,
    /// The node's own last result.
    Feedback,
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
}

impl Mix {
    fn result(&self, lead: u64, other: Option<u64>) -> Option<u64> {
        let mixed = (lead ^ other.unwrap_or(1).rotate_left(17)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 7;
        (!mixed.is_multiple_of(self.skip_one_in)).then_some(mixed)
    }
}

impl Process for Mix {
    type Ports = JoinPorts<u64, u64>;

    fn describe(&self) -> Description<Self> {
        if self.is_on_cpu { Description::default().on_cpu() } else { Description::default() }
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let (lead, other) = (
            *context.input(ports.lead)?,
            context.present(ports.other).map(|other| context.input(other)).transpose()?,
        );
        std::thread::sleep(Duration::from_micros(self.sleep_micros * (lead % 3)));
        self.result(lead, other.map(Frame::into_data))
            .map_or(Ok(()), |result| context.send(ports.output, result))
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
        },
    );
    prop::collection::vec(mix, 1..9).prop_map(|mut mixes| {
        mixes.last_mut().unwrap().has_sink = true;
        mixes
    })
}

fn actions() -> impl Strategy<Value = Vec<(u64, Action)>> {
    let action = prop_oneof![4 => (0..FRAMES).prop_map(Action::Seek), 1 => Just(Action::Pause), 1 => Just(Action::Step), 1 => Just(Action::Stop)];
    prop::collection::vec((0..1500u64, action), 1..6)
}

/// Each output's value for each frame. Output 0 is the source's.
fn evaluate(mixes: &[Mix]) -> Vec<Vec<Option<u64>>> {
    let mut outputs = vec![(0..FRAMES).map(Some).collect::<Vec<_>>()];
    for mix in mixes {
        let (lead, other) = (mix.lead.get(&outputs), mix.other.get(&outputs));
        let mut results: Vec<Option<u64>> = Vec::new();
        for frame in 0..FRAMES as usize {
            let near = |offset: isize| *other.get(frame.checked_add_signed(offset)?)?;
            let second = match mix.second {
                Second::None => None,
                Second::Exact => other[frame],
                Second::Hold => other[..=frame].iter().rev().find_map(|value| *value),
                Second::Nearest => [0, -1, 1, -2, 2].into_iter().find_map(near),
                Second::Feedback => results.iter().rev().find_map(|value| *value),
            };
            results.push(lead[frame].and_then(|lead| mix.result(lead, second)));
        }
        outputs.push(results);
    }
    outputs
}

/// For each sink, its output's number and its frames.
type Sinks = Vec<(usize, Vec<Frame<u64>>)>;

fn run(mixes: &[Mix], in_flight: usize, actions: &[(u64, Action)]) -> (Report, Sinks) {
    let mut graph = Graph::new();
    graph.set_frames_in_flight(in_flight);
    let source = Generate::frames(|index| Ok(Some(Frame::new(index).with_time(Duration::from_secs(index)))));
    let (mut outputs, mut sinks) = (vec![graph.add(source.length(FRAMES)).output], Vec::new());
    for mix in mixes {
        let (ports, other) = (graph.add(mix.clone()), *mix.other.get(&outputs));
        let lead = graph.connect(*mix.lead.get(&outputs), ports.lead).unwrap();
        if mix.is_latest_only {
            lead.latest_only();
        }
        match mix.second {
            Second::None => {}
            Second::Exact => _ = graph.connect(other, ports.other).unwrap(),
            Second::Hold => _ = graph.connect(other, ports.other).unwrap().hold(),
            Second::Nearest => _ = graph.connect(other, ports.other).unwrap().nearest(Duration::from_secs(2)),
            Second::Feedback => _ = graph.connect(ports.output, ports.other).unwrap().delayed(),
        }
        if mix.has_sink {
            let (keep, kept) = collector();
            let keep = graph.add(keep);
            graph.connect(ports.output, keep.input).unwrap();
            sinks.push((outputs.len(), kept));
        }
        outputs.push(ports.output);
    }
    let (running, (done, outcome)) = (graph.start().unwrap(), mpsc::channel());
    let handle = running.handle();
    std::thread::spawn(move || done.send(running.wait()).is_ok());
    for (micros, action) in actions {
        std::thread::sleep(Duration::from_micros(*micros));
        match action {
            Action::Seek(frame) => assert!(matches!(handle.seek(*frame), Ok(()) | Err(Error::Ended))),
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

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_time: 1000, ..seeded(150) })]

    #[test]
    fn lossless_graphs_give_exactly_the_plain_results(mixes in mixes(ALL, 0.0), in_flight in 1..5usize) {
        let (expected, (report, sinks)) = (evaluate(&mixes), run(&mixes, in_flight, &[]));
        prop_assert!(report.produced <= FRAMES);
        for (output, frames) in sinks {
            let expected: Vec<(u64, u64)> = (0..).zip(&expected[output]).filter_map(|(index, value)| Some((index, (*value)?))).collect();
            prop_assert_eq!(frames.iter().map(|frame| (key(frame).1, **frame)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn seeks_and_stops_change_no_value_and_lose_no_frame_uncounted(mixes in mixes(&ALL[..2], 0.0), in_flight in 1..5usize, actions in actions()) {
        let (expected, (report, sinks)) = (evaluate(&mixes), run(&mixes, in_flight, &actions));
        for (output, frames) in &sinks {
            prop_assert!(frames.iter().all(|frame| expected[*output][key(frame).1 as usize] == Some(**frame)));
        }
        let delivered: BTreeSet<_> = sinks.iter().flat_map(|(_, frames)| frames.iter().map(key)).collect();
        prop_assert_eq!(report.frames, delivered.len() as u64);
    }

    #[test]
    fn lossy_graphs_end_and_keep_order_however_they_are_steered(mixes in mixes(ALL, 0.3), in_flight in 1..5usize, actions in actions()) {
        let (report, _) = run(&mixes, in_flight, &actions);
        prop_assert_eq!(report.failed, 0);
    }
}
