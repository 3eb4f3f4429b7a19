//! The viewer, driven by keys and mouse.

use std::collections::BTreeSet;
use std::time::Duration;

use image::RgbImage;
use tempfile::TempDir;

use crate::display::{Display, Process, example};
use crate::support::*;

/// With the bars and the panel, this leaves 600×600 pixels for the views, from 0, 32.
const SIZE: &str = "--size=910x688";
/// Where the first and the last frame lie on the timeline.
const TIMELINE: [u32; 2] = [135, 800];
/// The number of the panel's first parameter.
const FIRST_VALUE: [u32; 2] = [820, 252];
const CENTER: [u32; 2] = [300, 332];

struct Open {
    program: Process,
    display: Display,
    window: String,
    folder: TempDir,
}

fn gray_of(frame: usize) -> u8 {
    20 + 20 * frame as u8
}

impl Open {
    /// Ten flat frames of 60×30 pixels and 30×30 mm, paused on the first.
    fn new(files: &[(&str, &str)], steps: &[&str]) -> Self {
        let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
        for frame in 0..10 {
            let path = folder.path().join(format!("f_{frame}.mhd"));
            write_mhd(&path, 60, 30, &[gray_of(frame); 1800], "ElementSpacing = 0.5 1\n");
        }
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let log = std::fs::File::create(folder.path().join("log")).unwrap();
        let arguments = [&["run", "f_#.mhd", "--loop", SIZE], steps].concat();
        let program = display.spawn(command(folder.path(), &arguments).stderr(log));
        let this = Self { window: display.find("cineflow"), program, display, folder };
        this.display.wait_until(&this.window, |shot| middle(shot) >= gray_of(0));
        this.act(&format!("windowfocus --sync {} key space key Home", this.window));
        this
    }

    fn act(&self, commands: &str) {
        self.display.tool("xdotool", &commands.split(' ').collect::<Vec<_>>());
    }

    fn point_at(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove --window {} {x} {y} sleep 0.2", self.window));
    }

    fn drag(&self, from: [u32; 2], to: [u32; 2]) {
        self.point_at(from);
        self.act("mousedown 1 sleep 0.2");
        self.point_at(to);
        self.act("mouseup 1 sleep 0.2");
    }

    /// On a busy machine a whole gesture may fall between two drawings, so it is made again.
    #[track_caller]
    fn shows_after(&self, gesture: impl Fn(), gray: u8) {
        self.display.wait_until(&self.window, |shot| (middle(shot) != gray).then(&gesture).is_none());
    }

    #[track_caller]
    fn shows(&self, gray: u8) -> RgbImage {
        self.display.wait_until(&self.window, |shot| middle(shot) == gray)
    }
}

fn middle(shot: &RgbImage) -> u8 {
    shot.get_pixel(CENTER[0], CENTER[1])[0]
}

#[test]
fn keys_and_the_timeline_show_the_right_frame() {
    let mut viewer = Open::new(&[], &[]);
    viewer.shows(gray_of(0));
    for (key, frame) in [("Right", 1), ("Right", 2), ("End", 9), ("Left", 8), ("Home", 0)] {
        viewer.act(&format!("key {key}"));
        viewer.shows(gray_of(frame));
    }
    let along = |frame: u32| [TIMELINE[0] + (TIMELINE[1] - TIMELINE[0]) * frame / 9, 648];
    for (from, to) in [(0, 6), (6, 3)] {
        viewer.shows_after(|| viewer.drag(along(from), along(to)), gray_of(to as usize));
    }
    viewer.display.press_escape(&viewer.window);
    assert_eq!(viewer.program.exit_code(), Some(0));
}

#[test]
fn a_control_changes_a_paused_picture_and_the_saved_pipeline_gives_the_same_pixels() {
    let viewer = Open::new(&[], &["gamma:1"]);
    viewer.shows(gray_of(0));
    let enter = || {
        viewer.point_at(FIRST_VALUE);
        viewer.act("click 1 sleep 0.3 key ctrl+a type 0.5");
        viewer.act("key Return sleep 0.5");
    };
    let curved = |frame| (255.0 * (f64::from(gray_of(frame)) / 255.0).sqrt()).round() as u8;
    viewer.shows_after(enter, curved(0));
    viewer.act("key ctrl+s");
    let folder = viewer.folder.path();
    eventually("the pipeline is saved", || folder.join("cineflow-1.toml").exists());
    cineflow(folder, &["run", "cineflow-1.toml", "-o", "out.npy"], 0, &[]);
    let expected: Vec<u8> = (0..10).flat_map(|frame| [curved(frame); 1800]).collect();
    assert_eq!(read_npy::<u8>(&folder.join("out.npy")).1, expected);
}

#[test]
fn the_caliper_measures_in_millimetres() {
    let viewer = Open::new(&[], &[]);
    let shot = viewer.shows(gray_of(0));
    let width = (0..600).filter(|&x| shot.get_pixel(x, 200).0 == [gray_of(0); 3]).count() as f64;
    viewer.act("key m");
    let printed = || -> Option<f64> {
        let log = std::fs::read_to_string(viewer.folder.path().join("log")).ok()?;
        log.split_once("the distance is ")?.1.split_once(" mm")?.0.parse().ok()
    };
    eventually("the distance is printed", || {
        viewer.drag([100, 150], [400, 550]);
        printed().is_some()
    });
    // A pixel of the image is 0.5 mm wide.
    assert_within(&[printed().unwrap()], &[500.0 * 30.0 / width], 0.25);
}

