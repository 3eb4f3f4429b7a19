// Gives one channel of a box, with NaN where the mask is 0.

fn channel(v: image_float) -> f32 {
    return $CHANNEL_OF_V;
}

fn pixel(at: vec3<i32>) -> f32 {
    let place = at + vec3<i32>(vec3(params.first0, params.first1, params.first2));
    return select(channel(sample_image(place)), params.nan, HAS_MASK && sample_mask(place) == 0.0);
}
