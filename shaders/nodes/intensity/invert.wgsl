// The two ends are black and white, in the type that holds the pixels. An integer is clamped to them
// first, or its result could wrap around.

import cineflow::pixels::IS_ALPHA;

fn pixel(value: value_exact) -> value_exact {
    let within = select(value, clamp(value, value_exact(params.end0), value_exact(params.end1)), IS_CLAMPED);
    return select(params.end0 + params.end1 - within, value, IS_ALPHA);
}
