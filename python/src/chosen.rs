//! The one device that a Python process works on, if it has chosen one.

use cineflow::Gpu;
use parking_lot::Mutex;

static CHOSEN: Mutex<Option<Gpu>> = Mutex::new(None);

pub fn gpu() -> Option<Gpu> {
    CHOSEN.lock().clone()
}

pub fn set(gpu: Gpu) {
    *CHOSEN.lock() = Some(gpu);
}
