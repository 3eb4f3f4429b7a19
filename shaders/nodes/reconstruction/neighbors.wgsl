// What both passes of hole filling know of a voxel's surroundings. `known` is the result of `known.wgsl`.

const DIRECTIONS = 13;

// A step from a voxel to one of its neighbors, of which the opposite is left out. PLUS weights a stick's two ends
// unequally, so each points the way that it does in PLUS.
fn direction(number: i32) -> vec3<i32> {
    let neighbor = number + 14;
    let step = vec3(neighbor, neighbor / 3, neighbor / 9) % 3 - 1;
    return select(step, -step, step.x + step.y + step.z == 0);
}

// The word that has the bit of a voxel. All that lies outside the volume is a hole.
fn known_word(voxel: vec3<i32>) -> u32 {
    let at = vec3<u32>(vec3(voxel.x >> 5u, voxel.yz));
    let is_inside = all(at < vec3(known_width, known_height, known_depth));
    return select(0u, load_known(select(0u, (at.z * known_height + at.y) * known_width + at.x, is_inside)), is_inside);
}

fn is_known(voxel: vec3<i32>) -> bool {
    return ((known_word(voxel) >> u32(voxel.x & 31)) & 1u) != 0u;
}
