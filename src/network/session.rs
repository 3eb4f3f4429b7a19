//! Chooses the engine for a model, and keeps what it has prepared.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::prediction::{HostRun, Prediction};
use super::runtime::Runner;
use super::{Model, TensorInfo, lowering, runtime_library};
use crate::array::routine::{Outline, Routine};
use crate::array::{Array, byte_size};
use crate::{Error, Gpu, Plan, Result, choices};

/// ONNX Runtime is given no larger input, as our engine's devices take none.
const MAX_INPUT_BYTES: usize = u32::MAX as usize;

choices! {
    /// What runs a model.
    pub enum Engine {
        /// Our own on a GPU, and ONNX Runtime on a software driver. If that one cannot, the other does.
        Auto,
        /// Our own, as kernels on the device that has the frames. It needs nothing installed.
        Gpu,
        /// ONNX Runtime, on the host.
        Cpu,
    }
}

/// A model with its engine. It prepares the model for the shapes that it is given, and again when those change.
pub struct Session {
    model: Model,
    engine: Engine,
    latest: Mutex<Option<(Vec<Outline>, Ready)>>,
    runner: Mutex<Option<Arc<Runner>>>,
}

/// A model that is prepared for inputs of certain shapes.
#[derive(Clone)]
enum Ready {
    Kernels(Gpu, Arc<Routine>),
    /// The outlines are those of the results for inputs of zeros.
    Runtime(Arc<Runner>, Vec<Outline>),
}

impl Session {
    /// It does no work until the model is first run.
    pub fn new(model: &Model, engine: Engine) -> Self {
        Self { model: model.clone(), engine, latest: Mutex::default(), runner: Mutex::default() }
    }

    /// The model that it runs.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The engine that was asked for.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Runs the model on an array for each of its inputs, and gives one for each output.
    pub fn run(&self, inputs: &[Array]) -> Result<Vec<Array>> {
        let results = match self.ready_for(inputs)? {
            Ready::Kernels(_, routine) => routine.run("network", inputs),
            Ready::Runtime(runner, _) => runner.run(inputs),
        };
        results.map_err(|error| self.blame(error))
    }

    /// Has the model run for each frame, on [arrays of the plan](Plan::array). It gives a prediction for each output.
    pub fn plan(&self, plan: &mut Plan, inputs: &[Array]) -> Result<Vec<Prediction>> {
        match self.ready_for(inputs)? {
            Ready::Kernels(_, routine) => {
                Ok(plan.add_routine(&routine, inputs)?.into_iter().map(Prediction::on_device).collect())
            }
            Ready::Runtime(runner, outputs) => Ok(HostRun::new(plan, runner, inputs)?.predictions(outputs)),
        }
    }

    fn blame(&self, problem: impl ToString) -> Error {
        Error::file(self.model.path(), problem.to_string())
    }

    fn ready_for(&self, inputs: &[Array]) -> Result<Ready> {
        let inputs = Vec::from_iter(inputs.iter().map(Array::outline));
        let mut latest = self.latest.lock();
        match &*latest {
            Some((_, Ready::Kernels(gpu, _))) if !gpu.is(&Gpu::current()?) => {}
            Some((known, ready)) if *known == inputs => return Ok(ready.clone()),
            _ => {}
        }
        self.check(&inputs)?;
        // The old weights leave the device before the new ones come.
        *latest = None;
        let ready = self.prepare(&inputs)?;
        Ok(latest.insert((inputs, ready)).1.clone())
    }

    fn check(&self, given: &[Outline]) -> Result<()> {
        let declared = self.model.inputs();
        if given.len() != declared.len() {
            let all = Vec::from_iter(declared.iter().map(ToString::to_string)).join(", ");
            return Err(
                self.blame(format!("it was given {} arrays; give one for each of [{all}]", given.len()))
            );
        }
        for (info, given @ Outline { shape, dtype }) in declared.iter().zip(given) {
            if !info.admits(given) {
                return Err(self.blame(format!("it takes {info}, but was given {shape:?} of {dtype}")));
            }
            if byte_size(shape, *dtype).is_none_or(|bytes| bytes > MAX_INPUT_BYTES) {
                return Err(self.blame(format!("{info} would take over 4 GiB; use a smaller model")));
            }
        }
        Ok(())
    }

    fn prepare(&self, inputs: &[Outline]) -> Result<Ready> {
        let (ours, theirs): (Way, Way) = (("our own engine", Self::kernels), ("ONNX Runtime", Self::runtime));
        let ready = match self.engine {
            Engine::Gpu => self.kernels(inputs).map_err(|cause| format!("{cause}; try `engine=cpu`")),
            Engine::Cpu => self.runtime(inputs).map_err(|cause| cause.to_string()),
            Engine::Auto if !has_gpu() && runtime_library().is_ok() => {
                self.with_fallback(inputs, theirs, ours)
            }
            Engine::Auto => self.with_fallback(inputs, ours, theirs),
        };
        let is_open =
            |input: &TensorInfo| input.shape().is_some_and(|shape| shape.iter().skip(1).any(Option::is_none));
        ready.map_err(|problem| match self.model.inputs().iter().zip(inputs).find(|(input, _)| is_open(input)) {
            Some((_, Outline { shape, .. })) => self.blame(format!(
                "{problem}. It was fed the shape {shape:?}; many models need sides that are multiples of 16 or 32, which `size` can set"
            )),
            None => self.blame(problem),
        })
    }

    fn with_fallback(
        &self,
        inputs: &[Outline],
        (first, prefer): Way,
        (second, fall_back): Way,
    ) -> Result<Ready, String> {
        prefer(self, inputs).or_else(|cause| {
            let ready = fall_back(self, inputs)
                .map_err(|other| format!("{first} cannot run it: {cause}. Nor can {second}: {other}"))?;
            let path = self.model.path().display();
            crate::notice(format_args!("`{path}` runs on {second}, as {first} cannot run it: {cause}"));
            Ok(ready)
        })
    }

    fn kernels(&self, inputs: &[Outline]) -> Result<Ready> {
        Ok(Ready::Kernels(Gpu::current()?, Arc::new(lowering::lower(&self.model, inputs)?)))
    }

    /// One run on zeros shows the shapes of the results, and whether the model takes such inputs at all.
    fn runtime(&self, inputs: &[Outline]) -> Result<Ready> {
        let zeros = |Outline { shape, dtype }: &Outline| Array::scalar(false, *dtype)?.broadcast_to(shape);
        let (zeros, mut kept) = (inputs.iter().map(zeros).collect::<Result<Vec<_>>>()?, self.runner.lock());
        let (runner, results) = match &*kept {
            Some(runner) => (runner.clone(), runner.run(&zeros)?),
            None => Runner::new(&self.model, &zeros).map(|(runner, results)| (Arc::new(runner), results))?,
        };
        *kept = Some(runner.clone());
        Ok(Ready::Runtime(runner, results.iter().map(Array::outline).collect()))
    }
}

/// An engine's name in a message, and the way to prepare a model for it.
type Way = (&'static str, fn(&Session, &[Outline]) -> Result<Ready>);

fn has_gpu() -> bool {
    Gpu::current().is_ok_and(|gpu| !gpu.adapter().is_software())
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("model", &self.model)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
