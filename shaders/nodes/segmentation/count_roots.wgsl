// Counts the roots of one chunk, which are marked as bits.

fn pixel(roots: u32) -> i32 {
    return i32(countOneBits(roots));
}
