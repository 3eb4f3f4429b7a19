// The first pixel of a pixel's region, or NONE for the background.

const NONE = ~0u;

fn root(start: u32) -> u32 {
    var i = start;
    var parent = load_parents(i);
    while parent != i && parent != NONE {
        i = parent;
        parent = load_parents(i);
    }
    return parent;
}
