// The difference of wide values is taken before they are rounded.

import cineflow::number::{Number, absolute, either, subtract};

fn element(channel: i32, now: Number, earlier: Number) -> Number {
    let change = subtract(now, earlier);
    return either(absolute(change), change, IS_SIGNED);
}
