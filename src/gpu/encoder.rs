//! Encodes one submission, with the stamps that will prove that it ran.

use std::ops::RangeInclusive;

use super::fixtures::{ALL_LOTS, Fixtures};
use super::receipt::Receipt;
use super::{Dispatch, Gpu};

pub(super) struct Encoder<'a> {
    gpu: &'a Gpu,
    fixtures: &'a Fixtures,
    raw: wgpu::CommandEncoder,
    receipt: Receipt,
    /// The passes that the device will have counted, those of earlier submissions too.
    passes: u32,
    has_unstamped_commands: bool,
    has_reporting_kernel: bool,
}

impl<'a> Encoder<'a> {
    /// The `receipt` must have room for one stamp more than there will be passes.
    pub fn new(gpu: &'a Gpu, fixtures: &'a Fixtures, receipt: Receipt, passes: u32) -> Self {
        let label = gpu.0.labels_commands.then_some("cineflow");
        let raw = gpu.0.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        Self {
            gpu,
            fixtures,
            raw,
            receipt,
            passes,
            has_unstamped_commands: false,
            has_reporting_kernel: false,
        }
    }

    /// Lends wgpu's encoder, for copies and drawing.
    pub fn raw(&mut self) -> &mut wgpu::CommandEncoder {
        self.has_unstamped_commands = true;
        &mut self.raw
    }

    /// Encodes a compute pass, in which the workgroups run that have these `lots`. A submission can have
    /// only one range of them that is not [`ALL_LOTS`].
    pub fn pass<'d>(
        &mut self,
        dispatches: impl IntoIterator<Item = &'d Dispatch, IntoIter: Clone>,
        lots: RangeInclusive<u32>,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let fixtures = self.fixtures;
        if std::mem::take(&mut self.has_unstamped_commands) && fixtures.stamp.is_some() {
            self.receipt.stamp(&mut self.raw, fixtures);
        }
        let is_whole = lots == ALL_LOTS;
        if !is_whole {
            fixtures.choose_piece(&self.gpu.0.queue, lots);
        }
        let (has_labels, dispatches) = (self.gpu.0.labels_commands, dispatches.into_iter());
        let label = has_labels.then(|| {
            let mut names: Vec<&str> = dispatches.clone().map(|dispatch| &*dispatch.label).collect();
            names.dedup();
            names.join(", ")
        });
        let descriptor = wgpu::ComputePassDescriptor { label: label.as_deref(), timestamp_writes };
        let mut pass = self.raw.begin_compute_pass(&descriptor);
        for Dispatch { label, pipeline, group, immediates, workgroups: [x, y, z], .. } in dispatches {
            if has_labels {
                pass.push_debug_group(label);
            }
            pass.set_pipeline(&pipeline.pipeline);
            pass.set_bind_group(0, group, &[]);
            if !immediates.is_empty() {
                pass.set_immediates(0, bytemuck::cast_slice(immediates));
            }
            if let Some(guard) = fixtures.guard_of(&pipeline.traits) {
                pass.set_bind_group(1, if is_whole { &guard.whole } else { &guard.piece }, &[]);
            }
            pass.dispatch_workgroups(*x, *y, *z);
            if has_labels {
                pass.pop_debug_group();
            }
            self.has_reporting_kernel |= pipeline.traits.reports_as.is_some();
        }
        if let Some((stamp, group)) = &fixtures.stamp {
            pass.set_pipeline(stamp);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            self.passes = self.passes.wrapping_add(1);
        }
    }

    /// Gives the commands, their receipt, and the new count of passes.
    pub fn finish(mut self) -> (wgpu::CommandBuffer, Receipt, u32) {
        self.receipt.take_status(&mut self.raw, self.fixtures, self.passes);
        if self.has_reporting_kernel {
            Receipt::clear_report(&mut self.raw, self.fixtures);
        }
        self.receipt.stamp(&mut self.raw, self.fixtures);
        (self.raw.finish(), self.receipt, self.passes)
    }
}
