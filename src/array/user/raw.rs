//! A user's whole WGSL module, with its own bindings and entry points.

use std::fmt;
use std::sync::Arc;

use naga::valid::{Capabilities, ModuleInfo};
use naga::{AddressSpace, GlobalVariable, Module, ScalarKind, StorageAccess, TypeInner};

use crate::array::{Array, DType, Expression, asarray};
use crate::gpu::{Access, Code, Gpu, Recorder, Storage, Workload};
use crate::kernel::{Scalar, Wgsl, tokens};
use crate::{Error, Result};

/// WGSL as it is, with any number of `@compute` entry points. Each is compiled once.
///
/// Its buffers are in `@group(0)`, and are bound by their names. An array's elements lie in C
/// order, tightly packed, and `arrayLength` gives their number.
///
/// ```
/// use cineflow::{Array, array::RawModule};
///
/// let module = RawModule::new(
///     "@group(0) @binding(0) var<storage, read_write> values: array<f32>;
///      @group(0) @binding(1) var<uniform> gain: f32;
///      @compute @workgroup_size(64) fn amplify(@builtin(global_invocation_id) id: vec3<u32>) {
///          if id.x < arrayLength(&values) { values[id.x] *= gain; }
///      }",
/// )?;
/// let mut values = Array::from(vec![1f32, 2.0]);
/// module.kernel("amplify").bind_mut("values", &mut values).parameter("gain", 3f32).dispatch([1, 1, 1])?;
/// assert_eq!(*values.read::<f32>()?, [3.0, 6.0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone)]
pub struct RawModule(Arc<Parsed>);

struct Parsed {
    wgsl: Wgsl,
    /// The text that the device is given.
    compiled: Code,
    module: Module,
    info: ModuleInfo,
}

/// One run of an entry point, while its arguments are being bound.
#[derive(Debug)]
#[must_use]
pub struct RawKernel<'a> {
    module: &'a RawModule,
    entry: String,
    read: Vec<(String, Result<Array>)>,
    written: Vec<(String, &'a mut Array)>,
    parameters: Vec<(String, Scalar)>,
}

impl fmt::Debug for RawModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> = self.0.module.entry_points.iter().map(|entry| &entry.name).collect();
        f.debug_struct("RawModule").field("entry_points", &entries).finish_non_exhaustive()
    }
}

impl RawModule {
    /// Resolves the imports and checks the text. An error names its file and line.
    pub fn new(wgsl: impl Into<Wgsl>) -> Result<Self> {
        let wgsl = wgsl.into();
        let listing = wgsl.link_anew()?;
        let (module, info) = listing.check("", Capabilities::FLOAT64 | Capabilities::SHADER_INT64)?;
        if module
            .global_variables
            .iter()
            .any(|(_, variable)| variable.binding.is_some_and(|binding| binding.group != 0))
        {
            return Err(wgsl.error(None, "it binds outside `@group(0)`; put every buffer there"));
        }
        let compiled = Code::new(&tokens::without_array_aliases(listing.text()));
        Ok(Self(Arc::new(Parsed { wgsl, compiled, module, info })))
    }

    #[cfg(all(feature = "cli", feature = "window"))]
    pub(crate) fn is_written(&self, name: &str) -> bool {
        self.0.module.global_variables.iter().any(|(_, variable)| {
            variable.name.as_deref() == Some(name)
                && matches!(variable.space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE))
        })
    }

    /// Starts a run of the entry point with this name.
    pub fn kernel(&self, entry: &str) -> RawKernel<'_> {
        RawKernel {
            module: self,
            entry: entry.into(),
            read: Vec::new(),
            written: Vec::new(),
            parameters: Vec::new(),
        }
    }
}

impl<'a> RawKernel<'a> {
    /// Binds an array to a `var<storage, read>`, or its bytes to a `var<uniform>`.
    pub fn bind(mut self, name: &str, array: impl Into<Expression>) -> Self {
        self.read.push((name.into(), asarray(array)));
        self
    }

    /// Binds an array to a `var<storage, read_write>`. It changes as in [`Array::set`].
    pub fn bind_mut(mut self, name: &str, array: &'a mut Array) -> Self {
        self.written.push((name.into(), array));
        self
    }

