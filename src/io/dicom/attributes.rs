//! Reads the attributes that come before the pixels, within limits.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};

use dicom_core::dictionary::DataDictionary;
use dicom_core::{DataElementHeader, PrimitiveValue, Tag, VR};
use dicom_dictionary_std::{StandardDataDictionary, tags, uids};
use dicom_encoding::text::SpecificCharacterSet;
use dicom_encoding::transfer_syntax::DynDecoder;
use dicom_encoding::{Endianness, TransferSyntax, TransferSyntaxIndex};
use dicom_parser::dataset::LazyDataToken;
use dicom_parser::dataset::lazy_read::LazyDataSetReader;
use dicom_parser::{StatefulDecode, StatefulDecoder};
use dicom_transfer_syntax_registry::TransferSyntaxRegistry;

use super::unknown_types::Retyping;
use super::{Problem, damaged};
use crate::frame::Metadata;

const PREAMBLE_BYTES: u64 = 132;
const MAX_DEPTH: usize = 32;
const MAX_KEPT_BYTES: u64 = 256 << 20;
/// Nothing that is needed here is longer. Longer values, like private ones, are passed over.
const MAX_VALUE_BYTES: u32 = 4 << 20;
/// About what an entry of a table takes beside its value.
const BYTES_PER_ENTRY: u64 = 128;
const BYTES_PER_TEXT: u64 = 48;
const PIXEL_TAGS: [Tag; 3] = [tags::PIXEL_DATA, tags::FLOAT_PIXEL_DATA, tags::DOUBLE_FLOAT_PIXEL_DATA];

/// A data set, or one item of a sequence.
#[derive(Default)]
pub(super) struct Attributes {
    values: HashMap<Tag, (VR, PrimitiveValue)>,
    sequences: HashMap<Tag, Vec<Attributes>>,
}

/// The element that holds the pixels.
pub(super) struct PixelData {
    pub tag: Tag,
    pub vr: VR,
    /// Where its value starts.
    pub start: u64,
    /// `None` if it is a sequence of fragments.
    pub length: Option<u64>,
}

impl Attributes {
    pub fn value(&self, tag: Tag) -> Option<&PrimitiveValue> {
        self.values.get(&tag).map(|(_, value)| value)
    }

    pub fn text(&self, tag: Tag) -> Option<String> {
        Some(self.value(tag)?.to_str().trim().to_string()).filter(|text| !text.is_empty())
    }

    /// None unless all are finite.
    pub fn numbers(&self, tag: Tag) -> Vec<f64> {
        let typed = self.values.get(&tag).filter(|(vr, _)| *vr != VR::UN);
        let numbers = typed.and_then(|(_, value)| value.to_multi_float64().ok());
        numbers.filter(|numbers| numbers.iter().all(|number| number.is_finite())).unwrap_or_default()
    }

    pub fn number(&self, tag: Tag) -> Option<f64> {
        self.numbers(tag).first().copied()
    }

    pub fn items(&self, tag: Tag) -> &[Self] {
        self.sequences.get(&tag).map_or(&[], Vec::as_slice)
    }

    /// Where an enhanced file keeps `group` for a frame. Other files have its attributes at the top.
    pub fn group(&self, group: Tag, frame: usize) -> &Self {
        let places = [
            (tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE, frame),
            (tags::SHARED_FUNCTIONAL_GROUPS_SEQUENCE, 0),
        ];
        places
            .into_iter()
            .find_map(|(tag, item)| self.items(tag).get(item)?.items(group).first())
            .unwrap_or(self)
    }

    /// The short texts, by their keywords.
    pub fn metadata(&self) -> Metadata {
        use VR::*;
        let mut metadata = Metadata::default();
        for (&tag, (vr, _)) in &self.values {
            if let (AS | CS | DA | DS | IS | LO | PN | SH | TM | UI, Some(entry)) =
                (vr, StandardDataDictionary.by_tag(tag))
                && let Some(text) = self.text(tag).filter(|text| text.len() <= 256)
            {
                metadata.insert(entry.alias, text);
            }
        }
        metadata
    }
}

pub(super) fn keyword(tag: Tag) -> &'static str {
    StandardDataDictionary.by_tag(tag).map_or("?", |entry| entry.alias)
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    damaged(format!("the DICOM header is truncated or damaged ({cause})"))
}

fn syntax(uid: &str) -> Result<&'static TransferSyntax, Problem> {
    TransferSyntaxRegistry.get(uid).ok_or_else(|| {
        format!("the transfer syntax `{}` is unknown; export the file uncompressed", uid.escape_debug())
    })
}

