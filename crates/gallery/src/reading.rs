//! From a file to its prints.

use std::path::Path;

use ridgetree_formats::{Content, DecodeOptions, Position, View};
use ridgetree_template::Finger;

use crate::{Error, ExtractError, Extractor, Print, Result};

/// What the caller knows and a file may not say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReadOptions {
    /// The resolution, in place of the file's own. Where neither is given it is 500 dpi.
    pub dpi: Option<f32>,
    /// The width and height of a headerless dump of one byte a pixel.
    pub raw: Option<[usize; 2]>,
    /// The position of a file's only impression. In a file of several, that of those which state none.
    pub position: Option<Position>,
}

/// The prints in an image or template file of any known format. There is at least one.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Print>> {
    Extractor::default().read(path, &ReadOptions::default())
}

impl Extractor {
    /// The prints in a file. There is at least one, and any error is an [`Error::File`].
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Vec<Print>> {
        let path = path.as_ref();
        let prints =
            ridgetree_formats::read_file(path).map_err(Error::from).and_then(|bytes| self.decode(&bytes, options));
        prints.map_err(|cause| Error::File { path: path.to_owned(), cause: Box::new(cause) })
    }

    /// The prints in a file's bytes. There is at least one. Empty boxes on a card are passed over.
    pub fn decode(&self, bytes: &[u8], options: &ReadOptions) -> Result<Vec<Print>> {
        let views = ridgetree_formats::decode(bytes, &DecodeOptions { dpi: options.dpi, raw: options.raw })?;
        let (alone, mut prints, mut empty) = (views.len() == 1, Vec::new(), None);
        for mut view in views {
            if let Some(position) =
                options.position.as_ref().filter(|_| alone || view.position == Position::One(Finger::UNKNOWN))
            {
                view.position = position.clone();
            }
            match self.view(view) {
                Ok(found) => prints.extend(found),
                Err(error @ (Error::Extract(ExtractError::Blank | ExtractError::NoRidges) | Error::EmptyTemplate)) => {
                    empty = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        match empty {
            Some(error) if prints.is_empty() => Err(error),
            _ => Ok(prints),
        }
    }

    fn view(&self, View { position, content }: View) -> Result<Vec<Print>> {
        let print = match content {
            Content::Image(image) => self.extract(&image)?,
            Content::Template(template) => Print::from_template(template)?,
            // An examiner's marks stand in where the picture is too poor to read.
            Content::Marked(image, marks) => self.extract(&image).or_else(|_| Print::from_template(marks))?,
        };
        Ok(vec![print.with_finger(position.finger())])
    }
}
