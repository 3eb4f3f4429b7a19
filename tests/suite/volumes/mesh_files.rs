//! STL and PLY, as plain readers of this file's own see them.

use std::path::Path;

use cineflow::*;

use super::surfaces::{through, volume};
use crate::support::*;

/// A file's header, and the corners of each of its triangles.
struct Contents {
    header: String,
    triangles: Vec<[[f32; 3]; 3]>,
}

fn point(bytes: &[u8]) -> [f32; 3] {
    [0, 4, 8].map(|at| f32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()))
}

fn read_stl(bytes: &[u8]) -> Contents {
    let count = u32::from_le_bytes(bytes[80..84].try_into().unwrap()) as usize;
    assert!(bytes.len() == 84 + 50 * count && !bytes.starts_with(b"solid"));
    let triangle = |bytes: &[u8]| {
        let [normal, a, b, c] = [0, 12, 24, 36].map(|at| point(&bytes[at..]));
        let turn = |u: usize, v: usize| (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
        let cross = [turn(1, 2), turn(2, 0), turn(0, 1)];
        let length = cross.iter().map(|part| part * part).sum::<f32>().sqrt();
        assert!((0..3).all(|axis| (normal[axis] - cross[axis] / length).abs() < 1e-4), "{normal:?}");
        assert_eq!(bytes[48..], [0, 0]);
        [a, b, c]
    };
    Contents {
        header: String::from_utf8(bytes[..80].into()).unwrap(),
        triangles: bytes[84..].chunks(50).map(triangle).collect(),
    }
}

fn read_ply(bytes: &[u8]) -> Contents {
    let end = bytes.windows(11).position(|line| line == b"end_header\n").unwrap();
    let header = String::from_utf8(bytes[..end].into()).unwrap();
    let count = |start: &str| header.lines().find_map(|line| line.strip_prefix(start)?.parse::<usize>().ok());
    let (vertices, faces) = (count("element vertex ").unwrap(), count("element face ").unwrap());
    let layout = format!(
        "ply;format binary_little_endian 1.0;element vertex {vertices};property float x;property float y;\
         property float z;element face {faces};property list uchar int vertex_indices"
    );
    assert!(header.lines().filter(|line| !line.starts_with("comment ")).eq(layout.split(';')), "{header}");
    let (points, rest) = bytes[end + 11..].split_at(12 * vertices);
    assert_eq!(rest.len(), 13 * faces);
    let triangle = |face: &[u8]| {
        assert_eq!(face[0], 3);
        [1, 5, 9].map(|at| {
            point(&points[12 * i32::from_le_bytes(face[at..at + 4].try_into().unwrap()) as usize..])
        })
    };
    Contents { triangles: rest.chunks(13).map(triangle).collect(), header }
}

fn read(path: &Path) -> Contents {
    let bytes = std::fs::read(path).unwrap();
    if path.extension().unwrap().eq_ignore_ascii_case("ply") { read_ply(&bytes) } else { read_stl(&bytes) }
}

fn corners(mesh: &Mesh) -> Vec<[[f32; 3]; 3]> {
    mesh.triangles().iter().map(|triangle| triangle.map(|corner| mesh.vertices()[corner as usize])).collect()
}

/// A mirrored volume whose values fall from 200 in its middle.
fn ball(fall: f64) -> Image {
    let geometry = Geometry::default().with_spacing([0.5, 0.75, 2.0]).with_origin([10.0, -20.0, 30.0]);
    let geometry = geometry.with_direction([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    volume([9, 8, 7], |[x, y, z]| (200.0 - fall * (x - 4.0).hypot(y - 3.6).hypot(z - 3.1)) as u8)
        .with_geometry(geometry)
}

/// A folder with `ball.mha`, which names a patient, and the sequence `beat_#.mha`.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, fall) in [("ball.mha", 40.0), ("beat_0.mha", 40.0), ("beat_1.mha", 60.0)] {
        let mut metadata = Metadata::default();
        metadata.insert("PatientName", "Doe");
        let frame = Frame::new(ball(fall)).with_metadata(metadata);
        let writer = FileWriter::create(folder.path().join(name)).unwrap().keep_patient_fields();
        Generate::frames(move |_| Ok(Some(frame.clone()))).length(1).then(writer).run().unwrap();
    }
    folder
}

#[track_caller]
fn shell(folder: &Path, line: &str, status: i32, words: &[&str]) -> String {
    cineflow(folder, &Vec::from_iter(line.split(' ')), status, words)
}

fn names(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(folder.read_dir().unwrap().map(|one| one.unwrap().file_name().display().to_string()));
    names.retain(|name| !name.ends_with(".mha"));
    names.sort();
    names
}

#[test]
fn a_file_has_the_mesh_and_its_convention_and_nothing_else() {
    let (folder, expected) = (folder(), corners(&through(&ball(40.0), "surface:100").unwrap()));
    let folder = folder.path();
    for name in ["Doe.stl", "Doe.PLY"] {
        shell(folder, &format!("run ball.mha surface:100 --keep-patient-fields -o {name}"), 0, &[]);
        let Contents { header, triangles } = read(&folder.join(name));
        assert!(header.contains("SPACE=LPS") && !header.contains("Doe"), "{header}");
        assert!(triangles == expected && expected.len() > 100);

        shell(
            folder,
            &format!("run ball.mha surface:250 -o {name}"),
            0,
            &[name, "without triangles", "`level`"],
        );
        assert_eq!(read(&folder.join(name)).triangles.len(), 0);
    }
    array::save(folder.join("bare.npy"), ball(40.0).array()).unwrap();
    shell(folder, "run bare.npy --volume surface -o bare.stl", 0, &["counts voxels", "`spacing`"]);
    let header = read(&folder.join("bare.stl")).header;
    assert!(header.contains("voxels") && !header.contains("SPACE"), "{header}");
}

#[test]
fn several_meshes_need_numbered_files() {
    let folder = folder();
    let folder = folder.path();
    std::fs::write(folder.join("one.stl"), "older").unwrap();
    shell(folder, "run beat_#.mha surface:100 -o one.stl", 1, &["one.stl", "one mesh", "`#`"]);
    assert_eq!(
        (names(folder), std::fs::read(folder.join("one.stl")).unwrap()),
        (vec!["one.stl".into()], b"older".into())
    );

    shell(folder, "run beat_#.mha surface:100 -o each/m_##.ply", 0, &[]);
    for (name, fall) in [("each/m_00.ply", 40.0), ("each/m_01.ply", 60.0)] {
        assert!(read(&folder.join(name)).triangles == corners(&through(&ball(fall), "surface:100").unwrap()));
    }
    shell(folder, "run ball.mha surface:100 -o each/m_##.ply", 0, &[]);
    assert_eq!(names(&folder.join("each")), ["m_00.ply"]);
}

#[test]
fn a_run_without_an_end_leaves_its_last_mesh_and_a_failed_one_a_part() {
    let folder = tempfile::tempdir().unwrap();
    let triangle =
        |size: f32| Mesh::new(vec![[0.0; 3], [size, 0.0, 0.0], [0.0, 1.0, 0.0]], vec![[0, 1, 2]]).unwrap();
    let run = |count: u64, end: fn() -> Result<Option<Mesh>>| {
        let growing =
            Generate::new(
                move |index| if index < count { Ok(Some(triangle(index as f32 + 1.0))) } else { end() },
            );
        growing.then(MeshWriter::create(folder.path().join("live.stl")).unwrap()).run()
    };
    run(3, || Ok(None)).unwrap();
    assert_mentions(run(5, || Err(Error::other("unplugged"))), &["unplugged"]);
    assert_eq!(names(folder.path()), ["live.partial.stl", "live.stl"]);
    assert_eq!(read(&folder.path().join("live.stl")).triangles, corners(&triangle(3.0)));
    assert_eq!(read(&folder.path().join("live.partial.stl")).triangles, corners(&triangle(5.0)));
}

#[test]
fn an_output_of_the_wrong_kind_names_the_mend() {
    let folder = folder();
    let folder = folder.path();
    shell(folder, "run ball.mha -o a.stl", 2, &["a.stl", "`surface`"]);
    shell(folder, "run ball.mha threshold:9 -o a.ply", 2, &["a.ply", "`surface`"]);
    shell(folder, "run ball.mha surface -o a.nrrd", 2, &["a.nrrd", "Mesh", ".stl", ".ply"]);
    shell(folder, "run ball.mha surface -o igtl://127.0.0.1:0", 2, &["Mesh", ".stl"]);
    assert_eq!(names(folder), [""; 0]);
    assert_mentions(MeshWriter::create("a.obj"), &["a.obj", ".stl or .ply"]);
}

#[test]
fn tables_pipeline_files_and_batches_take_meshes() {
    let (folder, mesh) = (folder(), through(&ball(40.0), "surface:100").unwrap());
    let folder = folder.path();
    let printed = shell(folder, "run ball.mha surface:100", 0, &[]);
    let (vertices, triangles) = (mesh.vertices().len(), mesh.triangles().len());
    let row = format!("0,,{vertices},{triangles},{},{}", mesh.area(), mesh.volume().unwrap());
    assert!(printed.lines().eq(["frame,time_s,vertices,triangles,area_mm2,volume_mm3", &row]), "{printed}");

    let registry = Registry::default();
    let source = Pipeline::open(folder.join("ball.mha"), &Default::default()).unwrap();
    source.step(&registry, "surface:100").unwrap().save(folder.join("skin.toml")).unwrap();
    assert!(shell(folder, "check skin.toml", 0, &[]).contains("ready"));
    shell(folder, "batch skin.toml ball.mha -o all", 0, &["1 done"]);
    assert!(read(&folder.join("all/ball.stl")).triangles == corners(&mesh));
    shell(folder, "batch skin.toml ball.mha -o all --format csv", 0, &["1 done"]);
    assert_eq!(std::fs::read_to_string(folder.join("all/ball.csv")).unwrap(), printed);
}
