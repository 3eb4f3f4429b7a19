//! The times of frames: as recorded, as stated, or unknown.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cineflow::graph::Clock;
use cineflow::pipeline::SourceOptions;
use cineflow::*;

use crate::support::*;

/// Stands for a frame without a time, in a list of milliseconds.
const NONE: i64 = -1;

fn at<K>(data: K, milliseconds: i64) -> Frame<K> {
    u64::try_from(milliseconds)
        .map(Duration::from_millis)
        .into_iter()
        .fold(Frame::new(data), Frame::with_time)
}

/// A recording whose frames are their own numbers.
fn recorded(times: &[i64]) -> Generate<u64> {
    let (length, times) = (times.len() as u64, times.to_vec());
    Generate::frames(move |index| Ok(Some(at(index, times[index as usize])))).length(length)
}

fn milliseconds<K>(frame: &Frame<K>) -> i64 {
    frame.stamp().known_time().map_or(NONE, |time| (time.as_secs_f64() * 1e3).round() as i64)
}

fn times_of(source: Generate<u64>) -> Vec<i64> {
    source
        .then(Relay::<u64>::default())
        .stream()
        .unwrap()
        .map(|frame| milliseconds(&frame.unwrap()))
        .collect()
}

fn times_in(path: &Path) -> Vec<i64> {
    let (frames, outcome) = read_all(path);
    outcome.unwrap();
    frames.iter().map(milliseconds).collect()
}

fn pair(
    lead: Generate<u64>,
    other: Generate<u64>,
    join: fn(Connection) -> Connection,
) -> Result<Vec<Vec<u64>>> {
    let mut graph = Graph::new();
    let (lead, other, pair) = (graph.add(lead), graph.add(other), graph.add(Pair));
    graph.connect(lead.output, pair.lead)?;
    join(graph.connect(other.output, pair.other)?);
    graph.stream(pair.output)?.map(|frame| frame.map(Frame::into_data)).collect()
}

#[test]
fn recorded_times_come_out_as_recorded() {
    for times in [
        &[10_000, 10_100, 10_100, 10_200][..],
        &[10_000, 10_000, 10_100],
        &[10_000, 10_100, 10_050, 10_200, 10_300],
        &[10_000, 10_100, 10_000, 10_300],
        &[10_000, 9990, 10_100],
        &[10_000, 10_100, NONE, 10_200, NONE, NONE, 10_600],
        &[NONE, 10_000, 10_100],
        &[0, 0, 0],
        &[NONE; 3],
    ] {
        assert_eq!(times_of(recorded(times)), times);
    }
}

#[test]
fn a_clock_that_starts_again_continues() {
    assert_eq!(times_of(recorded(&[0, 40, 80, 0, 50, 0, 10])), [0, 40, 80, 120, 170, 220, 230]);
    assert_eq!(times_of(recorded(&[9000, 9100, 500, 600])), [9000, 9100, 9200, 9300]);
    assert_eq!(times_of(recorded(&[500, 600, 600]).looping().limit(7)), [500, 600, 600, 700, 800, 800, 900]);
    // One time is far off, and those after it are not.
    assert_eq!(times_of(recorded(&[9000, 9100, 0, 9350, 9450]))[3..], [9350, 9450]);
    // Nothing says how long a lap of one frame takes.
    assert_eq!(times_of(recorded(&[500]).looping().limit(3)), [500, NONE, NONE]);
}

#[test]
fn a_rate_gives_times_and_does_not_slow_the_run() {
    let started = Instant::now();
    assert_eq!(times_of(counter(3).rate(0.01)), [0, 100_000, 200_000]);
    assert!(started.elapsed() < Duration::from_secs(50));
    assert_eq!(times_of(recorded(&[7, 8]).rate(4.0).looping().limit(3)), [0, 250, 500]);
    assert_eq!(times_of(counter(2).rate(4.0).fps(1000.0)), [0, 250]);
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_mentions(counter(2).rate(rate).then(Relay::<u64>::default()).stream(), &["rate", "0.001"]);
    }

    let mut graph = Graph::new();
    let source = graph.add(counter(9).rate(4.0));
    graph.set_paused(true);
    let mut frames = graph.stream(source.output).unwrap();
    frames.handle().seek(6).unwrap();
    assert_eq!(milliseconds(&frames.next().unwrap().unwrap()), 1500);
}

/// When each frame of a recording that plays at its own times arrives, in milliseconds.
fn arrivals(source: Generate<u64>) -> Vec<u128> {
    let (clock, times) = (SimulatedClock::default(), Arc::new(Mutex::new(Vec::new())));
    let (mut graph, noted) = (Graph::new(), Arc::clone(&times));
    graph.set_clock(clock.clone()).set_frames_in_flight(1);
    let note = move |_: Frame<u64>| noted.lock().unwrap().push((clock.now().as_micros() + 500) / 1000);
    graph.add(source.pace(Pace::Recorded).then(sink(note)));
    graph.run().unwrap();
    times.lock().unwrap().clone()
}

#[test]
fn pacing_bears_equal_missing_and_stated_times() {
    assert_eq!(arrivals(recorded(&[10_000, 10_100, 10_100, 10_050, 10_200])), [0, 100, 100, 100, 200]);
    assert_eq!(arrivals(recorded(&[5, 5, 5, 5])), [0, 33, 67, 100]);
    assert_eq!(arrivals(recorded(&[NONE, 900_000, 900_100])), [0, 0, 100]);
    assert_eq!(arrivals(counter(3).rate(4.0)), [0, 250, 500]);
}

