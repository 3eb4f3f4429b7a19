use std::io::Write;

use cineflow::*;
use proptest::prelude::*;

use crate::support::*;

type Files<'a> = &'a [(&'a str, &'a [u8])];

const WORDS: [u16; 12] = [1, 2, 3, 0x0a0d, 500, 600, 7, 8, 9, 10, 11, 65535];
const VOLUME: &str = "NDims = 3\nDimSize = 3 2 2\nElementType = MET_USHORT\n";

fn raw() -> Vec<u8> {
    WORDS.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A file named `LOCAL` is appended to the header.
fn read(header: &str, files: Files) -> (Vec<Frame<Image>>, Result<()>) {
    let folder = tempfile::tempdir().unwrap();
    let local = files.iter().find(|(name, _)| *name == "LOCAL").map_or(&[][..], |(_, bytes)| bytes);
    std::fs::write(folder.path().join("scan.mhd"), [header.as_bytes(), local].concat()).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    read_all(folder.path().join("scan.mhd"))
}

#[test]
fn every_way_of_storing_pixels_gives_the_same_volume() {
    let (raw, packed) = (raw(), zlib(&raw()));
    let (first, second) = raw.split_at(12);
    let swapped: Vec<u8> = WORDS.iter().flat_map(|word| word.to_be_bytes()).collect();
    let (padded, text) = ([b"junk!", &raw[..]].concat(), WORDS.map(|word| word.to_string()).join(" \n"));
    let sized =
        format!("CompressedData = True\nCompressedDataSize = {}\nElementDataFile = LOCAL\n", packed.len());
    let cases: &[(&str, Files)] = &[
        ("ElementDataFile = a b.raw", &[("a b.raw", &raw)]),
        ("ElementDataFile = 100%done.raw", &[("100%done.raw", &raw)]),
        ("ElementDataFile = LOCAL\n", &[("LOCAL", &raw)]),
        ("\r\n\r\nelementdatafile=local\r\n", &[("LOCAL", &raw)]),
        (&sized, &[("LOCAL", &packed)]),
        ("CompressedData = true\nElementDataFile = LOCAL\n", &[("LOCAL", &packed)]),
        ("CompressedData = True\nElementDataFile = a.zraw\n", &[("a.zraw", &packed)]),
        ("BinaryDataByteOrderMSB = True\nElementDataFile = a\n", &[("a", &swapped)]),
        ("ElementByteOrderMSB = True\nElementDataFile = a\n", &[("a", &swapped)]),
        ("HeaderSize = 5\nElementDataFile = a\n", &[("a", &padded)]),
        ("HeaderSize : -1\nElementDataFile = a\n", &[("a", &padded)]),
        ("HeaderSize = -1\nElementDataFile = LOCAL\n", &[("LOCAL", &padded)]),
        ("BinaryData = False\nElementDataFile = LOCAL\n", &[("LOCAL", text.as_bytes())]),
        ("ElementDataFile = LIST\nb\r\n\na", &[("b", first), ("a", second)]),
        ("ElementDataFile = LIST 3D\na\n", &[("a", &raw)]),
        (
            "CompressedData = True\nElementDataFile = LIST 2D\na\nb\n",
            &[("a", &zlib(first)), ("b", &zlib(second))],
        ),
        ("ElementDataFile = s%03d.raw 8 10 2\n", &[("s008.raw", first), ("s010.raw", second)]),
        ("ElementDataFile = s%d\n", &[("s1", first), ("s2", second)]),
    ];
    for (ending, files) in cases {
        let (frames, outcome) = read(&format!("\u{feff}{VOLUME}{ending}"), files);
        outcome.unwrap_or_else(|error| panic!("{ending}: {error}"));
        assert_eq!(
            (frames[0].spec().shape(), pixels::<u16>(&frames[0])),
            (vec![2, 2, 3], WORDS.to_vec()),
            "{ending}"
        );
        assert_eq!(frames[0].spec().geometry().spacing(), None);
    }
}

#[test]
fn any_line_end_works_even_before_local_data_that_starts_with_one() {
    for line_end in ["\n", "\r\n", "\r"] {
        let header = "NDims = 1\nDimSize = 2\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n";
        assert_eq!(pixels::<u8>(&read(&header.replace('\n', line_end), &[("LOCAL", b"\n\r")]).0[0]), b"\n\r");
    }
}

#[test]
fn every_element_type_has_its_size_and_sign() {
    use DType::*;
    let types = [
        ("UCHAR", U8),
        ("CHAR", I8),
        ("USHORT", U16),
        ("SHORT", I16),
        ("UINT", U32),
        ("INT", I32),
        ("ULONG", U32),
        ("LONG", I32),
        ("ULONG_LONG", U64),
        ("LONG_LONG", I64),
        ("FLOAT", F32),
        ("DOUBLE", F64),
        ("FLOAT_ARRAY", F32),
    ];
    for (name, dtype) in types {
        let header = format!(
            "NDims = 2\nDimSize = 1 1\nElementNumberOfChannels = 2\nElementByteOrderMSB = True\nElementType = MET_{name}\nElementDataFile = a"
        );
        let (frames, _) = read(&header, &[("a", &raw()[..2 * dtype.size()])]);
        let expected: Vec<u8> =
            raw().chunks(dtype.size()).take(2).flat_map(|bytes| bytes.iter().rev().copied()).collect();
        assert_eq!(
            (frames[0].spec().dtype(), frames[0].array().read_bytes().unwrap().to_vec()),
            (dtype, expected)
        );
    }
}

#[test]
fn geometry_is_read_as_itk_and_fast_write_it() {
    let geometry = |fields: &str| {
        *read(
            &format!("NDims = 2\nDimSize = 1 1\nElementType = MET_UCHAR\n{fields}\nElementDataFile = a"),
            &[("a", &[0])],
        )
        .0[0]
            .spec()
            .geometry()
    };
    let itk = geometry("ElementSpacing = 0.2 0.3\nOffset = 4 5\nTransformMatrix = 0 1 -1 0");
    assert_eq!((itk.spacing(), itk.origin()), (Some([0.2, 0.3, 1.0]), [4.0, 5.0, 0.0]));
    assert_eq!(itk.direction(), [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(
        geometry("ElementSpacing = 0.2 0.3 1\nOffset = 4 5 0\nTransformMatrix = 0 1 0 -1 0 0 0 0 1"),
        itk
    );
    assert_eq!(geometry("ElementSize = 2, 3\nDistanceUnits = cm").spacing(), Some([20.0, 30.0, 1.0]));
    assert_eq!(geometry("ElementSpacing = -2 3").direction()[0], [-1.0, 0.0, 0.0]);
    assert_eq!(geometry("ElementSpacing = 1 1").spacing(), Some([1.0; 3]));
    assert_eq!(geometry("ElementSpacing = 1 1\nUltrasoundImageOrientation = MF").spacing(), None);
}

#[test]
fn a_list_axis_is_frames_with_their_own_fields() {
    let fields = "Kinds = domain domain list\nSeq_Frame0001_Timestamp = 2.5\nSeq_Frame0000_Timestamp = 2\nSeq_Frame0001_Status = OK\n";
    let (frames, _) =
        read(&format!("{VOLUME}{fields}CompressedData = True\nElementDataFile = a"), &[("a", &zlib(&raw()))]);
    assert_eq!(
        frames.iter().map(|frame| pixels::<u16>(frame)).collect::<Vec<_>>(),
        [&WORDS[..6], &WORDS[6..]]
    );
    assert_eq!(
        frames
            .iter()
            .map(|frame| (frame.stamp().time().as_millis(), frame.metadata().get("Status")))
            .collect::<Vec<_>>(),
        [(2000, None), (2500, Some("OK"))]
    );
}

#[test]
fn files_that_cannot_be_true_are_named_with_the_cause() {
    let (raw, packed) = (raw(), zlib(&raw()));
    let mut wrong_sum = packed.clone();
    *wrong_sum.last_mut().unwrap() ^= 1;
    let with = |fields: &str| format!("{VOLUME}{fields}\nElementDataFile = a.raw");
    let (plain, compressed) = (with(""), with("CompressedData = True"));
    let cases: &[(&str, &[u8], &[&str])] = &[
        (&plain, &raw[..23], &["a.raw", "truncated", "24 bytes"]),
        (&plain.replace("a.raw", "b.raw"), &raw, &["b.raw", "check the name"]),
        (&compressed, &raw, &["a.raw", "damaged"]),
        (&compressed, &wrong_sum, &["a.raw", "damaged"]),
        (&compressed, &packed[..packed.len() - 9], &["a.raw", "truncated"]),
        (&compressed, &packed[..packed.len() - 2], &["a.raw", "truncated"]),
        (&compressed, &zlib(&[0; 25]), &["a.raw", "more than"]),
        (&compressed.replace("3 2 2", "1000 1000 1000"), &packed, &["a.raw", "truncated"]),
        (&plain.replace("3 2 2", "99999 99999 99999"), &raw, &["scan.mhd", "4 GiB"]),
        (&plain.replace("3 2 2", "3 2"), &raw, &["scan.mhd", "`DimSize`", "3 whole numbers"]),
        (&plain.replace("3 2 2", "3 -2 2"), &raw, &["scan.mhd", "`DimSize`"]),
        (&plain.replace("USHORT", "PIXEL"), &raw, &["scan.mhd", "MET_PIXEL"]),
        (&with("NDims = 2"), &raw, &["scan.mhd", "both `3` and `2`"]),
        (&with("ElementSpacing = 0,3 0,3 1"), &raw, &["scan.mhd", "`.` for decimals"]),
        (&with("ElementSpacing = 0 1 1"), &raw, &["scan.mhd", "spacing is 0"]),
        (&with("ElementNumberOfChannels = 5"), &raw, &["scan.mhd", "1 to 4"]),
        (&plain.replace("a.raw", "LIST\na.raw"), &raw, &["scan.mhd", "2 data files"]),
        (VOLUME, &raw, &["scan.mhd", "no `ElementDataFile`"]),
    ];
    for (header, data, words) in cases {
        let (frames, outcome) = read(header, &[("a.raw", data)]);
        assert!(frames.is_empty(), "{words:?}");
        assert_mentions(outcome, words);
    }
}

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn a_mangled_header_is_read_or_refused_by_name(
        changes in prop::collection::vec((
            prop::sample::select(&["NDims", "DimSize", "HeaderSize", "ElementDataFile", "CompressedData", "CompressedDataSize", "BinaryData", "Kinds", "Offset", "TransformMatrix", "ElementSpacing", "ElementNumberOfChannels", "Timestamp", "Seq_Frame0_Timestamp"][..]),
            prop::collection::vec(prop::sample::select(&["0", "1", "2", "4", "-1", "1e308", "nan", "9223372036854775807", "True", "False", "list", "LIST", "LOCAL", "a", "%d", "%999d", "é"][..]), 0..5),
        ), 1..4)
    ) {
        let mut fields: std::collections::BTreeMap<_, String> = [("NDims", "3"), ("DimSize", "3 2 2"), ("ElementType", "MET_USHORT"), ("ElementDataFile", "a")].map(|(key, value)| (key, value.into())).into();
        fields.extend(changes.into_iter().map(|(key, words)| (key, words.join(" "))));
        let header: String = fields.iter().rev().map(|(key, value)| format!("{key} = {value}\n")).collect();
        match read(&header, &[("a", &raw())]) {
            (frames, Ok(())) => prop_assert!(!frames.is_empty()),
            (_, Err(error)) => prop_assert!(matches!(error.cause(), Error::File { .. } | Error::Io { .. }), "{error}"),
        }
    }
}
