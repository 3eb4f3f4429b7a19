//! Messages as they are on the wire. All numbers are big-endian.

use std::io::{self, Read};
use std::time::Duration;

use crc::{CRC_64_ECMA_182, Crc, Table};

use super::image::Picture;
use super::numbers::{Bytes, pose_bytes, text};
use super::poses::{self, Reading};
use crate::frame::Metadata;

const HEADER_BYTES: usize = 58;
const EXTENDED_HEADER_BYTES: usize = 12;
pub(super) const NAME_BYTES: usize = 20;
const MAX_KEY_BYTES: usize = 1 << 10;
const MAX_BODY_BYTES: u64 = 512 << 20;
/// Numbers of character sets, from IANA.
const ASCII: u16 = 3;
const UTF_8: u16 = 106;
/// Where 3D Slicer and PLUS put a name that is too long for the header.
const LONG_NAME: &str = "IGTL_DEVICE_NAME";

static CHECKSUM: Crc<u64, Table<16>> = Crc::<u64, Table<16>>::new(&CRC_64_ECMA_182);

pub struct Message {
    pub device: String,
    /// The protocol writes an unknown time as 0.
    pub time: Option<Duration>,
    pub metadata: Metadata,
    pub content: Content,
}

pub enum Content {
    Image(Box<Picture>),
    Pose(Reading),
    Text(String),
}

pub enum Incoming {
    /// A message that lists several tools becomes one for each.
    Messages(Vec<Message>),
    /// The message is of a type that is not read here.
    Skipped,
    /// The message was damaged as the text says, but the stream is still in step.
    Damaged(String),
}

