// Integer work that needs nothing wider than 32 bits.

// The high word of a product.
fn multiply_high(a: u32, b: u32) -> u32 {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let middle = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

// a * b + c + d, low word first. It cannot overflow.
fn multiply_add(a: u32, b: u32, c: u32, d: u32) -> vec2<u32> {
    let once = a * b + c;
    let twice = once + d;
    return vec2(twice, multiply_high(a, b) + u32(once < c) + u32(twice < d));
}

// The host works out `multiplier` and `shift` from the divisor.
fn divide_index(index: u32, multiplier: u32, shift: u32) -> u32 {
    return multiply_high(index << 1u, multiplier) >> shift;
}

// Keys whose order as unsigned numbers is that of the values. Every NaN comes last.

fn key_of_f32(v: f32) -> u32 {
    let bits = select(bitcast<u32>(v), 0x7fc00000u, cf_is_nan(v));
    return bits ^ select(0x80000000u, 0xffffffffu, bits >= 0x80000000u);
}

fn f32_of_key(key: u32) -> f32 {
    return bitcast<f32>(key ^ select(0xffffffffu, 0x80000000u, key >= 0x80000000u));
}

fn key_of_f64(w: vec2<u32>) -> vec2<u32> {
    let is_nan = ((w.y & 0x7fffffffu) | u32(w.x != 0u)) > 0x7ff00000u;
    let bits = select(w, vec2(0u, 0x7ff80000u), is_nan);
    return bits ^ select(vec2(0u, 0x80000000u), vec2(0xffffffffu), bits.y >= 0x80000000u);
}

fn f64_of_key(key: vec2<u32>) -> vec2<u32> {
    return key ^ select(vec2(0xffffffffu), vec2(0u, 0x80000000u), key.y >= 0x80000000u);
}

// Whether a key of one, two or three words comes before another. The last word weighs most.

fn is_before_1(a: u32, b: u32) -> bool { return a < b; }
fn is_before_2(a: vec2<u32>, b: vec2<u32>) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn is_before_3(a: vec4<u32>, b: vec4<u32>) -> bool { return select(a.z < b.z, is_before_2(a.xy, b.xy), a.z == b.z); }

// Where position `i` of a padded axis is copied from. The axis has `length` elements, and `shift`
// moves `i` to the right place in a pattern that repeats.

fn wrapped(i: u32, shift: u32, length: u32) -> u32 {
    return (i + shift) % length;
}

fn mirrored(i: u32, shift: u32, length: u32, period: u32) -> u32 {
    // Where the sum would pass a period, it could also pass 32 bits.
    let at = select(i + shift, i - (period - shift), i >= period - shift) % period;
    return select(period - at - u32(period == 2u * length), at, at < length);
}
