use np::Generator;

use super::prelude::*;

fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let (a, b) = (u64::from(counter[0]) * 0xD251_1F53, u64::from(counter[2]) * 0xCD9E_8D57);
        counter = [
            (b >> 32) as u32 ^ counter[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ counter[3] ^ key[1],
            a as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter
}

#[test]
fn draws_are_philox_on_every_device() {
    // The known answer that the generator's authors publish with Random123.
    assert_eq!(philox([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    let bits = |element: u32, draw: u32| philox([element, 0, draw, 0], [7, 5]);
    for gpu in [Gpu::shared().unwrap(), modest_gpu()] {
        gpu.scope(|| {
            let mut random = Generator::new(5 << 32 | 7);
            let fractions: Vec<f32> =
                (0..1001).map(|k| (bits(k, 0)[0] >> 8) as f32 / (1 << 24) as f32).collect();
            assert_eq!(
                *random.uniform(0.0, 1.0, &[7, 143], DType::F32).unwrap().read::<f32>().unwrap(),
                fractions
            );
            for (draw, count) in [(1, 6i64), (2, (1 << 62) + 12345)] {
                let scaled = |k| {
                    let [a, b, c, d] = bits(k, draw).map(u128::from);
                    (((d << 32 | c) * count as u128 + (((b << 32 | a) * count as u128) >> 64)) >> 64) as i64
                        - 3
                };
                let drawn = random.integers(-3, count - 3, &[501], DType::I64).unwrap();
                assert_eq!(*drawn.read::<i64>().unwrap(), (0..501).map(scaled).collect::<Vec<_>>());
            }
        });
    }
}

#[test]
fn draws_follow_their_distributions() {
    let (mut numpy, mut random) = (NumPy::start(), Generator::new(1));
    let mut check = |sample: Result<Array>, distribution: &str| {
        np::save(numpy.path("sample.npy"), sample).unwrap();
        numpy.same(true, &format!("scipy.stats.kstest(load('sample.npy').astype('f8'), scipy.stats.{distribution}.cdf).pvalue > 0.001"));
    };
    for dtype in [DType::F32, DType::F64] {
        check(random.uniform(-2.0, 3.0, &[200_001], dtype), "uniform(-2, 5)");
        check(random.normal(4.0, 0.5, &[200_001], dtype), "norm(4, 0.5)");
    }
    for dtype in [DType::F16, DType::F32] {
        let most = np::max(random.uniform(1000.0, 1001.0, &[200_001], dtype), ..).unwrap();
        assert!(most.astype(DType::F32).unwrap().item::<f32>().unwrap() < 1001.0);
    }
    assert_mentions(random.integers(0, 257, &[1], DType::U8), &["u8", "257"]);
    assert_mentions(random.uniform(1.0, 0.0, &[1], None), &["rises"]);
    assert_mentions(random.normal(0.0, 1.0, &[1], DType::I32), &["i32", "`integers`"]);
}
