// A workgroup counts PART pixels of one tile in its own memory, and adds its counts to that tile's row.
// If IS_IN_QUADS, no tile reaches past the edge or splits a quad.
// A GPU's atomics on one bin take turns, and most of a scan is black. So if COUNTS_RUNS, a thread adds
// all the equal levels that it meets in a row at once.

import cineflow::border::tap;

var<workgroup> counts: array<atomic<u32>, 256>;
var<private> run_bin: i32;
var<private> run_length: u32;

fn end_run() {
    if run_length > 0u {
        atomicAdd(&counts[run_bin], run_length);
    }
    run_length = 0u;
}

fn count(level: f32) {
    if level >= 0.0 {
        let bin = cf_whole(min(floor(level), 255.0));
        if COUNTS_RUNS {
            if bin != run_bin {
                end_run();
            }
            run_bin = bin;
            run_length++;
        } else {
            atomicAdd(&counts[bin], 1u);
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    const STEP = select(1u, 4u, IS_IN_QUADS);
    let part = id.y * GROUPS_PER_ROW + id.x;
    let tile = part / PARTS;
    let corner = vec3(tile % TILES_X * TILE_WIDTH, tile / TILES_X % TILES_Y * TILE_HEIGHT, tile / (TILES_X * TILES_Y));
    let first = part % PARTS * PART;
    for (var i = first + STEP * lane; i < min(first + PART, TILE_WIDTH * TILE_HEIGHT); i += STEP * LANES) {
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
    end_run();
    workgroupBarrier();
    for (var bin = lane; bin < 256u; bin += LANES) {
        let found = atomicLoad(&counts[bin]);
        if found > 0u && tile < output_height {
            atomicAdd(&cf_output[256u * tile + bin], found);
        }
    }
}
