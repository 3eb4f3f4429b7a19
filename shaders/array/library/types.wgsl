// `value_TYPE` turns an element's words into the type that arithmetic uses. `words_TYPE` turns a
// result back, wrapping or rounding it as storing it would, so fusing never changes a value.

fn value_bool(w: u32) -> bool { return w != 0u; }
fn value_u8(w: u32) -> u32 { return w; }
fn value_u16(w: u32) -> u32 { return w; }
fn value_u32(w: u32) -> u32 { return w; }
fn value_i8(w: i32) -> i32 { return w; }
fn value_i16(w: i32) -> i32 { return w; }
fn value_i32(w: i32) -> i32 { return w; }
fn value_u64(w: vec2<u32>) -> u64 { return u64(w.x) | (u64(w.y) << 32u); }
fn value_i64(w: vec2<u32>) -> i64 { return bitcast<i64>(value_u64(w)); }
fn value_f16(w: f32) -> f32 { return w; }
fn value_f32(w: f32) -> f32 { return w; }
fn value_f64(w: vec2<u32>) -> f64 { return bitcast<f64>(value_u64(w)); }
fn value_complex64(w: vec2<f32>) -> vec2<f32> { return w; }
fn value_complex128(w: vec4<u32>) -> vec2<f64> { return vec2(value_f64(w.xy), value_f64(w.zw)); }

fn words_bool(v: bool) -> u32 { return u32(v); }
fn words_u8(v: u32) -> u32 { return v & 0xffu; }
fn words_u16(v: u32) -> u32 { return v & 0xffffu; }
fn words_u32(v: u32) -> u32 { return v; }
fn words_i8(v: i32) -> i32 { return (v << 24u) >> 24u; }
fn words_i16(v: i32) -> i32 { return (v << 16u) >> 16u; }
fn words_i32(v: i32) -> i32 { return v; }
fn words_u64(v: u64) -> vec2<u32> { return vec2(u32(v), u32(v >> 32u)); }
fn words_i64(v: i64) -> vec2<u32> { return words_u64(bitcast<u64>(v)); }
fn words_f16(v: f32) -> f32 { return opaque_f32(cf_round_to_f16(v)); }
fn words_f32(v: f32) -> f32 { return opaque_f32(v); }
fn words_f64(v: f64) -> vec2<u32> { return words_u64(bitcast<u64>(opaque_f64(v))); }
fn words_complex64(v: vec2<f32>) -> vec2<f32> { return vec2(opaque_f32(v.x), opaque_f32(v.y)); }
fn words_complex128(v: vec2<f64>) -> vec4<u32> { return vec4(words_f64(v.x), words_f64(v.y)); }

fn lowest_u32() -> u32 { return 0u; }
fn lowest_i32() -> i32 { return -0x7fffffff - 1; }
fn lowest_u64() -> u64 { return 0lu; }
fn lowest_i64() -> i64 { return -0x7fffffffffffffffli - 1li; }
fn highest_u32() -> u32 { return 0xffffffffu; }
fn highest_i32() -> i32 { return 0x7fffffff; }
fn highest_u64() -> u64 { return 0xfffffffffffffffflu; }
fn highest_i64() -> i64 { return 0x7fffffffffffffffli; }

const width_u32 = 32u;
const width_i32 = 32u;
const width_u64 = 64u;
const width_i64 = 64u;
