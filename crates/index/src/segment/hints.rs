//! Tells the processor what a search will read next. A hint verifies nothing, so it gives no bytes.

use ridgetree_simd::{CACHE_LINE, prefetch};

use super::{ROW_LEN, Segment, directory};

impl Segment {
    /// Comes a few calls before [`Segment::find`].
    #[inline(always)]
    pub(crate) fn expect_key(&self, key: u64) {
        let row = self.layout.directory + directory::home(directory::mix(key), self.footer.buckets) * ROW_LEN;
        prefetch(self.blocks.buffer.bytes(), row);
        prefetch(self.blocks.buffer.bytes(), row + 3 * ROW_LEN);
    }

    /// Comes a few calls before [`Segment::expect_record`].
    #[inline(always)]
    pub(crate) fn expect_print(&self, ordinal: u32) {
        let row = self.layout.prints + ordinal as usize * ROW_LEN;
        prefetch(self.blocks.buffer.bytes(), row);
        prefetch(self.blocks.buffer.bytes(), row + ROW_LEN);
    }

    /// Comes a few calls before [`Segment::record`].
    #[inline(always)]
    pub(crate) fn expect_record(&self, ordinal: u32) {
        let bytes = self.blocks.buffer.bytes();
        for at in self
            .record_bytes(ordinal)
            .into_iter()
            .flat_map(|range| (range.start..range.end + CACHE_LINE - 1).step_by(CACHE_LINE))
        {
            prefetch(bytes, at);
        }
    }
}
