use cineflow::frame::AnyImage;
use cineflow::*;

use crate::support::*;

#[test]
fn ports_of_different_kinds_do_not_compile() {
    // Asking rustc itself spares a second build of every library.
    let libraries = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    let built = libraries.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| {
        path.file_name()
            .unwrap()
            .to_str()
            .is_some_and(|name| name.starts_with("libcineflow-") && name.ends_with(".rlib"))
    });
    let newest = built.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
    for program in ["an_image_into_a_labels_input", "an_image_then_a_labels_node"] {
        let mut rustc = std::process::Command::new("rustc");
        rustc
            .args(["--edition=2024", "--emit=metadata", "--out-dir", env!("CARGO_TARGET_TMPDIR"), "-L"])
            .arg(&libraries);
        rustc
            .arg(format!("--extern=cineflow={}", newest.display()))
            .arg(format!("tests/compile_fail/{program}.rs"));
        assert_exit(
            rustc.output().unwrap(),
            1,
            &["E0277", "Labels` cannot take `", "put a node between them"],
        );
    }
}

#[test]
fn the_examples_node_is_at_most_30_lines() {
    let example = include_str!("../../examples/lookup_table.rs");
    let node = &example[example.find("struct LookupTable").unwrap()..example.find("fn main").unwrap()];
    assert!(node.lines().count() <= 30);
}

#[test]
fn a_spec_that_does_not_fit_names_both_ports_before_any_frame() {
    let mut graph = Graph::new();
    graph.add(
        SimulatedHeart::new()
            .then(Colormap::default())
            .then(Colormap::default())
            .then(sink(|_: Frame<Image>| ())),
    );
    assert_mentions(
        graph.check(),
        &["`colormap-2.input` needs one channel", "`colormap.output` sends 360x300 u8 with 3 channels"],
    );
}

#[test]
fn a_window_takes_only_the_latest_frame_if_another_sink_records() {
    for is_recording in [false, true] {
        let mut graph = Graph::new();
        let (source, window) = (graph.add(SimulatedHeart::new()), graph.add(Window::new()));
        graph.connect(source.output, window.input).unwrap();
        if is_recording {
            let record = graph.add(collector::<Image>().0);
            graph.connect(source.output, record.input).unwrap();
        }
        assert_eq!(graph.check().unwrap().to_dot().matches("latest only").count(), usize::from(is_recording));
    }
}

#[test]
fn wiring_faults_are_named() {
    let mut graph = Graph::new();
    let (source, blur) = (graph.add(numbered_images(1)), graph.add(Gaussian::new(1.0)));
    assert_mentions(Graph::new().connect(source.output, blur.input), &["another graph"]);
    graph.connect(source.output, blur.input).unwrap();
    assert_mentions(
        graph.connect(source.output, blur.input),
        &["`gaussian.input` is fed by `generate.output`"],
    );
    assert_mentions(graph.run(), &["no sink"]);

    let mut graph = Graph::new();
    graph.add(collector::<u64>().0);
    assert_mentions(graph.run(), &["`for-each.input` is not connected"]);

    let registry = Registry::default();
    let vectors = Pipeline::new(numbered_images(1)).step(&registry, "gradient").unwrap();
    assert_mentions(
        vectors.step(&registry, "gaussian"),
        &["`gaussian.input` needs Image", "`gradient.output` sends VectorField"],
    );
}

fn running_sum(is_delayed: bool) -> Result<Stream<Image>> {
    let mut graph = Graph::new();
    let (source, add) = (graph.add(numbered_images(5)), graph.add(Add));
    // A CPU node in the loop, which must share the loop's thread.
    let copy = graph.add(Map::new(|frame: Frame<Image>| Ok(row(&pixels::<u8>(&frame)))));
    graph.connect(source.output, add.lead)?;
    graph.connect(add.output, copy.input)?;
    let back = graph.connect(copy.output, add.other)?;
    if is_delayed {
        back.delayed();
    }
    graph.stream(add.output)
}

#[test]
fn feedback_needs_a_delay() {
    assert_mentions(running_sum(false), &["`add`, `map` form a cycle", "delayed"]);
    let sums: Vec<u8> = drain(running_sum(true).unwrap()).iter().map(|image| pixels(image)[0]).collect();
    assert_eq!(sums, [0, 1, 3, 6, 10]);
}

#[test]
fn a_subgraph_is_a_node() {
    let mirrored_sum = || {
        Subgraph::new(|graph: &mut Graph| {
            let (relay, flip, add) =
                (graph.add(Relay::<Image>::default()), graph.add(Flip::x()), graph.add(Add));
            graph.connect(relay.output, flip.input)?;
            graph.connect(relay.output, add.lead)?;
            graph.connect(flip.output, add.other)?;
            Ok(FilterPorts { input: relay.input, output: add.output })
        })
    };
    assert_eq!(
        pixels::<u8>(&apply(mirrored_sum().then(mirrored_sum()), row(&[1u8, 2, 5])).unwrap()),
        [12, 8, 12]
    );
    let broken =
        Subgraph::new(|_: &mut Graph| -> Result<FilterPorts<Image>> { Err(Error::other("no model")) });
    assert_mentions(apply(broken, row(&[1u8])), &["no model"]);
}

