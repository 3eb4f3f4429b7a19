//! The few buffers and bindings that guards and receipts use. Each device has one set.

use std::ops::RangeInclusive;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, ComputePipeline, Device};

use super::AdapterInfo;
use super::guard::Traits;
use super::pipeline::{Access, bind_group_layout};

/// The lots of all workgroups; see `shaders/gpu/guard.wgsl`.
pub(super) const ALL_LOTS: RangeInclusive<u32> = 0..=u32::MAX;
/// More than a compiler peels off a loop.
const TRIAL_ROUNDS: u32 = 4;

pub(super) struct Fixtures {
    /// The words 0 and 1, from which stamps are copied.
    pub digits: Buffer,
    /// `cf_Status` of `guard.wgsl`.
    pub status: Buffer,
    /// The kernel that counts a pass, with its binding. A software driver has none: it runs a
    /// submission as one, and a dispatch costs it as much as a small frame does.
    pub stamp: Option<(ComputePipeline, BindGroup)>,
    /// For kernels that only run in pieces, and for those that also report to the status.
    guards: [GuardBindings; 2],
    piece_lots: Buffer,
}

/// Bind group 1 of a guarded kernel.
pub(super) struct GuardBindings {
    pub layout: BindGroupLayout,
    /// Lets every workgroup run.
    pub whole: BindGroup,
    /// Lets those run that [`Fixtures::choose_piece`] chose.
    pub piece: BindGroup,
}

impl Fixtures {
    pub fn new(device: &Device, adapter: &AdapterInfo) -> Self {
        let buffer = |label, words: &[u32], usage| {
            let contents = bytemuck::cast_slice(words);
            device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
        };
        let bind = |layout: &BindGroupLayout, buffers: &[&Buffer]| {
            let entries: Vec<_> = (0..)
                .zip(buffers)
                .map(|(binding, buffer)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
        };
        let status = buffer(
            "status",
            &[0; 2],
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        );
        let [all_lots, piece_lots] = ["all lots", "a piece's lots"].map(|label| {
            buffer(label, &piece_words(ALL_LOTS), BufferUsages::UNIFORM | BufferUsages::COPY_DST)
        });
        let guards = [1, 2].map(|bound| {
            let layout = bind_group_layout(device, &[(0, Access::Uniform), (1, Access::Write)][..bound]);
            let [whole, piece] =
                [&all_lots, &piece_lots].map(|lots| bind(&layout, &[lots, &status][..bound]));
            GuardBindings { layout, whole, piece }
        });
        let stamp = (!adapter.is_software()).then(|| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("stamp"),
                layout: None,
                module: &device.create_shader_module(wgpu::include_wgsl!("../../shaders/gpu/stamp.wgsl")),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let group = bind(&pipeline.get_bind_group_layout(0), &[&status]);
            (pipeline, group)
        });
        Self { digits: buffer("digits", &[0, 1], BufferUsages::COPY_SRC), status, stamp, guards, piece_lots }
    }

    /// `None` if the kernel has no guard.
    pub fn guard_of(&self, kernel: &Traits) -> Option<&GuardBindings> {
        kernel.is_wrapped.then(|| &self.guards[usize::from(kernel.reports_as.is_some())])
    }

    /// Sets the lots of [`GuardBindings::piece`] for the next submission.
    pub fn choose_piece(&self, queue: &wgpu::Queue, lots: RangeInclusive<u32>) {
        queue.write_buffer(&self.piece_lots, 0, bytemuck::bytes_of(&piece_words(lots)));
    }
}

/// Laid out as `cf_Piece`.
fn piece_words(lots: RangeInclusive<u32>) -> [u32; 4] {
    [*lots.start(), *lots.end(), TRIAL_ROUNDS, 0]
}
