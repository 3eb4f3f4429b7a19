//! Working with an application that uses wgpu itself: one device, a view in its window, and buffers and
//! textures that pass in and out without a copy through the host. `docs/embedding.md` is the guide.
//!
//! This is the only place where wgpu's types appear, so only programs that use it depend on
//! wgpu's version.

mod buffers;
mod device;
mod textures;

pub use buffers::{array_from_buffer, copy_to_buffer, image_from_buffer};
pub use device::{configure_surface, device, from_wgpu, queue};
pub use textures::{copy_to_texture, image_from_texture};
pub use wgpu;

#[cfg(feature = "window")]
pub use crate::display::viewer::{EmbeddedView, Location};

/// Adds a sink that draws a viewer's views into an application's texture, for each frame.
///
/// The texture must be of the graph's device, with `RENDER_ATTACHMENT`; if not, the run fails. With a format
/// that is not sRGB, it gets the frames' exact values. Recordings play at their own rate, as into a window.
/// For a view that the user can pan and zoom, see [`EmbeddedView`].
#[cfg(feature = "window")]
pub fn render_to_texture(
    viewer: crate::Viewer,
    graph: &mut crate::Graph,
    texture: wgpu::Texture,
) -> crate::Result<()> {
    viewer.render_into(graph, texture)
}
