//! State between frames and read-backs, as parts of a plan.

#[allow(dead_code, reason = "its `main` needs a window")]
#[path = "../../examples/running_average.rs"]
mod example;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use cineflow::graph::{Ports, State};
use cineflow::*;
use example::RunningAverage;

use crate::support::*;

const SIDE: usize = 6;

fn noisy_frames(count: u64) -> Generate<Image> {
    Generate::new(|index| Ok(Some(noise_image(SIDE, SIDE, index + 1)))).length(count)
}

fn frames_of<M>(source: Generate<Image>, node: impl Node<M, Ports = FilterPorts<Image>>) -> Vec<Vec<u8>> {
    drain(source.then(node).stream().unwrap()).iter().map(pixels).collect()
}

/// A paused run of `node` that has shown `steps` frames.
fn stepped<M>(
    source: Generate<Image>,
    node: impl Node<M, Ports = FilterPorts<Image>>,
    steps: usize,
) -> (Stream<Image>, FilterPorts<Image>) {
    let mut graph = Graph::new();
    let (source, node) = (graph.add(source), graph.add(node));
    graph.connect(source.output, node.input).unwrap();
    graph.set_paused(true);
    let mut stream = graph.stream(node.output).unwrap();
    for _ in 0..steps {
        stream.handle().step();
        next(&mut stream);
    }
    (stream, node)
}

fn next(stream: &mut Stream<Image>) -> Vec<u8> {
    pixels(&stream.next().unwrap().unwrap())
}

/// The running average of each frame's first pixel, by a plain loop.
fn averages(count: u64, share: f64) -> Vec<f64> {
    let firsts = (0..count).map(|index| f64::from(noise(SIDE * SIDE, index + 1)[0]));
    firsts
        .scan(None, |average, now| {
            Some(*average.insert(average.map_or(now, |old: f64| old + share * (now - old))))
        })
        .collect()
}

#[test]
fn the_example_matches_a_plain_loop_in_40_lines() {
    let firsts: Vec<f64> =
        frames_of(noisy_frames(20), RunningAverage::default()).iter().map(|frame| frame[0].into()).collect();
    for (found, expected) in firsts.iter().zip(averages(20, 0.25)) {
        assert!((found - expected).abs() <= 0.501, "{found} is not {expected}, rounded");
    }
    assert_eq!(firsts.len(), 20);
    assert!(include_str!("../../examples/running_average.rs").lines().count() <= 40);
}

#[test]
fn a_frame_counts_once_however_often_it_is_tuned() {
    let (mut stream, node) = stepped(noisy_frames(12), RunningAverage::default(), 10);
    for share in [0.9, 0.1, 0.5, 0.5, 0.5] {
        stream.handle().set(node, "share", share).unwrap();
        let (found, expected) = (f64::from(next(&mut stream)[0]), averages(10, share)[9]);
        assert!((found - expected).abs() <= 0.501, "with {share}, {found} is not {expected}");
    }
    stream.handle().resume();
    assert!((f64::from(next(&mut stream)[0]) - averages(11, 0.5)[10]).abs() <= 0.501);
}

#[test]
fn a_change_while_paused_gives_what_a_run_with_the_new_value_gives() {
    fn check<M, N: Node<M, Ports = FilterPorts<Image>>>(
        make: impl Fn(f64) -> N,
        name: &str,
        old: f64,
        new: f64,
    ) {
        let fresh = frames_of(noisy_frames(14), make(new));
        let (mut stream, node) = stepped(noisy_frames(14), make(old), 12);
        stream.handle().set(node, name, new).unwrap();
        assert_eq!(next(&mut stream), fresh[11], "{name}");
        stream.handle().resume();
        assert_eq!([next(&mut stream), next(&mut stream)], fresh[12..], "after {name}");
    }
    check(|x| MMode::new([x, 0.0], [2.5, 5.0]).frames(8), "x1", 1.0, 4.0);
    check(|frames| MMode::default().frames(frames as u32), "frames", 4.0, 9.0);
    check(|frames| MovingAverage::new(frames as u32), "frames", 2.0, 9.0);
    check(|lag| FrameDifference::new(lag as u32), "lag", 1.0, 5.0);
    check(Persistence::new, "weight", 0.2, 0.8);
    check(|frames| RunningMax::default().frames(frames as u32), "frames", 7.0, 3.0);
    check(
        |sigma| Gaussian::new(sigma).then(MovingAverage::new(4)).then(Persistence::new(0.5)),
        "sigma",
        0.5,
        2.0,
    );
}

