// A matrix product on a GPU, into [matrices, parts, rows, columns]; a part is a stretch of the inner axis.
// A workgroup makes a tile of 64 by 64, and an invocation 4 by 4 of it in registers, 16 apart each way.
// Both factors pass through workgroup memory, STEP of the inner axis at a time, so each load serves 64 products.
// A line is a row of the left factor, or a column of the right. The host declares `left_start` and `right_start`.

import package::inputs::{get_left, get_right};
import package::output::put;

const STEP = $STEP;
// One place more than the 16 that are used spreads a line's elements over the banks.
const PITCH = 17u;

var<workgroup> lefts: array<array<$VALUE, 4>, STEP * PITCH>;
var<workgroup> rights: array<array<$VALUE, 4>, STEP * PITCH>;

// The first of the four lines that an invocation loads from, and where along them. Neighbors load neighbors,
// whichever way the factor is stored.
fn share_of(lane: u32, inner_stride: u32) -> vec2<u32> {
    return select(vec2(lane % 16u, lane / 16u), vec2(lane / STEP, lane % STEP), inner_stride == 1u);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = id.y * params.groups_per_row + id.x;
    if tile >= params.tiles {
        return;
    }
    let column = tile % params.across * 64u;
    let row = tile / params.across % params.down * 64u;
    let layer = tile / params.across / params.down;
    let left = left_start(layer / params.parts);
    let right = right_start(layer / params.parts);
    let start = layer % params.parts * params.part;
    let end = min(start + params.part, params.depth);
    // A short step needs only some invocations to load, and each factor then has its own.
    let right_lane = lane ^ 128u;
    let of_left = share_of(lane, params.left_inner);
    let of_right = share_of(right_lane, params.right_inner);

    var sums: array<array<$VALUE, 4>, 4>;
    for (var first = start; first < end; first += STEP) {
        // Lines past the edge repeat the last one. Past the inner axis, both factors are zero.
        var from_left = array<$VALUE, 4>();
        var from_right = array<$VALUE, 4>();
        if lane < 16u * STEP && first + of_left.y < end {
            for /* unrolled */ (var k = 0; k < 4; k++) {
                let line = min(row + of_left.x + 16u * u32(k), params.rows - 1u);
                from_left[k] = get_left(left + line * params.left_line + (first + of_left.y) * params.left_inner);
            }
        }
        if right_lane < 16u * STEP && first + of_right.y < end {
            for /* unrolled */ (var k = 0; k < 4; k++) {
                let line = min(column + of_right.x + 16u * u32(k), params.columns - 1u);
                from_right[k] = get_right(right + line * params.right_line + (first + of_right.y) * params.right_inner);
            }
        }
        workgroupBarrier();
        if lane < 16u * STEP {
            lefts[of_left.y * PITCH + of_left.x] = from_left;
        }
        if right_lane < 16u * STEP {
            rights[of_right.y * PITCH + of_right.x] = from_right;
        }
        workgroupBarrier();
        for /* unrolled */ (var k = 0; k < $STEP; k++) {
            let a = lefts[u32(k) * PITCH + lane / 16u];
            let b = rights[u32(k) * PITCH + lane % 16u];
            for /* unrolled */ (var r = 0; r < 4; r++) {
                for /* unrolled */ (var c = 0; c < 4; c++) {
                    sums[r][c] = add_product_$FAMILY(sums[r][c], a[r], b[c]);
                }
            }
        }
    }

    for /* unrolled */ (var r = 0; r < 4; r++) {
        for /* unrolled */ (var c = 0; c < 4; c++) {
            let at = vec2(row + lane / 16u + 16u * u32(r), column + lane % 16u + 16u * u32(c));
            if at.x < params.rows && at.y < params.columns {
                put((layer * params.rows + at.x) * params.columns + at.y, sums[r][c]);
            }
        }
    }
}
