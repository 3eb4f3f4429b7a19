// One channel of a box, with NaN where the mask is 0. The host appends `fn channel`.

fn pixel(at: vec3<i32>) -> f32 {
    let place = at + vec3<i32>(vec3(params.first0, params.first1, params.first2));
    return select(channel(sample_image(place)), params.nan, HAS_MASK && sample_mask(place) == 0.0);
}
