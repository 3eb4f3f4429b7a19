// Adds the products with taps `params.first` to `params.last` to a correlation.
// An invocation makes four neighboring results and takes four taps at a time, so it loads each
// sample once for sixteen products. Past either end there are no products at all, rather than
// zeros, so an infinite tap does not spread.

import package::inputs::{get_signal, get4_taps};
import package::output::put4;

fn product(sample: $VALUE, at: u32, tap: $VALUE, number: u32) -> $VALUE {
    return select($VALUE(), multiply_$FAMILY(sample, tap), (at < params.samples) & (number < params.last));
}

fn sample(at: u32) -> $VALUE {
    return get_signal(min(at, params.samples - 1u));
}

// The sum of the products of four samples from `at` on with four taps from `number` on.
fn dot4(a: $VALUE, b: $VALUE, c: $VALUE, d: $VALUE, at: u32, taps: array<$VALUE, 4>, number: u32) -> $VALUE {
    let first = product(a, at, taps[0], number) + product(b, at + 1u, taps[1], number + 1u);
    return first + (product(c, at + 2u, taps[2], number + 2u) + product(d, at + 3u, taps[3], number + 3u));
}

fn thread(t: u32) {
    // Before the signal's start this wraps around, and so is out of range too.
    var at = 4u * t + params.first - params.lead;
    var kept = array(sample(at), sample(at + 1u), sample(at + 2u));
    var sums = array<$VALUE, 4>();
    for (var number = params.first; number < params.last; number += 4u) {
        let taps = get4_taps(number >> 2u);
        let more = array(sample(at + 3u), sample(at + 4u), sample(at + 5u), sample(at + 6u));
        sums[0] += dot4(kept[0], kept[1], kept[2], more[0], at, taps, number);
        sums[1] += dot4(kept[1], kept[2], more[0], more[1], at + 1u, taps, number);
        sums[2] += dot4(kept[2], more[0], more[1], more[2], at + 2u, taps, number);
        sums[3] += dot4(more[0], more[1], more[2], more[3], at + 3u, taps, number);
        kept = array(more[1], more[2], more[3]);
        at += 4u;
    }
    put4(t, sums);
}
