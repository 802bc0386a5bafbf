use std::fmt;

use ridgetree_store::SourceHash;
use ridgetree_template::{Finger, Image, Template};

use crate::{Error, Result};

/// One impression of one finger, ready to enrol or to search for.
#[derive(Clone)]
pub struct Print {
    pub(crate) template: Template,
    pub(crate) finger: Finger,
    pub(crate) source: SourceHash,
}

impl Print {
    /// Extracts the print from an image.
    pub fn from_image(image: &Image) -> Result<Self> {
        Extractor::default().extract(image)
    }

    /// Takes a template that has minutiae or ridges.
    pub fn from_template(template: Template) -> Result<Self> {
        if template.minutiae().is_empty() && template.ridges().is_none() {
            return Err(Error::EmptyTemplate);
        }
        Ok(Self { source: hash(&[&template.to_bytes()]), template, finger: Finger::UNKNOWN })
    }

    /// Says which finger it is. Prints of two different known positions are never compared.
    #[must_use]
    pub fn with_finger(self, finger: Finger) -> Self {
        Self { finger, ..self }
    }

    /// What is stored and compared.
    pub fn template(&self) -> &Template {
        &self.template
    }

    /// Which finger it is.
    pub fn finger(&self) -> Finger {
        self.finger
    }

    /// How much evidence it holds, from 0 to 100.
    pub fn quality(&self) -> u8 {
        self.template.quality()
    }
}

impl fmt::Debug for Print {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Print({} finger, {:?})", self.finger, self.template)
    }
}

/// Turns images into prints. [`Gallery::extractor`](crate::Gallery::extractor) gives one that adds whatever that
/// gallery has opted into.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Extractor {}

impl Extractor {
    /// Extracts the print from an image.
    pub fn extract(&self, image: &Image) -> Result<Print> {
        let template = ridgetree_extract::extract(image)?;
        let [across, down] = image.dpi();
        let shape = [image.width() as u32, across.round() as u32, down.round() as u32].map(u32::to_le_bytes);
        Ok(Print { template, finger: Finger::UNKNOWN, source: hash(&[shape.as_flattened(), image.pixels()]) })
    }
}

fn hash(parts: &[&[u8]]) -> SourceHash {
    let (mut hasher, mut hash) = (blake3::Hasher::new(), SourceHash::default());
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize_xof().fill(&mut hash);
    hash
}
