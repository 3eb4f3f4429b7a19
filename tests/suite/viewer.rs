//! The viewer, driven by keys and mouse.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use image::RgbImage;
use tempfile::TempDir;

use crate::display::{Display, Process, example};
use crate::support::*;

/// With the bars and the panel, this leaves 600×600 pixels for the views, from 0, 32.
pub const SIZE: &str = "--size=910x688";
/// Where the first and the last frame lie on the timeline.
const TIMELINE: [u32; 2] = [135, 800];
/// The number of the panel's first parameter.
const FIRST_VALUE: [u32; 2] = [820, 252];
const CENTER: [u32; 2] = [300, 332];
/// Steps with state in their middle, and the buttons that show the source and each of them.
const FADING: [&str; 3] = ["invert", "persistence:weight=0.5", "gamma:0.5"];
const SHOW: [[u32; 2]; 4] = [[878, 181], [878, 227], [878, 288], [878, 349]];

pub struct Open {
    program: Process,
    pub display: Display,
    pub window: String,
    pub folder: TempDir,
}

fn gray_of(frame: usize) -> u8 {
    20 + 20 * frame as u8
}

impl Open {
    /// Ten flat frames of 60×30 pixels and 30×30 mm, paused on the first.
    fn new(files: &[(&str, &str)], steps: &[&str]) -> Self {
        Self::with(files, steps, |_| {})
    }

    fn with(files: &[(&str, &str)], steps: &[&str], adjust: impl FnOnce(&mut Command)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for frame in 0..10 {
            let path = folder.path().join(format!("f_{frame}.mhd"));
            write_mhd(&path, 60, 30, &[gray_of(frame); 1800], "ElementSpacing = 0.5 1\n");
        }
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let mut run = command(folder.path(), &[&["run", "f_#.mhd", "--loop", SIZE], steps].concat());
        adjust(&mut run);
        let this = Self::running(&mut run, folder);
        this.display.wait_until(&this.window, |shot| middle(shot) >= gray_of(0));
        this.act(&format!("windowfocus --sync {} key space key Home", this.window));
        this
    }

    /// Starts any program that opens a viewer. Its messages go to the file `log`.
    pub fn running(command: &mut Command, folder: TempDir) -> Self {
        let (display, log) = (Display::start(), std::fs::File::create(folder.path().join("log")).unwrap());
        let program = display.spawn(command.stderr(log));
        Self { window: display.find("cineflow"), program, display, folder }
    }

    pub fn click(&self, place: [u32; 2]) {
        self.point_at(place);
        self.act("click 1 sleep 0.3");
    }

    pub fn act(&self, commands: &str) {
        self.display.tool("xdotool", &commands.split(' ').collect::<Vec<_>>());
    }

    pub fn point_at(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove --window {} {x} {y} sleep 0.2", self.window));
    }

