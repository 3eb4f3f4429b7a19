//! A surface of triangles.

use std::fmt;
use std::sync::Arc;

use super::{Geometry, Kind, Measurements, Value, dot};
use crate::{Error, Result};

/// A surface of triangles that share their vertices.
///
/// Vertices are in millimetres, in the space of [`Geometry::position`]. A mesh of a volume without a spacing counts
/// voxels instead, and [says so](Mesh::is_in_millimetres). A triangle's corners run counterclockwise as seen from
/// outside. Clones share the data.
///
/// ```
/// let corners = vec![[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 1.0]];
/// let pyramid = cineflow::Mesh::new(corners, vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
/// assert_eq!((pyramid.area(), pyramid.volume()), (9.0, Some(1.0)));
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Mesh {
    shape: Arc<Shape>,
    is_in_millimetres: bool,
}

#[derive(PartialEq)]
struct Shape {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Makes a mesh in millimetres. Each triangle names three of the vertices, counting from 0.
    pub fn new(vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        if let Some(at) = vertices.as_flattened().iter().position(|part| !part.is_finite()) {
            return Err(Error::invalid(format!(
                "vertex {} of a mesh is at {:?}; give finite coordinates",
                at / 3,
                vertices[at / 3]
            )));
        }
        if let Some(at) =
            triangles.as_flattened().iter().position(|corner| *corner as usize >= vertices.len())
        {
            return Err(Error::invalid(format!(
                "triangle {} of a mesh has the corners {:?}, but there are {} vertices; count them from 0",
                at / 3,
                triangles[at / 3],
                vertices.len()
            )));
        }
        Ok(Self { shape: Arc::new(Shape { vertices, triangles }), is_in_millimetres: true })
    }

    /// Says that the coordinates count voxels of an unknown size.
    #[must_use]
    pub fn in_voxels(self) -> Self {
        Self { is_in_millimetres: false, ..self }
    }

    /// Each vertex's x, y and z.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.shape.vertices
    }

    /// The numbers of each triangle's vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.shape.triangles
    }

    /// Whether the coordinates are millimetres. If not, they are a volume's column, row and slice.
    pub fn is_in_millimetres(&self) -> bool {
        self.is_in_millimetres
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.triangles().is_empty()
    }

    /// Whether the two are clones of one mesh. Unlike `==`, this reads no vertex.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape) && self.is_in_millimetres == other.is_in_millimetres
    }

    /// The least and the greatest corner of the box around the vertices, if there are any.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let first = *self.vertices().first()?;
        Some(self.vertices().iter().fold([first; 2], |[least, most], vertex| {
            [
                std::array::from_fn(|axis| least[axis].min(vertex[axis])),
                std::array::from_fn(|axis| most[axis].max(vertex[axis])),
            ]
        }))
    }

    /// The outward unit vector at each vertex: the mean of its triangles', weighted by their areas.
    ///
    /// It is zero where they cancel.
    pub fn normals(&self) -> Vec<[f32; 3]> {
        let mut sums = vec![[0.0; 3]; self.vertices().len()];
        for triangle in self.triangles() {
            let [x, y, z] = self.twice_the_area(triangle).map(|part| part as f32);
            for corner in triangle {
                let sum = &mut sums[*corner as usize];
                *sum = [sum[0] + x, sum[1] + y, sum[2] + z];
            }
        }
        sums.iter_mut().for_each(|sum| *sum = unit(sum.map(f64::from)));
        sums
    }

    /// The outward unit vector of one of its triangles, or zero if that has no area.
    pub(crate) fn normal_of(&self, triangle: &[u32; 3]) -> [f32; 3] {
        unit(self.twice_the_area(triangle))
    }

    /// The area of all triangles, in the square of the coordinates' unit.
    pub fn area(&self) -> f64 {
        let areas = self.triangles().iter().map(|triangle| self.twice_the_area(triangle));
        areas.fold(0.0, |sum, area| sum + dot(area, area).sqrt()) / 2.0
    }

    /// The volume inside, in the cube of the coordinates' unit, if the mesh [is closed](Mesh::is_closed).
    ///
    /// Cavities do not count. It is negative if the triangles face inward.
    pub fn volume(&self) -> Option<f64> {
        // Each triangle is the base of a pyramid. A tip on the mesh keeps the terms small.
        let tip = self.vertices().first().copied().unwrap_or_default();
        let pyramid = |triangle: &[u32; 3]| {
            dot(difference(self.vertices()[triangle[0] as usize], tip), self.twice_the_area(triangle))
        };
        self.is_closed().then(|| self.triangles().iter().fold(0.0, |sum, one| sum + pyramid(one)) / 6.0)
    }

    /// Whether it has no rim: as many triangles run along each edge one way as the other way.
    pub fn is_closed(&self) -> bool {
        // Opposite edges cancel in a sum of hashes, which needs neither memory nor a sort.
        let edge = |from: u32, to: u32| hash(from, to).wrapping_sub(hash(to, from));
        let rim = |&[a, b, c]: &[u32; 3]| edge(a, b).wrapping_add(edge(b, c)).wrapping_add(edge(c, a));
        self.triangles().iter().map(rim).fold(0, u64::wrapping_add) == 0
    }

    /// Lists `vertices`, `triangles`, `area_mm2` and `volume_mm3` in one row.
    ///
    /// For a mesh in voxels, the sizes are `area_px2` and `volume_px3`. An open mesh has no volume.
    pub fn to_table(&self) -> Result<Measurements> {
        let sizes =
            if self.is_in_millimetres { ["area_mm2", "volume_mm3"] } else { ["area_px2", "volume_px3"] };
        let mut table = Measurements::new(["vertices", "triangles"].into_iter().chain(sizes));
        let [vertices, triangles] = [self.vertices().len(), self.triangles().len()].map(|count| count as f64);
        table.push([Value::from(vertices), triangles.into(), self.area().into(), self.volume().into()])?;
        Ok(table)
    }

    /// A vector that points out of the triangle, and whose length is twice its area.
    fn twice_the_area(&self, &[a, b, c]: &[u32; 3]) -> [f64; 3] {
        let vertices = self.vertices();
        let first = vertices[a as usize];
        Geometry::normal(difference(vertices[b as usize], first), difference(vertices[c as usize], first))
    }
}

fn difference([x, y, z]: [f32; 3], [a, b, c]: [f32; 3]) -> [f64; 3] {
    [f64::from(x) - f64::from(a), f64::from(y) - f64::from(b), f64::from(z) - f64::from(c)]
}

fn unit(vector: [f64; 3]) -> [f32; 3] {
    let size = dot(vector, vector).sqrt();
    if size.is_normal() { vector.map(|part| (part / size) as f32) } else { [0.0; 3] }
}

/// Mixes two numbers so that each of their bits changes about half of the result's.
fn hash(first: u32, second: u32) -> u64 {
    /// 2⁶⁴ over the golden ratio.
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let round = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(ODD);
    round(round(round(u64::from(first) << 32 | u64::from(second))))
}

impl Kind for Mesh {
    fn byte_size(&self) -> usize {
        size_of_val(self.vertices()) + size_of_val(self.triangles())
    }
}

impl fmt::Display for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a mesh of {} vertices and {} triangles", self.vertices().len(), self.triangles().len())
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.is_in_millimetres { "millimetres" } else { "voxels" };
        write!(f, "Mesh({} vertices in {unit}, {} triangles)", self.vertices().len(), self.triangles().len())
    }
}
