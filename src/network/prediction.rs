//! A model's outputs within a plan, whichever engine makes them.

use std::fmt;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Engine;
use super::runtime::Runner;
use crate::array::routine::Outline;
use crate::gpu::Storage;
use crate::graph::Temporary;
use crate::{Array, DType, Error, Image, ImageSpec, Kind, Output, Plan, Result};

/// One of a model's outputs, for every frame. It comes from [`Session::plan`](super::Session::plan).
pub struct Prediction {
    outline: Outline,
    origin: Origin,
}

enum Origin {
    Device(Array),
    Host { run: Arc<HostRun>, output: usize },
}

/// A run of ONNX Runtime for each frame, in a read-back of the model's inputs.
pub(super) struct HostRun {
    runner: Arc<Runner>,
    inputs: Vec<(Temporary, Outline)>,
    /// The results for the frames in flight, so that all outputs share one run. A frame is known by the
    /// pixels of its inputs.
    results: Mutex<Vec<(Weak<Storage>, Results)>>,
}

/// The model's outputs for one frame. There are none until it has run.
type Results = Arc<Mutex<Vec<Array>>>;

fn array_of(image: &Image, Outline { shape, dtype }: &Outline) -> Array {
    Array::from_storage(image.storage().clone(), shape, *dtype)
}

impl HostRun {
    pub fn new(plan: &mut Plan, runner: Arc<Runner>, inputs: &[Array]) -> Result<Arc<Self>> {
        plan.read_back_ahead(runner.lanes());
        // As a copy, an input has new pixels for each frame even if it is a still.
        let stored = |array: &Array| {
            let spec = ImageSpec::new(array.size(), 1, array.dtype().as_pixel());
            Ok((plan.temporary_array(spec, array)?, array.outline()))
        };
        let inputs = inputs.iter().map(stored).collect::<Result<_>>()?;
        Ok(Arc::new(Self { runner, inputs, results: Mutex::default() }))
    }

    pub fn predictions(self: Arc<Self>, outputs: Vec<Outline>) -> Vec<Prediction> {
        let prediction =
            |(output, outline)| Prediction { outline, origin: Origin::Host { run: self.clone(), output } };
        outputs.into_iter().enumerate().map(prediction).collect()
    }

    fn result(&self, images: &[Image], output: usize) -> Result<Array> {
        let shared = self.results_of(images);
        let mut results = shared.lock();
        if results.is_empty() {
            let inputs =
                images.iter().zip(&self.inputs).map(|(image, (_, outline))| array_of(image, outline));
            *results = self.runner.run(&inputs.collect::<Vec<_>>())?;
        }
        Ok(results[output].clone())
    }

    fn results_of(&self, images: &[Image]) -> Results {
        let frame = images.first().map(|first| Arc::downgrade(first.storage())).unwrap_or_default();
        let mut known = self.results.lock();
        known.retain(|(pixels, _)| pixels.strong_count() > 0);
        match known.iter().find(|(pixels, _)| pixels.ptr_eq(&frame)) {
            Some((_, results)) => results.clone(),
            None => known.push_mut((frame, Results::default())).1.clone(),
        }
    }
}

impl Prediction {
    pub(super) fn on_device(array: Array) -> Self {
        Self { outline: array.outline(), origin: Origin::Device(array) }
    }

    /// The length of each axis. With ONNX Runtime, a model may give each frame's result another shape.
    pub fn shape(&self) -> &[usize] {
        &self.outline.shape
    }

    /// The type of its elements.
    pub fn dtype(&self) -> DType {
        self.outline.dtype
    }

    /// The engine that makes it, which is never [`Engine::Auto`].
    pub fn engine(&self) -> Engine {
        if self.array().is_some() { Engine::Gpu } else { Engine::Cpu }
    }

    /// The array of the plan that stands for it, if it is made on the device.
    pub fn array(&self) -> Option<&Array> {
        match &self.origin {
            Origin::Device(array) => Some(array),
            Origin::Host { .. } => None,
        }
    }

    /// Says that `finish` makes `output` of each frame's result, on the host. See [`Plan::read_back`].
    pub fn read_back<K: Kind>(
        &self,
        plan: &mut Plan,
        output: Output<K>,
        finish: impl Fn(&Array) -> Result<K> + Send + Sync + 'static,
    ) -> Result<()> {
        match &self.origin {
            Origin::Device(array) => {
                let (row, outline) = (plan.row_of(array)?, self.outline.clone());
                plan.read_back(output, &[row], move |images| finish(&array_of(&images[0], &outline)))
            }
            &Origin::Host { ref run, output: index } => {
                let (inputs, run) = (Vec::from_iter(run.inputs.iter().map(|(image, _)| *image)), run.clone());
                plan.read_back(output, &inputs, move |images| finish(&run.result(images, index)?))
            }
        }
    }

    /// Says that `output` is an image of `spec`, whose elements `arrange` makes of the result.
    ///
    /// On the device, its array expression is fused with the model's last kernel.
    pub fn send<K>(
        &self,
        plan: &mut Plan,
        output: Output<K>,
        spec: ImageSpec,
        arrange: impl Fn(&Array) -> Result<Array> + Send + Sync + 'static,
    ) -> Result<()> {
        if let Some(array) = self.array() {
            return plan.compute_array_as(output, spec, arrange(array)?.astype(spec.dtype()));
        }
        let (output, planned) = (output.cast::<Image>(), self.outline.shape.clone());
        plan.declare(output, spec)?;
        self.read_back(plan, output, move |result| {
            let elements = arrange(result)?.astype(spec.dtype())?;
            if result.shape() != planned || elements.size() * spec.dtype().size() != spec.bytes() {
                return Err(Error::shape(format!(
                    "the model gave a result of shape {:?}, which makes no image of {spec}",
                    result.shape()
                )));
            }
            Ok(Image::from_storage(spec, elements.packed_storage()?))
        })
    }
}

impl fmt::Debug for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outline { shape, dtype } = &self.outline;
        f.debug_struct("Prediction").field("shape", shape).field("dtype", dtype).finish_non_exhaustive()
    }
}
