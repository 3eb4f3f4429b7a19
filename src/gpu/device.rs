//! An open device with its queue, pool and pipeline cache.

use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Once, OnceLock};

use parking_lot::Mutex;
use wgpu::Features;

use super::activity::Work;
use super::fixtures::Fixtures;
use super::pipeline::PipelineCache;
use super::pool::Pool;
use super::submission::Submissions;
use super::{AdapterInfo, adapter};
use crate::{Error, Result};

/// The mend that the error of a lost device offers.
const AFTER_LOSS: &str = "if a kernel took seconds, give it less to do; else check the driver, and run again";

/// An open GPU. Clones share it.
///
/// A graph uses [`Gpu::shared`] unless it is given another.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Device>);

pub(crate) struct Device {
    #[cfg_attr(not(any(feature = "cli", feature = "window")), expect(dead_code))]
    pub instance: wgpu::Instance,
    #[cfg_attr(not(any(feature = "cli", feature = "window")), expect(dead_code))]
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    /// Whether kernels may read and write buffers that the host maps.
    pub unified: bool,
    /// Whether each command buffer, pass and dispatch gets a label. wgpu copies those for every frame,
    /// so they are given only in debug builds and with `WGPU_DEBUG=1`, where a profiler can see them.
    pub(super) labels_commands: bool,
    /// How many screens the device draws on.
    pub screens: AtomicUsize,
    pub(super) submissions: Submissions,
    fixtures: OnceLock<Result<Fixtures, String>>,
    pub(super) pool: Arc<Pool>,
    pub(super) pipelines: PipelineCache,
    pub(super) work: Mutex<Work>,
    info: AdapterInfo,
    /// Why the device was lost. It never recovers.
    loss: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The process's default device, opened on first use.
    ///
    /// This is the best adapter, unless `WGPU_ADAPTER_NAME`, `WGPU_BACKEND` or
    /// `WGPU_POWER_PREF` says otherwise. A lost device is opened afresh.
    pub fn shared() -> Result<Self> {
        static SHARED: Mutex<Option<Gpu>> = Mutex::new(None);
        let mut shared = SHARED.lock();
        if let Some(gpu) = shared.as_ref().filter(|gpu| gpu.check().is_ok()) {
            return Ok(gpu.clone());
        }
        let wanted = std::env::var("WGPU_ADAPTER_NAME");
        Ok(shared.insert(Self::open(wanted.as_deref().unwrap_or("0"))?).clone())
    }

