//! The Exif block of a JPEG or PNG file.

use exif::{In, Tag, Value};

use super::{CENTIMETRES_AN_INCH, Dpi};

pub struct Exif(Option<exif::Exif>);

impl Exif {
    /// A block that is missing or unreadable has no tags.
    pub fn read(block: Option<&[u8]>) -> Self {
        Self(block.and_then(|block| exif::Reader::new().read_raw(block.to_vec()).ok()))
    }

    pub fn orientation(&self) -> Option<u32> {
        self.value(Tag::Orientation)?.get_uint(0)
    }

    pub fn dpi(&self) -> Option<Dpi> {
        let in_centimetres = self.value(Tag::ResolutionUnit).and_then(|value| value.get_uint(0)) == Some(3);
        let units_an_inch = if in_centimetres { CENTIMETRES_AN_INCH } else { 1.0 };
        let along = |axis| match self.value(axis)? {
            Value::Rational(values) => Some(values.first()?.to_f32() * units_an_inch),
            _ => None,
        };
        Some([along(Tag::XResolution)?, along(Tag::YResolution)?])
    }

    fn value(&self, tag: Tag) -> Option<&Value> {
        Some(&self.0.as_ref()?.get_field(tag, In::PRIMARY)?.value)
    }
}
