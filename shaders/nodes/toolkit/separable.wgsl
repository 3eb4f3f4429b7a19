// Both axes of a symmetric filter in one pass, for a software driver. A thread walks down its strip
// and keeps the last rows, already filtered along x, in registers. `weights` has those of x and then
// of y, from the middle outward.

import cineflow::quads::{HEIGHT, Quad, along, load_line, store_quad};

const QUADS_BEFORE = (RADIUS + 3) / 4;
const MIDDLE = 4 * QUADS_BEFORE;

fn strip(place: vec3<i32>) {
    var across: array<f32, RADIUS + 1>;
    var down: array<f32, RADIUS + 1>;
    for /* unrolled */ (var k = 0; k <= RADIUS; k++) {
        across[k] = load_weights(u32(k));
        down[k] = load_weights(u32(RADIUS + 1 + k));
    }
    // Newest first, so row `y` is at RADIUS.
    var rows: array<Quad, 2 * RADIUS + 1>;
    for (var y = place.y - 2 * RADIUS; y < min(place.y + ROWS, HEIGHT); y++) {
        for /* unrolled */ (var k = 0; k < 2 * RADIUS; k++) {
            rows[2 * RADIUS - k] = rows[2 * RADIUS - k - 1];
        }
        load_line(vec3(place.x - QUADS_BEFORE, y + RADIUS, place.z));
        rows[0] = across[0] * along(MIDDLE);
        for /* unrolled */ (var k = 1; k <= RADIUS; k++) {
            rows[0] = fma(Quad(across[k]), along(MIDDLE - k) + along(MIDDLE + k), rows[0]);
        }
        if y >= place.y {
            var sum = down[0] * rows[RADIUS];
            for /* unrolled */ (var k = 1; k <= RADIUS; k++) {
                sum = fma(Quad(down[k]), rows[RADIUS - k] + rows[RADIUS + k], sum);
            }
            store_quad(vec3(place.x, y, place.z), sum);
        }
    }
}
