//! Binary STL, in which each triangle has its own copy of its vertices.

use std::io::{self, ErrorKind, Write};

use crate::Mesh;

/// The length of the free text. It must not start with `solid`, which marks the format's text form.
const HEADER_BYTES: usize = 80;
/// A normal and three vertices, and then two bytes that have no agreed meaning.
const TRIANGLE_BYTES: usize = 4 * size_of::<[f32; 3]>() + 2;

pub(super) fn write(mesh: &Mesh, file: &mut impl Write) -> io::Result<()> {
    let count = u32::try_from(mesh.triangles().len()).map_err(|_| ErrorKind::FileTooLarge)?;
    write!(file, "{:HEADER_BYTES$}", super::description(mesh))?;
    file.write_all(&count.to_le_bytes())?;
    let mut bytes = [0; TRIANGLE_BYTES];
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|corner| mesh.vertices()[corner as usize]);
        let vectors = [mesh.normal_of(triangle), a, b, c];
        for (place, number) in bytes.as_chunks_mut().0.iter_mut().zip(vectors.as_flattened()) {
            *place = number.to_le_bytes();
        }
        file.write_all(&bytes)?;
    }
    Ok(())
}
