// Calls `take(values, weight, counts)` for each weight of a window, with the four pixels that lie
// under it for one quad. `counts` is false for a weight of zero, whose pixels may be NaN.
// A row of the window is loaded once for SPAN taps, which make a part.
//
// On a software driver the window's size is that of `weights`; parameters in its place cost a tenth more.
// That driver does not unroll loops, so a small window has all its WRITTEN parts written out, and its holes
// cost nothing. On a GPU the size comes from `params`, so that one kernel serves many windows.

import cineflow::quads::{along, load_line, plane_at};
import package::take;

const SPANS = weights_width / u32(SPAN);

// The `counts` of a part that is written out, as bits.
fn counts_in(part: i32) -> u32 {
    return array($WINDOW_COUNTS)[part];
}

fn load_part(place: vec3<i32>, part: u32) {
    let row = part / SPANS;
    load_line(vec3(
        place.x - QUADS_BEFORE + i32(part % SPANS) * (SPAN / 4),
        place.y + i32(row % weights_height) - i32(weights_height / 2u),
        plane_at(place.z, i32(row / weights_height) - i32(weights_depth / 2u)),
    ));
}

fn walk_any_size(place: vec3<i32>) {
    let corner = place.xy - vec2(params.window_quads_before, params.window_height / 2);
    // The part's number in its row, the row, and how many slices away it is.
    var at = vec3(0, 0, -params.window_slices_before);
    for (var part = 0u; part < params.window_parts; part++) {
        load_line(vec3(corner.x + at.x * (SPAN / 4), corner.y + at.y, plane_at(place.z, at.z)));
        // The loads come before the branches, so that they wait together. All threads branch alike.
        var held: array<f32, SPAN>;
        for /* unrolled */ (var k = 0; k < SPAN; k++) {
            held[k] = load_weights(part * u32(SPAN) + u32(k));
        }
        for /* unrolled */ (var k = 0; k < SPAN; k++) {
            if held[k] != 0.0 {
                take(along(k), held[k], true);
            }
        }
        at.x++;
        at = select(at, vec3(0, at.y + 1, at.z), at.x == params.window_spans);
        at = select(at, vec3(0, 0, at.z + 1), at.y == params.window_height);
    }
}

fn walk_fixed_size(place: vec3<i32>) {
    for /* unrolled */ (var part = 0; part < WRITTEN; part++) {
        load_part(place, u32(part));
        for /* unrolled */ (var k = 0; k < SPAN; k++) {
            if ((counts_in(part) >> u32(k)) & 1u) == 1u {
                take(along(FIRST_TAP + k), load_weights(u32(part * SPAN + k)), true);
            }
        }
    }
    if WRITTEN > 0 {
        return;
    }
    for (var part = 0u; part < SPANS * weights_height * weights_depth; part++) {
        load_part(place, part);
        for /* unrolled */ (var k = 0; k < SPAN; k++) {
            let weight = load_weights(part * u32(SPAN) + u32(k));
            take(along(FIRST_TAP + k), weight, !HAS_HOLES || weight != 0.0);
        }
    }
}

fn walk(place: vec3<i32>) {
    walk_$WINDOW_SIZING(place);
}
