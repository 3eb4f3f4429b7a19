//! What a scene knows of its volumes and meshes.

use super::Voxels;
use crate::display::Panes;
use crate::display::viewer::panes::{Pane, Sight};
use crate::display::viewer::scene::Scene;
use crate::display::viewer::tensors;
use crate::frame::PixelMap;
use crate::nodes::Reconstruct;
use crate::{Color, Kind, Layer, Mesh};

/// The colors of a view's meshes, unless their layers have some.
const MESH_COLORS: [Color; 4] = [
    Color::rgb(240, 200, 130),
    Color::rgb(110, 200, 230),
    Color::rgb(230, 130, 180),
    Color::rgb(160, 220, 120),
];

/// What a view keeps from frame to frame, so that it holds still while its volume grows or its mesh moves.
#[derive(Clone, Default)]
pub struct Anchor {
    /// The point in space that was the volume's middle at first.
    middle: Option<[f64; 3]>,
    /// The ends along each axis of all the meshes so far.
    pub mesh_bounds: Option<[[f64; 2]; 3]>,
    /// The numbers in the scene of the meshes that were last added to those.
    meshes: Vec<u64>,
}

impl Scene {
    pub fn voxels(&self, layer: &Layer) -> Option<Voxels> {
        Voxels::of(self.frame(layer)?.0.image()?.spec())
    }

    pub fn mesh(&self, layer: &Layer) -> Option<Mesh> {
        Mesh::from_payload(&self.frame(layer)?.0)
    }

    pub fn has_meshes(&self, view: usize) -> bool {
        self.views[view].layers.iter().any(|layer| self.is::<Mesh>(layer))
    }

    pub fn mesh_color(&self, view: usize, layer: usize) -> Color {
        let layers = &self.views[view].layers;
        let earlier = layers[..layer].iter().filter(|layer| self.is::<Mesh>(layer)).count();
        layers[layer].colors.first().copied().unwrap_or(MESH_COLORS[earlier % MESH_COLORS.len()])
    }

    /// The lowest of a view's layers that has a picture.
    pub fn lowest_image(&self, view: usize) -> Option<&Layer> {
        let image = |layer: &Layer| self.frame(layer).and_then(|(frame, _)| frame.image());
        let layers = &self.views.get(view)?.layers;
        layers.iter().find(|layer| image(layer).is_some_and(|image| !tensors::is_plotted(image.spec())))
    }

    /// The volume that a view's planes are cut from, unless its lowest picture is none.
    pub fn volume(&self, view: usize) -> Option<Voxels> {
        self.voxels(self.lowest_image(view)?)
    }

    /// What each of a view's panes shows.
    pub fn sights(&self, view: usize) -> Vec<Sight> {
        match (self.volume(view), self.has_meshes(view)) {
            (Some(volume), _) => Sight::of_volume(self.views[view].panes, volume.spec.orientation().toward()),
            (None, false) => vec![Sight::Flat],
            (None, true) if self.lowest_image(view).is_some() => vec![Sight::Flat, Sight::Space],
            (None, true) => vec![Sight::Space],
        }
    }

    pub fn panes(&self, view: usize) -> impl Iterator<Item = Pane> + use<> {
        self.sights(view).into_iter().map(move |sight| Pane { view, sight })
    }

    /// The voxel of a view's crosshair: where the user or the view put it, or else the middle of the first volume.
    pub fn crosshair(&self, view: usize, volume: &Voxels) -> [usize; 3] {
        let places = [self.camera(view).crosshair, self.views[view].crosshair, self.anchors[view].middle];
        places.into_iter().flatten().find_map(|point| volume.voxel_at(point)).unwrap_or(volume.middle())
    }

    /// Brings a view's anchor up to date with its frames.
    pub fn anchor(&mut self, view: usize) {
        let mut anchor = std::mem::take(&mut self.anchors[view]);
        if let Some(volume) = self.volume(view) {
            let kept = anchor.middle.filter(|point| volume.voxel_at(*point).is_some());
            anchor.middle = kept.or(Some(volume.center_of(volume.middle())));
        } else {
            let numbered = |layer: &Layer| Some((self.frame(layer)?.1, self.mesh(layer)?));
            let meshes: Vec<_> = self.views[view].layers.iter().filter_map(numbered).collect();
            let new = meshes.iter().filter(|(number, _)| !anchor.meshes.contains(number));
            for corner in
                new.filter_map(|(_, mesh)| mesh.bounds()).flatten().map(|corner| corner.map(f64::from))
            {
                let ends = anchor.mesh_bounds.unwrap_or(corner.map(|end| [end; 2]));
                anchor.mesh_bounds =
                    Some([0, 1, 2].map(|k| [ends[k][0].min(corner[k]), ends[k][1].max(corner[k])]));
            }
            anchor.meshes = meshes.into_iter().map(|(number, _)| number).collect();
        }
        self.anchors[view] = anchor;
    }

    /// A layer of the frames that a sweep inserts into what `layer` shows.
    fn swept(&self, layer: &Layer) -> Option<Layer> {
        self.sweeps
            .iter()
            .find(|sweep| Some(sweep.result) == layer.source)
            .map(|sweep| Layer::of(sweep.frames))
    }

    /// The layers of the frames that 3D panes may draw inside their volumes.
    pub fn swept_layers(&self) -> impl Iterator<Item = Layer> {
        let views = self.views.iter().filter(|view| matches!(view.panes, Panes::All | Panes::ThreeD));
        views.flat_map(|view| &view.layers).filter_map(|layer| self.swept(layer))
    }

    /// The layer of the frame that was just inserted into what `layer` shows, and the way from its pixels to space.
    pub fn inserted(&self, layer: &Layer) -> Option<(Layer, PixelMap)> {
        let (swept, result) = (self.swept(layer)?, &self.frame(layer)?.0);
        let [x, y, z, _] = Reconstruct::frame_pose(result.metadata())?;
        let [own, theirs] = [&self.frame(&swept)?.0, result].map(|frame| frame.stamp());
        // After the last frame the sweep is over, and nothing should hide its result.
        (!theirs.is_final && own.epoch() == theirs.epoch() && own.index() == theirs.index())
            .then(|| (swept, PixelMap::new([x, y, z])))
    }
}
