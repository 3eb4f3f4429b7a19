//! The box of voxels that a volume has, and whether the device has room for it.

use super::settings::{Settings, StatedBox};
use crate::frame::PixelMap;
use crate::{Error, Gpu, Result};

/// A voxel's value and weight.
pub const BYTES_PER_SUM: f64 = 8.0;
/// A result may be on the device, on its way and on the host at once.
const COPIES_OF_RESULT: f64 = 3.0;
/// The kernel's floats tell a voxel's place well enough up to here.
const MAX_SIDE: f64 = 32_768.0;
/// A box grows by this share more than it must, and by at least so many voxels, so that it seldom has to.
const SPARE_SHARE: f64 = 0.25;
const SPARE_VOXELS: f64 = 16.0;

/// The least and the greatest coordinate along each axis.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub least: [f64; 3],
    pub most: [f64; 3],
}

impl Bounds {
    /// The bounds of a rectangle of pixels, which is given by its first and last one, at a pose.
    pub fn of_rectangle([first, last]: [[f64; 2]; 2], pose: &PixelMap) -> Self {
        let point = |x: f64, y: f64| {
            let at = pose.source_of([x, y, 0.0]);
            Self { least: at, most: at }
        };
        let side = |x: f64| point(x, first[1]).joined(point(x, last[1]));
        side(first[0]).joined(side(last[0]))
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            least: [0, 1, 2].map(|axis| self.least[axis].min(other.least[axis])),
            most: [0, 1, 2].map(|axis| self.most[axis].max(other.most[axis])),
        }
    }
}

/// A box of voxels along the axes of a space. Its counts are floats, as a fine spacing may make them any size.
#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    /// The place of voxel 0, which need not be in the box.
    anchor: [f64; 3],
    pub spacing: [f64; 3],
    /// The numbers of the box's first and last voxels.
    pub voxels: Bounds,
}

impl Grid {
    pub fn stated(stated: &StatedBox, spacing: [f64; 3]) -> Self {
        let most = [0, 1, 2].map(|axis| stated.first[axis] + stated.size[axis] - 1.0);
        Self { anchor: stated.origin, spacing, voxels: Bounds { least: stated.first, most } }
    }

    /// The box of a recording, whose first voxel lies at the least corner of its `frames`, as in PLUS.
    pub fn fitted(frames: Bounds, settings: &Settings) -> Self {
        let lengths = [0, 1, 2].map(|axis| frames.most[axis] - frames.least[axis]);
        let mut spacing = settings.spacing;
        if settings.fits_depth && lengths[2] >= spacing[2] {
            spacing[2] = lengths[2] / (lengths[2] / spacing[2]).floor();
        }
        let most = [0, 1, 2].map(|axis| (lengths[axis] / spacing[axis]).round());
        Self { anchor: frames.least, spacing, voxels: Bounds { least: [0.0; 3], most } }
    }

    /// A box around the first of frames that cannot be foreseen. Its voxels lie at multiples of the spacing.
    pub fn around(frame: Bounds, spacing: [f64; 3]) -> Self {
        let any = Self { anchor: [0.0; 3], spacing, voxels: frame };
        any.with_voxels(any.voxels_of(frame))
    }

    pub fn with_voxels(self, voxels: Bounds) -> Self {
        Self { voxels, ..self }
    }

    /// The voxels that are nearest to these millimetres. A tie goes inward, so that rounding makes no box grow.
    pub fn voxels_of(&self, place: Bounds) -> Bounds {
        let number = |at: [f64; 3], axis: usize| (at[axis] - self.anchor[axis]) / self.spacing[axis];
        let least = [0, 1, 2].map(|axis| (number(place.least, axis) + 1e-6).round());
        Bounds {
            least,
            most: [0, 1, 2].map(|axis| (number(place.most, axis) - 1e-6).round().max(least[axis])),
        }
    }

