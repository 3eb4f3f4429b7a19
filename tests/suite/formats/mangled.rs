//! Whatever is done to a file's bytes, it is read or refused by name.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::*;

#[test]
fn a_mangled_file_is_read_or_refused_by_name() {
    let mut numpy = python();
    numpy.given(["speckle('u1', 2, 32, 6)", "speckle('u1', 2, 8, 6, 3)"]);
    for (name, code) in [
        (
            "a.nrrd",
            "nrrd.write('a.nrrd', b.T, {'kinds': ['vector', 'domain', 'domain', 'list'], 'spacings': [nan, 1, 2, 3]})",
        ),
        ("a.nii", "nifti('a.nii', a[:, None, :4])"),
        ("b.nii", "nifti('b.nii', a[:, None, :4], nibabel.Nifti2Image)"),
        ("a.npy", "np.save('a.npy', asfortranarray(b))"),
        (
            "a.dcm",
            "save('a.dcm', dataset(b, SequenceOfUltrasoundRegions=[region((3, 3), 1, 1)]), uid.RLELossless)",
        ),
        ("b.dcm", "save_jpeg_ls('b.dcm', b, 2, 1)"),
        ("c.dcm", "save('c.dcm', dataset(a), uid.JPEGLSLossless)"),
        ("e.dcm", "save_lossless_jpeg('e.dcm', b[0] // 2 * 2, 8, 5, 1, restart=3)"),
        ("f.dcm", "save_with_unknown_types('f.dcm', a[:, :2], True)"),
        ("g.dcm", "save_with_unknown_types('g.dcm', a[:, :2], False)"),
        ("d.dcm", "save_palette('d.dcm', a[:, :4], 'winter.dcm')"),
    ] {
        numpy.run(code);
        let (path, whole) = (numpy.path(name), std::fs::read(numpy.path(name)).unwrap());
        let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\0\x01\x7f\xff09 \n"[..])];
        let outcome = TestRunner::new(seeded(250)).run(
            &prop::collection::vec((any::<Index>(), byte), 1..5),
            |changes| {
                let mut bytes = whole.clone();
                changes.iter().for_each(|(at, byte)| bytes[at.index(whole.len())] = *byte);
                std::fs::write(&path, bytes).unwrap();
                if let Err(error) = read_all(&path).1 {
                    prop_assert!(matches!(error.cause(), Error::File { .. } | Error::Io { .. }), "{error}");
                }
                Ok(())
            },
        );
        outcome.unwrap_or_else(|failure| panic!("{name}: {failure}"));
    }
}
