//! An image that only a viewer takes, and that the viewer did not show when its frame was computed.
//!
//! Its section fuses it away, or leaves it out, and sends the kernels and pixels that would make it. Pixels never
//! change, so the viewer can make the image at any later time, also of a paused or ended stream. The section
//! computes no frame again for that, so no state counts one twice and no other sink sees a difference.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::frame::{Image, ImageSpec, Payload};
use crate::gpu::{Gpu, Label, Recorder, Role, Storage};
use crate::graph::node::{Finish, caught};
use crate::kernel::{Operand, Program, Step};
use crate::{Error, Result};

/// Tells a section whether the viewer hides one of its outputs. Clones are the same switch.
#[derive(Clone, Default)]
pub(crate) struct TapSwitch(Arc<AtomicBool>);

impl TapSwitch {
    pub fn is_hidden(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[cfg(feature = "window")]
    pub fn set_hidden(&self, is_hidden: bool) {
        self.0.store(is_hidden, Ordering::Relaxed);
    }
}

/// How an output is made of a batch's steps. It is the same for every frame.
pub(super) struct Recipe {
    /// The node that errors are blamed on.
    pub node: Arc<str>,
    pub images: Vec<(Operand, ImageSpec)>,
    /// Makes the output of the `images`.
    pub finish: Finish,
    pub is_fusing: bool,
}

pub(crate) struct Withheld {
    recipe: Arc<Recipe>,
    steps: Arc<[Step]>,
    /// What the steps were given for this frame, with the nodes' state from before it.
    given: Vec<Arc<Storage>>,
    made: OnceLock<Payload>,
}

impl Withheld {
    /// `bytes` is its share of the memory that it keeps in use.
    pub(super) fn payload(
        recipe: Arc<Recipe>,
        steps: Arc<[Step]>,
        given: Vec<Arc<Storage>>,
        bytes: usize,
    ) -> Payload {
        Payload::Other { bytes, value: Arc::new(Self { recipe, steps, given, made: OnceLock::new() }) }
    }

    /// If `payload` stands for a withheld image, replaces it with that image. This waits for the GPU.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub fn redeem(payload: &mut Payload, gpu: &Gpu) -> Result<()> {
        let Payload::Other { value, .. } = payload else { return Ok(()) };
        let Some(this) = value.downcast_ref::<Self>() else { return Ok(()) };
        let made = this.made.get().cloned().map_or_else(|| gpu.scope(|| this.make(gpu)), Ok);
        let made = made.map_err(|error| error.in_node(&this.recipe.node, None))?;
        *payload = this.made.get_or_init(|| made).clone();
        Ok(())
    }

    fn make(&self, gpu: &Gpu) -> Result<Payload> {
        let Recipe { node, images, finish, is_fusing } = &*self.recipe;
        let step = |(index, step): (usize, &Step)| Step {
            call: step.call.clone(),
            inputs: step.inputs.clone(),
            is_kept: images.iter().any(|(operand, _)| *operand == Operand::Step(index)),
        };
        let steps: Vec<Step> = self.steps.iter().enumerate().map(step).collect();
        let program = Program::new(gpu, &steps, *is_fusing, |_| Label::from(node.to_string()))
            .map_err(|(_, error)| error)?;
        let mut recorder = Recorder::new(gpu);
        let results = program.record(&mut recorder, &self.given, |_| Role::Device)?;
        recorder.submit()?;
        let image = |(operand, spec): &(Operand, ImageSpec)| {
            let pixels = match *operand {
                Operand::Given(index) => Some(&self.given[index]),
                Operand::Step(step) => results[step].as_ref(),
            };
            let pixels = pixels.ok_or_else(|| Error::device("a kernel gave no result"))?;
            pixels.wait().map(|()| Image::from_storage(*spec, pixels.clone()))
        };
        let images: Vec<Image> = images.iter().map(image).collect::<Result<_>>()?;
        caught(|| finish(&images))
    }
}
