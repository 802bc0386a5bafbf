//! The standard records of minutiae and of finger images.

mod finger_image;
mod marks;
mod read;
mod write;
mod xyt;

pub use finger_image::{IMAGE_MAGIC, decode_images};
pub use marks::{Mark, Origin, template};
pub use read::{MINUTIAE_MAGIC, decode_minutiae};
pub use write::TemplateFormat;
pub use xyt::decode_xyt;

use crate::{bytes::Fields, error::Result};

/// Passes over what opens a representation in the 2011 editions of ISO 19794: time, device, qualities, certificates.
fn skip_capture_details(fields: &mut Fields, certified: bool) -> Result<()> {
    const TIME_AND_DEVICE: usize = 14;
    let qualities = fields.skip(TIME_AND_DEVICE)?.number(1)?;
    fields.skip(5 * qualities)?;
    if certified {
        let certificates = fields.number(1)?;
        fields.skip(3 * certificates)?;
    }
    Ok(())
}
