//! The arithmetic of vectors in space.

pub type Vector = [f64; 3];

pub fn unit(vector: Vector) -> Option<Vector> {
    length(vector).is_normal().then(|| vector.map(|part| part / length(vector)))
}

pub fn length([x, y, z]: Vector) -> f64 {
    x.hypot(y).hypot(z)
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross([a, b, c]: Vector, [d, e, f]: Vector) -> Vector {
    [b * f - c * e, c * d - a * f, a * e - b * d]
}

pub fn scaled(vector: Vector, factor: f64) -> Vector {
    vector.map(|part| part * factor)
}

pub fn plus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

pub fn minus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}
