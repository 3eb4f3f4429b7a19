//! Adds a described node to a pipeline, and finds what feeds its inputs.

use std::time::Duration;

use super::Pipeline;
use super::recipe::{AtLine, INPUT, PATH, Part, Reader, SOURCE, Setting};
use super::saving::{Made, output_name};
use super::step::normalized;
use crate::frame::KindId;
use crate::graph::{NodeId, ParameterKind, PortId, PortInfo};
use crate::{BeamData, ChannelData, Connection, Error, Image, Labels, Mesh, Result, Tensor, VectorField};

/// Another name for the first source.
const FIRST_SOURCE: &str = "input";

/// Says how to get from one kind to the other, if a step does that.
fn mend(sent: &KindId, needed: &KindId) -> &'static str {
    match () {
        () if sent.is::<ChannelData>() && needed.is::<BeamData>() => " (put `beamform` before it)",
        () if sent.is::<ChannelData>() => " (put `demodulate beamform envelope` before it)",
        () if needed.is::<ChannelData>() => {
            " (put it before `beamform`, on channel data from UFF, zea, MUST or a .npy file with its .json)"
        }
        () if sent.is::<BeamData>() => " (put `envelope` or `doppler` before it)",
        () if needed.is::<BeamData>() => {
            " (put it right after `beamform` or `wall-filter`, or add `input=beamform`)"
        }
        () if sent.is::<Image>() && needed.is::<Labels>() => {
            " (put `threshold`, `otsu` or `as-labels` before it)"
        }
        () if sent.is::<Image>() && needed.is::<VectorField>() => {
            " (put `block-matching` or `gradient` before it)"
        }
        () if sent.is::<VectorField>() => " (put `magnitude` or `vector-color` before it)",
        () if sent.is::<Tensor>() && needed.is_image() => {
            " (put `cast` before it, to take the tensor as an image)"
        }
        () if sent.is::<Mesh>() => {
            " (write a mesh to .stl or .ply, or take the volume from before `surface`)"
        }
        () if sent.is_image() && needed.is::<Mesh>() => " (put `surface` before it)",
        () => "",
    }
}

/// The key that says how an input's frames are matched with those of the node's other inputs.
pub(super) fn join_key(input: &PortInfo) -> String {
    format!("{}-join", input.name)
}

fn set_join(connection: Connection, setting: &Setting) -> Result<(), AtLine> {
    let text = setting.text().to_lowercase();
    let seconds = |number: &str| Duration::try_from_secs_f64(number.parse().ok()?).ok();
    match text.split([' ', ':']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["span"] => _ = connection.span(),
        ["hold"] => _ = connection.hold(),
        ["nearest", number] if let Some(tolerance) = seconds(number) => _ = connection.nearest(tolerance),
        _ => return Err(setting.refuse("span, hold or nearest:SECONDS")),
    }
    Ok(())
}

impl Pipeline {
    /// Adds a registered node. `part` has its `type`, its parameters and any inputs that the user chose.
    pub(super) fn add_step(
        &mut self,
        name: Option<&str>,
        part: &Part,
        reader: &dyn Reader,
    ) -> Result<(), AtLine> {
        let at = |line: usize| move |error: Error| (line, error);
        let kind = reader.resolve(part.get("type").ok_or_else(|| {
            (part.line, Error::syntax("the node has no `type`; add one that `cineflow nodes` lists"))
        })?)?;
        let chosen =
            part.get(INPUT).and_then(|input| self.named(&reader.resolve(input).ok()?.text(), None).ok());
        let offered: Vec<KindId> =
            chosen.into_iter().chain(self.offered()).map(|output| self.kind(output)).collect();
        let node = self.registry.add(&mut self.graph, &kind.text(), &offered).map_err(at(kind.line))?;
        name.into_iter().for_each(|name| self.graph.rename(node, name));
        let (ports, type_name) = (self.graph.ports(node), self.graph.info(node).name());
        if ports.inputs.is_empty() || ports.outputs.is_empty() {
            let problem = format!(
                "`{type_name}` cannot be a step; a step needs an input and an output, and a sink needs `Registry::register_sink`"
            );
            return Err((kind.line, Error::wiring(problem)));
        }
        let mut kept = Part::at(part.line).set("type", type_name).clone();
        let settings: Vec<_> =
            part.settings.iter().filter(|setting| setting.key != "type").cloned().collect();
        self.configure(node, &settings, reader, &[], &mut kept)?;
        self.wire(node, &mut kept)?;
        self.remember(node, Some(kept), false);
        Ok(())
    }

