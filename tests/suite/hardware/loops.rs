//! Debian's software driver ends an invocation's loops after 65,535 rounds. A result is right all the
//! same, or the run fails and says why.

use cineflow::frame::AnyImage;

use super::*;

#[test]
fn a_users_wide_mean_is_right_in_every_pixel() {
    let mock = Mock::new(SOFTWARE);
    write_frames(&mock.path("flat.npy"), [1, 8, 16], &[200; 128]);
    mock.run(&["run", "flat.npy", &mean_step(64), "-o", "out.npy"], 0, &[]);
    assert_eq!(read_npy::<u8>(&mock.path("out.npy")).1, [200; 128]);
}

#[test]
fn long_loops_are_not_fused_into_one_invocation() {
    let (mock, pixels) = (Mock::new(SOFTWARE), noise(64 * 4096, 1));
    write_frames(&mock.path("tall.npy"), [1, 4096, 64], &pixels);
    let shrink = "resize:width=64,height=1,interpolation=area,input=input";
    let more = ["", "-2", "-3", "-4"].map(|number| format!("blend:other=resize{number}"));
    let steps: Vec<&str> = [shrink; 5].into_iter().chain(more.iter().map(String::as_str)).collect();
    mock.run(&[&["run", "tall.npy", "-o", "out.npy"], &steps[..]].concat(), 0, &[]);
    let mean = |x: usize| pixels[x..].iter().step_by(64).map(|&value| f64::from(value)).sum::<f64>() / 4096.0;
    let found: Vec<f64> = read_npy::<u8>(&mock.path("out.npy")).1.into_iter().map(f64::from).collect();
    assert_within(&found, &(0..64).map(mean).collect::<Vec<_>>(), 0.51);
}

#[test]
fn a_long_spectrum_has_the_power_that_parseval_says() {
    let beams = "demodulate beamform:x-min=-1,x-max=1,z-min=14,z-max=16,width=13,height=13";
    let results = |steps: String| {
        let (registry, (keep, kept)) = (Registry::default(), collector::<AnyImage>());
        let source = Pipeline::new(SimulatedEchoes::vessel().looping().limit(128));
        let pipeline = steps.split(' ').try_fold(source, |pipeline, step| pipeline.step(&registry, step));
        pipeline.unwrap().end(keep).unwrap().run().unwrap();
        values(&kept).iter().map(|image| pixels::<f32>(image)).collect::<Vec<_>>()
    };
    let sum =
        |values: &[f32], power: i32| values.iter().map(|&value| f64::from(value).powi(power)).sum::<f64>();
    let window = |frame: usize| 1.0 - (std::f64::consts::TAU * (frame as f64 + 0.5) / 128.0).cos();
    let energies =
        results(beams.into()).into_iter().enumerate().map(|(frame, iq)| window(frame).powi(2) * sum(&iq, 2));
    let power = sum(&results(format!("{beams} spectral-doppler:ensemble=128,size=13,width=1"))[0], 1);
    assert_within(&[power / (energies.sum::<f64>() / 128.0 / 169.0)], &[1.0], 1e-4);
}

#[test]
fn loops_past_the_drivers_limit_are_right_or_fail_with_the_nodes_name() {
    let mock = Mock::new(SOFTWARE);
    write_frames(&mock.path("flat.npy"), [3, 1, 8], &[200; 24]);
    let output = mock
        .cineflow(&["run", "flat.npy", "flip", &mean_step(150), "median", "-o", "out.npy"])
        .output()
        .unwrap();
    if output.status.success() {
        assert_eq!(read_npy::<u8>(&mock.path("out.npy")).1, [200; 24]);
    } else {
        assert_exit(output, 1, &["wgsl`", "frame 0", "ended a kernel's loops early", "Mesa 26"]);
        assert!(!mock.path("out.npy").exists() && !mock.path("out.partial.npy").exists());
    }
}

#[test]
fn the_error_names_the_frame_whose_loops_were_cut() {
    let mock = Mock::new(SOFTWARE);
    // Frames of this size do not share submissions, and only the first pixel of frame 3 loops for long.
    let mut pixels = vec![0; 12 * 320 * 240];
    pixels[3 * 320 * 240] = 1;
    write_frames(&mock.path("in.npy"), [12, 240, 320], &pixels);
    let step = "wgsl:code=fn pixel(image: f32) -> f32 { var odd = 1u; var count = 0u;
        for (var k = 0u; k < u32(image) * 70000u; k++) { odd = odd * odd + 2u; count += odd & 1u; }
        return f32(count / 70000u); }";
    let output = mock.cineflow(&["run", "in.npy", step, "-o", "out.npy"]).output().unwrap();
    if output.status.success() {
        assert!(read_npy::<u8>(&mock.path("out.npy")).1 == pixels);
    } else {
        assert_exit(output, 1, &["wgsl`, frame 3:", "ended a kernel's loops early"]);
    }
}

#[test]
fn a_cut_loop_spoils_what_is_made_from_it_and_nothing_else() {
    let steps = "fn steps(n: u32) -> u32 { var odd = 1u; var count = 0u;
        for (var k = 0u; k < n; k++) { odd = odd * odd + 2u; count += odd & 1u; } return count; }";
    let rounds = Array::from(vec![70_000u32]);
    let counted =
        array::asarray(array::ElementwiseKernel::new("n", "steps(n)").preamble(steps).call(&rounds));
    let later = array::asarray(counted.unwrap().evaluate().unwrap() + 1).unwrap();
    match later.item::<u32>() {
        Ok(count) => assert_eq!(count, 70_001),
        refusal => assert_mentions(refusal, &["ended a kernel's loops early"]),
    }
    assert_eq!(array::asarray(&rounds + 2).unwrap().item::<u32>().unwrap(), 70_002);
}
