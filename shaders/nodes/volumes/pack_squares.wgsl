// Gives each voxel a word with its density and those of its neighbors along x, y and both, so that a sample
// takes two loads and not eight. The host ensures that densities are bytes. One invocation makes four words.
// Past the end of a row or slice the neighbors are other voxels, which a sample gives no weight.

import package::voxels::density;

const LAST_QUAD = (volume_pixels - 1u) / 4u;

fn bytes(quad: u32) -> vec4<u32> {
    let voxels = load4_volume(min(quad, LAST_QUAD));
    return bitcast<vec4<u32>>(vec4(
        cf_whole(density(voxels[0])),
        cf_whole(density(voxels[1])),
        cf_whole(density(voxels[2])),
        cf_whole(density(voxels[3])),
    ));
}

// Four neighbors out of two quads, after so many are skipped.
fn shifted(a: vec4<u32>, b: vec4<u32>, skipped: u32) -> vec4<u32> {
    let odd = select(vec4(a.yzw, b.x), vec4(a.w, b.xyz), skipped == 3u);
    let even = select(select(a, vec4(a.zw, b.xy), skipped == 2u), b, skipped == 4u);
    return select(even, odd, skipped % 2u == 1u);
}

// Four voxels from `skipped` after the start of a quad, each with the next voxel in its second byte.
fn pairs(quad: u32, skipped: u32) -> vec4<u32> {
    let a = bytes(quad);
    let b = bytes(quad + 1u);
    return shifted(a, b, skipped) | (shifted(a, b, skipped + 1u) << vec4(8u));
}

fn thread(quad: u32) {
    let words = pairs(quad, 0u) | (pairs(quad + volume_width / 4u, volume_width % 4u) << vec4(16u));
    store4_output(quad, words.x, words.y, words.z, words.w);
}
