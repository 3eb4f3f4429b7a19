// The greatest value of a few frames of a 64-bit type.

import cineflow::number::{Number, greater};

fn element(channel: i32, $FRAMES) -> Number {
    return $VALUE;
}
