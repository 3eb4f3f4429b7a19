// One thread makes QUADS quads of the picture. It finds the places of all its pixels before it loads a sample, so
// that a CPU works on several at once, and it loads none if they all lie outside the scan.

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

fn thread(t: u32) {
    let first = t * u32(4 * QUADS);
    var places: array<Places, QUADS>;
    var values: array<output_float, 4 * QUADS>;
    var is_any_inside = vec4(false);
    for /* unrolled */ (var q = 0; q < QUADS; q++) {
        places[q] = places_of_quad(first, 4 * q);
        is_any_inside |= places[q].is_inside;
    }
    if any(is_any_inside) {
        for /* unrolled */ (var k = 0; k < 4 * QUADS; k++) {
            let slice = min(position(first, k).z, i32(beams_depth) - 1);
            values[k] = interpolated(vec2(places[k / 4].column[k % 4], places[k / 4].row[k % 4]), slice);
        }
    }
    var pixels: array<output_exact, 4>;
    for /* unrolled */ (var q = 0; q < QUADS; q++) {
        for /* unrolled */ (var k = 0; k < 4; k++) {
            pixels[k] = output_from_float(select(output_float(params.outside), values[4 * q + k], places[q].is_inside[k]));
        }
        store4_output(t * u32(QUADS) + u32(q), pixels[0], pixels[1], pixels[2], pixels[3]);
    }
}
