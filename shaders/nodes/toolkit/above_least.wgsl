// Subtracts the frame's least value, and scales by the power of two that brings the greatest to between 1 and 2.

import cineflow::number::{Number, is_finite, is_zero, order, scaled, subtract};

fn element(channel: i32, value: Number) -> Number {
    let spread = subtract(number_ends(1u), number_ends(0u));
    return scaled(subtract(value, number_ends(0u)), select(0, -order(spread), is_finite(spread) & !is_zero(spread)));
}
