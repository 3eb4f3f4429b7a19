//! The plain window, pixel for pixel.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use cineflow::*;
use image::RgbImage;

use crate::display::{Display, example};
use crate::support::*;

/// A 40×20 frame with each pixel `zoom` large, centered on black.
fn expected(seed: u64, [width, height]: [u32; 2], zoom: [u32; 2]) -> RgbImage {
    let colors = red_blue(&noise(800, seed));
    let corner = [(width - 40 * zoom[0]) / 2, (height - 20 * zoom[1]) / 2];
    RgbImage::from_fn(width, height, |x, y| {
        match (x.wrapping_sub(corner[0]) / zoom[0], y.wrapping_sub(corner[1]) / zoom[1]) {
            (x @ 0..40, y @ 0..20) => {
                [0, 1, 2].map(|channel| colors[3 * (40 * y + x) as usize + channel]).into()
            }
            _ => [0; 3].into(),
        }
    })
}

#[test]
fn the_window_shows_exact_moving_pixels_at_their_true_aspect_and_esc_exits_with_0() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    (0..2).for_each(|index| {
        write_mhd(
            &folder.path().join(format!("f_{index}.mhd")),
            40,
            20,
            &noise(800, index),
            "ElementSpacing = 0.2 0.4\n",
        )
    });
    let mut program = display.spawn(&mut command(
        folder.path(),
        &["run", "f_#.mhd", "colormap:name=red-blue", "--loop", "--fps", "5", "--plain"],
    ));
    let window = display.find("cineflow");
    for seed in [0, 1, 0] {
        display.wait_for(&window, &expected(seed, [800, 800], [20, 40]));
    }
    display.tool("xdotool", &["windowsize", &window, "300", "120"]);
    display.wait_for(&window, &expected(1, [300, 120], [3, 6]));
    display.press_escape(&window);
    assert_eq!(program.exit_code(), Some(0));
}

#[test]
fn the_window_shows_labels_in_color_on_black() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    write_mhd(&folder.path().join("f.mhd"), 2, 1, &[50, 150], "");
    let _program = display.spawn(&mut command(folder.path(), &["run", "f.mhd", "threshold:100", "--plain"]));
    display.wait_until(&display.find("cineflow"), |shot| {
        let [left, right] =
            [1, 3].map(|quarter| shot.get_pixel(quarter * shot.width() / 4, shot.height() / 2).0);
        left == [0; 3] && right[0].abs_diff(right[2]) > 100
    });
}

#[test]
fn the_window_turns_a_plus_image_upright() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    // Stored with depth along its rows, and the far end first.
    let upright = noise(800, 0);
    let stored: Vec<u8> = (0..800).map(|index| upright[(19 - index % 20) * 40 + index / 20]).collect();
    let header = "ElementSpacing = 0.4 0.2\nUltrasoundImageOrientation = NM\n";
    write_mhd(&folder.path().join("f.mhd"), 20, 40, &stored, header);
    let _program =
        display.spawn(&mut command(folder.path(), &["run", "f.mhd", "colormap:name=red-blue", "--plain"]));
    display.wait_for(&display.find("cineflow"), &expected(0, [800, 800], [20, 40]));
}

#[test]
fn the_window_closes_by_itself_after_frames_or_an_error() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    [0, 1, 3]
        .into_iter()
        .for_each(|index| write_mhd(&folder.path().join(format!("f_{index}.mhd")), 1, 1, &[0], ""));
    for window in ["--plain", "--size=400x300"] {
        let exit_code = |more: &[&str]| {
            display.spawn(command(folder.path(), &["run", "f_#.mhd", window]).args(more)).exit_code()
        };
        assert_eq!((exit_code(&["--frames", "2"]), exit_code(&[])), (Some(0), Some(1)));
    }
}

