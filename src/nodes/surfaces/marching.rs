//! Walks through a volume slice by slice, and collects the vertices and triangles of its surface.

use super::cases::{CASES, Edge, Face};
use super::inside::{Inside, Sheet, WORD, lowest, ones};
use super::placing::Placing;
use super::shades::Shades;
use crate::{Error, Mesh, Result};

/// A closed surface has about so many triangles for each vertex.
const TRIANGLES_PER_VERTEX: u64 = 2;
const EDGES_PER_CELL: usize = 12;

/// Makes the surface around what is `inside`. Without `shades`, it passes halfway between voxels.
pub(super) fn surface(
    inside: &Inside,
    shades: Option<&Shades>,
    placing: &Placing,
    max_triangles: u32,
) -> Result<Mesh> {
    let has_cells = inside.size().iter().all(|length| *length > 1);
    let crossings = if has_cells { count_crossings(inside) } else { 0 };
    let expected = TRIANGLES_PER_VERTEX * crossings;
    let refusal = |limit: &str| {
        Error::too_large(format!(
            "the surface would have about {expected} triangles, {limit}; put `gaussian`, `median` or `resample` \
             before it, or choose another `level`"
        ))
    };
    if expected > max_triangles.into() {
        return Err(refusal(&format!("and `max-triangles` is {max_triangles}")));
    }
    let mut march = March { inside, shades, placing, vertices: Vec::new(), triangles: Vec::new() };
    // A rough surface has more of both, for its handles and its fans.
    let with_spare = |count: u64| (count + count / 4) as usize;
    (march.vertices.try_reserve(with_spare(crossings)))
        .and(march.triangles.try_reserve(with_spare(expected)))
        .map_err(|_| refusal("for which there is no memory"))?;
    if crossings > 0 {
        march.through_the_volume();
    }
    march.vertices.shrink_to_fit();
    march.triangles.shrink_to_fit();
    placing.mesh(march.vertices, march.triangles)
}

/// How many edges between voxels the surface crosses.
fn count_crossings(inside: &Inside) -> u64 {
    let (mut count, mut before) = (0, inside.slice(0));
    for z in 0..inside.size()[2] {
        let slice = inside.slice(z);
        count +=
            slice.crossings().iter().map(Sheet::count).sum::<u64>() + before.crossings_to(&slice).count();
        before = slice;
    }
    count
}

/// The vertices on the edges that lead from one slice's voxels along one axis. They are numbered in the bits' order.
struct Vertices {
    crossings: Sheet,
    /// The number of each word's first vertex.
    firsts: Vec<u32>,
}

impl Vertices {
    fn number(&self, x: usize, y: usize) -> u32 {
        let word = y * self.crossings.per_row + x / WORD;
        self.firsts[word] + (self.crossings.words[word] & lowest(x % WORD)).count_ones()
    }
}

struct Slice {
    inside: Sheet,
    /// Its vertices along x and along y.
    vertices: [Vertices; 2],
}

/// The cells between two slices.
struct Layer<'a> {
    z: usize,
    slices: [&'a Slice; 2],
    between: Vertices,
}

impl Layer<'_> {
    /// The number of the vertex on an edge of the cell at this column and row.
    fn vertex(&self, [x, y]: [usize; 2], edge: Edge) -> u32 {
        let [right, down, away] = offset(edge.corner);
        let vertices = self.slices[away].vertices.get(usize::from(edge.axis)).unwrap_or(&self.between);
        vertices.number(x + right, y + down)
    }
}

/// Where a corner lies in its cell.
fn offset(corner: u8) -> [usize; 3] {
    [corner & 1, corner >> 1 & 1, corner >> 2].map(usize::from)
}

