// Conversions that tell the host when a value does not fit. The guard reads `cf_fault` after the
// kernel, and `src/gpu/fault.rs` lists its numbers.
// Every name starts with `checked_`, which keeps it apart from generated code. A 64-bit integer is
// two words, low word first, so no device needs a feature for these.

var<private> checked_cf_fault: u32;

const checked_INDEX_OUTSIDE = 1u;
const checked_OVERFLOW = 2u;

fn checked_expect(holds: bool, fault: u32) {
    checked_cf_fault = max(checked_cf_fault, select(fault, 0u, holds));
}

// A position on an axis of `length` elements. A negative index counts from the end.
// One that is outside the axis is reported, and clipped so that it is safe to load.
fn checked_index(index: i32, length: i32) -> u32 {
    let position = select(index, index + length, index < 0);
    let clipped = clamp(position, 0, length - 1);
    checked_expect(clipped == position, checked_INDEX_OUTSIDE);
    return u32(clipped);
}

fn checked_fits_i32(wide: vec2<u32>) -> bool {
    return wide.y == bitcast<u32>(bitcast<i32>(wide.x) >> 31u);
}

// These give the nearest i32, so that an index that is too large stays outside every axis.
fn checked_nearest_to_u32(v: u32) -> i32 { return i32(min(v, 0x7fffffffu)); }
fn checked_nearest_to_i32(v: i32) -> i32 { return v; }
fn checked_nearest_to_u64(v: vec2<u32>) -> i32 { return checked_nearest_to_u32(select(0xffffffffu, v.x, v.y == 0u)); }

fn checked_nearest_to_i64(v: vec2<u32>) -> i32 {
    return bitcast<i32>(select(0x7fffffffu + (v.y >> 31u), v.x, checked_fits_i32(v)));
}

fn checked_total_u32(wide: vec2<u32>) -> u32 {
    checked_expect(wide.y == 0u, checked_OVERFLOW);
    return wide.x;
}

fn checked_total_i32(wide: vec2<u32>) -> i32 {
    checked_expect(checked_fits_i32(wide), checked_OVERFLOW);
    return bitcast<i32>(wide.x);
}
