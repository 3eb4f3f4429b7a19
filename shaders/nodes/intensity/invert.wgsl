// `params.sum` is black plus white, in the type that holds the pixels.

import cineflow::pixels::IS_ALPHA;

fn pixel(value: value_exact) -> value_exact {
    return select(params.sum - value, value, IS_ALPHA);
}
