// A team of threads finds the least and the greatest finite value among CHUNK elements, or NaN if there is none.
// It is one thread or a whole workgroup, whose threads take the elements in turn and join in a tree.
// Elements come and go as WORDS words each, so one pass can read the results of another.

const SIGN = vec2(0u, 0x80000000u);

var<workgroup> ends: array<vec4<u32>, TEAM>;

// An unsigned number, high word last, that is in the order of the values.
fn rank(bits: vec2<u32>) -> vec2<u32> {
    return select(bits ^ select(vec2(0u), SIGN, IS_SIGNED), ~bits, IS_FLOAT && bits.y >= SIGN.y);
}

fn is_under(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

fn store_rank(i: u32, ranked: vec2<u32>) {
    let bits = select(ranked ^ select(vec2(0u), SIGN, IS_SIGNED), ~ranked, IS_FLOAT && ranked.y < SIGN.y);
    store_output(WORDS * i, bits[2u - WORDS]);
    if WORDS == 2u {
        store_output(2u * i + 1u, bits.y);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const EXPONENT = select(0x7f800000u, 0x7ff00000u, WORDS == 2u);
    let chunk = ((id.y * GROUPS_PER_ROW + id.x) * WORKGROUP + index) / TEAM;
    let lane = index % TEAM;
    var least = vec2(0xffffffffu);
    var most = vec2(0u);
    for (var i = chunk * CHUNK + lane; i < min((chunk + 1u) * CHUNK, words_pixels / WORDS); i += TEAM) {
        let bits = vec2(select(0u, load_words(WORDS * i), WORDS == 2u), load_words(WORDS * i + WORDS - 1u));
        let counts = !IS_FLOAT | ((bits.y & EXPONENT) != EXPONENT);
        let ranked = rank(bits);
        least = select(least, ranked, counts & is_under(ranked, least));
        most = select(most, ranked, counts & is_under(most, ranked));
    }
    // Each place is written once, so one barrier in a round is enough.
    for (var left = TEAM / 2u; left > 0u; left /= 2u) {
        if lane >= left && lane < 2u * left {
            ends[lane] = vec4(least, most);
        }
        workgroupBarrier();
        if lane < left {
            let other = ends[lane + left];
            least = select(least, other.xy, is_under(other.xy, least));
            most = select(most, other.zw, is_under(most, other.zw));
        }
    }
    if lane == 0u && 2u * WORDS * chunk < output_pixels {
        store_rank(2u * chunk, least);
        store_rank(2u * chunk + 1u, most);
    }
}
