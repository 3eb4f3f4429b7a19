// The weighted mean of the differences from the middle pixel, which then loses no precision.
// `params.scale` makes the Gaussian of a difference a power of two.

import cineflow::falloff::falloff;
import cineflow::quads::{Quad, quad, store_quad};
import cineflow::window::walk;

var<private> middle: Quad;
var<private> sum: Quad;
var<private> total: Quad;

fn take(values: Quad, nearness: f32, counts: bool) {
    let difference = select(Quad(), values - middle, counts);
    let scaled = difference * params.scale;
    let weight = nearness * falloff(scaled * scaled);
    sum = fma(weight, difference, sum);
    total += weight;
}

fn strip(place: vec3<i32>) {
    middle = quad(place);
    walk(place);
    store_quad(place, middle + sum / total);
}
