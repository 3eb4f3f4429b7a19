use np::{CsrMatrix, MatrixNorm};

use super::prelude::*;

#[test]
fn matrix_products_match_numpy() {
    let mut numpy = NumPy::start();
    let shapes = [
        ("5, 7", "7, 3"),
        ("67, 33", "33, 531"),
        ("130, 64", "64, 256"),
        ("3, 1, 6, 5", "4, 5, 9"),
        ("4, 6, 5", "5, 2"),
        ("2, 70, 9", "2, 9, 300"),
        ("3, 70001", "70001, 2"),
        ("9", "2, 9, 4"),
        ("2, 4, 9", "9"),
        ("9", "9"),
        ("4, 1", "1, 5"),
        ("3, 0", "0, 2"),
        ("0, 3, 2", "2, 2"),
        ("3, 4", "5, 6"),
        ("2, 3, 4", "3, 4, 5"),
    ];
    // Small whole numbers, whose sums are exact in any order.
    for (left, right) in shapes {
        for [a, b] in numpy
            .both_ways([&format!("sample('i4', {left}).astype('f4')"), &format!("sample('i1', {right})")])
        {
            numpy.same(np::matmul(&a, &b), "a @ b");
        }
    }
    for code in ALL {
        let [a, b] = numpy.given([&format!("sample('{code}', 6, 11)"), &format!("sample('{code}', 11, 7)")]);
        numpy.close(np::matmul(&a, &b), "a @ b", 16.0);
    }
    for code in ["f8", "c8"] {
        let [a, b] =
            numpy.given([&format!("sample('{code}', 70, 50)"), &format!("sample('{code}', 50, 300)")]);
        numpy.close(np::matmul(&a, &b), "a @ b", 64.0);
    }
    let [a, b] = numpy.given(["spiked('f4', 5, 3)", "spiked('f4', 3, 6)"]);
    numpy.close(np::matmul(&a, &b), "a @ b", 4.0);
    assert_mentions(np::matmul(&a, &a), &["[5, 3] and [5, 3]"]);
    // Its terms would be over 2³¹.
    let [a, b] =
        numpy.given(["sample('i1', 8200, 1, 512).astype('f4')", "eye(512, dtype='f4')[::-1].copy()"]);
    numpy.same(np::matmul(&a, &b), "a[..., ::-1]");
}

#[test]
fn tensor_products_match_numpy() {
    let mut numpy = NumPy::start();
    for [a, b, c] in numpy.both_ways(["sample('i4', 3, 4, 5)", "sample('i4', 5, 4, 4)", "sample('i2', 4, 4)"])
    {
        numpy.same(np::tensordot(&a, &b, [2, 1], [0, -1]), "tensordot(a, b, ([2, 1], [0, -1]))");
        numpy.same(np::tensordot(&a, &c, [], []), "tensordot(a, c, 0)");
        let cases: [(&str, &[&Array], &str); 13] = [
            ("ijk,kjl->il", &[&a, &b], "a, b"),
            ("ijk, kjl", &[&a, &b], "a, b"),
            ("ijk,kjl->jli", &[&a, &b], "a, b"),
            ("ijk,kll,jm->mi", &[&a, &b, &c], "a, b, c"),
            ("...ij,jk", &[&b, &c], "b, c"),
            ("i...j,...j->...i", &[&b, &c], "b, c"),
            ("ij,kl->k", &[&c, &c], "c, c"),
            ("ii", &[&c], "c"),
            ("kii->ik", &[&b], "b"),
            ("bAc", &[&a], "a"),
            ("ij,jk", &[&a, &c], "a, c"),
            ("ijk,kl", &[&a, &c], "a, c"),
            ("ij->ii", &[&c], "c"),
        ];
        for (subscripts, arrays, names) in cases {
            numpy.same(
                np::einsum(subscripts, arrays.iter().copied()),
                &format!("einsum('{subscripts}', {names})"),
            );
        }
        assert_mentions(np::einsum("ijk,kl", [&a, &c]), &["`k` has the lengths 5 and 4"]);
        assert_mentions(np::einsum("ii", [c.slice(index![..1])]), &["no such diagonal"]);
        assert_mentions(np::einsum("i1", [&c]), &["stray `1`"]);
    }
}

