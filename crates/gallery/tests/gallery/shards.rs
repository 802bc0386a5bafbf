//! A front and its replicas, with the test standing between them.

use std::sync::{Arc, Mutex};

use ridgetree::{Enrolled, Error, ErrorKind, Method, shards::Replica};
use ridgetree_store::Shard;

use crate::{server::Schema, *};

fn answers(replicas: &[Replica], request: &[u8]) -> ridgetree::Result<Vec<Vec<u8>>> {
    replicas.iter().map(|replica| replica.answer(request)).collect()
}

/// A front whose gallery has these replicas' number of shards.
fn front(schema: &Schema, folder: &TempDir, replicas: &Arc<[Replica]>) -> Gallery {
    let (count, replicas) = (replicas.len() as u16, replicas.clone());
    let gallery = schema.gallery(folder, move |request| answers(&replicas, request));
    gallery.set_shards(Some(count)).unwrap();
    gallery
}

fn refusal(gallery: &Gallery) -> String {
    let error = gallery.identify(&[print(0, 0)], &SearchOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable, "{error}");
    error.to_string()
}

#[test]
fn shards_give_the_scores_and_the_threshold_of_one_gallery() {
    let Some((folder, schema)) = Schema::new() else { return };
    let ((replicas, _folders), (_single_folder, single)) = (schema.replicas(4), embedded_gallery_of(40));
    let sharded = front(&schema, &folder, &replicas);
    enroll(&sharded, 0..40);
    for (finger, method) in (0..50).step_by(7).zip([Method::Auto, Method::Exhaustive].into_iter().cycle()) {
        let (query, options) = ([print(finger, 1)], SearchOptions { method, effort: 8.0, ..SearchOptions::default() });
        assert_eq!(sharded.identify(&query, &options).unwrap(), single.identify(&query, &options).unwrap());
    }
    assert!(replicas.iter().all(|replica| (8..=12).contains(&replica.standing().1)));
}

#[test]
fn a_print_that_a_merge_moves_between_two_shards_answers_is_still_found() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (replicas, _folders) = schema.replicas(2);
    let writer = front(&schema, &folder, &replicas);
    enroll(&writer, 0..10);
    let of_shard = |shard| schema.sql(&format!("SELECT min(id) - 1 FROM subjects WHERE shard_of(id, 2) = {shard}"));
    let next = || [1, 2].map(|shard| of_shard(shard).parse::<usize>().unwrap());

    // The taker's shard answers before the merge, and the giver's after it.
    let due = Arc::new(Mutex::new([0; 2]));
    let merge = due.clone();
    let gallery = schema.gallery(&folder, move |request| {
        let (first, [taker, giver]) = (replicas[0].answer(request)?, *merge.lock().unwrap());
        writer.merge(&name(giver), &name(taker))?;
        replicas[1].keep_up(|_, _| {})?;
        Ok(vec![first, replicas[1].answer(request)?])
    });
    let [taker, giver] = next();
    *due.lock().unwrap() = [taker, giver];
    assert_eq!(who(&gallery, print(giver, 0)), Some(name(taker)));

    let [taker, giver] = next();
    *due.lock().unwrap() = [taker, giver];
    let mut unique = gallery.enroller(EnrollOptions {
        min_quality: Some(0),
        unique: Some(SearchOptions::default()),
        ..Default::default()
    });
    let outcome = unique.enroll([("twin", &print(giver, 0))]).unwrap().remove(0).unwrap();
    assert!(matches!(outcome, Enrolled::Duplicate { subject, .. } if subject == name(taker)));
}

#[test]
fn a_subject_who_is_renamed_during_their_unique_enrolment_still_has_the_finger() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (replicas, _folders) = schema.replicas(1);
    let writer = front(&schema, &folder, &replicas);
    enroll(&writer, 0..3);
    let gallery = schema.gallery(&folder, move |request| {
        answers(&replicas, request).and_then(|answers| writer.rename(&name(1), "ann").map(|()| answers))
    });
    let mut unique = gallery.enroller(EnrollOptions {
        min_quality: Some(0),
        unique: Some(SearchOptions::default()),
        ..Default::default()
    });
    let outcome = unique.enroll([(name(1).as_str(), &print(1, 1))]).unwrap().remove(0).unwrap();
    assert!(matches!(outcome, Enrolled::Duplicate { subject, .. } if subject == "ann"));
}

#[test]
fn a_subject_who_is_removed_during_a_search_is_no_candidate() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (replicas, _folders) = schema.replicas(2);
    let writer = front(&schema, &folder, &replicas);
    enroll(&writer, 0..10);
    let gallery = schema.gallery(&folder, move |request| {
        answers(&replicas, request).and_then(|answers| writer.remove(&name(3)).map(|_| answers))
    });
    let found = gallery.identify(&[print(3, 0)], &SearchOptions::default()).unwrap();
    assert_eq!((found.subject, found.candidates.len()), (None, 5));
}

