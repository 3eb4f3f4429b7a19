// Splits an ensemble's FRAMES into groups of GROUP. The last group overlaps the one before it, so
// that it loads no frame past the end, and leaves the frames of both to that one.

fn first_frame(group: u32) -> u32 {
    return min(group * u32(GROUP), u32(FRAMES - GROUP));
}

fn is_own_frame(group: u32, frame: u32) -> bool {
    return first_frame(group) + frame >= group * u32(GROUP);
}
