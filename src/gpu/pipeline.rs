//! Compiles WGSL to compute pipelines, once for each distinct text.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Gpu;
use super::cost::{Cost, CostKey};
use super::guard::{self, Needs, Traits};
use super::layout::{Access, bind_group_layout};
use super::slabs::{self, Slab};
use crate::cache::Cache;
use crate::output::StagedFile;
use crate::{Error, Result};

/// The most pipelines that a device keeps. On a software driver, each takes about 2 MiB.
const MAX_PIPELINES: usize = 256;
/// The most timings that one pipeline keeps.
const MAX_COSTS: usize = 256;

/// naga takes up to 16 kB of stack for each operator of a chain that it writes for Metal or Direct3D.
const COMPILER_STACK_BYTES: usize = 64 << 20;

/// A compiled kernel.
pub(crate) struct Pipeline {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) slabs: Vec<Slab>,
    pub(super) traits: Traits,
    pub(super) has_run: AtomicBool,
    pub(super) costs: Cache<CostKey, Cost, MAX_COSTS>,
}

/// A module's WGSL. It is looked up for every dispatch, so it is hashed only once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    hash: u64,
    text: Arc<str>,
}

impl Code {
    pub fn new(text: &str) -> Self {
        Self { hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(text), text: text.into() }
    }
}

impl Hash for Code {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}

/// A device's pipelines, each under its text, its entry point and its buffers' numbers of slabs.
pub(super) type PipelineCache = Cache<(Code, Option<String>, Vec<usize>), Arc<Pipeline>, MAX_PIPELINES>;

impl Gpu {
    /// Fails if one dispatch cannot have this many workgroups.
    pub(crate) fn check_workgroups(&self, workgroups: [u32; 3]) -> Result<()> {
        let needed = workgroups.into_iter().max().unwrap_or(0).into();
        let limit = self.0.limits.max_compute_workgroups_per_dimension.into();
        if needed > limit {
            return Err(Error::DeviceLimit { what: "the number of workgroups on one axis", needed, limit });
        }
        Ok(())
    }

    /// The most storage buffers that a kernel with one uniform buffer can bind, beside those of its guard.
    /// The guard takes one if the kernel `may_report` a fault.
    pub(crate) fn max_storage_bindings(&self, may_report: bool) -> usize {
        let limits = &self.0.limits;
        // Metal counts the kernel's and the guard's uniform buffers against the same limit.
        let shared = limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(2);
        let all = limits.max_storage_buffers_per_shader_stage.min(shared) as usize;
        all.saturating_sub(usize::from(may_report))
    }

    /// Binds the first bytes of each buffer, as these slabs.
    pub(super) fn create_bind_group(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        slabs: &[Slab],
        buffers: &[(&wgpu::Buffer, u64)],
    ) -> Result<wgpu::BindGroup> {
        let entry = |slab: &Slab| {
            let (buffer, bytes) = buffers[slab.buffer];
            // The pool's padding may take a buffer past the limit.
            let most = if slab.access == Access::Uniform {
                self.max_uniform_bytes() as u64
            } else {
                self.slab_bytes()
            };
            let size = wgpu::BufferSize::new(bytes.saturating_sub(slab.start).min(most));
            let range = wgpu::BufferBinding { buffer, offset: slab.start, size };
            wgpu::BindGroupEntry { binding: slab.binding, resource: wgpu::BindingResource::Buffer(range) }
        };
        let entries: Vec<_> = slabs.iter().map(entry).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries };
        self.guarded(|| self.0.device.create_bind_group(&descriptor))
    }

    /// Gives the pipeline of the named entry point, or of the only one. `bindings` are the buffers of
    /// group 0 that it is given, with their numbers, and `slab_counts` says how many slabs each has.
    ///
    /// Equal texts share one pipeline, which keeps the `label` of the first.
    pub(crate) fn compile(
        &self,
        label: &str,
        wgsl: &Code,
        entry: Option<&str>,
        bindings: &[(u32, Access)],
        slab_counts: &[usize],
        zeroes_workgroup_memory: bool,
    ) -> Result<Arc<Pipeline>> {
        let key = (wgsl.clone(), entry.map(String::from), slab_counts.to_vec());
        if let Some(pipeline) = self.0.pipelines.get(&key) {
            return Ok(pipeline);
        }
        dump(wgsl)?;
        let needs =
            Needs { splits_all: !self.adapter().is_software(), checks_loops: self.adapter().may_cut_loops() };
        let (mut module, traits) = guard::guarded(&wgsl.text, entry, needs)?;
        let slabs = slabs::listed(bindings, slab_counts, self.slab_bytes());
        self.check_slabs(&slabs, traits.reports_as.is_some())?;
        slabs::rewrite(&mut module, &slabs, self.slab_bytes())?;
        let bindings: Vec<_> = slabs.iter().map(|slab| (slab.binding, slab.access)).collect();
        let guard_layout = self.fixtures()?.guard_of(&traits).map(|guard| &guard.layout);
        let build = || {
            // Spelled out, because a derived layout leaves out the bindings that a shader never uses.
            let layout = bind_group_layout(&self.0.device, label, &bindings);
            let layouts: Vec<_> = std::iter::once(&layout).chain(guard_layout).map(Some).collect();
            Pipeline {
                pipeline: create_pipeline(&self.0.device, label, module, &layouts, zeroes_workgroup_memory),
                layout,
                slabs,
                traits,
                has_run: AtomicBool::new(false),
                costs: Cache::default(),
            }
        };
        let pipeline = Arc::new(with_deep_stack(|| self.guarded(build))?);
        self.0.work.lock().activity.compilations += 1;
        Ok(self.0.pipelines.keep(key, pipeline))
    }
}

/// Runs a compilation on a thread of its own, whose stack holds the longest chain that a shader may have.
fn with_deep_stack<T: Send>(compile: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("compile".into()).stack_size(COMPILER_STACK_BYTES);
        let outcome = thread.spawn_scoped(scope, compile).map_err(Error::other)?.join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Writes the text into the folder that `CINEFLOW_DUMP_SHADERS` names, if it names one.
fn dump(Code { hash, text }: &Code) -> Result<()> {
    let Some(folder) = std::env::var_os("CINEFLOW_DUMP_SHADERS") else { return Ok(()) };
    let path = Path::new(&folder).join(format!("{hash:016x}.wgsl"));
    if path.exists() { Ok(()) } else { StagedFile::with(&path, &[text.as_bytes()])?.commit() }
}

fn create_pipeline(
    device: &wgpu::Device,
    label: &str,
    module: naga::Module,
    bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    zero_initialize_workgroup_memory: bool,
) -> wgpu::ComputePipeline {
    let immediates =
        module.global_variables.iter().find(|(_, known)| known.space == naga::AddressSpace::Immediate);
    let immediate_size =
        immediates.map_or(0, |(_, known)| module.types[known.ty].inner.size(module.to_ctx()));
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Naga(Cow::Owned(module)),
    });
    let layout = wgpu::PipelineLayoutDescriptor { label: Some(label), bind_group_layouts, immediate_size };
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout: Some(&device.create_pipeline_layout(&layout)),
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory,
            ..Default::default()
        },
        cache: None,
    })
}
