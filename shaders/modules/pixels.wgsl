// Helpers for pixels of any number of channels. `kernels::with_pixels` says which image they suit.

// Selects the fourth channel of a pixel that has one.
const IS_ALPHA = $PIXEL_IS_ALPHA;

// The `size_bits` of infinity, which those of NaN exceed.
const INFINITE = $PIXEL_BITS(0x7f800000u);

// Of one or two channels the first is gray, and of three or four the first three are the color.
fn rgb(v: $PIXEL_FLOATS) -> vec3<f32> {
    return $PIXEL_RGB_OF_V;
}

// The channels, with zeros for those that the pixel lacks.
fn four(v: $PIXEL_FLOATS) -> vec4<f32> {
    return vec4($PIXEL_FOUR_OF_V);
}

// Each channel's bits without the sign. WGSL may assume that floats are finite, so comparing them
// cannot find NaN, but comparing these can.
fn size_bits(v: $PIXEL_FLOATS) -> $PIXEL_BITS {
    return bitcast<$PIXEL_BITS>(v) & $PIXEL_BITS(0x7fffffffu);
}
