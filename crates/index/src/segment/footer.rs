//! The end of a segment, which says where everything else is.

use super::{Damaged, MAX_PRINTS, ROW_LEN, blocks, bucket};

/// The last byte is the layout's version.
const MAGIC: [u8; 4] = *b"RTS1";

/// The directory starts on a cache line, so that no row lies in two.
const CACHE_LINE: usize = 64;

/// Written as the id, the label, eight 64-bit counts, a CRC-32 of all those, and [`MAGIC`].
#[derive(Default)]
pub struct Footer {
    pub scheme_id: String,
    pub label: Vec<u8>,
    pub code_len: usize,
    pub prints: usize,
    pub postings: usize,
    pub buckets: usize,
    /// Of the directory, without the one that closes it.
    pub rows: usize,
    pub record_bytes: usize,
}

/// Where each part starts.
#[derive(Clone, Copy)]
pub struct Layout {
    pub directory: usize,
    pub records: usize,
    pub prints: usize,
    pub checksums: usize,
}

/// Where the directory starts after so many bytes of postings.
pub fn directory_start(posting_bytes: usize) -> usize {
    (posting_bytes + bucket::PADDING).next_multiple_of(CACHE_LINE)
}

impl Footer {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { scheme_id, label, code_len, prints, postings, buckets, rows, record_bytes } = self;
        let counts = [scheme_id.len(), label.len(), *code_len, *prints, *postings, *buckets, *rows, *record_bytes];
        let mut out = [scheme_id.as_bytes(), label].concat();
        out.extend(counts.into_iter().flat_map(|count| (count as u64).to_le_bytes()));
        out.extend(crc32fast::hash(&out).to_le_bytes());
        out.extend(MAGIC);
        out
    }

    pub fn read(segment: &[u8]) -> Result<(Self, Layout), Damaged> {
        Self::parse(segment).ok_or(Damaged)
    }

    fn parse(segment: &[u8]) -> Option<(Self, Layout)> {
        let (summed, checksum) = segment.strip_suffix(&MAGIC)?.split_last_chunk()?;
        let (rest, counts) = summed.split_last_chunk::<64>()?;
        let counts: [u64; 8] = std::array::from_fn(|index| u64::from_le_bytes(counts.as_chunks().0[index]));
        let [id_len, label_len, code_len, prints, postings, buckets, rows, record_bytes] = counts.map(|n| n as usize);
        // Nothing counts higher than the segment is long, which keeps the sums below from overflowing.
        if counts.iter().any(|&count| count > segment.len() as u64) || prints > MAX_PRINTS {
            return None;
        }
        let start = rest.len().checked_sub(id_len + label_len)?;
        if crc32fast::hash(&summed[start..]) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let (scheme_id, label) = rest[start..].split_at(id_len);
        let (scheme_id, label) = (str::from_utf8(scheme_id).ok()?.to_owned(), label.to_vec());

        let posting_bytes = postings.checked_mul(bucket::posting_len(code_len)).filter(|&bytes| bytes < start)?;
        let directory = directory_start(posting_bytes);
        let records = directory + (rows + 1) * ROW_LEN;
        let checksums = records + record_bytes + (prints + 1) * ROW_LEN;
        let layout = Layout { directory, records, prints: records + record_bytes, checksums };
        let footer = Self { scheme_id, label, code_len, prints, postings, buckets, rows, record_bytes };
        (checksums + blocks::checksums_len(checksums) == start).then_some((footer, layout))
    }
}
