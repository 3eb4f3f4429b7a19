// Calls `take(values, weight, counts)` for each weight of a window, with the four pixels that lie
// under it for one quad. `counts` is false for a weight of zero, whose pixels may be NaN.
// A row of the window is loaded once for SPAN taps, which make a part.
//
// A software driver does not unroll loops, so there a small window has all its WRITTEN parts written
// out, and its holes cost nothing. Any other window is a loop that takes its size from `params`.

import cineflow::quads::{along, load_line, plane_at};
import package::take;

// The `counts` of a part that is written out, as bits.
fn counts_in(part: i32) -> u32 {
    return array($WINDOW_COUNTS)[part];
}

// `weights` has the shape of the window.
fn load_written_part(place: vec3<i32>, part: u32) {
    const SPANS = weights_width / u32(SPAN);
    let row = part / SPANS;
    load_line(vec3(
        place.x - QUADS_BEFORE + i32(part % SPANS) * (SPAN / 4),
        place.y + i32(row % weights_height) - i32(weights_height / 2u),
        plane_at(place.z, i32(row / weights_height) - i32(weights_depth / 2u)),
    ));
}

fn take_part(part: u32) {
    if !SKIPS_HOLES {
        for /* unrolled */ (var k = 0; k < SPAN; k++) {
            let weight = load_weights(part * u32(SPAN) + u32(k));
            take(along(FIRST_TAP + k), weight, !HAS_HOLES || weight != 0.0);
        }
        return;
    }
    // All threads of a GPU take the same branches. The loads come first, so that they wait together.
    var held: array<f32, SPAN>;
    for /* unrolled */ (var k = 0; k < SPAN; k++) {
        held[k] = load_weights(part * u32(SPAN) + u32(k));
    }
    for /* unrolled */ (var k = 0; k < SPAN; k++) {
        if held[k] != 0.0 {
            take(along(FIRST_TAP + k), held[k], true);
        }
    }
}

fn walk(place: vec3<i32>) {
    for /* unrolled */ (var part = 0; part < WRITTEN; part++) {
        load_written_part(place, u32(part));
        for /* unrolled */ (var k = 0; k < SPAN; k++) {
            if ((counts_in(part) >> u32(k)) & 1u) == 1u {
                take(along(FIRST_TAP + k), load_weights(u32(part * SPAN + k)), true);
            }
        }
    }
    if WRITTEN > 0 {
        return;
    }
    let parts = params.window_parts;
    let spans = params.window_spans;
    let height = params.window_height;
    let corner = place.xy - vec2(params.window_quads_before, height / 2);
    // The part's number in its row, the row, and how many slices away it is.
    var at = vec3(0, 0, -params.window_slices_before);
    for (var part = 0u; part < parts; part++) {
        load_line(vec3(corner.x + at.x * (SPAN / 4), corner.y + at.y, plane_at(place.z, at.z)));
        take_part(part);
        at.x++;
        at = select(at, vec3(0, at.y + 1, at.z), at.x == spans);
        at = select(at, vec3(0, 0, at.z + 1), at.y == height);
    }
}
