//! Where each version of the header keeps its fields. Both have the same ones, in other types.

/// A field's offset and type in version 1, and in version 2.
#[derive(Clone, Copy)]
pub(super) struct Field([(usize, Type); 2]);

#[derive(Clone, Copy)]
enum Type {
    /// Signed, of this many bytes.
    Integer(usize),
    F32,
    F64,
}

const fn real(first: usize, second: usize) -> Field {
    Field([(first, Type::F32), (second, Type::F64)])
}

const fn whole(first: usize, first_size: usize, second: usize, second_size: usize) -> Field {
    Field([(first, Type::Integer(first_size)), (second, Type::Integer(second_size))])
}

const SIZE: Field = whole(0, 4, 0, 4);
pub(super) const DIM: Field = whole(40, 2, 16, 8);
pub(super) const DATATYPE: Field = whole(70, 2, 12, 2);
pub(super) const BITPIX: Field = whole(72, 2, 14, 2);
pub(super) const PIXDIM: Field = real(76, 104);
pub(super) const VOX_OFFSET: Field = Field([(108, Type::F32), (168, Type::Integer(8))]);
/// The slope, and then the intercept.
pub(super) const SCALING: Field = real(112, 176);
pub(super) const UNITS: Field = whole(123, 1, 500, 4);
/// The value of white, and then of black.
pub(super) const SHOWN_RANGE: Field = real(124, 192);
pub(super) const TOFFSET: Field = real(136, 216);
/// The code of the quaternion form, and then of the matrix form.
pub(super) const FORM_CODES: Field = whole(252, 2, 344, 4);
/// b, c and d, and then the origin.
pub(super) const QUATERNION: Field = real(256, 352);
/// Three rows of four.
pub(super) const MATRIX: Field = real(280, 400);
/// Sixteen letters that say what the values are.
pub(super) const INTENT_NAME: Field = whole(328, 1, 508, 1);

const SIZES: [usize; 2] = [348, 540];
const MAGIC: [(usize, &[u8]); 2] = [(344, b"n+1\0"), (4, b"n+2\0\r\n\x1a\n")];

pub(super) struct Header {
    pub bytes: Vec<u8>,
    pub is_big_endian: bool,
    /// The format's version, counted from 0.
    version: usize,
}

impl Header {
    pub const MAX_BYTES: usize = SIZES[1];

    /// For a single file without extensions.
    pub fn new(is_second_version: bool) -> Self {
        let version = usize::from(is_second_version);
        let mut this = Self { bytes: vec![0; SIZES[version] + 4], is_big_endian: false, version };
        let (offset, magic) = MAGIC[version];
        this.bytes[offset..][..magic.len()].copy_from_slice(magic);
        this.set(SIZE, [SIZES[version] as f64]);
        this.set(VOX_OFFSET, [this.bytes.len() as f64]);
        this
    }

    /// Its first field, its own size, gives the version and the byte order.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut forms = [(0, false), (0, true), (1, false), (1, true)].into_iter();
        forms.find_map(|(version, is_big_endian)| {
            let this = Self { bytes: bytes.get(..SIZES[version])?.into(), is_big_endian, version };
            (this.get(SIZE) == [SIZES[version] as f64]).then_some(this)
        })
    }

    /// Whether the pixels follow in this file; `None` for the older Analyze format.
    pub fn is_single_file(&self) -> Option<bool> {
        match self.bytes[MAGIC[self.version].0..] {
            [b'n', kind @ (b'+' | b'i'), b'1' | b'2', ..] => Some(kind == b'+'),
            _ => None,
        }
    }

    fn place(&self, field: Field, index: usize) -> (std::ops::Range<usize>, Type) {
        let (offset, kind) = field.0[self.version];
        let size = match kind {
            Type::Integer(size) => size,
            Type::F32 => 4,
            Type::F64 => 8,
        };
        (offset + index * size..offset + (index + 1) * size, kind)
    }

    pub fn get<const N: usize>(&self, field: Field) -> [f64; N] {
        std::array::from_fn(|index| {
            let (range, kind) = self.place(field, index);
            let (bytes, push) =
                (self.bytes[range].iter(), |bits: u64, byte: &u8| bits << 8 | u64::from(*byte));
            let bits = if self.is_big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) };
            match kind {
                Type::Integer(size) => ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)) as f64,
                Type::F32 => f32::from_bits(bits as u32).into(),
                Type::F64 => f64::from_bits(bits),
            }
        })
    }

    pub fn set(&mut self, field: Field, values: impl IntoIterator<Item = f64>) {
        for (index, value) in values.into_iter().enumerate() {
            let (range, kind) = self.place(field, index);
            let bits = match kind {
                Type::Integer(_) => (value as i64).cast_unsigned(),
                Type::F32 => (value as f32).to_bits().into(),
                Type::F64 => value.to_bits(),
            };
            let size = range.len();
            self.bytes[range].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
    }
}
