use std::f64::consts::PI;

use super::*;

fn table(image: &Image, steps: &str) -> Measurements {
    results::<Measurements>(vec![image.clone()], steps).unwrap().remove(0).into_data()
}

/// Column by column, so that each is judged on its own scale.
fn compare_columns(numpy: &mut NumPy, table: &Measurements, columns: &str, reference: &str, tolerance: f64) {
    for (number, column) in columns.split(' ').enumerate() {
        let cells = Array::from_iter((0..table.rows().len()).map(|row| table.number(row, column).unwrap()));
        numpy.same_picture(cells, &format!("array({reference})[:, {number}] # {column}"), tolerance);
    }
}

fn check_statistics(numpy: &mut NumPy, input: &str, steps: &str, reference: &str) {
    let table = table(&image(numpy, input), steps);
    compare_columns(numpy, &table, "count mean std min max", reference, 1e-6);
}

/// The sums are whole numbers, so only f64 rounds; a root near zero loses half of its digits.
fn check_regions(numpy: &mut NumPy, input: &str) {
    let labels = image(numpy, input);
    let sizes = table(&spaced(&labels, [0.3, 0.5, 2.0]), "as-labels region-properties");
    if labels.spec().depth().is_some() {
        let columns = "label pixels volume_mm3 x y z left top front width height depth";
        return compare_columns(numpy, &sizes, columns, "region_table(a, (0.3, 0.5, 2))", 1e-9);
    }
    let columns = "label pixels area_mm2 x y left top width height major_axis_mm minor_axis_mm";
    compare_columns(numpy, &sizes, columns, "region_table(a, (0.3, 0.5))", 1e-6);
    let reference = "[[region.perimeter_crofton, region.area] for region in measure.regionprops(a)]";
    compare_columns(
        numpy,
        &table(&labels, "as-labels region-properties"),
        "perimeter_px area_px2",
        reference,
        1e-9,
    );
}

#[test]
fn statistics_match_numpy() {
    let numpy = &mut python();
    for input in [GRAY[0], GRAY[1], GRAY[2], VOLUME, "holed('f4', 40, 41) + 1000", "picture('u2', 131, 150)"]
    {
        check_statistics(numpy, input, "statistics", "[summary(a)]");
    }
    check_statistics(
        numpy,
        COLOR,
        "statistics:x=1,y=2,height=4",
        "[summary(a[2:6, 1:, c]) for c in range(3)]",
    );
    check_statistics(numpy, GRAY[0], "threshold:140 statistics:x=9", "[summary(a[:, 9:][a[:, 9:] >= 140])]");
    let empty = table(&noise_image(4, 4, 1), "threshold:300 statistics");
    assert_eq!((empty.number(0, "count"), empty.get(0, "mean")), (Some(0.0), Some(&Value::Unset)));
}

#[test]
fn region_properties_match_scikit_image() {
    let numpy = &mut python();
    check_regions(numpy, "regions('u1', 4, 37, 131)");
    check_regions(numpy, "measure.label(rng.random((90, 70)) < 0.3, connectivity=1).astype('i4') * 3");
    check_regions(numpy, "regions('u2', 3, 5, 6, 7)");
    // Each workgroup meets more wide regions than it has slots for.
    check_regions(numpy, "(arange(40 * 1000).reshape(40, 1000) // 19 % 101).astype('u1')");
    // Its sums pass 32 bits.
    check_regions(numpy, "(indices((3, 65536))[1] % 1000 < 900).astype('u1')");
}

#[test]
fn an_ellipse_measures_as_its_formulas_say_whatever_the_pixels_shape() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let is_inside = |index: usize| {
        let (x, up) = ((index % 600) as f64 * 0.1 - 30.0, 25.0 - (index / 600) as f64 * 0.2);
        u8::from(((x * cos + up * sin) / 20.0).hypot((up * cos - x * sin) / 10.0) <= 1.0)
    };
    let geometry = Geometry::default().with_spacing([0.1, 0.2, 1.0]).with_origin([5.0, 6.0, 7.0]);
    let mask =
        Image::from_vec(600, 250, (0..150_000).map(is_inside).collect()).unwrap().with_geometry(geometry);
    let found = table(&mask, "as-labels region-properties");
    // The perimeter is Ramanujan's; four directions estimate it to a few percent.
    let expected = [
        ("area_mm2", 200.0 * PI, 0.002),
        ("major_axis_mm", 40.0, 0.002),
        ("minor_axis_mm", 20.0, 0.002),
        ("angle", 30.0, 0.002),
        ("x_mm", 35.0, 1e-4),
        ("y_mm", 31.0, 1e-4),
        ("z_mm", 7.0, 0.0),
        ("perimeter_mm", PI * (90.0 - 3500f64.sqrt()), 0.03),
    ];
    for (column, value, share) in expected {
        assert!((found.number(0, column).unwrap() - value).abs() <= share * value, "{column}: {found:?}");
    }
    assert_mentions(
        results::<Measurements>(vec![row(&[1u32 << 20])], "as-labels region-properties"),
        &["1048576", "limit"],
    );
}

