//! Adds the source that an input's text names to a pipeline.

use std::path::Path;

use super::endpoint::{Opened, with_address};
use super::recipe::{AsTyped, AtLine, Part, Reader, SOURCE, Setting};
use super::{Pipeline, SourceOptions};
use crate::frame::Scan;
use crate::graph::Ports;
use crate::io::Selection;
use crate::{Error, FileStreamer, Measurements, Pace, Playback, Result, Value};

/// The keys that every source has in a pipeline file, unless it has a parameter of that name.
const KEYS: [&str; 7] = ["loop", "rate", "fps", "slices", "volume", "series", "dataset"];
/// The keys that only a file takes. In another source, they may be parameters of its own.
const FILE_KEYS: [&str; 3] = ["volume", "series", "dataset"];
/// The parameter that picks a lead of a file's ECG.
const LEAD: &str = "lead";

/// Whether its frames come when they will, so that it can neither loop nor be paced.
pub(super) fn is_live(playback: &Playback) -> bool {
    playback.is_live || playback.has_backlog
}

impl Pipeline {
    /// Opens `input`. `part` has the source's keys in a pipeline file, but for those that name it.
    pub(super) fn add_source(
        &mut self,
        name: &str,
        input: &Path,
        options: &SourceOptions,
        part: &Part,
        reader: &dyn Reader,
    ) -> Result<(), AtLine> {
        let line = part.line;
        let is_file = self.registry.names_a_file(input);
        let keys =
            part.settings.iter().filter(|setting| is_file || !FILE_KEYS.contains(&setting.key.as_str()));
        let hints = with_keys(options, &Part { line, settings: keys.cloned().collect() }, reader)?;
        let opened =
            if is_file { self.open_file(input, &hints) } else { self.open_address(input, &hints, line) };
        let Opened { node, address, type_name, settings } = opened.map_err(|error| (line, error))?;
        self.graph.rename(node, name);
        let info = self.graph.info(node).clone();
        let is_common =
            |key: &str| KEYS.contains(&key) && info.parameters().iter().all(|own| own.name() != key);
        let (common, mut parameters): (Vec<_>, Vec<_>) =
            part.settings.iter().cloned().partition(|setting| is_common(&setting.key));
        if let Some(lead) = options.lead {
            parameters.retain(|setting| setting.key != LEAD);
            parameters.push(Setting::new(LEAD, f64::from(lead), line));
        }
        if is_file && info.parameters().is_empty() {
            // Only an ECG of several leads has this parameter. The first is what any other file sends anyway.
            let mut leads = parameters.extract_if(.., |setting| setting.key == LEAD);
            if let Some(lead) = leads.next().map(|lead| reader.resolve(&lead)).transpose()?
                && lead.parsed::<u32>()? != 1
            {
                return Err(
                    lead.refuse(format!("1, as `{}` sends no further leads of an ECG", input.display()))
                );
            }
        }
        let wanted = with_keys(options, &Part { line, settings: common }, reader)?;
        let mut kept = Part::at(line);
        // The file's keys come last, so they outrank the settings in the address.
        self.configure(node, &settings, &AsTyped, &[], &mut kept)?;
        self.configure(node, &parameters, reader, &KEYS, &mut kept)?;

        let own = self.graph.playback(node).filter(|_| self.graph.ports(node).inputs.is_empty());
        let own = own.ok_or_else(|| {
            (line, Error::contract(format!("`{}` is registered as a source, but is none", input.display())))
        })?;
        check_options(options, &wanted, &own, input, is_file).map_err(|error| (line, error))?;
        let mut playback = wanted.limit.map_or(own, |frames| own.limit(frames));
        if wanted.is_looping() && own.length.is_some() && !is_live(&own) {
            playback = playback.looping();
        }
        if wanted.pace != Pace::Automatic && !is_live(&own) {
            playback = playback.pace(wanted.pace);
        }
        playback.rate = wanted.rate.or(playback.rate);
        playback.check().map_err(|error| (line, error))?;
        self.graph.set_playback(node, playback);
        let fps = if let Pace::Fps(fps) = wanted.pace { Some(fps.into()) } else { None };
        let played = [
            playback.is_looping.then_some(true.into()),
            wanted.rate.map(Value::from),
            fps.filter(|_| !is_live(&own)),
            wanted.slices.then_some(true.into()),
            wanted.volume.then_some(true.into()),
            wanted.selection.series.map(|number| f64::from(number).into()),
            wanted.selection.dataset.as_deref().map(Value::from),
        ];
        for (key, value) in
            KEYS.into_iter().zip::<[Option<Value>; KEYS.len()]>(played).filter(|(key, _)| is_common(key))
        {
            value.into_iter().for_each(|value| _ = kept.set(key, value));
        }
        self.remember(node, with_address(kept, &info, SOURCE, address, type_name), is_file);
        Ok(())
    }

    /// The series that the user has chosen for the first source.
    #[cfg(feature = "cli")]
    pub(super) fn chosen_series(&self) -> Option<u32> {
        self.nodes.first()?.part.as_ref()?.parsed("series").ok()?
    }

    /// Plays once each still that loops beside a longer source, since it is held for all of that one's frames.
    pub(super) fn spare_stills_the_loop(&mut self) {
        let sources: Vec<_> =
            self.nodes.iter().filter_map(|made| Some((made.node, self.graph.playback(made.node)?))).collect();
        if sources.iter().any(|(_, playback)| playback.length != Some(1)) {
            for (node, playback) in sources.into_iter().filter(|(_, playback)| playback.length == Some(1)) {
                self.graph.set_playback(node, Playback { is_looping: false, ..playback });
            }
        }
    }

