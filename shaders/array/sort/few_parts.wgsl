// A row has so few parts that each workgroup adds up their counts itself, which saves a pass.

import package::digits::{DIGITS, Part};
import package::inputs::get_counts;

// How many keys have `digit` in the parts before this one, and in the whole row.
fn counted(part: Part, digit: u32) -> vec2<u32> {
    var sums = vec2(0u);
    for (var first = 0u; first < params.parts; first += 8u) {
        for /* unrolled */ (var k = 0; k < 8; k++) {
            let other = first + u32(k);
            let count = get_counts((part.row * params.parts + min(other, params.parts - 1u)) * DIGITS + digit);
            sums += select(vec2(0u), vec2(count), vec2(other) < vec2(part.number, params.parts));
        }
    }
    return sums;
}
