// A number that holds every value of every element type, with arithmetic that needs no device feature.
// Whole results under 2^64 are exact, but for a quotient over 2^62, which may be off by one. Other results
// keep a trace of lost digits in their lowest bit, so that they round to the right f64 or f32.

// The value is `digits × 2^exponent`. The digits have their low word first and, unless they are 0, their top bit set.
struct Number {
    is_negative: bool,
    digits: vec2<u32>,
    exponent: i32,
}

// Zero, infinity and NaN have these exponents, so that sizes compare by exponent first.
const OF_ZERO = -0x10000;
const OF_INFINITY = 0x10000;
const OF_NAN = 0x20000;
const TOP_BIT = vec2(0u, 0x80000000u);

fn special(is_negative: bool, exponent: i32) -> Number {
    return Number(is_negative, select(TOP_BIT, vec2(0u), exponent == OF_ZERO), exponent);
}

fn is_zero(n: Number) -> bool { return n.exponent == OF_ZERO; }
fn is_finite(n: Number) -> bool { return n.exponent < OF_INFINITY; }
fn is_nan(n: Number) -> bool { return n.exponent == OF_NAN; }

// The greatest `k` for which the number's size is at least 2^k.
fn order(n: Number) -> i32 { return n.exponent + 63; }

fn normalized(is_negative: bool, digits: vec2<u32>, exponent: i32) -> Number {
    let zeros = cf_leading_zeros(digits);
    return Number(is_negative, cf_shift_left(digits, zeros & 63u), select(exponent - i32(zeros), OF_ZERO, zeros == 64u));
}

fn from_whole(v: cf_Wide) -> Number { return normalized(v.negative, v.size, 0); }
fn from_u32(v: u32) -> Number { return from_whole(cf_wide_from_u32(v)); }
fn from_i32(v: i32) -> Number { return from_whole(cf_wide_from_i32(v)); }
fn from_u64(v: vec2<u32>) -> Number { return from_whole(cf_wide_from_u64(v)); }
fn from_i64(v: vec2<u32>) -> Number { return from_whole(cf_wide_from_i64(v)); }
fn from_f32(v: f32) -> Number { return from_f64(cf_f64_from_f32(v)); }

fn from_f64(v: vec2<u32>) -> Number {
    let biased = i32((v.y >> 20u) & 0x7ffu);
    let fraction = vec2(v.x, v.y & 0xfffffu);
    var n = normalized(v.y >= 0x80000000u, fraction | vec2(0u, u32(biased > 0) << 20u), max(biased, 1) - 1075);
    n.exponent = select(n.exponent, select(OF_NAN, OF_INFINITY, all(fraction == vec2(0u))), biased == 0x7ff);
    return n;
}

// The digits divided by 2^by, for `by` of at least 1, rounding half to even.
fn rounded(digits: vec2<u32>, by: i32) -> vec2<u32> {
    return select(cf_shift_right(digits, u32(by)), vec2(1u, 0u), by == 64 && is_under(TOP_BIT, digits));
}

// These round half to even. Integers saturate, and take NaN for 0.
fn to_whole(n: Number) -> cf_Wide {
    var size = select(rounded(n.digits, max(-n.exponent, 1)), n.digits, n.exponent == 0);
    size = select(size, vec2(select(0xffffffffu, 0u, is_nan(n))), n.exponent > 0);
    return cf_Wide(n.is_negative, size);
}

fn to_u32(n: Number) -> u32 { return cf_u32_from_wide(to_whole(n)); }
fn to_i32(n: Number) -> i32 { return cf_i32_from_wide(to_whole(n)); }
fn to_u64(n: Number) -> vec2<u32> { return cf_u64_from_wide(to_whole(n)); }
fn to_i64(n: Number) -> vec2<u32> { return cf_i64_from_wide(to_whole(n)); }

// The digits keep their leading 1 and are added to an exponent that is one too low, where a carry then lands.
fn to_f32(n: Number) -> f32 {
    let biased = order(n) + 127;
    let finite = (u32(max(biased - 1, 0)) << 23u) + rounded(n.digits, max(41 - biased, 40)).x;
    let bits = select(finite, select(0x7f800000u, 0x7fc00000u, is_nan(n)), biased >= 0xff);
    return bitcast<f32>(bits | (u32(n.is_negative) << 31u));
}

fn to_f64(n: Number) -> vec2<u32> {
    let biased = order(n) + 1023;
    let finite = vec2(0u, u32(max(biased - 1, 0)) << 20u) + rounded(n.digits, max(12 - biased, 11));
    let bits = select(finite, vec2(0u, select(0x7ff00000u, 0x7ff80000u, is_nan(n))), biased >= 0x7ff);
    return bits | vec2(0u, u32(n.is_negative) << 31u);
}

// Whether the number lies outside a type whose values stay under 2^bits.
fn exceeds(n: Number, bits: i32, is_signed: bool) -> bool {
    let is_least = order(n) == bits && all(n.digits == TOP_BIT);
    let is_too_low = select(order(n) >= 0, order(n) >= bits && !is_least, is_signed);
    return !is_nan(n) && select(order(n) >= bits, is_too_low, n.is_negative);
}

