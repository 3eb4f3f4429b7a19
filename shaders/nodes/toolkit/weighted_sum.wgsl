// The sum of a window's pixels, each times its weight.

import cineflow::quads::{Quad, store_quad};
import cineflow::window::walk;

var<private> sum: Quad;

fn take(values: Quad, weight: f32, counts: bool) {
    sum = fma(select(Quad(), values, counts), Quad(weight), sum);
}

fn strip(place: vec3<i32>) {
    walk(place);
    store_quad(place, sum);
}
