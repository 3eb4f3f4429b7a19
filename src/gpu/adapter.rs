//! Lists the machine's adapters and picks one.

use std::fmt;

use wgpu::{Backend, DeviceType, PowerPreference};

use crate::{Error, Result};

/// The oldest version of Mesa that is known to run every loop to its end, and to load without a loop over lanes.
const CURRENT_MESA: (u32, u32) = (26, 1);
/// The commands that install a current software driver beside the system's, and choose it. The README has them too.
const INSTALL_MESA: &str = "micromamba create -y -p ~/mesa -c conda-forge mesa-lavapipe && \
                            export VK_ICD_FILENAMES=$(echo ~/mesa/share/vulkan/icd.d/*)";

/// What an adapter calls itself.
#[derive(Clone, Debug)]
pub struct AdapterInfo(wgpu::AdapterInfo);

impl AdapterInfo {
    pub(super) fn of(adapter: &wgpu::Adapter) -> Self {
        Self(adapter.get_info())
    }

    /// The product's name, such as `NVIDIA GeForce RTX 4070`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether kernels run on the CPU, through a software driver.
    pub fn is_software(&self) -> bool {
        self.0.device_type == DeviceType::Cpu
    }

    /// The driver's name and version, as far as the system tells them.
    pub fn driver(&self) -> String {
        format!("{} {}", self.0.driver, self.0.driver_info).trim().into()
    }

    /// The adapter's place on the PCI bus, such as `0000:01:00.0`, if the system tells it.
    /// [`Gpu::open`](crate::Gpu::open) takes it too.
    pub fn pci_address(&self) -> Option<&str> {
        Some(self.0.device_pci_bus_id.as_str()).filter(|address| !address.is_empty())
    }

    /// The graphics API that reaches the adapter: `vulkan`, `metal` or `dx12`.
    pub fn backend(&self) -> &'static str {
        self.0.backend.to_str()
    }

    /// The kind of adapter: `discrete`, `integrated`, `virtual`, `software` or `other`.
    pub fn kind(&self) -> &'static str {
        match self.0.device_type {
            DeviceType::DiscreteGpu => "discrete",
            DeviceType::IntegratedGpu => "integrated",
            DeviceType::VirtualGpu => "virtual",
            DeviceType::Cpu => "software",
            DeviceType::Other => "other",
        }
    }

    /// Whether this is Mesa's software driver, in a version that may end long loops early without a word.
    ///
    /// There, an invocation has 65,535 rounds for all its loops, and more give [`Error::LoopsCutShort`].
    pub fn may_cut_loops(&self) -> bool {
        self.is_old_llvmpipe()
    }

    pub(crate) fn is_old_llvmpipe(&self) -> bool {
        self.0.name.starts_with("llvmpipe") && mesa_version(&self.0.driver_info) < Some(CURRENT_MESA)
    }

    /// What a user without a GPU is told, once.
    pub(super) fn software_notice(&self) -> String {
        match self.0.driver_info.split(" (").next().filter(|_| self.is_old_llvmpipe()) {
            Some(version) => format!(
                "kernels run on the CPU, through the old driver of {version}; a GPU is much faster, and Mesa 26 is \
                 about twice as fast: `{INSTALL_MESA}`"
            ),
            None => format!("kernels run on the CPU, through {}; a GPU is much faster", self.name()),
        }
    }

    pub(crate) fn shares_host_memory(&self) -> bool {
        matches!(self.0.device_type, DeviceType::Cpu | DeviceType::IntegratedGpu)
    }
}

fn mesa_version(driver_info: &str) -> Option<(u32, u32)> {
    let mut numbers = driver_info.strip_prefix("Mesa ")?.split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}

impl fmt::Display for AdapterInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = format!("{}, {} {}", self.kind(), self.backend(), self.0.driver_info);
        write!(f, "{} [{}]", self.0.name, details.trim_end())
    }
}

/// Creates an instance that obeys `WGPU_BACKEND` and wgpu's other environment variables.
pub(super) fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Nothing here dispatches indirectly, and the check compiles a shader at start-up.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    wgpu::Instance::new(descriptor.with_env())
}

/// Lists every adapter, best first. There is at least one.
pub(super) fn ranked(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() {
        let filter = std::env::var("WGPU_BACKEND").map(|backend| format!(" for WGPU_BACKEND={backend}"));
        return Err(Error::NoAdapter { filter: filter.unwrap_or_default() });
    }
    let save_power = PowerPreference::from_env() == Some(PowerPreference::LowPower);
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        // Where two backends offer one card, Vulkan is the one that the tests run on.
        (rank(info.device_type, save_power), info.backend != Backend::Vulkan)
    });
    Ok(adapters)
}

fn rank(device_type: DeviceType, save_power: bool) -> u8 {
    match device_type {
        DeviceType::IntegratedGpu if save_power => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        DeviceType::VirtualGpu | DeviceType::Other => 3,
        DeviceType::Cpu => 4,
    }
}

/// Finds `wanted` among `names`. It is a position, or part of a name in any case.
pub(super) fn find(names: &[String], wanted: &str) -> Result<usize> {
    let by_number = wanted.parse().ok().filter(|&position| position < names.len());
    // A lone digit is a position; "4070" is a name.
    let is_digit = matches!(wanted.as_bytes(), [b'0'..=b'9']);
    let by_name =
        || names.iter().position(|name| !is_digit && name.to_lowercase().contains(&wanted.to_lowercase()));
    by_number.or_else(by_name).ok_or_else(|| {
        let listed: Vec<_> =
            names.iter().enumerate().map(|(position, name)| format!("{position}: {name}")).collect();
        Error::UnknownAdapter { wanted: wanted.into(), available: listed.join("; ") }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mesas_version_is_read_from_its_description() {
        assert_eq!(mesa_version("Mesa 22.3.6 (LLVM 15.0.6)"), Some((22, 3)));
        assert_eq!(mesa_version("Mesa 26.10.0-devel (git-1a2b)"), Some((26, 10)));
        assert_eq!(["", "Mesa 26", "580.65.06"].map(mesa_version), [None; 3]);
    }

    #[test]
    fn adapters_are_found_by_position_or_part_of_the_name() {
        let names = ["NVIDIA RTX 4070".to_string(), "llvmpipe".to_string()];
        assert_eq!(find(&names, "1").unwrap(), 1);
        assert_eq!(find(&names, "LLVM").unwrap(), 1);
        assert_eq!(find(&names, "4070").unwrap(), 0);
        assert!(find(&names, "7").unwrap_err().to_string().contains("1: llvmpipe"));
    }

    #[test]
    fn real_gpus_rank_before_software_and_power_preference_swaps_them() {
        use DeviceType::*;
        let order = |save_power| {
            let mut types = [Cpu, IntegratedGpu, DiscreteGpu];
            types.sort_by_key(|&device_type| rank(device_type, save_power));
            types
        };
        assert_eq!(order(false), [DiscreteGpu, IntegratedGpu, Cpu]);
        assert_eq!(order(true), [IntegratedGpu, DiscreteGpu, Cpu]);
    }
}
