// The running totals along the middle axis of [outer, length, inner], on a GPU.
// A team goes through its part in rounds. In each, an invocation takes four neighbors along the axis, and
// learns the total of those before them through workgroup memory. If there are several parts, the host has
// already scanned their totals, and `before` gives the running total up to one.

import package::earlier::before;
import package::fours::{load_four, store_four};
import package::monoid::{combine, identity};
import package::teams::{INVOCATIONS, seat_of};

// Steps use the two halves in turn, so that each needs only one barrier.
var<workgroup> totals: array<$VALUE, 2u * INVOCATIONS>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let seat = seat_of(id, lane);
    var carried = identity();
    if seat.is_live && seat.part > 0u {
        carried = before((seat.row * params.parts + seat.part - 1u) * params.inner + seat.column);
    }
    var own = lane;
    var earlier_rounds = identity();
    for (var done = 0u; done < params.span; done += params.down) {
        let at = 4u * (seat.part * params.span + done + seat.turn);
        let index = (seat.row * params.length + at) * params.inner + seat.column;
        let is_inside = seat.is_live && at < params.length;
        // What lies past the end of the axis reaches no total that is stored.
        var four = array(identity(), identity(), identity(), identity());
        if is_inside {
            four = load_four(index, params.length - at);
        }
        for /* unrolled */ (var k = 1; k < 4; k++) {
            four[k] = combine(four[k - 1], four[k]);
        }

        var total = four[3];
        for (var distance = 1u; distance < params.down; distance *= 2u) {
            totals[own] = total;
            workgroupBarrier();
            if seat.turn >= distance {
                total = combine(totals[own - distance * params.across], total);
            }
            own ^= INVOCATIONS;
        }
        totals[own] = total;
        workgroupBarrier();
        var within_part = earlier_rounds;
        if seat.turn > 0u {
            within_part = combine(earlier_rounds, totals[own - params.across]);
        }
        earlier_rounds = combine(earlier_rounds, totals[own + (params.down - 1u - seat.turn) * params.across]);
        own ^= INVOCATIONS;

        if is_inside {
            for /* unrolled */ (var k = 0; k < 4; k++) {
                four[k] = combine(carried, combine(within_part, four[k]));
            }
            store_four(index, params.length - at, four);
        }
    }
}
