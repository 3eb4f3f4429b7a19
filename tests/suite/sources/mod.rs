//! Sources' parameters, and the ways to reach a parameter.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use cineflow::*;

use crate::support::*;

#[path = "../../../examples/scanner.rs"]
#[allow(dead_code, reason = "its `main` is not called")]
mod scanner_example;
mod side_outputs;

/// Sends `100 * gain + index`. Its device refuses a gain of 7.
#[derive(Default)]
struct Amplifier {
    gain: u32,
    length: Option<u32>,
    is_looping: bool,
    index: u64,
    reads: Arc<AtomicU64>,
    /// The gain that the device has.
    device: Arc<AtomicU64>,
    /// With this, `next` blocks until a message comes.
    trigger: Option<mpsc::Receiver<()>>,
    polls_for_changes: bool,
}

impl Source for Amplifier {
    type Kind = u64;

    fn describe(&self) -> Description<Self> {
        Description::default()
            .parameter(Parameter::new("gain", "", |this: &mut Self| &mut this.gain).range(0.0, 9.0))
            .parameter(Parameter::new("length", "", |this: &mut Self| &mut this.length))
    }

    fn playback(&self) -> Playback {
        let playback =
            self.length.map_or(Playback::default(), |length| Playback::default().length(length.into()));
        if self.is_looping { playback.looping() } else { playback }
    }

    fn configure(&mut self) -> Result<()> {
        self.device.store(self.gain.into(), Ordering::SeqCst);
        if self.gain == 7 { Err(Error::other("the amplifier overheats")) } else { Ok(()) }
    }

    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<u64>>> {
        self.reads.fetch_add(1, Ordering::SeqCst);
        while self
            .trigger
            .as_ref()
            .is_some_and(|trigger| trigger.recv_timeout(Duration::from_millis(1)).is_err())
        {
            if context.is_ending() {
                return Ok(None);
            }
            if self.polls_for_changes {
                context.apply_changes(self);
            }
        }
        self.index += 1;
        Ok(Some(Frame::new(100 * self.device.load(Ordering::SeqCst) + self.index - 1)))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}

fn recording(length: u32) -> Amplifier {
    Amplifier { length: Some(length), ..Amplifier::default() }
}

fn start(source: Amplifier, is_paused: bool) -> (Stream<u64>, Handle, SourcePorts<u64>) {
    let mut graph = Graph::new();
    graph.set_paused(is_paused);
    let ports = graph.add(source);
    let stream = graph.stream(ports.output).unwrap();
    let handle = stream.handle();
    (stream, handle, ports)
}

fn next<K>(stream: &mut Stream<K>) -> K {
    stream.next().unwrap().unwrap().into_data()
}

#[test]
fn parameters_are_checked_and_set_before_the_run() {
    let run = |gain| Amplifier { gain, ..recording(2) }.then(sink(|_: Frame<u64>| ())).run();
    assert_mentions(run(10), &["`amplifier`", "`gain`", "from 0 to 9"]);
    assert_mentions(run(7), &["`amplifier`", "overheats"]);

    let mut graph = Graph::new();
    let source = graph.add(recording(2));
    assert_mentions(graph.set(source, "gain", 10), &["`amplifier`", "from 0 to 9"]);
    assert_mentions(graph.set(source, "gian", 1), &["did you mean `gain`"]);
    graph.set(source, "gain", 2).unwrap();
    graph.set_named("amplifier", "length", 3).unwrap();
    assert_eq!(drain(graph.stream(source.output).unwrap()), [200, 201, 202]);
}

#[test]
fn a_paused_recording_shows_a_change_and_a_refused_one_changes_nothing() {
    let source = recording(4);
    let device = source.device.clone();
    let (mut stream, handle, ports) = start(source, true);
    handle.step();
    assert_eq!(next(&mut stream), 0);
    handle.set(ports, "gain", 3).unwrap();
    let repeat = stream.next().unwrap().unwrap();
    assert_eq!((*repeat, repeat.stamp().index()), (300, 0));

    assert_mentions(handle.set(ports, "gain", 7), &["`amplifier`", "overheats"]);
    assert_mentions(handle.set(ports, "gain", 1.5), &["a whole number"]);
    assert_mentions(handle.set(ports, "length", 9), &["`length`", "before the run"]);
    assert_eq!(device.load(Ordering::SeqCst), 3);
    handle.resume();
    // Frame 1 had been read ahead with the old gain.
    assert_eq!(drain(stream), [301, 302, 303]);
    assert_eq!(handle.report().frames, 4);
    assert!(matches!(handle.set(ports, "gain", 1).unwrap_err().cause(), Error::Ended));
}

#[test]
fn the_cache_of_a_loop_does_not_hide_a_change() {
    let source = Amplifier { is_looping: true, ..recording(3) };
    let reads = source.reads.clone();
    let (mut stream, handle, ports) = start(source, false);
    assert_eq!([(); 9].map(|()| next(&mut stream)), [0, 1, 2, 0, 1, 2, 0, 1, 2]);
    assert_eq!(reads.load(Ordering::SeqCst), 3);
    handle.set(ports, "gain", 1).unwrap();
    let later: Vec<u64> = (0..60).map(|_| next(&mut stream)).collect();
    // Four frames were in flight.
    assert!(
        (0..).zip(&later).all(|(index, value)| value % 100 == index % 3 && (index < 4 || *value >= 100)),
        "{later:?}"
    );
    assert!(reads.load(Ordering::SeqCst) <= 3 + 5, "the cache was not filled again");
}

#[test]
fn a_blocked_source_gets_a_change_at_once_if_it_polls_and_else_with_its_next_frame() {
    for polls_for_changes in [true, false] {
        let (trigger, triggered) = mpsc::channel();
        let source = Amplifier { trigger: Some(triggered), polls_for_changes, ..Amplifier::default() };
        let (reads, device) = (source.reads.clone(), source.device.clone());
        let (mut stream, handle, ports) = start(source, false);
        eventually("it blocks", || reads.load(Ordering::SeqCst) == 1);
        assert_mentions(handle.set(ports, "gain", 10), &["from 0 to 9"]);
        handle.set(ports, "gain", 4).unwrap();
        if polls_for_changes {
            eventually("the device has it", || device.load(Ordering::SeqCst) == 4);
        } else {
            // Only the device can refuse this, and it is not asked yet.
            handle.set(ports, "gain", 7).unwrap();
        }
        (0..2).for_each(|_| trigger.send(()).unwrap());
        assert_eq!([next(&mut stream), next(&mut stream)], [if polls_for_changes { 400 } else { 0 }, 401]);
    }
}

/// Multiplies by its parameter.
struct Scale(u32);

impl Process for Scale {
    type Ports = FilterPorts<u64>;

