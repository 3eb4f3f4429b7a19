use cineflow::nodes::Scatterer;

use super::*;

const BEAMS: &str = "demodulate beamform:x-min=-3,x-max=3,z-min=5,z-max=9,width=13,height=9";

#[test]
fn the_estimators_and_filters_agree_with_their_references() {
    let mut numpy = python();
    numpy.run("noisy('a', p := probe('P4-2v', PRF=6000), [('plane', 0)], 12, 150)");
    let path = numpy.path("a.npy");
    let after = |steps: &str| stacked(recorded(&path), &format!("{BEAMS} {steps}"));
    np::save(numpy.path("beams.npy"), after("")).unwrap();
    numpy.run("(b := joined(load('beams.npy').astype(float)))");
    for (steps, reference) in [
        ("doppler:ensemble=12,smooth=5", "velocity(b, p, 5)[None]"),
        ("doppler:ensemble=8,step=2", "stack([velocity(b[k:k + 8], p, 1) for k in (0, 2, 4)])"),
        ("power-doppler:ensemble=6", "mean(abs(b.reshape(2, 6, 9, 13)) ** 2, 1)"),
        ("wall-filter:order=3,ensemble=12", "parts(without_polynomials(b, 3))[None]"),
        ("wall-filter:method=svd,order=2,ensemble=12", "parts(without_singular_vectors(b, 2))[None]"),
        ("wall-filter:order=0,ensemble=12 doppler:smooth=3", "velocity(b - b.mean(0), p, 3)[None]"),
        (
            "spectral-doppler:x=1,z=6,size=3,ensemble=12,width=2,height=16",
            "stack([zeros(16), spectrum(b[:, 1:4, 7:10], 16)], 1)[None]",
        ),
    ] {
        // Sums of a dozen terms in f32, and a GPU's arctangent.
        numpy.within_l2(after(steps), &format!("{reference} # {steps}"), 2e-4);
    }
    assert_mentions(after("doppler:ensemble=13"), &["doppler", "only 12 frames"]);
}

#[test]
fn the_longest_ensemble_takes_the_largest_gate_and_a_filter_of_several_passes() {
    let mut numpy = python();
    numpy.run("noisy('a', probe('P4-2v', Nelements=4, PRF=6000), [('plane', 0)], 1024, 60)");
    let path = numpy.path("a.npy");
    let beams =
        "ensemble:1024 demodulate beamform:x-min=-1,x-max=1,z-min=2,z-max=3,width=15,height=15,f-number=0";
    let after = |steps: &str| stacked(recorded(&path), &format!("{beams} {steps}"));
    np::save(numpy.path("beams.npy"), after("")).unwrap();
    numpy.run("(b := joined(load('beams.npy').astype(float))[0])");
    // Sums of a thousand terms in f32.
    numpy.within_l2(
        after("spectral-doppler:size=15,width=1,height=1024"),
        "spectrum(b, 1024)[None, :, None]",
        2e-4,
    );
    numpy.within_l2(after("wall-filter:order=25"), "parts(without_polynomials(b, 25))[None]", 2e-4);
}

#[test]
fn a_target_that_approaches_has_its_own_speed_and_is_red() {
    // With three transmits for an image, it moves three times as far between images.
    let acquisition = Acquisition::new(48, 0.3e-3, 5e6, 20e6).prf(12e3).plane_waves(&[-1.0, 0.0, 1.0]);
    let targets = [
        Scatterer::new(-3.0, 20.0, 1.0).moving([0.0, -0.1]),
        Scatterer::new(3.0, 20.0, 1.0).moving([0.0, 0.05]),
        Scatterer::new(0.0, 20.0, 1.0),
    ];
    let source = || Ok(Pipeline::new(SimulatedEchoes::new(&acquisition, 700, targets)?.limit(8)));
    let beams =
        "demodulate beamform:x-min=-3,x-max=3,z-min=20,z-max=20,width=3,height=1,f-number=2,apodization=hann";
    let speeds = pixels::<f32>(&results(source(), &format!("{beams} doppler:8")).unwrap()[0]);
    assert_within(&speeds.into_iter().map(f64::from).collect::<Vec<_>>(), &[0.1, 0.0, -0.05], 0.004);
    let steps = format!(
        "{beams} envelope log-compress dynamic-range wall-filter:input=beamform,order=0,ensemble=8 doppler color-flow"
    );
    let colors = pixels::<u8>(&results(source(), &steps).unwrap()[0]);
    assert_eq!(
        colors.iter().map(|part| *part > 100).collect::<Vec<_>>(),
        [[true, false, false], [true; 3], [false, false, true]].concat()
    );
}
