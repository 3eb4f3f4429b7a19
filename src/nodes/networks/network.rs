use std::marker::PhantomData;

use super::feeding::{Fed, Feeding};
use super::network_node;
use super::picture_axes::PictureAxes;
use crate::frame::{AnyImage, ValueRange};
use crate::graph::{AsGroup, PortList};
use crate::network::{Model, Prediction, TensorInfo};
use crate::{
    Description, Error, FilterPorts, Graph, Image, ImageSpec, Input, Kind, Labels, Node, Output, Plan,
    Process, Result, Tensor,
};

network_node! {
    /// Runs an ONNX model, and gives its outputs as they are.
    ///
    /// An output is an image if it has a picture's shape, and else a tensor. Each of the model's inputs and outputs is a
    /// port, as `cineflow info` lists them; the first input is also `input`, and the chosen output `output`.
    /// `docs/networks.md` says how frames are fed.
    ///
    /// ```no_run
    /// use cineflow::{Graph, Network, SimulatedHeart, Tensor};
    ///
    /// let mut graph = Graph::new();
    /// let (heart, detector) = (graph.add(SimulatedHeart::new()), graph.add(Network::new("detector.onnx")));
    /// graph.connect(heart.output, detector.input)?;
    /// let boxes = graph.output::<Tensor>(detector, "boxes")?;
    /// for found in graph.stream(boxes)? {
    ///     println!("{:?}", found?.array().shape());
    /// }
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    #[step("network", example = "network:model=assets/models/ventricle.onnx channel:1")]
    pub struct Network {
        /// The model's output that becomes the node's first; else the model's first.
        pub output: String,
    }
    private {
        ports: ModelPorts,
    }
}

/// The node's port for each of a model's inputs and outputs, in the model's order.
#[derive(Default)]
struct ModelPorts {
    inputs: Vec<Input<AnyImage>>,
    outputs: Vec<Output<AnyImage>>,
    made_for: Outline,
}

/// All that decides a node's ports.
#[derive(Default, PartialEq)]
struct Outline {
    inputs: Vec<String>,
    /// Each output's name, and whether it is a picture.
    outputs: Vec<(String, bool)>,
    chosen: usize,
}

impl Network {
    /// The same node with an output of kind `K`, so that [`Node::then`] can chain it. The graph refuses to start if
    /// the model gives another kind.
    ///
    /// ```no_run
    /// use cineflow::{Gaussian, Image, Network, Node, SimulatedHeart};
    ///
    /// let denoised = SimulatedHeart::new().then(Network::new("denoiser.onnx").giving::<Image>());
    /// let smooth = denoised.then(Gaussian::new(1.0));
    /// ```
    pub fn giving<K: Kind>(self) -> TypedNetwork<K> {
        TypedNetwork { network: self, kind: PhantomData }
    }

    fn outline(&self, model: &Model) -> Result<Outline> {
        let first = model.inputs().first().ok_or_else(|| {
            Error::file(
                model.path(),
                "it has no input, so no frame can be fed to it; use a model that has one",
            )
        })?;
        let output = |info: &TensorInfo| (info.name().into(), PictureAxes::of(info, first).is_some());
        Ok(Outline {
            inputs: model.inputs().iter().map(|info| info.name().into()).collect(),
            outputs: model.outputs().iter().map(output).collect(),
            chosen: self.output.as_deref().map_or(Ok(0), |name| output_index(model, name))?,
        })
    }

    /// `scale`, `mean` and `std` are for pictures, so labels and tensors beside the first input keep their values.
    fn feeding_of(&self, plan: &Plan, position: usize) -> Feeding {
        let input = self.ports.inputs[position];
        match position > 0 && (plan.carries::<Labels>(input) || plan.carries::<Tensor>(input)) {
            true => Feeding { scale: None, mean: Vec::new(), std: Vec::new(), ..self.feeding() },
            false => self.feeding(),
        }
    }
}

/// Finds an output by its name in the model, or else as a port's name spells that.
fn output_index(model: &Model, name: &str) -> Result<usize> {
    model.output_index(name).or_else(|unknown| {
        let is_meant = |index: &usize| {
            let plain = PortList::plain_name(model.outputs()[*index].name());
            [format!("output-{plain}"), plain].contains(&PortList::plain_name(name))
        };
        match Vec::from_iter((0..model.outputs().len()).filter(is_meant))[..] {
            [only] => Ok(only),
            _ => Err(unknown),
        }
    })
}

fn send_tensor(
    plan: &mut Plan,
    output: Output<Tensor>,
    prediction: &Prediction,
    info: &TensorInfo,
) -> Result<()> {
    let spec = ImageSpec::tensor(prediction.shape(), prediction.dtype())?;
    if prediction.array().is_some() {
        return prediction.send(plan, output, spec, |result| Ok(result.clone()));
    }
    // A length that the model leaves open may change from frame to frame.
    if spec.pixels() > 0 && info.shape().is_some_and(|shape| shape.iter().all(Option::is_some)) {
        plan.declare(output, spec)?;
    }
    prediction.read_back(plan, output, |result| Tensor::from_array(result))
}

