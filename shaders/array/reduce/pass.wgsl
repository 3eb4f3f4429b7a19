// One pass of a reduction over the middle axis of [outer, units, inner], into [outer, parts, inner].
// An invocation makes one result. Neighbors take turns through a span of `lanes` times as many units
// as each joins, so that they load from the same cache lines.

import package::runs::{RUN, joined};
import package::units::finish;

fn thread(t: u32) {
    let column = t % params.inner;
    let part = t / params.inner % params.parts;
    let row = t / params.inner / params.parts;
    let first = part / params.lanes * params.lanes * RUN * RUN + part % params.lanes;
    finish(t, joined(row, column, first, params.lanes, params.units));
}
