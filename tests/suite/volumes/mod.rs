//! Volumes: making them, looking into them, and their size.

mod looking;
#[cfg(target_os = "linux")]
mod mouse;
mod viewing;
