//! Reads the elements and attributes of an XML file.

use std::io::Read;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};

use crate::{Error, Result};

/// PLUS's largest configurations have some tens of kilobytes.
const MAX_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 64;
const MAX_ATTRIBUTES: usize = 256;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
}

impl Element {
    pub fn children_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name.eq_ignore_ascii_case(name))
    }

    fn opened(tag: &BytesStart) -> Result<Self, String> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut this = Self { name: text(tag.name().as_ref()), ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| format!("in `{}`, {error}", this.name))?;
            if this.attributes.len() == MAX_ATTRIBUTES {
                return Err(format!("`{}` has over {MAX_ATTRIBUTES} attributes", this.name));
            }
            let written = text(&attribute.value);
            let value = quick_xml::escape::unescape(&written).map_or_else(|_| written.clone(), Into::into);
            this.attributes.push((text(attribute.key.as_ref()), value));
        }
        Ok(this)
    }
}

/// Gives an element without a name, whose children are the file's outermost elements.
pub fn read(path: &Path) -> Result<Element> {
    if !std::fs::metadata(path).map_err(Error::reading(path))?.is_file() {
        return Err(Error::file(path, "this is not a file; give PLUS's XML configuration"));
    }
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(Error::reading(path))?;
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::file(path, "this is over the limit of 1 MiB; give PLUS's XML configuration"));
    }
    // A byte order mark overrules the encoding. Without one, what is not UTF-8 was written on Windows.
    let is_utf8 = std::str::from_utf8(&bytes).is_ok();
    let (text, ..) = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 }.decode(&bytes);
    let mut reader = quick_xml::Reader::from_str(&text);
    parse(&mut reader).map_err(|problem| {
        let end = reader.buffer_position().try_into().unwrap_or(usize::MAX);
        let line = 1 + text.bytes().take(end).filter(|byte| *byte == b'\n').count();
        Error::file(path, format!("this is not valid XML at line {line} ({problem}); correct it"))
    })
}

fn parse(reader: &mut quick_xml::Reader<&[u8]>) -> Result<Element, String> {
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut current, mut parents) = (Element::default(), Vec::<Element>::new());
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(_) if parents.len() == MAX_DEPTH => {
                return Err(format!("its elements are nested over {MAX_DEPTH} deep"));
            }
            Event::Start(tag) => parents.push(std::mem::replace(&mut current, Element::opened(&tag)?)),
            Event::End(_) => {
                let parent = parents.pop().ok_or("an element ends that has not begun")?;
                let ended = std::mem::replace(&mut current, parent);
                current.children.push(ended);
            }
            Event::Eof if parents.is_empty() => return Ok(current),
            Event::Eof => return Err(format!("it ends inside `{}`", current.name)),
            _ => {}
        }
    }
}
