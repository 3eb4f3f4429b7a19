//! What a viewer shows: views, each of layers.

use crate::graph::{Numbers, PortId};
use crate::nodes::Rendering;
use crate::{Color, Output};

/// One thing that is drawn in a [`View`].
///
/// What it looks like follows from the output's kind: an image; labels with outlines; vectors as
/// arrows; measurements as text; a waveform as a line along the bottom; a tensor as a line or as slices side by side;
/// a mesh shaded in 3D, and as an outline on a volume's planes.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Layer {
    pub(crate) source: Option<PortId>,
    pub(crate) text: String,
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) opacity: Option<f64>,
    pub(crate) colormap: Option<String>,
    pub(crate) colors: Vec<Color>,
    pub(crate) rendering: Option<Rendering>,
    pub(crate) transfer: Option<Numbers>,
}

impl Layer {
    /// Shows an output.
    pub fn new<K>(output: Output<K>) -> Self {
        Self::of(output.0)
    }

    pub(crate) fn of(port: PortId) -> Self {
        Self { source: Some(port), ..Self::default() }
    }

    /// Shows text. In it, `{frame}`, `{time}` and `{NAME}` are the frame's number, its time and a field
    /// of its metadata.
    pub fn text(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Sets the width and the middle of the values from black to white. Without it, u8 spans its whole
    /// range, and other types that of the first frame.
    pub fn window_level(self, window: f64, level: f64) -> Self {
        Self { range: Some([level - window / 2.0, level + window / 2.0]), ..self }
    }

    /// Sets the opacity, from 0 to 1. The default is 1, or 0.3 for the inside of labels.
    pub fn opacity(self, opacity: f64) -> Self {
        Self { opacity: Some(opacity), ..self }
    }

    /// Colors an image of one channel with one of the maps that `cineflow nodes colormap` lists.
    pub fn colormap(self, name: &str) -> Self {
        Self { colormap: Some(name.into()), ..self }
    }

    /// Sets the colors of labels 1, 2 and so on, or the one color of arrows, text, a waveform or a mesh.
    pub fn colors(self, colors: impl IntoIterator<Item = Color>) -> Self {
        Self { colors: colors.into_iter().collect(), ..self }
    }

    /// Sets how a volume is ray cast in the 3D pane. A surface lies at the layer's level.
    pub fn rendering(self, rendering: Rendering) -> Self {
        Self { rendering: Some(rendering), ..self }
    }

    /// Sets a volume's transfer function in the 3D pane, as [`RenderVolume::transfer`](crate::RenderVolume::transfer) does.
    pub fn transfer(self, transfer: Numbers) -> Self {
        Self { transfer: Some(transfer), ..self }
    }
}

/// What a [`View`] shows of a volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Panes {
    /// Three planes through a crosshair, and the volume in 3D.
    #[default]
    All,
    /// The three planes.
    Planes,
    /// The volume in 3D.
    ThreeD,
    /// The plane across the volume's x axis.
    X,
    /// The plane across its y axis.
    Y,
    /// The plane across its z axis, which is a slice as it is stored.
    Z,
}

impl Panes {
    /// Each choice after its name in pipeline files.
    pub(crate) const NAMED: [(&str, Self); 6] = [
        ("all", Self::All),
        ("planes", Self::Planes),
        ("3d", Self::ThreeD),
        ("x", Self::X),
        ("y", Self::Y),
        ("z", Self::Z),
    ];
}

/// Layers on top of each other, aligned in millimetres. Where a spacing is unknown, a layer is
/// stretched over the first.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct View {
    pub(crate) title: String,
    pub(crate) background: Color,
    pub(crate) zoom: f64,
    pub(crate) layers: Vec<Layer>,
    pub(crate) panes: Panes,
    pub(crate) crosshair: Option<[f64; 3]>,
    /// The azimuth and the elevation of the 3D pane, in degrees.
    pub(crate) angles: [f64; 2],
}

impl View {
    /// The most views that one viewer shows.
    pub(crate) const MOST: usize = 16;
    pub(crate) const USUAL_ANGLES: [f64; 2] = [30.0, 20.0];

    /// A view of these layers, the lowest first.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self {
            title: String::new(),
            background: Color::BLACK,
            zoom: 1.0,
            layers: layers.into_iter().collect(),
            panes: Panes::All,
            crosshair: None,
            angles: Self::USUAL_ANGLES,
        }
    }

    /// Sets the title.
    pub fn title(self, title: &str) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the color behind the layers.
    pub fn background(self, background: Color) -> Self {
        Self { background, ..self }
    }

    /// Enlarges the picture so many times from what just fits.
    pub fn zoom(self, zoom: f64) -> Self {
        Self { zoom, ..self }
    }

    /// Chooses what is shown of a volume. A view of images has one pane, whatever this says.
    pub fn panes(self, panes: Panes) -> Self {
        Self { panes, ..self }
    }

    /// Starts a volume's crosshair at this point in millimetres, if the volume holds it, and not in the middle.
    pub fn crosshair(self, point: [f64; 3]) -> Self {
        Self { crosshair: Some(point), ..self }
    }

    /// Sets from where the 3D pane looks at first, in degrees as for [`RenderVolume`](crate::RenderVolume).
    pub fn seen_from(self, azimuth: f64, elevation: f64) -> Self {
        Self { angles: [azimuth, elevation], ..self }
    }
}
