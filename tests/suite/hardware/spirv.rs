//! The software driver runs kernels that are not valid, so `spirv-val` judges them.

use super::*;

impl Mock {
    /// Checks all the kernels that have been compiled, and gives their number.
    #[track_caller]
    pub fn validate_kernels(&self) -> usize {
        let files = self.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let kernels: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "spv")).collect();
        for kernel in &kernels {
            let verdict = Command::new("spirv-val").args(["--target-env", "vulkan1.3"]).arg(kernel).output();
            assert_exit(verdict.expect("spirv-val is missing; run scripts/test"), 0, &[]);
        }
        kernels.len()
    }
}

#[test]
fn a_kernel_that_reports_a_fault_is_valid() {
    let mock = Mock::new(&format!("{DISCRETE} MOCK_NO_64_BITS=1 MOCK_LOW_LIMITS=1"));
    assert!(mock.run(&["selftest", "outside its axis"], 0, &[]).contains("1 passed"));
    assert!(mock.validate_kernels() > 0);
}

#[test]
fn kernels_in_slabs_are_valid() {
    for settings in [DISCRETE.into(), format!("{DISCRETE} MOCK_NO_64_BITS=1 MOCK_LOW_LIMITS=1")] {
        let mock = Mock::new(&settings);
        assert!(mock.run(&["selftest", "slabs"], 0, &[]).contains("1 passed"));
        assert!(mock.validate_kernels() >= 3);
    }
}

#[test]
fn kernels_that_read_64_bit_images_or_alias_an_array_are_valid() {
    let mock = Mock::new(DISCRETE);
    array::save(mock.path("f64.npy"), Array::from_vec(vec![0.5f64; 35], &[5, 7]).unwrap()).unwrap();
    let aliased =
        "wgsl:code=alias Pair = array<f32, 2>; fn sum(pair: Pair) -> f32 { return pair[0] + pair[1]; }
        fn pixel(image: f32) -> f32 { return sum(array<f32, 2>(image, 1.0)); }";
    let steps: [&[&str]; 6] = [
        &["colormap"],
        &["gaussian"],
        &["flip"],
        &["statistics"],
        &["cast:u8", "threshold:100", "connected-components"],
        &[aliased],
    ];
    steps
        .iter()
        .for_each(|steps| drop(mock.run(&[&["run", "f64.npy", "-o", "null"], *steps].concat(), 0, &[])));
    assert!(mock.validate_kernels() >= steps.len());
}
