// One bit for each hole that may be filled: a stick of at most `longest` voxels runs through it, or a known voxel lies
// within `radius`. This looks at 32 voxels at once, which spares most holes of a fine volume a search of their own.

import super::neighbors::{DIRECTIONS, direction, known_word};

// The bits of the 32 voxels from `start` on.
fn known_from(start: vec3<i32>) -> u32 {
    let shift = u32(start.x & 31);
    var bits = known_word(start) >> shift;
    if shift != 0u {
        bits |= known_word(start + vec3(32, 0, 0)) << (32u - shift);
    }
    return bits;
}

fn pixel(at: vec3<i32>) -> u32 {
    let start = vec3(32 * at.x, at.yz);
    let own = known_word(start);
    var found = own;
    for (var number = 0; number < DIRECTIONS && found != ~0u; number++) {
        let step = direction(number);
        // As one arm grows shorter, the other may be longer.
        var behind = 0u;
        for (var steps = 1; steps <= params.longest - 2; steps++) {
            behind |= known_from(start - steps * step);
            if behind != 0u {
                found |= behind & known_from(start + (params.longest - 1 - steps) * step);
            }
        }
    }
    for (var z = -params.radius; z <= params.radius && found != ~0u; z++) {
        for (var y = -params.radius; y <= params.radius; y++) {
            let row = start + vec3(0, y, z);
            let before = known_word(row - vec3(32, 0, 0));
            let here = known_word(row);
            let after = known_word(row + vec3(32, 0, 0));
            found |= here;
            for (var x = 1u; x <= u32(params.radius); x++) {
                found |= (here << x) | (here >> x) | (before >> (32u - x)) | (after << (32u - x));
            }
        }
    }
    return found & ~own;
}
