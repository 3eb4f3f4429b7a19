//! A sweep that cannot be had again is kept whole, or refused before it starts.

use std::sync::mpsc;

use cineflow::io::OutputOptions;
use cineflow::pipeline::SourceOptions;
use cineflow::*;

use crate::support::*;

const SLICES: u8 = 40;

/// Four pixels of this value, whose first lies at (4, 6, `depth`) in `World`.
fn slice(value: u8, depth: f64) -> Result<Option<Frame<Image>>> {
    let mut metadata = Metadata::default();
    let pose = [[2.0, 0.0, 0.0, 4.0], [0.0, 2.0, 0.0, 6.0], [0.0, 0.0, 2.0, depth], [0.0, 0.0, 0.0, 1.0]];
    metadata.insert_transform("ImageToWorld", pose);
    Ok(Some(Frame::new(Image::from_vec(2, 2, vec![value; 4])?).with_metadata(metadata)))
}

/// A pipeline whose link has all slices waiting. They are named as PLUS names them, and come with no other pose.
fn received(step: &str) -> Pipeline {
    let sink = IgtlSink::open("igtl://:0?device=Image_Reference".parse().unwrap()).unwrap().wait_for_peer();
    let options = SourceOptions::default().limit(SLICES.into());
    let pipeline = Pipeline::open(format!("igtl://127.0.0.1:{}", sink.port()), &options).unwrap();
    let slices = Generate::frames(|index| slice(index as u8 + 1, 2.0 * index as f64));
    slices.length(SLICES.into()).then(sink).run().unwrap();
    pipeline.step(&Registry::default(), step).unwrap()
}

struct Screen(mpsc::Sender<Frame<Image>>);

impl Process for Screen {
    type Ports = SinkPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::default().view()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.0.send(context.input(ports.input)?).map_err(Error::other)
    }
}

#[test]
fn frames_that_wait_all_go_into_the_volume_and_a_view_skips_to_the_last() {
    let (sender, shown) = mpsc::channel();
    let report = received("reconstruct:2,fill=off").end(Screen(sender)).unwrap().run().unwrap();
    let shown: Vec<_> = shown.iter().collect();
    let values = pixels::<u8>(shown.last().unwrap()).into_iter().filter(|value| *value != 0);
    assert_eq!(Vec::from_iter(values.step_by(4)), Vec::from_iter(1..=SLICES), "{report:?}");
    assert!(shown.len() < usize::from(SLICES) / 2, "{} volumes were shown", shown.len());
}

#[test]
fn an_image_that_is_named_for_its_space_needs_no_other_pose() {
    let (keep, kept) = collector::<Image>();
    received("reconstruct:2,fill=off,reference=Reference").end(keep).unwrap().run().unwrap();
    let spec = *values(&kept)[0].spec();
    // On the link, and so in `Reference`, x and y have the other sign.
    assert_eq!(spec.extent()[2], usize::from(SLICES));
    assert_within(&spec.geometry().origin(), &[-6.0, -8.0, 0.0], 1e-3);
}

#[test]
fn a_wild_pose_costs_one_slice_also_if_it_is_the_first() {
    for (wild, expected) in [(0, &[2, 3, 4, 5]), (2, &[1, 2, 4, 5])] {
        let depth = move |index: u64| if index == wild { 1e7 } else { 2.0 * index as f64 };
        let slices =
            Generate::frames(
                move |index| if index < 5 { slice(index as u8 + 1, depth(index)) } else { Ok(None) },
            );
        let volumes =
            drain(slices.then(Reconstruct::new(2.0).fill(nodes::HoleFilling::Off)).stream().unwrap());
        let mut values = pixels::<u8>(&volumes[0]);
        values.retain(|value| *value != 0);
        values.dedup();
        assert_eq!(values, expected);
    }
}

#[test]
fn a_file_that_cannot_take_the_volume_is_refused_before_the_sweep() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes"), "").unwrap();
    let writing = |steps: &[&str], name: &str| {
        let link = Pipeline::open("igtl://:0", &SourceOptions::default())?;
        let pipeline =
            steps.iter().try_fold(link, |pipeline, step| pipeline.step(&Registry::default(), step))?;
        pipeline.write(folder.path().join(name), &OutputOptions::default())
    };
    assert_mentions(writing(&["reconstruct"], "volume.png"), &["volume.png", "not volumes", ".mha"]);
    assert_mentions(writing(&["reconstruct", "surface"], "notes/bone.stl"), &["cannot write", "bone.stl"]);
    writing(&["reconstruct", "project"], "new/picture.png").unwrap();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
