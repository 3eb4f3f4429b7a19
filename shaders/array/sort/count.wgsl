// Counts how many keys of each part have each digit, into [rows, parts, DIGITS].
// An invocation counts some keys of each tile in workgroup memory, and stores one digit's count.

import package::digits::{DIGITS, TILE, digit_at, part_of};
import package::output::put;

var<workgroup> counts: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(DIGITS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let part = part_of(id);
    if part.row >= params.rows {
        return;
    }
    atomicStore(&counts[lane], 0u);
    workgroupBarrier();
    for (var first = part.first; first < part.end; first += TILE) {
        for /* unrolled */ (var k = 0; k < $EACH; k++) {
            let index = first + u32(k) * DIGITS + lane;
            let digit = digit_at(min(index, part.end - 1u));
            atomicAdd(&counts[digit], u32(index < part.end));
        }
    }
    workgroupBarrier();
    put((part.row * params.parts + part.number) * DIGITS + lane, atomicLoad(&counts[lane]));
}