impl Process for Network {
    type Ports = FilterPorts<AnyImage>;

    fn describe(&self) -> Description<Self> {
        Self::description().shaping(["model", "output"])
    }

    fn adapt(&mut self, list: &mut PortList, ports: Self::Ports) -> Result<()> {
        let session = match self.loaded.session(self.model.as_deref(), self.engine) {
            // The plan says that there is no model.
            Err(_) if self.model.is_none() => return Ok(()),
            session => session?,
        };
        let outline = self.outline(session.model())?;
        let mut inputs = vec![ports.input];
        list.alias_input(ports.input, &outline.inputs[0])?;
        for name in &outline.inputs[1..] {
            inputs.push(list.add_input(name)?);
        }
        let mut outputs = Vec::new();
        for (index, (name, is_picture)) in outline.outputs.iter().enumerate() {
            let output = match index == outline.chosen {
                true => list.alias_output(ports.output, name).map(|()| ports.output),
                false => list.add_output(name),
            }?;
            outputs.push(match is_picture {
                true => list.narrow::<Image>(output)?.cast(),
                false => list.narrow::<Tensor>(output)?.cast(),
            });
        }
        self.ports = ModelPorts { inputs, outputs, made_for: outline };
        Ok(())
    }

    fn plan(&mut self, plan: &mut Plan, _: Self::Ports) -> Result<()> {
        let session = self.loaded.session(self.model.as_deref(), self.engine)?;
        let model = session.model();
        if self.outline(model)? != self.ports.made_for {
            return Err(Error::invalid(
                "this `model` or `output` would change its ports; give those when the node is made. In the viewer, each output is a layer",
            ));
        }
        let (mut arrays, mut accounts, mut has_picture) = (Vec::new(), Vec::new(), false);
        let mut first_frame: Option<(Fed, ImageSpec)> = None;
        for (position, (&input, info)) in self.ports.inputs.iter().zip(model.inputs()).enumerate() {
            let (feeding, spec) = (self.feeding_of(plan, position), plan.spec(input)?);
            let (array, account) = if feeding.takes_as_picture(&spec, info) {
                let fed = feeding.feed(plan, input.cast(), model, info)?;
                has_picture = true;
                let result = (fed.array.clone(), fed.account.clone());
                first_frame = first_frame.or((position == 0).then_some((fed, spec)));
                result
            } else {
                feeding.pass(plan, input, model, info)?
            };
            arrays.push(array);
            accounts.push(account);
        }
        if !has_picture && (self.size.is_some() || self.frames.is_some_and(|frames| frames > 1)) {
            return Err(Error::invalid(
                "`size` and `frames` are for pictures, but its inputs go to the model as they are; leave those out",
            ));
        }
        let predictions = session.plan(plan, &arrays)?;
        self.loaded.tell(plan, predictions[0].engine(), &accounts.join(" "));

        let outputs = self.ports.outputs.iter().zip(model.outputs()).zip(&predictions).enumerate();
        for (index, ((&output, info), prediction)) in outputs {
            if !plan.is_connected(output) && index != self.ports.made_for.chosen {
                continue;
            }
            let Some(axes) = PictureAxes::of(info, &model.inputs()[0]) else {
                send_tensor(plan, output.cast(), prediction, info)?;
                continue;
            };
            let fed = first_frame.as_ref().map(|(fed, frame)| (fed, *frame));
            let spec = axes.spec(prediction.shape(), prediction.dtype(), fed).ok_or_else(|| {
                let shape = prediction.shape();
                let problem = format!("its output {info} has the shape {shape:?}, which is not one picture; feed it one frame at a time");
                Error::file(model.path(), problem)
            })?;
            let spec = spec.with_range(ValueRange::new(0.0, 1.0).filter(|_| model.gives_probabilities(info)));
            prediction.send(plan, output, spec, move |result| axes.arranged(result))?;
        }
        Ok(())
    }
}

/// A [`Network`] whose first output is of kind `K`. [`Network::giving`] makes one.
#[derive(Debug)]
#[must_use]
pub struct TypedNetwork<K> {
    network: Network,
    kind: PhantomData<fn() -> K>,
}

impl<K: Kind> Node<AsGroup> for TypedNetwork<K> {
    type Ports = FilterPorts<AnyImage, K>;

    fn add_to(self, graph: &mut Graph) -> Self::Ports {
        let ports = graph.add(self.network);
        let output = graph.output(ports, "output").unwrap_or_else(|error| {
            graph.defer(error);
            ports.output.cast()
        });
        FilterPorts { input: ports.input, output }
    }
}