#[test]
fn replies_that_do_not_cover_the_gallery_give_an_error() {
    let Some((folder, schema)) = Schema::new() else { return };
    let ((replicas, _folders), (thirds, _third_folders)) = (schema.replicas(2), schema.replicas(3));
    let writer = front(&schema, &folder, &replicas);
    enroll(&writer, 0..10);
    let refusal_of = |alter: fn(&mut Vec<Vec<u8>>)| {
        let replicas = replicas.clone();
        refusal(&schema.gallery(&folder, move |request| {
            let mut replies = answers(&replicas, request)?;
            alter(&mut replies);
            Ok(replies)
        }))
    };
    fn replace(reply: &mut Vec<u8>, old: &str, new: &str) {
        *reply = str::from_utf8(reply).unwrap().replace(old, new).into_bytes();
    }
    assert!(refusal_of(|replies| drop(replies.pop())).contains("another gallery or shard"));
    assert!(refusal_of(|replies| replies[1] = replies[0].clone()).contains("another gallery or shard"));
    assert!(
        refusal_of(|replies| replace(&mut replies[1], "channel\":\"", "channel\":\"0")).contains("another gallery")
    );
    assert!(refusal_of(|replies| replace(&mut replies[0], "through\":10", "through\":9")).contains("behind"));
    assert!(refusal_of(|replies| replace(&mut replies[0], "prints\":", "prints\":1")).contains("as many prints"));
    assert!(refusal_of(|replies| replies[0].truncate(9)).contains("malformed"));
    assert!(refusal(&schema.gallery(&folder, move |request| answers(&thirds, request))).contains("number of shards"));

    assert!(writer.set_shards(Some(3)).is_err());
    assert_eq!(who(&writer, print(3, 0)), Some(name(3)));
}

#[test]
fn a_replica_that_outlives_a_restore_is_refused_and_then_loads_again() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (replicas, folders) = schema.replicas(1);
    let gallery = front(&schema, &folder, &replicas);
    [0..5, 5..10].into_iter().for_each(|fingers| enroll(&gallery, fingers));
    assert_eq!(who(&gallery, print(9, 0)), Some(name(9)));
    schema.rewind(5);
    enroll(&gallery, 15..20);
    assert!(refusal(&gallery).contains("restored"));
    assert!(replicas[0].keep_up(|_, _| {}).is_err() && replicas[0].is_spoiled());

    drop((gallery, replicas));
    let open = || Replica::open(schema.store(), Shard::new(1, 1).unwrap(), &folders.path().join("1")).unwrap();
    let again = open();
    assert!(again.standing() == (10, 10) && again.keep_up(|_, _| {}).is_err());
    again.discard().unwrap();
    let gallery = front(&schema, &folder, &Arc::from([open()]));
    assert_eq!([who(&gallery, print(19, 0)), who(&gallery, print(9, 0))], [Some(name(19)), None]);
}

#[test]
fn a_replicas_folder_holds_no_name_and_no_removed_template() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (replicas, folders) = schema.replicas(1);
    let gallery = front(&schema, &folder, &replicas);
    let holds = |bytes: &[u8]| {
        files(folders.path()).iter().any(|file| fs::read(file).unwrap().windows(bytes.len()).any(|it| it == bytes))
    };
    let index_bytes = || segment_files(folders.path()).iter().map(|it| it.metadata().unwrap().len()).sum::<u64>();
    let template = &print(3, 0).template().to_bytes()[20..100];
    enroll(&gallery, 0..20);
    replicas[0].keep_up(|_, _| {}).unwrap();
    let before = index_bytes();
    assert!(holds(template) && !holds(b"person "));

    gallery.remove(&name(3)).unwrap();
    gallery.purge().unwrap();
    replicas[0].keep_up(|_, _| {}).unwrap();
    assert!(!holds(template) && index_bytes() < before);
}

#[test]
fn a_replica_takes_only_a_folder_of_its_own() {
    let Some((_folder, schema)) = Schema::new() else { return };
    let ((_replicas, folders), (embedded, _gallery)) = (schema.replicas(1), embedded_gallery_of(1));
    for (folder, cause) in [(folders.path().join("1"), "in use"), (embedded.path().to_owned(), "not empty")] {
        let opened = Replica::open(schema.store(), Shard::new(1, 1).unwrap(), &folder);
        assert!(matches!(opened, Err(Error::Parameter(message)) if message.contains(cause)));
    }
}
