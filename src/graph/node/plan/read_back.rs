//! Code of a node that runs on the host, on what its kernels made.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Plan;
use super::planned::ReadBack;
use crate::frame::{Image, ImageSpec, Kind};
use crate::gpu::Recorder;
use crate::graph::node::{Kernel, Output, Temporary};
use crate::{Gpu, Result};

const MAX_THREADS: usize = 64;

/// Lets a read-back ask for a new plan, as when a frame has shown that a table is too small.
#[derive(Clone, Debug, Default)]
pub struct Replanner(Arc<AtomicBool>);

impl Replanner {
    /// Has the node planned again before its next frame.
    pub fn request(&self) {
        self.0.store(true, Ordering::Release);
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

impl Plan {
    /// Says that `finish` makes `output` of these images, which reach it in host memory and in this order.
    ///
    /// They come back with the frame's submission, and `finish` is called when that is done, on the thread of
    /// the first node that takes the result. Meanwhile the GPU goes on with later frames. A result that is
    /// dropped on its way is never made, so count or sum in a later node, not in `finish`.
    ///
    /// ```
    /// use cineflow::{FilterPorts, Image, Plan, Process, Result, array as np};
    ///
    /// struct Brightest;
    ///
    /// impl Process for Brightest {
    ///     type Ports = FilterPorts<Image, u8>;
    ///
    ///     fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
    ///         let one_pixel = plan.spec(ports.input)?.with_size(1, 1);
    ///         let greatest = plan.temporary_array(one_pixel, np::max(plan.array(ports.input)?, ..))?;
    ///         plan.read_back(ports.output, &[greatest], |images| Ok(images[0].read::<u8>()?[0]))
    ///     }
    /// }
    ///
    /// assert_eq!(cineflow::apply(Brightest, Image::from_vec(3, 1, vec![7u8, 90, 4])?)?, 90);
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    pub fn read_back<K: Kind>(
        &mut self,
        output: Output<K>,
        images: &[Temporary],
        finish: impl Fn(&[Image]) -> Result<K> + Send + Sync + 'static,
    ) -> Result<()> {
        self.read_back_with(output, images, &[], finish)
    }

    /// Like [`Plan::read_back`], but `finish` also gets the images of `left_on_device`, after the others.
    /// It can bind them to a kernel, and call [`Kernel::run`].
    pub fn read_back_with<K: Kind>(
        &mut self,
        output: Output<K>,
        images: &[Temporary],
        left_on_device: &[Temporary],
        finish: impl Fn(&[Image]) -> Result<K> + Send + Sync + 'static,
    ) -> Result<()> {
        let output = self.node.own(output.0)?;
        self.check_unmade(output)?;
        let placed = |image: &Temporary| Ok((self.check_place(image.place)?, image.spec));
        let read_back = ReadBack {
            output,
            images: images.iter().chain(left_on_device).map(placed).collect::<Result<_>>()?,
            fetched: images.len(),
            finish: Arc::new(move |images| finish(images).map(K::into_payload)),
        };
        self.planned.read_backs.push(read_back);
        Ok(())
    }

    /// Lets the node's read-backs work on so many frames at once, on threads of their own, if that is more than one.
    ///
    /// Each then starts as soon as its kernels are done, and not when its result is first taken.
    pub fn read_back_ahead(&mut self, frames: usize) {
        self.planned.read_back_threads = frames.min(MAX_THREADS);
    }

    /// A handle with which a read-back can have the node planned again.
    pub fn replanner(&mut self) -> Replanner {
        self.planned.replanner.get_or_insert_default().clone()
    }
}

impl Kernel {
    /// Runs the kernel now, by itself, on the [current](Gpu::current) device. It does not wait for the result.
    ///
    /// This is for code outside a plan, such as a read-back, so the kernel may bind only images and arrays.
    pub fn run(self, spec: ImageSpec) -> Result<Image> {
        let mut recorder = Recorder::new(&Gpu::current()?);
        let image = self.record_alone(&mut recorder, spec)?;
        recorder.submit_paced()?;
        Ok(image)
    }
}
