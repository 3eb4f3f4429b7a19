//! The few buffers and bindings that guards and receipts use. Each device has one set.

use std::ops::RangeInclusive;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, ComputePipeline, Device};

use super::AdapterInfo;
use super::guard::Traits;
use super::layout::{Access, bind_group_layout};

/// The range that holds the lot of every workgroup. A lot is a number that decides in which piece a
/// workgroup runs; see `shaders/gpu/guard.wgsl`.
pub(super) const ALL_LOTS: RangeInclusive<u32> = 0..=u32::MAX;
/// The rounds of the guard's trial loop, which are more than a compiler peels off a loop.
const TRIAL_ROUNDS: u32 = 4;

pub(super) struct Fixtures {
    /// The words 0 and 1, from which stamps are copied.
    pub digits: Buffer,
    /// This buffer holds the `cf_Status` of `guard.wgsl`.
    pub status: Buffer,
    /// The kernel that counts a pass, with its binding. A software driver has none: it runs a
    /// submission as one, and a dispatch costs it as much as a small frame does.
    pub stamp: Option<(ComputePipeline, BindGroup)>,
    /// The first is for kernels that only run in pieces, and the second for those that also report faults.
    guards: [GuardBindings; 2],
    piece_lots: Buffer,
}

/// Bind group 1 of a guarded kernel.
pub(super) struct GuardBindings {
    pub layout: BindGroupLayout,
    /// This group lets every workgroup run.
    pub whole: BindGroup,
    /// This group lets those workgroups run that [`Fixtures::choose_piece`] chose.
    pub piece: BindGroup,
}

impl Fixtures {
    pub fn new(device: &Device, adapter: &AdapterInfo) -> Self {
        let buffer = |label, words: &[u32], usage| {
            let contents = bytemuck::cast_slice(words);
            device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
        };
        let bind = |label, layout: &BindGroupLayout, buffers: &[&Buffer]| {
            let entries: Vec<_> = (0..)
                .zip(buffers)
                .map(|(binding, buffer)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(label),
                layout,
                entries: &entries,
            })
        };
        let status = buffer(
            "cineflow status",
            &[0; 3],
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        );
        let [all_lots, piece_lots] =
            ["cineflow guard, all lots", "cineflow guard, a piece's lots"].map(|label| {
                buffer(label, &piece_words(ALL_LOTS), BufferUsages::UNIFORM | BufferUsages::COPY_DST)
            });
        let guards = [1, 2].map(|bound| {
            let layout = bind_group_layout(
                device,
                "cineflow guard",
                &[(0, Access::Uniform), (1, Access::Write)][..bound],
            );
            let [whole, piece] = [&all_lots, &piece_lots]
                .map(|lots| bind("cineflow guard", &layout, &[lots, &status][..bound]));
            GuardBindings { layout, whole, piece }
        });
        let stamp = (!adapter.is_software()).then(|| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("cineflow stamp"),
                layout: None,
                module: &device.create_shader_module(wgpu::include_wgsl!("../../shaders/gpu/stamp.wgsl")),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let group = bind("cineflow stamp", &pipeline.get_bind_group_layout(0), &[&status]);
            (pipeline, group)
        });
        Self {
            digits: buffer("cineflow digits", &[0, 1], BufferUsages::COPY_SRC),
            status,
            stamp,
            guards,
            piece_lots,
        }
    }

    /// Gives the bindings of the kernel's guard, if it has one.
    pub fn guard_of(&self, kernel: &Traits) -> Option<&GuardBindings> {
        kernel.is_wrapped.then(|| &self.guards[usize::from(kernel.reports_as.is_some())])
    }

    /// Sets the lots of [`GuardBindings::piece`] for the next submission.
    pub fn choose_piece(&self, queue: &wgpu::Queue, lots: RangeInclusive<u32>) {
        queue.write_buffer(&self.piece_lots, 0, bytemuck::bytes_of(&piece_words(lots)));
    }
}

/// Lays the range out as `cf_Piece` of `guard.wgsl`.
fn piece_words(lots: RangeInclusive<u32>) -> [u32; 4] {
    [*lots.start(), *lots.end(), TRIAL_ROUNDS, 0]
}
