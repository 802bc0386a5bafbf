use ridgetree::{DedupOptions, Error, Method, StoreError};

use crate::{embedded_gallery_of as gallery_of, *};

const SUBJECTS: usize = 45;

/// A closed gallery with two segments and a tail that is in none.
fn closed_gallery() -> TempDir {
    let (folder, gallery) = gallery_of(0);
    [0..24, 24..40, 40..SUBJECTS].into_iter().for_each(|fingers| enroll(&gallery, fingers));
    folder
}

fn damage(file: &Path, random: &mut Pcg64) {
    let mut bytes = fs::read(file).unwrap();
    // Most of a store's bytes are templates and empty space, so the starts and ends of its pages get a share too.
    let (anywhere, page) = (random.random_range(0..bytes.len()), 8192);
    let near = |offset: usize| (anywhere / page * page + offset).min(bytes.len() - 1);
    let at = [anywhere, near(random.random_range(0..40)), near(page - random.random_range(1..300))]
        [random.random_range(0..3)];
    match random.random_range(0..10) {
        0 => bytes.truncate(anywhere),
        1 => bytes.iter_mut().skip(at / 512 * 512).take(512).for_each(|byte| *byte = 0),
        _ => bytes[at] ^= 1 << random.random_range(0..8),
    }
    fs::write(file, bytes).unwrap();
}

fn trials(usual: u64) -> u64 {
    std::env::var("RIDGETREE_TRIALS").map_or(usual, |trials| trials.parse().unwrap())
}

#[test]
fn a_damaged_or_missing_index_changes_no_answer() {
    let (sound, mut random) = (closed_gallery(), Pcg64::seed_from_u64(1));
    for trial in 0..trials(20) {
        let folder = copy(sound.path());
        let segment = segment_files(folder.path()).pop().unwrap();
        if trial == 0 {
            fs::remove_dir_all(folder.path().join("index")).unwrap()
        } else {
            damage(&segment, &mut random)
        }
        let gallery = Gallery::open(folder.path()).unwrap();
        for finger in (trial as usize % 5..SUBJECTS).step_by(5) {
            assert_eq!(who(&gallery, print(finger, 0)), Some(name(finger)), "trial {trial}");
        }
        assert!(gallery.check().unwrap().faults.is_empty());
        assert_eq!(gallery.check().unwrap().rebuilt_segments, 0);
    }
}

#[test]
fn a_damaged_store_gives_the_right_answer_or_an_error() {
    let (sound, mut random, mut errors) = (closed_gallery(), Pcg64::seed_from_u64(2), 0);
    for trial in 0..trials(40) {
        let folder = copy(sound.path());
        damage(&folder.path().join("store.db"), &mut random);
        let Ok(gallery) = Gallery::open(folder.path()) else { continue };
        let mut failed = false;
        for finger in 0..SUBJECTS {
            let method = if finger == trial as usize % SUBJECTS { Method::Exhaustive } else { Method::Auto };
            match gallery
                .identify(&[print(finger, 0)], &SearchOptions { method, effort: 0.1, ..SearchOptions::default() })
            {
                Ok(found) => assert_eq!(found.subject, Some(name(finger)), "trial {trial}"),
                Err(_) => failed = true,
            }
        }
        let listed = gallery.subjects().collect::<Result<Vec<_>, _>>();
        assert!(listed.is_err() || listed.is_ok_and(|subjects| subjects.len() == SUBJECTS), "trial {trial}");
        assert!(!failed || !gallery.check().is_ok_and(|checked| checked.faults.is_empty()), "trial {trial}");
        errors += u32::from(failed);
    }
    assert!(errors > 0);
}

#[test]
fn a_check_names_the_subject_whose_template_is_damaged() {
    let folder = closed_gallery();
    let (store, template) = (folder.path().join("store.db"), print(7, 0).template().to_bytes());
    let mut bytes = fs::read(&store).unwrap();
    let at = bytes.windows(template.len()).position(|window| window == template).unwrap();
    bytes[at + 50] ^= 1;
    fs::write(&store, bytes).unwrap();

    let gallery = Gallery::open(folder.path()).unwrap();
    assert_eq!(gallery.check().unwrap().faults[0], "subject \"person 7\": the template of print 8 fails its checksum");
    assert!(gallery.backup(folder.path().join("backup")).is_err());
    assert!(gallery.remove(&name(7)).is_ok() && gallery.check().unwrap().faults.is_empty());
}

