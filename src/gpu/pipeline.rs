//! Compiles WGSL to compute pipelines, once for each distinct text.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Gpu;
use crate::Result;

/// Bounds the cache for a stream whose frame size never settles.
const MAX_PIPELINES: usize = 512;

/// How a kernel uses one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Uniform,
    Read,
    Write,
}

pub(crate) struct Pipeline {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

#[derive(Default)]
pub(super) struct PipelineCache(Mutex<HashMap<String, Arc<Pipeline>>>);

impl Gpu {
    /// The pipeline of a module with one entry point, whose bindings in group 0 count from 0.
    pub(crate) fn pipeline(&self, wgsl: &str, bindings: &[Access]) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.0.pipelines.0.lock().get(wgsl) {
            return Ok(pipeline.clone());
        }
        let pipeline = Arc::new(self.guarded(|| compile(&self.0.device, wgsl, bindings))?);
        let mut cache = self.0.pipelines.0.lock();
        if cache.len() >= MAX_PIPELINES {
            cache.clear();
        }
        cache.insert(wgsl.into(), pipeline.clone());
        Ok(pipeline)
    }
}

fn compile(device: &wgpu::Device, wgsl: &str, bindings: &[Access]) -> Pipeline {
    let entry = |(binding, access): (u32, &Access)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: match access {
                Access::Uniform => wgpu::BufferBindingType::Uniform,
                Access::Read => wgpu::BufferBindingType::Storage { read_only: true },
                Access::Write => wgpu::BufferBindingType::Storage { read_only: false },
            },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    // Spelled out, because a derived layout leaves out the bindings that a shader never uses.
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    let layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        })),
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    Pipeline { pipeline, layout }
}
