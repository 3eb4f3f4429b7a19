//! What the PLUS toolkit adds to the formats that it writes.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::Duration;

use crate::frame::{Form, Geometry, ImageSpec, Metadata, RfLayout};

/// A tracked sequence has about a kilobyte of fields for each frame.
pub(super) const MAX_HEADER_BYTES: u64 = 512 << 20;
pub(super) const ORIENTATION: &str = "UltrasoundImageOrientation";
pub(super) const IMAGE_TYPE: &str = "UltrasoundImageType";
pub(super) const TIMESTAMP: &str = "Timestamp";
const PREFIX: &str = "Seq_Frame";

/// The `Seq_FrameNNNN_Name` fields. Each frame's are one text, because they may be millions.
#[derive(Default)]
pub struct FrameFields(HashMap<u64, String>);

impl FrameFields {
    /// Keeps the field if it is a frame's.
    pub fn take(&mut self, key: &str, value: &str) -> bool {
        let numbered =
            key.split_at_checked(PREFIX.len()).filter(|(start, _)| start.eq_ignore_ascii_case(PREFIX));
        let parts = numbered.and_then(|(_, rest)| rest.split_once('_'));
        let Some((frame, name)) = parts.and_then(|(number, name)| Some((number.parse().ok()?, name))) else {
            return false;
        };
        let _ = write!(self.0.entry(frame).or_default(), "{}\0{value}\0", spelled(name));
        true
    }

    /// How many frames have fields.
    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }

    /// A frame's fields on top of the `shared` ones, and its time.
    pub fn of(&self, frame: u64, shared: &Metadata) -> (Metadata, Option<Duration>) {
        let (mut metadata, mut time) = (shared.clone(), None);
        let mut parts = self.0.get(&frame).into_iter().flat_map(|text| text.split('\0'));
        while let Some((name, value)) = parts.next().zip(parts.next()) {
            metadata.insert(name, value);
            time = if name == TIMESTAMP { seconds(value) } else { time };
        }
        (metadata, time)
    }
}

pub(super) fn frame_key(frame: usize, name: &str) -> String {
    format!("{PREFIX}{frame:04}_{name}")
}

/// One spelling for the fields that have a meaning here. NRRD's are `ultrasound image type` and so on.
pub(super) fn spelled(name: &str) -> &str {
    let letters = || name.bytes().filter(|byte| *byte != b' ').map(|byte| byte.to_ascii_lowercase());
    let is_it = |known: &&str| letters().eq(known.bytes().map(|byte| byte.to_ascii_lowercase()));
    [ORIENTATION, IMAGE_TYPE, TIMESTAMP].into_iter().find(is_it).unwrap_or(name)
}

/// Plain decimals are read exactly, because a float would round the seconds since 1970.
fn seconds(text: &str) -> Option<Duration> {
    let exact = text.split_once('.').filter(|(_, part)| part.len() <= 9).and_then(|(whole, part)| {
        Some(Duration::new(whole.parse().ok()?, format!("{part:0<9}").parse().ok()?))
    });
    exact.or_else(|| Duration::try_from_secs_f64(text.parse().ok()?).ok())
}

pub(super) fn seconds_text(time: Duration) -> String {
    format!("{}.{:09}", time.as_secs(), time.subsec_nanos())
}

/// `geometry` with PLUS's conventions: a spacing of 1 is a placeholder, and the orientation sets
/// the direction unless the header has one.
pub(super) fn geometry(geometry: Geometry, shared: &Metadata, per_frame: &FrameFields) -> Geometry {
    let (code, plain) = (shared.get(ORIENTATION), Geometry::default());
    let is_placeholder = geometry.spacing() == Some([1.0; 3]) && (code.is_some() || per_frame.count() > 0);
    let geometry = if is_placeholder { geometry.with_spacing([0.0; 3]) } else { geometry };
    let coded = code.filter(|_| geometry.direction() == plain.direction()).and_then(direction);
    coded.map_or(geometry, |direction| geometry.with_direction(direction))
}

/// The form of a sequence whose image type is one of RF.
pub(super) fn rf_form(shared: &Metadata, spec: &ImageSpec) -> Option<Form> {
    let name = shared.get(IMAGE_TYPE).filter(|_| spec.channels() == 1 && spec.extent()[2] == 1)?;
    RfLayout::NAMES
        .iter()
        .find(|(_, known)| known.eq_ignore_ascii_case(name))
        .map(|(layout, _)| Form::Lines(*layout))
}

/// The type to write. What is made of RF lines is no longer laid out as they were.
pub(super) fn image_type<'a>(metadata: &'a Metadata, spec: &ImageSpec) -> Option<&'a str> {
    let kept = RfLayout::NAMES.iter().find(|(layout, _)| spec.signal.form == Form::Lines(*layout));
    let stated = metadata.get(IMAGE_TYPE).map(|name| match name.to_uppercase().starts_with("RF_") {
        true if spec.channels() == 3 => "RGB_COLOR",
        true => "BRIGHTNESS",
        false => name,
    });
    kept.map(|(_, name)| *name).or(stated)
}

/// The code of a direction, if it has one.
pub(super) fn orientation(of: [[f64; 3]; 3]) -> Option<String> {
    let pairs = ["MF", "UF", "MN", "UN", "FM", "FU", "NM", "NU"];
    let mut codes = ["A", "D"].into_iter().flat_map(|z| pairs.map(|pair| [pair, z].concat()));
    codes.find(|code| direction(code) == Some(of))
}

/// The direction of an image whose orientation is a code such as `MF` or `UNA`, or `None` for `XX`.
///
/// Each letter says where an axis points: to the probe's marked or unmarked side, far from it or
/// near, ascending or descending. PLUS's transforms take the image as `MFA`, so that is upright.
fn direction(code: &str) -> Option<[[f64; 3]; 3]> {
    let axis = |letter: u8| b"MUFNAD".iter().position(|&known| known == letter.to_ascii_uppercase());
    let letters = match *code.as_bytes() {
        [x, y] => [x, y, b'A'],
        [x, y, z] => [x, y, z],
        _ => return None,
    };
    let [x, y, z] = [axis(letters[0])?, axis(letters[1])?, axis(letters[2])?];
    let along =
        |axis: usize| [0, 1, 2].map(|world| if world == axis / 2 { [1.0, -1.0][axis % 2] } else { 0.0 });
    (x / 2 + y / 2 == 1 && z / 2 == 2).then(|| [x, y, z].map(along))
}
