// The first pass toward the bricks: the greatest density in each tile of BRICK + 1 by BRICK + 1 voxels of a slice.
// One invocation makes one tile. It loads whole quads, so a few voxels beside the tile may count too. That can
// only keep a brick from being skipped.

import package::voxels::density;

fn thread(tile: u32) {
    let corner = output_position(tile) * vec3(BRICK, BRICK, 1);
    var peak = -3e38;
    for /* unrolled */ (var row = 0; row <= BRICK; row++) {
        let first = volume_index(corner + vec3(0, row, 0)) / 4u;
        for /* unrolled */ (var quad = 0; quad < QUADS; quad++) {
            let voxels = load4_volume(min(first + u32(quad), (volume_pixels - 1u) / 4u));
            for /* unrolled */ (var voxel = 0; voxel < 4; voxel++) {
                // The comparison leaves out NaN.
                let here = density(voxels[voxel]);
                peak = select(peak, here, here > peak);
            }
        }
    }
    store_output(tile, peak);
}