    /// Opens an adapter by its position in [`Gpu::adapters`], by part of its name or by its PCI address.
    pub fn open(name: &str) -> Result<Self> {
        let instance = adapter::instance();
        let mut adapters = adapter::ranked(&instance)?;
        let names: Vec<_> = adapters.iter().map(|adapter| AdapterInfo::of(adapter).to_string()).collect();
        let is_there = |adapter| {
            AdapterInfo::of(adapter).pci_address().is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        let position = adapters.iter().position(is_there).map_or_else(|| adapter::find(&names, name), Ok)?;
        let adapter = adapters.swap_remove(position);
        let info = AdapterInfo::of(&adapter);
        let mut wanted =
            Features::TIMESTAMP_QUERY | Features::IMMEDIATES | Features::SHADER_INT64 | Features::SHADER_F64;
        wanted.set(Features::MAPPABLE_PRIMARY_BUFFERS, info.shares_host_memory());
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("cineflow"),
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            // This asks for small blocks. The pool reuses buffers, so the speed of allocation does not matter.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(Error::device)?;
        if info.is_software() {
            static NOTICE: Once = Once::new();
            NOTICE.call_once(|| crate::notice(format_args!("{}", info.software_notice())));
        }
        let gpu = Self::assemble(instance, adapter, device, queue);
        gpu.watch_for_loss();
        Ok(gpu)
    }

    /// Lists every adapter on this machine, best first.
    pub fn adapters() -> Result<Vec<AdapterInfo>> {
        let adapters = adapter::ranked(&adapter::instance())?;
        Ok(adapters.iter().map(AdapterInfo::of).collect())
    }

    /// The adapter behind this device.
    pub fn adapter(&self) -> &AdapterInfo {
        &self.0.info
    }

    pub(crate) fn assemble(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Self {
        Self::assemble_within(device.limits(), instance, adapter, device, queue)
    }

    /// The `limits` may be lower than the device's own.
    pub(super) fn assemble_within(
        limits: wgpu::Limits,
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Self {
        let info = AdapterInfo::of(&adapter);
        Self(Arc::new(Device {
            unified: info.shares_host_memory()
                && device.features().contains(Features::MAPPABLE_PRIMARY_BUFFERS),
            limits,
            labels_commands: wgpu::InstanceFlags::from_env_or_default().contains(wgpu::InstanceFlags::DEBUG),
            screens: AtomicUsize::new(0),
            submissions: Submissions::default(),
            fixtures: OnceLock::new(),
            pool: Arc::default(),
            pipelines: PipelineCache::default(),
            work: Mutex::default(),
            loss: Arc::default(),
            info,
            instance,
            adapter,
            device,
            queue,
        }))
    }

    /// Replaces wgpu's handlers, which panic. An application's own device keeps its handlers.
    fn watch_for_loss(&self) {
        let loss = self.0.loss.clone();
        self.0.device.set_device_lost_callback(move |reason, message| {
            loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        let loss = self.0.loss.clone();
        self.0.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            // Another device's check of who owns a buffer makes a mistake on purpose.
            if !(matches!(error, wgpu::Error::Validation { .. }) && crate::silence::is_silent()) {
                loss.get_or_init(|| error.to_string());
            }
        }));
    }

    pub(crate) fn has_int64(&self) -> bool {
        self.0.device.features().contains(Features::SHADER_INT64)
    }

    /// WGSL reaches the bits of an f64 only through a u64, so this needs both.
    pub(crate) fn has_f64(&self) -> bool {
        self.0.device.features().contains(Features::SHADER_F64 | Features::SHADER_INT64)
    }

    /// The most bytes that a dispatch can carry in its command buffer.
    pub(crate) fn max_immediate_bytes(&self) -> usize {
        let has_them = self.0.device.features().contains(Features::IMMEDIATES);
        if has_them { self.0.limits.max_immediate_size as usize } else { 0 }
    }

    /// The most bytes that a kernel can see of a uniform buffer.
    pub(crate) fn max_uniform_bytes(&self) -> usize {
        self.0.limits.max_uniform_buffer_binding_size as usize
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Fails once the device is lost.
    pub(crate) fn check(&self) -> Result<()> {
        match self.0.loss.get() {
            Some(reason) => Err(self.lose(reason)),
            None => Ok(()),
        }
    }

    /// Gives the device up. The error has the first reason that was found.
    pub(super) fn lose(&self, reason: &str) -> Error {
        let reason = self.0.loss.get_or_init(|| reason.into());
        Error::device(format!("the device was lost ({reason}); {AFTER_LOSS}"))
    }

    pub(super) fn fixtures(&self) -> Result<&Fixtures> {
        let make = || self.guarded(|| Fixtures::new(&self.0.device, self.adapter()));
        let made = self.0.fixtures.get_or_init(|| make().map_err(|error| error.to_string()));
        made.as_ref().map_err(|reason| self.lose(reason))
    }

    /// Runs wgpu calls and returns the error that they raise, if any.
    pub(crate) fn guarded<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        self.attempt(calls)?.map_err(Error::device)
    }

    /// This is [`Gpu::guarded`] for callers that can recover from some of wgpu's errors.
    pub(super) fn attempt<T>(&self, calls: impl FnOnce() -> T) -> Result<Result<T, wgpu::Error>> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Internal, OutOfMemory, Validation].map(|filter| self.0.device.push_error_scope(filter));
        let value = calls();
        // Scopes close innermost first, and all must close.
        let first_error =
            scopes.into_iter().rev().fold(None, |first, scope| first.or(pollster::block_on(scope.pop())));
        self.check()?;
        Ok(first_error.map_or(Ok(value), Err))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gpu({})", self.0.info)
    }
}
