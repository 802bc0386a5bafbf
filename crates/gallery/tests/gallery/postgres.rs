//! What only a store in PostgreSQL has to get right.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use ridgetree::{Method, StoreError};
use ridgetree_postgres::Content;
use ridgetree_store::{Name, NewPrint, Owner, Store, Transaction};

use crate::{server::Schema, *};

fn add(transaction: &mut dyn Transaction, subject: &str) {
    let print = print(0, 0);
    let new =
        NewPrint { template: print.template(), finger: print.finger(), enrolled_at: 1, source: [0; 16], image: None };
    transaction.add_print(Owner::New(&Name::new(subject).unwrap()), &new).unwrap();
}

fn add_alone(store: &dyn Store, subject: &str) -> Result<u64, StoreError> {
    let mut transaction = store.write()?;
    add(&mut *transaction, subject);
    transaction.commit().map(|state| state.prints)
}

/// The dump is never to be made again: every later release must open it.
#[test]
fn a_schema_of_format_1_matches_a_new_image_and_a_newer_one_is_refused() {
    let Some((folder, schema)) = Schema::new() else { return };
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    schema.sql(&fs::read_to_string(fixtures.join("postgres.sql")).unwrap().replace("ridgetree", &schema.name));
    let gallery = schema.lone_gallery(&folder);
    let checked = gallery.check().unwrap();
    assert_eq!((checked.subjects, checked.prints, checked.faults), (2, 3, vec![]));
    assert_eq!(who(&gallery, ridgetree::read(fixtures.join("ann.png")).unwrap().remove(0)).unwrap(), "ann");
    enroll(&gallery, 0..2);
    gallery.merge(&name(0), "山田").unwrap();
    assert_eq!(who(&gallery, print(0, 0)).unwrap(), "山田");

    schema.sql("UPDATE gallery SET format = 9");
    assert!(matches!(gallery.info(), Err(ridgetree::Error::Store(StoreError::Newer { found: 9, .. }))));
}

#[test]
fn a_store_is_made_only_in_a_schema_of_its_own() {
    let Some((_folder, schema)) = Schema::new() else { return };
    schema.sql(&format!("CREATE SCHEMA {}; CREATE TABLE gallery (picture text)", schema.name));
    assert_eq!(schema.store().content().unwrap(), Content::Other);
    schema.sql("DROP TABLE gallery");
    assert_eq!(schema.bare_store("").content().unwrap(), Content::Nothing);
    assert_eq!(schema.store().content().unwrap(), Content::Store);
}

#[test]
fn an_altered_row_is_an_error_and_a_check_names_its_subject() {
    let Some((folder, schema)) = Schema::new() else { return };
    let gallery = schema.lone_gallery(&folder);
    enroll(&gallery, 0..20);
    schema.sql(
        "UPDATE prints SET template = set_bit(template, 400, 1 - get_bit(template, 400)) WHERE id = 8;
         UPDATE prints SET finger = 3 WHERE id = 9; UPDATE subjects SET name = 'other' WHERE id = 10",
    );
    assert!(gallery.identify(&[print(7, 0)], &SearchOptions::default()).is_err());
    let faults = [
        "subject \"person 7\": the template of print 8 fails its checksum",
        "subject \"person 8\": the record of print 9 fails its checksum",
        "the name of subject 10 fails its checksum",
        "17 of 20 subjects and 17 of 20 prints are sound",
    ];
    assert_eq!(gallery.check().unwrap().faults, faults);
}

#[test]
fn a_handle_that_outlives_a_restore_forgets_the_prints_that_were_lost() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (gallery, elsewhere) = (schema.lone_gallery(&folder), TempDir::new().unwrap());
    let whose = |finger| {
        [Method::Auto, Method::Exhaustive].map(|method| {
            gallery
                .identify(&[print(finger, 0)], &SearchOptions { method, ..SearchOptions::default() })
                .unwrap()
                .subject
        })
    };
    enroll(&gallery, 0..20);
    enroll(&gallery, 20..340);
    assert_eq!(whose(339), [Some(name(339)), Some(name(339))]);
    schema.rewind(20);
    // As many again, so that only the marks differ. The index must find it, since they are too many to compare.
    enroll(&schema.lone_gallery(&elsewhere), 80..400);
    assert_eq!([whose(399), whose(79)], [[Some(name(399)), Some(name(399))], [None, None]]);
}

