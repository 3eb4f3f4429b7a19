// Both axes of a symmetric filter in one pass, for a software driver. A thread walks down its strip
// and keeps the last rows, already filtered along x, in registers. `weights` has those of x and then
// of y, from the middle outward.

import cineflow::quads::{COLUMNS, HEIGHT, Quad, along, load_line, store_quad};

const QUADS_BEFORE = (RADIUS + 3) / 4;

fn strip(place: vec3<i32>) {
    var across: array<f32, RADIUS + 1>;
    var down: array<f32, RADIUS + 1>;
    for /* unrolled */ (var k = 0; k <= RADIUS; k++) {
        across[k] = load_weights(u32(k));
        down[k] = load_weights(u32(RADIUS + 1 + k));
    }
    // For each column of quads, newest first, so row `y` is at RADIUS.
    var rows: array<array<Quad, 2 * RADIUS + 1>, STRIP_QUADS>;
    for (var y = place.y - 2 * RADIUS; y < min(place.y + ROWS, HEIGHT); y++) {
        load_line(vec3(place.x - QUADS_BEFORE, y + RADIUS, place.z));
        for /* unrolled */ (var q = 0; q < STRIP_QUADS; q++) {
            for /* unrolled */ (var k = 0; k < 2 * RADIUS; k++) {
                rows[q][2 * RADIUS - k] = rows[q][2 * RADIUS - k - 1];
            }
            let middle = 4 * (QUADS_BEFORE + q);
            rows[q][0] = across[0] * along(middle);
            for /* unrolled */ (var k = 1; k <= RADIUS; k++) {
                rows[q][0] = fma(Quad(across[k]), along(middle - k) + along(middle + k), rows[q][0]);
            }
        }
        if y >= place.y {
            for /* unrolled */ (var q = 0; q < STRIP_QUADS; q++) {
                var sum = down[0] * rows[q][RADIUS];
                for /* unrolled */ (var k = 1; k <= RADIUS; k++) {
                    sum = fma(Quad(down[k]), rows[q][RADIUS - k] + rows[q][RADIUS + k], sum);
                }
                if COLUMNS % STRIP_QUADS == 0 || place.x + q < COLUMNS {
                    store_quad(vec3(place.x + q, y, place.z), sum);
                }
            }
        }
    }
}
