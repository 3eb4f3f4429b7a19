// Finds a pixel's place among the beams, and interpolates there. `params.first0` and the like are
// pairs for x and y: an output pixel's position from the apex, and the scale to columns and rows.

// Good to 1e-6, and without the driver's care for infinities.
fn angle_from_down(p: vec2<f32>) -> f32 {
    let size = abs(p);
    let t = min(size.x, size.y) / max(max(size.x, size.y), 1e-30);
    let s = t * t;
    let near = t * fma(fma(fma(fma(fma(fma(0.0066582896, s, -0.033105251), s, 0.078999834), s, -0.13195902), s, 0.19796892), s, -0.33316002), s, 0.99999562);
    let acute = select(near, 1.5707964 - near, size.x > size.y);
    let angle = select(acute, 3.1415927 - acute, p.y < 0.0);
    return select(angle, -angle, p.x < 0.0);
}

fn pixel(at: vec3<i32>) -> output_float {
    let p = fma(vec2<f32>(at.xy), vec2(params.step0, params.step1), vec2(params.first0, params.first1));
    let coordinates = select(p, vec2(angle_from_down(p), sqrt(dot(p, p))), IS_FAN);
    let wanted = fma(coordinates, vec2(params.scale0, params.scale1), vec2(params.offset0, params.offset1));
    let place = clamp(wanted, vec2(0.0), vec2(f32(beams_width - 1u), f32(beams_height - 1u)));
    // Rounding must not lose the pixels on the scan's very edge.
    if any(abs(wanted - place) > vec2(0.005)) {
        return output_float(params.outside);
    }
    let whole = floor(place);
    let first = bitcast<vec2<u32>>(whole + 0x1p23f) & vec2(0x7fffffu);
    return blended(vec3(vec2<i32>(first), at.z), place - whole);
}
