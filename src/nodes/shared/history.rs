//! What a node keeps of earlier frames. It stays on the device.
//!
//! A frame that comes again, because a parameter changed while paused, replaces itself. A frame of
//! another size or type starts afresh.

use std::collections::VecDeque;

use crate::nodes::shader;
use crate::{Context, Image, ImageSpec, Kernel};

fn is_alike(a: &ImageSpec, b: &ImageSpec) -> bool {
    a.layout() == b.layout()
}

/// The latest frames.
#[derive(Default)]
pub(in crate::nodes) struct History(VecDeque<Image>);

impl History {
    /// Adds the newest frame, and keeps `length` in all.
    pub fn push(&mut self, context: &Context, image: Image, length: usize) {
        self.0.pop_front_if(|_| context.is_repeat());
        self.0.retain(|earlier| is_alike(earlier.spec(), image.spec()));
        self.0.push_front(image);
        self.0.truncate(length);
    }

    /// The frame so many before the newest. The first frame stands in for those before it.
    pub fn before(&self, age: usize) -> &Image {
        &self.0[age.min(self.0.len() - 1)]
    }

    /// Newest first.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &Image> {
        self.0.iter()
    }
}

/// A result that the next frame's result is made from.
#[derive(Default)]
pub(in crate::nodes) struct Carried {
    before: Option<Image>,
    now: Option<Image>,
}

impl Carried {
    /// A trace of `spec`, which moves left to take the `newest` column.
    pub fn scroll(&mut self, context: &mut Context, spec: ImageSpec, newest: &Image) -> crate::Result<Image> {
        self.advance(context, &spec, |context, before| {
            let kernel = Kernel::pixel(shader!("shared/scroll.wgsl")).flag("IS_FIRST", before.is_none());
            context.compute(spec, kernel.bind("newest", newest).bind("before", before.unwrap_or(newest)))
        })
    }

    /// Calls `next` with the last frame's result, if there is one like `spec`, and keeps what it gives.
    pub fn advance(
        &mut self,
        context: &mut Context,
        spec: &ImageSpec,
        next: impl FnOnce(&mut Context, Option<&Image>) -> crate::Result<Image>,
    ) -> crate::Result<Image> {
        if !context.is_repeat() {
            self.before = self.now.take();
        }
        let image = next(context, self.before.as_ref().filter(|before| is_alike(before.spec(), spec)))?;
        Ok(self.now.insert(image).clone())
    }
}
