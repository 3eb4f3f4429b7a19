//! Volumes: making them, looking into them, and their size.

#[cfg(target_os = "linux")]
mod mouse;
mod viewing;