#[test]
fn a_state_that_reaches_back_to_the_start_survives_a_change() {
    let expected = frames_of(noisy_frames(12), RunningMax::default());
    let (mut stream, node) = stepped(noisy_frames(12), Expr::new("v").then(RunningMax::default()), 11);
    stream.handle().set(node, "code", "0").unwrap();
    assert_eq!(next(&mut stream), expected[9]);
}

#[test]
fn a_line_that_moves_while_playing_leaves_no_old_columns() {
    let mut graph = Graph::new();
    let (pusher, frames) = graph.pusher::<Image>();
    let line = graph.add(MMode::new([0.0, 0.0], [0.0, 0.0]).frames(3));
    graph.connect(frames, line.input).unwrap();
    let mut stream = graph.stream(line.output).unwrap();
    let show = |stream: &mut Stream<Image>| {
        pusher.push(Image::from_vec(1, 2, vec![10u8, 20]).unwrap()).unwrap();
        next(stream)
    };
    assert_eq!([show(&mut stream), show(&mut stream)], [[0, 0, 10], [0, 10, 10]]);
    // The line keeps its length, so the picture keeps its size.
    stream.handle().set(line, "y1", 0.4).unwrap();
    assert_eq!(show(&mut stream), [0, 0, 14]);
}

#[test]
fn a_refused_change_keeps_the_state() {
    let expected = frames_of(noisy_frames(6), MMode::default().frames(4));
    let (mut stream, node) = stepped(noisy_frames(6), MMode::default().frames(4), 5);
    assert_mentions(stream.handle().set(node, "x1", 99.0), &["x1"]);
    stream.handle().resume();
    assert_eq!(next(&mut stream), expected[5]);
}

#[test]
fn a_seek_rebuilds_the_state_also_before_the_first_frame() {
    let expected = frames_of(noisy_frames(30), MMode::default().frames(5));
    for steps in [0, 2] {
        let (mut stream, _) = stepped(noisy_frames(30), MMode::default().frames(5), steps);
        for frame in [20, 3] {
            stream.handle().seek(frame).unwrap();
            assert_eq!(next(&mut stream), expected[frame as usize]);
        }
    }
}

#[test]
fn steps_fuse_with_a_stateful_neighbor_and_give_the_same() {
    fn run<M>(node: impl Node<M, Ports = FilterPorts<Image>>, is_fusing: bool) -> (Vec<Vec<u8>>, u64) {
        let (keep, kept) = collector::<Image>();
        let mut graph = Graph::new();
        let colors = Colormap::named("viridis").unwrap();
        graph
            .add(noisy_frames(10).then(Invert::default()).then(node).then(Flip::x()).then(colors).then(keep));
        graph.set_fusion(is_fusing);
        let dispatches = graph.run().unwrap().dispatches;
        (values(&kept).iter().map(pixels).collect(), dispatches)
    }
    fn check<M, N: Node<M, Ports = FilterPorts<Image>>>(make: impl Fn() -> N) {
        let ((fused, dispatches), (apart, _)) = (run(make(), true), run(make(), false));
        assert_eq!(fused, apart);
        // One dispatch ends at what is kept, and one makes the colors. The first frame may need one more.
        assert!((20..=21).contains(&dispatches), "{dispatches}");
    }
    check(|| Persistence::new(0.7));
    check(|| FrameDifference::new(2));
    check(|| MovingAverage::new(3));
    check(RunningMax::default);
    check(RunningAverage::default);
}

