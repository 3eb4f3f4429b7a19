//! A node that is written in Python.

use cineflow::bindings::{NumberedPorts, PortDescription};
use cineflow::frame::{AnyImage, Waveform};
use cineflow::graph::{ParameterKind, ParameterType};
use cineflow::{
    Context, Description, ImageSpec, Measurements, Mesh, Parameter, Plan, Process, Result, Value,
};
use pyo3::prelude::*;

use crate::array::Dense;
use crate::frame::{
    Cell, MEASUREMENTS, MESH, Sent, TENSOR, WAVEFORM, received_image, received_mesh, received_table,
    received_waveform,
};
use crate::interpreter::calling;
use crate::kernel::{self, Planned};
use crate::spec::Spec;

/// A whole number that may be negative.
struct Whole(f64);

impl ParameterType for Whole {
    const KIND: ParameterKind = ParameterKind::Whole;

    fn expected() -> String {
        u32::expected()
    }

    fn from_value(value: &Value) -> Option<Self> {
        f64::from_value(value).filter(|number| number.fract() == 0.0).map(Self)
    }

    fn to_value(&self) -> Value {
        self.0.into()
    }
}

#[derive(FromPyObject)]
struct Declared {
    name: String,
    help: String,
    unit: Option<String>,
    range: Option<(f64, f64)>,
    choices: Vec<String>,
    is_whole: bool,
    value: Cell,
}

/// A parameter's field for each type that it could have.
struct Fields {
    flag: bool,
    text: String,
    number: f64,
    whole: Whole,
    list: Vec<f64>,
}

/// What the package's `Driver` says of its node.
#[derive(FromPyObject)]
pub struct Outline {
    name: String,
    help: String,
    pub inputs: Vec<PortDescription>,
    pub outputs: Vec<PortDescription>,
    parameters: Vec<Declared>,
    is_on_cpu: bool,
    history: u64,
}

#[derive(FromPyObject)]
enum Answer {
    Declared(Py<Spec>),
    Expression(Py<Dense>),
    Kernels(Vec<Planned>),
}

pub struct PythonNode {
    driver: Py<PyAny>,
    pub outline: Outline,
    fields: Vec<Fields>,
    /// `Process::reset` cannot fail, so the user's is called with the next frame.
    must_reset: bool,
}

impl PythonNode {
    pub fn new(driver: Bound<PyAny>) -> PyResult<Self> {
        let outline: Outline = driver.extract()?;
        let fields = |declared: &Declared| {
            let value = Cell::value(Some(declared.value.clone()));
            let number = f64::from_value(&value).unwrap_or_default();
            let list = Vec::from_value(&value).unwrap_or_default();
            Fields { flag: value == true.into(), text: value.to_string(), number, whole: Whole(number), list }
        };
        Ok(Self {
            driver: driver.unbind(),
            fields: outline.parameters.iter().map(fields).collect(),
            outline,
            must_reset: false,
        })
    }

    fn values(&self) -> Vec<Cell> {
        let value = |(declared, fields): (&Declared, &Fields)| match declared.value {
            Cell::Flag(_) => Cell::Flag(fields.flag),
            Cell::Text(_) => Cell::Text(fields.text.clone()),
            Cell::List(_) => Cell::List(fields.list.iter().copied().map(Cell::Number).collect()),
            Cell::Number(_) => Cell::Number(if declared.is_whole { fields.whole.0 } else { fields.number }),
        };
        self.outline.parameters.iter().zip(&self.fields).map(value).collect()
    }
}

fn is_image(kind: &str) -> bool {
    ![MEASUREMENTS, MESH, WAVEFORM].contains(&kind)
}

fn parameter((index, declared): (usize, &Declared)) -> Parameter<PythonNode> {
    let Declared { name, help, .. } = declared;
    let parameter = match declared.value {
        Cell::Flag(_) => {
            Parameter::new(name, help, move |node: &mut PythonNode| &mut node.fields[index].flag)
        }
        Cell::Text(_) => {
            Parameter::new(name, help, move |node: &mut PythonNode| &mut node.fields[index].text)
        }
        Cell::List(_) => {
            Parameter::new(name, help, move |node: &mut PythonNode| &mut node.fields[index].list)
        }
        _ if declared.is_whole => {
            Parameter::new(name, help, move |node: &mut PythonNode| &mut node.fields[index].whole)
        }
        _ => Parameter::new(name, help, move |node: &mut PythonNode| &mut node.fields[index].number),
    };
    let parameter =
        declared.range.into_iter().fold(parameter, |parameter, (least, most)| parameter.range(least, most));
    declared
        .unit
        .iter()
        .fold(parameter, |parameter, unit| parameter.unit(unit))
        .choices(declared.choices.iter().map(String::as_str))
}