    /// Sets a `var<uniform>` that is one number, or a member of one that is a struct of numbers.
    pub fn parameter(mut self, name: &str, value: impl Into<Scalar>) -> Self {
        self.parameters.push((name.into(), value.into()));
        self
    }

    /// Submits it, on this many workgroups. It does not wait for the device.
    pub fn dispatch(mut self, workgroups: [u32; 3]) -> Result<()> {
        let (Parsed { wgsl, compiled, module, info }, gpu) = (&*self.module.0, Gpu::current()?);
        let entries = module.entry_points.iter().map(|entry| entry.name.as_str());
        let entry = entries.clone().position(|name| name == self.entry);
        let entry = entry.ok_or_else(|| Error::unknown("entry point", &self.entry, entries))?;
        self.check_names(module, &gpu)?;
        gpu.check_workgroups(workgroups)?;
        let (size, limits) = (module.entry_points[entry].workgroup_size, &gpu.0.limits);
        let (threads, most) = (
            size.iter().map(|&side| u64::from(side)).product(),
            limits.max_compute_invocations_per_workgroup.into(),
        );
        if threads > most {
            return Err(Error::DeviceLimit { what: "the size of a workgroup", needed: threads, limit: most });
        }
        if let Some((_, unset)) = module.overrides.iter().find(|(_, constant)| constant.init.is_none()) {
            let name = unset.name.as_deref().unwrap_or_default();
            return Err(
                wgsl.error(None, format!("the override `{name}` has no value; give it one in the WGSL"))
            );
        }

        let (mut recorder, mut bindings, mut buffers, mut changes) =
            (Recorder::new(&gpu), Vec::new(), Vec::new(), Vec::new());
        recorder.set_label(self.entry.clone().into());
        let used = module
            .global_variables
            .iter()
            .filter(|(handle, _)| !info.get_entry_point(entry)[*handle].is_empty());
        for (variable, binding) in
            used.filter_map(|(_, variable)| Some((variable, variable.binding?.binding)))
        {
            let name = variable.name.as_deref().unwrap_or_default();
            let missing =
                |how: &str| wgsl.error(None, format!("`{}` uses `{name}`; give it with `{how}`", self.entry));
            let read =
                self.read.iter().position(|(bound, _)| bound == name).map(|found| self.read.remove(found).1);
            let (access, storage) = match (variable.space, read) {
                (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
                    let found = self
                        .written
                        .iter()
                        .position(|(bound, _)| bound == name)
                        .ok_or_else(|| missing("bind_mut"))?;
                    let array = self.written.remove(found).1;
                    check_type(module, variable, array)?;
                    array.make_whole()?;
                    array.evaluate()?;
                    let (is_exclusive, old) = (array.is_exclusive_on(&gpu), array.node.storage()?);
                    let new = if is_exclusive {
                        recorder.take_over(old)?
                    } else {
                        recorder.duplicate(old, array.role())?
                    };
                    changes.push((array, new.clone()));
                    (Access::Write, new)
                }
                (space, Some(array)) => {
                    let array = array?;
                    check_type(module, variable, &array)?;
                    (
                        if space == AddressSpace::Uniform { Access::Uniform } else { Access::Read },
                        array.packed_storage()?,
                    )
                }
                (AddressSpace::Uniform, None) => (Access::Uniform, self.uniform(module, variable)?),
                (_, None) => return Err(missing("bind")),
            };
            let least = module.types[variable.ty].inner.size(module.to_ctx()) as usize;
            if storage.len().next_multiple_of(4).max(4) < least {
                return Err(wgsl.error(
                    None,
                    format!(
                        "`{name}` takes at least {least} bytes, but has {}; bind a larger array",
                        storage.len()
                    ),
                ));
            }
            bindings.push((binding, access));
            buffers.push((recorder.bindable(&storage)?, storage.len()));
        }
        if workgroups.contains(&0) {
            return Ok(());
        }
        let sizes = buffers.iter().map(|(_, bytes)| *bytes as f64);
        let workload = Workload::of(sizes.chain(self.parameters.iter().map(|(_, value)| value.real())));
        let slabs = |(&(_, access), &(_, bytes)): (&(u32, Access), &(_, usize))| match access {
            Access::Uniform => 1,
            Access::Read | Access::Write => bytes.div_ceil(gpu.slab_bytes() as usize),
        };
        let slab_counts: Vec<_> = bindings.iter().zip(&buffers).map(slabs).collect();
        recorder.dispatch_exact(
            &gpu.compile(&self.entry, compiled, Some(&self.entry), &bindings, &slab_counts, true)?,
            buffers,
            workgroups,
            workload,
        )?;
        recorder.submit_paced()?;
        for (array, storage) in changes {
            *array = Array::from_storage(storage, array.shape(), array.dtype());
        }
        Ok(())
    }

