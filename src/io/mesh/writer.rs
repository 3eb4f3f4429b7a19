//! The sink that writes meshes.

use std::fmt;
use std::path::Path;

use super::{ply, stl};
use crate::io::signs::extension;
use crate::output::{Numbered, Pattern, Replacement, StagedFile, Transaction, check_spares};
use crate::{Context, Description, Error, Mesh, Plan, Process, Result, SinkPorts};

/// Writes meshes as binary STL or PLY, without any metadata.
///
/// A file holds one mesh, and a name with `#` gives a file for each. Without that, a run that has no end
/// leaves its last mesh, and any other fails at its second. The files appear as
/// [`FileWriter`](crate::FileWriter)'s do.
///
/// ```
/// let one = cineflow::MeshWriter::create("bone.stl")?;
/// let several = cineflow::MeshWriter::create("beat/ventricle_##.ply")?;
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct MeshWriter {
    output: Transaction,
    is_ply: bool,
    /// The mesh that a name without `#` gets at the end.
    latest: Option<Mesh>,
    numbered: Option<Numbered>,
    /// The notes that the user has had.
    told: Vec<&'static str>,
}

impl MeshWriter {
    /// Checks that the name ends with `.stl` or `.ply`. Nothing is written until a mesh comes.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !matches!(extension(path).as_str(), "stl" | "ply") {
            let problem = "a mesh cannot be written to this kind of file; end the name with .stl or .ply";
            return Err(Error::file(path, problem));
        }
        check_spares(path)?;
        Ok(Self {
            output: Transaction::new(path, Pattern::of(path), &[]),
            is_ply: extension(path) == "ply",
            latest: None,
            numbered: None,
            told: Vec::new(),
        })
    }

    fn tell(&mut self, note: &'static str) {
        if !self.told.contains(&note) {
            self.told.push(note);
            crate::notice(format_args!("`{}` {note}", self.output.shown().display()));
        }
    }

    /// Tells of what would surprise someone who opens the file.
    fn tell_of(&mut self, mesh: &Mesh) {
        if mesh.is_empty() {
            self.tell("gets a mesh without triangles; if there should be some, check the `level` or `label` of `surface`");
        } else if !mesh.is_in_millimetres() {
            self.tell(
                "counts voxels, as the volume has no spacing, but other programs will take them for millimetres; \
                 put `spacing` before `surface`",
            );
        }
    }

    fn write(&self, mesh: &Mesh, place: &Path, syncs: bool) -> Result<()> {
        let mut file = StagedFile::create(place)?;
        let written =
            if self.is_ply { ply::write(mesh, file.writer()) } else { stl::write(mesh, file.writer()) };
        written.map_err(Error::writing(&self.output.path))?;
        Replacement::of(&file.as_move()?.0, place, syncs).carry_out()
    }

    fn add_numbered(&mut self, pattern: &Pattern, mesh: &Mesh) -> Result<()> {
        let mut numbered = self.numbered.take().map_or_else(|| Numbered::start(&self.output, pattern), Ok)?;
        let path = numbered.next_path();
        let written = self.write(mesh, &path, false).map(|()| numbered.add(vec![path]));
        self.numbered = Some(numbered);
        self.tell_of(mesh);
        written
    }

    fn keep(&mut self, mesh: Mesh) -> Result<()> {
        if self.latest.take().is_some() {
            if self.output.course.has_end {
                let problem =
                    "this holds one mesh, but several came; put `#` in the name to write a file for each";
                return Err(Error::file(&self.output.path, problem));
            }
            self.tell("holds one mesh, and will get the last; put `#` in the name to write a file for each");
        }
        self.latest = Some(mesh);
        Ok(())
    }
}

impl fmt::Debug for MeshWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeshWriter").field("path", &self.output.path).finish_non_exhaustive()
    }
}

impl Process for MeshWriter {
    type Ports = SinkPorts<Mesh>;

    fn describe(&self) -> Description<Self> {
        Description::default().writes(vec![self.output.path.clone()])
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        match &self.output.pattern {
            Some(pattern) if self.numbered.is_none() => Numbered::check(pattern, plan.frames(ports.input)),
            _ => Ok(()),
        }
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        self.output.course = context.course.clone();
        let mesh = context.input(ports.input)?.into_data();
        match self.output.pattern.clone() {
            Some(pattern) => self.add_numbered(&pattern, &mesh),
            None => self.keep(mesh),
        }
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        match (self.latest.take(), self.numbered.take().filter(|numbered| numbered.frames > 0)) {
            (Some(mesh), _) => {
                self.tell_of(&mesh);
                self.output
                    .end(has_failed, Path::new(""), |place| self.write(&mesh, place, self.output.syncs()))
            }
            (_, Some(numbered)) => numbered.end(&self.output, has_failed, |_| Vec::new()),
            (None, None) => self.output.end_empty(has_failed),
        }
    }
}