    /// Connects a new node as its settings in `kept` say, and notes there what feeds each input.
    pub(super) fn wire(&mut self, node: NodeId, kept: &mut Part) -> Result<(), AtLine> {
        let inputs = self.graph.ports(node).inputs.clone();
        let chosen = |input: &PortInfo| {
            let named = |feed: &Setting| {
                self.named(&feed.text(), Some(&input.kind)).map_err(|error| (feed.line, error))
            };
            kept.get(input.name).map(named).transpose()
        };
        let feeds: Vec<_> = inputs.iter().map(chosen).collect::<Result<_, _>>()?;
        let open = inputs.iter().zip(&feeds).filter(|(input, feed)| feed.is_none() && !input.is_optional);
        let open = Vec::from_iter(open.map(|(input, _)| format!("`{}=`", input.name)));
        // Neither the order nor the kinds of a model's inputs say what they are for.
        let step = self.graph.info(node).name();
        if open.len() > 1
            && inputs.len() > self.registry.inputs(step).len().max(1)
            && self.registry.variants(step).is_ok()
        {
            let problem = format!(
                "`{}` has several inputs; name the step that feeds each, with {}",
                self.graph.name(node),
                open.join(" and ")
            );
            return Err((kept.line, Error::wiring(problem)));
        }
        let feeds = self.join(node, feeds).map_err(|error| (kept.line, error))?;
        for (index, (input, feed)) in inputs.iter().zip(feeds).enumerate() {
            feed.into_iter().for_each(|feed| _ = kept.set(input.name, output_name(&self.nodes, feed)));
            let Some(setting) = kept.get(&join_key(input)) else { continue };
            let connection = self.graph.connection_into(PortId { node, index }).ok_or_else(|| {
                let problem = format!(
                    "nothing feeds `{}`; name an output for it, or remove `{}`",
                    input.name, setting.key
                );
                (setting.line, Error::wiring(problem))
            })?;
            set_join(connection, setting)?;
        }
        Ok(())
    }

    /// Notes a new node, whose first output becomes the pipeline's. With `is_file`, its key `path` names a file.
    pub(super) fn remember(&mut self, node: NodeId, part: Option<Part>, is_file: bool) {
        let files =
            self.graph.info(node).parameters().iter().filter(|known| known.kind() == ParameterKind::Path);
        let paths = files.map(|known| known.name()).chain(is_file.then_some(PATH));
        let outputs: Vec<_> = self.graph.ports(node).outputs.iter().map(|output| output.name).collect();
        if !outputs.is_empty() {
            self.output = Some(PortId { node, index: 0 });
        }
        let (name, paths) = (self.graph.name(node).into(), paths.map(String::from).collect());
        self.nodes.push(Made { node, name, part, paths, outputs });
        if self.graph.info(node).sums_up {
            self.buffer_summed_links();
        }
    }

    /// Connects a new node. `feeds` has the outputs that the user chose for its inputs, and comes back with all.
    pub(super) fn join(
        &mut self,
        node: NodeId,
        mut feeds: Vec<Option<PortId>>,
    ) -> Result<Vec<Option<PortId>>> {
        let (inputs, last) = (self.graph.ports(node).inputs.clone(), self.output()?);
        let open: Vec<usize> = (0..feeds.len())
            .filter(|&input| {
                feeds[input].is_none() && !(inputs[input].is_optional && feeds.iter().any(Option::is_some))
            })
            .collect();
        if let (Some(&first), false) =
            (open.first(), feeds.iter().flatten().any(|feed| feed.node == last.node))
        {
            let pairs = self.offered().flat_map(|output| open.iter().map(move |&input| (output, input)));
            let mut fitting = pairs.filter(|&(output, input)| inputs[input].kind.accepts(&self.kind(output)));
            // If none fits, connecting says why.
            let (output, input) = fitting.next().unwrap_or((last, first));
            feeds[input] = Some(output);
        }
        for (index, input) in inputs.iter().enumerate() {
            if feeds[index].is_none() && !input.is_optional {
                let all = self.unjoined_nodes().flat_map(|node| self.outputs(node));
                let fitting = all.filter(|&output| {
                    input.kind.accepts(&self.kind(output)) && !self.is_beside_labels(output)
                });
                feeds[index] =
                    Some(fitting.min_by_key(|output| feeds.contains(&Some(*output))).ok_or_else(|| {
                        let (name, kind) = (self.graph.name(node), input.kind.name());
                        Error::wiring(format!(
                            "`{name}.{}` needs {kind}; put a step that sends them before it",
                            input.name
                        ))
                    })?);
            }
            if let Some(feed) = feeds[index] {
                let mend = mend(&self.kind(feed), &input.kind);
                self.graph.connect_ids(feed, PortId { node, index }).map_err(|mut error| {
                    if let Error::PortMismatch { needed, .. } = &mut error {
                        *needed += mend;
                    }
                    error
                })?;
            }
        }
        Ok(feeds)
    }

