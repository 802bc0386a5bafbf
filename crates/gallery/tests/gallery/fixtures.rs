//! Files of made-up fingers as format 1 wrote them. Every later release must open and match them, so never remake them.

use ridgetree::Archive;

use crate::*;

#[test]
fn a_store_and_an_export_of_format_1_match_a_new_image_and_an_old_template() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let (folder, (_folder, imported)) = (copy(&fixtures), gallery_of(0));
    imported.import(&Archive::open(fixtures.join("export.jsonl")).unwrap(), |_, _| {}).unwrap();
    for gallery in [Gallery::open(folder.path()).unwrap(), imported] {
        let checked = gallery.check().unwrap();
        assert_eq!((checked.subjects, checked.prints, checked.faults), (2, 3, vec![]));
        assert_eq!(gallery.subject("ann").unwrap().prints[0].finger, position(2));
        for (probe, subject) in [("ann.png", "ann"), ("yamada.rtt", "山田")] {
            assert_eq!(who(&gallery, ridgetree::read(fixtures.join(probe)).unwrap().remove(0)).unwrap(), subject);
        }
    }
}