/// Reads the next message. An error ends the connection, because nothing marks where the next message starts.
pub fn read(stream: &mut impl Read) -> io::Result<Incoming> {
    let mut header = [0; HEADER_BYTES];
    stream.read_exact(&mut header)?;
    let number = |range: std::ops::Range<usize>| {
        header[range].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    let (version, kind, device, size) =
        (number(0..2), text(&header[2..14], 0), text(&header[14..34], 0), number(42..50));
    let invalid = |problem: String| Err(io::Error::new(io::ErrorKind::InvalidData, problem));
    if !(1..=255).contains(&version) || kind.is_empty() || !kind.bytes().all(|byte| byte.is_ascii_graphic()) {
        return invalid("the peer does not speak OpenIGTLink; check the port".into());
    }
    if size > MAX_BODY_BYTES {
        return invalid(format!(
            "a message of {size} bytes is over the limit of 512 MiB; have the peer send smaller images"
        ));
    }
    let is_known = ["IMAGE", "STRING"].iter().chain(&poses::TYPES).any(|known| *known == kind);
    let is_wanted = is_known && size > 0 && version <= 3;
    // Memory grows with what really comes, whatever the header claims.
    let (mut body, mut limited) = (Vec::with_capacity(size.min(16 << 20) as usize), stream.take(size));
    let received = if is_wanted {
        limited.read_to_end(&mut body)? as u64
    } else {
        io::copy(&mut limited, &mut io::sink())?
    };
    if received < size {
        return if is_wanted {
            Ok(Incoming::Damaged(format!("the connection ended inside a message of type {kind}")))
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        };
    }
    if !is_wanted {
        return Ok(Incoming::Skipped);
    }
    // A fuzzer would never get past this.
    if CHECKSUM.checksum(&body) != number(50..58) && !cfg!(fuzzing) {
        return Ok(Incoming::Damaged(format!("a message of type {kind} has the wrong checksum")));
    }
    let time = Duration::from_secs(number(34..38))
        + Duration::from_nanos((number(38..42) * 1_000_000_000 + (1 << 31)) >> 32);
    let time = (number(34..42) != 0).then_some(time);
    Ok(parse(&kind, device, time, &body, version > 1).map_or_else(
        || {
            Incoming::Damaged(format!(
                "a message of type {kind} contradicts itself, has over 4 channels, or does not fit in memory"
            ))
        },
        Incoming::Messages,
    ))
}

fn parse(
    kind: &str,
    device: String,
    time: Option<Duration>,
    body: &[u8],
    is_extended: bool,
) -> Option<Vec<Message>> {
    let (mut content, mut metadata) = (Bytes(body), Metadata::default());
    if is_extended {
        let (own, index_bytes, text_bytes) = (content.whole(2)?, content.whole(2)?, content.whole(4)?);
        let mut rest = Bytes(body.get(own.max(EXTENDED_HEADER_BYTES)..)?);
        content = Bytes(rest.take(rest.0.len().checked_sub(index_bytes + text_bytes)?)?);
        let mut index = Bytes(rest.take(index_bytes)?);
        for _ in 0..index.whole(2).unwrap_or(0) {
            let (key, encoding, value) = (index.whole(2)?, index.whole(2)?, index.whole(4)?);
            metadata.insert(text(rest.take(key)?, 0), text(rest.take(value)?, encoding));
        }
    }
    let device = metadata.get(LONG_NAME).map_or(device, |name| at_most(name, MAX_KEY_BYTES).into());
    let content = match kind {
        "IMAGE" => Content::Image(Box::new(Picture::parse(content)?)),
        "STRING" => {
            let (encoding, length) = (content.whole(2)?, content.whole(2)?);
            Content::Text(text(content.take(length)?, encoding))
        }
        _ => {
            let message = |(device, reading)| Message {
                device,
                time,
                metadata: Metadata::default(),
                content: Content::Pose(reading),
            };
            return Some(poses::parse(kind, &device, content, &metadata)?.into_iter().map(message).collect());
        }
    };
    Some(vec![Message { device, time, metadata, content }])
}

fn encoding(text: &str) -> [u8; 2] {
    if text.is_ascii() { ASCII } else { UTF_8 }.to_be_bytes()
}

fn at_most(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

impl Message {
    /// Appends it to `bytes`. Only the extended header of version 3 carries metadata.
    pub fn write(mut self, is_extended: bool, bytes: &mut Vec<u8>) -> crate::Result<()> {
        let start = bytes.len();
        bytes.resize(start + HEADER_BYTES + if is_extended { EXTENDED_HEADER_BYTES } else { 0 }, 0);
        let kind = match &self.content {
            Content::Image(picture) => picture.write(bytes).map(|()| "IMAGE")?,
            // 3D Slicer reads no status, so a pose that is not valid is left out, as PLUS leaves it out.
            Content::Pose(Err(_)) => {
                bytes.truncate(start);
                return Ok(());
            }
            Content::Pose(Ok(pose)) => {
                bytes.extend(pose_bytes(pose));
                "TRANSFORM"
            }
            Content::Text(text) => {
                let text = at_most(text, u16::MAX.into());
                bytes.extend([&encoding(text), &(text.len() as u16).to_be_bytes(), text.as_bytes()].concat());
                "STRING"
            }
        };
        if is_extended {
            if self.device.len() > NAME_BYTES {
                self.metadata.insert(LONG_NAME, &self.device);
            }
            // The index's size has 16 bits.
            let fields: Vec<_> = self
                .metadata
                .iter()
                .take(8000)
                .map(|(key, value)| (at_most(key, MAX_KEY_BYTES), at_most(value, 1 << 16)))
                .collect();
            let entry = |(key, value): &(&str, &str)| {
                [&(key.len() as u16).to_be_bytes()[..], &encoding(value), &(value.len() as u32).to_be_bytes()]
                    .concat()
            };
            let index: Vec<u8> = (fields.len() as u16)
                .to_be_bytes()
                .into_iter()
                .chain(fields.iter().flat_map(entry))
                .collect();
            let texts: String = fields.iter().flat_map(|&(key, value)| [key, value]).collect();
            let sizes = [
                &(EXTENDED_HEADER_BYTES as u16).to_be_bytes()[..],
                &(index.len() as u16).to_be_bytes(),
                &(texts.len() as u32).to_be_bytes(),
            ]
            .concat();
            bytes[start + HEADER_BYTES..][..sizes.len()].copy_from_slice(&sizes);
            bytes.extend(index.into_iter().chain(texts.bytes()));
        }
        let (header, body) = bytes[start..].split_at_mut(HEADER_BYTES);
        // The least fraction, which is under a nanosecond, tells a time of 0 from none.
        let stamp = self.time.map_or(0, |time| {
            (time.as_secs() << 32 | (u64::from(time.subsec_nanos()) << 32).div_ceil(1_000_000_000)).max(1)
        });
        let parts: [(usize, &[u8]); 6] = [
            (1, &[1 + u8::from(is_extended)]),
            (2, kind.as_bytes()),
            (14, at_most(&self.device, NAME_BYTES).as_bytes()),
            (34, &stamp.to_be_bytes()),
            (42, &(body.len() as u64).to_be_bytes()),
            (50, &CHECKSUM.checksum(body).to_be_bytes()),
        ];
        parts.iter().for_each(|(offset, part)| header[*offset..][..part.len()].copy_from_slice(part));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{pairing::Pairing, placement::Placement, world};
    use super::*;
    use crate::Image;

    proptest! {
        #![proptest_config(crate::testing::seeded(1024))]
        #[test]
        fn a_message_reads_back_and_no_damage_with_a_right_checksum_panics(
            (kind, is_extended, nanoseconds) in (0..3, any::<bool>(), 0..4_000_000_000_000_000_000u64),
            (device, words) in ("[a-z]{1,20}", "[a-zé =]{0,30}"),
            damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
        ) {
            let (time, mut metadata, mut bytes) = (Some(Duration::from_nanos(nanoseconds)), Metadata::default(), Vec::new());
            metadata.insert("Note", &words);
            let content = match kind {
                0 => {
                    let pixels = Image::from_vec(3, 2, vec![7i16; 6]).unwrap();
                    Content::Image(Box::new(Picture { pixels, pose: world::IDENTITY, is_ras: true, is_to_scale: true }))
                }
                1 => Content::Pose(Ok([[0.5; 4]; 4])),
                _ => Content::Text(words.clone()),
            };
            Message { device: device.clone(), time, metadata, content }.write(is_extended, &mut bytes).unwrap();
            let Ok(Incoming::Messages(mut back)) = read(&mut &bytes[..]) else { panic!("not read back") };
            let back = back.remove(0);
            prop_assert_eq!((back.device, back.time, back.metadata.get("Note")), (device, time, (is_extended && kind != 1).then_some(&*words)));

            let (header, body) = bytes.split_at_mut(HEADER_BYTES);
            damage.iter().for_each(|(at, byte)| body[at.index(body.len())] = *byte);
            header[50..].copy_from_slice(&CHECKSUM.checksum(body).to_be_bytes());
            if let Incoming::Messages(messages) = read(&mut &bytes[..]).unwrap() {
                let mut pairing = Pairing::default();
                messages.into_iter().for_each(|message| pairing.add(message, std::time::Instant::now()));
                prop_assert_eq!(pairing.take().map(|paired| Placement::default().frame(paired)).is_some(), kind == 0);
            }
        }
    }
}
