// A unit is four elements across the reduced axis, each with a total of its own.

import package::inputs::get4_x;
import package::monoid::{combine, identity};
import package::output::put4;

fn unit(index: u32, at: u32) -> array<$VALUE, 4> { return get4_x(index); }
fn nothing() -> array<$VALUE, 4> { return array(identity(), identity(), identity(), identity()); }
fn finish(t: u32, totals: array<$VALUE, 4>) { put4(t, totals); }

fn join(a: array<$VALUE, 4>, b: array<$VALUE, 4>) -> array<$VALUE, 4> {
    return array(combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2]), combine(a[3], b[3]));
}