    pub fn drag(&self, from: [u32; 2], to: [u32; 2]) {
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

fn has_banner(shot: &RgbImage) -> bool {
    shot.pixels().filter(|pixel| pixel.0 == [0x8a, 0x1f, 0x1f]).count() > 1000
}

fn adding(term: &str) -> String {
    format!("fn pixel(image: f32) -> f32 {{ return image + {term}; }}")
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
fn keys_that_fall_between_two_drawings_all_count_in_their_order() {
    let viewer = Open::new(&[], &[]);
    viewer.act("key --delay 0 End Home Right Right Right");
    viewer.shows(gray_of(3));
    viewer.act("key --delay 0 End Left Left");
    viewer.shows(gray_of(7));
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
    let viewer = Open::new(&[("k.wgsl", &adding("1.0"))], &["wgsl:k.wgsl"]);
    let edit = |sum: &str| std::fs::write(viewer.folder.path().join("k.wgsl"), adding(sum)).unwrap();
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

/// What the source and each step of [`FADING`] give for the last of these flat frames.
fn faded(grays: &[u8]) -> [u8; 4] {
    let inverted = grays.iter().map(|gray| f64::from(255 - gray));
    let kept = inverted.reduce(|before, now| before.midpoint(now)).unwrap().round_ties_even();
    let last = grays[grays.len() - 1];
    [last, 255 - last, kept as u8, (255.0 * (kept / 255.0).sqrt()).round() as u8]
}

fn report_in(folder: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(folder.join("report.json")).unwrap()).unwrap()
}

fn dispatches_in(folder: &Path) -> f64 {
    let report = report_in(folder);
    (report["dispatches_per_frame"].as_f64().unwrap() * report["frames"].as_f64().unwrap()).round()
}

#[test]
fn the_viewer_fuses_as_a_run_without_one_does_and_leaves_out_what_it_does_not_show() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    write_mhd(&folder.join("f.mhd"), 60, 30, &noise(1800, 1), "");
    let dispatches = |more: &[&str]| {
        let run =
            "run f.mhd cast:to=f32 gaussian:1.5 clip:min=20,max=200 threshold:100 colormap --loop --frames 8";
        let mut run = command(folder, &run.split(' ').collect::<Vec<_>>());
        assert_eq!(display.spawn(run.args(["--report", "report.json"]).args(more)).exit_code(), Some(0));
        dispatches_in(folder)
    };
    let (fused, early) = (dispatches(&[]), dispatches(&["--from", "cast"]));
    assert_eq!(fused, dispatches(&["-o", "null"]));
    assert!(fused < dispatches(&["--no-fusion"]));
    assert_eq!(early, 8.0);
}

#[test]
fn a_paused_frame_is_shown_from_any_node_and_counts_once_and_a_second_look_compiles_nothing() {
    let shaders = tempfile::tempdir().unwrap();
    let viewer = Open::with(&[], &FADING, |run| _ = run.env("CINEFLOW_DUMP_SHADERS", shaders.path()));
    let expected = |frame: usize| faded(&Vec::from_iter((0..=frame).map(gray_of)));
    let step_to = |frame: usize, node: usize| {
        viewer.act("key Right");
        viewer.shows(expected(frame)[node]);
    };
    viewer.shows(expected(0)[3]);
    step_to(1, 3);
    // Each node is seen in a frame that was computed while it was hidden, and then in one that was not.
    let visit_all = |first: usize| {
        for (frame, node) in (first..).zip([2, 1, 3]) {
            viewer.shows_after(|| viewer.click(SHOW[node]), expected(frame)[node]);
            step_to(frame + 1, node);
        }
    };
    visit_all(1);
    let dumped = || std::fs::read_dir(shaders.path()).unwrap().map(|entry| entry.unwrap().path());
    assert!(dumped().map(|path| std::fs::remove_file(path).unwrap()).count() > 0);
    visit_all(4);
    assert_eq!(dumped().count(), 0);
}

#[test]
fn a_hidden_output_of_a_still_has_the_pixels_of_an_unfused_run() {
    let open = |more: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        write_mhd(&folder.path().join("f.mhd"), 61, 61, &noise(61 * 61, 2), "");
        let mut run = command(folder.path(), &["run", "f.mhd", "invert", "gamma:0.5", "gaussian:2", SIZE]);
        Open::running(run.args(more), folder)
    };
    let picture = |shot: &RgbImage| image::imageops::crop_imm(shot, 0, 32, 600, 600).to_image();
    let is_drawn = |shot: &RgbImage| picture(shot).pixels().filter(|pixel| pixel[0] > 100).count() > 100_000;
    let unfused = open(&["--no-fusion", "--from", "gamma"]);
    let expected = picture(&unfused.display.wait_until(&unfused.window, is_drawn));
    let viewer = open(&[]);
    assert_ne!(picture(&viewer.display.wait_until(&viewer.window, is_drawn)), expected);
    let choose = || viewer.click(SHOW[2]);
    viewer.display.wait_until(&viewer.window, |shot| (picture(shot) != expected).then(choose).is_none());
}

#[test]
fn a_file_beside_the_viewer_gets_each_frame_once_whatever_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let grays: Vec<u8> = (0..40).map(|frame| 6 * frame).collect();
    for (frame, gray) in grays.iter().enumerate() {
        write_mhd(&folder.path().join(format!("f_{frame}.mhd")), 4, 4, &[*gray; 16], "");
    }
    let pipeline = r#"
        version = 1
        output = "curve"
        nodes.frames = { type = "source", path = "f_#.mhd", fps = 10 }
        nodes.negative = { type = "invert" }
        nodes.fading = { type = "persistence", weight = 0.5 }
        nodes.curve = { type = "gamma", gamma = 0.5 }
        nodes.file = { type = "sink", path = "out.npy" }
    "#;
    std::fs::write(folder.path().join("p.toml"), pipeline).unwrap();
    let mut run = command(folder.path(), &["run", "p.toml", SIZE, "--report", "report.json"]);
    let mut viewer = Open::running(&mut run, folder);
    [1, 2, 0, 3, 2].into_iter().for_each(|node| viewer.click(SHOW[node]));
    // These come to show the stream's end.
    for node in [0, 1, 2, 3] {
        viewer.shows_after(|| viewer.click(SHOW[node]), faded(&grays)[node]);
    }
    viewer.display.press_escape(&viewer.window);
    assert_eq!(viewer.program.exit_code(), Some(0));
    let expected: Vec<u8> = (1..=40).flat_map(|frames| [faded(&grays[..frames])[3]; 16]).collect();
    assert_eq!(read_npy::<u8>(&viewer.folder.path().join("out.npy")).1, expected);
    let report = report_in(viewer.folder.path());
    assert_eq!([&report["produced"], &report["frames"], &report["dropped"]], [40, 40, 0]);
}

#[test]
fn a_hidden_branch_shows_its_last_result_and_is_read_back_only_when_it_is_chosen() {
    let viewer = Open::running(example("two_windows").arg("hidden-branch"), tempfile::tempdir().unwrap());
    let read_backs =
        || std::fs::read_to_string(viewer.folder.path().join("log")).unwrap().matches("doubling").count();
    viewer.shows(50);
    // Only the third frame, of 30, gave a result.
    viewer.shows_after(|| viewer.click(SHOW[1]), 30);
    viewer.shows_after(|| viewer.click([878, 273]), 225);
    assert_eq!(read_backs(), 0);
    // 255 * (225 / 255)^8 is 93.7.
    viewer.shows_after(|| viewer.click([878, 395]), 2 * 94);
    assert_eq!(read_backs(), 1);
}

#[test]
fn a_hidden_node_follows_a_change_of_a_paused_frame() {
    let viewer = Open::new(&[("k.wgsl", &adding("1.0"))], &["wgsl:k.wgsl", "gamma:0.5"]);
    viewer.shows_after(|| viewer.click(SHOW[0]), gray_of(0));
    // The banner goes when the node has taken the second version.
    for (term, is_broken) in [("nonsense", true), ("7.0", false)] {
        std::fs::write(viewer.folder.path().join("k.wgsl"), adding(term)).unwrap();
        viewer.display.wait_until(&viewer.window, |shot| has_banner(shot) == is_broken);
    }
    viewer.shows_after(|| viewer.click(SHOW[1]), gray_of(0) + 7);
}
