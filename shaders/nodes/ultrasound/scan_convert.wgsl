// One thread makes a run of QUADS quads of the picture. It loads no samples for a quad outside the scan.

import package::blend::blended;
import package::places::{LAST, Places, places_at};

// Quads that start a row together share the arithmetic of that row.
const SHARES_ROW = output_width % u32(4 * QUADS) == 0u;

fn position(first: u32, offset: i32) -> vec3<i32> {
    if SHARES_ROW {
        return output_position(first) + vec3(offset, 0, 0);
    }
    return output_position(first + u32(offset));
}

fn places_of_quad(first: u32, offset: i32) -> Places {
    let a = position(first, offset);
    let b = position(first, offset + 1);
    let c = position(first, offset + 2);
    let d = position(first, offset + 3);
    return places_at(vec4<f32>(vec4(a.x, b.x, c.x, d.x)), vec4<f32>(vec4(a.y, b.y, c.y, d.y)));
}

fn interpolated(place: vec2<f32>, slice: i32) -> output_float {
    let whole = min(floor(place), LAST - 1.0);
    // A software driver converts floats one lane at a time, so the integers are read from the bits of a sum.
    let first = bitcast<vec2<u32>>(whole + 0x1p23f) & vec2(0x7fffffu);
    return blended((u32(slice) * beams_height + first.y) * beams_width + first.x, place - whole);
}

// A software driver skips a quad only if all its lanes do, so they take the same columns of BAND_ROWS rows.
// It also gives each core a block of threads. A sector widens downward, so bands from the top and from
// the bottom take turns.
fn run_of(t: u32) -> u32 {
    if BAND_ROWS == 1u {
        return t;
    }
    let size = BAND_ROWS * RUNS_PER_ROW;
    let turn = t / size;
    let band = select(turn / 2u, THREADS / size - 1u - turn / 2u, turn % 2u == 1u);
    return band * size + t % BAND_ROWS * RUNS_PER_ROW + t % size / BAND_ROWS;
}

fn thread(t: u32) {
    let run = run_of(t);
    let first = run * u32(4 * QUADS);
    let outside = output_float(params.outside);
    for /* unrolled */ (var q = 0; q < QUADS; q++) {
        let places = places_of_quad(first, 4 * q);
        var pixels: array<output_exact, 4>;
        for /* unrolled */ (var k = 0; k < 4; k++) {
            pixels[k] = output_from_float(outside);
        }
        if any(places.is_inside) {
            for /* unrolled */ (var k = 0; k < 4; k++) {
                let slice = min(position(first, 4 * q + k).z, i32(beams_depth) - 1);
                let value = interpolated(vec2(places.column[k], places.row[k]), slice);
                pixels[k] = output_from_float(select(outside, value, places.is_inside[k]));
            }
        }
        store4_output(run * u32(QUADS) + u32(q), pixels[0], pixels[1], pixels[2], pixels[3]);
    }
}
