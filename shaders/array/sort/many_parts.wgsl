// A row has so many parts that the host has turned their counts into running totals.

import package::digits::{DIGITS, Part};
import package::inputs::get_counts;

// How many keys have `digit` in the parts before this one, and in the whole row.
fn counted(part: Part, digit: u32) -> vec2<u32> {
    let of_first_part = part.row * params.parts * DIGITS + digit;
    let so_far = get_counts(of_first_part + (max(part.number, 1u) - 1u) * DIGITS);
    return vec2(select(0u, so_far, part.number > 0u), get_counts(of_first_part + (params.parts - 1u) * DIGITS));
}
