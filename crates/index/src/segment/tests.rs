use std::collections::BTreeMap;

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use ridgetree_template::Template;

use super::{directory::mix, writer::SegmentWriter};
use crate::{Damaged, Entries, MergeError, Scheme, Segment, SegmentBuilder, merge};

const KEYS: u64 = 400;

struct ThreeBytes;

impl Scheme for ThreeBytes {
    fn id(&self) -> String {
        "three bytes".to_owned()
    }

    fn code_len(&self) -> usize {
        3
    }

    fn file(&self, _: &Template, _: &mut Entries) {}
}

#[derive(Debug, Clone)]
struct Print {
    id: u64,
    postings: Vec<(u64, u16, [u8; 3])>,
    record: Vec<u8>,
}

/// Each key's print ids, tags and codes; and each print's record.
type Content = (BTreeMap<u64, Vec<(u64, u16, [u8; 3])>>, BTreeMap<u64, Vec<u8>>);

fn prints() -> impl Strategy<Value = Vec<Print>> {
    let posting = (prop_oneof![0..3u64, 0..KEYS], 0..4096u16, any::<[u8; 3]>());
    vec((vec(posting, 0..60), vec(any::<u8>(), 0..40)), 0..40).prop_map(|prints| {
        (1..).zip(prints).map(|(n, (postings, record))| Print { id: 3 * n, postings, record }).collect()
    })
}

fn write(prints: &[Print]) -> Vec<u8> {
    let (mut builder, mut bytes) = (SegmentBuilder::new(&ThreeBytes), Vec::new());
    for print in prints {
        let mut entries = Entries::default();
        print.postings.iter().for_each(|(key, tag, code)| entries.push(*key, *tag, code));
        entries.record.clone_from(&print.record);
        builder.add(print.id, &entries);
    }
    builder.write(b"label", &mut bytes).unwrap();
    bytes
}

fn expected(prints: &[Print]) -> Content {
    let mut content = Content::default();
    for print in prints {
        for &(key, tag, code) in &print.postings {
            content.0.entry(key).or_default().push((print.id, tag, code));
        }
        content.1.insert(print.id, print.record.clone());
    }
    content
}

fn read(bytes: Vec<u8>) -> Result<Content, Damaged> {
    let (segment, mut content) = (Segment::open(bytes)?, Content::default());
    assert_eq!((segment.scheme_id(), segment.label()), ("three bytes", &b"label"[..]));
    for key in 0..KEYS {
        assert_eq!(segment.bucket_len(key)?, segment.bucket(key)?.references().count());
        for group in segment.bucket(key)?.groups() {
            for lane in 0..group.len() {
                let (reference, code) = (group.reference(lane), [0, 1, 2].map(|byte| group.plane(byte)[lane]));
                content.0.entry(key).or_default().push((segment.print_id(reference.ordinal())?, reference.tag(), code));
            }
        }
    }
    for ordinal in 0..segment.print_count() as u32 {
        let id = segment.print_id(ordinal)?;
        assert_eq!((segment.ordinal(id)?, segment.ordinal(id + 1)?), (Some(ordinal), None));
        content.1.insert(id, segment.record(ordinal)?.to_vec());
    }
    Ok(content)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_segment_gives_back_what_was_filed(prints in prints()) {
        prop_assert_eq!(read(write(&prints)), Ok(expected(&prints)));
    }

    #[test]
    fn a_merge_equals_a_build_of_the_kept_prints(prints in prints(), part_len in 1..20usize, dropped in 1..30u64) {
        prop_assume!(!prints.is_empty());
        let parts: Vec<_> = prints.chunks(part_len).map(|part| Segment::open(write(part)).unwrap()).collect();
        let (keep, mut merged) = (|id: u64| !id.is_multiple_of(dropped), Vec::new());
        merge(&parts.iter().collect::<Vec<_>>(), keep, b"label", &mut merged).unwrap();
        let kept: Vec<_> = prints.into_iter().filter(|print| keep(print.id)).collect();
        prop_assert!(merged == write(&kept));
    }

    #[test]
    fn damage_never_changes_an_answer(prints in prints(), at: prop::sample::Index, flip in 1u8..) {
        let mut bytes = write(&prints);
        let at = at.index(bytes.len());
        prop_assert!(Segment::open(bytes[..at].to_vec()).is_err());
        bytes[at] ^= flip;
        prop_assert_eq!(Segment::open(bytes.clone()).and_then(|segment| segment.verify()), Err(Damaged));
        if let Ok(content) = read(bytes) {
            prop_assert_eq!(content, expected(&prints));
        }
    }
}

#[test]
fn a_segment_of_several_writes_is_sound() {
    let postings = |id: u64| (0..300).map(|n| ((id * n) % KEYS, n as u16, [id as u8, n as u8, 7])).collect();
    let prints: Vec<_> = (1..2_500).map(|n| Print { id: 3 * n, postings: postings(n), record: vec![1; 9] }).collect();
    assert!(read(write(&prints)) == Ok(expected(&prints)));
}

#[test]
fn a_bucket_longer_than_all_the_postings_is_damage() {
    let mut bytes = Vec::new();
    let mut writer = SegmentWriter::new(&mut bytes, "three bytes", 3, &[]);
    writer.end_postings().unwrap();
    writer.list_bucket(mix(7), usize::MAX).unwrap();
    writer.end_directory().unwrap();
    writer.finish().unwrap();
    assert_eq!(Segment::open(bytes).unwrap().find(7), Err(Damaged));
}

#[test]
fn overlapping_segments_are_not_merged() {
    let segment = Segment::open(write(&[Print { id: 1, postings: Vec::new(), record: Vec::new() }])).unwrap();
    assert!(matches!(merge(&[&segment, &segment], |_| true, &[], Vec::new()), Err(MergeError::Incompatible)));
}
