//! Times the server beside the library, on made-up prints and on a copy of a gallery. It needs Linux.
//!
//! - `cargo bench --bench server -- overhead GALLERY`: what HTTP adds to one search.
//! - `cargo bench --bench server -- load GALLERY SECONDS`: 64 connections of mixed work, then 640, then 64 again.

mod load;
mod overhead;
mod rig;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["overhead", gallery] => overhead::run(&rig::Rig::new(gallery.as_ref())?),
        ["load", gallery, seconds] => load::run(rig::Rig::new(gallery.as_ref())?, seconds.parse()?),
        _ => bail!("give `overhead GALLERY` or `load GALLERY SECONDS`"),
    }
}

/// The value that this share of the values stay under.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * share) as usize).copied().unwrap_or(f64::NAN)
}
