// A unit is four elements along the reduced axis. Only the last of a row can be short.

import package::inputs::get4_x;
import package::monoid::{combine, identity};
import package::output::put;

fn unit(index: u32, at: u32) -> $VALUE {
    let v = get4_x(index);
    let left = params.length - 4u * at;
    let first = combine(v[0], select(identity(), v[1], left > 1u));
    return combine(first, combine(select(identity(), v[2], left > 2u), select(identity(), v[3], left > 3u)));
}

fn nothing() -> $VALUE { return identity(); }
fn join(a: $VALUE, b: $VALUE) -> $VALUE { return combine(a, b); }
fn finish(t: u32, total: $VALUE) { put(t, total); }
