//! Joins segments as streams, so that memory does not grow with their postings.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    io::{self, Write},
};

use super::{Damaged, MAX_PRINTS, ROW_LEN, Reference, Segment, Span, blocks::HUGE_PAGE, writer::SegmentWriter};

/// Why segments were not merged.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum MergeError {
    #[error(transparent)]
    Damaged(#[from] Damaged),
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error("the segments are not of one scheme with ascending ids, or hold over {MAX_PRINTS} prints")]
    Incompatible,
}

/// Writes one segment with the prints of `segments` whose ids `keep` accepts. `out` needs no buffer.
pub fn merge(
    segments: &[&Segment],
    keep: impl Fn(u64) -> bool,
    label: &[u8],
    out: impl Write,
) -> Result<(), MergeError> {
    let first = segments.first().ok_or(MergeError::Incompatible)?;
    let inputs = renumber(segments, keep)?;
    let mut writer = SegmentWriter::new(out, first.scheme_id(), first.footer.code_len, label);

    each_key(&inputs, |_, parts| {
        parts.iter().try_for_each(|&(input, span)| input.copy(span, &mut writer))?;
        Ok(writer.end_bucket()?)
    })?;
    writer.end_postings()?;

    // A second pass, since a scheme with few postings a key has a directory as large as its postings.
    each_key(&inputs, |mixed, parts| {
        let len = parts.iter().map(|&(input, span)| input.count(span)).sum::<Result<_, _>>()?;
        Ok(writer.list_bucket(mixed, len)?)
    })?;
    writer.end_directory()?;

    for input in &inputs {
        let mut released = input.segment.layout.records;
        for ordinal in input.kept() {
            writer.records(input.segment.record(ordinal)?)?;
            release(input.segment, &mut released, input.segment.record_bytes(ordinal)?.start);
        }
    }
    for input in &inputs {
        for ordinal in input.kept() {
            writer.list_print(input.segment.print_id(ordinal)?, input.segment.record_bytes(ordinal)?.len())?;
        }
    }
    Ok(writer.finish()?)
}

struct Input<'a> {
    segment: &'a Segment,
    /// The new ordinal of each print that is kept.
    ordinals: Vec<Option<u32>>,
    /// What to add to every ordinal, where no print is dropped.
    shift: Option<u32>,
}

fn renumber<'a>(segments: &[&'a Segment], keep: impl Fn(u64) -> bool) -> Result<Vec<Input<'a>>, MergeError> {
    let (mut inputs, mut next, mut last_id) = (Vec::new(), 0, None);
    for &segment in segments {
        let (first, mut ordinals) = (next, Vec::with_capacity(segment.print_count()));
        for ordinal in 0..segment.print_count() as u32 {
            let id = segment.print_id(ordinal)?;
            if last_id.replace(id) >= Some(id) {
                return Err(MergeError::Incompatible);
            }
            let kept = keep(id);
            ordinals.push(kept.then_some(next));
            next += u32::from(kept);
        }
        let same = segment.scheme_id() == segments[0].scheme_id();
        if !same || segment.footer.code_len != segments[0].footer.code_len || next as usize > MAX_PRINTS {
            return Err(MergeError::Incompatible);
        }
        inputs.push(Input { segment, shift: ordinals.iter().all(Option::is_some).then_some(first), ordinals });
    }
    Ok(inputs)
}

impl Input<'_> {
    fn kept(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.ordinals).filter_map(|(old, new)| new.and(Some(old)))
    }

    fn renumbered(&self, reference: Reference) -> Option<Reference> {
        Some(Reference::new((*self.ordinals.get(reference.ordinal() as usize)?)?, reference.tag()))
    }

    fn copy(&self, span: Span, writer: &mut SegmentWriter<impl Write>) -> Result<(), MergeError> {
        for group in self.segment.bucket_at(span)?.groups() {
            if let Some(shift) = self.shift {
                writer.group(group, shift)?;
                continue;
            }
            for lane in 0..group.len() {
                if let Some(reference) = self.renumbered(group.reference(lane)) {
                    writer.posting(reference, (0..self.segment.footer.code_len).map(|byte| group.plane(byte)[lane]))?;
                }
            }
        }
        Ok(())
    }

    fn count(&self, span: Span) -> Result<usize, Damaged> {
        match self.shift {
            Some(_) => Ok(span.len()),
            None => Ok(self.segment.bucket_at(span)?.references().filter_map(|old| self.renumbered(old)).count()),
        }
    }
}

/// Visits the mixed keys in order, each with its buckets in the order of the inputs.
fn each_key<'a>(
    inputs: &'a [Input],
    mut visit: impl FnMut(u64, &[(&'a Input, Span)]) -> Result<(), MergeError>,
) -> Result<(), MergeError> {
    let mut cursors: Vec<_> = inputs.iter().map(|input| Cursor::new(input.segment)).collect();
    let mut heap = BinaryHeap::new();
    for (index, cursor) in cursors.iter_mut().enumerate() {
        heap.extend(cursor.advance()?.map(|mixed| Reverse((mixed, index))));
    }
    let mut parts = Vec::with_capacity(inputs.len());
    while let Some(&Reverse((mixed, _))) = heap.peek() {
        parts.clear();
        while let Some(mut top) = heap.peek_mut().filter(|top| top.0.0 == mixed) {
            let index = top.0.1;
            parts.push((&inputs[index], cursors[index].span));
            match cursors[index].advance()? {
                Some(next) => top.0.0 = next,
                None => drop(PeekMut::pop(top)),
            }
        }
        visit(mixed, &parts)?;
    }
    Ok(())
}

/// Walks a segment's buckets, giving back the pages behind it.
struct Cursor<'a> {
    segment: &'a Segment,
    next_row: usize,
    span: Span,
    released_postings: usize,
    released_rows: usize,
}

impl<'a> Cursor<'a> {
    fn new(segment: &'a Segment) -> Self {
        let released_rows = segment.layout.directory;
        Self { segment, next_row: 0, span: Span::default(), released_postings: 0, released_rows }
    }

    fn advance(&mut self) -> Result<Option<u64>, Damaged> {
        let segment = self.segment;
        release(segment, &mut self.released_postings, segment.posting_bytes(self.span)?.start);
        release(segment, &mut self.released_rows, segment.layout.directory + self.next_row * ROW_LEN);
        while self.next_row < segment.footer.rows {
            let (mixed, span) = segment.row(self.next_row)?;
            self.next_row += 1;
            if !span.is_empty() {
                self.span = span;
                return Ok(Some(mixed));
            }
        }
        Ok(None)
    }
}

fn release(segment: &Segment, released: &mut usize, reached: usize) {
    let end = reached / HUGE_PAGE * HUGE_PAGE;
    if end > *released {
        segment.blocks.buffer.release(*released..end);
        *released = end;
    }
}
