//! How meaning passes from a node's input to its output. The node states what it changes, and the rest follows.

use super::pose::Movement;
use super::{
    BeamData, ChannelData, Geometry, Image, ImageSpec, KindId, Labels, PixelMap, Quantity, VectorField,
};
use crate::DType;

/// A note for the graph, which does not count when two specs are compared.
#[derive(Clone, Copy, Default)]
pub(super) struct Unseen<T>(pub T);

impl<T> PartialEq for Unseen<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Unseen<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

/// How a geometry relates to that of the node's input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lineage {
    /// It was made from nothing.
    New,
    /// It is the input's, and no word has been said of moving pixels.
    Inherited,
    Mapped(PixelMap),
    /// The node has said that the pixels have no place.
    Lost,
}

impl Lineage {
    pub fn then(self, map: &PixelMap) -> Self {
        match self {
            Self::New | Self::Lost => self,
            Self::Inherited => Self::Mapped(*map),
            Self::Mapped(earlier) => Self::Mapped(earlier.then(map)),
        }
    }
}

/// What a node has set in a spec, as opposed to what came with it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stated {
    pub quantity: bool,
    pub range: bool,
    pub geometry: bool,
}

/// An image at a port.
#[derive(Clone, Copy)]
pub(crate) struct Ported {
    pub spec: ImageSpec,
    pub kind: KindId,
}

/// An output's meaning, and which parts of it were only assumed to be the input's.
#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    pub spec: ImageSpec,
    pub movement: Movement,
    pub assumes_place: bool,
    pub assumes_quantity: bool,
    pub assumes_range: bool,
}

impl Quantity {
    /// Whether the values are echoes that only the ultrasound nodes can read.
    fn is_raw(self) -> bool {
        matches!(self, Self::Channels | Self::Lines(_) | Self::Beamformed)
    }
}

impl ImageSpec {
    /// The spec as a node finds it at an input, before it has stated anything.
    pub(crate) fn inherited(mut self) -> Self {
        (self.stated, self.geometry.lineage) = (Unseen::default(), Unseen(Lineage::Inherited));
        self
    }

    /// Whether it is only a size and a type, as that of an image which was just made of pixels.
    pub(crate) fn states_nothing(&self) -> bool {
        self.stated.0 == Stated::default() && self.geometry.lineage.0 == Lineage::New
    }

    pub(crate) fn is_inherited(&self) -> bool {
        self.stated.0 == Stated::default() && self.geometry.lineage.0 == Lineage::Inherited
    }
}

impl Meaning {
    /// Completes what a node says of its `output` with the meaning of its `input`.
    pub fn new(input: Ported, output: Ported) -> Self {
        let (old, said) = (input.spec, output.spec);
        let (geometry, movement, assumes_place) = place(&old, &said);
        let is_picture = output.kind.is::<Image>() || output.kind.is::<Labels>();
        let mut spec = if is_picture { said.without_tensor_shape() } else { said };
        spec.geometry = geometry.cut_to([said.width(), said.height()]);
        let is_same_grid = said.extent() == old.extent();
        let holds_values = |kind: KindId| !kind.is::<Labels>() && !kind.is::<VectorField>();
        let has_values = holds_values(input.kind) && holds_values(output.kind);
        let becomes_picture =
            said.dtype() == DType::U8 && (old.dtype(), old.channels()) != (DType::U8, said.channels());
        spec.acquisition = said.acquisition.or(old.acquisition);
        if !said.stated.0.quantity {
            // `BeamData::new` takes any echoes for beamformed ones.
            let is_guess =
                matches!((said.quantity, old.quantity), (Quantity::Beamformed, Quantity::Lines(_)))
                    && said.shape() == old.shape();
            let is_silent = is_guess || said.quantity == Quantity::Unknown;
            let quantity = if is_silent { old.quantity } else { said.quantity };
            let stays_raw = output.kind.is::<ChannelData>()
                || output.kind.is::<BeamData>()
                || (matches!(movement, Movement::None | Movement::Respaced(_))
                    && said.channels() == old.channels()
                    && is_same_grid);
            let is_kept = if quantity.is_raw() { stays_raw } else { has_values && !becomes_picture };
            spec.quantity = match quantity {
                Quantity::Channels if output.kind.is::<BeamData>() => Quantity::Beamformed,
                _ if is_kept => quantity,
                _ => Quantity::Unknown,
            };
        }
        if !said.stated.0.range {
            let is_kept = has_values && !becomes_picture && spec.quantity == old.quantity;
            spec.range = said.range.or(old.range()).filter(|_| is_kept);
        }
        spec.set_range(spec.range);
        Self {
            spec: spec.inherited(),
            movement,
            assumes_place,
            assumes_quantity: !said.stated.0.quantity
                && spec.quantity != Quantity::Unknown
                && !spec.quantity.is_raw(),
            assumes_range: !said.stated.0.range && spec.range.is_some(),
        }
    }

    /// Takes the place of another input on the same grid, if the first had none, as a mask from a PNG has none.
    pub fn place_like(&mut self, other: &ImageSpec) {
        let is_unplaced = self.movement == Movement::None && self.spec.geometry == Geometry::default();
        if is_unplaced && other.extent() == self.spec.extent() {
            self.spec = self.spec.with_geometry(other.geometry).inherited();
        }
    }
}

/// The output's geometry, what became of the pixels, and whether it is only assumed that they stayed.
fn place(old: &ImageSpec, said: &ImageSpec) -> (Geometry, Movement, bool) {
    let (geometry, is_same_grid) = (said.geometry, said.extent() == old.extent());
    let is_same_plane = said.extent()[..2] == old.extent()[..2];
    let stays = |geometry: Geometry| {
        let movement = Movement::between(old, &said.with_geometry(geometry), PixelMap::IDENTITY);
        let spacing = geometry.spacing().filter(|_| geometry.spacing() != old.geometry.spacing());
        spacing.filter(|_| movement == Movement::None).map_or(movement, Movement::Respaced)
    };
    match geometry.lineage.0 {
        Lineage::Mapped(map) => (geometry, Movement::between(old, said, map), false),
        // Slices that are gathered or summed leave each pixel in its place within the plane.
        Lineage::Inherited if is_same_plane => {
            (geometry, stays(geometry), is_same_grid && geometry == old.geometry)
        }
        Lineage::Inherited if geometry == old.geometry => (old.unplaced().geometry, Movement::Unknown, false),
        Lineage::New if is_same_grid && !said.stated.0.geometry => (old.geometry, Movement::None, true),
        Lineage::New if is_same_grid && geometry == old.geometry => (geometry, Movement::None, true),
        Lineage::New
            if is_same_grid && geometry.spacing().is_some() && geometry.scan() == old.geometry.scan() =>
        {
            (geometry, stays(geometry), false)
        }
        Lineage::New if said.stated.0.geometry || old.quantity.is_raw() => (geometry, Movement::Anew, false),
        // The sides are swapped, so a look at the result may yet find the pixels.
        Lineage::New if has_same_sides(old, said) => (geometry, Movement::Unknown, true),
        Lineage::New | Lineage::Inherited | Lineage::Lost => (geometry, Movement::Unknown, false),
    }
}

fn has_same_sides(a: &ImageSpec, b: &ImageSpec) -> bool {
    let mut sides = [a.extent(), b.extent()];
    sides.iter_mut().for_each(|sides| sides.sort_unstable());
    sides[0] == sides[1]
}
