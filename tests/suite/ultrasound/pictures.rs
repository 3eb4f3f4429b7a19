//! Envelopes, decibels and scan conversion.

use cineflow::nodes::Scatterer;

use super::*;

fn plain(numpy: &mut NumPy, code: &str) -> impl Fn() -> Result<Pipeline> + use<> {
    let [array] = numpy.given([code]);
    move || {
        let image = Image::from_array(&array)?;
        Ok(Pipeline::new(Generate::new(move |_| Ok(Some(image.clone()))).length(1)))
    }
}

#[test]
fn decibels_become_gray_by_fasts_formula() {
    let mut numpy = python();
    let source = plain(&mut numpy, "abs(sample('f4', 9, 7)) ** 4");
    numpy.same_picture(stacked(source(), "log-compress"), "20 * log10(a / a.max())[None]", 1e-5);
    numpy.same_picture(
        stacked(source(), "log-compress:reference=2,power=true"),
        "10 * log10(a / 2)[None]",
        1e-5,
    );
    numpy.same_picture(
        stacked(source(), "log-compress dynamic-range:gain=5,range=40"),
        "255 * (clip(20 * log10(a / a.max()) + 5, -40, 0) + 40)[None] / 40",
        1e-5,
    );
}

#[test]
fn scan_conversion_interpolates_each_pixel_at_its_beam_and_depth() {
    let mut numpy = python();
    for code in [
        "rng.integers(0, 256, (31, 9), 'u1')",
        "sample('f4', 2, 2)",
        "rng.integers(0, 256, (17, 6, 3), 'u1')",
    ] {
        let source = plain(&mut numpy, code);
        for (angles, depths, radius) in [([-35, 35], [0, 120], 0), ([-10, 50], [5, 80], 40)] {
            let step = format!(
                "scan-convert:width=67,height=41,angle-min={},angle-max={},depth-min={},depth-max={},radius={radius}",
                angles[0], angles[1], depths[0], depths[1]
            );
            // Positions in f32 are off by 1e-5 of a pixel, between values that differ by the whole range.
            numpy.same_picture(
                stacked(source(), &step),
                &format!("sector(a, {angles:?}, {depths:?}, {radius}, (41, 67))[None]"),
                2e-4,
            );
        }
    }
    let source = plain(&mut numpy, "sample('f4', 5, 7, 6)");
    numpy.same_picture(
        stacked(source(), "scan-convert:width=21,height=12,angle-min=-30,angle-max=30,depth-max=50"),
        "stack([sector(b, [-30, 30], [0, 50], 0, (12, 21)) for b in a])[None]",
        2e-4,
    );
    let source = plain(&mut numpy, "sample('f4', 5, 4)");
    let linear =
        &results(source(), "scan-convert:x-min=-3,x-max=3,depth-min=2,depth-max=10,height=17").unwrap()[0];
    numpy.same_picture(linear.array(), "scipy.ndimage.zoom(a, (17 / 5, 13 / 4), order=1)", 1e-5);
    assert_eq!(
        (linear.spec().geometry().spacing(), linear.spec().geometry().origin()),
        (Some([0.5, 0.5, 1.0]), [-3.0, 2.0, 0.0])
    );
}

#[test]
fn scans_of_any_opening_direction_and_distance_from_their_apex_are_converted() {
    let mut numpy = python();
    // The corners of the samples are packed four at a time, so each remainder of the width is here.
    for (beams, width, angles, depths, radius) in [
        (8, 64, [-45, 45], [1, 90], 0),
        (13, 61, [-175, 170], [2, 30], 1),
        (14, 48, [-100, 120], [3, 30], 0),
        (15, 33, [95, 170], [3, 30], 5),
        (64, 35, [-1, 1], [0, 20], 10_000),
    ] {
        let source = plain(&mut numpy, &format!("sample('f4', 200, {beams})"));
        let step = format!(
            "scan-convert:width={width},height=45,angle-min={},angle-max={},depth-min={},depth-max={},radius={radius}",
            angles[0], angles[1], depths[0], depths[1]
        );
        let expected = format!("sector(a, {angles:?}, {depths:?}, {radius}, (45, {width}))[None]");
        numpy.same_picture(stacked(source(), &step), &expected, 2e-4);
    }
}