#[test]
fn one_process_opens_a_second_window_after_the_first_on_a_high_dpi_screen() {
    let display = Display::start();
    let mut program = display.spawn(example("two_windows").env("WINIT_X11_SCALE_FACTOR", "2"));
    for (title, background) in [("first", [10, 60, 128]), ("second", [255; 3])] {
        let window = display.find(title);
        // A ramp of 256×1 pixels in a window of 256×3, both doubled.
        display.wait_for(
            &window,
            &RgbImage::from_fn(512, 6, |x, y| {
                if y / 2 == 1 { [(x / 2) as u8; 3] } else { background }.into()
            }),
        );
        display.press_escape(&window);
        eventually("the window closes", || display.search(title).is_none());
    }
    assert_eq!(program.exit_code(), Some(0));
}

#[test]
fn a_window_on_another_thread_is_an_error() {
    let outcome = std::thread::spawn(|| numbered_images(1).then(Window::new()).run()).join().unwrap();
    assert_mentions(outcome, &["main thread"]);
}

/// Runs one case of `tests/programs/two_windows.rs`, and gives its exit code and its messages.
fn outcome_of(case: &str) -> (Option<i32>, String) {
    let display = Display::start();
    let mut program = display.spawn(example("two_windows").arg(case).stderr(Stdio::piped()));
    (program.exit_code(), std::io::read_to_string(program.0.stderr.take().unwrap()).unwrap())
}

#[test]
fn a_refusal_on_another_thread_leaves_the_main_thread_its_window() {
    let (code, messages) = outcome_of("after-another-thread");
    assert_eq!(code, Some(0), "{messages}");
}

#[test]
fn a_program_with_its_own_event_loop_is_pointed_to_the_embedded_view() {
    let (code, messages) = outcome_of("own-loop");
    assert!(messages.contains("event loop of its own") && messages.contains("EmbeddedView"), "{messages}");
    assert_eq!(code, Some(1));
}

#[test]
fn a_window_that_is_started_but_not_waited_for_says_why_nothing_shows() {
    let (_, messages) = outcome_of("never-wait");
    assert!(messages.contains("nothing was shown") && messages.contains("Running::wait"), "{messages}");
    let display = Display::start();
    let mut program =
        display.spawn(example("two_windows").arg("wait-late").stdin(Stdio::piped()).stderr(Stdio::piped()));
    let lines = BufReader::new(program.0.stderr.take().unwrap()).lines();
    let reader =
        std::thread::spawn(|| lines.map(Result::unwrap).any(|line| line.contains("nothing shows yet")));
    eventually("the notice is printed", || reader.is_finished());
    assert!(reader.join().unwrap());
    drop(program.0.stdin.take());
    assert_eq!(program.exit_code(), Some(0));
}

#[test]
fn the_window_tells_of_floats_that_leave_their_range_with_one_kernel_for_each_frame() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    let is_told = |first: [f32; 3], second: [f32; 3], steps: &[&str]| {
        for (index, values) in [first, second].into_iter().enumerate() {
            let header = "NDims = 2\nDimSize = 3 1\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n";
            let bytes: Vec<u8> =
                header.bytes().chain(values.into_iter().flat_map(f32::to_le_bytes)).collect();
            std::fs::write(folder.join(format!("f_{index}.mha")), bytes).unwrap();
        }
        let mut run = command(folder, &["run", "f_#.mha", "--plain", "--frames=2", "--report=report.json"]);
        let mut program = display.spawn(run.args(steps).stderr(Stdio::piped()));
        assert_eq!(program.exit_code(), Some(0));
        let report = std::fs::read_to_string(folder.join("report.json")).unwrap();
        assert!(report.contains("\"dispatches_per_frame\": 1.0"), "{report}");
        std::io::read_to_string(program.0.stderr.take().unwrap()).unwrap().contains("outside the range")
    };
    // The first frame sets the range to 0 to 1. Less than a level beyond it is not worth a note.
    let unit = [0.0, 0.5, 0.9];
    assert!(!is_told(unit, [-0.001, f32::NAN, 1.001], &[]));
    assert!(is_told(unit, [0.0, 0.5, 1.01], &[]));
    assert!(is_told(unit, [-0.01, 0.5, 1.0], &[]));
    let (decibels, levels) = (["values:quantity=decibels"], [-90.0, -30.0, 0.0]);
    assert!(!is_told(levels, [f32::NEG_INFINITY, -200.0, 0.0], &decibels));
    assert!(is_told(levels, [-90.0, -30.0, 3.0], &decibels));
}
