// Subtracts a wide value from the sum of black and white. A fourth channel is alpha.

import cineflow::number::{Number, either, subtract};

fn element(channel: i32, value: Number) -> Number {
    return either(subtract(number_sum(), value), value, channel == 3);
}
