// One bit for each voxel of the volume, which says that it is no hole. A word has 32 voxels of a row, the first lowest.

fn pixel(at: vec3<i32>) -> u32 {
    let start = vec3(32 * at.x + params.first0, at.y + params.first1, at.z + params.first2);
    var bits = 0u;
    for (var bit = 0; bit < min(32, params.width - 32 * at.x); bit++) {
        bits |= u32(load_sums(sums_index(start) + u32(bit)).y != 0u) << u32(bit);
    }
    return bits;
}
