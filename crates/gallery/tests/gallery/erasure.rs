use std::collections::HashSet;

use rand::seq::SliceRandom;
use ridgetree::{Archive, DedupOptions};

use crate::{embedded_gallery_of as gallery_of, *};

/// Enough bytes that no other name or template has them.
const PIECE_LEN: usize = 16;

fn secret(finger: usize) -> String {
    format!("secret name {finger:04}{}", "!".repeat(finger % 60))
}

/// Pieces of a subject's name and minutiae.
fn traces(finger: usize) -> Vec<Vec<u8>> {
    let template = print(finger, 0).template().to_bytes();
    let pieces = template[20..].chunks_exact(PIECE_LEN).take(5).map(<[u8]>::to_vec);
    pieces.chain([secret(finger).as_bytes()[..PIECE_LEN].to_vec()]).collect()
}

/// How many of the subjects have a trace in any file.
fn traced(folder: &Path, fingers: &[usize]) -> usize {
    let bytes: Vec<u8> = files(folder).into_iter().flat_map(|file| fs::read(file).unwrap()).collect();
    let wanted: HashSet<Vec<u8>> = fingers.iter().flat_map(|&finger| traces(finger)).collect();
    let found: HashSet<&[u8]> = bytes.windows(PIECE_LEN).filter(|&window| wanted.contains(window)).collect();
    fingers.iter().filter(|&&finger| traces(finger).iter().any(|trace| found.contains(&trace[..]))).count()
}

#[test]
fn no_file_holds_a_removed_subject_whenever_they_were_enrolled() {
    let (folder, gallery) = gallery_of(0);
    let mut fingers: Vec<usize> = (0..400).collect();
    let batch: Vec<_> = fingers.iter().map(|&finger| (secret(finger), print(finger, 0))).collect();
    for part in batch.chunks(37) {
        let mut enroller = gallery.enroller(EnrollOptions { min_quality: Some(0), ..Default::default() });
        enroller.enroll(part.iter().map(|(name, print)| (name.as_str(), print))).unwrap();
    }
    fingers.shuffle(&mut Pcg64::seed_from_u64(1));
    let before = gallery.info().unwrap();
    for end in [100, 200, 300, 390] {
        for &finger in &fingers[(end - 1) / 100 * 100..end] {
            assert!(gallery.remove(&secret(finger)).unwrap().wiped);
        }
        assert_eq!(traced(folder.path(), &fingers[..end]), 0);
        if end == 300 {
            gallery.purge().unwrap();
            let after = gallery.info().unwrap();
            assert!(
                after.store_bytes < before.store_bytes * 2 / 3 && after.indexes[0].bytes < before.indexes[0].bytes / 2
            );
        }
    }
    assert_eq!(traced(folder.path(), &fingers[390..]), 10);
    assert_eq!(
        (gallery.check().unwrap().prints, who(&gallery, print(fingers[399], 0))),
        (10, Some(secret(fingers[399])))
    );
}

#[test]
fn a_wipe_that_a_long_read_blocks_says_so_and_is_finished_later() {
    let (folder, gallery) = gallery_of(3);
    assert!(gallery.enroll(&secret(5), &print(5, 0)).unwrap().print_id().is_some());
    let (elsewhere, mut wiped) = (TempDir::new().unwrap(), None);
    let remove_once = |_, _| _ = wiped.get_or_insert_with(|| gallery.remove(&secret(5)).unwrap().wiped);
    gallery.export(elsewhere.path().join("export"), remove_once).unwrap();
    assert_eq!((wiped, who(&gallery, print(5, 0))), (Some(false), None));
    enroll(&gallery, 3..4);
    assert_eq!(traced(folder.path(), &[5]), 0);
}

#[test]
fn no_earlier_name_or_copy_outlives_a_removal() {
    let ((folder, gallery), (source, imported)) = (gallery_of(20), gallery_of(0));
    for (to, finger) in [(&gallery, 30), (&gallery, 31), (&imported, 32)] {
        assert!(to.enroll(&secret(finger), &print(finger, 0)).unwrap().print_id().is_some());
    }
    assert!(gallery.enroll(&secret(33), &print(30, 0)).unwrap().print_id().is_some());
    imported.export(source.path().join("export"), |_, _| {}).unwrap();
    gallery
        .import(&Archive::open(source.path().join("export")).unwrap(), &ImportOptions::default(), |_, _| {})
        .unwrap();
    assert_eq!(gallery.dedup(None, &DedupOptions::default(), |_, _| {}).unwrap().pairs.len(), 1);
    gallery.not_duplicate(&secret(31), &secret(32), None).unwrap();
    gallery.rename(&secret(31), &secret(34)).unwrap();
    // With so many gone, the purge copies the others into new tables.
    (0..20).for_each(|finger| assert!(gallery.remove(&name(finger)).is_ok()));
    gallery.purge().unwrap();
    [33, 34, 32].into_iter().for_each(|finger| gallery.merge(&secret(finger), &secret(30)).unwrap());
    assert_eq!(traced(folder.path(), &[30, 31, 32]), 3);
    assert!(gallery.remove(&secret(30)).unwrap().wiped);
    assert_eq!(traced(folder.path(), &[30, 31, 32, 33, 34]), 0);
}

#[test]
fn removals_at_the_same_moment_are_each_wiped() {
    let (_folder, gallery) = gallery_of(60);
    let remove = |first: usize| (first..60).step_by(4).all(|finger| gallery.remove(&name(finger)).unwrap().wiped);
    std::thread::scope(|scope| {
        let removers = [0, 1, 2, 3].map(|first| scope.spawn(move || remove(first)));
        assert_eq!(removers.map(|remover| remover.join().unwrap()), [true; 4]);
    });
}
