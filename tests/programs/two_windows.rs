//! Opens one window after another, or uses windows as its argument says.
//!
//! Windows need a main thread, which a `#[test]` does not get.

use cineflow::{Color, Gamma, Generate, Image, Node, Result, SimulatedHeart, Viewer, Window};

fn gray() -> Generate<Image> {
    Generate::new(|_| Image::from_vec(1, 1, vec![64u8]).map(Some)).length(1)
}

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("own-loop") => {
            let _own = winit::event_loop::EventLoop::new().map_err(cineflow::Error::other)?;
            gray().then(Window::new()).run()?;
        }
        Some("never-wait") => drop(gray().then(Window::new()).start()?),
        Some("wait-late") => {
            let running = gray().then(Window::new().close_at_end()).start()?;
            // The test closes the input when it has read the notice.
            std::io::stdin().read_line(&mut String::new())?;
            running.wait()?;
        }
        Some("after-another-thread") => {
            assert!(!std::thread::spawn(Window::is_available).join().unwrap_or(true));
            gray().then(Window::new().close_at_end()).run()?;
        }
        Some("viewer-in-a-chain") => drop(gray().then(Gamma::new(0.5)).then(Viewer::new()).run()?),
        Some("ecg") => drop(SimulatedHeart::new().looping().with_ecg().then(Viewer::new()).run()?),
        _ => {
            for (title, background) in [("first", Color::rgb(10, 60, 128)), ("second", Color::WHITE)] {
                let ramp =
                    Generate::new(|_| Image::from_vec(256, 1, (0..=255u8).collect()).map(Some)).length(1);
                ramp.then(Window::new().title(title).size(256, 3).background(background)).run()?;
            }
        }
    }
    Ok(())
}
