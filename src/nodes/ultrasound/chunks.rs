//! Channel data that is too large for one binding goes through a node a few transmits at a time.
//!
//! That is a read-back, as the host must cut the pieces and let each finish before the next takes its memory.

use std::ops::Range;

use crate::graph::Argument;
use crate::nodes::wgsl;
use crate::{ChannelData, Error, FilterPorts, Gpu, Image, ImageSpec, Kernel, Plan, Result};

/// Adds a kernel to a plan or runs it at once, and gives its result for the next to bind.
pub(in crate::nodes) type Run<'a> = &'a mut dyn FnMut(ImageSpec, Kernel) -> Result<Argument>;

/// The [`Run`] of a read-back.
pub(in crate::nodes) fn at_once(spec: ImageSpec, kernel: Kernel) -> Result<Argument> {
    Ok((&kernel.run(spec)?).into())
}

/// How many of `total` fit in a binding if each takes these bytes. One that is larger still works, in slabs.
pub(super) fn fitting(bytes_each: usize, total: usize) -> Result<usize> {
    Ok((Gpu::current()?.max_binding_bytes() as usize / bytes_each).clamp(1, total))
}

pub(super) fn ranges(total: usize, each: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(each).map(move |start| start..total.min(start + each))
}

/// A copy of some slices of an image that is on the host.
pub(super) fn slices(image: &Image, ranges: &[Range<usize>]) -> Result<Image> {
    let (bytes, each) = (image.array().read_bytes()?, image.spec().with_depth(None).bytes());
    Image::filled(image.spec().with_depth(ranges.iter().map(Range::len).sum::<usize>()), |mut rest| {
        for range in ranges {
            let part;
            (part, rest) = rest.split_at_mut(range.len() * each);
            part.copy_from_slice(&bytes[range.start * each..range.end * each]);
        }
        Ok(())
    })
}

/// The sum of the images that `part` makes of each item, of which there is at least one.
pub(super) fn sum<T>(items: impl IntoIterator<Item = T>, part: impl Fn(T) -> Result<Image>) -> Result<Image> {
    let mut total = None::<Image>;
    for item in items {
        let part = part(item)?;
        let add = Kernel::pixel(wgsl!("ultrasound/add_chunk.wgsl")).bind("part", &part);
        total = Some(total.map_or(Ok(part), |total| add.bind("total", &total).run(*total.spec()))?);
        // Waiting lets this part's buffers serve the next.
        Gpu::current()?.wait()?;
    }
    total.ok_or_else(|| Error::shape("the acquisition has no transmits; give it at least one"))
}

/// Work that treats each transmit on its own.
pub(super) trait PerTransmit: Sized + Send + Sync + 'static {
    /// The kernel that makes `output` of `data`, which has as many slices.
    fn kernel(&self, data: Argument, output: &ImageSpec, run: Run) -> Result<Kernel>;

    /// Plans the work. `bytes_each` is the most that any of its images takes for one transmit.
    fn plan(
        self,
        plan: &mut Plan,
        ports: FilterPorts<ChannelData>,
        output: ImageSpec,
        bytes_each: usize,
    ) -> Result<()> {
        let (input, transmits) = (plan.image(ports.input)?, output.extent()[2]);
        let per_chunk = fitting(bytes_each.max(input.spec().with_depth(None).bytes()), transmits)?;
        if per_chunk == transmits {
            let kernel = self.kernel(input.into(), &output, &mut |spec, kernel| {
                plan.temporary(spec, kernel).map(Into::into)
            })?;
            return plan.compute(ports.output, output, kernel);
        }
        plan.declare(ports.output, output)?;
        plan.read_back(ports.output.cast(), &[input], move |whole| {
            self.in_chunks(&whole[0], output, per_chunk)
        })
    }

    /// Does the work so many transmits at a time, and puts the result together on the host.
    fn in_chunks(&self, whole: &Image, output: ImageSpec, per_chunk: usize) -> Result<Image> {
        let each = output.with_depth(None).bytes();
        Image::filled(output, |bytes| {
            ranges(output.extent()[2], per_chunk).try_for_each(|range| {
                let (data, spec) =
                    (slices(whole, std::slice::from_ref(&range))?, output.with_depth(range.len()));
                let part = self.kernel((&data).into(), &spec, &mut at_once)?.run(spec)?;
                bytes[range.start * each..range.end * each].copy_from_slice(&part.array().read_bytes()?);
                Ok(())
            })
        })
    }
}
