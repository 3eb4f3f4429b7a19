// One team turns the counts into the share of pixels up to each bin.
// Of whole levels, the darkest is left out, so that it stays black. A flat frame keeps its level.

import super::team::{member, share_of, team_max, team_sums};

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let own = member(id, index);
    let bins = share_of(own, 256u);
    var counted = 0u;
    var own_darkest = 0u;
    for (var bin = bins.x; bin < bins.y; bin++) {
        own_darkest = select(own_darkest, load_counts(bin), counted == 0u && !IS_CONTINUOUS);
        counted += load_counts(bin);
    }
    let sums = team_sums(vec4(counted), own.lane);
    let total = sums.whole.x;
    var sum = sums.before.x;
    let darkest = team_max(select(0u, own_darkest, sum == 0u), own.lane);
    for (var bin = bins.x; bin < bins.y; bin++) {
        sum += load_counts(bin);
        let share = f32(max(sum, darkest) - darkest) / f32(max(total - darkest, 1u));
        store_output(bin, select(share, f32(bin) / 255.0, total == darkest));
    }
}
