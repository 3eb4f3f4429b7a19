// The angle of a vector from +x toward +y, and 0 for none. WGSL leaves `atan2` open on the axes, where
// Metal's can be half a turn off.

fn angle_of(v: vec2<f32>) -> f32 {
    let size = abs(v);
    let from_axis = atan(min(size.x, size.y) / max(max(size.x, size.y), 1e-37));
    let in_quarter = select(from_axis, 1.5707964 - from_axis, size.y > size.x);
    let in_half = select(in_quarter, 3.1415927 - in_quarter, v.x < 0.0);
    return select(in_half, -in_half, v.y < 0.0);
}
