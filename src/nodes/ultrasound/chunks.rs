//! Channel data that is too large for one binding goes through a node a few transmits at a time.

use std::ops::Range;

use crate::graph::Argument;
use crate::{Context, Gpu, Image, ImageSpec, Input, Kernel, Output, Plan, Result};

/// Adds a kernel to a plan or records it at once, and gives its result for the next to bind.
pub(super) type Run<'a> = &'a mut dyn FnMut(ImageSpec, Kernel) -> Result<Argument>;

/// How many of `total` fit in a binding if each takes these bytes. With fewer than one, binding it says why.
pub(super) fn fitting(bytes_each: usize, total: usize) -> Result<usize> {
    Ok((Gpu::current()?.max_array_bytes() as usize / bytes_each).clamp(1, total))
}

pub(super) fn ranges(total: usize, each: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(each).map(move |start| start..total.min(start + each))
}

/// A copy of some slices of an image that is on the host, or has been fetched.
pub(super) fn slices(image: &Image, ranges: &[Range<usize>]) -> Result<Image> {
    let (bytes, each) = (image.array().read_bytes()?, image.spec().with_depth(None).layout().bytes());
    Image::filled(image.spec().with_depth(ranges.iter().map(Range::len).sum::<usize>()), |mut rest| {
        for range in ranges {
            let part;
            (part, rest) = rest.split_at_mut(range.len() * each);
            part.copy_from_slice(&bytes[range.start * each..range.end * each]);
        }
        Ok(())
    })
}

pub(super) fn on_host<K: crate::Kind + std::ops::Deref<Target = Image>>(
    context: &mut Context,
    input: Input<K>,
) -> Result<Image> {
    let image = Image::clone(context.input(input)?.data());
    context.fetch([&image].into_iter().filter(|image| !image.storage().is_on_host()))?;
    Ok(image)
}

/// Work that treats each transmit on its own.
pub(super) trait PerTransmit {
    /// The kernel that makes `output` of `data`, which has as many slices.
    fn kernel(&self, data: Argument, output: &ImageSpec, run: Run) -> Result<Kernel>;
}

/// How a node that works [`PerTransmit`] runs.
pub(super) struct Mapping<W> {
    work: W,
    output: ImageSpec,
    slices_per_chunk: usize,
}

impl<W: PerTransmit> Mapping<W> {
    /// `bytes_each` is the most that any of the work's images takes for a transmit.
    pub fn plan<K>(
        plan: &mut Plan,
        (input, port): (Input<K>, Output<K>),
        output: ImageSpec,
        bytes_each: usize,
        work: W,
    ) -> Result<Self> {
        let (slices, stored) = (output.extent()[2], plan.spec(input)?.with_depth(None).layout().bytes());
        let slices_per_chunk = fitting(bytes_each.max(stored), slices)?;
        if slices_per_chunk < slices {
            plan.declare(port, output)?;
        } else {
            let kernel = work.kernel(input.into(), &output, &mut |spec, kernel| {
                plan.temporary(spec, kernel).map(Into::into)
            })?;
            plan.compute(port, output, kernel)?;
        }
        Ok(Self { work, output, slices_per_chunk })
    }

    /// The result is put together on the host.
    pub fn process<K: crate::Kind + std::ops::Deref<Target = Image>>(
        &self,
        context: &mut Context,
        input: Input<K>,
        port: Output<K>,
    ) -> Result<()> {
        let (whole, each) = (on_host(context, input)?, self.output.with_depth(None).layout().bytes());
        let result = Image::filled(self.output, |bytes| {
            ranges(self.output.extent()[2], self.slices_per_chunk).try_for_each(|range| {
                let (data, output) =
                    (slices(&whole, std::slice::from_ref(&range))?, self.output.with_depth(range.len()));
                let kernel = self.work.kernel((&data).into(), &output, &mut |spec, kernel| {
                    Ok((&context.compute(spec, kernel)?).into())
                })?;
                let part = context.compute(output, kernel)?;
                context.fetch([&part])?;
                bytes[range.start * each..range.end * each].copy_from_slice(&part.array().read_bytes()?);
                Ok(())
            })
        })?;
        context.send(port.cast(), result)
    }
}