    fn open_file(&mut self, input: &Path, options: &SourceOptions) -> Result<Opened> {
        if crate::io::extension(input) == "onnx" && self.registry.formats().named_by(input).next().is_none() {
            let problem = "this is a model, not a recording; give a recording, and after it the step `segment:model=FILE`, `classify:model=FILE` or `network:model=FILE`. `cineflow info` describes the model";
            return Err(Error::file(input, problem));
        }
        let source = FileStreamer::open_selected(input, self.registry.formats(), &options.opened_part())
            .map_err(|error| {
                match self
                    .registry
                    .sources()
                    .named(&input.to_string_lossy())
                    .next()
                    .filter(|_| !input.exists())
                {
                    Some(source) => Error::file(
                        input,
                        format!("no file has this name; for the source, write `{}`", source.as_typed()),
                    ),
                    None => error,
                }
            })?;
        let source = if options.volume { source.volume()? } else { source };
        // A stated rate would part the frames from an ECG's recorded times. Only a user who asks for both is refused.
        let offers_ecg = options.rate.is_none() || options.wants_table || options.lead.is_some();
        let spec = source.first_spec();
        let is_curved = spec.acquisition().is_some_and(|acquisition| acquisition.radius.is_some());
        let is_fan = (source.holds_channel_data() && is_curved)
            || (source.holds_beam_data() && matches!(spec.geometry().scan(), Scan::Fan(_)));
        let node = match if options.slices { source.slices() } else { source } {
            source if source.holds_channel_data() => self.graph.add(source.channel_data()?).node(),
            source if source.holds_beam_data() => self.graph.add(source.beam_data()).node(),
            source if source.first_spec().is_tensor() => self.graph.add(source.tensors()).node(),
            source if source.ecg_leads() > 0 && offers_ecg => {
                let source = if options.is_looping() { source.looping() } else { source };
                self.graph.add(source.with_ecg()?).node()
            }
            source => self.graph.add(source).node(),
        };
        self.fans.extend(is_fan.then_some(node));
        Ok(Opened { node, address: input.display().to_string(), type_name: None, settings: Vec::new() })
    }

    fn open_address(&mut self, input: &Path, options: &SourceOptions, line: usize) -> Result<Opened> {
        let text = input.to_string_lossy();
        let sources = self.registry.sources().at("source", &text)?;
        let of_tables = sources.iter().find(|source| {
            options.wants_table && source.outputs.iter().any(|port| port.kind.is::<Measurements>())
        });
        of_tables.unwrap_or(&sources[0]).open(&mut self.graph, &text, options, line)
    }
}

/// The keys of a source that any other source has too.
pub(super) fn without_parameters(part: &Part) -> Part {
    let settings = part.settings.iter().filter(|setting| KEYS.contains(&setting.key.as_str()));
    Part { line: part.line, settings: settings.cloned().collect() }
}

/// The `options`, with what they leave open taken from a pipeline file's keys.
fn with_keys(options: &SourceOptions, part: &Part, reader: &dyn Reader) -> Result<SourceOptions, AtLine> {
    let settings = KEYS.iter().filter_map(|key| part.get(key)).map(|setting| reader.resolve(setting));
    let keys = Part { line: part.line, settings: settings.collect::<Result<_, _>>()? };
    let fps = keys.parsed("fps")?.filter(|_| matches!(options.pace, Pace::Automatic | Pace::Recorded));
    let selection = Selection {
        series: options.selection.series.or(keys.parsed("series")?),
        dataset: options.selection.dataset.clone().or(keys.get("dataset").map(Setting::text)),
        is_quiet: false,
    };
    Ok(SourceOptions {
        selection,
        is_looping: options.is_looping.or(keys.parsed("loop")?),
        volume: options.volume | (!options.slices && keys.parsed("volume")?.unwrap_or(false)),
        slices: options.slices | (!options.volume && keys.parsed("slices")?.unwrap_or(false)),
        rate: options.rate.or(keys.parsed("rate")?),
        pace: fps.map_or(options.pace, Pace::Fps),
        ..options.clone()
    })
}

/// Refuses what the user has asked for and the source cannot do. A file's own loop and rate are only passed over,
/// because a file that loops may be given a live input.
fn check_options(
    asked: &SourceOptions,
    wanted: &SourceOptions,
    own: &Playback,
    input: &Path,
    is_file: bool,
) -> Result<()> {
    let expected = match () {
        () if is_live(own) && (asked.is_looping() || wanted.slices || matches!(asked.pace, Pace::Fps(_))) => {
            "a recording, as a live input cannot loop, be paced or be sliced"
        }
        () if wanted.slices && !is_file => "a file, as this source has no slices",
        () if wanted.volume && !is_file => "a file, as only a file's frames can be taken for a volume",
        () if wanted.selection != Selection::default() && !is_file => {
            "a file or a folder, as this source has no series or datasets"
        }
        () if wanted.volume && wanted.slices => "played either as `slices` or as a `volume`",
        () if asked.is_looping() && own.length.is_none() => "a recording, as this source cannot loop",
        () => return Ok(()),
    };
    Err(Error::parameter("input", input.display(), expected))
}
