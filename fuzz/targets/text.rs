//! The two formats of text lines: an export if the input starts with a brace, and otherwise a manifest.
#![no_main]

#[allow(dead_code, reason = "the manifest's reader needs only part of it")]
#[path = "../../src/inputs.rs"]
mod inputs;
#[path = "../../src/manifest/mod.rs"]
mod manifest;

use ridgetree::{Archive, Gallery, Method, Print, SearchOptions, VotingMethod};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    if !bytes.starts_with(b"{") {
        let manifest = manifest::Manifest { path: &path, root: None, headings: &[] };
        manifest::read(manifest).into_iter().flatten().for_each(drop);
    } else if let Ok(archive) = Archive::open(&path) {
        let gallery = Gallery::open_or_create(folder.path().join("gallery")).unwrap();
        let _ = gallery.import(&archive, &Default::default(), |_, _| {});
        let query = [Print::from_template(ridgetree_fuzz::PRINT.clone()).unwrap()];
        gallery.identify(&query, &SearchOptions::default()).unwrap();
        for method in VotingMethod::ALL.map(|method| Method::Voting { method, published: false }) {
            let _ = gallery.identify(&query, &SearchOptions { method, ..SearchOptions::default() });
        }
        assert_eq!(gallery.check().unwrap().faults, Vec::<String>::new());
    }
});
