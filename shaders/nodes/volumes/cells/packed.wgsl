// The densities of a square of two by two voxels in a slice, from the one word that `pack_squares.wgsl` made of them.

fn square(first: u32) -> vec4<f32> {
    let word = load_squares(first);
    return vec4<f32>(bitcast<vec4<i32>>(vec4(word & 255u, (word >> 8u) & 255u, (word >> 16u) & 255u, word >> 24u)));
}
