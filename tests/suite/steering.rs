use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cineflow::graph::Clock;
use cineflow::*;

use crate::support::*;

fn paused<Marker, K: Kind>(chain: impl Node<Marker, Ports = SourcePorts<K>>) -> (Stream<K>, Handle) {
    let mut graph = Graph::new();
    graph.set_paused(true);
    let ports = graph.add(chain);
    let stream = graph.stream(ports.output).unwrap();
    let handle = stream.handle();
    (stream, handle)
}

fn next<K>(stream: &mut Stream<K>) -> Frame<K> {
    stream.next().unwrap().unwrap()
}

#[test]
fn step_seek_and_resume() {
    let (mut stream, handle) = paused(counter(10));
    for expected in 0..2 {
        handle.step();
        assert_eq!(*next(&mut stream), expected);
    }
    handle.seek(7).unwrap();
    let sought = next(&mut stream);
    assert_eq!((*sought, sought.stamp().epoch(), sought.stamp().index()), (7, 1, 7));
    assert_mentions(handle.seek(10), &["no frame 10", "has 10"]);
    handle.resume();
    assert_eq!(drain(stream), [8, 9]);
    assert!(matches!(handle.seek(0), Err(Error::Ended)));
}

#[test]
fn a_graph_that_stays_open_can_seek_after_its_last_frame() {
    let mut graph = Graph::new();
    graph.set_stay_open(true);
    let source = graph.add(counter(2));
    let mut stream = graph.stream(source.output).unwrap();
    assert_eq!([*next(&mut stream), *next(&mut stream)], [0, 1]);
    std::thread::sleep(Duration::from_millis(20));
    stream.handle().seek(1).unwrap();
    assert_eq!(*next(&mut stream), 1);
}

#[test]
fn a_seek_resets_state_and_warms_it_up() {
    let (mut stream, handle) = paused(counter(100).then(SlidingWindow::<u64>::new(3)));
    for (target, expected) in [(50, [48, 49, 50]), (10, [8, 9, 10])] {
        handle.seek(target).unwrap();
        assert_eq!(next(&mut stream).iter().map(|frame| **frame).collect::<Vec<_>>(), expected);
    }
    assert_eq!(handle.report().drop_reasons[&DropReason::WarmUp], 4);
}

#[test]
fn a_parameter_set_while_paused_recomputes_from_that_node_on() {
    let folder = tempfile::tempdir().unwrap();
    let calls = Arc::new(AtomicU64::new(0));
    let counted = Arc::clone(&calls);
    let before = Map::new(move |frame: Frame<Image>| {
        counted.fetch_add(1, Ordering::SeqCst);
        Ok(frame.into_data())
    });
    let mut graph = Graph::new();
    graph.set_paused(true);
    let (source, expr) = (graph.add(numbered_images(9).then(before)), graph.add(Expr::new("v + 10")));
    let after = graph.add(Map::new(|frame: Frame<Image>| Ok(pixels::<u8>(&frame)[0])));
    let writer = graph.add(FileWriter::create(folder.path().join("out.npy")).unwrap());
    graph.connect(source.output, expr.input).unwrap();
    graph.connect(expr.output, after.input).unwrap();
    graph.connect(expr.output, writer.input).unwrap();
    let mut stream = graph.stream(after.output).unwrap();
    let handle = stream.handle();

    handle.seek(7).unwrap();
    assert_eq!(*next(&mut stream), 17);
    handle.set(expr, "code", "v + 20").unwrap();
    let again = next(&mut stream);
    assert_eq!((*again, again.stamp().index(), calls.load(Ordering::SeqCst)), (27, 7, 1));
    assert_mentions(handle.set(expr, "code", "v +"), &["node `expr`"]);
    assert_mentions(handle.set(expr, "cod", "v"), &["did you mean `code`"]);
    handle.resume();
    assert_eq!(drain(stream), [28]);
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, [17, 28]);
}

#[test]
fn a_looping_recording_is_decoded_once_if_it_fits() {
    for (budget, expected_reads) in [(3000, 3), (2999, 10)] {
        let reads = Arc::new(AtomicU64::new(0));
        let counted = Arc::clone(&reads);
        let read = move |index| {
            counted.fetch_add(1, Ordering::SeqCst);
            Ok(Some(row(&[index as u8; 1000])))
        };
        let mut graph = Graph::new();
        graph.set_byte_budget(budget);
        let source = graph.add(Generate::new(read).length(3).looping().limit(10));
        let firsts: Vec<u8> =
            drain(graph.stream(source.output).unwrap()).iter().map(|image| pixels(image)[0]).collect();
        assert_eq!(
            (firsts, reads.load(Ordering::SeqCst)),
            (vec![0, 1, 2, 0, 1, 2, 0, 1, 2, 0], expected_reads)
        );
    }
}

/// When each frame reaches a sink that takes `work` ms, on a simulated clock.
fn arrivals(source: Generate<u64>, speed: f64, work: fn(u64) -> u64) -> Vec<u128> {
    let (clock, times) = (SimulatedClock::default(), Arc::new(Mutex::new(Vec::new())));
    let mut graph = Graph::new();
    graph.set_clock(clock.clone()).set_frames_in_flight(1).set_paused(true);
    let noted = Arc::clone(&times);
    graph.add(source.then(sink(move |frame: Frame<u64>| {
        noted.lock().unwrap().push((clock.now().as_micros() + 500) / 1000);
        clock.advance(Duration::from_millis(work(frame.stamp().index())));
    })));
    let running = graph.start().unwrap();
    running.handle().set_speed(speed).unwrap();
    running.handle().resume();
    running.wait().unwrap();
    times.lock().unwrap().clone()
}

#[test]
fn pacing_keeps_absolute_deadlines() {
    assert_eq!(
        arrivals(counter(401).fps(40.0), 1.0, |index| 7 * index.min(1)),
        (0..401).map(|index| 25 * index).collect::<Vec<_>>()
    );
    assert_eq!(
        arrivals(counter(5).fps(40.0), 1.0, |index| if index == 1 { 60 } else { 0 }),
        [0, 25, 85, 85, 100]
    );
    assert_eq!(
        arrivals(counter(4).fps(40.0), 1.0, |index| if index == 1 { 1000 } else { 0 }),
        [0, 25, 1025, 1050]
    );
    assert_eq!(arrivals(counter(3).fps(40.0), 1.0, |index| if index == 0 { 90 } else { 0 }), [0, 115, 140]);
    assert_eq!(arrivals(counter(3).fps(10.0), 4.0, |_| 0), [0, 25, 50]);
}

#[test]
fn recorded_times_pace_playback_across_a_loop() {
    let timed = Generate::frames(|index| {
        Ok(Some(Frame::new(index).with_time(Duration::from_millis([5000, 5010, 5040][index as usize]))))
    });
    assert_eq!(
        arrivals(timed.length(3).looping().limit(6).pace(Pace::Recorded), 1.0, |_| 0),
        [0, 10, 40, 70, 80, 110]
    );
    assert_eq!(arrivals(counter(3).pace(Pace::Recorded), 1.0, |_| 0), [0, 33, 67]);
}
