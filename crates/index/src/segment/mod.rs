//! The inverted file that every search method shares.
//!
//! The parts lie in the order they are written, and numbers are little-endian:
//!
//! | Part | Content |
//! |---|---|
//! | postings | The buckets in order of mixed key, then padding |
//! | directory | A hash table from mixed key to first posting |
//! | records | Each print's record |
//! | prints | Each print's id and the start of its record, then the end of the last record |
//! | checksums | A CRC-32 for each block of the parts above |
//! | footer | The counts, the scheme's id and the caller's label |

mod blocks;
mod bucket;
mod builder;
mod directory;
mod footer;
mod hints;
mod merge;
#[cfg(test)]
mod tests;
mod writer;

use std::ops::Range;

use blocks::Blocks;
pub use blocks::Buffer;
pub use bucket::{Bucket, GROUP_LEN, Group, Reference};
pub use builder::SegmentBuilder;
pub use directory::Span;
pub(crate) use directory::mix;
use footer::{Footer, Layout};
pub use merge::{MergeError, merge};

/// The most prints in a segment: what a [`Reference`] can count.
pub const MAX_PRINTS: usize = 1 << Reference::ORDINAL_BITS;

/// The directory and the table of prints are both rows of two 64-bit numbers.
const ROW_LEN: usize = 16;

/// A segment's bytes are not as they were written. It must be made again from the templates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("an index segment is damaged or of another version")]
pub struct Damaged;

/// The postings and records of up to [`MAX_PRINTS`] prints, whose ordinals ascend with their ids.
pub struct Segment {
    blocks: Blocks,
    footer: Footer,
    layout: Layout,
}

impl Segment {
    /// Reads the footer alone. Every other block is verified when it is first used.
    pub fn open(buffer: impl Buffer + 'static) -> Result<Self, Damaged> {
        let (footer, layout) = Footer::read(buffer.bytes())?;
        Ok(Self { blocks: Blocks::new(Box::new(buffer), layout.checksums), footer, layout })
    }

    /// The [`Scheme::id`](crate::Scheme::id) that it was built with.
    pub fn scheme_id(&self) -> &str {
        &self.footer.scheme_id
    }

    /// The bytes that its writer labelled it with.
    pub fn label(&self) -> &[u8] {
        &self.footer.label
    }

    /// How many prints it holds.
    pub fn print_count(&self) -> usize {
        self.footer.prints
    }

    /// How many postings it holds.
    pub fn posting_count(&self) -> usize {
        self.footer.postings
    }

    /// Its size in bytes.
    pub fn byte_len(&self) -> usize {
        self.blocks.buffer.bytes().len()
    }

    /// The postings filed under a key, in order of ordinal.
    #[inline(always)]
    pub fn bucket(&self, key: u64) -> Result<Bucket<'_>, Damaged> {
        self.bucket_at(self.find(key)?)
    }

    /// How many postings a key has, without touching them.
    #[inline(always)]
    pub fn bucket_len(&self, key: u64) -> Result<usize, Damaged> {
        Ok(self.find(key)?.len())
    }

    /// The postings that [`Segment::find`] found in this segment.
    #[inline(always)]
    pub fn bucket_at(&self, span: Span) -> Result<Bucket<'_>, Damaged> {
        let bytes = self.blocks.padded(self.posting_bytes(span)?, bucket::PADDING)?;
        Ok(Bucket::new(bytes, span.len(), self.footer.code_len))
    }

    /// The [`Entries::record`](crate::Entries::record) of a print.
    #[inline]
    pub fn record(&self, ordinal: u32) -> Result<&[u8], Damaged> {
        self.blocks.get(self.record_bytes(ordinal)?)
    }

    /// The id that a print was added under.
    #[inline]
    pub fn print_id(&self, ordinal: u32) -> Result<u64, Damaged> {
        Ok(self.print_rows(ordinal)?[0])
    }

    /// The ordinal of a print, if it is here.
    pub fn ordinal(&self, print_id: u64) -> Result<Option<u32>, Damaged> {
        let (mut low, mut high) = (0, self.footer.prints as u32);
        while low < high {
            let middle = low.midpoint(high);
            match self.print_id(middle)? {
                id if id < print_id => low = middle + 1,
                id if id > print_id => high = middle,
                _ => return Ok(Some(middle)),
            }
        }
        Ok(None)
    }

    /// Verifies every block, giving back the pages behind it.
    pub fn verify(&self) -> Result<(), Damaged> {
        for start in (0..self.layout.checksums).step_by(blocks::HUGE_PAGE) {
            let page = start..self.layout.checksums.min(start + blocks::HUGE_PAGE);
            self.blocks.get(page.clone())?;
            self.blocks.buffer.release(page);
        }
        Ok(())
    }

    #[inline(always)]
    fn posting_bytes(&self, span: Span) -> Result<Range<usize>, Damaged> {
        let stride = bucket::posting_len(self.footer.code_len);
        if span.end > self.footer.postings { Err(Damaged) } else { Ok(span.start * stride..span.end * stride) }
    }

    #[inline(always)]
    fn record_bytes(&self, ordinal: u32) -> Result<Range<usize>, Damaged> {
        let [_, start, _, end] = self.print_rows(ordinal)?;
        if start > end || end > self.footer.record_bytes as u64 {
            return Err(Damaged);
        }
        Ok(self.layout.records + start as usize..self.layout.records + end as usize)
    }

    #[inline(always)]
    fn print_rows(&self, ordinal: u32) -> Result<[u64; 4], Damaged> {
        if ordinal as usize >= self.footer.prints {
            return Err(Damaged);
        }
        self.blocks.numbers(self.layout.prints + ordinal as usize * ROW_LEN)
    }
}
