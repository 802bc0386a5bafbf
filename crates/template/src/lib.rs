//! What ridgetree knows of a print: the [`Image`] it came as, and the [`Template`] that stands for it.
//!
//! A template is a list of [`Minutia`]e and, when it was made from an image, a [`RidgeGrid`] that samples the ridges
//! themselves. It holds exactly what its encoding holds, so a template scores the same before and after storage.
//!
//! Lengths are pixels at 500 dpi. The x axis points right, the y axis down, and angles turn from x towards y.
//!
//! A template is as sensitive as the image, since its cells redraw the ridges. `Debug` shows neither's content.

mod encoding;
mod finger;
mod flow;
mod image;
mod keypoints;
mod minutia;
mod points;
mod quality;
mod ridges;
mod template;

pub use encoding::DecodeError;
pub use finger::{Finger, UnknownFinger};
pub use image::{Image, ImageError};
pub use keypoints::{Descriptor, Keypoint, KeypointRecipe, KeypointSource, Keypoints};
pub use minutia::{Minutia, MinutiaKind};
pub use points::Points;
pub use ridges::{Cell, RidgeGrid};
pub use template::{Section, Template};

/// The resolution that templates are measured in, and that an image without one is taken to have.
pub const DPI: f32 = 500.0;
