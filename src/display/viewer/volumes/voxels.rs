//! Where a volume's voxels lie, and which of them a plane shows.

use crate::display::viewer::panes::{PLANE_AXES, SEEN_FROM_ABOVE};
use crate::frame::{PixelMap, Quantity, Reindex, dot};
use crate::nodes::volume_space;
use crate::{ImageSpec, Mesh};

/// Axes are parallel if the cosine between them is over this, which is within a quarter of a degree.
const PARALLEL: f64 = 0.99999;

/// A volume's grid. Voxels are numbered as they are stored, and axes are upright unless they are called stored.
#[derive(Clone, Copy)]
pub(in crate::display::viewer) struct Voxels {
    pub spec: ImageSpec,
    upright: Reindex,
    to_space: PixelMap,
    to_voxels: PixelMap,
}

impl Voxels {
    /// Gives `None` for an image, and for slices that do not lie in space, such as transmits.
    pub fn of(spec: &ImageSpec) -> Option<Self> {
        let is_raw = matches!(spec.quantity(), Quantity::Channels | Quantity::Beamformed);
        if spec.depth()? < 2 || spec.is_tensor() || is_raw {
            return None;
        }
        let to_space = volume_space(spec);
        Some(Self { spec: *spec, upright: Reindex::upright(spec), to_space, to_voxels: to_space.inverse()? })
    }

    pub fn is_in_millimetres(&self) -> bool {
        self.spec.geometry().spacing().is_some()
    }

    pub fn position(&self, voxel: [f64; 3]) -> [f64; 3] {
        self.to_space.source_of(voxel)
    }

    pub fn center_of(&self, voxel: [usize; 3]) -> [f64; 3] {
        self.position(voxel.map(|index| index as f64))
    }

    pub fn middle(&self) -> [usize; 3] {
        self.spec.extent().map(|length| length / 2)
    }

    /// The slice across a stored axis that a point in space lies in.
    fn slice_at(&self, point: [f64; 3], stored: usize) -> Option<usize> {
        let index = (self.to_voxels.source_of(point)[stored] + 0.5).floor();
        (0.0..self.spec.extent()[stored] as f64).contains(&index).then_some(index as usize)
    }

    /// The voxel that a point in space lies in.
    pub fn voxel_at(&self, point: [f64; 3]) -> Option<[usize; 3]> {
        Some([self.slice_at(point, 0)?, self.slice_at(point, 1)?, self.slice_at(point, 2)?])
    }

    /// The voxel that is nearest to a position in voxels.
    pub fn nearest(&self, voxel: [f64; 3]) -> [usize; 3] {
        [0, 1, 2].map(|stored| (voxel[stored].round() as usize).min(self.spec.extent()[stored] - 1))
    }

    pub fn stored_axis(&self, axis: usize) -> usize {
        self.upright.axes[axis]
    }

    /// The outer faces of the first and the last voxels along each stored axis.
    pub fn faces(&self) -> [[f64; 2]; 3] {
        self.spec.extent().map(|length| [-0.5, length as f64 - 0.5])
    }

    /// Whether a mesh has the volume's unit, without which its place in the volume is unknown.
    pub fn can_place(&self, mesh: &Mesh) -> bool {
        mesh.is_in_millimetres() == self.is_in_millimetres()
    }

    /// The way from a mesh's vertices to space.
    pub fn mesh_to_space(volume: Option<&Self>, mesh: &Mesh) -> PixelMap {
        volume.filter(|_| !mesh.is_in_millimetres()).map_or(PixelMap::IDENTITY, |volume| volume.to_space)
    }

    /// The way from a mesh's vertices to voxels.
    pub fn mesh_to_voxels(&self, mesh: &Mesh) -> PixelMap {
        if mesh.is_in_millimetres() { self.to_voxels } else { PixelMap::IDENTITY }
    }

    /// The plane across an axis that goes through a voxel.
    pub fn plane(&self, across: usize, voxel: [usize; 3]) -> Reindex {
        let [right, down] = PLANE_AXES[across];
        let mut is_reversed = [right, down, across].map(|axis| self.upright.is_reversed[axis]);
        is_reversed[1] ^= across == SEEN_FROM_ABOVE;
        let axes = [right, down, across].map(|axis| self.stored_axis(axis));
        self.slice(axes, is_reversed, voxel[axes[2]])
    }

    fn slice(&self, axes: [usize; 3], is_reversed: [bool; 3], index: usize) -> Reindex {
        let mut whole = Reindex { is_reversed, ..Reindex::permuting(&self.spec, axes) };
        for axis in (0..2).filter(|axis| is_reversed[*axis]) {
            whole.first[axes[axis]] = whole.extent[axis] - 1;
        }
        whole.sliced(index)
    }

    /// For each stored axis of `base`, the one here that is parallel to it, and whether it runs the other way.
    fn axes_along(&self, base: &Self) -> Option<[(usize, bool); 3]> {
        let [own, theirs] = [self, base].map(|volume| volume.spec.geometry().direction());
        let along = |direction: [f64; 3]| {
            let cosine = |axis: usize| dot(own[axis], direction);
            let is_parallel = |axis: &usize| own[*axis] == direction || cosine(*axis).abs() > PARALLEL;
            (0..3).find(is_parallel).map(|axis| (axis, cosine(axis) < 0.0))
        };
        let found = [along(theirs[0])?, along(theirs[1])?, along(theirs[2])?];
        (0..3).all(|axis| found.iter().any(|(own, _)| *own == axis)).then_some(found)
    }

    /// Whether no slice of this volume lies in a plane of `base`.
    pub fn is_tilted_against(&self, base: &Self) -> bool {
        self.is_in_millimetres() && base.is_in_millimetres() && self.axes_along(base).is_none()
    }

    /// The slice of this volume that lies in a [plane](Voxels::plane) of `base`, if one does. Where a spacing is
    /// unknown, this volume is stretched over the other.
    pub fn plane_over(&self, base: &Self, across: usize, voxel: [usize; 3]) -> Option<Reindex> {
        if self.is_in_millimetres() && base.is_in_millimetres() {
            let (theirs, along) = (base.plane(across, voxel), self.axes_along(base)?);
            let axes = theirs.axes.map(|stored| along[stored].0);
            let is_reversed = [0, 1, 2].map(|axis| theirs.is_reversed[axis] != along[theirs.axes[axis]].1);
            return Some(self.slice(axes, is_reversed, self.slice_at(base.center_of(voxel), axes[2])?));
        }
        let (own, theirs) = (self.upright, base.upright);
        let share = (voxel[theirs.axes[across]] as f64 + 0.5) / theirs.extent[across] as f64;
        let share = if own.is_reversed[across] == theirs.is_reversed[across] { share } else { 1.0 - share };
        Some(self.plane(across, [(share * own.extent[across] as f64) as usize; 3]))
    }
}