    fn describe(&self) -> Description<Self> {
        Description::default().parameter(Parameter::new("factor", "", |this: &mut Self| &mut this.0))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, *context.input(ports.input)? * u64::from(self.0))
    }
}

#[test]
fn the_ports_of_a_chain_or_subgraph_reach_all_its_nodes() {
    let mut graph = Graph::new();
    graph.set_paused(true);
    let inner = Mutex::new(None);
    let scales = Subgraph::new(|graph: &mut Graph| {
        let (first, second) = (graph.add(Scale(1)), graph.add(Scale(1)));
        *inner.lock().unwrap() = Some(first);
        graph.connect(first.output, second.input)?;
        Ok(FilterPorts { input: first.input, output: second.output })
    });
    let chain = graph.add(recording(1).then(scales).then(Scale(1)));
    graph.set(chain, "scale-3.factor", 7).unwrap();
    let stream = graph.stream(chain.output).unwrap();
    let handle = stream.handle();
    assert_mentions(
        handle.set(chain, "factor", 2),
        &["`scale.factor` or `scale-2.factor` or `scale-3.factor`"],
    );
    assert_mentions(handle.set(chain, "factr", 2), &["did you mean `factor`"]);
    assert_mentions(handle.set(chain, "stream.factor", 2), &["no node `stream`"]);
    assert_mentions(handle.set_named("scale-9", "factor", 2), &["no node `scale-9`"]);
    assert_mentions(handle.set(Graph::new().add(Scale(1)), "factor", 2), &["another graph"]);
    handle.set(chain, "gain", 1).unwrap();
    handle.set(inner.lock().unwrap().unwrap(), "factor", 2).unwrap();
    handle.set_named("scale-2", "factor", 3).unwrap();
    handle.resume();
    assert_eq!(drain(stream), [100 * 2 * 3 * 7]);
}

#[test]
fn a_seek_that_cannot_be_made_has_its_own_errors() {
    assert!(matches!(start(Amplifier::default(), true).1.seek(0), Err(Error::NotSeekable)));
    assert!(matches!(
        start(recording(3), true).1.seek(3),
        Err(Error::NoSuchFrame { frame: 3, frames: 3, .. })
    ));
}

#[test]
fn the_simulated_hearts_gain_is_in_decibels() {
    let first = |heart: SimulatedHeart| {
        pixels::<u8>(&drain(heart.limit(1).then(Relay::<Image>::default()).stream().unwrap())[0])
    };
    let (plain, brighter) = (first(SimulatedHeart::new()), first(SimulatedHeart::new().gain(4.2)));
    // A tenth of the range of 42 dB is 25.5 gray levels.
    let gains: Vec<u8> = plain
        .iter()
        .zip(brighter)
        .filter(|(old, _)| (1..200).contains(*old))
        .map(|(old, new)| new - old)
        .collect();
    assert!(gains.len() > 10_000 && gains.iter().all(|gain| [25, 26].contains(gain)));
}

#[test]
fn the_scanner_example_drops_frames_but_no_sample() {
    let mut readings = Vec::new();
    let report = scanner_example::scan(|reading| readings.push(reading.into_data())).unwrap();
    assert_eq!((report.produced, report.frames), (50, readings.len() as u64));
    assert!(report.drop_reasons[&DropReason::Replaced] > 0);
    let times: Vec<Duration> = readings.iter().flat_map(|reading| reading.ecg.times().to_vec()).collect();
    assert_eq!(times, (0..500).map(|sample| Duration::from_millis(2 * sample)).collect::<Vec<_>>());
    // A gain of 6 dB doubles the amplitude.
    assert_eq!([readings[0].brightness, readings.last().unwrap().brightness], [20, 40]);
}
