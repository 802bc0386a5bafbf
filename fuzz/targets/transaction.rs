//! ANSI/NIST-ITL transactions.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !bytes.starts_with(b"1.") {
        return Corpus::Reject;
    }
    ridgetree_fuzz::read_file(bytes);
    Corpus::Keep
});
