// One thread filters LENGTH steps of a column in one direction, and a workgroup all of ACROSS columns.
//
// The filter is linear, so its state after a segment is what that segment alone leaves, plus a matrix
// times the state before. Each thread finds the first part, a scan adds the second, and each thread then
// filters again from its true start. Nothing is cut off, however long the filter rings.
//
// `leaps` has a 5x5 matrix for each of the scan's ROUNDS: that of 1, 2, 4 and more segments.
// Threads past the last column repeat it without storing, as all must reach the barriers.

import super::direction::{advance, first_value};
import super::low_pass::{Filter, settled};

const LANES = ACROSS << ROUNDS;

var<workgroup> ends: array<array<vec2<f32>, LANES>, 5>;

fn publish(lane: u32, end: array<vec2<f32>, 5>) {
    for /* unrolled */ (var part = 0; part < 5; part++) {
        ends[part][lane] = end[part];
    }
    workgroupBarrier();
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let wanted = (workgroup.y * GROUPS_PER_ROW + workgroup.x) * ACROSS + lane % ACROSS;
    let column = min(wanted, COLUMNS - 1u);
    let steps = min((i32(lane / ACROSS) + vec2(0, 1)) * LENGTH, vec2(STEPS));
    let first = first_value(column);
    var state = settled(first);
    advance(&state, column, steps, false);

    var end = array(state.single, state.wide.xy, state.wide.zw, state.sharp.xy, state.sharp.zw);
    publish(lane, end);
    for (var level = 0u; level < ROUNDS; level++) {
        let back = ACROSS << level;
        if lane >= back {
            for /* unrolled */ (var part = 0; part < 5; part++) {
                let earlier = ends[part][lane - back];
                for /* unrolled */ (var into = 0; into < 5; into++) {
                    end[into] += load_leaps(25u * level + u32(5 * part + into)) * earlier;
                }
            }
        }
        workgroupBarrier();
        publish(lane, end);
    }

    state = settled(first);
    if lane >= ACROSS {
        let before = lane - ACROSS;
        state = Filter(first, ends[0][before], vec4(ends[1][before], ends[2][before]), vec4(ends[3][before], ends[4][before]));
    }
    advance(&state, column, steps, wanted < COLUMNS);
}
