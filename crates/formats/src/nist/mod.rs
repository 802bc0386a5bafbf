//! ANSI/NIST-ITL transactions in the traditional encoding.
//!
//! The first record lists the others. Those of types 3 to 8 are binary, and all the rest are tagged text.

mod images;
mod minutiae;
mod tagged;

use ridgetree_template::Template;

use self::tagged::Record;
use crate::{Content, FormatError, MAX_VIEWS, Position, View, bytes::Fields, error::Result, images::Pictures};

const FORMAT: &str = "ANSI/NIST";

/// Ties the records of one impression together.
type ImpressionId = Option<usize>;

pub fn is_transaction(bytes: &[u8]) -> bool {
    [&b"1.01:"[..], b"1.001:", b"1.1:"].iter().any(|tag| bytes.starts_with(tag))
}

pub fn decode(bytes: &[u8], pictures: &mut Pictures) -> Result<Vec<View>> {
    const CONTENTS: usize = 3;
    const IMPRESSION_ID: usize = 2;
    let mut rest = Fields::new(FORMAT, bytes);
    let header = Record::read(&mut rest)?;
    let (mut views, mut marked) = (Vec::new(), Vec::new());
    for entry in header.rows(CONTENTS).skip(1) {
        let kind = entry.number(0).ok_or_else(|| FormatError::damaged(FORMAT, "its list of records is unreadable"))?;
        if (3..=8).contains(&kind) {
            let record = rest.block()?;
            if kind == 4 {
                views.extend(images::binary(record, &header, pictures)?);
            }
            continue;
        }
        let record = Record::read(&mut rest)?;
        let id = record.number(IMPRESSION_ID);
        match kind {
            9 => marked.extend(minutiae::read(&record, pictures.dpi)?.map(|found| (id, found))),
            13 | 14 => views.extend(images::tagged(&record, pictures)?.into_iter().map(|view| (id, view))),
            _ => {}
        }
        if views.len().max(marked.len()) > MAX_VIEWS {
            return Err(FormatError::TooManyViews);
        }
    }
    Ok(joined(views, marked))
}

/// Minutiae of an image in the same file are the same impression, and not a second one.
fn joined(images: Vec<(ImpressionId, View)>, mut marked: Vec<(ImpressionId, (Position, Template))>) -> Vec<View> {
    let mut views = Vec::new();
    for (id, View { position, content }) in images {
        let own = marked.iter().position(|(other, _)| *other == id).filter(|_| matches!(position, Position::One(_)));
        views.push(match (content, own.map(|index| marked.remove(index).1)) {
            (Content::Image(image), Some((stated, template))) => {
                let position = if position == Position::default() { stated } else { position };
                View { position, content: Content::Marked(image, template) }
            }
            (content, _) => View { position, content },
        });
    }
    let alone = |(_, (position, template))| View { position, content: Content::Template(template) };
    views.extend(marked.into_iter().map(alone));
    views
}
