// One pass of a reduction on a GPU, over the middle axis of [outer, units, inner], into [outer, parts, inner].
// A team's invocations take turns through its `params.span` units, so neighbors load neighbors. They then
// join their totals by halves in workgroup memory. The order depends only on the shape.
// Subgroup operations would know only some monoids and types, and round differently on each device.

import package::runs::joined;
import package::teams::{INVOCATIONS, seat_of};
import package::units::{finish, join};

var<workgroup> totals: array<$TOTAL, INVOCATIONS>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let seat = seat_of(id, lane);
    let start = seat.part * params.span;
    let end = select(0u, min(start + params.span, params.units), seat.is_live);
    var total = joined(seat.row, seat.column, start + seat.turn, params.down, end);
    for (var distance = params.down / 2u; distance > 0u; distance /= 2u) {
        // Each place is written once, by an invocation that is then done, so one barrier is enough.
        if seat.turn >= distance && seat.turn < 2u * distance {
            totals[lane] = total;
        }
        workgroupBarrier();
        if seat.turn < distance {
            total = join(total, totals[lane + distance * params.across]);
        }
    }
    if seat.is_live && seat.turn == 0u {
        finish((seat.row * params.parts + seat.part) * params.inner + seat.column, total);
    }
}
