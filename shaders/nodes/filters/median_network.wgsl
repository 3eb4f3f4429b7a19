// A thread walks down its strip and keeps the pixels under a quad's four squares in registers.
// The node generates the module `network`, whose `medians` is a fixed network of comparisons.

import cineflow::quads::{line, load_line, store_quad};
import cineflow::ranks::Value;
import package::network::medians;

const SIZE = 2 * RADIUS + 1;
const QUADS_BEFORE = (RADIUS + 3) / 4;

var<private> tile: array<Value, SIZE * (SIZE + 3)>;

fn advance(place: vec3<i32>) {
    for /* unrolled */ (var i = 0; i < 4 * RADIUS * RADIUS + 8 * RADIUS; i++) {
        tile[i] = tile[i + SIZE + 3];
    }
    load_line(place - vec3(QUADS_BEFORE, 0, 0));
    for /* unrolled */ (var x = 0; x < 2 * RADIUS + 4; x++) {
        tile[(SIZE - 1) * (SIZE + 3) + x] = line[4 * QUADS_BEFORE - RADIUS + x];
    }
}

fn strip(place: vec3<i32>) {
    if ROWS == 1 {
        // Without a loop, no value moves between registers, and all loads wait together.
        for /* unrolled */ (var y = -RADIUS; y <= RADIUS; y++) {
            advance(place + vec3(0, y, 0));
        }
        store_quad(place, medians());
        return;
    }
    for (var y = -RADIUS; y < RADIUS; y++) {
        advance(place + vec3(0, y, 0));
    }
    for (var y = 0; y < ROWS; y++) {
        advance(place + vec3(0, y + RADIUS, 0));
        store_quad(place + vec3(0, y, 0), medians());
    }
}
