//! Dragging a filter's slider should not keep the driver compiling.

use super::*;

/// How many kernels a fresh device compiles while the `#` in `step` takes each of these values.
fn compilations(step: &str, values: impl IntoIterator<Item = impl ToString>) -> u64 {
    let schedule = Gpu::shared().unwrap().schedule();
    let (gpu, registry) = (Gpu::open("llvmpipe").unwrap(), Registry::default());
    assert_eq!(gpu.schedule(), schedule);
    for value in values {
        let frames = Pipeline::new(Generate::new(|_| Ok(Some(noise_image(8, 4, 1)))).length(1));
        let filtered = frames.step(&registry, &step.replace('#', &value.to_string())).unwrap();
        let mut graph = filtered.end(collector::<Image>().0).unwrap();
        graph.set_gpu(gpu.clone());
        graph.run().unwrap();
    }
    gpu.activity().compilations
}

fn assert_that_the_same_window_compiles_nothing() {
    let sweeps = [
        ("gaussian:#", [1.7, 1.8, 2.0]),
        ("gaussian:sigma=#,size=7", [0.01, 1.0, 100.0]),
        // The outer weights of the narrowest bell are zero in f32.
        ("gaussian:sigma=#,size=41", [0.1, 1.0, 100.0]),
        ("sharpen:amount=#", [0.0, 1.0, 5.0]),
        ("laplacian-of-gaussian:#", [0.9, 1.0, 1.1]),
        ("bilateral:sigma=#,size=5", [0.1, 1.0, 20.0]),
        ("bilateral:size=3,sigma-value=#", [1.0, 10.0, 100.0]),
        ("convolve:kernel=1,#,1,to=f32", [1.0, 2.0, 3.5]),
        ("srad:iterations=2,speckle=#", [0.1, 0.3, 2.0]),
    ];
    for (step, values) in sweeps {
        assert_eq!(compilations(step, values), compilations(step, [values[0]]), "{step}");
    }
}

#[test]
fn a_value_that_keeps_the_window_compiles_nothing_on_a_software_driver() {
    under_mock(SOFTWARE, assert_that_the_same_window_compiles_nothing);
}

#[test]
fn a_value_that_keeps_the_window_compiles_nothing_on_a_gpu() {
    under_mock(DISCRETE, assert_that_the_same_window_compiles_nothing);
}

#[test]
fn a_few_kernels_serve_a_whole_range_of_sizes_on_a_gpu() {
    // Each step has the greatest size of its sweep, and how many kernels that takes.
    let sweeps = [
        // Two sizes of tile, and then a pass for each axis.
        ("box:#", 601, 4),
        ("gaussian:sigma=9,size=#", 601, 4),
        // Each of two margins has its own split, filter and join.
        ("box:size=#,border=mirror", 65, 6),
        // Five networks, and one kernel for the rest.
        ("median:#", 63, 6),
        // A window that is one pixel wide, and any other.
        ("bilateral:size=#", 81, 2),
        ("erode:#", 63, 2),
        ("dilate:size=#,shape=disk", 63, 2),
    ];
    under_mock(DISCRETE, || {
        for (step, greatest, most) in sweeps {
            let sizes = (1..11).step_by(2).chain((11..greatest).step_by(greatest / 20 * 2));
            let count = compilations(step, sizes.chain([greatest]));
            assert!((1..=most).contains(&count), "{step} compiled {count} kernels");
        }
    });
}