    /// The box with room to spare on each side where it has grown from `before`.
    pub fn with_spare_room(mut self, before: &Self) -> Self {
        for (axis, voxels) in self.size().into_iter().enumerate() {
            let spare = (voxels * SPARE_SHARE).max(SPARE_VOXELS).ceil();
            if self.voxels.least[axis] < before.voxels.least[axis] {
                self.voxels.least[axis] -= spare;
            }
            if self.voxels.most[axis] > before.voxels.most[axis] {
                self.voxels.most[axis] += spare;
            }
        }
        self
    }

    fn size(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.voxels.most[axis] - self.voxels.least[axis] + 1.0)
    }

    /// The width, height and depth of a box that [fits](Grid::check_room).
    pub fn extent(&self) -> [usize; 3] {
        self.size().map(|voxels| voxels as usize)
    }

    /// The place of the box's first voxel.
    pub fn origin(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.anchor[axis] + self.voxels.least[axis] * self.spacing[axis])
    }

    /// Where this box's first voxel lies in another box of the same voxels.
    pub fn offset_in(&self, other: &Self) -> [i32; 3] {
        [0, 1, 2].map(|axis| (self.voxels.least[axis] - other.voxels.least[axis]) as i32)
    }

    /// The map from millimetres to the box's voxels.
    pub fn locator(&self) -> PixelMap {
        let first = [0, 1, 2].map(|axis| -self.origin()[axis] / self.spacing[axis]);
        PixelMap::grid(first, self.spacing.map(f64::recip))
    }

    /// Refuses a box that the device has no room for, with values of so many bytes, and names a spacing that fits.
    pub fn check_room(&self, value_bytes: usize) -> Result<()> {
        let (gpu, size) = (Gpu::current()?, self.size());
        let per_voxel = BYTES_PER_SUM + COPIES_OF_RESULT * value_bytes as f64;
        let voxels: f64 = size.iter().product();
        let most = voxels.min((gpu.max_array_bytes() as f64 / BYTES_PER_SUM).floor());
        let room = gpu.available_bytes((most * per_voxel) as u64)? as f64;
        let fits = |size: [f64; 3], room: f64| {
            size.iter().product::<f64>() * per_voxel <= room && size.iter().all(|side| *side <= MAX_SIDE)
        };
        if fits(size, room) {
            return Ok(());
        }
        let finest = self.spacing.into_iter().fold(f64::INFINITY, f64::min);
        let size_at =
            |spacing: f64| [0, 1, 2].map(|axis| (size[axis] * self.spacing[axis] / spacing).ceil() + 1.0);
        // Free memory changes from run to run, so the advice leaves some.
        let advice =
            round_spacings().find(|spacing| *spacing > finest && fits(size_at(*spacing), 0.9 * room));
        let mend = match advice {
            Some(spacing) => format!("`spacing={spacing}` fits"),
            None => "no spacing fits, so check the poses, or state a box with `origin` and `size`".into(),
        };
        let limit = match voxels * per_voxel > room {
            true => format!(
                "needs {}, but this device has room for {}",
                in_words(voxels * per_voxel),
                in_words(room)
            ),
            false => format!("has a side of over {MAX_SIDE}"),
        };
        let [width, height, depth] =
            size.map(|side| if side < 1e12 { format!("{side}") } else { format!("{side:.1e}") });
        let spacing = match self.spacing {
            [x, y, z] if x == y && y == z => x.to_string(),
            all => all.map(|step| step.to_string()).join(" by "),
        };
        Err(Error::too_large(format!(
            "a volume of {width}x{height}x{depth} voxels of {spacing} mm {limit}; {mend}"
        )))
    }
}

/// The numbers of two digits from 0.001 to 99, rising.
fn round_spacings() -> impl Iterator<Item = f64> {
    [1e4, 1e3, 1e2, 10.0, 1.0]
        .into_iter()
        .flat_map(|divisor| (10..100).map(move |digits| f64::from(digits) / divisor))
}

fn in_words(bytes: f64) -> String {
    match bytes / f64::from(1 << 30) {
        gibibytes if gibibytes >= 1e9 => format!("{gibibytes:.1e} GiB"),
        gibibytes if gibibytes >= 1.0 => format!("{gibibytes:.1} GiB"),
        gibibytes => format!("{:.1} MiB", gibibytes * 1024.0),
    }
}
