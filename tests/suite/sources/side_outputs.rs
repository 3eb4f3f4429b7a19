//! Sources with several outputs, and joins by span.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use cineflow::frame::{Samples, Waveform};
use cineflow::graph::MultiSource;
use cineflow::*;

use crate::support::*;

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Makes a sample for each millisecond, whose value is that time.
fn block(times: Range<u64>) -> Waveform {
    Waveform::with_times(
        "ecg",
        "mV",
        times.clone().map(ms).collect(),
        times.map(|time| time as f32).collect(),
    )
    .unwrap()
}

fn numbers(block: &Waveform) -> Vec<u64> {
    block.values().iter().map(|value| *value as u64).collect()
}

ports! {
    struct RigPorts {
        frames: Output<u64>,
        ecg: Output<Waveform>,
        poses: Output<u64>,
    }
}

type Script = Box<dyn FnMut(u64, &SourceContext, RigPorts) -> Result<Option<Frame<u64>>> + Send>;

struct Rig {
    script: Script,
    index: u64,
    playback: Playback,
}

impl Rig {
    fn new(
        playback: Playback,
        script: impl FnMut(u64, &SourceContext, RigPorts) -> Result<Option<Frame<u64>>> + Send + 'static,
    ) -> Self {
        Self { script: Box::new(script), index: 0, playback }
    }

    /// Sends a frame every 10 ms from 9 ms on, each after the ten samples that end at its time, one by one.
    fn steady(playback: Playback) -> Self {
        Self::new(playback, |index, context, ports| {
            (10 * index..10 * index + 10)
                .try_for_each(|time| context.send(ports.ecg, block(time..time + 1)))?;
            Ok(Some(Frame::new(index).with_time(ms(10 * index + 9))))
        })
    }
}

impl MultiSource for Rig {
    type Kind = u64;
    type Ports = RigPorts;

    fn playback(&self) -> Playback {
        self.playback
    }

    fn next(&mut self, context: &SourceContext, ports: RigPorts) -> Result<Option<Frame<u64>>> {
        self.index += 1;
        (self.script)(self.index - 1, context, ports)
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}

ports! {
    struct SpanPorts {
        frame: OptionalInput<u64>,
        ecg: Input<Waveform>,
        output: Output<Seen>,
    }
}

#[derive(Clone, Debug)]
struct Seen(Option<u64>, Waveform);

impl Kind for Seen {}

/// Sends on what it is given.
struct Witness;

impl Process for Witness {
    type Ports = SpanPorts;

