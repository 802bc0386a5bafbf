use std::fmt;

use ridgetree_store::{NewPrint, PrintRecord, Snapshot, SourceHash, now};
use ridgetree_template::{Finger, Image, KeypointRecipe, Template};

use crate::{DpiDoubt, Error, FormatError, Result, decision::CONCLUSIVE_QUALITY, query::template_of};

/// One impression of one finger, ready to enrol or to search for.
#[derive(Clone)]
pub struct Print {
    pub(crate) template: Template,
    pub(crate) finger: Finger,
    pub(crate) source: SourceHash,
    /// A PNG file, for a gallery that keeps images.
    pub(crate) image: Option<Vec<u8>>,
    /// When it was first enrolled, if it comes from a gallery.
    pub(crate) enrolled_at: Option<u64>,
}

impl Print {
    /// Far above any template with SIFT keypoints. Only sections of unknown kinds can reach it.
    pub const MAX_TEMPLATE_BYTES: usize = 4 << 20;

    /// Extracts the print from an image.
    pub fn from_image(image: &Image) -> Result<Self> {
        Extractor::default().extract(image)
    }

    /// Takes a template that has minutiae or ridges.
    pub fn from_template(template: Template) -> Result<Self> {
        if template.minutiae().is_empty() && template.ridges().is_none() {
            return Err(Error::EmptyTemplate);
        }
        let bytes = template.to_bytes();
        if bytes.len() > Self::MAX_TEMPLATE_BYTES {
            return Err(Error::TemplateTooLarge);
        }
        let source = hash(&[&bytes]);
        Ok(Self { template, finger: Finger::UNKNOWN, source, image: None, enrolled_at: None })
    }

    /// An enrolled print, without its image.
    pub(crate) fn stored(snapshot: &dyn Snapshot, record: &PrintRecord) -> Result<Self> {
        let &PrintRecord { finger, source, enrolled_at, .. } = record;
        Ok(Self {
            template: template_of(snapshot, record)?,
            finger,
            source,
            image: None,
            enrolled_at: Some(enrolled_at),
        })
    }

    pub(crate) fn to_new(&self) -> NewPrint<'_> {
        let Self { template, finger, source, image, enrolled_at } = self;
        let enrolled_at = enrolled_at.unwrap_or_else(now);
        NewPrint { template, finger: *finger, enrolled_at, source: *source, image: image.as_deref() }
    }

    /// Says which finger it is. Only a search for duplicates compares prints of two different known positions.
    #[must_use]
    pub fn with_finger(self, finger: Finger) -> Self {
        Self { finger, ..self }
    }

    /// As a search for duplicates takes it. Positions are often swapped by mistake, or to enrol twice on purpose.
    pub(crate) fn without_position(&self) -> Self {
        Self { template: self.template.clone(), finger: Finger::UNKNOWN, image: None, ..*self }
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

    /// Why its resolution may have been wrong, which can hide a match.
    #[doc(hidden)]
    pub fn dpi_doubt(&self) -> Option<DpiDoubt> {
        DpiDoubt::of(&self.template)
    }

    /// Whether it is sound enough for "no match" to be trusted.
    pub(crate) fn is_conclusive(&self) -> bool {
        self.quality() >= CONCLUSIVE_QUALITY && self.dpi_doubt().is_none()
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
pub struct Extractor {
    pub(crate) keep_images: bool,
    pub(crate) keypoints: Option<KeypointRecipe>,
}

impl Extractor {
    /// Extracts the print from an image.
    pub fn extract(&self, image: &Image) -> Result<Print> {
        let template = match &self.keypoints {
            Some(recipe) => ridgetree_sift::extract(image, recipe)?,
            None => ridgetree_extract::extract(image)?,
        };
        let [across, down] = image.dpi();
        let shape = [image.width() as u32, across.round() as u32, down.round() as u32].map(u32::to_le_bytes);
        let source = hash(&[shape.as_flattened(), image.pixels()]);
        let encode = || ridgetree_formats::encode_png(image.pixels(), [image.width(), image.height()], image.dpi());
        let image = self.keep_images.then(encode).transpose().map_err(FormatError::from)?;
        Ok(Print { template, finger: Finger::UNKNOWN, source, image, enrolled_at: None })
    }
}

pub(crate) fn hash(parts: &[&[u8]]) -> SourceHash {
    let (mut hasher, mut hash) = (blake3::Hasher::new(), SourceHash::default());
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize_xof().fill(&mut hash);
    hash
}
