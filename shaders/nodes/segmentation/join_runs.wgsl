// Joins each run to those that it touches in earlier rows, and over the seams between chunks.
// Threads race, but a parent only ever falls, and stays within its region. So whatever their order,
// each region ends as one tree whose root is its first pixel.

// Shortens the path as it goes.
fn root(start: u32) -> u32 {
    var i = start;
    var parent = atomicLoad(&cf_output[i]);
    while parent != i {
        let above = atomicLoad(&cf_output[parent]);
        if above != parent {
            atomicMin(&cf_output[i], above);
        }
        i = parent;
        parent = above;
    }
    return i;
}

fn join(one: u32, other: u32) {
    var a = one;
    var b = other;
    while a != b {
        let roots = vec2(root(a), root(b));
        let later = max(roots.x, roots.y);
        a = min(roots.x, roots.y);
        // If another thread gave `later` a parent first, that one is still to be joined.
        let parent = atomicMin(&cf_output[later], a);
        b = select(parent, a, parent == later);
    }
}

// The background beyond either end of the image.
fn label(i: u32) -> labels_exact {
    return select(labels_exact(), load_labels(min(i, labels_pixels - 1u)), i < labels_pixels);
}

// Which pixels of the chunk must join the one above left, above and above right, as bits. A join is
// left out where a neighbor's makes it. "Above" is `dy` rows and `dz` slices away.
fn wanted(first: u32, dy: i32, dz: i32, back: u32) -> vec3<u32> {
    var bits = vec3(0u);
    var own = vec3(labels_exact(), label(first - 1u), label(first));
    var above = vec3(labels_exact(), label(first - back - 1u), label(first - back));
    for (var k = 0u; k < min(CHUNK, labels_pixels - first); k++) {
        let i = first + k;
        own = vec3(own.yz, label(i + 1u));
        above = vec3(above.yz, label(i - back + 1u));
        let at = labels_position(i);
        let exists = u32(at.y + dy) < labels_height && at.z + dz >= 0 && own.y != labels_exact();
        let in_row = vec3(at.x > 0, true, at.x + 1 < i32(labels_width));
        let beside = in_row & (own == own.yyy);
        let over = in_row & (above == own.yyy);
        let slanted = IS_DIAGONAL && !over.y;
        let joins = vec3(slanted && over.x && !beside.x, over.y && !(beside.x && over.x), slanted && over.z && !beside.z);
        bits |= vec3<u32>(joins & vec3(exists)) << vec3(k);
    }
    return bits;
}

fn thread(t: u32) {
    const ROWS = select(1, select(2, 4, IS_DIAGONAL), labels_depth > 1u);
    let first = t * CHUNK;
    if first % labels_width > 0u && label(first) != labels_exact() && label(first) == label(first - 1u) {
        join(first, first - 1u);
    }
    for (var row = 0; row < ROWS; row++) {
        // The row above, then those of the slice before: level, above and below.
        let dy = vec4(-1, 0, -1, 1)[row];
        let dz = -min(row, 1);
        let back = u32(-dy - dz * i32(labels_height)) * labels_width;
        var bits = wanted(first, dy, dz, back);
        while any(bits != vec3(0u)) {
            let side = select(select(2u, 1u, bits.y != 0u), 0u, bits.x != 0u);
            let i = first + firstTrailingBit(select(select(bits.z, bits.y, side == 1u), bits.x, side == 0u));
            bits &= bits - vec3<u32>(vec3(0u, 1u, 2u) == vec3(side));
            join(i, i - back + side - 1u);
        }
    }
}
