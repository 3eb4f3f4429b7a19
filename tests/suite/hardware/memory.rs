//! Memory that the host can write on a GPU is write-combined, and very slow to read.

use cineflow::array::HostArray;

use super::*;

#[track_caller]
fn assert_cached(address: usize) {
    let log =
        std::fs::read_to_string(Path::new(&std::env::var_os("MOCK_DUMP").unwrap()).join("log")).unwrap();
    let blocks: Vec<_> =
        log.lines().filter_map(|line| line.strip_prefix("uncached ")?.split_once(' ')).collect();
    assert!(!blocks.is_empty(), "the mock has mapped no uncached memory");
    for (start, length) in blocks {
        assert!(address.wrapping_sub(start.parse().unwrap()) >= length.parse().unwrap(), "it is uncached");
    }
}

#[test]
fn results_and_mapped_arrays_are_read_from_cached_memory() {
    under_mock(INTEGRATED, || {
        let mut host = HostArray::zeros(&[999], DType::I32).unwrap();
        assert!(host.is_unified());
        host.map_write::<i32>().unwrap().fill_with(|place| place as i32);
        let (mut doubled, frame) =
            (array::asarray(&*host * 2).unwrap(), apply(Flip::x(), row(&[1u8, 2])).unwrap());
        assert_cached(doubled.read::<i32>().unwrap().as_ptr().addr());
        assert_cached(frame.read::<u8>().unwrap().as_ptr().addr());

        let mapped = host.map_read::<i32>().unwrap();
        assert_eq!(mapped[998], 998);
        assert_cached(mapped.as_ptr().addr());
        // This is what Python's `mapped` gives NumPy.
        assert_cached(bindings::lend(&mut doubled).unwrap().address);
    });
}
