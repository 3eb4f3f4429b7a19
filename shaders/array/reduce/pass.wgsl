// One pass of a reduction over the middle axis of [outer, units, inner], into [outer, parts, inner].
// An invocation joins up to RUN * RUN units. The host picks the file of this folder that says what a unit is.
// Neighbors take turns through a span of `lanes` times as many, so a device merges their loads.
// Runs are joined apart first, which keeps the rounding error of a sum near log n.

import package::units::{finish, join, nothing, unit};

const RUN = 8u;

fn thread(t: u32) {
    let column = t % params.inner;
    let part = t / params.inner % params.parts;
    let row = t / params.inner / params.parts;
    var at = part / params.lanes * params.lanes * RUN * RUN + part % params.lanes;
    var total = nothing();
    for (var runs = 0u; runs < RUN && at < params.units; runs++) {
        var subtotal = nothing();
        let end = min(at + RUN * params.lanes, params.units);
        for (; at < end; at += params.lanes) {
            subtotal = join(subtotal, unit((row * params.units + at) * params.inner + column, at));
        }
        total = join(total, subtotal);
    }
    finish(t, total);
}
