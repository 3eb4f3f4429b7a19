//! Works out the triangles in a cell, which is the cube between eight voxels.
//!
//! Bits 0, 1 and 2 of a corner's number are its x, y and z. The surface has a vertex on each edge that leads from
//! inside to outside. On each face, lines between those vertices part the inside corners from the others. Two cells
//! that share a face draw the same lines on it, which makes the surface watertight. The lines of a cell join into
//! loops, and each loop is filled with triangles.

use std::sync::LazyLock;

/// A cell's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge {
    /// The corner at its lower end.
    pub corner: u8,
    pub axis: u8,
}

/// The corners of a face, counterclockwise as seen from outside the cell.
pub(super) type Face = [u8; 4];

/// What one choice of inside corners gives.
pub(super) struct Case {
    /// The faces whose inside corners lie diagonally, so that they may be joined or apart. Each starts at one of those.
    pub ambiguous_faces: Vec<Face>,
    /// Bit `n` of an index says that the inside corners of the ambiguous face `n` are joined.
    pub patches: Vec<Patch>,
}

/// The surface within one cell.
#[derive(Default)]
pub(super) struct Patch {
    /// The edges that it crosses.
    pub edges: Vec<Edge>,
    /// Their corners are places in `edges`.
    pub triangles: Vec<[u8; 3]>,
    /// The loops that can only be filled around a new vertex in their middle, as ranges of `edges`.
    pub fans: Vec<std::ops::Range<usize>>,
}

/// The case of each set of inside corners, which has a bit for each corner.
pub(super) static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| (0..=u8::MAX).map(Case::new).collect());

/// The six faces.
static FACES: LazyLock<Vec<Face>> = LazyLock::new(|| {
    let across = |axis: u8| {
        let [own, next, last] = [0, 1, 2].map(|later| 1 << ((axis + later) % 3));
        [[0, last, next | last, next], [own, own | next, own | next | last, own | last]]
    };
    (0..3).flat_map(across).collect()
});

fn has(corners: u8, corner: u8) -> bool {
    corners >> corner & 1 == 1
}

impl Edge {
    /// The edge from a face's corner number `side` to the next.
    fn of(face: &Face, side: usize) -> Self {
        let (from, to) = (face[side % 4], face[(side + 1) % 4]);
        Self { corner: from.min(to), axis: (from ^ to).ilog2() as u8 }
    }

    fn shares_a_face_with(self, other: Self) -> bool {
        let holds = |face: &Face, edge: Self| (0..4).any(|side| Self::of(face, side) == edge);
        FACES.iter().any(|face| holds(face, self) && holds(face, other))
    }

    fn middle(self) -> [f64; 3] {
        [0, 1, 2].map(|axis| if axis == self.axis { 0.5 } else { f64::from(self.corner >> axis & 1) })
    }
}

impl Case {
    fn new(inside: u8) -> Self {
        let from_inside = |mut face: Face| {
            if !has(inside, face[0]) {
                face.rotate_left(1);
            }
            face
        };
        let faces: Vec<Face> = FACES.iter().copied().map(from_inside).collect();
        let alternates = |face: &Face| face.map(|corner| has(inside, corner)) == [true, false, true, false];
        let ambiguous_faces: Vec<Face> = faces.iter().copied().filter(alternates).collect();
        let patch = |joined: u8| {
            let is_joined =
                |face: &Face| (0..).zip(&ambiguous_faces).any(|(n, one)| one == face && has(joined, n));
            Patch::new(
                inside,
                faces.iter().flat_map(|face| lines_on(face, inside, is_joined(face))).collect(),
            )
        };
        let patches = (0..1 << ambiguous_faces.len()).map(patch).collect();
        Self { ambiguous_faces, patches }
    }
}

