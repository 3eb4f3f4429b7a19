// Whether any voxel of a block has a weight.

fn pixel(at: vec3<i32>) -> u32 {
    var weights = 0u;
    for (var k = 0; k < BLOCK * BLOCK * BLOCK && weights == 0u; k++) {
        weights = load_sums(sums_index(BLOCK * at + vec3(k, k / BLOCK, k / (BLOCK * BLOCK)) % BLOCK)).y;
    }
    return u32(weights != 0u);
}
