//! Small frames, which share submissions.

use cineflow::*;
use tempfile::TempDir;

use crate::support::*;

const FRAMES: usize = 400;

/// Frame `index` is `width(index)` by 3.
fn recording(width: impl Fn(usize) -> usize) -> (TempDir, FileStreamer) {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..FRAMES {
        let path = folder.path().join(format!("f_{index}.mhd"));
        write_mhd(&path, width(index), 3, &noise(width(index) * 3, index as u64), "");
    }
    let source = FileStreamer::open(folder.path().join("f_#.mhd")).unwrap();
    (folder, source)
}

fn mirrored(width: usize, index: usize) -> Vec<u8> {
    noise(width * 3, index as u64).chunks(width).flat_map(|row| row.iter().rev()).copied().collect()
}

/// Takes its time on the device, so that frames gather before it.
struct SlowCopy;

impl Process for SlowCopy {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let wgsl = "fn pixel(image: f32) -> f32 {
            var sum = image;
            for (var i = 0; i < 20000; i++) { sum = fract(sum * 1.37 + 0.1); }
            return image + floor(sum);
        }";
        plan.compute(ports.output, plan.spec(ports.input)?, Kernel::pixel(wgsl).bind("image", ports.input))
    }
}

#[test]
fn frames_that_share_a_submission_keep_their_pixels_and_order_through_changes_of_size() {
    let width = |index: usize| 9 + index / 37 % 3;
    for gpu in [Gpu::shared().unwrap(), modest_gpu()] {
        let ((_folder, source), (keep, kept), mut graph) =
            (recording(width), collector::<Image>(), Graph::new());
        graph.add(source.then(SlowCopy).then(Flip::x()).then(keep));
        graph.set_gpu(gpu);
        let report = graph.run().unwrap();
        let expected: Vec<_> = (0..FRAMES).map(|index| mirrored(width(index), index)).collect();
        assert_eq!(values(&kept).iter().map(pixels::<u8>).collect::<Vec<_>>(), expected);
        assert_eq!((report.frames, report.produced), (FRAMES as u64, FRAMES as u64));
        assert!(report.submissions < report.frames, "no submission was shared");
    }
}

#[test]
fn a_frame_that_fails_within_a_group_lets_those_before_it_arrive() {
    for failing in [101, 102, 107] {
        let ((_folder, source), (keep, kept)) =
            (recording(|index| if index == failing { 4 } else { 9 }), collector::<Image>());
        let outcome = source.then(SlowCopy).then(Crop::new(0, 0, 9, 3)).then(Flip::x()).then(keep).run();
        assert_mentions(outcome, &["`crop`", &format!("frame {failing}")]);
        let expected: Vec<_> = (0..failing).map(|index| mirrored(9, index)).collect();
        assert_eq!(values(&kept).iter().map(pixels::<u8>).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_pause_ends_a_slow_run_of_small_frames_within_the_usual_four() {
    let ((_folder, source), (sender, taken)) = (recording(|_| 9), std::sync::mpsc::sync_channel(0));
    let slow = sink::<Image>(move |frame| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        _ = sender.send(frame.stamp().index());
    });
    let running = source.then(Flip::x()).then(slow).start().unwrap();
    assert!(taken.iter().take(30).eq(0..30));
    running.handle().pause();
    let later = std::iter::from_fn(|| taken.recv_timeout(std::time::Duration::from_millis(300)).ok()).count();
    assert!(later <= 4, "{later} more frames came");
}

#[test]
fn a_change_in_a_quick_run_of_small_frames_shows_within_those_in_flight() {
    let ((_folder, source), mut graph) = (recording(|_| 9), Graph::new());
    let (outlet, stream) = collector::<Image>();
    let (frames, flip, outlet) = (graph.add(source.looping()), graph.add(Flip::x()), graph.add(outlet));
    graph.connect(frames.output, flip.input).unwrap();
    graph.connect(flip.output, outlet.input).unwrap();
    let running = graph.start().unwrap();
    eventually("the run is under way", || running.handle().report().frames > 500);
    running.handle().set(flip, "axis", "y").unwrap();
    let seen = values(&stream).len();
    eventually("more frames came", || values(&stream).len() > seen + 200);
    running.handle().stop();
    running.wait().unwrap();
    let is_mirrored = |(index, image): (usize, &Image)| pixels::<u8>(image) == mirrored(9, index % FRAMES);
    let old: Vec<bool> = values(&stream).iter().enumerate().map(is_mirrored).collect();
    assert!(old.is_sorted_by(|earlier, later| earlier >= later));
    assert!(old.iter().filter(|is_old| **is_old).count() <= seen + 64);
}

#[test]
fn frames_that_turn_large_are_let_in_a_few_at_a_time() {
    let (gpu, mut graph) = (Gpu::open("0").unwrap(), Graph::new());
    let (_folder, source) = recording(|index| if index == 0 { 9 } else { 40_000 });
    let slow = sink::<Image>(|_| std::thread::sleep(std::time::Duration::from_millis(2)));
    graph.add(source.limit(100).then(Flip::x()).then(slow));
    graph.set_gpu(gpu.clone());
    graph.run().unwrap();
    // Two buffers for each of the usual four frames, and a few in hand; not for each of 64.
    assert!(gpu.memory_use().peak_bytes < 24 * 120_000, "{:?}", gpu.memory_use());
}