#[test]
fn fan_out_shares_pixels_and_metadata() {
    let mut metadata = Metadata::default();
    metadata.insert("Probe", "L14");
    let mut graph = Graph::new();
    let frames = Generate::frames(move |_| Ok(Some(Frame::new(row(&[1u8])).with_metadata(metadata.clone()))))
        .length(1);
    let source = graph.add(frames.then(Flip::x()));
    let seen = [(); 2].map(|()| {
        let (keep, kept) = collector::<Image>();
        let keep = graph.add(keep);
        graph.connect(source.output, keep.input).unwrap();
        kept
    });
    graph.run().unwrap();
    let [a, b] = seen.map(|kept| kept.lock().unwrap()[0].clone());
    assert_eq!(a.read::<u8>().unwrap().as_ptr(), b.read::<u8>().unwrap().as_ptr());
    assert_eq!(a.metadata().get("Probe"), Some("L14"));
}

#[test]
fn a_frame_that_no_kernel_can_bind_is_refused_before_the_run() {
    let limits = interop::wgpu::Limits { max_storage_buffer_binding_size: 30_000, ..Default::default() };
    let mut graph = Graph::new();
    graph.add(SimulatedHeart::new().then(Crop::new(0, 0, 9, 9)).then(sink::<Image>(drop)));
    graph.set_gpu(gpu_with(limits));
    assert_mentions(graph.check(), &["`crop`", "108000"]);
}

#[test]
fn a_node_gets_the_name_that_is_asked_for_and_a_seek_stays_within_the_limit() {
    let mut graph = Graph::new();
    let (frames, flip) = (graph.add(numbered_images(100).limit(10)), graph.add_named("flip", Flip::x()));
    graph.connect(frames.output, flip.input).unwrap();
    graph.set_paused(true);
    let stream = graph.stream(flip.output).unwrap();
    assert!(stream.handle().report().node("flip").is_some());
    assert_mentions(stream.handle().seek(50), &["no frame 50", "has 10"]);
}

#[test]
fn any_ports_chain_by_their_first_input_and_first_output() {
    let source = Generate::new(|_| Ok(Some(row(&[1u8, 2, 6])))).length(1);
    let tables = drain(source.then(Add).then(Statistics::default()).stream().unwrap());
    assert_eq!(tables[0].number(0, "mean"), Some(3.0));
    assert_eq!(apply(Statistics::default(), row(&[2u8, 8])).unwrap().number(0, "mean"), Some(5.0));
}

#[test]
fn a_checked_graph_can_be_mended_checked_again_and_run() {
    let mut graph = Graph::new();
    let (keep, kept) = collector::<Image>();
    let chain = graph.add(SimulatedHeart::new().limit(2).then(Gaussian::new(1e9)).then(keep));
    assert_mentions(graph.check(), &["`gaussian`", "`sigma`"]);
    graph.set(chain, "sigma", 1.5).unwrap();
    assert_eq!(graph.check().unwrap().to_mermaid(), graph.check().unwrap().to_mermaid());
    graph.run().unwrap();
    let unchecked = drain(SimulatedHeart::new().limit(2).then(Gaussian::new(1.5)).stream().unwrap());
    let all_pixels = |images: &[Image]| images.iter().map(pixels::<u8>).collect::<Vec<_>>();
    assert!(unchecked.len() == 2 && all_pixels(&values(&kept)) == all_pixels(&unchecked));
}

#[test]
fn a_check_writes_no_file_and_leaves_state_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let written = [true, false].map(|is_checked| {
        let (path, mut graph) = (folder.path().join(format!("{is_checked}.npy")), Graph::new());
        graph.add(
            SimulatedHeart::new()
                .limit(3)
                .then(Persistence::default())
                .then(FileWriter::create(&path).unwrap()),
        );
        if is_checked {
            graph.check().unwrap();
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
        graph.run().unwrap();
        read_npy::<u8>(&path)
    });
    assert!(written[0].0 == [3, 300, 360] && written[0] == written[1]);
}

#[test]
fn a_check_that_failed_fails_again() {
    let mut unplannable = Graph::new();
    unplannable.add(
        SimulatedHeart::new()
            .then(Colormap::default())
            .then(Colormap::default())
            .then(sink(|_: Frame<Image>| ())),
    );
    let mut unbuilt = Graph::new();
    unbuilt.add(Subgraph::new(|_: &mut Graph| Err::<SinkPorts<Image>, _>(Error::other("no probe"))));
    for graph in [unplannable, unbuilt] {
        let first = graph.check().unwrap_err().to_string();
        assert_eq!(graph.run().unwrap_err().to_string(), first);
    }
}

#[derive(Clone)]
struct Stiffness(Image);

image_kind!(Stiffness);

ports! {
    // It is public while its kind is not, which must not keep it from chaining.
    #[allow(private_interfaces)]
    pub struct StiffenPorts {
        output: Output<Stiffness>,
        input: Input<AnyImage>,
    }
}

struct Stiffen;

impl Process for Stiffen {
    type Ports = StiffenPorts;

    fn plan(&mut self, plan: &mut Plan, ports: StiffenPorts) -> Result<()> {
        let kernel = Kernel::pixel("fn pixel(v: v_float) -> output_float { return v * 3; }");
        plan.compute(ports.output, plan.spec(ports.input)?, kernel.bind("v", ports.input))
    }
}

#[test]
fn a_users_kind_can_be_an_image_underneath() {
    let (keep, kept) = collector::<Stiffness>();
    let source = Generate::new(|_| Ok(Some(Stiffness(row(&[1u8, 5]))))).length(1);
    let report = source.then(Stiffen).then(Stiffen).then(keep).run().unwrap();
    assert_eq!((pixels::<u8>(&values(&kept)[0]), report.dispatches), (vec![9, 45], 1));
}
