//! On a GPU most kernels take less time than the host needs for them, so the host must not add work or waits.

use super::*;

#[test]
fn array_operations_upload_no_parameters() {
    under_mock(DISCRETE, || {
        let gpu = Gpu::shared().unwrap();
        let values = array::asarray(&Array::from(vec![1f32; 5000]) * 2).unwrap();
        values.evaluate().unwrap();
        gpu.free_idle_memory().unwrap();
        let before = gpu.memory_use().allocations;
        let sum = array::asarray(&values + 3).unwrap();
        sum.evaluate().unwrap();
        assert_eq!(gpu.memory_use().allocations - before, 1, "only the result needs a buffer");
        assert_eq!(*sum.read::<f32>().unwrap(), [5.0; 5000]);
    });
}

#[test]
fn later_frames_are_uploaded_and_computed_while_a_sink_reads_the_first() {
    under_mock(DISCRETE, || {
        let frames = Generate::new(|index| Ok(Some(noise_image(400, 300, index)))).length(9);
        let hold = sink::<Image>(|frame| {
            assert_eq!(pixels::<u8>(&frame)[399], noise(400, frame.stamp().index())[0]);
            eventually("four frames are submitted", || Gpu::shared().unwrap().activity().dispatches >= 4);
        });
        assert_eq!(frames.then(Flip::x()).then(hold).run().unwrap().dispatches, 9);
    });
}

#[test]
fn only_a_machine_without_a_gpu_gets_a_note_and_an_old_driver_its_mend() {
    let arguments = ["simulated:heart", "invert", "--frames", "2", "-o", "null"];
    let [on_gpu, told] = [DISCRETE, SOFTWARE].map(|kind| {
        let mock = Mock::new(kind);
        String::from_utf8(mock.cineflow(&arguments).output().unwrap().stderr).unwrap()
    });
    assert!(!on_gpu.contains("on the CPU"), "{on_gpu}");
    let llvmpipe =
        Gpu::adapters().unwrap().into_iter().find(|adapter| adapter.name().starts_with("llvmpipe"));
    assert_eq!(told.matches("on the CPU").count(), 1, "{told}");
    assert_eq!(told.contains("mesa-lavapipe"), llvmpipe.unwrap().may_cut_loops(), "{told}");
    // The README gives the same commands.
    for command in told.split('`').nth(1).into_iter().flat_map(|commands| commands.split(" && ")) {
        assert!(include_str!("../../../README.md").contains(command), "{command}");
    }
}