struct March<'a> {
    inside: &'a Inside<'a>,
    shades: Option<&'a Shades<'a>>,
    placing: &'a Placing,
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl March<'_> {
    fn through_the_volume(&mut self) {
        let mut near = self.add_slice(0);
        for z in 0..self.inside.size()[2] - 1 {
            let far = self.add_slice(z + 1);
            let between = self.add_vertices(near.inside.crossings_to(&far.inside), z, 2);
            self.add_layer(&Layer { z, slices: [&near, &far], between });
            near = far;
        }
    }

    /// The volume's voxel at a place that counts the border too.
    fn voxel(&self, place: [usize; 3]) -> [isize; 3] {
        place.map(|along| along as isize - self.inside.border as isize)
    }

    fn add_slice(&mut self, z: usize) -> Slice {
        let inside = self.inside.slice(z);
        let [right, down] = inside.crossings();
        Slice { inside, vertices: [self.add_vertices(right, z, 0), self.add_vertices(down, z, 1)] }
    }

    fn add_vertices(&mut self, crossings: Sheet, z: usize, axis: usize) -> Vertices {
        let mut firsts = vec![0; crossings.words.len()];
        for (word, bits) in crossings.words.iter().enumerate().filter(|(_, bits)| **bits != 0) {
            firsts[word] = self.vertices.len() as u32;
            let [x, y] = crossings.place(word);
            ones(*bits).for_each(|bit| self.add_vertex(self.voxel([x + bit, y, z]), axis));
        }
        Vertices { crossings, firsts }
    }

    fn add_vertex(&mut self, from: [isize; 3], axis: usize) {
        let (mut to, mut position, margin) = (from, from.map(|along| along as f64), self.placing.margin);
        to[axis] += 1;
        let share = self.shades.and_then(|shades| shades.crossing(from, to)).unwrap_or(0.5);
        position[axis] += share.max(margin).min(1.0 - margin);
        self.vertices.push(self.placing.vertex(position));
    }

    fn add_layer(&mut self, layer: &Layer) {
        let [near, far] = layer.slices.map(|slice| &slice.inside);
        for word in 0..near.words.len() - near.per_row {
            let below = word + near.per_row;
            // Each word has one corner of 64 cells.
            let corners = [
                near.words[word],
                near.to_the_right(word),
                near.words[below],
                near.to_the_right(below),
                far.words[word],
                far.to_the_right(word),
                far.words[below],
                far.to_the_right(below),
            ];
            let mixed = corners.iter().fold(0, |mixed, corner| mixed | (corner ^ corners[0]));
            if mixed == 0 {
                continue;
            }
            let [x, y] = near.place(word);
            for bit in ones(mixed & near.before_the_last(word)) {
                let inside = corners.iter().rev().fold(0, |inside, corner| inside << 1 | (corner >> bit & 1));
                self.add_cell(layer, [x + bit, y], inside as usize);
            }
        }
    }

    fn add_cell(&mut self, layer: &Layer, [x, y]: [usize; 2], inside: usize) {
        let case = &CASES[inside];
        let voxel = |corner: u8| {
            let [right, down, away] = offset(corner);
            self.voxel([x + right, y + down, layer.z + away])
        };
        let is_joined =
            |face: &Face| self.shades.and_then(|shades| shades.joins(face.map(voxel))).unwrap_or(true);
        let joined =
            case.ambiguous_faces.iter().rev().fold(0, |bits, face| bits << 1 | usize::from(is_joined(face)));
        let (patch, mut numbers) = (&case.patches[joined], [0; EDGES_PER_CELL]);
        for (number, edge) in numbers.iter_mut().zip(&patch.edges) {
            *number = layer.vertex([x, y], *edge);
        }
        self.triangles.extend(patch.triangles.iter().map(|one| one.map(|place| numbers[usize::from(place)])));
        patch.fans.iter().for_each(|fan| self.add_fan(&numbers[fan.clone()]));
    }

    /// Fills a loop of vertices with triangles around a new one in their middle.
    fn add_fan(&mut self, ring: &[u32]) {
        let mean = |axis: usize| {
            let sum: f64 = ring.iter().map(|number| f64::from(self.vertices[*number as usize][axis])).sum();
            (sum / ring.len() as f64) as f32
        };
        let (middle, position) = (self.vertices.len() as u32, [0, 1, 2].map(mean));
        self.vertices.push(position);
        self.triangles
            .extend(ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| [middle, *from, *to]));
    }
}
