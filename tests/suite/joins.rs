use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;

use cineflow::*;

use crate::support::*;

/// A recording whose frames are their own times in milliseconds.
fn at_times(times: &'static [u64]) -> Generate<u64> {
    let frame = |time: &u64| Frame::new(*time).with_time(Duration::from_millis(*time));
    Generate::frames(move |index| Ok(times.get(index as usize).map(frame))).length(times.len() as u64)
}

fn pair(lead: Generate<u64>, other: Generate<u64>, join: fn(Connection) -> Connection) -> Stream<Vec<u64>> {
    let mut graph = Graph::new();
    let (lead, other, pair) = (graph.add(lead), graph.add(other), graph.add(Pair));
    graph.connect(lead.output, pair.lead).unwrap();
    join(graph.connect(other.output, pair.other).unwrap());
    graph.stream(pair.output).unwrap()
}

#[test]
fn nearest_takes_the_closest_frame_within_the_tolerance() {
    let joined =
        pair(at_times(&[0, 100, 200, 300, 305, 400]), at_times(&[5, 90, 97, 104, 250, 295, 305]), |join| {
            join.nearest(Duration::from_millis(10))
        });
    assert_eq!(drain(joined), [&[0, 5][..], &[100, 97], &[200], &[300, 295], &[305, 305], &[400]]);
}

#[test]
fn hold_keeps_the_last_value_even_after_its_source_ends() {
    let joined = pair(at_times(&[0, 10, 20, 30, 40]), at_times(&[5, 8, 20]), |join| join.hold());
    assert_eq!(drain(joined), [&[0][..], &[10, 8], &[20, 20], &[30, 20], &[40, 20]]);
}

#[test]
fn a_held_recording_is_found_again_after_a_seek_and_may_loop_for_ever() {
    let mut joined = pair(counter(50), counter(1).looping(), |join| join.hold());
    joined.next();
    joined.handle().seek(48).unwrap();
    assert_eq!(drain(joined), [[48, 0], [49, 0]]);
}

#[test]
fn a_delay_gives_the_frame_before() {
    assert_eq!(drain(pair(counter(3), counter(3), |join| join.delayed())), [&[0][..], &[1, 0], &[2, 1]]);
}

#[test]
fn a_wide_tolerance_on_one_source_does_not_deadlock_at_one_frame_in_flight() {
    let mut graph = Graph::new();
    graph.set_frames_in_flight(1);
    let (source, pair) = (graph.add(counter(40).fps(1000.0)), graph.add(Pair));
    let rare = graph.add(Map::filter(|frame: Frame<u64>| Ok(Some(*frame).filter(|index| *index == 30))));
    graph.connect(source.output, rare.input).unwrap();
    graph.connect(source.output, pair.lead).unwrap();
    graph.connect(rare.output, pair.other).unwrap().nearest(Duration::from_micros(20_500));
    let expected: Vec<Vec<u64>> =
        (0..40).map(|index| if index < 10 { vec![index] } else { vec![index, 30] }).collect();
    assert_eq!(drain(graph.stream(pair.output).unwrap()), expected);
}

#[test]
fn a_join_that_leaps_over_dropped_frames_does_not_deadlock_a_later_one() {
    let mut graph = Graph::new();
    graph.set_frames_in_flight(1);
    let source = graph.add(counter(200));
    // Skips take no room among the frames in flight, so the source runs ahead of them.
    let rare = graph.add(Map::filter(|frame: Frame<u64>| Ok(Some(*frame).filter(|index| *index == 0))));
    let slow = graph.add(Map::new(|frame: Frame<u64>| {
        std::thread::sleep(Duration::from_micros(200));
        Ok(*frame)
    }));
    let (leaping, later) = (graph.add(Pair), graph.add(Pair));
    let first = graph.add(Map::new(|frame: Frame<Vec<u64>>| Ok(frame[0])));
    let relay = graph.add(Map::new(|frame: Frame<u64>| Ok(*frame)));
    graph.connect(source.output, rare.input).unwrap();
    graph.connect(rare.output, relay.input).unwrap();
    graph.connect(source.output, slow.input).unwrap().latest_only();
    graph.connect(slow.output, leaping.lead).unwrap().latest_only();
    graph.connect(relay.output, leaping.other).unwrap().hold();
    graph.connect(leaping.output, first.input).unwrap();
    graph.connect(first.output, later.lead).unwrap();
    graph.connect(relay.output, later.other).unwrap().hold();
    let (stream, (done, last)) = (graph.stream(later.output).unwrap(), mpsc::channel());
    std::thread::spawn(move || done.send(drain(stream).pop()).is_ok());
    assert_eq!(last.recv_timeout(Duration::from_secs(30)).expect("deadlock"), Some(vec![199, 0]));
}

#[test]
fn a_live_held_input_never_keeps_the_lead_waiting() {
    let mut graph = Graph::new();
    let ((frames, lead), (setting, other), pair) =
        (graph.pusher::<u64>(), graph.live_pusher::<u64>(), graph.add(Pair));
    graph.connect(lead, pair.lead).unwrap();
    graph.connect(other, pair.other).unwrap().hold();
    let mut stream = graph.stream(pair.output).unwrap();
    let mut ask = || frames.push(1).map(|()| stream.next().unwrap().unwrap().into_data()).unwrap();
    assert_eq!(ask(), [1]);
    setting.push(7).unwrap();
    eventually("the setting arrives", || ask() == [1, 7]);
    assert_eq!(ask(), [1, 7]);
}

/// Sends `n` frames for the number `n`.
struct Burst;

impl Process for Burst {
    type Ports = FilterPorts<u64>;

