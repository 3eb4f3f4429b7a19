// One invocation sums the terms of one segment, for one column. The host keeps segments short.

import package::inputs::get_starts;
import package::output::put;
import package::terms::term;

fn thread(t: u32) {
    let segment = t / params.columns;
    let column = t % params.columns;
    let end = get_starts(segment + 1u);
    var sum = $VALUE();
    for (var entry = get_starts(segment); entry < end; entry++) {
        sum += term(entry, column);
    }
    put(t, sum);
}
