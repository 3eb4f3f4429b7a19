use cineflow::*;
use proptest::prelude::*;

use crate::support::*;

fn run_steps(image: &Image, steps: &[&str], fuse: bool) -> (Vec<u8>, Report) {
    let (registry, image, (keep, kept)) = (Registry::default(), image.clone(), collector::<ImageOrLabels>());
    let start = Pipeline::new(Generate::new(move |_| Ok(Some(image.clone()))).length(1));
    let mut graph =
        steps.iter().fold(start, |pipeline, step| pipeline.step(&registry, step).unwrap()).end(keep).unwrap();
    graph.set_fusion(fuse);
    let report = graph.run().unwrap();
    (values(&kept)[0].array().read_bytes().unwrap().to_vec(), report)
}

const STEPS: &[&[&str]] = &[
    &["cast:to=f32"],
    &["cast:to=f16"],
    &["cast:to=i8"],
    &["cast:to=u16"],
    &["cast:to=f64", "cast:to=i32"],
    &["expr:v * 1.37 - 20.3"],
    &["expr:v / 3.1 + x,to=f32"],
    &["expr:v + 1e7,to=f32", "expr:v - 1e7"],
    &["clip:min=20.5,max=200"],
    &["flip:axis=x"],
    &["flip:axis=y"],
    &["gaussian:sigma=0.9"],
    &["gaussian:sigma=2"],
    &["threshold:min=60", "flip", "cast:to=u8", "expr:v * 90"],
    &["colormap:name=turbo,min=0,max=255", "expr:v.x + v.z / 2,channels=1"],
];

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn fused_and_unfused_chains_agree_to_the_bit(chain in prop::collection::vec(prop::sample::select(STEPS), 2..6), width in prop::sample::select(&[12usize, 13][..]), seed: u64) {
        let (image, steps) = (noise_image(width, 7, seed), chain.concat());
        let ((fused, few), (unfused, many)) = (run_steps(&image, &steps, true), run_steps(&image, &steps, false));
        prop_assert_eq!(fused, unfused);
        // A cast to the type that the image has already is no work.
        let least = steps.iter().filter(|step| !step.starts_with("cast")).count();
        prop_assert!(few.dispatches <= many.dispatches && many.dispatches >= least as u64);
    }
}

#[test]
fn the_benchmark_chains_fuse() {
    let chain =
        ["cast:to=f32", "gaussian:sigma=1.5,size=7", "clip:min=20,max=200", "threshold:min=100", "colormap"];
    assert_eq!(run_steps(&noise_image(64, 8, 1), &chain, true).1.dispatches, 1);
    // Ragged rows are copied into whole quads before the blur, and back after it.
    assert_eq!(run_steps(&noise_image(63, 8, 1), &chain, true).1.dispatches, 3);
    let (flipped, report) = run_steps(&row(&[1u8, 2, 3]), &["flip:axis=x"; 9], true);
    assert_eq!((flipped, report.dispatches, report.submissions), (vec![3, 2, 1], 1, 1));
}

#[test]
fn a_group_splits_at_the_binding_limit() {
    let mut graph = Graph::new();
    graph.set_gpu(modest_gpu());
    let source = graph.add(Generate::new(|_| Ok(Some(row(&[1u8, 2])))).length(1));
    // Each term is also read by a sink, and so is stored. The sum then reads 13 buffers where 7 are allowed.
    let terms: Vec<_> = (0..12).map(|_| graph.add(Expr::new("v"))).collect();
    let mut sum = source.output;
    terms.iter().for_each(|term| _ = graph.connect(source.output, term.input).unwrap());
    for term in terms {
        let (add, end) = (graph.add(Add), graph.add(sink(|_: Frame<Image>| ())));
        graph.connect(term.output, end.input).unwrap();
        graph.connect(sum, add.lead).unwrap();
        graph.connect(term.output, add.other).unwrap();
        sum = add.output;
    }
    let stream = graph.stream(sum).unwrap();
    let handle = stream.handle();
    assert_eq!(pixels::<u8>(&drain(stream)[0]), [13, 26]);
    assert!((12 + 2..12 + 12).contains(&handle.report().dispatches), "{}", handle.report().dispatches);
}

#[test]
fn a_diamond_is_one_submission_and_the_diagram_shows_its_group() {
    let build = || {
        let mut graph = Graph::new();
        let source = graph.add(SimulatedHeart::new().limit(2));
        let (left, right, add) =
            (graph.add_named("a \"name\"]", Flip::x()), graph.add(Expr::new("v / 2")), graph.add(Add));
        let end = graph.add(sink(|_: Frame<Image>| ()));
        graph.connect(source.output, left.input).unwrap();
        graph.connect(source.output, right.input).unwrap();
        graph.connect(left.output, add.lead).unwrap();
        graph.connect(right.output, add.other).unwrap();
        graph.connect(add.output, end.input).unwrap();
        graph
    };
    let report = build().run().unwrap();
    assert_eq!((report.submissions, report.dispatches), (2, 2));
    assert!(report.node("add").unwrap().gpu_time_per_frame.is_some());
    let diagram = build().check().unwrap();
    assert!(
        diagram.to_mermaid().contains("[fused]\nn1[\"a #34;name#34;#93;\"]\nn2[\"expr\"]\nn3[\"add\"]\nend"),
        "{}",
        diagram.to_mermaid()
    );
    assert!(diagram.to_dot().contains("n3 -> n4 [label=\"360x300 u8\"]"));
}