impl Process for PythonNode {
    type Ports = NumberedPorts;

    fn describe(&self) -> Description<Self> {
        let Outline { name, help, parameters, is_on_cpu, .. } = &self.outline;
        let description = parameters
            .iter()
            .enumerate()
            .map(parameter)
            .fold(Description::new(name, help), Description::parameter);
        if *is_on_cpu { description.on_cpu() } else { description }
    }

    fn plan(&mut self, plan: &mut Plan, ports: NumberedPorts) -> Result<()> {
        let image = |(index, (_, kind, _)): (usize, &PortDescription)| {
            let input = plan.present(ports.input::<AnyImage>(index)).filter(|_| is_image(kind));
            input.map(|input| Ok((Spec(plan.spec(input)?), Dense::from(plan.array(input)?)))).transpose()
        };
        let inputs = self.outline.inputs.iter().enumerate().map(image).collect::<Result<Vec<_>>>()?;
        let answers: Vec<Option<Answer>> =
            calling(|py| self.driver.bind(py).call_method1("plan", (self.values(), inputs))?.extract())?;
        answers.into_iter().enumerate().try_for_each(|(index, answer)| match answer {
            None => Ok(()),
            Some(Answer::Declared(spec)) => plan.declare(ports.output::<AnyImage>(index), spec.get().0),
            Some(Answer::Expression(array)) if self.outline.outputs[index].1 == TENSOR => {
                let array = array.get().current()?;
                let spec = ImageSpec::tensor(array.shape(), array.dtype())?;
                plan.compute_array_as(ports.output::<AnyImage>(index), spec, array)
            }
            Some(Answer::Expression(array)) => {
                plan.compute_array(ports.output::<AnyImage>(index), array.get().current()?)
            }
            Some(Answer::Kernels(kernels)) => kernel::compute(plan, ports, index, kernels),
        })
    }

    fn process(&mut self, context: &mut Context, ports: NumberedPorts) -> Result<()> {
        let (mut frames, must_reset) = (Vec::new(), std::mem::take(&mut self.must_reset));
        for (index, (_, kind, _)) in self.outline.inputs.iter().enumerate() {
            let image = context.present(ports.input::<AnyImage>(index)).filter(|_| is_image(kind));
            let table = context.present(ports.input::<Measurements>(index)).filter(|_| kind == MEASUREMENTS);
            let samples = context.present(ports.input::<Waveform>(index)).filter(|_| kind == WAVEFORM);
            let mesh = context.present(ports.input::<Mesh>(index)).filter(|_| kind == MESH);
            frames.push((
                image.map(|input| context.input(input)).transpose()?,
                table.map(|input| context.input(input)).transpose()?,
                samples.map(|input| context.input(input)).transpose()?,
                mesh.map(|input| context.input(input)).transpose()?,
            ));
        }
        let sent: Vec<Option<Sent>> = calling(|py| {
            let received = frames.iter().map(|(image, table, samples, mesh)| {
                image
                    .as_ref()
                    .map(|frame| received_image(py, frame))
                    .or(table.as_ref().map(|frame| received_table(py, frame)))
                    .or(samples.as_ref().map(|frame| received_waveform(py, frame)))
                    .or(mesh.as_ref().map(|frame| received_mesh(py, frame)))
                    .transpose()
            });
            let arguments = (received.collect::<PyResult<Vec<_>>>()?, must_reset, context.is_repeat());
            self.driver.bind(py).call_method1("process", arguments)?.extract()
        })?;
        let acquisition = frames.iter().find_map(|(image, ..)| image.as_ref()?.spec().acquisition());
        for (index, ((_, kind, _), sent)) in self.outline.outputs.iter().zip(sent).enumerate() {
            let Some(sent) = sent else { continue };
            sent.2.into_iter().for_each(|(name, value)| context.metadata_mut().insert(name, value));
            match kind.as_str() {
                MEASUREMENTS => context.send(ports.output(index), sent.0.table()?),
                MESH => context.send(ports.output(index), sent.0.mesh()?),
                _ => context.send(ports.output(index), sent.0.image(kind, acquisition)?),
            }?;
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.must_reset = true;
    }

    fn history(&self) -> u64 {
        self.outline.history
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        calling(|py| self.driver.call_method0(py, "finish").map(drop))
    }
}
