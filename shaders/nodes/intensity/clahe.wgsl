// A team makes one tile's curve. What a bin has over `params.most` goes to all bins alike, and
// the remainder to evenly spaced ones.

import super::team::{member, share_of, team_sums};

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let own = member(id, index);
    let bins = share_of(own, 256u);
    var counted = 0u;
    var kept = 0u;
    for (var bin = bins.x; bin < bins.y; bin++) {
        let count = load_counts(256u * own.job + bin);
        counted += count;
        kept += min(count, params.most);
    }
    let sums = team_sums(vec4(counted, kept, 0u, 0u), own.lane);
    let total = sums.whole.x;
    let excess = total - sums.whole.y;
    let spacing = 256u / max(excess % 256u, 1u);
    var extras = min((bins.x + spacing - 1u) / spacing, excess % 256u);
    var sum = sums.before.y + bins.x * (excess / 256u);
    for (var bin = bins.x; bin < bins.y; bin++) {
        extras += u32(bin == extras * spacing && extras < excess % 256u);
        sum += min(load_counts(256u * own.job + bin), params.most) + excess / 256u;
        store_output(256u * own.job + bin, f32(sum + extras) / f32(max(total, 1u)));
    }
}