    fn process(&mut self, context: &mut Context, ports: SpanPorts) -> Result<()> {
        let frame = context.present(ports.frame).map(|frame| context.input(frame)).transpose()?;
        context.send(ports.output, Seen(frame.map(Frame::into_data), context.input(ports.ecg)?.into_data()))
    }
}

fn witness(
    mut graph: Graph,
    frames: Output<u64>,
    ecg: Output<Waveform>,
    is_latest_only: bool,
) -> Stream<Seen> {
    let witness = graph.add(Witness);
    let lead = graph.connect(frames, witness.frame).unwrap();
    if is_latest_only {
        lead.latest_only();
    }
    graph.connect(ecg, witness.ecg).unwrap().span();
    graph.stream(witness.output).unwrap()
}

fn watch(rig: Rig) -> Stream<Seen> {
    let mut graph = Graph::new();
    let rig = graph.add(rig);
    witness(graph, rig.frames, rig.ecg, false)
}

fn spans(seen: impl IntoIterator<Item = Result<Frame<Seen>>>) -> Vec<(Option<u64>, Vec<u64>)> {
    seen.into_iter().map(|seen| seen.map(|seen| (seen.0, numbers(&seen.1))).unwrap()).collect()
}

fn span(frame: impl Into<Option<u64>>, samples: Range<u64>) -> (Option<u64>, Vec<u64>) {
    (frame.into(), samples.collect())
}

/// Checks that each frame of a steady rig came with all samples since the frame before.
#[track_caller]
fn assert_gapless(spans: &[(Option<u64>, Vec<u64>)], frames: u64) {
    let mut next = 0;
    for seen in spans {
        let end = 10 * seen.0.unwrap() + 10;
        assert_eq!(*seen, span(seen.0, std::mem::replace(&mut next, end)..end));
    }
    assert_eq!(next, 10 * frames);
}

fn length(frames: u64) -> Playback {
    Playback::default().length(frames)
}

#[test]
fn skipped_frames_pass_their_samples_on_and_the_rest_comes_without_a_frame() {
    let mut graph = Graph::new();
    graph.set_frames_in_flight(1);
    let rig = graph.add(Rig::steady(length(7)));
    let some = graph.add(Map::filter(|frame: Frame<u64>| Ok([1, 4].contains(&*frame).then_some(*frame))));
    graph.connect(rig.frames, some.input).unwrap();
    let stream = witness(graph, some.output, rig.ecg, false);
    let handle = stream.handle();
    assert_eq!(spans(stream), [span(1, 0..20), span(4, 20..50), span(None, 50..70)]);
    let report = handle.report();
    assert_eq!((report.produced, report.frames, report.dropped), (7, 2, 5));
}

#[test]
fn samples_are_cut_at_the_frames_time_whether_they_come_early_or_late() {
    let early = Rig::new(length(3), |index, context, ports| {
        if index == 0 {
            context.send(ports.ecg, block(0..40))?;
        }
        Ok(Some(Frame::new(index).with_time(ms(10 * index))))
    });
    assert_eq!(spans(watch(early)), [span(0, 0..1), span(1, 1..11), span(2, 11..40)]);

    let late = Rig::new(Playback::default(), |index, context, ports| {
        if index >= 2 {
            context.send(ports.ecg, block(10 * index - 20..10 * index - 10))?;
        }
        Ok((index < 3).then(|| Frame::new(index).with_time(ms(10 * index))))
    });
    assert_eq!(spans(watch(late)), [span(0, 0..0), span(1, 0..0), span(2, 0..10), span(None, 10..20)]);

    let untimed = Rig::new(length(3), |index, context, ports| {
        context.send(ports.ecg, block(9000 + index..9001 + index)).map(|()| Some(Frame::new(index)))
    });
    assert_eq!(spans(watch(untimed)), [span(0, 9000..9001), span(1, 9001..9002), span(2, 9002..9003)]);
}

#[test]
fn a_consumer_that_is_stuck_loses_frames_but_no_sample() {
    // So many blocks overflow the source's backlog.
    const FRAMES: u64 = 1500;
    for is_live in [true, false] {
        let mut graph = Graph::new();
        let limited = Playback::default().limit(FRAMES);
        let rig = graph.add(Rig::steady(if is_live { limited.live() } else { length(FRAMES) }));
        let stream = witness(graph, rig.frames, rig.ecg, !is_live);
        let handle = stream.handle();
        eventually("all is sent", || handle.report().produced == FRAMES);
        let seen = spans(stream);
        assert!(seen.len() < 20);
        assert_gapless(&seen, FRAMES);
        assert_eq!(handle.report().frames, seen.len() as u64);
    }
}

#[test]
fn a_paused_live_source_keeps_its_samples_for_the_next_frame() {
    let (trigger, triggered) = mpsc::channel();
    let (mut steady, mut graph) = (Rig::steady(Playback::default()).script, Graph::new());
    let rig =
        graph.set_paused(true).add(Rig::new(Playback::default().live(), move |index, context, ports| {
            triggered.recv().map_or(Ok(None), |()| steady(index, context, ports))
        }));
    let (keep, kept) = collector::<Waveform>();
    let keep = graph.add(keep);
    graph.connect(rig.ecg, keep.input).unwrap();
    let mut stream = witness(graph, rig.frames, rig.ecg, false);
    let handle = stream.handle();
    (0..1000).for_each(|_| trigger.send(()).unwrap());
    eventually("all is captured", || {
        handle.report().node("rig").unwrap().dropped.get(&DropReason::Replaced) == Some(&999)
    });
    assert!(values(&kept).is_empty());
    handle.step();
    assert_eq!(spans(stream.next()), [span(999, 0..10_000)]);
    handle.resume();
    trigger.send(()).unwrap();
    drop(trigger);
    assert_eq!(spans(stream), [span(1000, 10_000..10_010)]);
    assert!(values(&kept).iter().flat_map(numbers).eq(0..10_010));
}

#[test]
fn samples_flow_while_no_frame_comes() {
    let (trigger, triggered) = mpsc::channel();
    let mut graph = Graph::new();
    let rig = graph.add(Rig::new(Playback::default().live(), move |_, context, ports| {
        triggered.iter().try_for_each(|time| context.send(ports.ecg, block(time..time + 1))).map(|()| None)
    }));
    let mut stream = graph.stream(rig.ecg).unwrap();
    for time in 0..20 {
        trigger.send(time).unwrap();
        let sent = stream.next().unwrap().unwrap();
        assert_eq!((numbers(&sent), sent.stamp().time()), (vec![time], ms(time)));
    }
    let handle = stream.handle();
    drop(trigger);
    assert!(stream.next().is_none());
    assert_eq!(handle.report().produced, 0);
}

#[test]
fn a_seek_starts_the_span_afresh_and_a_step_brings_only_its_own_samples() {
    let mut graph = Graph::new();
    let rig = graph.set_paused(true).add(Rig::steady(length(9)));
    let mut stream = witness(graph, rig.frames, rig.ecg, false);
    let handle = stream.handle();
    handle.step();
    assert_eq!(spans(stream.next()), [span(0, 0..10)]);
    handle.seek(7).unwrap();
    assert_eq!(spans(stream.next()), [span(7, 70..80)]);
    handle.seek(6).unwrap();
    handle.resume();
    assert_eq!(spans(stream), [span(6, 60..70), span(7, 70..80), span(8, 80..90)]);
}

#[test]
fn the_samples_of_a_loop_keep_time_with_its_frames() {
    let seen = drain(watch(Rig::steady(length(3).looping().limit(10))));
    let samples: Vec<_> = seen.iter().flat_map(|seen| seen.1.iter()).collect();
    assert_eq!(samples, (0..100).map(|time| (ms(time), (time % 30) as f32)).collect::<Vec<_>>());
    assert!(seen.iter().all(|seen| seen.1.len() == 10));
}

#[test]
fn a_span_takes_the_samples_of_another_source_by_time() {
    let mut graph = Graph::new();
    let frames =
        graph.add(Generate::frames(|index| Ok(Some(Frame::new(index).with_time(ms(10 * index))))).length(4));
    let ecg = graph.add(Generate::new(|index| Ok(Some(block(7 * index..7 * index + 7)))).length(3).looping());
    let seen = drain(witness(graph, frames.output, ecg.output, false));
    assert_eq!(seen.iter().map(|seen| seen.1.len()).collect::<Vec<_>>(), [1, 10, 10, 10]);
    let samples: Vec<_> = seen.iter().flat_map(|seen| seen.1.iter()).collect();
    assert_eq!(samples, (0..=30).map(|time| (ms(time), (time % 21) as f32)).collect::<Vec<_>>());
}

#[test]
fn a_live_source_of_samples_appends_where_it_would_drop() {
    let mut graph = Graph::new();
    let (device, ecg) = graph.live_pusher::<Waveform>();
    let stream = graph.stream(ecg).unwrap();
    let handle = stream.handle();
    (0..100).for_each(|time| device.push(block(time..time + 1)).unwrap());
    eventually("all is captured", || handle.report().produced == 100);
    drop(device);
    let blocks = drain(stream);
    assert!(blocks.iter().flat_map(numbers).eq(0..100));
    assert_eq!(handle.report().drop_reasons[&DropReason::Merged], 100 - blocks.len() as u64);
}

#[test]
fn side_values_of_any_kind_are_held_by_their_own_times_however_early_they_come() {
    let rig = Rig::new(length(40), |index, context, ports| {
        for time in (10 * index + 200..10 * index + 210).step_by(3) {
            context.send(ports.poses, Frame::new(time).with_time(ms(time)))?;
        }
        Ok(Some(Frame::new(index).with_time(ms(10 * index + 5))))
    });
    let mut graph = Graph::new();
    let (rig, pair) = (graph.set_frames_in_flight(1).add(rig), graph.add(Pair));
    graph.connect(rig.frames, pair.lead).unwrap();
    graph.connect(rig.poses, pair.other).unwrap().hold();
    let expected = (0..40).map(|index| if index < 20 { vec![index] } else { vec![index, 10 * index + 3] });
    assert_eq!(drain(graph.stream(pair.output).unwrap()), expected.collect::<Vec<_>>());
}

#[test]
fn a_frame_waits_for_the_side_values_that_were_sent_before_it() {
    // The first value is stamped so far ahead that it alone could decide every join in time.
    let rig = Rig::new(length(3), |index, context, ports| {
        context.send(ports.poses, Frame::new(index).with_time(ms(60_000 + index)))?;
        Ok(Some(Frame::new(index).with_time(ms(index))))
    });
    let (mut graph, (release, released)) = (Graph::new(), mpsc::channel::<()>());
    let (rig, pair) = (graph.add(rig), graph.add(Pair));
    let held_up = graph.add(Map::new(move |pose: Frame<u64>| {
        if *pose == 1 {
            let _ = released.recv();
        }
        Ok(*pose)
    }));
    graph.connect(rig.frames, pair.lead).unwrap();
    graph.connect(rig.poses, held_up.input).unwrap();
    graph.connect(held_up.output, pair.other).unwrap().nearest(ms(1));
    let mut stream = graph.stream(pair.output).unwrap();
    assert_eq!(*stream.next().unwrap().unwrap(), [0]);
    assert!(stream.next_within(ms(100)).is_pending());
    drop(release);
    assert_eq!(drain(stream), [[1], [2]]);
}

#[test]
fn a_side_value_without_a_time_goes_with_the_frame_that_follows_it() {
    for playback in [length(200), Playback::default().limit(200), Playback::default().limit(200).live()] {
        let rig = Rig::new(playback, |index, context, ports| {
            context.send(ports.poses, index).map(|()| Some(Frame::new(index)))
        });
        let mut graph = Graph::new();
        let (rig, pair) = (graph.add(rig), graph.add(Pair));
        graph.connect(rig.frames, pair.lead).unwrap();
        graph.connect(rig.poses, pair.other).unwrap();
        let pairs = drain(graph.stream(pair.output).unwrap());
        assert!(
            pairs.iter().all(|pair| *pair == [pair[0]; 2]) && pairs.last().unwrap()[0] == 199,
            "{pairs:?}"
        );
    }
}

#[test]
fn a_recording_waits_for_whoever_takes_its_samples_and_stops_while_it_does() {
    let (reads, mut graph) = (Arc::new(AtomicU64::new(0)), Graph::new());
    let (counted, large) = (reads.clone(), block(0..20_000));
    let rig = graph.add(Rig::new(length(1000), move |index, context, ports| {
        counted.fetch_add(1, Ordering::SeqCst);
        context.send(ports.ecg, large.clone()).map(|()| Some(Frame::new(index)))
    }));
    let stream = graph.stream(rig.ecg).unwrap();
    eventually("the queues fill", || reads.load(Ordering::SeqCst) >= 4);
    std::thread::sleep(ms(50));
    assert!(reads.load(Ordering::SeqCst) < 10);
    stream.handle().stop();
    eventually("the source is dropped", || Arc::strong_count(&reads) == 1);
}

/// Claims to be large without being so.
#[derive(Clone, Default)]
struct Heavy(usize);

impl Kind for Heavy {
    const SAMPLES: Option<frame::SampleRules> = Some(frame::SampleRules::of::<Self>());

