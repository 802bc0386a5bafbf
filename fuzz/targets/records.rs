//! ISO and ANSI records of minutiae and of finger images, and xyt.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !(bytes.starts_with(b"FMR") || bytes.starts_with(b"FIR") || str::from_utf8(bytes).is_ok()) {
        return Corpus::Reject;
    }
    ridgetree_fuzz::read_file(bytes);
    Corpus::Keep
});
