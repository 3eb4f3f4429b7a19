// The running totals along the middle axis of [outer, length, inner].
// An invocation walks one part of $CHUNK elements. If there are several parts, the host has already
// scanned their totals, and `before` gives the running total up to one.

import package::earlier::before;
import package::inputs::get_x;
import package::monoid::{combine, identity};
import package::output::put;

fn thread(t: u32) {
    let column = t % params.inner;
    let part = t / params.inner % params.parts;
    let row = t / params.inner / params.parts;
    var carried = identity();
    if part > 0u {
        carried = before(t - params.inner);
    }
    var total = identity();
    for (var at = part * $CHUNK; at < min((part + 1u) * $CHUNK, params.length); at++) {
        let index = (row * params.length + at) * params.inner + column;
        total = combine(total, get_x(index));
        put(index, combine(carried, total));
    }
}
