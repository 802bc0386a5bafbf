//! Writes a segment's parts in order, for the builder and the merge alike.

use std::io::{self, Write};

use super::{
    GROUP_LEN, Group, Reference,
    blocks::BlockWriter,
    bucket, directory,
    footer::{self, Footer},
};

/// Room for a whole group to be copied in behind one that is nearly full.
const STAGE_LEN: usize = 2 * GROUP_LEN;

/// Call the methods in the order they stand here.
pub struct SegmentWriter<W> {
    out: BlockWriter<W>,
    footer: Footer,
    /// The group being filled.
    planes: Vec<[u8; STAGE_LEN]>,
    references: [[u8; 4]; STAGE_LEN],
    staged: usize,
    bucket_start: usize,
    /// The directory's last row: its key and the end of its postings.
    listed: [u64; 2],
    record_start: usize,
}

impl<W: Write> SegmentWriter<W> {
    pub fn new(out: W, scheme_id: &str, code_len: usize, label: &[u8]) -> Self {
        Self {
            out: BlockWriter::new(out),
            footer: Footer { scheme_id: scheme_id.to_owned(), label: label.to_vec(), code_len, ..Footer::default() },
            planes: vec![[0; STAGE_LEN]; code_len],
            references: [[0; 4]; STAGE_LEN],
            staged: 0,
            bucket_start: 0,
            listed: [0; 2],
            record_start: 0,
        }
    }

    #[inline(always)]
    pub fn posting(&mut self, reference: Reference, code: impl Iterator<Item = u8>) -> io::Result<()> {
        let lane = self.staged % GROUP_LEN;
        self.planes.iter_mut().zip(code).for_each(|(plane, byte)| plane[lane] = byte);
        self.references[lane] = reference.0.to_le_bytes();
        self.advance(1)
    }

    /// Copies all of a group's postings, adding `shift` to their ordinals.
    #[inline(always)]
    pub fn group(&mut self, group: Group, shift: u32) -> io::Result<()> {
        // Copies of a fixed length are a few vector moves. What they bring beyond the group is overwritten.
        let lane = self.staged % GROUP_LEN;
        for (byte, plane) in self.planes.iter_mut().enumerate() {
            plane[lane..lane + GROUP_LEN].copy_from_slice(group.plane(byte));
        }
        for (to, from) in self.references[lane..lane + GROUP_LEN].iter_mut().zip(group.reference_lanes()) {
            *to = u32::from_le_bytes(*from).wrapping_add(shift).to_le_bytes();
        }
        self.advance(group.len())
    }

    pub fn end_bucket(&mut self) -> io::Result<()> {
        self.emit(self.staged)?;
        self.footer.buckets += usize::from(self.footer.postings > self.bucket_start);
        self.bucket_start = self.footer.postings;
        Ok(())
    }

    pub fn end_postings(&mut self) -> io::Result<()> {
        let written = self.footer.postings * bucket::posting_len(self.footer.code_len);
        self.out.put(&vec![0; footer::directory_start(written) - written])
    }

    /// Adds the next bucket to the directory.
    pub fn list_bucket(&mut self, mixed: u64, len: usize) -> io::Result<()> {
        if len == 0 {
            return Ok(());
        }
        let [previous, start] = self.listed;
        while self.footer.rows < directory::home(mixed, self.footer.buckets) {
            self.row(previous, start)?;
            self.footer.rows += 1;
        }
        self.footer.rows += 1;
        self.listed = [mixed, start + len as u64];
        self.row(mixed, start)
    }

    pub fn end_directory(&mut self) -> io::Result<()> {
        self.row(u64::MAX, self.listed[1])
    }

    pub fn records(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.footer.record_bytes += bytes.len();
        self.out.put(bytes)
    }

    /// Adds the next print to the table of prints.
    pub fn list_print(&mut self, id: u64, record_len: usize) -> io::Result<()> {
        self.row(id, self.record_start as u64)?;
        self.record_start += record_len;
        self.footer.prints += 1;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.row(u64::MAX, self.record_start as u64)?;
        self.out.finish(&self.footer.to_bytes())
    }

    #[inline(always)]
    fn advance(&mut self, postings: usize) -> io::Result<()> {
        self.staged += postings;
        if self.staged >= GROUP_LEN {
            self.emit(GROUP_LEN)?;
            self.planes.iter_mut().for_each(|plane| plane.copy_within(GROUP_LEN.., 0));
            self.references.copy_within(GROUP_LEN.., 0);
        }
        Ok(())
    }

    #[inline(always)]
    fn emit(&mut self, postings: usize) -> io::Result<()> {
        let pending = &mut self.out.pending;
        for plane in &self.planes {
            pending.extend_from_slice(&plane[..GROUP_LEN]);
            pending.truncate(pending.len() - (GROUP_LEN - postings));
        }
        pending.extend_from_slice(self.references[..postings].as_flattened());
        self.staged -= postings;
        self.footer.postings += postings;
        self.out.spill()
    }

    #[inline(always)]
    fn row(&mut self, first: u64, second: u64) -> io::Result<()> {
        self.out.put([first.to_le_bytes(), second.to_le_bytes()].as_flattened())
    }
}
