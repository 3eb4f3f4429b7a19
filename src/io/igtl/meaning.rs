//! What an image means beyond its pose, as fields of version 3's metadata.

use crate::frame::{Orientation, Quantity, ValueRange};
use crate::io::meaning;
use crate::{ImageSpec, Metadata};

const PREFIX: &str = "cineflow.";
const QUANTITY: &str = "cineflow.Quantity";
/// The values of black and white, as in a file's header.
const RANGE: &str = "cineflow.Range";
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
        Self { quantity: meaning::named_quantity(spec), range: spec.range(), orientation, is_untracked }
    }

    pub fn write(&self, metadata: &mut Metadata) {
        if self.quantity != Quantity::Unknown {
            metadata.insert(QUANTITY, self.quantity.name());
        }
        if let Some(range) = self.range {
            metadata.insert(RANGE, meaning::range_text(range));
        }
        if let Some(orientation) = self.orientation {
            metadata.insert(ORIENTATION, meaning::listed(orientation.direction().as_flattened()));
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
        let this = Self {
            quantity: metadata.get(QUANTITY).and_then(Quantity::named).unwrap_or_default(),
            range: metadata
                .get(RANGE)
                .and_then(|text| meaning::range(&Vec::from_iter(text.split_whitespace()))),
            orientation: numbers(ORIENTATION)
                .as_chunks()
                .0
                .try_into()
                .ok()
                .map(|axes| Orientation::nearest(axes, 3)),
            is_untracked: metadata.get(UNTRACKED).is_some(),
        };
        metadata.remove(|name| name.starts_with(PREFIX));
        this
    }
}
