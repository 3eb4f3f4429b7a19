// Makes an output pixel from a complex number: IQ has both its parts, and RF only the real one.

fn as_output(v: vec2<f32>) -> output_float {
    return $CHANNELS_OF_V;
}
