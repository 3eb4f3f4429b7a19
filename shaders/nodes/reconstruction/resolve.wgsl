// A voxel's value, or for a hole one from the known voxels around it. Holes are never filled from filled ones.
// The host writes out the methods to try, in turn. `fillable` marks the holes for which any of them can succeed.

import super::neighbors::{DIRECTIONS, direction, is_known};
import super::tally::{add, as_filled, end};
import super::voxel::{Tally, Value, WHOLE, unpacked};

// How the voxels of a cube are weighted.
const NEAREST = 0;
const GAUSSIAN = 1;
const ACCUMULATION = 2;
const DISTANCE = 3;

fn voxel_at(at: vec3<i32>) -> Tally {
    return unpacked(load_sums(sums_index(at + vec3(params.first0, params.first1, params.first2))));
}

// How many steps away the nearest known voxel lies, or 0 if that is over `most_steps`.
fn steps_to_end(at: vec3<i32>, step: vec3<i32>, most_steps: i32) -> i32 {
    var found = 0;
    for (var steps = 1; steps <= most_steps && found == 0; steps++) {
        found = select(0, steps, is_known(at + steps * step));
    }
    return found;
}

// The value of a hole on a stick whose ends lie so many steps ahead and behind.
fn on_stick(at: vec3<i32>, step: vec3<i32>, ahead: i32, behind: i32) -> Value {
    // Between two labels that are equally near, the first wins. Voxels take turns, so that no side gains by that.
    let turn = select(0.0, 0.5, ARE_LABELS && ((at.x + at.y + at.z) & 1) == 1);
    let one = add(Tally(), voxel_at(at + ahead * step).value, f32(behind + i32(IS_LIKE_PLUS)));
    return as_filled(end(Tally(), add(one, voxel_at(at - behind * step).value, f32(ahead) + turn)).value);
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
        for (var number = 0; number < DIRECTIONS; number++) {
            let step = direction(number);
            let most_voxels = min(longest, i32(sqrt(f32(shortest) / f32(dot(step, step))) + 0.01));
            let ahead = steps_to_end(at, step, most_voxels - 2);
            let behind = steps_to_end(at, -step, select(0, most_voxels - 1 - ahead, ahead > 0));
            let voxels = ahead + behind + 1;
            let squared = voxels * voxels * dot(step, step);
            if behind > 0 && squared > longest_used && squared <= shortest {
                if squared < shortest {
                    tally = of_shorter;
                    shortest = squared;
                    ties = 0;
                }
                tally = add(tally, on_stick(at, step, ahead, behind), WHOLE * inverseSqrt(f32(squared)));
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
                    let offset = vec3(x, y, z);
                    if is_known(at + offset) {
                        let voxel = voxel_at(at + offset);
                        let weight = cube_weight(vec3<f32>(offset) - shift, voxel, weighting, sigma);
                        tally = add(tally, voxel.value, weight);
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
    var found = Tally();
    if ((load_fillable(fillable_index(vec3(at.x >> 5u, at.yz))) >> u32(at.x & 31)) & 1u) != 0u {
        $ATTEMPTS
    }
    return select(as_filled(found.value), own.value, own.weight > 0.0);
}
