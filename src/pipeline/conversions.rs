//! The ways from a kind of data to something that can be shown or written.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use heck::ToKebabCase;

use super::variant::Variant;
use crate::frame::KindId;
use crate::{Context, Description, FilterPorts, Frame, Image, Kind, Measurements, Process, Result};

/// How a kind of data becomes a picture or a table, for [`Registry::register_kind`](crate::Registry::register_kind).
///
/// The viewer shows the picture, or else the table. An output gets whichever its format holds.
///
/// ```
/// use cineflow::pipeline::Conversions;
/// use cineflow::{Frame, Measurements, Registry};
///
/// #[derive(Clone)]
/// struct HeartRate(f64);
/// impl cineflow::Kind for HeartRate {}
///
/// Registry::default().register_kind(Conversions::new().table(|rate: &Frame<HeartRate>| {
///     let mut table = Measurements::new(["beats_per_minute"]);
///     table.push([rate.0.into()]).map(|()| table)
/// }));
/// ```
#[must_use]
pub struct Conversions<K> {
    steps: KindSteps,
    /// The steps that were given as functions.
    nodes: Vec<Variant>,
    kind: PhantomData<fn(K)>,
}

/// The steps that turn one kind into a picture and into a table. Either list may be empty.
#[derive(Clone, Debug)]
pub(super) struct KindSteps {
    pub kind: KindId,
    pub to_picture: Vec<String>,
    pub to_table: Vec<String>,
}

impl<K: Kind> Default for Conversions<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Kind> Conversions<K> {
    /// Starts with no way to show or write the kind.
    pub fn new() -> Self {
        let steps = KindSteps { kind: KindId::of::<K>(), to_picture: Vec::new(), to_table: Vec::new() };
        Self { steps, nodes: Vec::new(), kind: PhantomData }
    }

    /// Draws each frame with a function on the CPU. That becomes the step `KIND-picture`.
    pub fn picture(mut self, draw: impl Fn(&Frame<K>) -> Result<Image> + Send + Sync + 'static) -> Self {
        let step = self.add_step("picture", draw);
        self.picture_steps([step.as_str()])
    }

    /// Lists each frame with a function on the CPU. That becomes the step `KIND-table`.
    pub fn table(mut self, list: impl Fn(&Frame<K>) -> Result<Measurements> + Send + Sync + 'static) -> Self {
        let step = self.add_step("table", list);
        self.table_steps([step.as_str()])
    }

    /// Makes the picture with registered steps, which may run on the GPU and have parameters.
    pub fn picture_steps<'a>(mut self, steps: impl IntoIterator<Item = &'a str>) -> Self {
        self.steps.to_picture = steps.into_iter().map(String::from).collect();
        self
    }

    /// Makes the table with registered steps.
    pub fn table_steps<'a>(mut self, steps: impl IntoIterator<Item = &'a str>) -> Self {
        self.steps.to_table = steps.into_iter().map(String::from).collect();
        self
    }

    /// Makes a step of a function, and gives its name.
    fn add_step<Out: Kind>(
        &mut self,
        result: &str,
        convert: impl Fn(&Frame<K>) -> Result<Out> + Send + Sync + 'static,
    ) -> String {
        let kind = self.steps.kind.name();
        let node = Converter {
            name: format!("{}-{result}", kind.to_kebab_case()),
            help: format!("Turns {kind} into a {result}."),
            convert: Arc::new(convert),
        };
        let name = node.name.clone();
        self.nodes.push(Variant::of(move || node.clone()));
        name
    }

    pub(super) fn into_parts(self) -> (KindSteps, Vec<Variant>) {
        (self.steps, self.nodes)
    }
}

impl<K> fmt::Debug for Conversions<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Conversions").field(&self.steps).finish()
    }
}

type Convert<K, Out> = dyn Fn(&Frame<K>) -> Result<Out> + Send + Sync;

#[derive(Clone)]
struct Converter<K, Out> {
    name: String,
    help: String,
    convert: Arc<Convert<K, Out>>,
}

impl<K: Kind, Out: Kind> Process for Converter<K, Out> {
    type Ports = FilterPorts<K, Out>;

    fn describe(&self) -> Description<Self> {
        Description::new(&self.name, &self.help).on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, (self.convert)(&context.input(ports.input)?)?)
    }
}
