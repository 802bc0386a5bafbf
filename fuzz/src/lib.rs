//! What the fuzz targets share: whatever a parser accepts goes on to the code that would get it next.

use std::sync::LazyLock;

use ridgetree::{Finger, Template, TemplateFormat};
use ridgetree_formats::{Content, DecodeOptions, decode};
use ridgetree_index::{
    Entries, Scheme, Segment, SegmentBuilder, VotingScheme,
    lsh::{LshParameters, SiftLsh},
    paths::{PathParameters, PathTree},
    tree::{self, Budget, Tree},
};
use ridgetree_matcher::{Prepared, compare, estimate};
use ridgetree_synth::SyntheticFinger;
use ridgetree_template::{Keypoint, Keypoints, RidgeGrid};

/// Small, so that each run reaches every step of a search quickly.
const BUDGET: Budget = Budget { leaves: 300, postings: 1000, hits: 200, checks: 8, candidates: 2 };

/// Matching and extraction take far longer than parsing, so only some files and only small pictures go on to them.
const FOLLOWED_ONE_IN: u32 = 8;
const EXTRACTED_PIXELS: usize = 64 * 64;

/// A made-up print with every section, cut down to a fingertip.
pub static PRINT: LazyLock<Template> = LazyLock::new(|| {
    let whole = SyntheticFinger::new(1, 1).template(0);
    let ridges = whole.ridges().and_then(|grid| {
        RidgeGrid::new(grid.origin(), grid.spacing(), grid.columns(), &grid.cells()[..grid.rows() / 2 * grid.columns()])
    });
    let mut minutiae = whole.minutiae().to_vec();
    minutiae.sort_by_key(|minutia| minutia.y);
    minutiae.truncate(10);
    let point = |n: u8| Keypoint::new([f32::from(n) * 20.0; 2], 2.0, n.into(), 0.1, [n * 9; 128]);
    let mut print = Template::new(whole.size(), whole.extractor(), minutiae, ridges);
    let recipe = LshParameters::default().keypoints;
    print.set_keypoints(&Keypoints { recipe, points: (0..2).map(point).collect() });
    print
});

/// The two papers' methods.
pub static VOTING: LazyLock<[Box<dyn VotingScheme>; 2]> = LazyLock::new(|| {
    let sift = SiftLsh::new(LshParameters { tables: 2, ..LshParameters::default() });
    [Box::new(PathTree::new(PathParameters::default()).unwrap()), Box::new(sift.unwrap())]
});

/// Decodes a file as the commands do.
pub fn read_file(bytes: &[u8]) {
    let Ok(views) = decode(bytes, &DecodeOptions::default()) else { return };
    if !crc32fast::hash(bytes).is_multiple_of(FOLLOWED_ONE_IN) {
        return;
    }
    // The last view lies behind the most parsing.
    match views.into_iter().last().expect("a file has a view").content {
        Content::Template(template) | Content::Marked(_, template) => use_template(&template),
        Content::Image(image) if image.pixels().len() <= EXTRACTED_PIXELS => {
            ridgetree::extract(&image).iter().for_each(use_template);
        }
        Content::Image(_) => {}
    }
}

/// Writes it in each format, compares it, files it and searches for it.
pub fn use_template(template: &Template) {
    static OTHER: LazyLock<Prepared> = LazyLock::new(|| Prepared::new(&PRINT));
    assert!(template.quality() <= 100);
    assert_eq!(Template::from_bytes(&template.to_bytes()).as_ref(), Ok(template));
    for format in TemplateFormat::ALL {
        let _ = decode(&format.encode(template, Finger::UNKNOWN), &DecodeOptions::default());
    }

    let own = Prepared::new(template);
    assert!(compare(&own, &OTHER).is_finite() && compare(&own, &own).is_finite());
    let segment = file(&Tree, template).build();
    for found in tree::search(&[&segment], template, BUDGET).unwrap().candidates {
        assert!(estimate(own.layout(), own.layout(), found.pair).is_finite());
    }
    for scheme in VOTING.iter().filter(|scheme| scheme.check(template).is_ok()) {
        scheme.vote(&[&file(&**scheme, template).build()], template, &|_| true).unwrap();
    }
}

/// An index of one print.
pub fn file(scheme: &dyn Scheme, template: &Template) -> SegmentBuilder {
    let (mut builder, mut entries) = (SegmentBuilder::new(scheme), Entries::default());
    scheme.file(template, &mut entries);
    builder.add(1, &entries);
    builder
}

/// Searches a segment by the method that it names, as a gallery does.
pub fn search(segment: &Segment) {
    let is_of = |scheme: &dyn Scheme| segment.scheme_id() == scheme.id();
    if is_of(&Tree) {
        let _ = tree::search(&[segment], &PRINT, BUDGET);
    }
    for scheme in VOTING.iter().filter(|scheme| is_of(&***scheme)) {
        let _ = scheme.vote(&[segment], &PRINT, &|_| true);
    }
}
