// A workgroup finds the best whole shift of one block, and stores it with 1 if the block moves at all.
// In each round, its threads try the next LANES shifts in rows. They load the block, and what those shifts
// see of the earlier frame, into workgroup memory, a band of the block's rows at a time.
// The host ensures one channel, and the node's limits on the block and the window. Edge pixels repeat.

import super::best_match::{Match, NO_MATCH, best_of_lanes, better};
import super::similarity::{compared, cost, tallied};

const MAX_BLOCK = 41;
const MAX_BAND = 16;
// The widest window needs 129 of these for each row, and leaves a band of 12.
const SEEN = 2048;
const BANKS = 32;
// The threads load this many columns of several rows at once.
const LOADED_COLUMNS = 16;

var<workgroup> own: array<f32, MAX_BAND * MAX_BLOCK>;
var<workgroup> seen: array<f32, SEEN>;
var<workgroup> of_rows: array<vec2<f32>, MAX_BLOCK>;

// The sum and the sum of squares of the block's pixels, less `level`.
fn tally_block(lane: i32, corner: vec2<i32>, level: f32) -> vec2<f32> {
    if lane < params.block {
        var of_row = vec2(0.0);
        for (var x = 0; x < params.block; x++) {
            of_row = tallied(of_row, sample_image(vec3(corner + vec2(x, lane), 0)) - level);
        }
        of_rows[lane] = of_row;
    }
    workgroupBarrier();
    var sums = vec2(0.0);
    for (var y = 0; y < params.block; y++) {
        sums += of_rows[y];
    }
    return sums;
}

// The length of a row of `seen`. It puts each shift one bank after the shift before, also across rows.
fn stride() -> i32 {
    return params.window + (params.block + BANKS - 2) / BANKS * BANKS;
}

fn load_own(lane: i32, corner: vec2<i32>, rows: i32, base: f32) {
    for (var y = lane / LOADED_COLUMNS; y < rows; y += LANES / LOADED_COLUMNS) {
        for (var x = lane % LOADED_COLUMNS; x < params.block; x += LOADED_COLUMNS) {
            own[y * MAX_BLOCK + x] = sample_image(vec3(corner + vec2(x, y), 0)) - base;
        }
    }
}

fn load_seen(lane: i32, corner: vec2<i32>, rows: i32, base: f32) {
    for (var y = lane / LOADED_COLUMNS; y < rows; y += LANES / LOADED_COLUMNS) {
        for (var x = lane % LOADED_COLUMNS; x < params.window + params.block - 1; x += LOADED_COLUMNS) {
            seen[y * stride() + x] = sample_earlier(vec3(corner + vec2(x, y), 0)) - base;
        }
    }
}

// Adds one pair of pixels to the comparison's sum, and to the sum and sum of squares of the earlier frame's.
fn with_pair(sums: vec3<f32>, in_own: i32, in_seen: i32) -> vec3<f32> {
    let other = seen[in_seen];
    return vec3(compared(sums.x, own[in_own], other), tallied(sums.yz, other));
}

// Adds the rows of a band, for the shift that starts at `start` of `seen`. A block's width is odd.
fn with_band(before: vec3<f32>, start: i32, rows: i32) -> vec3<f32> {
    var sums = before;
    for (var y = 0; y < rows; y++) {
        let in_own = y * MAX_BLOCK;
        let in_seen = start + y * stride();
        sums = with_pair(sums, in_own, in_seen);
        for (var x = 1; x < params.block; x += 2) {
            sums = with_pair(with_pair(sums, in_own + x, in_seen + x), in_own + x + 1, in_seen + x + 1);
        }
    }
    return sums;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let lane = i32(index);
    let block = group.y * params.blocks_per_row + group.x;
    let middle = output_position(block).xy * params.step + (params.step - 1) / 2;
    let corner = middle - params.block / 2;
    let pixels = f32(params.block * params.block);
    let level = sample_image(vec3(middle, 0));
    let of_own = tally_block(lane, corner, level);
    // That spares the search all around a sector. The threads still reach every barrier.
    let is_still = of_own.y == 0.0 || level + of_own.x / pixels < params.min;
    // Values are taken from here, which keeps the sums of NCC small.
    let base = select(0.0, level, IS_NCC);
    let reach = params.window / 2;
    let shifts = params.window * params.window;
    var best = NO_MATCH;
    for (var first = 0; first < shifts; first += LANES) {
        let top = first / params.window;
        let more_rows = (min(first + LANES, shifts) - 1) / params.window - top;
        let band = min(SEEN / stride() - more_rows, MAX_BAND);
        let tried = vec2((first + lane) % params.window, (first + lane) / params.window);
        let has_shift = !is_still && tried.y < params.window;
        var sums = vec3(0.0);
        for (var y = 0; y < params.block; y += band) {
            let rows = min(band, params.block - y);
            if !is_still {
                load_own(lane, corner + vec2(0, y), rows, base);
                load_seen(lane, corner + vec2(0, y + top) - reach, rows + more_rows, base);
            }
            workgroupBarrier();
            if has_shift {
                sums = with_band(sums, (tried.y - top) * stride() + tried.x, rows);
            }
            workgroupBarrier();
        }
        if has_shift {
            best = better(best, Match(tried - reach, cost(sums.x, of_own, sums.yz, pixels)));
        }
    }
    best = best_of_lanes(lane, best);
    if lane == 0 {
        store_output(block, vec3(best.shift, i32(!is_still && !(IS_NCC && best.cost >= 1.0))));
    }
}