/// Passes the preamble and the file's meta group. Old files lack both.
pub(super) fn read_syntax(file: &mut BufReader<File>) -> Result<&'static TransferSyntax, Problem> {
    let peek = |file: &mut BufReader<File>, bytes: usize| {
        let position = file.stream_position()?;
        // Seeking empties the buffer, so that it cannot end among these bytes.
        file.seek(SeekFrom::Start(position))?;
        file.fill_buf().map(|buffer| buffer[..bytes.min(buffer.len())].to_vec())
    };
    if peek(file, PREAMBLE_BYTES as usize).map_err(unreadable)?.get(128..) == Some(b"DICM") {
        file.seek(SeekFrom::Start(PREAMBLE_BYTES)).map_err(unreadable)?;
    }
    let mut stated = None;
    loop {
        match peek(file, 6).map_err(unreadable)?[..] {
            [2, 0, ..] => {}
            _ if let Some(stated) = stated => return Ok(stated),
            [8, 0, _, _, b'A'..=b'Z', b'A'..=b'Z'] => return syntax(uids::EXPLICIT_VR_LITTLE_ENDIAN),
            [8, 0, ..] => return syntax(uids::IMPLICIT_VR_LITTLE_ENDIAN),
            _ => return Err(damaged("this has no whole DICOM header")),
        }
        let mut decoder =
            StatefulDecoder::new_with_ts(&mut *file, syntax(uids::EXPLICIT_VR_LITTLE_ENDIAN)?, 0)
                .map_err(unreadable)?;
        let header = decoder.decode_header().map_err(unreadable)?;
        if header.tag == tags::TRANSFER_SYNTAX_UID && header.len.0 <= 128 {
            stated = Some(syntax(decoder.read_value(&header).map_err(unreadable)?.to_str().trim())?);
        } else {
            decoder.skip_bytes(header.len.0).map_err(unreadable)?;
        }
    }
}

/// Reads on from where [`read_syntax`] ended. A file such as a report has no pixels.
pub(super) fn read(
    file: &mut BufReader<File>,
    stated: &TransferSyntax,
) -> Result<(Attributes, Option<PixelData>), Problem> {
    // Some writers claim explicit types and then leave them out.
    let lacks_types =
        file.fill_buf().map_err(unreadable)?.get(4).is_some_and(|byte| !byte.is_ascii_uppercase());
    let stated = if lacks_types { syntax(uids::IMPLICIT_VR_LITTLE_ENDIAN)? } else { stated };
    let decoder: DynDecoder<_> = match stated.endianness() {
        Endianness::Little if stated.uid() != uids::IMPLICIT_VR_LITTLE_ENDIAN => {
            Box::new(Retyping::default())
        }
        _ => stated.decoder_for().ok_or_else(|| unreadable("its encoding is unknown"))?,
    };
    let decoder =
        StatefulDecoder::new(&mut *file, decoder, stated.basic_decoder(), SpecificCharacterSet::default());
    let mut reader = LazyDataSetReader::new(decoder);
    // The sequences that are open, each with the item that holds it.
    let (mut open, mut current, mut kept) = (Vec::<(Attributes, Tag)>::new(), Attributes::default(), 0);
    let stray = || damaged("the DICOM header has an item or delimiter outside its sequence");
    let mut is_in_item = true;
    let (tag, vr, length) = loop {
        let Some(token) = reader.advance() else {
            return if open.is_empty() {
                Ok((current, None))
            } else {
                Err(unreadable("it ends inside a sequence"))
            };
        };
        let sequence = match token.map_err(unreadable)? {
            LazyDataToken::ElementHeader(DataElementHeader { tag, vr, len })
                if open.is_empty() && PIXEL_TAGS.contains(&tag) =>
            {
                break (tag, vr, Some(len.0.into()));
            }
            LazyDataToken::PixelSequenceStart if open.is_empty() => break (tags::PIXEL_DATA, VR::OB, None),
            LazyDataToken::PixelSequenceStart => Some(tags::PIXEL_DATA),
            LazyDataToken::SequenceStart { tag, .. } => Some(tag),
            LazyDataToken::ItemStart { .. } if !std::mem::replace(&mut is_in_item, true) => None,
            LazyDataToken::ItemEnd if std::mem::take(&mut is_in_item) => {
                let (holder, tag) = open.last_mut().ok_or_else(stray)?;
                holder.sequences.entry(*tag).or_default().push(std::mem::take(&mut current));
                None
            }
            LazyDataToken::SequenceEnd if !std::mem::replace(&mut is_in_item, true) => {
                current = open.pop().ok_or_else(stray)?.0;
                None
            }
            LazyDataToken::ItemStart { .. } | LazyDataToken::ItemEnd | LazyDataToken::SequenceEnd => {
                return Err(stray());
            }
            LazyDataToken::LazyValue { header, decoder }
                if header.tag.group().is_multiple_of(2) && header.len.0 <= MAX_VALUE_BYTES =>
            {
                let value = decoder.read_value_preserved(&header).map_err(unreadable)?;
                let texts = value.strings().map_or(0, <[_]>::len) as u64;
                kept += u64::from(header.len.0) + texts * BYTES_PER_TEXT;
                current.values.insert(header.tag, (header.vr, value));
                None
            }
            other => other.skip().map(|()| None).map_err(unreadable)?,
        };
        if let Some(tag) = sequence {
            open.push((std::mem::take(&mut current), tag));
            is_in_item = false;
        }
        kept += BYTES_PER_ENTRY;
        if open.len() > MAX_DEPTH || kept > MAX_KEPT_BYTES {
            return Err(damaged(format!("the attributes take over 256 MiB or nest over {MAX_DEPTH} deep")));
        }
    };
    drop(reader);
    Ok((current, Some(PixelData { tag, vr, length, start: file.stream_position().map_err(unreadable)? })))
}
