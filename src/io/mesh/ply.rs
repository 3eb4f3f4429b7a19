//! Binary PLY, in which triangles share their vertices.

use std::io::{self, ErrorKind, Write};

use crate::Mesh;

pub(super) fn write(mesh: &Mesh, file: &mut impl Write) -> io::Result<()> {
    // The vertices' numbers are signed, which is what every reader takes.
    let vertices = i32::try_from(mesh.vertices().len()).map_err(|_| ErrorKind::FileTooLarge)?;
    let (description, triangles) = (super::description(mesh), mesh.triangles().len());
    write!(
        file,
        "ply\n\
         format binary_little_endian 1.0\n\
         comment {description}\n\
         element vertex {vertices}\n\
         property float x\n\
         property float y\n\
         property float z\n\
         element face {triangles}\n\
         property list uchar int vertex_indices\n\
         end_header\n"
    )?;
    for vertex in mesh.vertices() {
        file.write_all(vertex.map(f32::to_le_bytes).as_flattened())?;
    }
    for triangle in mesh.triangles() {
        file.write_all(&[triangle.len() as u8])?;
        file.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}