fn written(name: &str, cells: Vec<Value>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Measurements::new(["=name"]);
    cells.into_iter().for_each(|cell| table.push([cell]).unwrap());
    let source = Generate::new(move |_| Ok(Some(table.clone()))).length(1);
    source.then(TableWriter::create(folder.path().join(name)).unwrap()).run().unwrap();
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_unchanged_in_json() {
    let guarded =
        ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1", "007", "1-2", "＝1", "TRUE", "Sept2", "\"=1"];
    let plain = ["septum", "left, \"upper\"\nwall", "é;=1", "", "marker 2"];
    let cells = || guarded.iter().chain(&plain).map(|&text| Value::from(text)).collect::<Vec<_>>();
    let text = written(
        "out.CSV",
        [cells(), vec![(-1.5).into(), f64::NAN.into(), Value::Unset, 3e9.into()]].concat(),
    );
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let read: Vec<String> = reader.records().map(|record| record.unwrap()[2].into()).collect();
    let expected = ["=name"]
        .iter()
        .chain(&guarded)
        .map(|text| format!("'{text}"))
        .chain(plain.into_iter().chain(["-1.5", "", "", "3000000000"]).map(String::from));
    assert_eq!(read, expected.collect::<Vec<_>>());

    let lines = written("out.jsonl", cells());
    let read = lines.lines().map(|line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["=name"].as_str().unwrap().into()
    });
    assert_eq!(read.collect::<Vec<Value>>(), cells());
}

#[test]
fn the_command_line_writes_a_line_for_each_frame() {
    let folder = tempfile::tempdir().unwrap();
    for (index, pixels) in [[1, 3], [10, 20]].iter().enumerate() {
        write_mhd(
            &folder.path().join(format!("f{index}.mhd")),
            2,
            1,
            pixels,
            &format!("Timestamp = {}\n", 500 + 25 * index),
        );
    }
    let run = |arguments: &[&str], status, words: &[&str]| {
        cineflow(folder.path(), &[&["run", "f#.mhd"], arguments].concat(), status, words)
    };
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let csv = "frame,time_s,name,channel,count,mean,std,min,max\n0,0.5,\"'=A1\",0,2,2,1,1,3\n1,0.525,\"'=A1\",0,2,15,5,10,20\n";
    assert_eq!(run(&["statistics:name==A1"], 0, &[]), csv);
    run(&["statistics:name==A1", "-o", "out.csv"], 0, &[]);
    assert_eq!(read("out.csv"), csv);
    run(&["threshold:15", "region-properties", "-o", "out.jsonl"], 0, &[]);
    assert!(read("out.jsonl").starts_with(r#"{"frame":1,"time_s":0.525,"label":1,"pixels":1,"area_px2":1,"#));
    run(&["statistics", "-o", "out.npy"], 2, &["out.npy", ".csv or .jsonl"]);
    run(&["-o", "out.csv"], 2, &["out.csv", "statistics"]);

    std::fs::write(folder.path().join("f1.raw"), "").unwrap();
    run(&["statistics", "-o", "out.csv"], 1, &["f1.raw", "out.partial.csv"]);
    assert_eq!((read("out.csv").as_str(), read("out.partial.csv").lines().count()), (csv, 2));
}

#[test]
#[ignore = "needs the public data"]
fn measurements_match_on_the_real_heart() {
    let numpy = &mut python();
    check_statistics(
        numpy,
        &heart("7"),
        "statistics:x=120,y=60,width=33,height=70",
        "[summary(a[60:130, 120:153])]",
    );
    check_regions(numpy, &format!("measure.label({} > 110).astype('u4')", heart("7")));
}