    /// Refuses names that the module lacks, and types that the device does.
    fn check_names(&self, module: &Module, gpu: &Gpu) -> Result<()> {
        let variables = || {
            module
                .global_variables
                .iter()
                .map(|(_, variable)| variable)
                .filter(|variable| variable.binding.is_some())
        };
        let buffers: Vec<&str> = variables().filter_map(|variable| variable.name.as_deref()).collect();
        let bound = self.read.iter().map(|(name, _)| name).chain(self.written.iter().map(|(name, _)| name));
        if let Some(name) = bound.into_iter().find(|name| !buffers.contains(&name.as_str())) {
            return Err(Error::unknown("buffer", name, buffers));
        }
        let uniforms = variables().filter(|variable| variable.space == AddressSpace::Uniform);
        let numbers: Vec<&str> =
            uniforms.flat_map(|variable| members(module, variable)).map(|(name, ..)| name).collect();
        if let Some((name, _)) = self.parameters.iter().find(|(name, _)| !numbers.contains(&name.as_str())) {
            return Err(Error::unknown("parameter", name, numbers));
        }
        module
            .types
            .iter()
            .filter_map(|(_, ty)| ty.inner.scalar().and_then(dtype_of))
            .try_for_each(|dtype| gpu.require(dtype))
    }

    fn uniform(&self, module: &Module, variable: &GlobalVariable) -> Result<Arc<Storage>> {
        let mut words = vec![0u32; module.types[variable.ty].inner.size(module.to_ctx()) as usize / 4];
        for (name, offset, inner) in members(module, variable) {
            let wanted = if let TypeInner::Scalar(scalar) = inner { dtype_of(*scalar) } else { None };
            let given = self.parameters.iter().rfind(|(set, _)| set == name).map(|(_, value)| value);
            let value = given.filter(|value| Some(value.dtype) == wanted).ok_or_else(|| {
                let mend = match wanted.filter(|dtype| dtype.size() == 4) {
                    Some(dtype) => format!("set it to one {dtype} with `parameter`"),
                    None => "give the bytes of its whole uniform with `bind`".into(),
                };
                self.module.0.wgsl.error(None, format!("`{}` uses `{name}`; {mend}", self.entry))
            })?;
            words[offset as usize / 4] = value.bits;
        }
        Ok(Storage::on_host(words, usize::MAX))
    }
}

/// The name, byte offset and type of each member of a uniform, or of itself if it is no struct.
fn members<'m>(module: &'m Module, variable: &'m GlobalVariable) -> Vec<(&'m str, u32, &'m TypeInner)> {
    let name = |name: &'m Option<String>| name.as_deref().unwrap_or_default();
    match &module.types[variable.ty].inner {
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|member| (name(&member.name), member.offset, &module.types[member.ty].inner))
            .collect(),
        inner => vec![(name(&variable.name), 0, inner)],
    }
}

fn dtype_of(scalar: naga::Scalar) -> Option<DType> {
    let kind = match scalar.kind {
        ScalarKind::Float => 'f',
        ScalarKind::Sint => 'i',
        ScalarKind::Uint => 'u',
        _ => return None,
    };
    DType::of_kind(kind, scalar.width.into())
}

/// An array of `u32` may hold the bits of anything, and one of structs is the author's matter.
fn check_type(module: &Module, variable: &GlobalVariable, array: &Array) -> Result<()> {
    let TypeInner::Array { base, .. } = module.types[variable.ty].inner else { return Ok(()) };
    let scalar = match module.types[base].inner {
        TypeInner::Atomic(scalar) => Some(scalar),
        ref inner => inner.scalar(),
    };
    match scalar.and_then(dtype_of) {
        Some(declared) if declared != DType::U32 && declared != array.dtype().real() => {
            Err(Error::of_type(format!(
                "`{}` holds {declared}, but is given {array:?}; convert that with `astype`",
                variable.name.as_deref().unwrap_or_default()
            )))
        }
        _ => Ok(()),
    }
}
