// A convolution over up to three axes, of tensors whose axes are batch, channel, z, y and x.
//
// One invocation sums ROWS pixels below each other, for CHANNELS output channels, in registers. So each input
// that it loads serves every channel, and each weight every row. Neighboring invocations take neighboring
// columns, and a whole workgroup takes the same channels, so the device loads each weight once for all.
//
// The window is walked in blocks of ROW_TAPS by COLUMN_TAPS taps, which are written out. The host has laid the
// weights out in the order in which they are used. It may share the input channels among several parts, whose
// sums it adds afterwards.

import package::inputs::{get_input, get_bias};
import package::output::put;
import package::weights::weights_of;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let workgroup = id.y * params.groups_per_row + id.x;
    let tile = workgroup % params.tiles;
    let part = workgroup / params.tiles % params.parts;
    let spot = workgroup / params.tiles / params.parts * u32(LANES) + lane;
    // Spare invocations repeat the last spot. Had they left, a software driver would check for that at each load.
    let place = min(spot, params.spots - 1u);
    let x = place % params.count_x;
    let band = place / params.count_x;
    let y = band % params.bands * u32(ROWS);
    let z = band / params.bands % params.count_z;
    let batch = band / params.bands / params.count_z;

    var sums: array<f32, ROWS * CHANNELS>;
    for /* unrolled */ (var channel = 0; channel < CHANNELS; channel++) {
        let bias = select(0.0, get_bias(tile * u32(CHANNELS) + u32(channel)), part == 0u);
        for /* unrolled */ (var row = 0; row < ROWS; row++) {
            sums[row * CHANNELS + channel] = bias;
        }
    }

    let group = tile / params.tiles_per_group;
    let first_input = part * params.inputs_per_part;
    let inputs = min(params.inputs_per_part, params.inputs_per_group - first_input);
    let volume = params.length_z * params.length_y * params.length_x;
    let start = ((batch * params.groups + group) * params.inputs_per_group + first_input) * volume;
    for (var block = 0u; block < u32(BLOCKS); block++) {
        let tap_x = i32(block) % BLOCKS_X;
        let tap_y = i32(block) / BLOCKS_X % BLOCKS_Y;
        let tap_z = i32(block) / BLOCKS_X / BLOCKS_Y;
        // A place before the start wraps around, so one comparison finds the padding on both sides.
        let slice = u32(i32(z) * STRIDE_Z + tap_z * DILATION_Z - params.before_z);
        var has_row: array<bool, SPAN>;
        var row_starts: array<u32, SPAN>;
        for /* unrolled */ (var row = 0; row < SPAN; row++) {
            let line = u32(i32(y) * STRIDE_Y + tap_y * DILATION_Y + row * ROW_PITCH - params.before_y);
            has_row[row] = (line < params.length_y) & (slice < params.length_z);
            row_starts[row] = start + select(0u, (slice * params.length_y + line) * params.length_x, has_row[row]);
        }
        var has_column: array<bool, COLUMN_TAPS>;
        var columns: array<u32, COLUMN_TAPS>;
        for /* unrolled */ (var across = 0; across < COLUMN_TAPS; across++) {
            let column = u32(i32(x) * STRIDE_X + (tap_x + across) * DILATION_X - params.before_x);
            has_column[across] = column < params.length_x;
            columns[across] = select(0u, column, has_column[across]);
        }

        let first_block = (tile * u32(BLOCKS) + block) * params.inputs_per_group + first_input;
        for (var input = 0u; input < inputs; input++) {
            let first_tap = (first_block + input) * u32(COLUMN_TAPS * ROW_TAPS);
            for /* unrolled */ (var across = 0; across < COLUMN_TAPS; across++) {
                var values: array<f32, SPAN>;
                for /* unrolled */ (var row = 0; row < SPAN; row++) {
                    let value = get_input(input * volume + row_starts[row] + columns[across]);
                    values[row] = select(0.0, value, has_row[row] & has_column[across]);
                }
                for /* unrolled */ (var down = 0; down < ROW_TAPS; down++) {
                    let weights = weights_of(first_tap + u32(across * ROW_TAPS + down));
                    for /* unrolled */ (var channel = 0; channel < CHANNELS; channel++) {
                        for /* unrolled */ (var row = 0; row < ROWS; row++) {
                            let value = values[row * (STRIDE_Y / ROW_PITCH) + down];
                            sums[row * CHANNELS + channel] = fma(value, weights[channel], sums[row * CHANNELS + channel]);
                        }
                    }
                }
            }
        }
    }

    let first_output = tile % params.tiles_per_group * u32(CHANNELS);
    let first_plane = ((part * params.batches + batch) * params.groups + group) * params.outputs_per_group + first_output;
    let plane = params.count_z * params.count_y * params.count_x;
    let first = first_plane * plane + (z * params.count_y + y) * params.count_x + x;
    for /* unrolled */ (var row = 0; row < ROWS; row++) {
        if spot < params.spots && y + u32(row) < params.count_y {
            for /* unrolled */ (var channel = 0; channel < CHANNELS; channel++) {
                if !IS_RAGGED || first_output + u32(channel) < params.outputs_per_group {
                    put(first + u32(channel) * plane + u32(row) * params.count_x, sums[row * CHANNELS + channel]);
                }
            }
        }
    }
}
