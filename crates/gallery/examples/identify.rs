//! Enrols three made-up people, then identifies a new impression of one of them and of a stranger.
//!
//! Run it with `cargo run --release -p ridgetree --example identify`. Real prints come from `ridgetree::read(path)`.

use ridgetree::{DEFAULT_FMR, Gallery, Print, SearchOptions};
use ridgetree_synth::SyntheticFinger;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scan = |person, impression| Print::from_image(&SyntheticFinger::new(1, person).image(impression));
    let folder = tempfile::tempdir()?;

    let gallery = Gallery::open_or_create(folder.path())?;
    for (person, name) in (0..).zip(["alice", "bob", "carol"]) {
        println!("{name}: {}", gallery.enroll(name, &scan(person, 0)?)?.outcome());
    }

    for (who, probe) in [("bob again", scan(1, 1)?), ("a stranger", scan(9, 0)?)] {
        let found = gallery.identify(&[probe], &SearchOptions::default())?;
        println!("{who}: {:?}, {:?}", found.outcome, found.subject);
    }

    let claim = gallery.verify("carol", &[scan(2, 1)?], DEFAULT_FMR)?;
    println!("is this carol? {:?}, with a score of {:.0}", claim.outcome, claim.score);
    Ok(())
}