    fn describe(&self) -> Description<Self> {
        Description::default().emits_many()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let count = *context.input(ports.input)?;
        (0..count).try_for_each(|part| context.send(ports.output, 10 * count + part))
    }
}

#[test]
fn a_node_may_send_many_frames_or_none() {
    let mut graph = Graph::new();
    graph.set_frames_in_flight(1);
    let (source, burst, pair) = (graph.add(counter(4)), graph.add(Burst), graph.add(Pair));
    graph.connect(source.output, burst.input).unwrap();
    graph.connect(burst.output, pair.lead).unwrap();
    graph.connect(source.output, pair.other).unwrap().hold();
    assert_eq!(
        drain(graph.stream(pair.output).unwrap()),
        [[10, 1], [20, 2], [21, 2], [30, 3], [31, 3], [32, 3]]
    );
}

#[test]
fn more_parts_than_a_queue_holds_do_not_deadlock_a_join_with_themselves() {
    let mut graph = Graph::new();
    let (parts, pair) =
        (graph.add(Generate::new(|_| Ok(Some(50u64))).length(1).then(Burst)), graph.add(Pair));
    graph.connect(parts.output, pair.lead).unwrap();
    graph.connect(parts.output, pair.other).unwrap().hold();
    let expected: Vec<_> = (500..550).map(|part| [part, 549]).collect();
    assert_eq!(drain(graph.stream(pair.output).unwrap()), expected);
}

#[test]
fn a_blocked_latest_only_branch_does_not_slow_a_lossless_one() {
    let mut graph = Graph::new();
    let ((record, recorded), (release, released), (show, shown)) =
        (collector::<u64>(), mpsc::channel::<()>(), mpsc::channel());
    let slow = sink(move |frame: Frame<u64>| {
        let _ = released.recv();
        show.send(*frame).unwrap();
    });
    let (source, record, slow) = (graph.add(counter(500)), graph.add(record), graph.add_named("slow", slow));
    graph.connect(source.output, record.input).unwrap();
    graph.connect(source.output, slow.input).unwrap().latest_only();
    let running = graph.start().unwrap();
    eventually("all is recorded", || values(&recorded).len() == 500);
    drop(release);
    let report = running.wait().unwrap();
    let shown: Vec<u64> = shown.iter().collect();
    assert!(shown.len() <= 2 && shown.last() == Some(&499));
    assert_eq!(report.node("slow").unwrap().dropped[&DropReason::Replaced], 500 - shown.len() as u64);
}

#[test]
fn frames_in_flight_are_capped_by_count_and_by_bytes() {
    for (frames, bytes, expected) in [(3, 1 << 20, 3), (8, 2500, 2), (8, 10, 1)] {
        let mut graph = Graph::new();
        graph.set_frames_in_flight(frames).set_byte_budget(bytes);
        let source = graph.add(Generate::new(|_| Ok(Some(row(&[0u8; 1000])))));
        let stream = graph.stream(source.output).unwrap();
        eventually("the graph fills", || stream.handle().report().produced == expected);
        std::thread::sleep(Duration::from_millis(20));
        assert_eq!(stream.handle().report().produced, expected);
    }
}

#[test]
fn a_live_source_drops_old_frames_at_the_source() {
    let mut graph = Graph::new();
    let (scanner, output) = graph.live_pusher::<u64>();
    let stream = graph.stream(output).unwrap();
    let handle = stream.handle();
    (0..100).for_each(|index| scanner.push(index).unwrap());
    eventually("all is captured", || handle.report().produced == 100);
    drop(scanner);
    let got = drain(stream);
    assert!(got.len() <= 3 && got.is_sorted() && got.last() == Some(&99), "{got:?}");
    assert_eq!(
        handle.report().node("pusher").unwrap().dropped[&DropReason::Replaced],
        100 - got.len() as u64
    );
}

#[test]
fn parallel_closures_run_at_once_and_keep_the_order() {
    // It opens only when three frames are being worked on at the same time.
    let barrier = Arc::new(Barrier::new(3));
    let square = Map::parallel(3, move |frame: Frame<u64>| {
        barrier.wait();
        Ok(*frame * *frame)
    });
    assert_eq!(
        drain(counter(30).then(square).stream().unwrap()),
        (0..30).map(|index| index * index).collect::<Vec<_>>()
    );
}

#[test]
fn a_join_in_time_that_leaps_over_dropped_frames_does_not_wait_for_a_blocked_source() {
    let (mut graph, tolerance) = (Graph::new(), Duration::from_secs(2));
    let source = graph.add(counter(100).rate(1.0));
    // While this sleeps, the source runs as far ahead as the last join lets it.
    let slow = graph.add(Map::filter(|_: Frame<u64>| {
        std::thread::sleep(Duration::from_millis(20));
        Ok(None::<u64>)
    }));
    let (first, last) = (graph.add(Pair), graph.add(Pair));
    let length = graph.add(Map::new(|numbers: Frame<Vec<u64>>| Ok(numbers.len() as u64)));
    graph.connect(source.output, slow.input).unwrap().latest_only();
    graph.connect(slow.output, first.lead).unwrap();
    graph.connect(slow.output, first.other).unwrap().nearest(tolerance);
    graph.connect(first.output, length.input).unwrap();
    graph.connect(length.output, last.lead).unwrap();
    graph.connect(source.output, last.other).unwrap().nearest(tolerance);
    let mut stream = graph.stream(last.output).unwrap();
    let end = stream.next_within(Duration::from_secs(20));
    assert!(matches!(end, std::task::Poll::Ready(None)), "{:?}", stream.handle().stall(Duration::ZERO));
    assert_eq!(stream.handle().report().produced, 100);
}
