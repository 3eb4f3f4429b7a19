// The bounds have the image's own type. NaN stays NaN.

import cineflow::pixels::{INFINITE, size_bits};

fn pixel(value: value_exact) -> output_exact {
    let clipped = min(max(value, value_exact(params.min)), value_exact(params.max));
    return select(clipped, value, size_bits(value_float(value)) > INFINITE);
}
