//! Files of made-up fingers as format 1 wrote them. Every later release must open and match them, so never remake them.

use ridgetree::{Archive, Method, TokenScope, VotingMethod};

use crate::*;

#[test]
fn a_store_and_an_export_of_format_1_match_a_new_image_and_an_old_template() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let (folder, (_folder, imported)) = (copy(&fixtures), gallery_of(0));
    imported
        .import(&Archive::open(fixtures.join("export.jsonl")).unwrap(), &ImportOptions::default(), |_, _| {})
        .unwrap();
    for gallery in [Gallery::open(folder.path()).unwrap(), imported] {
        let checked = gallery.check().unwrap();
        assert_eq!((checked.subjects, checked.prints, checked.faults), (2, 3, vec![]));
        assert_eq!(gallery.subject("ann").unwrap().prints[0].finger, position(2));
        for (probe, subject) in [("ann.png", "ann"), ("yamada.rtt", "山田")] {
            assert_eq!(who(&gallery, ridgetree::read(fixtures.join(probe)).unwrap().remove(0)).unwrap(), subject);
        }
    }
}

#[test]
fn the_tokens_images_indexes_and_receipt_of_format_1_still_work() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let (folder, (_folder, imported)) = (copy(&fixtures.join("options")), gallery_of(0));
    let archive = Archive::open(fixtures.join("options/export.jsonl")).unwrap();
    imported.import(&archive, &ImportOptions::default(), |_, _| {}).unwrap();
    let stored = Gallery::open(folder.path()).unwrap();
    for gallery in [&stored, &imported] {
        assert!(gallery.info().unwrap().keeps_images && gallery.image(1).unwrap().is_some());
        for method in VotingMethod::ALL {
            let options = SearchOptions { method: Method::Voting { method, published: false }, ..Default::default() };
            let probe = gallery.probe_extractor(&options).unwrap().read(fixtures.join("ann.png"), &Default::default());
            assert_eq!(gallery.identify(&probe.unwrap(), &options).unwrap().subject.unwrap(), "ann", "{method}");
        }
    }
    let secrets = fs::read_to_string(fixtures.join("options/secrets.txt")).unwrap();
    let scopes = secrets.lines().map(|secret| stored.authenticate(secret).unwrap().map(|token| token.scopes));
    assert_eq!(scopes.collect::<Vec<_>>(), [Some(vec![TokenScope::Search, TokenScope::Enroll]), None]);

    let (empty, _gallery) = embedded_gallery_of(0);
    fs::copy(fixtures.join("options/store.db-last"), empty.path().join("store.db-last")).unwrap();
    assert!(Gallery::open(empty.path()).unwrap_err().to_string().contains("changes 1 to 1 were acknowledged"));
}