#[test]
fn a_purge_reaches_another_machines_index_with_its_next_change() {
    let Some((folder, schema)) = Schema::new() else { return };
    let (gallery, elsewhere) = (schema.lone_gallery(&folder), TempDir::new().unwrap());
    enroll(&gallery, 0..20);
    let (before, other) = (gallery.info().unwrap().indexes[0].bytes, schema.lone_gallery(&elsewhere));
    other.remove(&name(3)).unwrap();
    other.purge().unwrap();
    enroll(&gallery, 20..21);
    assert!(gallery.info().unwrap().indexes[0].bytes < before);
}

#[test]
fn a_silent_writer_loses_the_lock_and_its_change() {
    let Some((_folder, schema)) = Schema::new() else { return };
    let store = schema.store();
    let mut silent = store.write().unwrap();
    add(&mut *silent, "ann");
    assert_eq!(add_alone(&*store, "bo").unwrap(), 1);
    assert!(matches!(silent.commit(), Err(StoreError::Unavailable(_))));
    assert_eq!(schema.sql("SELECT name FROM subjects"), "bo");
}

#[test]
fn a_commit_waits_for_the_disk_whatever_the_default() {
    let Some((_folder, schema)) = Schema::new() else { return };
    schema.store();
    schema.sql("ALTER TABLE commits ADD waited text DEFAULT current_setting('synchronous_commit')");
    for (default, used) in [("off", "on"), ("local", "on"), ("remote_write", "on"), ("remote_apply", "remote_apply")] {
        add_alone(&schema.bare_store(&format!("options=-csynchronous_commit%3D{default}")), default).unwrap();
        assert_eq!(schema.sql("SELECT waited FROM commits ORDER BY last_change DESC LIMIT 1"), used);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cut {
    BeforeCommit,
    AfterCommit,
    /// And no connection is taken afterwards.
    ForGood,
}

/// The URL of a relay to the server, which cuts the connection at the first commit.
fn cutting_relay(url: &str, cut: Cut) -> String {
    let server = url.split(['@', '/']).nth(3).unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (relayed, due) =
        (url.replace(&server, &listener.local_addr().unwrap().to_string()), Arc::new(Mutex::new(true)));
    let relay = move |mut near: TcpStream| {
        let (mut far, due, mut bytes) = (TcpStream::connect(&server).unwrap(), due.clone(), vec![0; 1 << 16]);
        let mut back = (far.try_clone().unwrap(), near.try_clone().unwrap());
        thread::spawn(move || std::io::copy(&mut back.0, &mut back.1));
        thread::spawn(move || {
            while let Ok(count @ 1..) = near.read(&mut bytes) {
                if bytes[..count].ends_with(b"COMMIT\0") && std::mem::take(&mut *due.lock().unwrap()) {
                    near.shutdown(Shutdown::Both).unwrap();
                    if cut == Cut::BeforeCommit {
                        break;
                    }
                }
                far.write_all(&bytes[..count]).unwrap();
            }
            far.shutdown(Shutdown::Write)
        });
    };
    let connections = if cut == Cut::ForGood { 1 } else { 2 };
    thread::spawn(move || listener.incoming().flatten().take(connections).for_each(relay));
    relayed
}

#[test]
fn a_writer_whose_connection_breaks_at_the_commit_learns_the_outcome_or_says_that_it_cannot() {
    let Some((_folder, schema)) = Schema::new() else { return };
    schema.store();
    let through = |cut, subject| {
        let relayed = Schema { url: cutting_relay(&schema.url, cut), name: schema.name.clone() };
        add_alone(&relayed.bare_store(""), subject)
    };
    assert!(matches!(through(Cut::BeforeCommit, "ann"), Err(StoreError::Unavailable(_))));
    assert!(matches!(through(Cut::AfterCommit, "bo"), Ok(1)));
    assert!(matches!(through(Cut::ForGood, "cy"), Err(StoreError::InDoubt(_))));
    assert_eq!(schema.sql("SELECT string_agg(name, ' ' ORDER BY id) FROM subjects"), "bo cy");
}

#[test]
fn subjects_are_dealt_evenly_however_many_prints_each_has() {
    let Some((_folder, schema)) = Schema::new() else { return };
    schema.store();
    let worst = schema.sql(
        "SELECT max(abs(count * shards / 10000.0 - 1)) FROM (
            SELECT shards, count(*) FROM generate_series(1, 12) stride, unnest('{2, 5, 10}'::int[]) shards,
                unnest('{1, 9000000000}'::bigint[]) first, generate_series(1, 10000) n
            GROUP BY stride, shards, first, shard_of(first + n * stride, shards)) dealt",
    );
    assert!(worst.parse::<f64>().unwrap() < 0.02, "{worst}");
}
