//! What `cineflow nodes` says of a registry.

use std::collections::BTreeSet;

use super::Registry;
use super::endpoint::{Endpoint, Endpoints};
use crate::Result;
use crate::graph::{NodeInfo, PortInfo};
use crate::io::Format;

fn signature(inputs: &[PortInfo], outputs: &[PortInfo]) -> String {
    let port = |port: &PortInfo| {
        format!("{}{}: {}", port.name, if port.is_optional { "?" } else { "" }, port.kind.name())
    };
    let ports = |ports: &[PortInfo]| ports.iter().map(port).collect::<Vec<_>>().join(", ");
    format!("{} -> {}", ports(inputs), ports(outputs)).trim().into()
}

/// `heading` is the name and the line of help.
fn page(heading: String, signatures: &[String], info: Option<&NodeInfo>) -> String {
    let mut paragraphs = vec![heading];
    paragraphs.extend(info.map(|info| info.details().to_string()).filter(|details| !details.is_empty()));
    paragraphs.push(format!("  {}", signatures.join("\n  ")));
    paragraphs.extend(info.iter().flat_map(|info| info.parameters()).map(|parameter| {
        let (name, help) = (parameter.name(), parameter.help());
        format!(
            "  {name} (default: {})\n      {help}\n      Takes {}",
            parameter.initial(),
            parameter.expected()
        )
    }));
    paragraphs.extend(info.and_then(NodeInfo::example).map(|steps| format!("Example: {steps}")));
    paragraphs.join("\n\n") + "\n"
}

fn pages_of<Options: Default>(endpoints: &Endpoints<Options>, name: &str) -> Vec<String> {
    let page_of = |one: &Endpoint<Options>| {
        let signatures = [signature(&one.inputs, &one.outputs)];
        page(format!("{}: {}", one.name, one.help), &signatures, one.describe().as_ref())
    };
    endpoints.named(name.trim_end_matches(':')).map(page_of).collect()
}

fn line(name: &str, text: &str) -> String {
    format!("  {name:22} {text}").trim_end().to_string() + "\n"
}

fn lines_of<Options>(endpoints: &Endpoints<Options>) -> String {
    let is_latest = |one: &&Endpoint<Options>| {
        endpoints.named(&one.name).next().is_some_and(|latest| std::ptr::eq(latest, *one))
    };
    endpoints.iter().filter(is_latest).map(|one| line(&one.as_typed(), &one.help)).collect()
}

impl Registry {
    /// A node's ports, such as `input: Image -> output: Labels`, for each kind of input that it has.
    pub fn signatures(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.variants(name)?.iter().map(|variant| signature(&variant.inputs, &variant.outputs)).collect())
    }

    /// The help of a step, a source or a sink: what it does, its ports, its parameters and an example.
    pub fn help(&self, name: &str) -> Result<String> {
        let mut pages = [pages_of(self.sources(), name), pages_of(self.sinks(), name)].concat();
        match self.variants(name) {
            Ok(variants) => {
                let info = &variants[0].info;
                let heading = format!("{}: {}", info.name(), info.help());
                pages.insert(0, page(heading, &self.signatures(name)?, Some(info)));
            }
            Err(error) if pages.is_empty() => return Err(error),
            Err(_) => {}
        }
        Ok(pages.join("\n"))
    }

    /// Lists all that it has, under headings: the steps by theme, then sources, sinks, formats and kinds.
    pub fn overview(&self) -> String {
        let nodes: Vec<_> = self.nodes().collect();
        let themes = nodes.chunk_by(|a, b| a.0 == b.0).map(|nodes| {
            (nodes[0].0, nodes.iter().map(|(_, node)| line(node.name(), node.help())).collect::<String>())
        });
        let others = [
            ("Sources, as INPUT", lines_of(self.sources())),
            ("Sinks, after -o", lines_of(self.sinks())),
            ("Formats", self.format_lines()),
            ("Kinds of data", self.kind_lines()),
        ];
        themes
            .chain(others)
            .map(|(heading, lines)| format!("{heading}\n{lines}"))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn format_lines(&self) -> String {
        let mut seen = BTreeSet::new();
        let names = self.formats().iter().map(Format::name).filter(|name| seen.insert(*name));
        let line_of = |name: &str| {
            let endings = |verb: &str, does: fn(&Format) -> bool| {
                let formats = self.formats().iter().filter(|format| format.name() == name && does(format));
                let endings: String =
                    formats.flat_map(Format::extensions).map(|one| format!(" .{one}")).collect();
                (!endings.is_empty()).then(|| format!("{verb}{endings}"))
            };
            let uses = [endings("reads", Format::is_read), endings("writes", Format::is_written)];
            line(name, &uses.into_iter().flatten().collect::<Vec<_>>().join("; "))
        };
        names.map(line_of).collect()
    }

    fn kind_lines(&self) -> String {
        let way = |what: &str, steps: &[String]| {
            (!steps.is_empty()).then(|| format!("a {what} by `{}`", steps.join(" ")))
        };
        let lines = self.kinds().iter().map(|known| {
            let ways = [way("picture", &known.to_picture), way("table", &known.to_table)];
            line(&known.kind.name(), &ways.into_iter().flatten().collect::<Vec<_>>().join("; "))
        });
        lines.collect()
    }
}
