//! A checksum for each block, verified on first touch.

use std::{
    io::{self, Write},
    ops::Range,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::Damaged;

/// One page, so that a new process verifies no more than it touches.
const BLOCK_LEN: usize = 4 << 10;

/// Bytes are written and given back in whole huge pages, so that the system can cache and map them as such.
pub const HUGE_PAGE: usize = 2 << 20;

/// Where a segment's bytes live.
pub trait Buffer: Send + Sync {
    /// The bytes, which never change.
    fn bytes(&self) -> &[u8];

    /// Says that a range will not be read again soon, so that a mapped file can give its pages back.
    fn release(&self, _range: Range<usize>) {}
}

impl Buffer for Vec<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }
}

/// The length of the checksums that follow so many bytes.
pub fn checksums_len(content_len: usize) -> usize {
    content_len.div_ceil(BLOCK_LEN) * size_of::<u32>()
}

/// Hands out bytes only from blocks that match their checksums.
pub struct Blocks {
    pub buffer: Box<dyn Buffer>,
    content_len: usize,
    /// A bit for each block. Threads that race only verify a block twice, so no ordering is needed.
    verified: Box<[AtomicU64]>,
}

impl Blocks {
    pub fn new(buffer: Box<dyn Buffer>, content_len: usize) -> Self {
        let verified = (0..content_len.div_ceil(BLOCK_LEN * 64)).map(|_| AtomicU64::new(0)).collect();
        Self { buffer, content_len, verified }
    }

    #[inline(always)]
    pub fn get(&self, range: Range<usize>) -> Result<&[u8], Damaged> {
        self.padded(range, 0)
    }

    /// A verified range and the unverified `padding` bytes after it.
    #[inline(always)]
    pub fn padded(&self, range: Range<usize>, padding: usize) -> Result<&[u8], Damaged> {
        if range.end + padding > self.content_len {
            return Err(Damaged);
        }
        if !range.is_empty() {
            for block in range.start / BLOCK_LEN..range.end.div_ceil(BLOCK_LEN) {
                if self.verified[block / 64].load(Relaxed) >> (block % 64) & 1 == 0 {
                    self.verify(block)?;
                }
            }
        }
        self.buffer.bytes().get(range.start..range.end + padding).ok_or(Damaged)
    }

    #[inline(always)]
    pub fn numbers<const N: usize>(&self, at: usize) -> Result<[u64; N], Damaged> {
        let (words, _) = self.get(at..at + N * size_of::<u64>())?.as_chunks();
        Ok(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
    }

    #[cold]
    fn verify(&self, block: usize) -> Result<(), Damaged> {
        let (content, checksums) = self.buffer.bytes().split_at(self.content_len);
        let bytes = &content[block * BLOCK_LEN..content.len().min((block + 1) * BLOCK_LEN)];
        if checksums.as_chunks().0.get(block) != Some(&crc32fast::hash(bytes).to_le_bytes()) {
            return Err(Damaged);
        }
        self.verified[block / 64].fetch_or(1 << (block % 64), Relaxed);
        Ok(())
    }
}

/// Writes what [`Blocks`] reads.
pub struct BlockWriter<W> {
    out: W,
    /// Content that is not yet written. Add to it, then call [`BlockWriter::spill`].
    pub pending: Vec<u8>,
    checksums: Vec<u8>,
}

impl<W: Write> BlockWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, pending: Vec::new(), checksums: Vec::new() }
    }

    #[inline]
    pub fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(bytes);
        self.spill()
    }

    #[inline]
    pub fn spill(&mut self) -> io::Result<()> {
        if self.pending.len() >= HUGE_PAGE {
            let length = self.pending.len() / HUGE_PAGE * HUGE_PAGE;
            self.sum(length);
            self.out.write_all(&self.pending[..length])?;
            self.pending.drain(..length);
        }
        Ok(())
    }

    pub fn finish(mut self, footer: &[u8]) -> io::Result<()> {
        self.sum(self.pending.len());
        self.pending.extend_from_slice(&self.checksums);
        self.pending.extend_from_slice(footer);
        self.out.write_all(&self.pending)?;
        self.out.flush()
    }

    fn sum(&mut self, length: usize) {
        let blocks = self.pending[..length].chunks(BLOCK_LEN);
        self.checksums.extend(blocks.flat_map(|block| crc32fast::hash(block).to_le_bytes()));
    }
}
