// One team finds the first bin of the bright class. Its sums are whole numbers, so the result does not depend
// on the team's size. They are taken from near the mean, so that the variance between the classes needs no
// difference of large numbers.

import super::team::{member, share_of, team_max, team_sums};

// The low and the high half of a bin's count, and each times the bin. Over all bins, each sums to under 2³¹.
fn terms(bin: u32) -> vec4<u32> {
    let halves = vec2(load_counts(bin) & 0xffffu, load_counts(bin) >> 16u);
    return vec4(halves, bin * halves);
}

fn pixels(sums: vec4<u32>) -> u32 {
    return sums.x + (sums.y << 16u);
}

// The sum of how far these pixels lie above the bin `pivot`.
fn above(sums: vec4<u32>, pivot: u32) -> f32 {
    let halves = vec2<f32>(bitcast<vec2<i32>>(sums.zw - pivot * sums.xy));
    return halves.x + 65536.0 * halves.y;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let own = member(id, index);
    let bins = share_of(own, 256u);
    var counted = vec4(0u);
    for (var bin = bins.x; bin < bins.y; bin++) {
        counted += terms(bin);
    }
    let sums = team_sums(counted, own.lane);
    let total = pixels(sums.whole);
    let pivot = u32(round(above(sums.whole, 0u) / f32(max(total, 1u))));
    let mean_above = above(sums.whole, pivot) / f32(max(total, 1u));
    var so_far = sums.before;
    var best = 0.0;
    var first = 257u;
    for (var bin = bins.x; bin < bins.y; bin++) {
        so_far += terms(bin);
        let dark = pixels(so_far);
        let deviation = above(so_far, pivot) - mean_above * f32(dark);
        let between = deviation / f32(max(dark, 1u)) * deviation / f32(max(total - dark, 1u));
        if dark < total && between > best {
            best = between;
            first = bin + 1u;
        }
    }
    // Floats that are not negative are in the order of their bits. Of equal ones, the darkest wins.
    let is_best = bitcast<u32>(best) == team_max(bitcast<u32>(best), own.lane);
    let chosen = ~team_max(select(0u, ~first, is_best), own.lane);
    if index == 0u {
        store_output(0u, f32(chosen));
    }
}
