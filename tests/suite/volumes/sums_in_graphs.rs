//! A sum among other nodes: what stops, changes and watchers leave of it, and of the other branches.

use std::sync::mpsc;

use cineflow::*;

use crate::support::*;

ports! {
    struct SumPorts {
        input: Input<u64>,
        output: Output<u64>,
        frames: Output<u64>,
    }
}

/// Adds its numbers up, each times a factor. An odd factor also has it pass them on.
#[derive(Default)]
struct Sum {
    factor: u32,
    total: u64,
    /// The factor of the numbers so far.
    used: Option<u32>,
    pause: std::time::Duration,
}

impl Sum {
    fn times(factor: u32) -> Self {
        Self { factor, ..Self::default() }
    }
}

impl Process for Sum {
    type Ports = SumPorts;

    fn describe(&self) -> Description<Self> {
        Description::default()
            .sums_up()
            .parameter(Parameter::new("factor", "", |sum: &mut Self| &mut sum.factor))
    }

    fn process(&mut self, context: &mut Context, ports: SumPorts) -> Result<()> {
        if *self.used.get_or_insert(self.factor) != self.factor && context.replay() || context.is_repeat() {
            return Ok(());
        }
        std::thread::sleep(self.pause);
        let number = *context.input(ports.input)?;
        self.total += number * u64::from(self.factor);
        if self.factor % 2 == 1 { context.send(ports.frames, number) } else { Ok(()) }
    }

    fn sum_up(&mut self, context: &mut Context, ports: SumPorts) -> Result<()> {
        context.send(ports.output, self.total)
    }

    fn reset(&mut self) {
        (self.total, self.used) = (0, None);
    }
}

fn kept<K: Kind>(graph: &mut Graph, output: Output<K>) -> Collected<K> {
    let (keep, kept) = collector();
    let keep = graph.add(keep);
    graph.connect(output, keep.input).unwrap();
    kept
}

fn watched<K: Kind>(graph: &mut Graph, output: Output<K>) -> mpsc::Receiver<Frame<K>> {
    let (sender, watched) = mpsc::channel();
    let watcher = graph.add(Watcher(sender));
    graph.connect(output, watcher.input).unwrap();
    watched
}

fn summed(graph: &mut Graph, numbers: Output<u64>, sum: Sum) -> SumPorts {
    let sum = graph.add(sum);
    graph.connect(numbers, sum.input).unwrap();
    sum
}

/// Adds a source without a length, which blocks once it has sent what it is given.
fn blocking(graph: &mut Graph) -> (mpsc::Sender<u64>, Output<u64>) {
    let (numbers, waiting) = mpsc::channel();
    (numbers, graph.add(Generate::new(move |_| Ok(waiting.recv().ok()))).output)
}

#[test]
fn a_stop_lets_a_sum_pass_through_another() {
    let mut graph = Graph::new();
    let (numbers, source) = blocking(&mut graph);
    let first = summed(&mut graph, source, Sum::times(2));
    let relay = graph.add(Map::new(|number: Frame<u64>| Ok(*number + 1)));
    graph.connect(first.output, relay.input).unwrap();
    let second = summed(&mut graph, relay.output, Sum::times(10));
    let (totals, running) = (kept(&mut graph, second.output), graph.start().unwrap());
    [1, 2, 3].into_iter().for_each(|number| numbers.send(number).unwrap());
    eventually("the numbers are in the sum", || running.handle().report().frames == 3);
    running.handle().stop();
    running.wait().unwrap();
    assert_eq!(values(&totals), [130]);
}

#[test]
fn a_dropped_stream_leaves_the_sum_to_the_other_sinks() {
    let mut graph = Graph::new();
    let (numbers, source) = blocking(&mut graph);
    let sum = summed(&mut graph, source, Sum::times(3));
    let (totals, stream) = (kept(&mut graph, sum.output), graph.stream(sum.frames).unwrap());
    [1, 2, 3].into_iter().for_each(|number| numbers.send(number).unwrap());
    assert_eq!(stream.take(3).count(), 3);
    assert_eq!(values(&totals), [18]);
}

#[test]
fn the_last_frame_leaves_on_another_output_beside_the_sum() {
    let mut graph = Graph::new();
    let source = graph.add(counter(4));
    let sum = summed(&mut graph, source.output, Sum::times(1));
    let (totals, frames) = (kept(&mut graph, sum.output), kept(&mut graph, sum.frames));
    graph.run().unwrap();
    assert_eq!((values(&totals), values(&frames)), (vec![6], vec![0, 1, 2, 3]));
}

#[test]
fn two_sums_of_a_recording_meet_although_one_lacks_the_last_frame() {
    let mut graph = Graph::new();
    let source = graph.add(counter(4));
    let even = graph.add(Map::filter(|number: Frame<u64>| Ok(number.is_multiple_of(2).then_some(*number))));
    graph.connect(source.output, even.input).unwrap();
    let [all, some] = [source.output, even.output].map(|numbers| summed(&mut graph, numbers, Sum::times(2)));
    let pair = graph.add(Pair);
    graph.connect(all.output, pair.lead).unwrap();
    graph.connect(some.output, pair.other).unwrap();
    let pairs = kept(&mut graph, pair.output);
    graph.run().unwrap();
    assert_eq!(values(&pairs), [[12, 4]]);
}

