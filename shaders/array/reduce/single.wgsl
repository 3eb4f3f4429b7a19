// A unit is one element.

import package::inputs::get_x;
import package::monoid::{combine, identity};
import package::output::put;

fn unit(index: u32, at: u32) -> $VALUE { return get_x(index); }
fn nothing() -> $VALUE { return identity(); }
fn join(a: $VALUE, b: $VALUE) -> $VALUE { return combine(a, b); }
fn finish(t: u32, total: $VALUE) { put(t, total); }
