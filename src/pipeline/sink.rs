//! Adds the sink that an output's text names to a pipeline, and finds the output that suits it.

use std::path::Path;

use super::Pipeline;
use super::endpoint::{Opened, with_address};
use super::recipe::{AsTyped, AtLine, INPUT, Part, Reader, SINK};
use super::saving::output_name;
use crate::frame::KindId;
use crate::graph::PortInfo;
use crate::io::{Format, OutputOptions, one_of};
use crate::{Error, Measurements, Mesh, Result};

/// The key that compresses a file.
const COMPRESS: &str = "compress";

impl Pipeline {
    /// Sends the pipeline's output to `output`. `part` has the sink's keys in a pipeline file, but for
    /// those that name it.
    pub(super) fn add_sink(
        &mut self,
        name: Option<&str>,
        output: &Path,
        options: &OutputOptions,
        part: &Part,
        reader: &dyn Reader,
    ) -> Result<(), AtLine> {
        let (line, is_file) = (part.line, !self.registry.sinks().claims(output));
        let mut options = options.clone();
        if let Some(setting) = part.get(COMPRESS).filter(|_| is_file)
            && reader.resolve(setting)?.parsed()?
        {
            self.check_compresses(output, "`compress`").map_err(|error| (setting.line, error))?;
            options = options.compressed();
        }
        let before = self.output;
        if let Some(input) = part.get(INPUT) {
            let chosen = self.named(&reader.resolve(input)?.text(), None);
            self.output = Some(chosen.map_err(|error| (input.line, error))?);
        }
        let opened =
            if is_file { self.create_file(output, &options) } else { self.open_sink(output, &options, line) };
        let Opened { node, address, type_name, settings } = opened.map_err(|error| (line, error))?;
        name.into_iter().for_each(|name| self.graph.rename(node, name));

        let mut kept = Part::at(line);
        if options.is_compressed() {
            kept.set(COMPRESS, true);
        }
        let is_own = |key: &str| key != INPUT && !(is_file && key == COMPRESS);
        let keys: Vec<_> = part.settings.iter().filter(|setting| is_own(&setting.key)).cloned().collect();
        self.configure(node, &settings, &AsTyped, &[], &mut kept)?;
        self.configure(node, &keys, reader, if is_file { &[COMPRESS] } else { &[] }, &mut kept)?;
        self.wire(node, &mut kept)?;
        self.destinations.push(address.clone());
        let kept = with_address(kept, self.graph.info(node), SINK, address, type_name);
        self.remember(node, kept, is_file);
        self.output = before;
        Ok(())
    }

    /// Fails unless the format of `output` can be compressed. `option` is how the user has asked for that.
    pub(crate) fn check_compresses(&self, output: &Path, option: &str) -> Result<()> {
        let formats = self.registry.formats();
        if !self.registry.sinks().claims(output) && formats.named_by(output).any(|one| one.is_compressible) {
            return Ok(());
        }
        let endings = self.endings(|format| format.is_compressible);
        Err(Error::file(output, format!("{option} does not apply to this; remove it, or write {endings}")))
    }

    /// Whether one of the outputs can be written in this format.
    pub(super) fn can_write(&self, format: &Format) -> bool {
        format.writer.as_ref().is_some_and(|writer| self.route(&[writer.kind]).is_some())
    }

    fn endings(&self, is_wanted: impl Fn(&Format) -> bool) -> String {
        let formats = self.registry.formats().iter().filter(|format| is_wanted(format));
        one_of(&formats.flat_map(Format::extensions).map(|one| format!(".{one}")).collect::<Vec<_>>())
    }

    fn create_file(&mut self, output: &Path, options: &OutputOptions) -> Result<Opened> {
        let formats = self.registry.formats().clone();
        let writers: Vec<_> = formats.named_by(output).filter_map(|format| format.writer.as_ref()).collect();
        let kinds: Vec<_> = writers.iter().map(|writer| writer.kind).collect();
        let Some(chosen) = self.turn_to(&kinds)? else { return Err(self.unwritable(output, &kinds)?) };
        self.check_file_for_live_sum(output)?;
        let node = (writers[chosen].add)(&mut self.graph, output, options)?;
        Ok(Opened { node, address: output.display().to_string(), type_name: None, settings: Vec::new() })
    }

    /// Says why no output suits a file whose formats hold these `kinds`.
    fn unwritable(&self, output: &Path, kinds: &[KindId]) -> Result<Error> {
        let (sent, endings) = (self.kind(self.output()?), self.endings(|format| self.can_write(format)));
        let is_table = kinds.iter().any(KindId::is::<Measurements>);
        let problem = match self.registry.sinks().named(&output.to_string_lossy()).next() {
            Some(sink) => format!("this names no format; for the sink, write `{}`", sink.as_typed()),
            None if endings.is_empty() => format!(
                "no format holds {}; add a step that makes an image or a table of it, or call `Registry::register_kind`",
                sent.name()
            ),
            None if is_table && sent.is_image() => {
                "a table holds measurements, not images; end the steps with one such as `statistics`".into()
            }
            None if kinds.iter().any(KindId::is::<Mesh>) && sent.is_image() => {
                "this kind of file holds a mesh, not images; end the steps with `surface`".into()
            }
            None if sent.is::<Measurements>() => {
                format!("measurements cannot be written to this kind of file; end the name with {endings}")
            }
            None if kinds.is_empty() => {
                format!("this kind of file cannot be written; end the name with {endings}")
            }
            None => {
                format!("{} cannot be written to this kind of file; end the name with {endings}", sent.name())
            }
        };
        Ok(Error::file(output, problem))
    }

    fn open_sink(&mut self, output: &Path, options: &OutputOptions, line: usize) -> Result<Opened> {
        let (registry, text) = (self.registry.clone(), output.to_string_lossy());
        let sinks = registry.sinks().at("sink", &text)?;
        let inputs =
            sinks.iter().flat_map(|sink| sink.inputs.iter().map(move |port: &PortInfo| (sink, port.kind)));
        let (takers, kinds): (Vec<_>, Vec<_>) = inputs.unzip();
        if sinks.iter().any(|sink| sink.inputs.is_empty() || !sink.outputs.is_empty()) {
            return Err(Error::contract(format!("`{text}` is registered as a sink, but is none")));
        }
        let sink = match (self.turn_to(&kinds)?, self.output()?) {
            (Some(chosen), _) => takers[chosen],
            // The user has chosen this port, so another of its node must not stand in for it.
            (None, port) if port.index > 0 => {
                let (output, input) = (output_name(&self.nodes, port), sinks[0].name.clone());
                return Err(Error::PortMismatch {
                    output,
                    input,
                    found: self.kind(port).name(),
                    needed: kinds[0].name(),
                });
            }
            // Its inputs may be named one by one. If they are not, connecting says what is wrong.
            (None, _) => sinks[0],
        };
        sink.open(&mut self.graph, &text, options, line)
    }
}
