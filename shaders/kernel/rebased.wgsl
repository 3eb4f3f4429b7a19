// Subtracts black before the value is rounded, and scales by a power of two into the reach of f32.

import cineflow::number::{Number, scaled, subtract};

fn element(channel: i32, value: Number) -> Number {
    return scaled(subtract(value, number_black()), params.scale);
}
