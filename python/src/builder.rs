//! Builds one run's graph, node by node.

use std::path::PathBuf;
use std::time::Duration;

use cineflow::bindings::{self, Item, NamedGraph};
use cineflow::graph::ParameterType;
use cineflow::io::OutputOptions;
use cineflow::pipeline::SourceOptions;
use cineflow::{
    BeamData, Color, Error, Generate, Gpu, Graph, Kind, Labels, Pace, PipelineFile, Result, Tensor,
    VectorField, Viewer, Window,
};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::frame::{Data, MEASUREMENTS, MESH, Sent, Settings, TENSOR, channel_data, typed};
use crate::interpreter::{calling, working};
use crate::process::PythonNode;
use crate::registry::REGISTRY;
use crate::run::Run;

/// Names, each with a piece of text.
type Texts = Vec<(String, String)>;

/// How a source plays.
#[pyclass(frozen, from_py_object, module = "cineflow._core")]
#[derive(Clone)]
pub struct Playing {
    fps: Option<f64>,
    rate: Option<f64>,
    is_looping: Option<bool>,
    frames: Option<u64>,
    slices: bool,
    volume: bool,
    series: Option<u32>,
    dataset: Option<String>,
    lead: Option<u32>,
    /// Nobody watches, so a file's own rate does not count, and a link must lose nothing.
    is_recorded: bool,
    /// The recording of a batch.
    input: Option<Item>,
}

#[pymethods]
impl Playing {
    #[new]
    fn new(
        fps: Option<f64>,
        is_looping: Option<bool>,
        frames: Option<u64>,
        slices: bool,
        volume: bool,
        is_recorded: bool,
        input: Option<(PathBuf, Option<u32>)>,
    ) -> Self {
        let input = input.map(|(path, series)| Item { path, series });
        Self {
            fps,
            rate: None,
            is_looping,
            frames,
            slices,
            volume,
            series: None,
            dataset: None,
            lead: None,
            is_recorded,
            input,
        }
    }

    /// The same, with the frames per second at which the source acquired its frames.
    fn at_rate(&self, rate: Option<f64>) -> Self {
        Self { rate, ..self.clone() }
    }

    /// The same, with this lead of a stored ECG.
    fn with_lead(&self, lead: Option<u32>) -> Self {
        Self { lead, ..self.clone() }
    }

    /// The same, with this series and dataset unless one is chosen already.
    fn choosing(&self, series: Option<u32>, dataset: Option<String>) -> Self {
        Self { series: self.series.or(series), dataset: self.dataset.clone().or(dataset), ..self.clone() }
    }
}

impl Playing {
    fn pace(&self) -> Pace {
        self.fps.map_or(if self.is_recorded { Pace::Unpaced } else { Pace::Automatic }, Pace::Fps)
    }

    fn options(&self) -> SourceOptions {
        let options = SourceOptions::default().pace(self.pace());
        let options = self
            .is_looping
            .or(self.is_recorded.then_some(false))
            .into_iter()
            .fold(options, SourceOptions::looping);
        let options = self.input.as_ref().map_or(options, bindings::batch_options);
        let options = self.rate.into_iter().fold(options, SourceOptions::rate);
        let options = self.frames.into_iter().fold(options, SourceOptions::limit);
        let options = if self.slices { options.slices() } else { options };
        let options = if self.volume { options.volume() } else { options };
        let options = self.series.into_iter().fold(options, SourceOptions::series);
        let options = self.lead.into_iter().fold(options, SourceOptions::lead);
        let options = self.dataset.iter().fold(options, SourceOptions::dataset);
        if self.is_recorded { options.buffered() } else { options }
    }

    fn generate<K: Kind>(
        &self,
        make: Py<PyAny>,
        length: Option<u64>,
        convert: impl Fn(Data) -> Result<K> + Send + 'static,
    ) -> Generate<K> {
        let source = Generate::frames(move |index| {
            let sent: Option<Sent> = calling(|py| make.bind(py).call1((index,))?.extract())?;
            sent.map(|sent| sent.frame(&convert)).transpose()
        });
        let source = length.into_iter().fold(source.pace(self.pace()), Generate::length);
        let source = self.rate.into_iter().fold(source, Generate::rate);
        if self.is_looping == Some(true) { source.looping() } else { source }
    }
}

