//! Finding sequences, and writing files.

use std::path::Path;

use cineflow::*;

use crate::support::*;

/// Plays `input` in a folder of one-pixel frames, each holding its position in `names`.
fn play(names: &[&str], input: &str) -> (Vec<u8>, Result<()>) {
    let folder = tempfile::tempdir().unwrap();
    (0..).zip(names).for_each(|(index, name)| write_mhd(&folder.path().join(name), 1, 1, &[index], ""));
    let (frames, outcome) = read_all(folder.path().join(input));
    (frames.iter().map(|frame| pixels(frame)[0]).collect(), outcome)
}

#[test]
fn sequences_play_in_the_order_of_their_numbers() {
    for (names, input) in [
        (["f_9.mhd", "f_10.mhd", "f_11.mhd", "g_1.mhd"], "f_#.mhd"),
        (["f_0099.mhd", "f_0100.MHD", "f_0101.mhd", "f_x.mhd"], "f_####.mhd"),
        (["a2.mhd", "A10.mhd", "b1.mhd", ".hidden.mhd"], "."),
        (["t100.mhd", "t133.mhd", "t1067.mhd", "notes.txt"], "."),
    ] {
        let (played, outcome) = play(&names, input);
        assert_eq!((played, outcome.is_ok()), (vec![0, 1, 2], true), "{names:?}");
    }
}

#[test]
fn a_gap_ends_the_run_after_the_frames_before_it() {
    for input in ["f_#.mhd", "."] {
        let (played, outcome) = play(&["f_01.mhd", "f_02.mhd", "f_04.mhd"], input);
        assert_eq!(played, [0, 1]);
        assert_mentions(outcome, &["f_03.mhd", "missing", "f_04.mhd"]);
    }
    assert_mentions(play(&["f_1.mhd", "f_01.mhd"], "f_#.mhd").1, &["f_1.mhd", "f_01.mhd"]);
    assert_mentions(play(&["f_1.mhd"], "g_#.mhd").1, &["g_#.mhd", "no file fits"]);
}

fn write(path: &Path, images: Vec<Image>) -> Result<Report> {
    Generate::new(move |index| Ok(images.get(index as usize).cloned()))
        .fps(1000.0)
        .then(FileWriter::create(path)?)
        .run()
}

#[test]
fn written_metaimage_reads_back_with_geometry_and_times() {
    let folder = tempfile::tempdir().unwrap();
    let geometry = Geometry::default()
        .with_spacing([0.2, 0.3, 1.0])
        .with_origin([4.0, 5.0, 0.0])
        .with_direction([[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    let flat = ImageSpec::new(3, 2, DType::I16).with_channels(2).with_geometry(geometry);
    for (name, spec) in [
        ("a.mha", flat),
        ("LIST.mhd", flat),
        ("new/c_##.mhd", flat),
        ("d.mha", flat.with_channels(1).with_depth(2)),
    ] {
        let images: Vec<Image> = (0..3)
            .map(|frame| {
                Image::new(spec, (0..12).map(|index| frame - 99 * index).collect::<Vec<i16>>()).unwrap()
            })
            .collect();
        write(&folder.path().join(name), images.clone()).unwrap();
        let (frames, _) = read_all(folder.path().join(name));
        let found: Vec<_> = frames
            .iter()
            .map(|frame| (*frame.spec(), pixels::<i16>(frame), frame.stamp().time().as_millis()))
            .collect();
        assert_eq!(
            found,
            images
                .iter()
                .zip(0..)
                .map(|(image, time)| (spec, pixels::<i16>(image), time))
                .collect::<Vec<_>>(),
            "{name}"
        );
    }
}

#[test]
fn pictures_agree_with_the_image_crate() {
    let folder = tempfile::tempdir().unwrap();
    let deep: Vec<u16> = (0..15).map(|index| 4000 * index + 1).collect();
    write(&folder.path().join("deep_#.png"), vec![Image::from_vec(5, 3, deep.clone()).unwrap()]).unwrap();
    assert_eq!(image::open(folder.path().join("deep_0.png")).unwrap().into_luma16().into_raw(), deep);
    for name in ["a.png", "c.jpg"] {
        let path = folder.path().join(name);
        image::RgbImage::from_raw(5, 3, noise(45, 1)).unwrap().save(&path).unwrap();
        let (frames, _) = read_all(&path);
        assert_eq!(
            (frames[0].spec().shape(), pixels::<u8>(&frames[0])),
            (vec![3, 5, 3], image::open(&path).unwrap().into_bytes())
        );
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() - 30]).unwrap();
        assert_mentions(read_all(&path).1, &[name]);
    }
}

#[test]
fn frames_that_a_file_cannot_hold_are_refused_and_nothing_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    assert_mentions(write(&path("one.png"), vec![row(&[1u8]); 2]), &["one.png", "`#`"]);
    assert_mentions(write(&path("float_#.png"), vec![row(&[1f32])]), &["u8 or u16"]);
    assert_mentions(write(&path("a\nNDims = 9.mhd"), vec![]), &["control character"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    std::fs::write(path("out.npy"), "yesterday's").unwrap();
    assert_mentions(
        write(&path("out.npy"), vec![row(&[1u8]), row(&[1u8, 2])]),
        &["frame 1", "1x1 u8 like the frames before"],
    );
    assert_eq!(std::fs::read_to_string(path("out.npy")).unwrap(), "yesterday's");
    assert_eq!(read_npy::<u8>(&path("out.partial.npy")), (vec![1, 1, 1], vec![1]));
}
