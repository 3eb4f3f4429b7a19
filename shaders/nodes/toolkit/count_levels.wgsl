// A workgroup counts PART pixels of one tile in its own memory, and stores its 256 counts.
// If IS_IN_QUADS, no tile reaches past the edge or splits a quad.

import cineflow::border::tap;

var<workgroup> counts: array<atomic<u32>, 256>;

fn count(level: f32) {
    if level >= 0.0 {
        atomicAdd(&counts[cf_whole(min(floor(level), 255.0))], 1u);
    }
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    const RUN = select(1u, 4u, IS_IN_QUADS);
    let part = id.y * GROUPS_PER_ROW + id.x;
    let tile = part / PARTS;
    let corner = vec3(tile % TILES_X * TILE_WIDTH, tile / TILES_X % TILES_Y * TILE_HEIGHT, tile / (TILES_X * TILES_Y));
    let first = part % PARTS * PART;
    for (var i = first + RUN * lane; i < min(first + PART, TILE_WIDTH * TILE_HEIGHT); i += RUN * 64u) {
        let at = vec3<i32>(corner + vec3(i % TILE_WIDTH, i / TILE_WIDTH, 0u));
        if IS_IN_QUADS {
            let four = load4_image(image_index(at) / 4u);
            for /* unrolled */ (var k = 0; k < 4; k++) {
                count(f32(four[k]));
            }
        } else {
            count(tap(at));
        }
    }
    workgroupBarrier();
    let bin = 4u * lane;
    store4_output(
        part * 64u + lane,
        atomicLoad(&counts[bin]),
        atomicLoad(&counts[bin + 1u]),
        atomicLoad(&counts[bin + 2u]),
        atomicLoad(&counts[bin + 3u]),
    );
}