#[test]
fn the_index_of_a_copy_that_went_its_own_way_is_not_used() {
    let (folder, gallery) = gallery_of(20);
    drop(gallery);
    let other = copy(folder.path());
    enroll(&Gallery::open(folder.path()).unwrap(), 20..40);
    enroll(&Gallery::open(other.path()).unwrap(), 40..60);
    fs::copy(other.path().join("store.db"), folder.path().join("store.db")).unwrap();
    assert_eq!(who(&Gallery::open(folder.path()).unwrap(), print(50, 0)), Some(name(50)));
}

#[test]
fn a_lost_emptied_or_newer_store_is_never_taken_for_an_empty_gallery() {
    let folder = closed_gallery();
    let store = folder.path().join("store.db");
    let mut bytes = fs::read(&store).unwrap();
    // The last byte of SQLite's user version.
    bytes[63] = 9;
    fs::write(&store, bytes).unwrap();
    assert!(matches!(Gallery::open_or_create(folder.path()), Err(Error::Store(StoreError::Newer { found: 9, .. }))));
    fs::write(&store, "").unwrap();
    assert!(matches!(Gallery::open_or_create(folder.path()), Err(Error::Store(StoreError::Damaged(_)))));
    fs::remove_file(&store).unwrap();
    assert!(matches!(Gallery::open_or_create(folder.path()), Err(Error::StoreMissing(_))));
}

#[test]
fn commits_that_a_damaged_or_missing_log_held_are_not_dropped_quietly() {
    let (folder, mut random) = (closed_gallery(), Pcg64::seed_from_u64(3));
    let gallery = Gallery::open(folder.path()).unwrap();
    (SUBJECTS..SUBJECTS + 3).for_each(|finger| enroll(&gallery, finger..finger + 1));
    for trial in 0..trials(20) {
        // A copy of an open gallery is what a crash leaves.
        let crashed = copy(folder.path());
        match trial {
            0 => fs::remove_file(crashed.path().join("store.db-wal")).unwrap(),
            1 => fs::write(crashed.path().join("store.db-last"), [0xee; 12]).unwrap(),
            _ => damage(&crashed.path().join("store.db-wal"), &mut random),
        }
        let gallery = Gallery::open(crashed.path());
        if let Err(error) = &gallery {
            assert!(trial != 1 && error.to_string().contains("were acknowledged and are gone"), "{trial}: {error}");
            fs::remove_file(crashed.path().join("store.db-last")).unwrap();
        }
        let checked = Gallery::open(crashed.path()).unwrap().check().unwrap();
        assert_eq!((checked.faults, checked.prints == SUBJECTS as u64 + 3), (vec![], gallery.is_ok()), "trial {trial}");
    }
}

#[test]
fn a_damaged_list_of_duplicates_hides_no_pair() {
    let (folder, gallery) = gallery_of(20);
    assert!(gallery.enroll("twin", &print(17, 0)).is_ok());
    assert_eq!(gallery.dedup(None, &DedupOptions::default(), |_, _| {}).unwrap().pairs.len(), 1);
    drop(gallery);
    // SQLite's record of list 0 with the prints 18 and 21, in either order.
    let store = folder.path().join("store.db");
    let mut bytes = fs::read(&store).unwrap();
    while let Some(at) = bytes.windows(6).position(|it| matches!(it, [4, 8, 1, 1, 18, 21] | [4, 8, 1, 1, 21, 18])) {
        bytes[at + 4] ^= 1;
    }
    fs::write(&store, bytes).unwrap();
    let gallery = Gallery::open(folder.path()).unwrap();
    assert!(gallery.dedup(None, &DedupOptions::default(), |_, _| {}).is_err());
    assert_eq!(gallery.check().unwrap().faults, ["a list of duplicates fails its checksum"]);
}

#[test]
fn a_store_that_a_newer_release_upgrades_while_it_is_open_is_refused_from_then_on() {
    let (folder, gallery) = embedded_gallery_of(2);
    rusqlite::Connection::open(folder.path().join("store.db")).unwrap().pragma_update(None, "user_version", 2).unwrap();
    for error in [gallery.info().unwrap_err(), gallery.enroll("ann", &print(5, 0)).unwrap_err()] {
        assert!(matches!(error, Error::Store(StoreError::Newer { found: 2, .. })), "{error}");
    }
}
