//! One made-up finger.

use std::fmt;

use ridgetree_template::{Image, Template};

use crate::{
    flow::Flow,
    impression::Impression,
    pattern::Pattern,
    picture,
    random::{Purpose, Random},
    reading,
    ridges::Ridges,
    skin::Skin,
};

/// A made-up finger, which gives any number of impressions.
#[derive(Clone)]
pub struct SyntheticFinger {
    source: Random,
    pattern: Pattern,
    flow: Flow,
    ridges: Ridges,
}

impl SyntheticFinger {
    /// The finger with this number among those of a seed. Any two differ as two people's do.
    pub fn new(seed: u64, number: u64) -> Self {
        let source = Random::new(seed, number);
        let mut random = source.stream(Purpose::Finger, 0);
        let pattern = Pattern::draw(&mut random);
        let flow = Flow::draw(pattern, &mut random);
        Self { source, pattern, flow, ridges: Ridges::grow(&flow, &mut random) }
    }

    /// An impression's minutiae and ridge cells, with an extractor's errors, made without drawing its picture.
    pub fn template(&self, impression: u32) -> Template {
        reading::read(&self.ridges, &self.impression(impression), &mut self.source.stream(Purpose::Reading, impression))
    }

    /// An impression's picture at 500 dpi. It lines up with the [`template`](Self::template) of the same number.
    pub fn image(&self, impression: u32) -> Image {
        let skin = Skin::new(&self.flow, &self.ridges, &mut self.source.stream(Purpose::Skin, 0));
        picture::draw(&skin, &self.impression(impression), &mut self.source.stream(Purpose::Picture, impression))
    }

    fn impression(&self, number: u32) -> Impression {
        Impression::draw(&mut self.source.stream(Purpose::Impression, number))
    }
}

impl fmt::Debug for SyntheticFinger {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "SyntheticFinger({:?})", self.pattern)
    }
}
