//! Meshes on their way to and from Python.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::interpreter::working;

#[pyclass(frozen, from_py_object, module = "cineflow._core")]
#[derive(Clone)]
pub struct Mesh(pub cineflow::Mesh);

/// Reads rows of three numbers of four bytes.
fn rows<T>(bytes: &[u8], number: fn([u8; 4]) -> T) -> Vec<[T; 3]> {
    bytes.as_chunks().0.as_chunks().0.iter().map(|row| row.map(number)).collect()
}

#[pymethods]
impl Mesh {
    /// Takes the bytes of `f32` coordinates and of `u32` corners.
    #[new]
    fn new(py: Python, vertices: &[u8], faces: &[u8], is_in_millimetres: bool) -> PyResult<Self> {
        working(py, || {
            let mesh =
                cineflow::Mesh::new(rows(vertices, f32::from_ne_bytes), rows(faces, u32::from_ne_bytes))?;
            Ok(Self(if is_in_millimetres { mesh } else { mesh.in_voxels() }))
        })
    }

    #[getter]
    fn is_in_millimetres(&self) -> bool {
        self.0.is_in_millimetres()
    }

    fn vertices(&self) -> MeshRows {
        MeshRows::new(self, self.0.vertices(), "=f4")
    }

    fn faces(&self) -> MeshRows {
        MeshRows::new(self, self.0.triangles(), "=u4")
    }

    fn area(&self, py: Python) -> f64 {
        py.detach(|| self.0.area())
    }

    fn volume(&self, py: Python) -> Option<f64> {
        py.detach(|| self.0.volume())
    }
}

/// Lends NumPy a mesh's vertices or triangles. NumPy keeps this as its array's base, and this keeps the mesh.
#[pyclass(frozen, module = "cineflow._core")]
pub struct MeshRows {
    _owner: Mesh,
    address: usize,
    count: usize,
    typestr: &'static str,
}

impl MeshRows {
    fn new<T>(owner: &Mesh, rows: &[[T; 3]], typestr: &'static str) -> Self {
        Self { _owner: owner.clone(), address: rows.as_ptr().expose_provenance(), count: rows.len(), typestr }
    }
}

#[pymethods]
impl MeshRows {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", self.typestr)?;
        interface.set_item("data", (self.address, true))?;
        interface.set_item("shape", (self.count, 3))?;
        Ok(interface)
    }
}
