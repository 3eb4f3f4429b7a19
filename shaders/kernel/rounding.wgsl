// One thread reports a fault if f32 cannot stand in for a frame with the extremes in `ends`.
// `src/gpu/fault.rs` lists the numbers. The output means nothing.

import cineflow::number::{Number, absolute, from_$TYPE, from_f32, greater, is_finite, is_less, is_zero, order, subtract, to_f32};

var<private> cf_fault: u32;

const TOO_FINE = 3u;
const TOO_MANY_DIGITS = 4u;
const TOO_FAR = 5u;

// Values that differ only so many binary digits below their first get fewer than 256 steps of f32.
const UNRESOLVED = 16;
// So far below, they differ only by the rounding of f64.
const NOISE = 45;

fn is_single(n: Number) -> bool {
    return is_zero(subtract(n, from_f32(to_f32(n))));
}

fn fault(least: Number, most: Number) -> u32 {
    let largest = greater(absolute(least), absolute(most));
    if !is_finite(largest) || is_zero(largest) {
        return 0u;
    }
    if order(largest) >= 128 || order(largest) < -118 {
        return TOO_FAR;
    }
    let is_large = is_less(from_f32(0x1p24f), largest);
    let spread = subtract(most, least);
    let are_single = is_single(least) && is_single(most);
    if is_zero(spread) {
        return select(0u, select(TOO_MANY_DIGITS, TOO_FINE, IS_FLOAT), is_large && KEEPS_TYPE && !are_single);
    }
    if !IS_FLOAT && KEEPS_TYPE && is_large {
        return TOO_MANY_DIGITS;
    }
    // A flat frame that has been filtered, in either precision, is flat but for rounding.
    let depth = order(largest) - order(spread);
    let is_noise = order(spread) < -1 && (are_single || depth >= NOISE);
    return select(0u, TOO_FINE, depth >= UNRESOLVED && select(is_large, !is_noise, IS_FLOAT));
}

fn thread(t: u32) {
    let found = fault(from_$TYPE(load_ends(0u)$ELEMENT), from_$TYPE(load_ends(1u)$ELEMENT));
    // The earliest node takes precedence, as those after it may only have been given its rounded values.
    cf_fault = select(found | ((31u - min(NODE, 31u)) << 3u), 0u, found == 0u);
    store_output(0u, found);
}
