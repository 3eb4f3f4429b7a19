//! Ports that a node of a user's crate gets from its settings.

use cineflow::graph::PortList;
use cineflow::pipeline::SourceOptions;
use cineflow::*;

use crate::support::*;

/// Passes each input on to an output. `names` has the ports' names, with `;` between them.
#[derive(Default)]
struct Patchbay {
    names: String,
    routes: Vec<(Input<Image>, Output<Image>)>,
}

impl Process for Patchbay {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("patchbay", "Passes frames on.")
            .parameter(Parameter::new("names", "The ports.", |node: &mut Self| &mut node.names))
            .shaping(["names"])
    }

    fn adapt(&mut self, list: &mut PortList, ports: Self::Ports) -> Result<()> {
        let mut names = self.names.split_terminator(';');
        names.next().map_or(Ok(()), |first| list.alias_input(ports.input, first))?;
        self.routes = vec![(ports.input, ports.output)];
        for name in names {
            self.routes.push((list.add_input(name)?, list.add_output(&format!("{name} out"))?));
        }
        Ok(())
    }

    fn plan(&mut self, plan: &mut Plan, _: Self::Ports) -> Result<()> {
        self.routes.iter().try_for_each(|(input, output)| plan.send(*output, plan.image(*input)?))
    }
}

fn registry() -> Registry {
    Registry::default().register(Patchbay::default).clone()
}

fn first_pixels(pipeline: Pipeline) -> Vec<u8> {
    let (keep, kept) = collector::<Image>();
    pipeline.end(keep).unwrap().run().unwrap();
    pixels(&values(&kept)[0])
}

#[test]
fn added_ports_are_found_by_name_and_checked() {
    let mut graph = Graph::new();
    let [one, two] =
        [1u8, 2].map(|level| graph.add(Generate::new(move |_| Ok(Some(row(&[level])))).length(1)));
    let bay = graph.add(Patchbay { names: "left;onnx::Conv_0".into(), ..Patchbay::default() });
    assert_mentions(graph.input::<Image>(bay, "right"), &["patchbay", "`right`", "left", "onnx-conv-0"]);
    assert_mentions(graph.input::<Measurements>(bay, "left"), &["`patchbay.input` takes Image"]);
    assert_mentions(graph.output::<Labels>(bay, "onnx_conv_0_out"), &["sends Image, not Labels"]);
    graph.connect(one.output, graph.input::<Image>(bay, "left").unwrap()).unwrap();
    graph.connect(two.output, graph.input::<Image>(bay, "onnx-conv-0").unwrap()).unwrap();
    let second = graph.output::<Image>(bay, "onnx-conv-0-out").unwrap();
    assert_eq!(pixels::<u8>(&drain(graph.stream(second).unwrap())[0]), [2]);
}

#[test]
fn any_text_becomes_a_name_that_no_other_port_or_key_has() {
    let names = [
        ("input.1", "input-1"),
        ("input_1", "input-1-2"),
        ("/head/Out:0", "head-out-0"),
        ("names", "input-names"),
        ("type", "input-type"),
        ("input", "input-2"),
        ("input-join", "input-join-input"),
        ("417", "input-417"),
        ("\u{1b}é", "input-3"),
    ];
    let mut graph = Graph::new();
    let all = names.map(|(given, _)| given).join(";");
    let bay = graph.add(Patchbay { names: all, ..Patchbay::default() });
    let ports = names.map(|(_, name)| format!("{:?}", graph.input::<Image>(bay, name).unwrap()));
    assert_eq!(std::collections::HashSet::from(ports).len(), names.len());
}

#[test]
fn too_many_ports_are_refused_with_the_first_cause() {
    let mut graph = Graph::new();
    let names = (0..600).map(|number| format!("p{number};")).collect();
    let bay = graph.add(Patchbay { names, ..Patchbay::default() });
    assert_mentions(graph.input::<Image>(bay, "p599"), &["patchbay", "over 1024 ports"]);
    assert_mentions(graph.check(), &["over 1024 ports"]);
}

#[test]
fn steps_feed_added_ports_whatever_the_order_of_their_keys() {
    let (registry, start) =
        (registry(), || Pipeline::new(Generate::new(|_| Ok(Some(row(&[5u8])))).length(1)));
    let with = |step: &str| start().step(&registry, "invert")?.step(&registry, step);
    let step = "patchbay:b=input,a=invert,a-join=hold,names=a;b";
    assert_eq!(
        first_pixels(with(&step.replace(",a-join=hold", "")).unwrap().select("patchbay.b_out").unwrap()),
        [5]
    );
    assert_eq!(first_pixels(with("patchbay:a;b,b=input").unwrap()), [250]);
    assert!(with(step).is_ok());
    assert_mentions(with("patchbay:a;b,c=input"), &["parameter", "`c`", "input, a, b"]);
    assert_mentions(with("patchbay:a;b,a=input,input=invert"), &["`input` twice"]);
}

#[test]
fn a_file_orders_its_nodes_by_added_ports_and_saves_them() {
    let (folder, registry) = (tempfile::tempdir().unwrap(), registry());
    write_mhd(&folder.path().join("in.mhd"), 2, 1, &[5, 9], "");
    let text = r#"
        version = 1
        output = "bay.side-1-out"
        nodes.source = { type = "source", path = "in.mhd" }
        nodes.bay = { type = "patchbay", names = "main;Side.1", main = "source", side-1 = "later" }
        nodes.later = { type = "invert", input = "source" }
    "#;
    let build = |file: PipelineFile| file.build(&registry, &SourceOptions::default()).unwrap();
    let (pipeline, saved) =
        (build(PipelineFile::from_text(folder.path().join("a.toml"), text)), folder.path().join("b.toml"));
    pipeline.save(&saved).unwrap();
    assert_eq!(first_pixels(pipeline), [250, 246]);
    assert_eq!(first_pixels(build(PipelineFile::open(&saved).unwrap())), [250, 246]);
}
