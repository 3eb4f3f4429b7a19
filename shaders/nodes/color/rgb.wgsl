// The host appends `fn rgb`, which suits the image's channels.

fn pixel(image: image_float) -> vec3<f32> {
    return rgb(image);
}
