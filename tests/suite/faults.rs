use std::sync::mpsc;
use std::time::{Duration, Instant};

use cineflow::*;

use crate::support::*;

#[test]
fn an_error_or_panic_names_node_and_frame_and_sinks_finish_their_files() {
    for panics in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let faulty = Map::new(move |frame: Frame<Image>| match frame.stamp().index() {
            3 if panics => panic!("out of gel"),
            3 => Err(Error::other("out of gel")),
            _ => Ok(frame.into_data()),
        });
        let mut graph = Graph::new();
        graph.add(
            numbered_images(200)
                .looping()
                .then(faulty)
                .then(FileWriter::create(folder.path().join("out.npy")).unwrap()),
        );
        let running = graph.start().unwrap();
        let handle = running.handle();
        assert_mentions(running.wait(), &["node `map`, frame 3", "out of gel"]);
        assert_eq!(read_npy::<u8>(&folder.path().join("out.partial.npy")).1, [0, 1, 2]);
        let report = handle.report();
        assert_eq!((report.frames, report.failed, report.produced), (3, 1, 4 + report.dropped));
    }
}

#[test]
fn a_lost_device_ends_the_run() {
    let gpu = Gpu::open("0").unwrap();
    let mut graph = Graph::new();
    graph.set_gpu(gpu.clone());
    let lose = move |frame: Frame<Image>| {
        if frame.stamp().index() == 5 {
            interop::device(&gpu).destroy();
        }
    };
    graph.add(Generate::new(|_| Ok(Some(row(&[1u8])))).then(Flip::x()).then(sink(lose)));
    assert_mentions(graph.run(), &["node `", "frame ", "the GPU failed"]);
}

#[test]
fn a_stall_is_explained_and_a_stop_returns_despite_it() {
    let folder = tempfile::tempdir().unwrap();
    let (_never, blocked) = mpsc::channel::<()>();
    let stuck = Map::new(move |frame: Frame<Image>| {
        if frame.stamp().index() == 2 {
            let _ = blocked.recv();
        }
        Ok(frame.into_data())
    });
    let mut graph = Graph::new();
    let (source, stuck, add) =
        (graph.add(numbered_images(99)), graph.add_named("stuck", stuck), graph.add(Add));
    let writer = graph.add(FileWriter::create(folder.path().join("out.npy")).unwrap());
    graph.connect(source.output, stuck.input).unwrap();
    graph.connect(source.output, add.lead).unwrap();
    graph.connect(stuck.output, add.other).unwrap();
    graph.connect(add.output, writer.input).unwrap();
    let running = graph.start().unwrap();
    let handle = running.handle();
    let is_explained = |text: String| {
        text.contains("`stuck` has been in one frame")
            && text.contains("`add` has waited for a frame from `stuck`")
    };
    eventually("the stall is seen", || {
        handle.report().frames == 2 && handle.stall(Duration::from_millis(50)).is_some_and(is_explained)
    });

    let stopped = Instant::now();
    handle.stop();
    let report = running.wait().unwrap();
    // The promise is a second; the margin is for a busy test machine.
    assert!(stopped.elapsed() < Duration::from_secs(3));
    assert_eq!(report.produced, 2 + report.dropped);
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, [0, 2]);
}

#[test]
fn pushing_into_an_ended_run_is_an_error() {
    let mut graph = Graph::new();
    let (pusher, output) = graph.pusher::<u64>();
    drop(graph.stream(output).unwrap());
    assert!(matches!(pusher.push(1), Err(Error::Ended)));
}
