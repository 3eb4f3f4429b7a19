use super::prelude::*;
use crate::support::read_npy;

#[test]
fn npy_files_are_read_however_numpy_wrote_them() {
    let mut numpy = NumPy::start();
    for code in ALL {
        numpy.given([&format!("spiked('{code}', 3, 4, 5)")]);
        for written in ["a", "asfortranarray(a)", "a.astype(a.dtype.newbyteorder('>'))"] {
            for version in 1..=3 {
                numpy.run(&format!("(f := open('a.npy', 'wb'), lib.format.write_array(f, {written}, ({version}, 0)), f.close())"));
                numpy.same(np::load(numpy.path("a.npy")), "a");
            }
        }
    }
    // A third party's reader, so that reading and writing cannot share a mistake unseen.
    np::save(numpy.path("b.npy"), Array::from_vec(vec![1i16, -2, 3, 4], &[2, 2]).unwrap().transpose())
        .unwrap();
    assert_eq!(read_npy::<i16>(&numpy.path("b.npy")), (vec![2, 2], vec![1, 3, -2, 4]));
}

#[test]
fn npz_archives_go_both_ways() {
    let mut numpy = NumPy::start();
    let [a, b] = numpy.given(["sample('c8', 300, 500)", "array(True)"]);
    for (save, name) in
        [(np::savez as fn(_, &[(&str, &Array)]) -> _, "savez"), (np::savez_compressed, "savez_compressed")]
    {
        numpy.run(&format!("{name}('theirs.npz', a, größe=b)"));
        let loaded = np::load_npz(numpy.path("theirs.npz")).unwrap();
        assert_eq!(loaded.keys().collect::<Vec<_>>(), ["arr_0", "größe"]);
        numpy.same(&loaded["arr_0"], "a");
        numpy.same(&loaded["größe"], "b");
        save(numpy.path("ours.npz"), &[("iq", &a), ("größe", &b)][..]).unwrap();
        numpy.same(&a, "load('ours.npz')['iq']");
        numpy.same(&b, "load('ours.npz')['größe']");
    }
    assert_mentions(np::savez(numpy.path("ours.npz"), &[("x", &a), ("x", &b)]), &["ours.npz", "`x`"]);
    numpy.same(&a, "load('ours.npz')['iq']");
}

#[test]
fn bad_files_are_named_with_the_cause() {
    let mut numpy = NumPy::start();
    numpy.run("[save('text.npy', ['a']), save('records.npy', zeros(2, 'f4,i4')), save('cut.npy', ones(9)), savez('z.npz', ones(99))]");
    let damage = |name: &str, change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = std::fs::read(numpy.path(name)).unwrap();
        change(&mut bytes);
        std::fs::write(numpy.path(name), bytes).unwrap();
    };
    assert_mentions(np::load(numpy.path("text.npy")), &["text.npy", "`<U1`"]);
    assert_mentions(np::load(numpy.path("records.npy")), &["records"]);
    assert_mentions(np::load(numpy.path("z.npz")), &["`load_npz`"]);
    assert_mentions(np::load_npz(numpy.path("cut.npy")), &["cut.npy", "`load`"]);
    assert_mentions(np::load(numpy.path("none.npy")), &["none.npy", "check the name"]);
    damage("z.npz", &|bytes| bytes[500] ^= 1);
    assert_mentions(np::load_npz(numpy.path("z.npz")), &["z.npz", "hecksum"]);
    damage("cut.npy", &|bytes| bytes.truncate(150));
    assert_mentions(np::load(numpy.path("cut.npy")), &["cut.npy", "72 bytes"]);
    damage("cut.npy", &|bytes| bytes[61..80].copy_from_slice(b"99999999999999,), }"));
    assert_mentions(np::load(numpy.path("cut.npy")), &["799999999999992 bytes"]);
}
