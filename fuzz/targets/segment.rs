//! Index segments. The input changes bytes of a sound one, which then gets right checksums again.
#![no_main]

use std::sync::LazyLock;

use ridgetree_fuzz::{PRINT, VOTING, file, search};
use ridgetree_index::{Scheme, Segment, merge, tree::Tree};

const BLOCK: usize = 4096;
const CHECKSUM: usize = 4;
const COUNTS: usize = 64;
const MAGIC: usize = 4;

/// A segment of each scheme, with the length of its footer.
static SOUND: LazyLock<[(Vec<u8>, usize); 3]> = LazyLock::new(|| {
    [&Tree as &dyn Scheme, &*VOTING[0], &*VOTING[1]].map(|scheme| {
        let mut bytes = Vec::new();
        file(scheme, &PRINT).write(&[], &mut bytes).unwrap();
        (bytes, scheme.id().len() + COUNTS + CHECKSUM + MAGIC)
    })
});

fn reseal(bytes: &mut [u8], footer_len: usize) {
    let (body, footer) = bytes.split_at_mut(bytes.len() - footer_len);
    let (content, checksums) = body.split_at_mut(body.len() - CHECKSUM * body.len().div_ceil(BLOCK + CHECKSUM));
    let (summed, checksum) = footer.split_at_mut(footer_len - CHECKSUM - MAGIC);
    for (bytes, checksum) in content.chunks(BLOCK).zip(checksums.chunks_mut(CHECKSUM)).chain([(&*summed, checksum)]) {
        checksum[..CHECKSUM].copy_from_slice(&crc32fast::hash(bytes).to_le_bytes());
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&scheme, changes)) = input.split_first() else { return };
    let (mut bytes, footer_len) = SOUND[usize::from(scheme) % SOUND.len()].clone();
    for &[low, high, value] in changes.as_chunks().0 {
        // From the end, where the counts and offsets are.
        let at = bytes.len() - 1 - usize::from(u16::from_le_bytes([low, high])) % bytes.len();
        bytes[at] = value;
    }
    reseal(&mut bytes, footer_len);
    let Ok(segment) = Segment::open(bytes) else { return };
    let _ = (segment.verify(), segment.ordinal(1));
    search(&segment);
    let mut merged = Vec::new();
    if merge(&[&segment], |_| scheme < 128, &[], &mut merged).is_ok() {
        Segment::open(merged).iter().for_each(search);
    }
});
