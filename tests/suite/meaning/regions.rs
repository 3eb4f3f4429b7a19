//! Frames whose parts have scales of their own.

use cineflow::frame::{Region, Scale, Unit};

use super::*;

/// Two sectors side by side, of 0.2 and 0.5 mm, over a spectrum whose baseline is row 50. Each has a square of 10 pixels.
fn split_screen() -> Image {
    let lengths = |step| [Scale::new(Unit::Millimetres, step); 2];
    let velocity = Scale { zero: Some(50.0), ..Scale::new(Unit::MetresPerSecond, -0.02) };
    let regions = [
        Region::new([0.0, 0.0], [39.0, 29.0], lengths(0.2)),
        Region::new([40.0, 0.0], [79.0, 29.0], lengths(0.5)),
        Region::new([0.0, 30.0], [79.0, 59.0], [Scale::new(Unit::Seconds, 0.005), velocity]),
    ];
    let is_square = |at: usize| {
        [(10, 10), (50, 10), (30, 40)]
            .iter()
            .any(|(x, y)| (*x..x + 10).contains(&(at % 80)) && (*y..y + 10).contains(&(at / 80)))
    };
    let image =
        Image::from_vec(80, 60, (0..80 * 60).map(|at| 200 * u8::from(is_square(at))).collect()).unwrap();
    image.with_geometry(Geometry::default().with_regions(&regions))
}

fn areas(steps: &str) -> Vec<f64> {
    let steps = format!("{steps} threshold:min=100 connected-components region-properties");
    let pipeline = extended(&Registry::default(), playing(&[Frame::new(split_screen())]), &steps).unwrap();
    let table = gathered::<Measurements>(pipeline).unwrap().remove(0);
    let mut areas: Vec<f64> =
        (0..table.rows().len()).map(|row| table.number(row, "area_mm2").unwrap()).collect();
    areas.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    areas
}

#[test]
fn each_shape_is_measured_in_its_own_region() {
    assert_eq!(split_screen().spec().spacing(), None);
    for steps in [
        "",
        "flip",
        "transpose",
        "pad:7",
        "resize:scale=2,interpolation=nearest",
        "rotate:angle=90,expand=true",
    ] {
        let areas = areas(steps);
        assert_within(&areas[..2], &[4.0, 25.0], 1e-9);
        assert!(areas[2].is_nan(), "{steps}: a shape in a spectrum has no area");
    }
}

#[test]
fn a_crop_into_one_region_has_its_scale() {
    let spec = |steps| *through(split_screen(), steps).spec();
    assert_eq!(spec("crop:x=2,y=2,width=38,height=20").spacing(), Some(vec![0.2, 0.2]));
    assert_eq!(spec("flip crop:width=40,height=30 resize:scale=0.5").spacing(), Some(vec![1.0, 1.0]));
    assert_eq!(spec("crop:x=30,width=20,height=20").spacing(), None);
    assert_eq!(spec("spacing:0.3").geometry().regions(), []);
    let spectrum = spec("crop:y=35 flip:y");
    let [time, velocity] = spectrum.geometry().regions()[0].scales;
    // Row 40 was 10 above the baseline, and is now row 19 of 25.
    assert_eq!((spectrum.spacing(), time.step, velocity.at(19.0)), (None, 0.005, Some(0.2)));
    assert_eq!(spec("crop:width=40 crop:y=30").spacing(), None);
}

#[test]
fn sheared_pixels_are_measured_as_they_lie() {
    let disc = |at: usize| (300.0 - 10.0 * ((at % 120) as f64 - 40.0).hypot((at / 120) as f64 - 40.0)) as f32;
    let image = Image::from_vec(120, 80, (0..120 * 80).map(disc).collect()).unwrap();
    let steps = "spacing:0.5 affine:1,0.5,0,0,1,0 threshold:min=100 region-properties";
    let table =
        gathered::<Measurements>(extended(&Registry::default(), playing(&[image.into()]), steps).unwrap())
            .unwrap()
            .remove(0);
    let expected = [
        ("area_mm2", 314.16),
        ("perimeter_mm", 62.83),
        ("major_axis_mm", 20.0),
        ("minor_axis_mm", 20.0),
        ("x_mm", 20.0),
    ];
    for (column, value) in expected {
        let found = table.number(0, column).unwrap();
        // Pixels make a disc of this size ragged by about that much.
        assert!((found / value - 1.0).abs() < 0.02, "{column} is {found}");
    }
}

#[test]
fn traces_say_what_their_axes_are() {
    let m_mode = through(noise_image(8, 8, 1), "spacing:x=0.2,y=0.3 m-mode");
    assert_eq!(m_mode.spec().geometry().regions()[0].scales[1].at(2.0), Some(0.6));
    let row_spacing = |steps| through(m_mode.clone(), steps).metadata().get("RowSpacing").map(String::from);
    assert_eq!([row_spacing("resize:scale=2"), row_spacing("transpose")], [Some("0.15".into()), None]);
    let source = SimulatedEchoes::vessel().limit(20);
    let steps = "demodulate beamform:width=16,height=16 spectral-doppler:height=16,step=4";
    let frames =
        gathered::<Image>(extended(&Registry::default(), Pipeline::new(source), steps).unwrap()).unwrap();
    let (spec, nyquist) = (frames[0].spec(), frames[0].metadata().get("NyquistVelocity").unwrap());
    let [time, velocity] = spec.geometry().regions()[0].scales;
    assert_within(
        &[velocity.at(0.0).unwrap(), velocity.at(8.0).unwrap()],
        &[nyquist.parse().unwrap(), 0.0],
        1e-12,
    );
    let between_columns = frames[1].stamp().time() - frames[0].stamp().time();
    assert_eq!(time.unit, Unit::Seconds);
    assert_within(&[time.step], &[between_columns.as_secs_f64()], 1e-8);
}
