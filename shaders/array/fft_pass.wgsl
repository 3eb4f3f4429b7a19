// The frame of one FFT pass; `src/array/fft/pass.rs` writes its $STAGES, and declares its constants.
// A workgroup does COLUMNS transforms of RADIX points, each with THREADS invocations.
// Those past the last transform repeat it without storing: all must reach the barriers.

import package::inputs::{get_points, $TABLES};
import package::output::put;

// Where a point lies in workgroup memory. Neighboring invocations get neighboring places.
fn place(point: u32, column: u32) -> u32 {
    let at = select(point * COLUMNS + column, column * RADIX + point, IS_ALONG);
    return at ^ select(0u, at / 16u % 16u, IS_SHUFFLED);
}

// A point in one of the cache lines that the next workgroup will need, given this invocation's
// first point. A software driver's loads lie too far apart in its code to wait for memory together,
// so there the host has each invocation touch a few lines early, eight lanes at once.
fn ahead(first: u32, step: u32, lane: u32, round: u32) -> u32 {
    let line = round * COLUMNS * THREADS + lane;
    let across = first - lane + COLUMNS + line % 8u * 8u + line / 8u * step;
    return select(across, first + (COLUMNS - lane / THREADS) * RADIX + 8u * line, IS_ALONG);
}

@compute @workgroup_size(COLUMNS * THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let column = select(lane % COLUMNS, lane / THREADS, IS_ALONG);
    let thread = select(lane / COLUMNS, lane % THREADS, IS_ALONG) % THREADS;
    let wanted = (id.y * params.groups_per_row + id.x) * COLUMNS + column;
    let is_live = wanted < params.transforms;
    let transform = min(wanted, params.transforms - 1u);

    let row = over_inner(transform);
    let line = over_per_line(row);
    let number = row - line * params.per_line;
    let phase = number - over_done(number) * params.done;
    let start = line * params.per_line * RADIX * params.inner + transform - row * params.inner;
    let source = start + number * params.inner;
    let source_step = params.per_line * params.inner;
    let start_of_result = start + ((number - phase) * RADIX + phase) * params.inner;
    let result_step = params.done * params.inner;

    $STAGES
}
