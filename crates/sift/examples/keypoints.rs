//! Finds the full set of keypoints in images, for `benchmarks/sift_opencv.py`.
//!
//! Each image on standard input is its width and height, as little-endian 32-bit numbers, then its grey pixels.
//! The answer to each is a 32-bit count, then the keypoints as a template stores them.

use std::io::{self, Read, Write};

use ridgetree_sift::{Limits, Picture, detect};
use ridgetree_template::Keypoint;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut size = [[0; 4]; 2];
    while input.read_exact(size.as_flattened_mut()).is_ok() {
        let [width, height] = size.map(|bytes| u32::from_le_bytes(bytes) as usize);
        let mut pixels = Vec::new();
        input.by_ref().take((width * height) as u64).read_to_end(&mut pixels)?;
        let keypoints = detect(Picture { width, height, pixels: &pixels }, Limits::default(), |_| true)?;
        output.write_all(&(keypoints.len() as u32).to_le_bytes())?;
        output.write_all(keypoints.iter().map(Keypoint::to_bytes).collect::<Vec<_>>().as_flattened())?;
        output.flush()?;
    }
    Ok(())
}