#[test]
fn a_fan_keeps_its_place_through_other_steps() {
    let acquisition = Acquisition::new(64, 0.3e-3, 3e6, 12e6).focused_waves(&[[0.0, -10.0e-3]]);
    let wire = || {
        Ok(Pipeline::new(
            SimulatedEchoes::new(&acquisition, 800, [Scatterer::new(12.0, 30.0, 1.0)])?.limit(1),
        ))
    };
    let steps =
        "demodulate beamform:angle-max=40 envelope crop:x=50,y=20 resize:width=200 gaussian:0.5 scan-convert";
    // The beams are 0.3 mm apart there.
    assert_within(&peak_near(&results(wire(), steps).unwrap()[0], [12.0, 30.0], 20.0), &[12.0, 30.0], 0.3);
}

#[test]
fn each_layout_of_plus_gives_the_envelope_with_depth_downward() {
    let mut numpy = python();
    let [lines] = numpy.given(["sample('i2', 6, 10)"]);
    for (layout, orientation, reference) in [
        ("RF_REAL", "FM", "abs(scipy.signal.hilbert(a)).T"),
        ("RF_REAL", "MF", "abs(scipy.signal.hilbert(a, axis=0))"),
        ("RF_IQ_LINE", "FU", "hypot(a[:, ::2], a[:, 1::2]).T[:, ::-1]"),
        ("RF_I_LINE_Q_LINE", "NM", "hypot(a[::2], a[1::2]).T[::-1]"),
    ] {
        let header = format!(
            "NDims = 2\nDimSize = 10 6\nElementType = MET_SHORT\nUltrasoundImageType = {layout}\nUltrasoundImageOrientation = {orientation}\nElementDataFile = LOCAL\n"
        );
        std::fs::write(numpy.path("a.mha"), [header.as_bytes(), &lines.read_bytes().unwrap()].concat())
            .unwrap();
        for arguments in [
            &["run", "a.mha", "-o", "copy.nrrd"][..],
            &["run", "copy.nrrd", "envelope", "-o", "b.mha"],
            &["run", "b.mha", "flip", "flip", "-o", "b.npy"],
        ] {
            cineflow(&numpy.path(""), arguments, 0, &[]);
        }
        numpy.same_picture(np::load(numpy.path("b.npy")), &format!("{reference}[None] # {layout}"), 1e-5);
    }
}

#[test]
fn power_and_decibels_stay_what_they_are_through_filters_and_geometry() {
    let run = |steps: String| {
        let source = Ok(Pipeline::new(SimulatedEchoes::vessel().limit(4)));
        pixels::<f32>(
            &results(source, &format!("demodulate beamform:angle-max=25,width=12,height=9 {steps}")).unwrap()
                [0],
        )
    };
    // Each of these leaves the values as they are.
    for same in ["median:1", "flip flip", "crop", "moving-average:1", "persistence:0"] {
        let power = |between: &str| run(format!("power-doppler:ensemble=4 {between} log-compress"));
        assert_eq!(power(same), power(""), "{same}");
        assert_eq!(run(format!("envelope log-compress {same} scan-convert:width=32"))[0], -300.0, "{same}");
    }
}

#[test]
fn a_step_in_the_wrong_order_is_refused_before_the_run() {
    let picture = "demodulate beamform:angle-max=20 envelope";
    for (steps, words) in [
        ("envelope".to_string(), "put `beamform` before"),
        ("scan-convert".into(), "demodulate beamform envelope"),
        ("beamform demodulate".into(), "before `beamform`"),
        ("beamform doppler".into(), "put `demodulate` before `beamform`"),
        ("beamform:height=50 envelope".into(), "put `demodulate` before `beamform`"),
        ("demodulate beamform log-compress".into(), "put `envelope`"),
        (format!("{picture} doppler"), "right after `beamform`"),
        (format!("{picture} dynamic-range"), "put `log-compress`"),
        (format!("{picture} log-compress log-compress"), "not decibels"),
        (format!("{picture} log-compress gaussian resize:scale=2 log-compress"), "not decibels"),
        ("demodulate beamform wall-filter doppler:step=2".into(), "where they are gathered"),
        (format!("{picture} scan-convert median scan-convert"), "not scan-converted"),
        (format!("{picture} transpose scan-convert"), "`angle-min`"),
        (format!("{picture} doppler:input=beamform color-flow"), "dynamic-range"),
        ("demodulate:decimation=9".into(), "at most 6"),
        ("demodulate beamform:z-min=9,z-max=3".into(), "`z-min`, which is 9"),
        ("demodulate beamform wall-filter:order=15".into(), "from 0 to 14"),
        ("demodulate beamform wall-filter doppler:8".into(), "ensembles of 16"),
        ("demodulate beamform spectral-doppler:z=90".into(), "outside the image"),
    ] {
        assert_mentions(
            graph(Ok(Pipeline::new(SimulatedEchoes::vessel())), &steps).and_then(|(graph, _)| graph.check()),
            &[words],
        );
    }
}