fn is_under(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

fn is_smaller_in_size(a: Number, b: Number) -> bool {
    return (a.exponent < b.exponent) | ((a.exponent == b.exponent) & is_under(a.digits, b.digits));
}

// NaN lies beyond the infinity of its sign.
fn is_less(a: Number, b: Number) -> bool {
    let among_like = select(is_smaller_in_size(a, b), is_smaller_in_size(b, a), a.is_negative);
    return select(among_like, a.is_negative & !(is_zero(a) & is_zero(b)), a.is_negative != b.is_negative);
}

// As `select`: `b` if the condition holds, and else `a`.
fn either(a: Number, b: Number, condition: bool) -> Number {
    let is_negative = select(a.is_negative, b.is_negative, condition);
    return Number(is_negative, select(a.digits, b.digits, condition), select(a.exponent, b.exponent, condition));
}

fn lesser(a: Number, b: Number) -> Number { return either(a, b, is_less(b, a)); }
fn greater(a: Number, b: Number) -> Number { return either(a, b, is_less(a, b)); }
fn absolute(n: Number) -> Number { return Number(false, n.digits, n.exponent); }

// The number times 2^by.
fn scaled(n: Number, by: i32) -> Number {
    return Number(n.is_negative, n.digits, n.exponent + select(0, by, is_finite(n) & !is_zero(n)));
}

fn plus(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return a + b + vec2(0u, u32(a.x > ~b.x)); }
fn minus(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return a - b - vec2(0u, u32(a.x < b.x)); }

// Divides by 2^by, and sets the lowest bit if any was lost.
fn shortened(v: vec2<u32>, by: u32) -> vec2<u32> {
    let part = by & 31u;
    let near = vec2((v.x >> part) | ((v.y << 1u) << (31u - part)), v.y >> part);
    let kept = select(select(near, vec2(near.y, 0u), by >= 32u), vec2(0u), by >= 64u);
    return kept | vec2(u32(any(cf_shift_left(kept, by & 63u) != v)), 0u);
}

fn add(a: Number, b: Number) -> Number {
    let is_swapped = is_smaller_in_size(a, b);
    let large = either(a, b, is_swapped);
    let small = either(b, a, is_swapped);
    let aligned = shortened(small.digits, u32(large.exponent - small.exponent));
    let is_difference = a.is_negative != b.is_negative;
    let digits = select(plus(large.digits, aligned), minus(large.digits, aligned), is_difference);
    var sum = normalized(large.is_negative & (!is_difference | any(digits != vec2(0u))), digits, large.exponent);
    let carried = Number(large.is_negative, shortened(digits, 1u) | TOP_BIT, large.exponent + 1);
    sum = either(sum, carried, !is_difference & is_under(digits, aligned));
    return either(either(large, special(false, OF_NAN), is_difference & !is_finite(small)), sum, is_finite(large));
}

fn subtract(a: Number, b: Number) -> Number {
    return add(a, Number(!b.is_negative, b.digits, b.exponent));
}

fn times(a: u32, b: u32) -> vec2<u32> {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

fn multiply(a: Number, b: Number) -> Number {
    let is_negative = a.is_negative != b.is_negative;
    let has_zero = is_zero(a) | is_zero(b);
    let low = times(a.digits.x, b.digits.x);
    let middle = plus(times(a.digits.y, b.digits.x), vec2(low.y, 0u));
    let other = plus(times(a.digits.x, b.digits.y), vec2(middle.x, 0u));
    let high = plus(plus(times(a.digits.y, b.digits.y), vec2(middle.y, 0u)), vec2(other.y, 0u));
    // The product has 127 or 128 digits.
    let by = u32(high.y < 0x80000000u);
    let lowest = ((other.x >> 31u) & by) | u32(((other.x << by) | low.x) != 0u);
    let product = Number(is_negative, cf_shift_left(high, by) | vec2(lowest, 0u), a.exponent + b.exponent + 64 - i32(by));
    let unbounded = special(is_negative, select(max(a.exponent, b.exponent), OF_NAN, has_zero));
    return either(unbounded, either(product, special(is_negative, OF_ZERO), has_zero), is_finite(a) & is_finite(b));
}

fn divide(a: Number, b: Number) -> Number {
    let is_negative = a.is_negative != b.is_negative;
    let starts_late = is_under(a.digits, b.digits);
    var rest = cf_shift_left(a.digits, u32(starts_late));
    var has_carry = starts_late;
    var digits = vec2(0u);
    for (var digit = 0; digit < 64; digit++) {
        let fits = has_carry | !is_under(rest, b.digits);
        rest = select(rest, minus(rest, b.digits), fits);
        digits = cf_shift_left(digits, 1u) | vec2(u32(fits), 0u);
        has_carry = rest.y >= 0x80000000u;
        rest = cf_shift_left(rest, 1u);
    }
    digits.x |= u32(has_carry | any(rest != vec2(0u)));
    var quotient = Number(is_negative, digits, a.exponent - b.exponent - 63 - i32(starts_late));
    let is_tiny = is_zero(a) | !is_finite(b);
    let is_huge = is_zero(b) | !is_finite(a);
    quotient = either(quotient, special(is_negative, select(OF_ZERO, OF_INFINITY, is_huge)), is_tiny | is_huge);
    return either(quotient, special(false, OF_NAN), (is_tiny & is_huge) | is_nan(a) | is_nan(b));
}