    fn byte_size(&self) -> usize {
        self.0 << 20
    }
}

impl Samples for Heavy {
    fn last_time(&self) -> Option<Duration> {
        None
    }

    fn append(&mut self, later: &Self) -> Result<()> {
        self.0 += later.0;
        Ok(())
    }

    fn take_until(&mut self, _: Duration) -> Self {
        std::mem::take(self)
    }

    fn delay(&mut self, _: Duration) {}
}

#[test]
fn samples_that_pile_up_end_the_run_with_a_clear_error() {
    let mut graph = Graph::new();
    graph.set_paused(true);
    graph.add(Generate::new(|_| Ok(Some(Heavy(100)))).live().then(sink(|_: Frame<Heavy>| ())));
    let error = graph.run().unwrap_err();
    assert!(matches!(error.cause(), Error::TooLarge { .. }));
    assert_mentions(Err::<(), _>(error), &["`generate`", "256 MiB"]);

    let large = block(0..50_000);
    let flood = Rig::new(length(1), move |_, context, ports| {
        loop {
            context.send(ports.ecg, large.clone())?;
        }
    });
    assert_mentions(watch(flood).last().unwrap(), &["`rig`", "256 MiB"]);
}

#[test]
fn misuse_of_side_outputs_and_spans_is_explained() {
    let first = Rig::new(length(1), |_, context, ports| context.send(ports.frames, 1).map(|()| None));
    assert_mentions(watch(first).next().unwrap(), &["`rig`", "return that frame from `next`"]);

    let mixed = Rig::new(length(1), |_, context, ports| {
        context.send(ports.ecg, block(0..1))?;
        context.send(ports.ecg, Waveform::new("breath", "l", ms(1), 50.0, vec![1.0])?)?;
        Ok(Some(Frame::new(0)))
    });
    assert_mentions(
        watch(mixed).last().unwrap(),
        &["`witness`", "`breath`", "`ecg`", "an output of its own"],
    );

    let mut graph = Graph::new();
    let (rig, pair) = (graph.add(Rig::steady(length(1))), graph.add(Pair));
    graph.connect(rig.frames, pair.lead).unwrap();
    graph.connect(rig.poses, pair.other).unwrap().span();
    assert_mentions(graph.stream(pair.output), &["`pair.other`", "`rig.poses`", "`hold`"]);

    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY, 1e-300] {
        assert_mentions(Waveform::new("ecg", "mV", ms(0), rate, vec![0.0; 2]), &["`rate`"]);
    }
    assert_mentions(Waveform::with_times("ecg", "mV", vec![ms(1)], vec![]), &["1 times and 0 values"]);
    assert_mentions(
        Waveform::with_times("ecg", "mV", vec![ms(1), ms(0)], vec![0.0; 2]),
        &["sample 1", "sort"],
    );
}

#[test]
fn the_simulated_hearts_ecg_is_joined_by_span_unasked() {
    let mut graph = Graph::new();
    let (heart, witness) = (graph.add(SimulatedHeart::new().with_ecg()), graph.add(Witness));
    let number = graph.add(Map::new(|frame: Frame<Image>| Ok(frame.stamp().index())));
    graph.connect(heart.output, number.input).unwrap();
    graph.connect(number.output, witness.frame).unwrap();
    graph.connect(heart.ecg, witness.ecg).unwrap();
    let seen = drain(graph.stream(witness.output).unwrap());
    assert!(seen.iter().map(|seen| seen.0).eq((0..36).map(Some)));
    let samples: Vec<_> = seen.iter().flat_map(|seen| seen.1.iter()).collect();
    assert!(samples.iter().map(|sample| sample.0).eq((0..450).map(|sample| ms(2 * sample))));
    assert_eq!(samples.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0, ms(44));
}
