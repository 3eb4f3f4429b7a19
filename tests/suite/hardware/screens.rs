//! Windows on screens and devices that are like real ones.

use image::RgbImage;

use super::*;
use crate::display::{Display, Process};

/// Whether the screenshot has these pixels somewhere, one for one.
fn shows(shot: &RgbImage, width: usize, colors: &[u8]) -> bool {
    let (stride, all) = (3 * shot.width() as usize, shot.as_raw());
    let has_row = |start: usize, row: &[u8]| all.get(start..start + row.len()) == Some(row);
    (0..all.len())
        .step_by(3)
        .any(|start| colors.chunks(3 * width).enumerate().all(|(y, row)| has_row(start + y * stride, row)))
}

#[test]
fn a_recording_that_is_faster_than_the_screen_keeps_its_pace() {
    let display = Display::start();
    for window in [&["--plain"][..], &[]] {
        let mock = Mock::new(&format!("{DISCRETE} MOCK_SCREEN_HZ=5"));
        write_frames(&mock.path("in.npy"), [100, 16, 16], &noise(25_600, 1));
        let arguments = ["run", "in.npy", "invert", "--fps", "50", "--frames", "100", "--size=200x150"];
        assert_eq!(
            display
                .spawn(mock.cineflow(&arguments).args(window).args(["--report", "report.json"]))
                .exit_code(),
            Some(0)
        );
        // Two seconds have ten refreshes, and slow motion would show all the frames.
        let (report, refreshes) =
            (mock.report(), mock.log().iter().filter(|event| *event == "acquire").count());
        let (drawn, replaced) =
            (report["frames"].as_u64().unwrap(), report["drop_reasons"]["replaced"].as_u64());
        assert!((3..50).contains(&drawn) && drawn <= refreshes as u64, "{window:?}: {report}");
        assert_eq!(replaced, Some(100 - drawn), "{window:?}: {report}");
    }
}

#[test]
fn the_last_frame_of_a_fast_recording_stays_up() {
    let (display, mock, pixels) = (Display::start(), Mock::new("MOCK_SCREEN_HZ=5"), noise(30 * 64 * 48, 1));
    write_frames(&mock.path("in.npy"), [30, 48, 64], &pixels);
    let arguments = ["run", "in.npy", "colormap:red-blue", "--fps", "100", "--plain", "--size=64x48"];
    let _program = display.spawn(&mut mock.cineflow(&arguments));
    let last = RgbImage::from_raw(64, 48, red_blue(&pixels[29 * 64 * 48..])).unwrap();
    display.wait_for(&display.find("cineflow"), &last);
}

/// wgpu holds a lock during such a wait, which the main thread needs in order to present.
#[test]
fn no_other_thread_waits_inside_wgpu_while_a_window_is_open() {
    let (display, mock) = (Display::start(), Mock::new(DISCRETE));
    let arguments = ["run", "simulated:heart", "gaussian", "statistics", "--frames", "12", "--size=200x150"];
    assert_eq!(display.spawn(&mut mock.cineflow(&arguments)).exit_code(), Some(0));
    let log = mock.log();
    let first = log.iter().position(|event| event == "acquire").unwrap();
    let last = log.iter().rposition(|event| event == "acquire").unwrap();
    assert!(last > first && !log[first..last].iter().any(|event| event.starts_with("wait")));
}

#[test]
#[ignore = "needs the public data"]
fn the_main_job_gives_exact_pixels_in_a_file_and_a_window_on_both_kinds_of_gpu() {
    let (display, cine) = (Display::start(), data().join("cine"));
    let frames: Vec<Vec<u8>> = (0..60)
        .map(|index| red_blue(&std::fs::read(cine.join(format!("US-2D_{index}.raw"))).unwrap()))
        .collect();
    let pattern = cine.join("US-2D_#.mhd");
    let job = ["run", pattern.to_str().unwrap(), "colormap:name=red-blue", "--loop", "--fps", "40"];
    for device in [INTEGRATED, DISCRETE] {
        let mock = Mock::new(&format!("{device} MOCK_SCREEN_HZ=60"));
        mock.run(&[&job[..], &["--frames", "60", "-o", "out.npy"]].concat(), 0, &[]);
        assert!(read_npy::<u8>(&mock.path("out.npy")).1 == frames.concat(), "{device}");
        assert_eq!(display.spawn(mock.cineflow(&job).args(["--frames", "20"])).exit_code(), Some(0));

        // Square pixels let the window show the frames one for one.
        let mut program =
            display.spawn(mock.cineflow(&job).args(["spacing:x=1,y=1", "--plain", "--size=320x348"]));
        let window = display.find("cineflow");
        let first = display.wait_until(&window, |shot| frames.contains(shot.as_raw()));
        display.wait_until(&window, |shot| frames.contains(shot.as_raw()) && *shot != first);
        display.press_escape(&window);
        assert_eq!(program.exit_code(), Some(0));
        assert!(mock.validate_kernels() > 4);
    }
}

#[test]
fn on_wayland_the_window_shows_exact_pixels_and_the_viewer_plays_to_the_end() {
    let (folder, gray) = (tempfile::tempdir().unwrap(), noise(320 * 200, 1));
    write_frames(&folder.path().join("in.npy"), [1, 200, 320], &gray);
    let on_wayland = |mut command: Command| {
        command.current_dir(&folder).env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "display");
        Process(command.spawn().expect("weston is missing; run scripts/test"))
    };
    let mut weston = Command::new("weston");
    weston.args([
        "--backend=headless-backend.so",
        "--use-pixman",
        "--socket=display",
        "--no-config",
        "--idle-time=0",
    ]);
    // Only with this may a client take screenshots.
    weston.args(["--debug", "--log=weston.log"]);
    let _weston = on_wayland(weston);
    eventually("weston listens", || folder.path().join("display").exists());

    let job = |more: &[&str]| {
        on_wayland(command(
            folder.path(),
            &[&["run", "in.npy", "colormap:red-blue", "--loop"], more].concat(),
        ))
    };
    assert_eq!(job(&["--frames", "10", "--size=400x300"]).exit_code(), Some(0));
    let _program = job(&["--plain", "--size=320x200"]);
    eventually("the frame shows", || {
        on_wayland(Command::new("weston-screenshooter")).exit_code();
        let files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let newest = files.filter(|path| path.extension().is_some_and(|end| end == "png")).max();
        newest.is_some_and(|path| shows(&image::open(path).unwrap().to_rgb8(), 320, &red_blue(&gray)))
    });
}
