// Makes the values in a quad floats, for filters that compute new values.

alias Value = f32;

fn to_value(v: image_exact) -> Value {
    return image_to_float(v);
}

fn from_value(v: Value) -> output_exact {
    return output_from_float(v);
}
