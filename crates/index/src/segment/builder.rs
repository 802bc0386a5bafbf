//! Sorts prints' postings into buckets.

use std::io::{self, Write};

use super::{MAX_PRINTS, Reference, Segment, directory::mix, writer::SegmentWriter};
use crate::{Entries, Scheme};

/// Postings are dealt by this many leading bits of the mixed key as they come, so that each share sorts in cache.
const SHARE_BITS: u32 = 8;

/// A share is then dealt by at most this many further bits, which leaves most keys alone in their pile.
const PILE_BITS: u32 = 14;

/// Gathers prints in memory and writes them as one [`Segment`].
pub struct SegmentBuilder {
    scheme_id: String,
    code_len: usize,
    shares: Vec<Share>,
    /// Each print's id and the length of its record.
    prints: Vec<(u64, usize)>,
    records: Vec<u8>,
    postings: usize,
}

#[derive(Clone, Default)]
struct Share {
    postings: Vec<Posting>,
    codes: Vec<u8>,
}

/// A mixed key with a reference, or with a place in its share while that is sorted.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Posting {
    mixed: u64,
    value: u32,
}

impl SegmentBuilder {
    /// An empty builder for a scheme's entries.
    pub fn new(scheme: &(impl Scheme + ?Sized)) -> Self {
        Self {
            scheme_id: scheme.id(),
            code_len: scheme.code_len(),
            shares: vec![Share::default(); 1 << SHARE_BITS],
            prints: Vec::new(),
            records: Vec::new(),
            postings: 0,
        }
    }

    /// Adds a print under the next ordinal.
    ///
    /// # Panics
    /// If ids do not ascend, the builder has [`MAX_PRINTS`] already, or the codes are not of the scheme's length.
    pub fn add(&mut self, print_id: u64, entries: &Entries) {
        assert!(self.prints.last().is_none_or(|&(last, _)| last < print_id), "print ids must ascend");
        assert!(self.prints.len() < MAX_PRINTS, "the segment is full");
        assert_eq!(entries.codes.len(), entries.postings.len() * self.code_len, "a code has the wrong length");
        let ordinal = self.prints.len() as u32;
        for (index, &(key, tag)) in entries.postings.iter().enumerate() {
            let mixed = mix(key);
            let share = &mut self.shares[(mixed >> (u64::BITS - SHARE_BITS)) as usize];
            share.postings.push(Posting { mixed, value: Reference::new(ordinal, tag).0 });
            share.codes.extend_from_slice(&entries.codes[index * self.code_len..][..self.code_len]);
        }
        self.postings += entries.postings.len();
        self.prints.push((print_id, entries.record.len()));
        self.records.extend_from_slice(&entries.record);
    }

    /// How many prints were added.
    pub fn print_count(&self) -> usize {
        self.prints.len()
    }

    /// The memory that those prints take.
    pub fn byte_len(&self) -> usize {
        self.postings * (size_of::<Posting>() + self.code_len) + self.records.len()
    }

    /// Forgets the prints and keeps the memory.
    pub fn clear(&mut self) {
        for share in &mut self.shares {
            share.postings.clear();
            share.codes.clear();
        }
        self.prints.clear();
        self.records.clear();
        self.postings = 0;
    }

    /// The segment, in memory.
    pub fn build(&self) -> Segment {
        let mut bytes = Vec::new();
        self.write(&[], &mut bytes).expect("a Vec takes every write");
        Segment::open(bytes).expect("a segment opens as it was written")
    }

    /// Writes the segment, with a label that [`Segment::label`] gives back. `out` needs no buffer.
    pub fn write(&self, label: &[u8], out: impl Write) -> io::Result<()> {
        let mut writer = SegmentWriter::new(out, &self.scheme_id, self.code_len, label);
        let (mut buckets, mut sorted, mut piles) = (Vec::new(), Vec::new(), Vec::new());
        for share in &self.shares {
            share.sort(&mut sorted, &mut piles);
            for bucket in sorted.chunk_by(|a, b| a.mixed == b.mixed) {
                for place in bucket.iter().map(|posting| posting.value as usize) {
                    let code = &share.codes[place * self.code_len..][..self.code_len];
                    writer.posting(Reference(share.postings[place].value), code.iter().copied())?;
                }
                writer.end_bucket()?;
                buckets.push((bucket[0].mixed, bucket.len()));
            }
        }
        writer.end_postings()?;
        buckets.into_iter().try_for_each(|(mixed, len)| writer.list_bucket(mixed, len))?;
        writer.end_directory()?;
        writer.records(&self.records)?;
        self.prints.iter().try_for_each(|&(id, record_len)| writer.list_print(id, record_len))?;
        writer.finish()
    }
}

impl Share {
    /// Fills `sorted` with each posting's key and place, in order of both.
    fn sort(&self, sorted: &mut Vec<Posting>, piles: &mut Vec<u32>) {
        let bits = self.postings.len().max(2).ilog2().min(PILE_BITS);
        let pile = |posting: &Posting| (posting.mixed << SHARE_BITS >> (u64::BITS - bits)) as usize;
        piles.clear();
        piles.resize(1 << bits, 0);
        self.postings.iter().for_each(|posting| piles[pile(posting)] += 1);
        let mut total = 0;
        for count in piles.iter_mut() {
            total += std::mem::replace(count, total);
        }
        sorted.resize(self.postings.len(), Posting::default());
        for (place, posting) in self.postings.iter().enumerate() {
            let next = &mut piles[pile(posting)];
            sorted[*next as usize] = Posting { mixed: posting.mixed, value: place as u32 };
            *next += 1;
        }
        let mut start = 0;
        for end in piles.iter().map(|&end| end as usize) {
            sorted[start..end].sort_by_key(|posting| posting.mixed);
            start = end;
        }
    }
}
