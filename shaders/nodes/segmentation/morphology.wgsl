// The least or greatest pixel under the window. A label erodes to 0, not to a lesser label.

import cineflow::quads::{Quad, store_quad};
import cineflow::ranks::to_value;
import cineflow::window::walk;

var<private> least: Quad;
var<private> greatest: Quad;

fn take(values: Quad, weight: f32, counts: bool) {
    least = min(least, select(least, values, counts));
    greatest = max(greatest, select(greatest, values, counts));
}

fn strip(place: vec3<i32>) {
    least = ~Quad();
    walk(place);
    if TAKES_LEAST && IS_LABELS {
        least = select(Quad(to_value(image_exact())), least, least == greatest);
    }
    store_quad(place, select(greatest, least, TAKES_LEAST));
}
