// The median of a large square, a bit at a time: it is the greatest rank that at most
// `params.below` of the pixels lie under.

import cineflow::quads::{Quad, store_quad};
import cineflow::ranks::HALF;
import cineflow::window::walk;

var<private> trial: Quad;
var<private> under: Quad;

fn take(values: Quad, weight: f32, counts: bool) {
    under += select(Quad(), Quad(values < trial), counts);
}

fn strip(place: vec3<i32>) {
    var median = Quad();
    for (var bit = HALF; bit > 0u; bit >>= 1u) {
        trial = median | Quad(bit);
        under = Quad();
        walk(place);
        median = select(median, trial, under <= Quad(params.below));
    }
    store_quad(place, median);
}
