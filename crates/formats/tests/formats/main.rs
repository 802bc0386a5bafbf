//! Decodes files that are built here, and the real samples where they are at hand.

mod build;
mod containers;
mod damage;
mod pictures;
mod samples;
mod templates;

use ridgetree_formats::{Content, DecodeOptions, View, decode};
use ridgetree_template::{Image, Template};

fn views(bytes: &[u8]) -> Vec<View> {
    decode(bytes, &DecodeOptions::default()).unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    decode(bytes, &DecodeOptions::default()).unwrap_err().to_string()
}

fn image_of(view: &View) -> &Image {
    match &view.content {
        Content::Image(image) | Content::Marked(image, _) => image,
        Content::Template(_) => panic!("not an image"),
    }
}

fn template_of(view: &View) -> &Template {
    match &view.content {
        Content::Template(template) | Content::Marked(_, template) => template,
        Content::Image(_) => panic!("not a template"),
    }
}

/// The codes of the fingers that each view is known to show.
fn positions(views: &[View]) -> Vec<Vec<u8>> {
    views.iter().map(|view| view.position.fingers().iter().map(|finger| finger.code()).collect()).collect()
}

fn largest_difference(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}
