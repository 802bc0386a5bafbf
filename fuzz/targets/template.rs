//! The native template and its sections. The input is given a right checksum, or nothing would get past it.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    if let Ok(template) = ridgetree::Template::from_bytes(&[body, &crc32fast::hash(body).to_le_bytes()].concat()) {
        ridgetree_fuzz::use_template(&template);
    }
});
