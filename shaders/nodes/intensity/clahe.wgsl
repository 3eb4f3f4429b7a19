// A thread makes one tile's curve. What a bin has over `params.most` goes to all bins alike, and
// the remainder to evenly spaced ones.

fn thread(tile: u32) {
    var total = 0u;
    var excess = 0u;
    for (var bin = 0u; bin < 256u; bin++) {
        let count = load_counts(256u * tile + bin);
        total += count;
        excess += count - min(count, params.most);
    }
    var remainder = excess % 256u;
    let spacing = 256u / max(remainder, 1u);
    var next = 0u;
    var sum = 0u;
    for (var bin = 0u; bin < 256u; bin++) {
        let extra = u32(bin == next && remainder > 0u);
        remainder -= extra;
        next += extra * spacing;
        sum += min(load_counts(256u * tile + bin), params.most) + excess / 256u + extra;
        store_output(256u * tile + bin, f32(sum) / f32(max(total, 1u)));
    }
}