/// The lines on a face. Each starts where a walk around the face enters the inside, and ends where it leaves.
///
/// That is the next such place, which cuts off inside corners, or the one before, which cuts off the others.
fn lines_on(face: &Face, inside: u8, is_joined: bool) -> Vec<[Edge; 2]> {
    let is_inside = |place: usize| has(inside, face[place % 4]);
    let onward = if is_joined { [3, 2, 1] } else { [1, 2, 3] };
    let line = |start: usize| {
        let mut sides = onward.into_iter().map(|step| start + step);
        let end = sides.find(|side| is_inside(*side) && !is_inside(side + 1))?;
        Some([Edge::of(face, start), Edge::of(face, end)])
    };
    (0..4).filter(|side| !is_inside(*side) && is_inside(side + 1)).filter_map(line).collect()
}

impl Patch {
    fn new(inside: u8, mut lines: Vec<[Edge; 2]>) -> Self {
        let mut patch = Self::default();
        while let Some([start, mut reached]) = lines.pop() {
            let first = patch.edges.len();
            patch.edges.push(start);
            while let Some(next) = lines.iter().position(|line| line[0] == reached) {
                patch.edges.push(reached);
                reached = lines.remove(next)[1];
            }
            match best_filling(inside, &patch.edges[first..]) {
                Some(triangles) => {
                    patch
                        .triangles
                        .extend(triangles.iter().map(|one| one.map(|place| (first + place) as u8)));
                }
                None => patch.fans.push(first..patch.edges.len()),
            }
        }
        patch
    }
}

/// The triangles that fill a part of a loop.
#[derive(Clone, Default)]
struct Filling {
    triangles: Vec<[usize; 3]>,
    misfit: f64,
}

/// Fills a loop with the triangles that keep closest to the true surface.
///
/// No new side may lie in a face, as the next cell could have it too. Some long loops then have no filling.
fn best_filling(inside: u8, ring: &[Edge]) -> Option<Vec<[usize; 3]>> {
    /// Fillings that are mirror images differ only by rounding, and the first of them is taken.
    const ROUNDING: f64 = 1e-9;
    let count = ring.len();
    // `best[from][to]` fills the part of the loop that a side between those two cuts off.
    let mut best: Vec<Vec<Option<Filling>>> = vec![vec![None; count]; count];
    for from in (0..count - 1).rev() {
        best[from][from + 1] = Some(Filling::default());
        for to in from + 2..count {
            if to - from < count - 1 && ring[from].shares_a_face_with(ring[to]) {
                continue;
            }
            let with_tip = |tip: usize| {
                let (before, after, own) =
                    (best[from][tip].as_ref()?, best[tip][to].as_ref()?, [from, tip, to]);
                Some(Filling {
                    triangles: [&before.triangles[..], &after.triangles, &[own]].concat(),
                    misfit: before.misfit
                        + after.misfit
                        + misfit(inside, own.map(|place| ring[place].middle())),
                })
            };
            let better = |a: Filling, b: Filling| if b.misfit < a.misfit - ROUNDING { b } else { a };
            best[from][to] = (from + 1..to).filter_map(with_tip).reduce(better);
        }
    }
    best[0][count - 1].take().map(|filling| filling.triangles)
}

/// A triangle's size, times how far from one half the share of inside is at its centre.
///
/// That share is interpolated linearly between the corners. The least area would be a worse rule: it flattens
/// every bend, so that a rough surface comes out 2% too small.
fn misfit(inside: u8, [a, b, c]: [[f64; 3]; 3]) -> f64 {
    let centre = [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0);
    let weight = |corner: u8| -> f64 {
        (0..).zip(centre).map(|(axis, along)| if has(corner, axis) { along } else { 1.0 - along }).product()
    };
    let share: f64 = (0..8).filter(|corner| has(inside, *corner)).map(weight).sum();
    let shadow = |[u, v]: [usize; 2]| (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
    let size = [[1, 2], [2, 0], [0, 1]].map(|plane| shadow(plane).powi(2)).iter().sum::<f64>().sqrt();
    size * (share - 0.5).abs()
}
