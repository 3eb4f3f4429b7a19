// One step of a radix sort: moves each row's keys into the order of one digit, and keeps that of equal ones.
// The counts say where a part's keys go, so no workgroup waits for another. An invocation moves $EACH keys of
// each tile. The tile is sorted first, so that neighbors store neighbors. Only its tickets are, which takes
// the same memory for every type; the keys are then loaded again, from the cache.

import package::counts::counted;
import package::digits::{DIGITS, TILE, digit_at, part_of};
import package::inputs::get_keys;
import package::output::put;
import package::tile::{cell, set_cell, sort_tickets, sums_over_lanes};

// Where the next key with each digit goes. While a tile is stored, the first place of the digit within the
// tile is taken off.
var<workgroup> targets: array<u32, DIGITS>;

@compute @workgroup_size(DIGITS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let part = part_of(id);
    if part.row >= params.rows {
        return;
    }
    let counts = counted(part, lane);
    targets[lane] = part.row * params.length + sums_over_lanes(lane, counts.y).x + counts.x;

    for (var first = part.first; first < part.end; first += TILE) {
        // Places past the row's end have the greatest digit, so they stay last.
        let count = min(part.end - first, TILE);
        for /* unrolled */ (var k = 0; k < $EACH; k++) {
            let place = u32(k) * DIGITS + lane;
            let digit = select(DIGITS - 1u, digit_at(first + min(place, count - 1u)), place < count);
            set_cell(place, (digit << 16u) | place);
        }
        sort_tickets(lane);

        for (var place = lane; place < TILE; place += DIGITS) {
            let digit = cell(place) >> 16u;
            if digit != cell(max(place, 1u) - 1u) >> 16u {
                targets[digit] -= place;
            }
        }
        workgroupBarrier();
        for (var place = lane; place < count; place += DIGITS) {
            let ticket = cell(place);
            put(targets[ticket >> 16u] + place, get_keys(first + (ticket & 0xffffu)));
        }
        workgroupBarrier();
        for (var after = lane + 1u; after <= TILE; after += DIGITS) {
            let digit = cell(after - 1u) >> 16u;
            if after == TILE || digit != cell(min(after, TILE - 1u)) >> 16u {
                targets[digit] += after;
            }
        }
        workgroupBarrier();
    }
}
