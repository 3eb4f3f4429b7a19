//! Reads elements of the type UN, which an archive leaves where it did not know an attribute.
//!
//! Such a value is as implicit little endian would have it, and so is all within such a sequence (PS3.5, 6.2.2).

use std::cell::Cell;
use std::io::Read;

use dicom_core::dictionary::DataDictionary;
use dicom_core::header::SequenceItemHeader;
use dicom_core::{DataElementHeader, Tag, VR};
use dicom_dictionary_std::StandardDataDictionary;
use dicom_encoding::decode::implicit_le::StandardImplicitVRLittleEndianDecoder as Implicit;
use dicom_encoding::decode::{
    Decode, DecodeFrom, Result, explicit_le::ExplicitVRLittleEndianDecoder as Explicit,
};

const ITEM_HEADER_BYTES: u64 = 8;

/// Explicit little endian, except within a sequence of unknown type.
#[derive(Default)]
pub(super) struct Retyping(Cell<Within>);

/// What is left of such a sequence.
#[derive(Clone, Copy, Default)]
enum Within {
    #[default]
    Nothing,
    Bytes(u64),
    /// So many sequences of undefined length are open.
    Delimiters(u64),
}

impl Retyping {
    fn pass(&self, bytes: u64, opened: i64) {
        self.0.set(match self.0.get() {
            Within::Bytes(left) if left > bytes => Within::Bytes(left - bytes),
            Within::Delimiters(open) if let open @ 1.. = open.saturating_add_signed(opened) => {
                Within::Delimiters(open)
            }
            _ => Within::Nothing,
        });
    }
}

impl Decode for Retyping {
    fn decode_header<S: ?Sized + Read>(&self, source: &mut S) -> Result<(DataElementHeader, usize)> {
        if !matches!(self.0.get(), Within::Nothing) {
            let (header, bytes) = Decode::decode_header(&Implicit::default(), source)?;
            let value = header.len.get().filter(|_| header.vr != VR::SQ).unwrap_or(0);
            self.pass(bytes as u64 + u64::from(value), header.len.is_undefined().into());
            return Ok((header, bytes));
        }
        let (mut header, bytes) = Decode::decode_header(&Explicit::default(), source)?;
        if header.vr == VR::UN && header.tag.group() != 0xfffe {
            header.vr = StandardDataDictionary.by_tag(header.tag).map_or(VR::UN, |known| known.vr.relaxed());
            match header.len.get() {
                None => self.0.set(Within::Delimiters(1)),
                Some(length @ 1..) if header.vr == VR::SQ => self.0.set(Within::Bytes(length.into())),
                Some(_) => {}
            }
        }
        Ok((header, bytes))
    }

    fn decode_item_header<S: ?Sized + Read>(&self, source: &mut S) -> Result<SequenceItemHeader> {
        let header = Decode::decode_item_header(&Explicit::default(), source)?;
        self.pass(ITEM_HEADER_BYTES, -i64::from(header == SequenceItemHeader::SequenceDelimiter));
        Ok(header)
    }

    fn decode_tag<S: ?Sized + Read>(&self, source: &mut S) -> Result<Tag> {
        Decode::decode_tag(&Explicit::default(), source)
    }
}

impl<S: ?Sized + Read> DecodeFrom<S> for Retyping {
    fn decode_header(&self, source: &mut S) -> Result<(DataElementHeader, usize)> {
        Decode::decode_header(self, source)
    }

    fn decode_item_header(&self, source: &mut S) -> Result<SequenceItemHeader> {
        Decode::decode_item_header(self, source)
    }

    fn decode_tag(&self, source: &mut S) -> Result<Tag> {
        Decode::decode_tag(self, source)
    }
}
