//! What a server needs: tokens, pages, and a search for duplicates that others can follow.

use std::{fs, thread};

use ridgetree::{DedupOptions, ErrorKind, Gallery, TokenScope::*, likest};

use crate::{enroll, files, gallery_of, name, position, print};

#[test]
fn a_token_works_until_it_is_revoked_and_its_name_is_never_free_again() {
    let (_folder, gallery) = gallery_of(0);
    let secret = gallery.create_token("kiosk", &[Enroll, Search, Enroll]).unwrap();
    let token = gallery.authenticate(secret.reveal()).unwrap().unwrap();
    assert_eq!((token.name.as_str(), &token.scopes[..]), ("kiosk", &[Search, Enroll][..]));
    assert!(token.allows(Search) && !token.allows(Admin));
    for wrong in ["", "kiosk", &secret.reveal()[1..], &secret.reveal()[..20]] {
        assert_eq!(gallery.authenticate(wrong).unwrap(), None);
    }
    assert!(gallery.revoke_token("kiosk").unwrap().revoked_at.is_some());
    assert_eq!(gallery.authenticate(secret.reveal()).unwrap(), None);
    assert_eq!(gallery.create_token("kiosk", &[Search]).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(gallery.create_token("a b", &[Search]).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(gallery.revoke_token("nobody").unwrap_err().kind(), ErrorKind::NotFound);
    assert!(gallery.create_first_token().unwrap().is_none());
}

#[test]
fn one_of_many_gets_the_first_token_and_no_file_holds_it() {
    let (folder, gallery) = gallery_of(1);
    let made: Vec<_> = thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| gallery.create_first_token().unwrap()));
        racers.into_iter().filter_map(|racer| racer.join().unwrap()).collect()
    });
    let [secret] = &made[..] else { panic!("{} tokens", made.len()) };
    assert_eq!(gallery.authenticate(secret.reveal()).unwrap().unwrap().name, Gallery::FIRST_TOKEN);
    gallery.export(folder.path().join("export"), |_, _| ()).unwrap();
    drop(gallery);
    assert!(!fs::read_to_string(folder.path().join("export")).unwrap().contains("token."));
    for file in files(folder.path()) {
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains(secret.reveal()));
    }
}

#[test]
fn pages_hold_each_subject_once_while_the_gallery_changes() {
    let (_folder, gallery) = gallery_of(7);
    let first = gallery.page(0, 3).unwrap();
    gallery.remove(&name(2)).unwrap();
    gallery.remove(&name(3)).unwrap();
    let second = gallery.page(first.next.unwrap(), 3).unwrap();
    let names: Vec<_> = first.subjects.iter().chain(&second.subjects).map(|subject| subject.name.clone()).collect();
    assert_eq!((names, second.next, second.total), ([0, 1, 2, 4, 5, 6].map(name).to_vec(), None, 5));
    assert!(gallery.page(u64::MAX, usize::MAX).unwrap().subjects.is_empty());
}

#[test]
fn the_likest_prints_are_of_positions_that_agree() {
    let (a, b) = ([print(0, 0), print(1, 0).with_finger(position(2))], [print(2, 0), print(1, 1)]);
    assert_eq!(likest(&a, &b), Some([1, 1]));
    assert_eq!(likest(&a[1..], &[print(1, 1).with_finger(position(3))]), None);
}

#[test]
fn a_search_for_duplicates_can_be_read_without_running_it() {
    let ((_folder, gallery), options) = (gallery_of(5), DedupOptions::default());
    let progress = || gallery.dedup_progress().map(|progress| [progress.done, progress.total]).unwrap();
    assert!(gallery.enroll("again", &print(1, 1)).unwrap().print_id().is_some());
    assert_eq!((progress(), gallery.duplicates(&options).unwrap().pairs), ([0, 6], Vec::new()));
    let found = gallery.dedup(None, &options, |_, _| ()).unwrap().pairs;
    assert_eq!((progress(), found.len(), gallery.duplicates(&options).unwrap().pairs), ([6, 6], 1, found));
    gallery.remove(&name(4)).unwrap();
    assert_eq!(progress(), [7, 7]);
    enroll(&gallery, 5..6);
    assert_eq!(progress(), [6, 8]);
}
