//! When a node that sums a stream up sends its result, and to whom.

use std::sync::mpsc;

use cineflow::nodes::HoleFilling;
use cineflow::*;

use crate::support::*;

/// A slice of four pixels at the depth of its index, whose value is 1 more than that.
fn slice(index: u64) -> Result<Frame<Image>> {
    let mut metadata = Metadata::default();
    let pose =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, index as f64], [0.0, 0.0, 0.0, 1.0]];
    metadata.insert_transform("ImageToReference", pose);
    Ok(Frame::new(Image::from_vec(2, 2, vec![index as u8 + 1; 4])?).with_metadata(metadata))
}

fn slices(count: u64) -> Generate<Image> {
    Generate::frames(|index| slice(index).map(Some)).length(count)
}

fn stacker() -> Reconstruct {
    Reconstruct::new(1.0).fill(HoleFilling::Off)
}

/// The value of each slice that has one.
fn stacked(volume: &Image) -> Vec<u8> {
    pixels::<u8>(volume).into_iter().step_by(4).filter(|value| *value != 0).collect()
}

#[test]
fn a_watcher_sees_the_volume_grow_and_other_sinks_get_only_the_last() {
    let ((keep, kept), (sender, watched), mut graph) = (collector::<Image>(), mpsc::channel(), Graph::new());
    let volumes = graph.add(slices(3).then(stacker()).then(Gaussian::new(0.1)));
    let (keep, watcher) = (graph.add(keep), graph.add(Watcher(sender)));
    let (_, output) = graph::Ends::ends(&volumes);
    graph.connect(output, keep.input).unwrap();
    graph.connect(output, watcher.input).unwrap();
    assert_eq!(graph.run().unwrap().frames, 3);
    let watched: Vec<_> = watched.iter().collect();
    assert_eq!(Vec::from_iter(watched.iter().map(|volume| stacked(volume))), [&[1][..], &[1, 2], &[1, 2, 3]]);
    assert_eq!(Reconstruct::frame_pose(watched[1].metadata()).unwrap()[2], [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(
        Vec::from_iter(values(&kept).iter().map(pixels::<u8>)),
        [[1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]]
    );
}

#[test]
fn every_sends_the_volume_so_far_and_a_stated_box_holds() {
    let node = stacker().every(2).origin(vec![0.0, 0.0, 1.0]).size(vec![2.0, 2.0, 3.0]);
    let volumes = drain(slices(5).then(node).stream().unwrap());
    assert_eq!(Vec::from_iter(volumes.iter().map(stacked)), [&[2][..], &[2, 3, 4], &[2, 3, 4]]);
    assert_eq!(
        (volumes[2].spec().extent(), volumes[2].spec().geometry().origin()),
        ([2, 2, 3], [0.0, 0.0, 1.0])
    );
}

#[test]
fn a_seek_a_loop_and_a_change_while_paused_give_the_volume_of_the_frames_so_far() {
    let ((sender, watched), mut graph) = (mpsc::channel(), Graph::new());
    let (source, gain) = (graph.add(slices(4).looping()), graph.add(Clip::default()));
    let (node, watcher) = (graph.add(stacker()), graph.add(Watcher(sender)));
    graph.connect(source.output, gain.input).unwrap();
    graph.connect(gain.output, node.input).unwrap();
    graph.connect(node.output, watcher.input).unwrap();
    graph.set_paused(true);
    let running = graph.start().unwrap();
    let (handle, next) = (running.handle(), || stacked(&watched.recv().unwrap()));
    for (frame, expected) in [(2, &[1, 2, 3][..]), (0, &[1]), (3, &[1, 2, 3, 4])] {
        handle.seek(frame).unwrap();
        assert_eq!(next(), expected);
    }
    handle.step();
    assert_eq!(next(), [1, 2, 3, 4]);
    handle.set(gain, "max", 2).unwrap();
    assert_eq!(next(), [1, 2, 2, 2]);
    handle.set(node, "min", 2).unwrap();
    assert_eq!(next(), [2, 2, 2]);
}

#[test]
fn a_stop_leaves_the_volume_so_far_even_while_the_source_is_blocked() {
    let ((frames, waiting), (keep, kept)) = (mpsc::channel(), collector::<Image>());
    let source = Generate::frames(move |_| Ok(waiting.recv().ok()));
    let running = Pipeline::new(source.then(stacker())).end(keep).unwrap().start().unwrap();
    [40, 2, 90].into_iter().for_each(|index| frames.send(slice(index).unwrap()).unwrap());
    eventually("the frames are in the volume", || running.handle().report().frames == 3);
    running.handle().stop();
    running.wait().unwrap();
    let [volume] = <[Image; 1]>::try_from(values(&kept)).unwrap();
    assert_eq!((volume.spec().extent(), volume.spec().geometry().origin()), ([2, 2, 89], [0.0, 0.0, 2.0]));
    assert_eq!(stacked(&volume), [3, 41, 91]);
}

#[test]
fn a_stream_that_is_dropped_waits_for_no_volume() {
    let endless = Generate::frames(|index| slice(index % 4).map(Some));
    let (mut stream, started) =
        (endless.then(stacker().every(2)).stream().unwrap(), std::time::Instant::now());
    assert_eq!(stacked(&stream.next().unwrap().unwrap()), [1, 2]);
    drop(stream);
    assert!(started.elapsed().as_secs() < 60);
}

/// The node of the manual's example.
#[derive(Default)]
pub struct Total {
    sums: Option<graph::Canvas>,
}

impl Process for Total {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::default().sums_up()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        const ZEROS: &str = "fn pixel() -> f32 { return 0.0; }";
        const ADD: &str = "fn thread(i: u32) { store_output(i, cf_load(i) + f32(load_frame(i))); }";
        let frame = context.input(ports.input)?;
        let sums = match &mut self.sums {
            Some(sums) => sums,
            empty => empty.insert(context.canvas(frame.spec().with_dtype(DType::F32), Kernel::pixel(ZEROS))?),
        };
        context.update(sums, Kernel::threads(ADD, frame.spec().pixels()).bind("frame", ports.input))
    }

    fn sum_up(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let Some(sums) = &self.sums else { return Ok(()) };
        let image = context.compute(*sums.spec(), Kernel::convert().bind("value", sums))?;
        context.send(ports.output, image)
    }
}

#[test]
fn a_node_of_the_user_sums_up_also_if_the_last_frame_is_dropped_before_it() {
    let even = Map::filter(|frame: Frame<Image>| {
        Ok(frame.stamp().index().is_multiple_of(2).then(|| frame.into_data()))
    });
    let totals = drain(numbered_images(100).then(even).then(Total::default()).stream().unwrap());
    assert_eq!(Vec::from_iter(totals.iter().map(pixels::<f32>)), [[2450.0]]);
}

/// Runs the `steps` on a live sweep over five slices, and also gives the number of frames that were read.
fn write_live(steps: &[&str], file: &std::path::Path) -> (Result<Report>, u64) {
    let frames = Generate::frames(|index| (index < 500).then(|| slice(index % 5)).transpose());
    let with_steps = |pipeline: Pipeline| {
        steps.iter().try_fold(pipeline, |pipeline, step| pipeline.step(&Registry::default(), step))
    };
    let running = with_steps(Pipeline::new(frames.then(stacker())))
        .unwrap()
        .write(file, &Default::default())
        .unwrap()
        .start()
        .unwrap();
    let handle = running.handle();
    (running.wait(), handle.report().produced)
}

#[test]
fn a_mistake_after_a_live_sum_fails_the_run_at_its_start() {
    let folder = tempfile::tempdir().unwrap();
    for (steps, file, node) in
        [(&["reslice:normal=0,0,0"][..], "v.mha", "reslice"), (&["cast:to=f16"], "v.mha", "writer")]
    {
        let (outcome, frames) = write_live(steps, &folder.path().join(file));
        assert_mentions(outcome, &[node]);
        assert!(frames < 250, "{frames}");
    }
    for (step, file) in [
        ("surface:level=2.5", "v.stl"),
        ("project", "p.png"),
        ("render-volume", "r.png"),
        ("gaussian:1", "v.npy"),
    ] {
        assert_eq!(write_live(&[step], &folder.path().join(file)).0.unwrap().frames, 500);
    }
    assert_eq!(read_npy::<u8>(&folder.path().join("v.npy")).1.len(), 20);
}
