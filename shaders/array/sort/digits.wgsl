// What both kernels of a radix sort know. A digit is one byte of a key. A workgroup takes one part of a row,
// which is `params.span` keys, a tile at a time. It has an invocation for each value of a digit.

import package::inputs::get_keys;

const DIGITS = 256u;
const TILE = $EACH * DIGITS;

struct Part {
    row: u32,
    // Its number within the row.
    number: u32,
    // The indices of its first key, and of the one after its last.
    first: u32,
    end: u32,
}

fn part_of(workgroup: vec3<u32>) -> Part {
    let part = workgroup.y * params.groups_per_row + workgroup.x;
    let row = part / params.parts;
    let number = part % params.parts;
    let start = row * params.length;
    return Part(row, number, start + number * params.span, start + min((number + 1u) * params.span, params.length));
}

fn digit_at(index: u32) -> u32 {
    let key = get_keys(index);
    return (($WORD >> params.shift) & (DIGITS - 1u)) ^ params.sign;
}