/// A node whose plan is a closure.
struct Planner<P>(PlanFn<P>);

type PlanFn<P> = Box<dyn FnMut(&mut Plan, P) -> Result<()> + Send>;

fn planner<P>(plan: impl FnMut(&mut Plan, P) -> Result<()> + Send + 'static) -> Planner<P> {
    Planner(Box::new(plan))
}

impl<P: Ports> Process for Planner<P> {
    type Ports = P;

    fn describe(&self) -> Description<Self> {
        Description::new("own", "")
    }

    fn plan(&mut self, plan: &mut Plan, ports: P) -> Result<()> {
        (self.0)(plan, ports)
    }
}

ports! {
    struct BothPorts {
        input: Input<Image>,
        image: Output<Image>,
        table: Output<Measurements>,
    }
}

fn halved(plan: &mut Plan, input: Input<Image>) -> Result<graph::Temporary> {
    let kernel = Kernel::pixel("fn pixel(v: u32) -> u32 { return v / 2u; }").bind("v", input);
    plan.temporary(plan.spec(input)?, kernel)
}

#[test]
fn one_node_gives_an_image_and_a_table_in_one_submission() {
    let calls = Arc::new(AtomicU64::new(0));
    let counted = calls.clone();
    let both = planner(move |plan, ports: BothPorts| {
        let (half, counted) = (halved(plan, ports.input)?, counted.clone());
        plan.send(ports.image, half)?;
        plan.read_back(ports.table, &[half], move |images| {
            counted.fetch_add(1, Ordering::SeqCst);
            let mut table = Measurements::new(["first"]);
            table.push([u32::from(images[0].read::<u8>()?[0]).into()]).map(|()| table)
        })
    });
    let ((keep_images, images), (keep_tables, tables)) = (collector::<Image>(), collector::<Measurements>());
    let mut graph = Graph::new();
    let (source, both) = (graph.add(numbered_images(9)), graph.add(both));
    let (keep_images, keep_tables) = (graph.add(keep_images), graph.add(keep_tables));
    let second_reader = graph.add(sink(|_: Frame<Measurements>| ()));
    graph.connect(source.output, both.input).unwrap();
    graph.connect(both.image, keep_images.input).unwrap();
    graph.connect(both.table, keep_tables.input).unwrap();
    graph.connect(both.table, second_reader.input).unwrap();
    let report = graph.run().unwrap();
    let expected: Vec<u8> = (0..9).map(|index| index / 2).collect();
    assert_eq!(Vec::from_iter(values(&images).iter().map(|image| pixels::<u8>(image)[0])), expected);
    assert_eq!(
        Vec::from_iter(values(&tables).iter().map(|table| table.number(0, "first").unwrap() as u8)),
        expected
    );
    assert_eq!((report.submissions, calls.load(Ordering::SeqCst)), (9, 9));
}

#[test]
fn a_read_back_that_takes_long_does_not_hold_its_section_up() {
    let gate = Arc::new(Mutex::new(()));
    let (closed, waiting) = (gate.lock().unwrap(), gate.clone());
    let slow = planner(move |plan, ports: FilterPorts<Image>| {
        let (half, waiting) = (halved(plan, ports.input)?, waiting.clone());
        plan.declare(ports.output, half.spec())?;
        plan.read_back(ports.output, &[half], move |images| {
            drop(waiting.lock());
            Ok(images[0].clone())
        })
    });
    // The GPU node after it would share its section, were it not for the read-back.
    let stream = SimulatedHeart::new().limit(6).then(slow).then(Invert::default()).stream().unwrap();
    eventually("later frames are submitted", || stream.handle().report().node("own").unwrap().frames_in >= 3);
    drop(closed);
    let expected = |heart: Image| Vec::from_iter(pixels::<u8>(&heart).iter().map(|v| 255 - v / 2));
    let mut graph = Graph::new();
    let hearts = graph.add(SimulatedHeart::new().limit(6));
    let expected: Vec<_> = drain(graph.stream(hearts.output).unwrap()).into_iter().map(expected).collect();
    assert_eq!(Vec::from_iter(drain(stream).iter().map(pixels::<u8>)), expected);
}

