//! Made-up fingers, as pictures and as templates.
//!
//! A [`SyntheticFinger`] is a ridge flow with ridges grown along it. Its minutiae are not placed: they are the points
//! where the growing ridges could not join up. An impression presses part of that skin on a sensor, and is read either
//! as a picture or, far faster, straight into the template that an extractor would find in that picture.
//!
//! ```
//! use ridgetree_synth::SyntheticFinger;
//!
//! let finger = SyntheticFinger::new(7, 0);
//! let (picture, template) = (finger.image(0), finger.template(0));
//! assert_eq!(picture.width(), usize::from(template.size()[0]));
//! ```
//!
//! A [`MinutiaeMaster`] is the plainer generator of the 2010 minutiae tree paper, with each [`Distortion`] adjustable.
//!
//! A finger depends only on its seed and number, and an impression on those and its own number.

mod clusters;
mod finger;
mod flow;
mod geometry;
mod growth;
mod impression;
mod paper;
mod pattern;
mod picture;
mod plane;
mod random;
mod reading;
mod ridges;
mod skin;

pub use finger::SyntheticFinger;
pub use paper::{Distortion, MinutiaeMaster};