#[pyfunction]
pub fn is_link(text: &str) -> bool {
    bindings::is_link(text)
}

/// An export's studies as JSON, with all patient fields.
#[pyfunction]
pub fn list_export(py: Python, path: PathBuf) -> PyResult<String> {
    working(py, || bindings::export_json(&path))
}

#[pyclass(frozen, module = "cineflow._core")]
pub struct Builder(Mutex<NamedGraph>);

impl Builder {
    fn edit<T: Send>(
        &self,
        py: Python,
        edit: impl FnOnce(&mut NamedGraph) -> Result<T> + Send,
    ) -> PyResult<T> {
        working(py, || edit(&mut self.0.lock()))
    }

    pub fn take(&self) -> NamedGraph {
        std::mem::take(&mut self.0.lock())
    }

    fn finish(&self, py: Python, run: impl FnOnce(NamedGraph) -> Result<Run> + Send) -> PyResult<Run> {
        working(py, || {
            let mut graph = self.take();
            crate::chosen::gpu().into_iter().for_each(|gpu: Gpu| _ = graph.graph().set_gpu(gpu));
            run(graph)
        })
    }
}

fn viewer(title: &str, size: Option<(u32, u32)>) -> Viewer {
    size.into_iter().fold(Viewer::new().title(title), |viewer, (width, height)| viewer.size(width, height))
}

#[pymethods]
impl Builder {
    #[new]
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn names(&self) -> Vec<String> {
        self.0.lock().names()
    }

    fn load(
        &self,
        py: Python,
        path: PathBuf,
        text: &str,
        variables: Texts,
        playing: Playing,
    ) -> PyResult<()> {
        let file = variables
            .iter()
            .fold(PipelineFile::from_text(path, text), |file, (name, value)| file.set(name, value));
        self.edit(py, |graph| file.build(&REGISTRY, &playing.options()).map(|pipeline| graph.0 = pipeline))
    }

    fn source(
        &self,
        py: Python,
        name: &str,
        input: PathBuf,
        playing: Playing,
        settings: Settings,
    ) -> PyResult<()> {
        self.edit(py, |graph| {
            match &playing.input {
                // The parameters are those of the source that a batch's recording replaces.
                Some(recording) => graph.source(name, &recording.path, &playing.options(), &[]),
                None => graph.source(name, &input, &playing.options(), &typed(settings)),
            }
        })
    }

    fn generate(
        &self,
        py: Python,
        name: &str,
        make: Py<PyAny>,
        kind: String,
        length: Option<u64>,
        playing: Playing,
    ) -> PyResult<()> {
        let image = |data: Data| data.image("Image", None);
        self.edit(py, |graph| match kind.as_str() {
            MEASUREMENTS => graph.own(name, playing.generate(make, length, Data::table), &[]),
            MESH => graph.own(name, playing.generate(make, length, Data::mesh), &[]),
            "Labels" => {
                graph.own(name, playing.generate(make, length, move |data| Labels::new(image(data)?)), &[])
            }
            "VectorField" => graph.own(
                name,
                playing.generate(make, length, move |data| VectorField::new(image(data)?)),
                &[],
            ),
            TENSOR => {
                graph.own(name, playing.generate(make, length, move |data| Tensor::new(image(data)?)), &[])
            }
            "BeamData" => {
                graph.own(name, playing.generate(make, length, move |data| BeamData::new(image(data)?)), &[])
            }
            "ChannelData" => graph.own(
                name,
                playing.generate(make, length, move |data| channel_data(image(data)?, None)),
                &[],
            ),
            _ => graph.own(name, playing.generate(make, length, image), &[]),
        })
    }

    fn registered(&self, py: Python, name: &str, kind: &str, settings: Settings) -> PyResult<()> {
        self.edit(py, |graph| graph.registered(name, kind, &typed(settings)))
    }

    fn process(&self, py: Python, name: &str, driver: Bound<PyAny>, feeds: Texts) -> PyResult<()> {
        let node = PythonNode::new(driver)?;
        let (inputs, outputs) = (node.outline.inputs.clone(), node.outline.outputs.clone());
        self.edit(py, |graph| graph.numbered(name, node, [&inputs, &outputs], &feeds))
    }

