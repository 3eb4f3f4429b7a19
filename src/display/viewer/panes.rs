//! The parts of a view. A view of images has one pane, and a view of a volume up to four.

use crate::display::Panes;

/// The screen's axes that run right and down in the plane across each of them. The plane across x shares its
/// rows with that across z, and the plane across y its columns.
pub(super) const PLANE_AXES: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];
/// The plane across this axis is seen from above, so what is farther away is higher up.
pub(super) const SEEN_FROM_ABOVE: usize = 1;
/// The plane across this axis stands as an image does.
pub(super) const FACING: usize = 2;

/// What a pane shows of its view's layers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sight {
    Flat,
    /// The slice of the upright volume across this axis.
    Plane(usize),
    /// Volumes and meshes in 3D.
    Space,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pane {
    pub view: usize,
    pub sight: Sight,
}

impl Sight {
    /// The panes of a volume. `across` gives the upright axis that a stored one runs along.
    pub fn of_volume(panes: Panes, across: [usize; 3]) -> Vec<Self> {
        let planes = [FACING, 0, SEEN_FROM_ABOVE].map(Self::Plane);
        match panes {
            Panes::All => planes.into_iter().chain([Self::Space]).collect(),
            Panes::Planes => planes.into(),
            Panes::ThreeD => vec![Self::Space],
            Panes::X => vec![Self::Plane(across[0])],
            Panes::Y => vec![Self::Plane(across[1])],
            Panes::Z => vec![Self::Plane(across[2])],
        }
    }
}
