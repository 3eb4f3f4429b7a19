// Fades the frame before into this one. A NaN or an infinity there is dropped, or it would stay for good.

import cineflow::pixels::{INFINITE, size_bits};

fn pixel(now: now_float, before: before_float) -> output_float {
    return select(now, now + params.weight * (before - now), size_bits(before) < INFINITE);
}
