// Lays a picture with premultiplied alpha over one color.

fn pixel(picture: vec4<f32>) -> vec3<f32> {
    return picture.rgb + (255.0 - picture.a) * unpack4x8unorm(params.background).rgb;
}
