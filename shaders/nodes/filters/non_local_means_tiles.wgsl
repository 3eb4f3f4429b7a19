// Non-local means for many threads. A workgroup filters a tile of four rows, and a thread one column of it.
// For each shift, a thread sums the squared differences down its column of the patches, and takes its
// neighbors' sums from workgroup memory. Shifts run down the window, so each needs one new pixel.
// The PATCH threads at either end only supply sums. The others fill QUADS quads of each row.
// The host ensures one channel and a width that is a multiple of 4. Edge pixels repeat.

import cineflow::falloff::falloff;

const TALL = 4 + 2 * PATCH;

// Shifts take turns with the two halves, so that each needs only one barrier.
var<workgroup> columns: array<array<vec4f, LANES>, 2>;
var<workgroup> results: array<array<f32, LANES>, 4>;

var<private> own: array<f32, TALL>;
var<private> other: array<f32, TALL>;

// Moves `other` down by a row, whose pixel is `at`.
fn slide(at: vec3<i32>) {
    for /* unrolled */ (var y = 0; y < 3 + 2 * PATCH; y++) {
        other[y] = other[y + 1];
    }
    other[TALL - 1] = sample_image(at);
}

// For each of the four rows, the squared differences in this thread's column of a patch.
fn column_sums() -> vec4f {
    var in_all = 0.0;
    var sums = vec4f();
    for /* unrolled */ (var y = 0; y < 4 + 2 * PATCH; y++) {
        let difference = (own[y] - other[y]) * params.scale;
        if y >= 3 && y <= 2 * PATCH {
            in_all = fma(difference, difference, in_all);
        } else {
            for /* unrolled */ (var row = 0; row < 4; row++) {
                if row <= y && y <= row + 2 * PATCH {
                    sums[row] = fma(difference, difference, sums[row]);
                }
            }
        }
    }
    return sums + in_all;
}

// Stores the tile whose first pixel is `corner`. Whole words need each thread to take a quad of one row.
fn store_tile(corner: vec3<i32>, lane: i32, column: vec4f) {
    for /* unrolled */ (var y = 0; y < 4; y++) {
        results[y][lane] = column[y];
    }
    workgroupBarrier();
    let offset = vec3(lane % QUADS * 4, lane / QUADS, 0);
    let at = corner + offset;
    if offset.y < 4 && all(vec3<u32>(at) < vec3(output_width, output_height, output_depth)) {
        var quad: array<output_exact, 4>;
        for /* unrolled */ (var x = 0; x < 4; x++) {
            quad[x] = output_from_float(results[offset.y][PATCH + offset.x + x]);
        }
        store4_output(output_index(at) / 4u, quad[0], quad[1], quad[2], quad[3]);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const SIZE = vec2(4u * u32(QUADS), 4u);
    const TILES = (vec2(image_width, image_height) + SIZE - 1u) / SIZE;
    let tile = group.y * params.tiles_per_row + group.x;
    let corner = vec3<i32>(vec3(vec2(tile, tile / TILES.x) % TILES * SIZE, tile / TILES.x / TILES.y));
    let lane = i32(index);
    let top = corner + vec3(lane - PATCH, -PATCH, 0);
    for /* unrolled */ (var y = 0; y < 4 + 2 * PATCH; y++) {
        own[y] = sample_image(top + vec3(0, y, 0));
    }
    let middle = clamp(lane, PATCH, LANES - 1 - PATCH);
    var sums = vec4f();
    var totals = vec4f();
    var side = 0;
    for (var dx = -params.search; dx <= params.search; dx++) {
        for /* unrolled */ (var y = 0; y < 3 + 2 * PATCH; y++) {
            slide(top + vec3(dx, y - params.search, 0));
        }
        for (var dy = -params.search; dy <= params.search; dy++) {
            slide(top + vec3(dx, dy + TALL - 1, 0));
            var distances = column_sums();
            if PATCH > 0 {
                columns[side][lane] = distances;
                workgroupBarrier();
                for /* unrolled */ (var x = 1; x <= PATCH; x++) {
                    distances += columns[side][middle - x] + columns[side][middle + x];
                }
                side = 1 - side;
            }
            let weights = falloff(distances);
            sums = fma(weights, vec4(other[PATCH], other[PATCH + 1], other[PATCH + 2], other[PATCH + 3]), sums);
            totals += weights;
        }
    }
    store_tile(corner, lane, sums / totals);
}