    fn writer(
        &self,
        py: Python,
        name: &str,
        feeds: Settings,
        output: PathBuf,
        compress: bool,
        kept: (bool, Vec<String>),
    ) -> PyResult<()> {
        let (keeps_all, fields) = kept;
        let options = fields.into_iter().fold(OutputOptions::default(), OutputOptions::keep_field);
        let options = if keeps_all { options.keep_patient_fields() } else { options };
        let options = if compress { options.compressed() } else { options };
        self.edit(py, |graph| graph.sink(name, &output, &options, &typed(feeds)))
    }

    fn window(
        &self,
        py: Python,
        name: &str,
        feeds: Texts,
        look: (String, String, Option<(u32, u32)>),
        close_at_end: bool,
    ) -> PyResult<()> {
        let (title, background, size) = look;
        self.edit(py, |graph| {
            let colors = Vec::<Color>::from_value(&background.as_str().into());
            let colors = colors.ok_or_else(|| {
                Error::other(format!(
                    "`background` cannot be `{background}`; give a color such as `black` or `#202020`"
                ))
            })?;
            let window = size
                .into_iter()
                .fold(Window::new().title(title).background(colors[0]), |window, (width, height)| {
                    window.size(width, height)
                });
            graph.own(name, if close_at_end { window.close_at_end() } else { window }, &feeds)
        })
    }

    /// Makes a connection if it is not there, and sets how frames cross it.
    fn connect(
        &self,
        py: Python,
        ends: [String; 3],
        latest_only: Option<bool>,
        nearest: Option<f64>,
        joins: (bool, bool),
        delayed: bool,
    ) -> PyResult<()> {
        let (hold, span) = joins;
        self.edit(py, |graph| {
            let tolerance = nearest
                .map(Duration::try_from_secs_f64)
                .transpose()
                .map_err(|_| Error::other("`nearest` must be seconds from 0 on"))?;
            let connection = graph.connection(&ends[0], &ends[1], &ends[2])?;
            let connection = match latest_only {
                Some(true) => connection.latest_only(),
                Some(false) => connection.lossless(),
                None => connection,
            };
            let connection = tolerance.into_iter().fold(connection, cineflow::Connection::nearest);
            let connection = if hold { connection.hold() } else { connection };
            let connection = if span { connection.span() } else { connection };
            _ = delayed.then(|| connection.delayed());
            Ok(())
        })
    }

    fn select(&self, py: Python, output: &str) -> PyResult<()> {
        self.edit(py, |graph| graph.select(output))
    }

    fn set_views(&self, py: Python, views: Vec<(Settings, Vec<Settings>)>) -> PyResult<()> {
        let views: Vec<_> = views
            .into_iter()
            .map(|(view, layers)| (typed(view), layers.into_iter().map(typed).collect()))
            .collect();
        self.edit(py, |graph| graph.set_views(&views))
    }

    fn configure(&self, py: Python, paused: bool, stay_open: bool, fusion: bool) -> PyResult<()> {
        self.edit(py, |graph| {
            graph.graph().set_paused(paused).set_stay_open(stay_open).set_fusion(fusion);
            Ok(())
        })
    }

    fn render(&self, py: Python, size: Option<(u32, u32)>) -> PyResult<()> {
        self.edit(py, |graph| {
            std::mem::take(graph).0.render(viewer("", size)).map(|pipeline| graph.0 = pipeline)
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.edit(py, |graph| graph.0.save(path))
    }

    fn start(&self, py: Python) -> PyResult<Run> {
        self.finish(py, |mut graph| std::mem::replace(graph.graph(), Graph::new()).start().map(Run::from))
    }

    fn stream(&self, py: Python) -> PyResult<Run> {
        self.finish(py, |graph| graph.stream().map(Run::from))
    }

    fn show(&self, py: Python, title: &str, size: Option<(u32, u32)>, close_at_end: bool) -> PyResult<Run> {
        let viewer = if close_at_end { viewer(title, size).close_at_end() } else { viewer(title, size) };
        self.finish(py, |graph| graph.0.show(viewer)?.start().map(Run::from))
    }
}