#[test]
fn a_replay_gives_the_other_sinks_each_frame_once() {
    let mut graph = Graph::new();
    let source = graph.add(counter(60));
    let slow = Sum { pause: std::time::Duration::from_millis(1), ..Sum::times(2) };
    let sum = summed(&mut graph, source.output, slow);
    let (totals, frames) = (kept(&mut graph, sum.output), kept(&mut graph, source.output));
    graph.set_paused(true);
    let running = graph.start().unwrap();
    let handle = running.handle();
    (0..30).for_each(|_| handle.step());
    eventually("some frames have come", || values(&frames).len() >= 10);
    handle.set(sum, "factor", 4).unwrap();
    handle.resume();
    running.wait().unwrap();
    assert_eq!(values(&totals), [4 * 59 * 30]);
    // The frame at which a paused run rests may come again as a repeat, which a writer leaves out.
    let mut frames = values(&frames);
    frames.dedup();
    assert_eq!(frames, Vec::from_iter(0..60));
}

#[test]
fn a_change_during_a_seek_keeps_its_goal() {
    let mut graph = Graph::new();
    let source = graph.add(counter(400));
    let slow = Sum { pause: std::time::Duration::from_millis(1), ..Sum::times(2) };
    let sum = summed(&mut graph, source.output, slow);
    let totals = watched(&mut graph, sum.output);
    graph.set_paused(true);
    let running = graph.start().unwrap();
    let handle = running.handle();
    handle.seek(300).unwrap();
    eventually("the seek has begun", || handle.report().produced >= 10);
    handle.set(sum, "factor", 4).unwrap();
    let changed = totals.iter().find(|total| **total != 2 * 301 * 150).unwrap();
    assert_eq!((changed.stamp().index(), *changed), (300, 4 * 301 * 150));
}

#[test]
fn a_change_after_the_end_of_a_live_stream_reaches_those_who_watch() {
    let mut graph = Graph::new();
    let source = graph.add(Generate::new(|index| Ok((index < 3).then(|| row(&[index as u8])))));
    let total = graph.add(super::sums::Total::default());
    let clip = graph.add(Clip::new(0.0, 9.0));
    graph.connect(source.output, total.input).unwrap();
    graph.connect(total.output, clip.input).unwrap();
    let watched = watched(&mut graph, clip.output);
    graph.set_stay_open(true);
    let running = graph.start().unwrap();
    let next = || pixels::<f32>(&watched.recv_timeout(std::time::Duration::from_secs(20)).unwrap())[0];
    assert_eq!([next(), next(), next(), next()], [0.0, 1.0, 3.0, 3.0]);
    running.handle().set(clip, "max", 2).unwrap();
    assert_eq!(next(), 2.0);
}

#[test]
fn a_watcher_changes_nothing_that_a_node_with_a_memory_gives_a_file() {
    let mut graph = Graph::new();
    let means = graph.add(numbered_images(4).then(super::sums::Total::default()).then(MovingAverage::new(3)));
    let (means, _watched) = (kept(&mut graph, means.output), watched(&mut graph, means.output));
    graph.run().unwrap();
    assert_eq!(Vec::from_iter(values(&means).iter().map(pixels::<f32>)), [[6.0]]);
}

#[test]
fn an_interim_result_is_an_ordinary_frame_once_a_watcher_has_it() {
    let mut graph = Graph::new();
    let source = graph.add(counter(3));
    let sum = summed(&mut graph, source.output, Sum::times(2));
    let totals = watched(&mut graph, sum.output);
    graph.run().unwrap();
    let again = Generate::frames(move |_| Ok(totals.try_recv().ok()));
    assert_eq!(drain(again.then(Relay::<u64>::default()).stream().unwrap()), [0, 2, 6]);
}

#[test]
fn a_sum_of_pieces_is_whole_and_cannot_be_stitched() {
    let frames = || Generate::new(|_| Ok(Some(row(&[1u8, 2, 3, 4, 5, 6, 7, 8])))).length(2);
    let sums = || frames().then(Patches::new(4).overlap(0.0)).then(super::sums::Total::default());
    let [total] = <[Image; 1]>::try_from(drain(sums().stream().unwrap())).unwrap();
    assert_eq!(pixels::<f32>(&total)[..4], [12.0, 16.0, 20.0, 24.0]);
    assert_eq!(total.spec().geometry().origin(), [0.0; 3]);
    assert_mentions(sums().then(Stitch::default()).stream(), &["between cutting and joining", "sums"]);
}

#[test]
fn a_range_that_is_taken_from_the_data_is_that_of_the_final_sum() {
    let result = |is_watched: bool| {
        let mut graph = Graph::new();
        let frames = Generate::new(|_| Ok(Some(row(&[-300f32, 100.0, 700.0])))).length(4);
        let bent = graph.add(frames.then(super::sums::Total::default()).then(nodes::Gamma::new(2.0)));
        let (kept, _watched) =
            (kept(&mut graph, bent.output), is_watched.then(|| watched(&mut graph, bent.output)));
        graph.run().unwrap();
        Vec::from_iter(values(&kept).iter().map(pixels::<f32>))
    };
    assert_eq!(result(true), result(false));
}
