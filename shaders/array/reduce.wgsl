// One pass of a reduction over the middle axis of [outer, length, inner], into [outer, parts, inner].
// An invocation combines up to RUN * RUN units: single elements, or groups of four where they lie
// together. Neighbors take turns through a span of `lanes` times as many, so a GPU merges their
// loads. Runs are combined apart first, which keeps the rounding error of a sum near log n.
// The host supplies `combine`, `identity` and `unit`.

const RUN = 8u;

fn thread(t: u32) {
    let column = t % params.inner;
    let part = t / params.inner % params.parts;
    let row = t / params.inner / params.parts;
    var at = part / params.lanes * params.lanes * RUN * RUN + part % params.lanes;
    var total = identity();
    for (var runs = 0u; runs < RUN && at < params.units; runs++) {
        var subtotal = identity();
        let end = min(at + RUN * params.lanes, params.units);
        for (; at < end; at += params.lanes) {
            subtotal = combine(subtotal, unit((row * params.units + at) * params.inner + column, at));
        }
        total = combine(total, subtotal);
    }
    put(t, total);
}
