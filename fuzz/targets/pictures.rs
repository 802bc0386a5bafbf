//! Picture files: ridgetree's own reading of their headers, and the libraries that decode them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ridgetree_fuzz::read_file(bytes));
