// Sorts short rows on a GPU in one pass, with Batcher's bitonic network in workgroup memory.
// Each row is filled up with the greatest key to `params.padded`, a power of two. A workgroup holds
// `params.held` keys, which are whole rows. In each step, an invocation orders a few pairs.

import package::inputs::get_keys;
import package::output::put;

const INVOCATIONS = 256u;

var<workgroup> held: array<$VALUE, $CAPACITY>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let shift = countTrailingZeros(params.padded);
    let first_row = (id.y * params.groups_per_row + id.x) * (params.held >> shift);
    for (var place = lane; place < params.held; place += INVOCATIONS) {
        let row = first_row + (place >> shift);
        let at = place & (params.padded - 1u);
        var key = $VALUE(0xffffffffu);
        if row < params.rows && at < params.length {
            key = get_keys(row * params.length + at);
        }
        held[place] = key;
    }
    workgroupBarrier();

    for (var run = 1u; run < params.padded; run *= 2u) {
        for (var distance = run; distance > 0u; distance /= 2u) {
            // The first step meets the second run from its end, so that every pair is put in rising order.
            let partner = select(distance, 2u * run - 1u, distance == run);
            for (var pair = lane; pair < params.held / 2u; pair += INVOCATIONS) {
                let low = 2u * pair - (pair & (distance - 1u));
                let one = held[low];
                let other = held[low ^ partner];
                if $IS_BEFORE(other, one) {
                    held[low] = other;
                    held[low ^ partner] = one;
                }
            }
            workgroupBarrier();
        }
    }

    for (var place = lane; place < params.held; place += INVOCATIONS) {
        let row = first_row + (place >> shift);
        let at = place & (params.padded - 1u);
        if row < params.rows && at < params.length {
            put(row * params.length + at, held[place]);
        }
    }
}
