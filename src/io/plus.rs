//! What the PLUS toolkit adds to the formats that it writes.

/// The direction of an image whose orientation is a code such as `MF` or `UNA`, or `None` for `XX`.
///
/// Each letter says where an axis points: to the probe's marked or unmarked side, far from it or
/// near, ascending or descending. PLUS's transforms take the image as `MFA`, so that is upright.
pub(super) fn direction(code: &str) -> Option<[[f64; 3]; 3]> {
    let axis = |letter: u8| b"MUFNAD".iter().position(|&known| known == letter.to_ascii_uppercase());
    let letters = match *code.as_bytes() {
        [x, y] => [x, y, b'A'],
        [x, y, z] => [x, y, z],
        _ => return None,
    };
    let [x, y, z] = [axis(letters[0])?, axis(letters[1])?, axis(letters[2])?];
    let along =
        |axis: usize| [0, 1, 2].map(|world| if world == axis / 2 { [1.0, -1.0][axis % 2] } else { 0.0 });
    (x / 2 + y / 2 == 1 && z / 2 == 2).then(|| [x, y, z].map(along))
}