#[test]
fn a_failed_read_back_names_its_node_and_frame() {
    let failing = planner(|plan, ports: FilterPorts<Image, u8>| {
        plan.read_back(ports.output, &[plan.image(ports.input)?], |images| match images[0].read::<u8>()?[0] {
            2 => panic!("no twos"),
            other => Ok(other),
        })
    });
    assert_mentions(
        numbered_images(5).then(failing).then(sink(|_: Frame<u8>| ())).run(),
        &["node `own`, frame 2", "no twos"],
    );
}

#[test]
fn a_connected_output_that_nothing_makes_is_an_error_before_the_run() {
    let mut graph = Graph::new();
    let source = graph.add(SimulatedHeart::new());
    let both = graph.add(planner(|plan, ports: BothPorts| plan.send(ports.image, plan.image(ports.input)?)));
    let tables = graph.add(sink(|_: Frame<Measurements>| ()));
    graph.connect(source.output, both.input).unwrap();
    graph.connect(both.table, tables.input).unwrap();
    let error = graph.check().unwrap_err();
    assert!(matches!(error.cause(), Error::Contract { .. }));
    assert_mentions::<()>(Err(error), &["node `own`", "`table` is connected", "read_back"]);
    let idle = planner(|_, _: FilterPorts<Image>| Ok(()));
    assert_mentions(apply(idle, row(&[1u8])), &["node `own`", "nothing makes its outputs"]);
}

#[test]
fn a_viewer_asks_for_no_output_that_the_plan_lacks() {
    let mut graph = Graph::new();
    graph.add(SimulatedHeart::new().then(Rgb::default()).then(SplitChannels::default()));
    Viewer::new().show(&mut graph).unwrap();
    assert!(graph.check().unwrap().to_dot().contains("split-channels"));
}

#[test]
fn a_kernel_is_not_timed_in_the_frame_that_compiles_it() {
    let timed = |frames| {
        let run =
            SimulatedHeart::new().limit(frames).then(Persistence::new(0.5)).then(sink(|_: Frame<Image>| ()));
        run.run().unwrap().node("persistence").unwrap().gpu_time_per_frame.is_some()
    };
    // The first frame starts the state, and the second is the first to read it.
    assert_eq!([timed(2), timed(3)], [false, true]);
}

#[test]
fn a_plan_that_misuses_its_images_is_refused() {
    let refusal = |plan: fn(&mut Plan, graph::Temporary) -> Result<graph::Temporary>| {
        let node = planner(move |it, ports: FilterPorts<Image>| {
            let result = plan(it, it.image(ports.input)?)?;
            it.send(ports.output, result)
        });
        apply(node, row(&[1u8, 2]))
    };
    assert_mentions(
        refusal(|_, image| Ok(image.viewed(image.spec().with_size(9, 9)))),
        &["another size in bytes"],
    );
    assert_mentions(refusal(|plan, image| plan.keep(image, image).map(|()| image)), &["no state"]);
    assert_mentions(refusal(|plan, image| plan.earlier(image, 5000)), &["limit of 4096"]);
    assert_mentions(refusal(|plan, image| plan.gather(image, 0, 1)), &["at least 1"]);
    let other_type = |plan: &mut Plan, image: graph::Temporary| {
        let state = plan.state(State::zeros(image.spec().with_dtype(DType::F32)))?;
        plan.keep(state, image).map(|()| image)
    };
    assert_mentions(refusal(other_type), &["2x1 u8", "2x1 f32"]);
}

