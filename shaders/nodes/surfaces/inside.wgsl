// Packs one bit for each voxel, in C order, which says whether the voxel is inside. One thread makes one word.
// The bits after the last voxel mean nothing. A shader that is joined as `test` says what is inside.

import super::test::is_inside;

fn thread(t: u32) {
    const LAST_QUAD = (volume_pixels - 1u) / 4u;
    var word = 0u;
    for (var quad = 0u; quad < 8u; quad++) {
        let four = load4_volume(min(8u * t + quad, LAST_QUAD));
        let bits = u32(is_inside(four[0])) | (u32(is_inside(four[1])) << 1u)
            | (u32(is_inside(four[2])) << 2u) | (u32(is_inside(four[3])) << 3u);
        word |= bits << (4u * quad);
    }
    store_output(t, word);
}
