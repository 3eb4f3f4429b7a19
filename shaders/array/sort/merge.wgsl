// One pass of a merge sort: joins each two sorted runs of `params.run` keys within a row.
// An invocation writes up to `params.share` keys of the result. It first finds, by bisection, how many of
// the keys before its share come from the left run, so that no invocation waits for another.
// The host picks $STORE: four keys at a time if rows allow it, which is a third faster.

import package::inputs::get_keys;
import package::output::{put, put4};

struct Runs {
    left: u32,
    right: u32,
    left_end: u32,
    right_end: u32,
    left_key: $VALUE,
    right_key: $VALUE,
}

fn least(runs: ptr<function, Runs>) -> $VALUE {
    let old = *runs;
    let is_right = (old.right < old.right_end) & ((old.left >= old.left_end) | $IS_BEFORE(old.right_key, old.left_key));
    runs.left += u32(!is_right);
    runs.right += u32(is_right);
    let next = get_keys(select(runs.left, runs.right, is_right));
    runs.left_key = select(next, old.left_key, is_right);
    runs.right_key = select(old.right_key, next, is_right);
    return select(old.left_key, old.right_key, is_right);
}

fn thread(t: u32) {
    let row = t / params.shares * params.length;
    let start = t % params.shares * params.share;
    let pair = start & ~(2u * params.run - 1u);
    let middle = row + min(pair + params.run, params.length);
    let end = row + min(pair + 2u * params.run, params.length);
    let skipped = start - pair;

    var low = row + pair + skipped - min(skipped, end - middle);
    var high = min(row + start, middle);
    let opposite = middle + row + start - 1u;
    while low < high {
        let guess = (low + high) >> 1u;
        let is_past = $IS_BEFORE(get_keys(opposite - guess), get_keys(guess));
        high = select(high, guess, is_past);
        low = select(guess + 1u, low, is_past);
    }

    let right = opposite + 1u - low;
    var runs = Runs(low, right, middle, end, get_keys(low), get_keys(right));
    for (var at = row + start; at < min(row + start + params.share, end); at += $STEP) {
        $STORE;
    }
}
