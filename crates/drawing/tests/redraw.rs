//! Drawings of made-up fingers.

use ridgetree_drawing::{Panel, findings, pairs};
use ridgetree_formats::{Content, DecodeOptions, decode};
use ridgetree_matcher::{Prepared, compare};
use ridgetree_synth::SyntheticFinger;
use ridgetree_template::Template;

#[test]
fn a_template_redraws_its_own_finger() {
    let template = ridgetree_extract::extract(&SyntheticFinger::new(1, 0).image(0)).unwrap();
    let ridges_alone = Template::new(template.size(), template.extractor(), Vec::new(), template.ridges().cloned());
    let png = findings(&[Panel { template: &ridges_alone, image: None }]).png().unwrap();
    // Drawings are twice the size of a template.
    let view = decode(&png, &DecodeOptions { dpi: Some(1000.0), raw: None }).unwrap().remove(0);
    let Content::Image(image) = view.content else { panic!("a drawing is a picture") };
    let again = ridgetree_extract::extract(&image).unwrap();
    assert!(compare(&Prepared::new(&template), &Prepared::new(&again)) > 60.0);
}

#[test]
fn one_finger_has_more_pairs_than_two() {
    let [first, again, other] = [(0, 0), (0, 1), (1, 0)].map(|(n, take)| SyntheticFinger::new(1, n).template(take));
    let paired = |second| pairs([&first, second].map(|template| Panel { template, image: None })).1;
    assert!(paired(&again) > paired(&other));
}
