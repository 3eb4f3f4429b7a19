// One invocation sums the terms of one segment, for one column. The host keeps segments short,
// and supplies `term`.

fn thread(t: u32) {
    let segment = t / params.columns;
    let column = t % params.columns;
    let end = raw_starts(segment + 1u);
    var sum = VALUE();
    for (var entry = raw_starts(segment); entry < end; entry++) {
        sum += term(entry, column);
    }
    put(t, sum);
}
