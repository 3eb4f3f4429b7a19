//! The window as a node, and its options.

use std::any::Any;

use super::errors::second_foreground;
use super::main_thread::with_event_loop;
use super::plain::{Options, Windows};
use crate::{Color, Graph, ImageOrLabels, Node, SinkPorts};

/// Shows frames straight from the device, at the aspect that their spacing gives.
///
/// u8 pixels reach the screen unchanged, with no smoothing. Other types span black to white as
/// in [`Colormap`](crate::Colormap), and labels get a hue each. An image stands as
/// [`Orient`](crate::Orient) would turn it, and a volume shows its middle slice, unless a node such as
/// [`RenderVolume`](crate::RenderVolume) comes first.
///
/// The last frame stays up until Esc or closing ends the run. A graph with a window must be run
/// on the main thread.
///
/// ```no_run
/// use cineflow::{Color, Node, SimulatedHeart, Window};
///
/// SimulatedHeart::new().looping().then(Window::new().background(Color::BLACK)).run()?;
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Window(Options);

impl Default for Window {
    fn default() -> Self {
        Self::new()
    }
}

impl Window {
    /// A black window, sized to suit the frames.
    pub fn new() -> Self {
        Self(Options { title: "cineflow".into(), background: Color::BLACK, size: None, closes_at_end: false })
    }

    /// Whether a window can be opened: this is the main thread, there is a display, and the program has no
    /// winit event loop of its own. After this call, it can no longer make one.
    pub fn is_available() -> bool {
        with_event_loop(|_| Ok(())).is_ok()
    }

    /// Sets the title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self(Options { title: title.into(), ..self.0 })
    }

    /// Sets the color around the frame.
    pub fn background(self, background: Color) -> Self {
        Self(Options { background, ..self.0 })
    }

    /// Sets the first size, in logical pixels, which a high-DPI screen enlarges.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self(Options { size: Some([width, height]), ..self.0 })
    }

    /// Closes the window after the last frame.
    pub fn close_at_end(self) -> Self {
        Self(Options { closes_at_end: true, ..self.0 })
    }
}

/// The marker of a window's [`Node`] implementation. It is public in name only.
#[derive(Debug)]
pub struct AsWindow;

impl Node<AsWindow> for Window {
    type Ports = SinkPorts<ImageOrLabels>;

    fn add_to(self, graph: &mut Graph) -> Self::Ports {
        let existing =
            graph.foreground.take().map(|foreground| (foreground as Box<dyn Any>).downcast::<Windows>());
        let mut windows = existing
            .transpose()
            .unwrap_or_else(|_| {
                graph.defer(second_foreground());
                None
            })
            .unwrap_or_default();
        let feed = windows.add(self.0);
        graph.foreground = Some(windows);
        graph.add_process(feed)
    }
}
