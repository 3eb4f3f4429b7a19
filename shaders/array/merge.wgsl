// One pass of a merge sort: joins each two sorted runs of `params.run` keys within a row.
// An invocation writes up to `params.share` keys of the result. It first finds, by bisection, how many of
// the keys before its share come from the left run, so that no invocation waits for another.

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
        let is_past = IS_BEFORE(raw_keys(opposite - guess), raw_keys(guess));
        high = select(high, guess, is_past);
        low = select(guess + 1u, low, is_past);
    }

    var left = low;
    var right = opposite + 1u - low;
    var heads = array(raw_keys(left), raw_keys(right));
    for (var at = row + start; at < min(row + start + params.share, end); at++) {
        let is_right = (right < end) & ((left >= middle) | IS_BEFORE(heads[1], heads[0]));
        put_raw(at, select(heads[0], heads[1], is_right));
        left += u32(!is_right);
        right += u32(is_right);
        let next = raw_keys(select(left, right, is_right));
        heads = array(select(next, heads[0], is_right), select(heads[1], next, is_right));
    }
}
