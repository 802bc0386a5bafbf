//! Tagged records: numbered fields, which hold rows of items.

use super::FORMAT;
use crate::{FormatError, bytes::Fields, error::Result};

const FIELD_SEPARATOR: u8 = 0x1d;
const ROW_SEPARATOR: u8 = 0x1e;
const ITEM_SEPARATOR: u8 = 0x1f;

/// This field comes last and holds bytes, in which separators mean nothing.
const DATA: usize = 999;

pub struct Record<'a> {
    /// Without the separator that ends it.
    bytes: &'a [u8],
}

#[derive(Clone, Copy)]
pub struct Row<'a>(&'a [u8]);

impl<'a> Record<'a> {
    /// Takes the next record, whose first field is its length.
    pub fn read(rest: &mut Fields<'a>) -> Result<Self> {
        let length = split_tag(rest.rest).and_then(|(_, value)| {
            let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
            parse::<usize>(&value[..digits]).filter(|&length| length > 0)
        });
        let length = length.ok_or_else(|| FormatError::damaged(FORMAT, "a record does not start with its length"))?;
        Ok(Self { bytes: &rest.take(length)?[..length - 1] })
    }

    fn field(&self, wanted: usize) -> Option<&'a [u8]> {
        let mut rest = self.bytes;
        loop {
            let (number, value) = split_tag(rest)?;
            let end = if number == DATA { None } else { value.iter().position(|&byte| byte == FIELD_SEPARATOR) };
            if number == wanted {
                return Some(&value[..end.unwrap_or(value.len())]);
            }
            rest = &value[end? + 1..];
        }
    }

    pub fn data(&self) -> Option<&'a [u8]> {
        self.field(DATA)
    }

    pub fn rows(&self, field: usize) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let rows = self.field(field).unwrap_or_default().split(|&byte| byte == ROW_SEPARATOR);
        rows.filter(|row| !row.is_empty()).map(Row)
    }

    /// A field's first item.
    pub fn text(&self, field: usize) -> Option<&'a str> {
        self.rows(field).next()?.text(0)
    }

    pub fn number<T: std::str::FromStr>(&self, field: usize) -> Option<T> {
        self.rows(field).next()?.number(0)
    }

    /// This field and the next: the horizontal value and the vertical.
    pub fn pair(&self, field: usize) -> Option<[usize; 2]> {
        Some([self.number(field)?, self.number(field + 1)?])
    }
}

impl<'a> Row<'a> {
    pub fn text(self, item: usize) -> Option<&'a str> {
        str::from_utf8(self.0.split(|&byte| byte == ITEM_SEPARATOR).nth(item)?).ok()
    }

    pub fn number<T: std::str::FromStr>(self, item: usize) -> Option<T> {
        self.text(item)?.trim().parse().ok()
    }
}

/// Splits `14.003:rest` into 3 and the rest.
fn split_tag(bytes: &[u8]) -> Option<(usize, &[u8])> {
    const LONGEST_TAG: usize = 16;
    let colon = bytes.iter().take(LONGEST_TAG).position(|&byte| byte == b':')?;
    Some((parse(bytes[..colon].rsplit(|&byte| byte == b'.').next()?)?, &bytes[colon + 1..]))
}

fn parse<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}