#[test]
fn an_edited_kernel_is_reloaded_and_a_broken_one_is_reported_while_the_last_runs_on() {
    let kernel = |sum: &str| format!("fn pixel(image: f32) -> f32 {{ return image + {sum}; }}");
    let viewer = Open::new(&[("k.wgsl", &kernel("1.0"))], &["wgsl:k.wgsl"]);
    let edit = |sum: &str| std::fs::write(viewer.folder.path().join("k.wgsl"), kernel(sum)).unwrap();
    let has_banner =
        |shot: &RgbImage| shot.pixels().filter(|pixel| pixel.0 == [0x8a, 0x1f, 0x1f]).count() > 1000;
    viewer.shows(gray_of(0) + 1);
    edit("nonsense");
    viewer.display.wait_until(&viewer.window, has_banner);
    viewer.act("key Right");
    viewer.shows(gray_of(1) + 1);
    edit("7.0");
    viewer.display.wait_until(&viewer.window, |shot| middle(shot) == gray_of(1) + 7 && !has_banner(shot));
}

#[test]
fn a_kernel_is_reloaded_when_a_file_that_it_imports_is_saved() {
    let module = |term: u8| format!("fn term() -> f32 {{ return {term}.0; }}");
    let kernel = "import super::terms::term;\nfn pixel(image: f32) -> f32 { return image + term(); }";
    let viewer = Open::new(&[("k.wgsl", kernel), ("terms.wgsl", &module(1))], &["wgsl:k.wgsl"]);
    viewer.shows(gray_of(0) + 1);
    std::fs::write(viewer.folder.path().join("terms.wgsl"), module(15)).unwrap();
    viewer.shows(gray_of(0) + 15);
}

#[test]
fn a_paused_viewer_is_idle() {
    let viewer = Open::new(&[], &[]);
    viewer.shows(gray_of(0));
    let ticks = || -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", viewer.program.0.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    };
    eventually("a second passes with under 20 ms of work", || {
        let before = ticks();
        std::thread::sleep(Duration::from_secs(1));
        ticks() - before < 2
    });
}

#[test]
fn a_viewer_ends_a_chain_and_shows_what_reaches_it() {
    let display = Display::start();
    let mut program = display.spawn(example("two_windows").arg("viewer-in-a-chain"));
    let window = display.find("cineflow");
    // The source sends 64, and 255 * sqrt(64 / 255) is 127.7.
    display.wait_until(&window, |shot| middle(shot) == 128);
    display.press_escape(&window);
    assert_eq!(program.exit_code(), Some(0));
}

#[test]
fn a_viewer_without_its_input_or_beside_a_window_is_an_error() {
    use cineflow::{Graph, Node, Viewer, Window};
    let mut graph = Graph::new();
    graph.add(numbered_images(1));
    graph.add(Viewer::new());
    assert_mentions(graph.run(), &["viewer.input", "not connected"]);
    let mut graph = Graph::new();
    graph.add(numbered_images(1).then(Window::new()));
    graph.add(numbered_images(1).then(Viewer::new()));
    assert_mentions(graph.run(), &["one viewer"]);
}

#[test]
fn a_sources_waveform_is_plotted_below_its_frames() {
    let display = Display::start();
    let _program = display.spawn(example("two_windows").arg("ecg"));
    display.wait_until(&display.find("cineflow"), |shot| {
        let line = shot
            .enumerate_pixels()
            .filter(|(.., color)| color[1] > color[0].saturating_add(60) && color[1] > color[2]);
        let (columns, rows): (BTreeSet<u32>, BTreeSet<u32>) = line.map(|(x, y, _)| (x, y)).unzip();
        columns.len() > 100 && rows.len() > 30 && rows.first() > Some(&(shot.height() / 2))
    });
}

#[test]
fn a_node_shows_its_image_and_its_table_and_takes_a_point_and_a_list() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    let program = display.spawn(example("two_windows").arg("lists"));
    let viewer = Open { window: display.find("cineflow"), program, display, folder };
    // The node adds the point 1, 2 and the list 4 to a gray of 64.
    viewer.shows(71);
    viewer.display.wait_until(&viewer.window, |shot| {
        let plot = image::imageops::crop_imm(shot, 0, 490, 600, 130).to_image();
        plot.pixels().filter(|color| color.0 == [0x2f, 0x81, 0xc4]).count() > 100
    });
    viewer.act(&format!("windowfocus --sync {}", viewer.window));
    let enter_y = || {
        viewer.point_at([760, 252]);
        viewer.act("click 1 sleep 0.3 key ctrl+a type 30");
        viewer.act("key Return sleep 1");
    };
    viewer.shows_after(enter_y, 99);
    let add_a_number = || {
        viewer.point_at([751, 277]);
        viewer.act("click 1 sleep 1");
    };
    viewer.shows_after(add_a_number, 103);
}
