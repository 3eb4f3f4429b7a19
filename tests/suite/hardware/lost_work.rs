//! Work that the system kills, or would kill, and a device that is lost.

use super::*;

/// Too large to travel in groups, so each frame is a submission.
const SHAPE: [usize; 3] = [20, 240, 320];

/// Inverts a recording whose frames all differ, and checks that each frame which was written is right.
fn invert(mock: &Mock) -> std::process::Output {
    let pixels = noise(SHAPE.iter().product(), 1);
    write_frames(&mock.path("in.npy"), SHAPE, &pixels);
    let output = mock.cineflow(&["run", "in.npy", "invert", "-o", "out.npy"]).output().unwrap();
    let written = if output.status.success() { "out.npy" } else { "out.partial.npy" };
    let wrong = read_npy::<u8>(&mock.path(written))
        .1
        .iter()
        .zip(&pixels)
        .position(|(made, given)| *made != 255 - given);
    assert_eq!(
        wrong.map(|pixel| pixel / (SHAPE[1] * SHAPE[2])),
        None,
        "this frame is wrong under {}",
        mock.settings
    );
    output
}

#[test]
fn killed_work_ends_the_run_and_no_older_frame_takes_its_place() {
    // On Metal, a pass or a run of copies can fail while the rest of its submission runs.
    for (device, only) in
        [(SOFTWARE, 0), (INTEGRATED, 0), (INTEGRATED, 1), (DISCRETE, 0), (DISCRETE, 1), (DISCRETE, 2)]
    {
        let mock = Mock::new(&format!("{device} MOCK_KILL_AT=14 MOCK_KILL_ONLY={only}"));
        assert_exit(invert(&mock), 1, &["dropped work", "run again"]);
    }
}

#[test]
fn an_array_fails_if_work_before_it_was_killed_and_the_device_is_opened_afresh() {
    under_mock(&format!("{DISCRETE} MOCK_KILL_AT=2"), || {
        let count_up = || {
            let add = |sum: Array, _| array::asarray(sum + 1)?.evaluate().cloned();
            (0..5).try_fold(Array::from(vec![0i32]), add)?.item::<i32>()
        };
        assert_mentions(count_up(), &["dropped work"]);
        assert_eq!(count_up().unwrap(), 5);
    });
}

#[test]
fn a_lost_device_gives_its_error_and_no_panic() {
    let output = invert(&Mock::new(&format!("{DISCRETE} MOCK_LOSE_AT=14")));
    assert!(!String::from_utf8_lossy(&output.stderr).contains("panicked"), "{output:?}");
    assert_exit(output, 1, &["the device was lost"]);
}

#[test]
fn a_heavy_kernel_runs_in_many_submissions_and_gives_every_pixel() {
    const REACH: usize = 20;
    let (mock, [_, height, width]) = (Mock::new(DISCRETE), SHAPE);
    let row = noise(width, 1);
    write_frames(&mock.path("in.npy"), [2, height, width], &row.repeat(2 * height));
    mock.run(&["run", "in.npy", &mean_step(REACH), "-o", "out.npy"], 0, &[]);

    let mean = |x: usize| {
        let around = (x..=x + 2 * REACH).map(|x| f64::from(row[x.saturating_sub(REACH).min(width - 1)]));
        (around.sum::<f64>() / (2 * REACH + 1) as f64).round() as u8
    };
    assert!(
        read_npy::<u8>(&mock.path("out.npy")).1
            == (0..width).map(mean).collect::<Vec<_>>().repeat(2 * height)
    );
    // A frame's 130 million loads take any processor several times 50 ms.
    let log = mock.log();
    let has_kernel = |events: &&[String]| {
        events.iter().any(|event| event.starts_with("dispatch") && event != "dispatch 1")
    };
    assert!(log.split(|event| event == "submit").filter(has_kernel).count() >= 6, "{log:?}");
}

#[test]
fn an_entry_point_that_takes_its_workgroup_in_a_struct_runs_in_pieces_too() {
    under_mock(DISCRETE, || {
        let module = array::RawModule::new(
            "@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;
             struct Place { @builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3<u32> }
             var<workgroup> lanes: atomic<u32>;
             @compute @workgroup_size(64) fn count(place: Place) {
                 for (var round = 0u; round < place.lane; round++) { atomicAdd(&lanes, 1u); }
                 workgroupBarrier();
                 if place.lane == 0u { atomicAdd(&counts[place.group.y * 50u + place.group.x], atomicLoad(&lanes)); }
             }",
        );
        let (mut counts, gpu) = (Array::from(vec![0u32; 1000]), Gpu::shared().unwrap());
        module.unwrap().kernel("count").bind_mut("counts", &mut counts).dispatch([50, 20, 1]).unwrap();
        assert!(gpu.activity().submissions > 3);
        assert_eq!(*counts.read::<u32>().unwrap(), [63 * 64 / 2; 1000]);
    });
}
