//! Opens one window after another. Windows need a main thread, which a `#[test]` does not get.

use cineflow::{Color, Generate, Image, Node, Result, Window};

fn main() -> Result<()> {
    for (title, background) in [("first", Color::rgb(10, 60, 128)), ("second", Color::WHITE)] {
        let ramp = Generate::new(|_| Image::from_vec(256, 1, (0..=255u8).collect()).map(Some)).length(1);
        ramp.then(Window::new().title(title).size(256, 3).background(background)).run()?;
    }
    Ok(())
}
