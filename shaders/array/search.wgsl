// One invocation finds, by bisection, how many of the sorted keys come before one wanted key.
// With `params.is_right`, equal ones count too.

import package::inputs::{get_sorted, get_wanted};
import package::output::put;

fn thread(t: u32) {
    let wanted = get_wanted(t);
    var low = 0u;
    var high = params.length;
    while low < high {
        let guess = (low + high) >> 1u;
        let key = get_sorted(guess);
        let counts = select($IS_BEFORE(key, wanted), !$IS_BEFORE(wanted, key), params.is_right != 0u);
        low = select(low, guess + 1u, counts);
        high = select(guess, high, counts);
    }
    put(t, low);
}
