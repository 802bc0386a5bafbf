//! From a file to its prints.

use std::path::Path;

use ridgetree_extract::{corrected_dpi, split_slap};
use ridgetree_formats::{Content, DecodeOptions, Position, View};
use ridgetree_template::{Finger, Image, Template};

use crate::{Error, Extractor, Print, Result};

/// What the caller knows and a file may not say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReadOptions {
    /// The resolution, in place of the file's own. Where neither is given it is 500 dpi.
    pub dpi: Option<f32>,
    /// The width and height of a headerless dump of one byte a pixel.
    pub raw: Option<[usize; 2]>,
    /// The position of a file's only impression. In a file of several, that of those which state none.
    pub position: Option<Position>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

/// What a file holds.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Decoded {
    /// At least one print, each with the image that it was extracted from, if any.
    pub prints: Vec<(Print, Option<Image>)>,
    /// What a person should know: an impression that was passed over, or a resolution that was corrected.
    pub notes: Vec<String>,
}

/// The prints in an image or template file of any known format. There is at least one.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Print>> {
    Extractor::default().read(path, &ReadOptions::default())
}

impl Extractor {
    /// The prints that [`Extractor::decode`] finds in a file. Any error names the file.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Vec<Print>> {
        let path = path.as_ref();
        match ridgetree_formats::read_file(path).map_err(Error::from).and_then(|bytes| self.decode(&bytes, options)) {
            Ok(decoded) => Ok(decoded.prints.into_iter().map(|(print, _)| print).collect()),
            Err(cause) => Err(Error::File { path: path.to_owned(), cause: Box::new(cause) }),
        }
    }

    /// Reads a file's bytes. A slap is split into its fingers, and an empty box on a card is passed over.
    pub fn decode(&self, bytes: &[u8], options: &ReadOptions) -> Result<Decoded> {
        if Template::is_encoded(bytes) && bytes.len() > Print::MAX_TEMPLATE_BYTES {
            return Err(Error::TemplateTooLarge);
        }
        let views = ridgetree_formats::decode(bytes, &DecodeOptions { dpi: options.dpi, raw: options.raw })?;
        let (count, mut decoded, mut failure) = (views.len(), Decoded::default(), None);
        for (number, View { position, content }) in (1..).zip(views) {
            let stated = options.position.as_ref().filter(|_| count == 1 || position == Position::default());
            let is_large = matches!(&content, Content::Image(image) if is_sheet(image));
            let fingers = fingers(stated.unwrap_or(&position), content);
            if is_large {
                let taken = fingers.len();
                decoded.notes.push(format!(
                    "it is larger than a slap, and gave {taken} of at most 4 prints: cut a card into its boxes"
                ));
            }
            for (finger, content) in fingers {
                match self.print_of(content) {
                    Ok((print, image)) => {
                        decoded.notes.extend(image.as_ref().and_then(|image| correction(image, &print)));
                        decoded.prints.push((print.with_finger(finger), image));
                    }
                    Err(error) => {
                        decoded.notes.push(format!("passed over impression {number} of {count}: {error}"));
                        failure.get_or_insert(error);
                    }
                }
            }
        }
        failure.filter(|_| decoded.prints.is_empty()).map_or(Ok(decoded), Err)
    }

    fn print_of(&self, content: Content) -> Result<(Print, Option<Image>)> {
        let from_image = |image| self.extract(&image).map(|print| (print, Some(image)));
        let from_template = |template| Print::from_template(template).map(|print| (print, None));
        match content {
            Content::Image(image) => from_image(image),
            Content::Template(template) => from_template(template),
            // An examiner's marks stand in where the picture is too poor to read.
            Content::Marked(image, template) => from_image(image).or_else(|_| from_template(template)),
        }
    }
}

fn correction(image: &Image, print: &Print) -> Option<String> {
    let used = corrected_dpi(image, print.template())?;
    Some(format!("read at {used:.0} dpi, since its ridge spacing does not fit {:.0}", image.dpi()[0]))
}

/// Whether it may be a scan of a whole card.
fn is_sheet(image: &Image) -> bool {
    const LARGEST_SLAP_INCHES: f32 = 4.5;
    (image.width() as f32 / image.dpi()[0]).max(image.height() as f32 / image.dpi()[1]) > LARGEST_SLAP_INCHES
}

/// The fingers of a slap, or else the impression as it is.
fn fingers(position: &Position, content: Content) -> Vec<(Finger, Content)> {
    let split = match &content {
        Content::Image(image) => split_slap(image, position.fingers()),
        _ => None,
    };
    match split {
        Some(fingers) => fingers.into_iter().map(|(finger, image)| (finger, Content::Image(image))).collect(),
        None => vec![(position.finger(), content)],
    }
}
