//! How many new fingers one thread makes in a second of processor time, each with one impression.

use std::hint::black_box;

use cpu_time::ThreadTime;
use ridgetree_synth::SyntheticFinger;

fn main() {
    let rate = |count: u32, make: fn(SyntheticFinger)| {
        let start = ThreadTime::now();
        (0..count).for_each(|number| make(SyntheticFinger::new(1, number.into())));
        f64::from(count) / start.elapsed().as_secs_f64()
    };
    println!("{:.0} templates a second", rate(10_000, |finger| drop(black_box(finger.template(0)))));
    println!("{:.0} pictures a second", rate(100, |finger| drop(black_box(finger.image(0)))));
}