    /// The nodes, latest first, without those whose pieces a later one has joined.
    fn unjoined_nodes(&self) -> impl Iterator<Item = NodeId> {
        let mut is_between = false;
        self.nodes.iter().rev().map(|made| made.node).filter(move |node| {
            let (info, was_between) = (self.graph.info(*node), is_between);
            is_between = (is_between || info.joins_pieces) && !info.cuts_pieces;
            !was_between || info.joins_pieces
        })
    }

    /// The output that `node` or `node.port` names; of a node's outputs, the first that `kind` takes.
    /// A second step of one name is `step-2`.
    pub(super) fn named(&self, name: &str, kind: Option<&KindId>) -> Result<PortId> {
        let name = normalized(name);
        let (step, port) = name.split_once('.').map_or((&*name, None), |(step, port)| (step, Some(port)));
        let made = self
            .nodes
            .iter()
            .find(|made| made.name == step)
            .or(self.nodes.first().filter(|_| [FIRST_SOURCE, SOURCE].contains(&step)));
        let made = made.ok_or_else(|| {
            Error::unknown(
                "earlier node",
                step,
                self.nodes.iter().map(|made| made.name.as_str()).chain([FIRST_SOURCE]),
            )
        })?;
        if made.outputs.is_empty() {
            return Err(Error::wiring(format!("`{step}` is a sink, so it sends nothing; name another node")));
        }
        let index = match port {
            Some(port) => {
                let outputs = &self.graph.ports(made.node).outputs;
                let found = outputs.iter().position(|output| output.is_named(port));
                found
                    .ok_or_else(|| Error::unknown("output", port, outputs.iter().flat_map(PortInfo::names)))?
            }
            None => self
                .outputs(made.node)
                .position(|output| kind.is_some_and(|kind| kind.accepts(&self.kind(output))))
                .unwrap_or(0),
        };
        Ok(PortId { node: made.node, index })
    }

    pub(super) fn output(&self) -> Result<PortId> {
        self.output
            .ok_or_else(|| Error::wiring("there is no source; start with a node of `type = \"source\"`"))
    }

    /// Whether it is an image that comes with labels, as a model's scores do. A step takes it only by name.
    fn is_beside_labels(&self, output: PortId) -> bool {
        self.kind(output).is::<Image>() && self.kind(PortId { index: 0, ..output }).is::<Labels>()
    }

    /// The pipeline's output, and then the others of that node.
    fn offered(&self) -> impl Iterator<Item = PortId> {
        let others = self.output.into_iter().flat_map(|output| self.outputs(output.node));
        self.output.into_iter().chain(others.filter(|other| !self.is_beside_labels(*other)))
    }

    /// The outputs that may stand for a node. Where its settings have chosen the first, no other may.
    pub(super) fn outputs(&self, node: NodeId) -> impl Iterator<Item = PortId> + use<> {
        let is_shaped = self.graph.info(node).parameters().iter().any(|known| known.is_shaping());
        (0..self.graph.ports(node).outputs.len())
            .filter(move |index| *index == 0 || !is_shaped)
            .map(move |index| PortId { node, index })
    }

    pub(super) fn kind(&self, output: PortId) -> KindId {
        self.graph.ports(output.node).outputs[output.index].kind
    }
}