#[test]
fn norms_match_numpy() {
    let mut numpy = NumPy::start();
    for code in ["f4", "c16", "i2"] {
        for [a] in numpy.both_ways([&format!("sample('{code}', 2, 9, 7)")]) {
            numpy.close(np::norm(&a, ..), "linalg.norm(a)", 8.0);
            for order in [0.0, 1.0, 2.0, 3.0, f64::INFINITY, f64::NEG_INFINITY] {
                numpy.close(
                    np::vector_norm(&a, order, 1),
                    &format!("linalg.vector_norm(a, ord={order}, axis=1)"),
                    8.0,
                );
            }
            use MatrixNorm::*;
            for (which, name) in
                [(Frobenius, "'fro'"), (One, "1"), (Infinity, "inf"), (Two, "2"), (Nuclear, "'nuc'")]
            {
                numpy.close(np::matrix_norm(&a, which), &format!("linalg.matrix_norm(a, ord={name})"), 16.0);
            }
        }
    }
}

#[test]
fn sparse_products_match_scipy() {
    let mut numpy = NumPy::start();
    for code in ["f4", "c8"] {
        // Empty rows, short ones, and one past the loop limit of software drivers.
        let starts = "r_[0, cumsum(r_[0, rng.integers(0, 9, 30), 70000, 0, 300])]";
        let [a, b, c, d] = numpy.given([
            starts,
            "rng.integers(0, 50, a[-1])",
            &format!("sample('{code}', a[-1])"),
            "sample('f4', 50, 7)",
        ]);
        let matrix = CsrMatrix::new(&c, &b, &a, [34, 50]).unwrap();
        let reference = "scipy.sparse.csr_matrix((c.astype(result_type(c, 'f8')), b, a), (34, 50))";
        numpy.within_l2(matrix.matmul(strided(&d)), &format!("{reference} @ d"), 1e-6);
        numpy.within_l2(matrix.matmul(d.slice(index![.., 2])), &format!("{reference} @ d[:, 2]"), 1e-6);
        assert_mentions(matrix.matmul(d.transpose()), &["[34, 50]", "50 rows"]);
    }
    assert_mentions(CsrMatrix::new([1.0], [3], [0, 1], [1, 3]), &["no column 3"]);
    assert_mentions(CsrMatrix::new([1.0], [0], [0, 2], [1, 3]), &["rising from 0 to 1"]);
}

#[test]
fn decompositions_match_numpy() {
    let mut numpy = NumPy::start();
    for (code, error) in [("f4", 1e-5), ("f8", 1e-12), ("c8", 1e-5), ("i4", 1e-12)] {
        let inputs = ["2, 6, 6", "6, 3", "9, 6", "9"].map(|shape| format!("sample('{code}', {shape})"));
        let [a, b, c, d] = numpy.given(inputs.each_ref().map(String::as_str)).each_ref().map(strided);
        numpy.within_l2(np::solve(&a, &b), "linalg.solve(a, b)", error);
        numpy.within_l2(np::solve(&a, b.slice(index![.., 0])), "linalg.solve(a, b[:, 0])", error);
        numpy.within_l2(np::lstsq(&c, &d).unwrap().solution, "linalg.lstsq(c, d)[0]", error);
        let wide = np::lstsq(c.transpose(), &b).unwrap();
        numpy.within_l2(wide.solution, "linalg.lstsq(c.T, b)[0]", error);
        numpy.within_l2(wide.singular_values, "linalg.svdvals(c)", error);

        // Vectors are unique only up to a phase, so they are checked by what they rebuild.
        let np::Eigh { eigenvalues, eigenvectors, .. } = np::eigh(&a).unwrap();
        numpy.close(&eigenvalues, "linalg.eigvalsh(a)", 256.0);
        let scaled = &eigenvectors * eigenvalues.expand_dims(1);
        let rebuilt = np::matmul(scaled, np::conj(eigenvectors.swapaxes(-1, -2)));
        numpy.within_l2(rebuilt, "tril(a, -1) + tril(a, -1).conj().mT + a.real * eye(6)", error);
        let np::Svd { u, s, vh, .. } = np::svd(&c).unwrap();
        numpy.close(&s, "linalg.svdvals(c)", 64.0);
        numpy.within_l2(np::matmul(u * s, vh), "c", error);
    }
    let ones = np::ones(&[3, 3], None).unwrap();
    assert_eq!(np::lstsq(&ones, [1.0; 3]).unwrap().rank, 1);
    let [a, b] = numpy.given(["sample('f8', 2, 1, 3, 3) + 99 * eye(3)", "sample('f8', 4, 3, 2)"]);
    numpy.within_l2(np::solve(&a, &b), "linalg.solve(a, b)", 1e-12);
    assert_mentions(np::solve(&ones, [1.0; 3]), &["singular", "lstsq"]);
    assert_mentions(np::svd(&ones / 0), &["inf", "finite"]);
    assert_mentions(np::eigh(ones.slice(index![1..])), &["[2, 3]", "square"]);
    assert_eq!(np::svd(np::zeros(&[2, 0, 3], None)).unwrap().vh.shape(), [2, 0, 3]);
}
