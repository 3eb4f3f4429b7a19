//! Defaults follow a frame's range of values, and not its type's.

use super::*;

/// Steps whose defaults depend on what is black and white.
const BY_RANGE: [&str; 11] = [
    "non-local-means",
    "bilateral",
    "srad",
    "gamma:0.5",
    "invert",
    "colormap",
    "enhance:reject=0",
    "window-level",
    "otsu overlay",
    "gaussian colormap",
    "flip invert colormap",
];

#[test]
fn the_same_picture_in_any_type_gives_the_same_result() {
    let bytes = picture(|byte| byte / 4 + if byte % 8 == 0 { 180 } else { 20 });
    let scaled = |steps| Image::clone(&through(bytes.clone(), steps));
    let bare = |image: Image| stating(&image, |spec| spec.with_range(None));
    // Each has the steps that make it, and the value of white.
    let others = [
        (scaled("cast:to=f32"), 255.0),
        (bare(scaled("cast:to=f32")), 255.0),
        (bare(scaled("cast:to=i16")), 255.0),
        (scaled("expr:code=v/255,to=f32"), 1.0),
        (scaled("expr:code=v*4095/255,to=u16"), 4095.0),
    ];
    for steps in BY_RANGE {
        let expected = numbers(&through(bytes.clone(), steps));
        for (image, white) in &others {
            let made = through(image.clone(), steps);
            let factor = if made.spec().dtype() == DType::U8 { 1.0 } else { 255.0 / white };
            let worst =
                numbers(&made).iter().zip(&expected).map(|(a, b)| (a * factor - b).abs()).fold(0.0, f64::max);
            // The u8 result is rounded after each step, and `enhance` is steep in the middle.
            assert!(worst <= 1.5, "{steps} on {} is off by {worst}", image.spec());
        }
    }
}

#[test]
fn signed_and_offset_values_use_many_colors() {
    let shades =
        |image: Image| std::collections::BTreeSet::from_iter(pixels::<u8>(&through(image, "colormap"))).len();
    assert!(shades(picture(|byte| i16::from(byte) * 8 - 1000)) > 100);
    assert!(shades(picture(|byte| 30_000 + u16::from(byte))) > 100);
    assert!(shades(picture(|byte| f32::from(byte) * 1e-9)) > 100);
}

#[test]
fn a_stated_range_outranks_the_data() {
    let dim = row(&[0u16, 100, 200]);
    let stated = stating(&dim, |spec| spec.with_range(ValueRange::new(0.0, 1020.0)));
    assert_eq!(pixels::<u8>(&through(stated, "gaussian:size=1 crop window-level")), [0, 25, 50]);
    assert_eq!(pixels::<u8>(&through(dim.clone(), "values:min=100,max=110 window-level")), [0, 0, 255]);
    assert_eq!(pixels::<u8>(&through(row(&[0u8, 20, 200]), "values:max=100 window-level")), [0, 51, 255]);
    let refused = through_all(&Registry::default(), &[dim.into()], "values:min=5,max=5");
    assert_mentions(refused, &["`max`", "more than `min`"]);
}

#[test]
fn the_range_is_taken_once_from_the_first_frame_that_is_not_blank() {
    let frames = [[0u16, 0], [510, 1000], [510, 600], [510, 520]].map(|values| Frame::new(row(&values)));
    for steps in ["window-level", "cast:to=f32 window-level"] {
        let made = through_all(&Registry::default(), &frames, steps).unwrap();
        // 510 of 1023 is level 127.
        assert_eq!(made.iter().map(|frame| pixels::<u8>(frame)[0]).collect::<Vec<_>>(), [0, 127, 127, 127]);
    }
}

#[test]
fn values_that_leave_the_range_are_told_of_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, brightest: [u16; 12]| {
        let values = brightest.iter().flat_map(|&last| [0, 10, 20, 30, 40, last]).collect::<Vec<_>>();
        array::save(folder.path().join(name), Array::from(values).reshape(&[12, 1, 6]).unwrap()).unwrap();
    };
    write("even.npy", [900; 12]);
    write("flash.npy", std::array::from_fn(|frame| if frame >= 10 { 3000 } else { 900 }));
    let notes = |arguments: &str| {
        let output = command(folder.path(), &arguments.split(' ').collect::<Vec<_>>()).output().unwrap();
        let notes = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{notes}");
        notes
    };
    // A kernel watches the values for the first two. The writer looks at them itself.
    for (index, steps) in ["colormap", "cast:to=f32 flip enhance", "flip"].into_iter().enumerate() {
        let index = format!("{index}.{}", if steps == "flip" { "gif" } else { "npy" });
        let told = notes(&format!("run flash.npy {steps} -o a{index}"));
        assert_eq!(told.matches("clipped").count(), 1, "{told}");
        assert!(["0 to 1023", "`values:"].iter().all(|word| told.contains(word)), "{told}");
        assert!(!notes(&format!("run even.npy {steps} -o b{index}")).contains("clipped"));
        assert!(!notes(&format!("run flash.npy values:max=1000 {steps} -o c{index}")).contains("clipped"));
    }
}
