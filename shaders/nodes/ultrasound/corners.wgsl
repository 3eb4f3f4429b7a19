// Puts each sample of one channel with those to its right and below, so that a software driver interpolates
// bytes with one load. One thread makes QUADS quads. The last column and row get values that are never read.

// The lower line starts at a whole quad, so many samples early.
const EARLY = i32(beams_width % 4u);

var<private> lines: array<beams_exact, 8 * (QUADS + 1)>;

fn corners(k: i32) -> output_exact {
    let below = 4 * (QUADS + 1) + EARLY + k;
    return vec4(lines[k], lines[k + 1], lines[below], lines[below + 1]);
}

fn thread(t: u32) {
    let first = t * u32(QUADS);
    for /* unrolled */ (var line = 0; line < 2; line++) {
        for /* unrolled */ (var q = 0; q < QUADS + 1; q++) {
            let quad = load4_beams(min(first + u32(q) + u32(line) * (beams_width / 4u), (beams_pixels - 1u) / 4u));
            for /* unrolled */ (var k = 0; k < 4; k++) {
                lines[4 * (line * (QUADS + 1) + q) + k] = quad[k];
            }
        }
    }
    for /* unrolled */ (var q = 0; q < QUADS; q++) {
        store4_output(first + u32(q), corners(4 * q), corners(4 * q + 1), corners(4 * q + 2), corners(4 * q + 3));
    }
}