#[test]
fn joins_in_time_pair_frames_of_equal_times_in_order() {
    const TIMES: &[i64] = &[0, 100, 100, 100, 90, 200];
    let same: Vec<_> = (0..6).map(|index| vec![index, index]).collect();
    assert_eq!(pair(recorded(TIMES), recorded(TIMES), |join| join.hold()).unwrap(), same);
    assert_eq!(pair(recorded(TIMES), recorded(TIMES), |join| join.nearest(Duration::ZERO)).unwrap(), same);
    let joined = pair(recorded(&[100, 100, NONE, 200]), recorded(&[0, 100, 200]), |join| {
        join.nearest(Duration::from_millis(10))
    });
    assert_eq!(joined.unwrap(), [&[0, 1][..], &[1, 1], &[2], &[3, 2]]);
}

#[test]
fn a_join_in_time_refuses_to_guess_a_rate() {
    let timed = || recorded(&[0, 100, 200]);
    assert_mentions(pair(counter(3), timed(), |join| join.hold()), &["`pair.lead` have no times", "`rate`"]);
    assert_mentions(pair(timed(), counter(3), |join| join.hold()), &["`pair.other` have no times"]);
    assert_mentions(pair(counter(3), counter(3), |join| join.nearest(Duration::from_secs(1))), &["no times"]);
    assert_eq!(pair(counter(3).rate(5.0), timed(), |join| join.hold()).unwrap(), [[0, 0], [1, 2], [2, 2]]);
    // Two streams without times are held by number.
    assert_eq!(pair(counter(3), counter(2), |join| join.hold()).unwrap(), [[0, 0], [1, 1], [2, 1]]);
}

ports! {
    struct TrackedPorts {
        frames: Output<u64>,
        poses: Output<u64>,
    }
}

/// Sends frames without times, each after a pose that has one.
struct Tracked(u64);

impl graph::MultiSource for Tracked {
    type Kind = u64;
    type Ports = TrackedPorts;

    fn next(&mut self, context: &SourceContext, ports: TrackedPorts) -> Result<Option<Frame<u64>>> {
        self.0 += 1;
        context.send(ports.poses, at(10 * self.0, 5000 * self.0 as i64))?;
        Ok((self.0 <= 3).then(|| Frame::new(self.0)))
    }
}

#[test]
fn frames_without_times_get_the_side_values_that_were_sent_before_them() {
    let mut graph = Graph::new();
    let (tracked, pair) = (graph.add(Tracked(0)), graph.add(Pair));
    graph.connect(tracked.frames, pair.lead).unwrap();
    graph.connect(tracked.poses, pair.other).unwrap();
    assert_eq!(drain(graph.stream(pair.output).unwrap()), [[1, 10], [2, 20], [3, 30]]);
}

fn write_frames(path: &Path, times: &'static [i64]) {
    let frames = Generate::frames(|index| Ok(Some(at(noise_image(16, 16, index), times[index as usize]))));
    frames.length(times.len() as u64).then(FileWriter::create(path).unwrap()).run().unwrap();
}

/// The column `time_s` of a table.
fn time_column(table: &str) -> Vec<&str> {
    table.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()).collect()
}

#[test]
fn a_repeated_time_is_written_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.mha", "a.nrrd"] {
        write_frames(&folder.path().join(name), &[10_000, 10_100, 10_100, 10_200]);
        let table = cineflow(folder.path(), &["run", name, "statistics", "-o", "-"], 0, &[]);
        assert_eq!(time_column(&table), ["10", "10.1", "10.1", "10.2"]);
    }
    // These formats count from the first frame.
    for name in ["a.dcm", "a.mp4"] {
        write_frames(&folder.path().join(name), &[10_000, 10_100, 10_100, 10_200]);
        assert_eq!(times_in(&folder.path().join(name)), [0, 100, 100, 200], "{name}");
    }
}

#[test]
fn the_shell_and_pipeline_files_state_a_rate() {
    let folder = tempfile::tempdir().unwrap();
    let (here, file) = (folder.path(), folder.path().join("saved.toml"));
    write_frames(&here.join("a.npy"), &[NONE; 3]);
    let times = |arguments: &[&str]| {
        time_column(&cineflow(here, &[&["run"], arguments, &["statistics", "-o", "-"]].concat(), 0, &[]))
            .join(" ")
    };
    assert_eq!(times(&["a.npy"]), "  ");
    assert_eq!(times(&["a.npy", "--rate", "0.01"]), "0 100 200");

    Pipeline::open(here.join("a.npy"), &SourceOptions::default().rate(4.0)).unwrap().save(&file).unwrap();
    assert_eq!(times(&["saved.toml"]), "0 0.25 0.5");
    assert_eq!(times(&["saved.toml", "--rate", "2"]), "0 0.5 1");

    cineflow(here, &["run", "a.npy", "--rate", "0", "-o", "null"], 2, &["rate", "0.001"]);
    let with_ecg = ["run", "simulated:heart", "--from", "source.ecg", "--rate", "5", "-o", "ecg.csv"];
    cineflow(here, &with_ecg, 1, &["`rate`", "side outputs"]);
}

#[test]
fn a_batch_is_done_again_for_another_rate() {
    let folder = tempfile::tempdir().unwrap();
    write_frames(&folder.path().join("a.npy"), &[NONE; 2]);
    for (rate, words, last) in [("4", "1 done", "0.25"), ("4", "1 skipped", "0.25"), ("2", "1 done", "0.5")] {
        cineflow(folder.path(), &["batch", "statistics", "a.npy", "-o", "out", "--rate", rate], 0, &[words]);
        assert_eq!(
            time_column(&std::fs::read_to_string(folder.path().join("out/a.csv")).unwrap()),
            ["0", last]
        );
    }
}
