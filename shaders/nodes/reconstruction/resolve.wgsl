// A voxel's value, or for a hole one from the known voxels around it. Holes are never filled from filled ones.
// The host writes out the methods to try, in turn. `near_data` marks the blocks in which any of them can succeed.

import super::tally::{add, as_filled, end};
import super::voxel::{Tally, Value, WHOLE, unpacked};

// How the voxels of a cube are weighted.
const NEAREST = 0;
const GAUSSIAN = 1;
const ACCUMULATION = 2;
const DISTANCE = 3;

fn in_sums(at: vec3<i32>) -> vec3<i32> {
    return at + vec3(params.first0, params.first1, params.first2);
}

// What lies outside the volume is a hole.
fn voxel_at(at: vec3<i32>) -> Tally {
    let is_inside = all(vec3<u32>(at) < vec3(output_width, output_height, output_depth));
    return unpacked(select(vec2(0u), load_sums(sums_index(in_sums(at))), is_inside));
}

// One of the 13 directions from a voxel to its neighbors. PLUS weights a stick's two ends unequally, so which way
// each points is as in PLUS.
fn direction(number: i32) -> vec3<i32> {
    let neighbor = number + 14;
    let step = vec3(neighbor, neighbor / 3, neighbor / 9) % 3 - 1;
    return select(step, -step, step.x + step.y + step.z == 0);
}

// The nearest known voxel in one direction. Without one, `steps` is 0.
struct End {
    steps: i32,
    value: Value,
}

fn nearest_end(at: vec3<i32>, step: vec3<i32>, most_steps: i32) -> End {
    var found = End();
    for (var steps = 1; steps <= most_steps && found.steps == 0; steps++) {
        let voxel = voxel_at(at + steps * step);
        found = End(select(0, steps, voxel.weight > 0.0), voxel.value);
    }
    return found;
}

fn between(ahead: End, behind: End, at: vec3<i32>) -> Value {
    let share_ahead = f32(behind.steps + i32(IS_LIKE_PLUS));
    // Between two labels that are equally near, the first wins. Voxels take turns, so that no side gains by that.
    let turn = select(0.0, 0.5, ARE_LABELS && ((at.x + at.y + at.z) & 1) == 1);
    let pair = add(add(Tally(), ahead.value, share_ahead), behind.value, f32(ahead.steps) + turn);
    return as_filled(end(Tally(), pair).value);
}

// Blends the `wanted` shortest sticks and all that are as short, each by 1 over its length.
fn along_sticks(at: vec3<i32>, longest: i32, wanted: i32) -> Tally {
    const NO_STICK = 1 << 20u;
    var tally = Tally();
    // Lengths are compared by their squares, which are whole numbers.
    var longest_used = 0;
    for (var used = 0; used < wanted && longest_used < NO_STICK;) {
        let of_shorter = tally;
        var shortest = NO_STICK;
        var ties = 0;
        for (var number = 0; number < 13; number++) {
            let step = direction(number);
            let most_voxels = min(longest, i32(sqrt(f32(shortest) / f32(dot(step, step))) + 0.01));
            let ahead = nearest_end(at, step, most_voxels - 2);
            let behind = nearest_end(at, -step, select(0, most_voxels - 1 - ahead.steps, ahead.steps > 0));
            let voxels = ahead.steps + behind.steps + 1;
            let squared = voxels * voxels * dot(step, step);
            if behind.steps > 0 && squared > longest_used && squared <= shortest {
                if squared < shortest {
                    tally = of_shorter;
                    shortest = squared;
                    ties = 0;
                }
                tally = add(tally, between(ahead, behind, at), WHOLE * inverseSqrt(f32(squared)));
                ties++;
            }
        }
        used += ties;
        longest_used = shortest;
    }
    return end(Tally(), tally);
}

fn cube_weight(offset: vec3<f32>, voxel: Tally, weighting: i32, sigma: f32) -> f32 {
    let squared = dot(offset, offset);
    let bell = exp(-squared / (2.0 * sigma * sigma));
    switch weighting {
        case GAUSSIAN: { return WHOLE * bell; }
        case ACCUMULATION: { return voxel.weight * bell; }
        case DISTANCE: { return WHOLE * inverseSqrt(squared); }
        default: { return WHOLE; }
    }
}

// Blends the known voxels of a cube of this `size`, unless they are `too_few`.
fn in_cube(at: vec3<i32>, size: i32, weighting: i32, sigma: f32, too_few: i32) -> Tally {
    let reach = (size - 1) / 2;
    // PLUS centres the weights of an even size between two voxels.
    let shift = select(0.0, 0.5, IS_LIKE_PLUS && size % 2 == 0);
    var tally = Tally();
    var known = 0;
    for (var radius = select(reach, 1, weighting == NEAREST); radius <= reach && known == 0; radius++) {
        for (var z = -radius; z <= radius; z++) {
            for (var y = -radius; y <= radius; y++) {
                for (var x = -radius; x <= radius; x++) {
                    let voxel = voxel_at(at + vec3(x, y, z));
                    if voxel.weight > 0.0 {
                        tally = add(tally, voxel.value, cube_weight(vec3<f32>(vec3(x, y, z)) - shift, voxel, weighting, sigma));
                        known++;
                    }
                }
            }
        }
    }
    if known <= too_few {
        return Tally();
    }
    return end(Tally(), tally);
}

fn pixel(at: vec3<i32>) -> Value {
    let own = voxel_at(at);
    if own.weight > 0.0 {
        return own.value;
    }
    var found = Tally();
    if load_near_data(near_data_index(in_sums(at) / BLOCK)) != 0u {
        $ATTEMPTS
    }
    return as_filled(found.value);
}
