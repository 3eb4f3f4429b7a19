//! Finds the way from a pipeline's output to a kind of data that a sink or a viewer takes.

use std::any::TypeId;

use super::Pipeline;
use super::conversions::KindSteps;
use super::recipe::{AsTyped, Part};
use super::saving::output_name;
use crate::frame::{KindId, Payload};
use crate::graph::PortId;
use crate::{Error, ForEach, Frame, Graph, Image, Kind, Measurements, Result};

/// An output, the steps that convert it, and the place of the resulting kind among those that were wanted.
pub(super) struct Route {
    from: PortId,
    steps: Vec<String>,
    wanted: usize,
}

/// Stands for any kind of data, at the input of a sink that does not look at it.
#[derive(Clone)]
struct Anything;

impl Kind for Anything {
    fn from_payload(_: &Payload) -> Option<Self> {
        Some(Self)
    }

    fn also_accepts(_: TypeId) -> bool {
        true
    }
}

impl Pipeline {
    fn steps_of(&self, kind: &KindId) -> Option<&KindSteps> {
        self.registry.kinds().iter().find(|known| known.kind.accepts(kind) && kind.accepts(&known.kind))
    }

    /// Finds the first output that one of the `wanted` kinds takes, as it is or after its registered steps.
    ///
    /// A node's first output stands for the node, so its others are tried too. Raw ultrasound data is written as
    /// it is, so a kind of image is converted only to a table, and only if it is the output itself.
    pub(super) fn route(&self, wanted: &[KindId]) -> Option<Route> {
        self.route_by(wanted, KindId::accepts).or_else(|| self.route_by(wanted, KindId::admits))
    }

    fn route_by(&self, wanted: &[KindId], takes: fn(&KindId, &KindId) -> bool) -> Option<Route> {
        let taking = |kind: KindId| wanted.iter().position(|input| takes(input, &kind));
        let route_from = |from: PortId| {
            let kind = self.kind(from);
            let conversions = self.steps_of(&kind).into_iter().flat_map(|steps| {
                [(KindId::of::<Image>(), &steps.to_picture), (KindId::of::<Measurements>(), &steps.to_table)]
            });
            let is_allowed = |to: &KindId| !kind.is_image() || (!to.is_image() && self.output == Some(from));
            let mut converted = conversions.filter(|(to, steps)| !steps.is_empty() && is_allowed(to));
            let direct = taking(kind).map(|wanted| Route { from, steps: Vec::new(), wanted });
            direct.or_else(|| {
                converted.find_map(|(kind, steps)| {
                    Some(Route { from, steps: steps.clone(), wanted: taking(kind)? })
                })
            })
        };
        match self.output? {
            first if first.index == 0 => self.outputs(first.node).find_map(route_from),
            chosen => route_from(chosen),
        }
    }

    /// Makes the output one that a `wanted` kind takes, if there is a route, and gives that kind's place.
    pub(super) fn turn_to(&mut self, wanted: &[KindId]) -> Result<Option<usize>> {
        let Some(route) = self.route(wanted) else { return Ok(None) };
        self.output = Some(self.converted(route.from, &route.steps)?);
        Ok(Some(route.wanted))
    }

    /// Appends the `steps` to an output, and gives theirs. A step that is there already, perhaps tuned, is used again.
    fn converted(&mut self, from: PortId, steps: &[String]) -> Result<PortId> {
        let (before, registry) = (self.output, self.registry.clone());
        let last = steps.iter().try_fold(from, |from, step| {
            let (feed, inputs) = (output_name(&self.nodes, from), registry.inputs(step));
            let is_same = |part: &Part| {
                part.get("type").is_some_and(|kind| kind.text() == *step)
                    && inputs
                        .iter()
                        .filter_map(|input| part.get(input.name))
                        .any(|given| given.text() == feed)
            };
            if let Some(made) = self.nodes.iter().find(|made| made.part.as_ref().is_some_and(is_same)) {
                return Ok(PortId { node: made.node, index: 0 });
            }
            self.output = Some(from);
            self.add_step(None, &Part::of_step(&registry, step)?, &AsTyped)
                .map_err(|(_, error): (_, Error)| error)?;
            self.output()
        });
        self.output = before;
        last
    }

    /// Gives an output that a viewer can show in place of `port`: itself, its picture or its table.
    #[cfg(feature = "window")]
    pub(super) fn showable(&mut self, port: PortId) -> Result<PortId> {
        let kind = self.kind(port);
        if crate::display::can_show(&kind) {
            return Ok(port);
        }
        let ways = self.steps_of(&kind).into_iter().flat_map(|steps| [&steps.to_picture, &steps.to_table]);
        let steps = ways.into_iter().find(|steps| !steps.is_empty()).cloned().ok_or_else(|| {
            Error::wiring(format!(
                "`{}` sends {}, which cannot be shown; add a step that makes an image or a table of it, or call `Registry::register_kind`",
                output_name(&self.nodes, port),
                kind.name()
            ))
        })?;
        self.converted(port, &steps)
    }

    /// If the output is raw data with registered steps to a picture, as channel data is, appends those.
    #[cfg(all(feature = "cli", feature = "window"))]
    pub(crate) fn developed(mut self) -> Result<Self> {
        let (output, kind) = self.output().map(|output| (output, self.kind(output)))?;
        let steps = self.steps_of(&kind).filter(|_| kind.is_image()).map(|steps| steps.to_picture.clone());
        let mut steps = steps.unwrap_or_default();
        steps.extend(self.fans.contains(&output.node).then(|| "scan-convert".into()));
        self.output = Some(self.converted(output, &steps)?);
        Ok(self)
    }

    /// Whether the output is a table, or has no other way to be seen.
    #[cfg(feature = "cli")]
    pub(crate) fn is_tabular(&self) -> bool {
        let is_only_listed = |steps: &KindSteps| steps.to_picture.is_empty() && !steps.to_table.is_empty();
        self.output
            .map(|output| self.kind(output))
            .is_some_and(|kind| kind.is::<Measurements>() || self.steps_of(&kind).is_some_and(is_only_listed))
    }

    /// Ends it in a sink that brings the output to the host and drops it, whatever its kind.
    pub fn discard(self) -> Result<Graph> {
        self.end(ForEach::new(|_: Frame<Anything>| Ok(())))
    }
}
