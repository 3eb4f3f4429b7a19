//! What a viewer shows: views, each of layers.

use crate::graph::PortId;
use crate::{Color, Output};

/// One thing that is drawn in a [`View`].
///
/// What it looks like follows from the output's kind: an image; labels with outlines; vectors as
/// arrows; measurements as text; a waveform as a line along the bottom; a tensor as a line or as slices side by side.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Layer {
    pub(crate) source: Option<PortId>,
    pub(crate) text: String,
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) opacity: Option<f64>,
    pub(crate) colormap: Option<String>,
    pub(crate) colors: Vec<Color>,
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

    /// Sets the colors of labels 1, 2 and so on, or the one color of arrows, text or a waveform.
    pub fn colors(self, colors: impl IntoIterator<Item = Color>) -> Self {
        Self { colors: colors.into_iter().collect(), ..self }
    }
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
}

impl View {
    /// The most views that one viewer shows.
    pub(crate) const MOST: usize = 16;

    /// A view of these layers, the lowest first.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self {
            title: String::new(),
            background: Color::BLACK,
            zoom: 1.0,
            layers: layers.into_iter().collect(),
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
}