#[test]
fn gathered_frames_come_in_order_at_their_step_and_only_in_a_row() {
    let gathering = |frames, step| {
        planner(move |plan, ports: FilterPorts<Image>| {
            let stack = plan.gather(plan.image(ports.input)?, frames, step)?;
            plan.send(ports.output, stack)
        })
    };
    let numbers = |count| Generate::new(|index| Ok(Some(row(&[index as u8])))).length(count);
    assert_eq!(frames_of(numbers(8), gathering(3, 2)), [[0, 1, 2], [2, 3, 4], [4, 5, 6]]);
    let losing =
        Map::filter(|frame: Frame<Image>| Ok((frame.stamp().index() != 4).then(|| frame.into_data())));
    assert_eq!(frames_of(numbers(9), losing.then(gathering(3, 3))), [[0, 1, 2], [5, 6, 7]]);
    assert_eq!(
        frames_of(numbers(1024), gathering(1024, 1)),
        [Vec::from_iter((0..1024).map(|index| index as u8))]
    );
}

#[test]
fn a_change_while_paused_keeps_an_ensembles_rhythm() {
    let doppler = |smooth| {
        Demodulate::default()
            .then(Beamform::default().width(8).height(8))
            .then(PowerDoppler::default().ensemble(3).smooth(smooth))
    };
    let vessel = || SimulatedEchoes::vessel().limit(6);
    let expected: Vec<Vec<f32>> =
        drain(vessel().then(doppler(3)).stream().unwrap()).iter().map(pixels).collect();
    let mut graph = Graph::new();
    let ports = graph.add(vessel().then(doppler(1)));
    graph.set_paused(true);
    let mut stream = graph.stream(ports.output).unwrap();
    (0..3).for_each(|_| stream.handle().step());
    stream.next().unwrap().unwrap();
    stream.handle().set(ports, "smooth", 3).unwrap();
    assert_eq!(pixels::<f32>(&stream.next().unwrap().unwrap()), expected[0]);
    stream.handle().resume();
    assert_eq!(Vec::from_iter(drain(stream).iter().map(pixels::<f32>)), expected[1..]);
}

node! {
    /// Takes one of each kind of list.
    #[step("lists")]
    struct Lists {
        /// A point.
        seed: [f64; 2] = [0.0, 0.0] => range(0.0, 99.0),
        /// A list.
        gains: Vec<f64> = Vec::new(),
    }
}

impl Process for Lists {
    type Ports = FilterPorts<u64, Vec<f64>>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn process(&mut self, context: &mut graph::Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, [&self.seed[..], &self.gains].concat())
    }
}

#[test]
fn points_and_lists_are_parameters_as_values_and_as_text() {
    let mut graph = Graph::new();
    let ports = graph.add(counter(2).then(Lists::default()));
    graph.set_paused(true);
    let mut stream = graph.stream(ports.output).unwrap();
    let handle = stream.handle();
    handle.set(ports, "seed", [0.1 + 0.2, 7.0]).unwrap();
    handle.set(ports, "gains", "1, 2.5, 1/4").unwrap();
    for wrong in [Value::from([1, 2, 3]), [1, 100].into(), "here".into(), 4.into()] {
        assert_mentions(
            handle.set(ports, "seed", wrong),
            &["`seed`", "a point such as `120,80`; each from 0 to 99"],
        );
    }
    handle.step();
    assert_eq!(*stream.next().unwrap().unwrap().data(), [0.1 + 0.2, 7.0, 1.0, 2.5, 0.25]);
}

#[test]
fn an_error_has_its_causes_as_sources() {
    use std::error::Error as _;
    let failing = ForEach::new(|_: Frame<u64>| Ok(std::fs::read("/no/such/file").map(drop)?));
    let error = counter(1).then(failing).run().unwrap_err();
    let innermost = std::iter::successors(error.source(), |&error| error.source()).last().unwrap();
    assert_eq!(innermost.downcast_ref::<std::io::Error>().unwrap().kind(), std::io::ErrorKind::NotFound);
}
