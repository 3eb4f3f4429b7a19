//! What an image means beyond its pose, as fields of version 3's metadata.

use super::without;
use crate::frame::{Orientation, Quantity, ValueRange};
use crate::{ImageSpec, Metadata};

const PREFIX: &str = "cineflow.";
const QUANTITY: &str = "cineflow.Quantity";
/// The values of black and white, and then [`CHOSEN`] if the user chose them.
const RANGE: &str = "cineflow.Range";
const CHOSEN: &str = "chosen";
/// The vectors on the screen along a volume's axes, as nine numbers.
const ORIENTATION: &str = "cineflow.Orientation";
/// It is there if the pose is the image's geometry, and no tracker's reading.
const UNTRACKED: &str = "cineflow.Untracked";

pub(super) struct Meaning {
    pub quantity: Quantity,
    pub range: Option<ValueRange>,
    pub orientation: Option<Orientation>,
    pub is_untracked: bool,
}

impl Meaning {
    pub fn of(spec: &ImageSpec, is_untracked: bool) -> Self {
        let orientation = (spec.extent()[2] > 1).then(|| spec.orientation());
        Self { quantity: spec.quantity(), range: spec.range(), orientation, is_untracked }
    }

    pub fn write(&self, metadata: &mut Metadata) {
        if self.quantity != Quantity::Unknown && Quantity::NAMED.contains(&self.quantity) {
            metadata.insert(QUANTITY, self.quantity.name());
        }
        if let Some(range) = self.range {
            let mark = if range.is_chosen() { CHOSEN } else { "" };
            metadata.insert(RANGE, format!("{} {} {mark}", range.min(), range.max()).trim_end());
        }
        if let Some(orientation) = self.orientation {
            let numbers: Vec<_> = orientation.direction().as_flattened().iter().map(f64::to_string).collect();
            metadata.insert(ORIENTATION, numbers.join(" "));
        }
        if self.is_untracked {
            metadata.insert(UNTRACKED, "1");
        }
    }

    /// Takes the fields out of the `metadata`, where later steps would outdate them.
    pub fn take(metadata: &mut Metadata) -> Self {
        let numbers = |name: &str| -> Vec<f64> {
            metadata.get(name).unwrap_or("").split_whitespace().map_while(|word| word.parse().ok()).collect()
        };
        let is_chosen = metadata.get(RANGE).is_some_and(|range| range.ends_with(CHOSEN));
        let this = Self {
            quantity: metadata.get(QUANTITY).and_then(Quantity::named).unwrap_or_default(),
            range: <[f64; 2]>::try_from(numbers(RANGE))
                .ok()
                .and_then(|[min, max]| ValueRange::new(min, max))
                .map(|range| if is_chosen { range.chosen() } else { range }),
            orientation: numbers(ORIENTATION)
                .as_chunks()
                .0
                .try_into()
                .ok()
                .map(|axes| Orientation::nearest(axes, 3)),
            is_untracked: metadata.get(UNTRACKED).is_some(),
        };
        *metadata = without(metadata, |name| name.starts_with(PREFIX));
        this
    }
}
