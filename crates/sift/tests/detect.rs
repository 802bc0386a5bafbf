//! What any SIFT must do, on drawn pictures.

use std::f32::consts::FRAC_PI_2;

use ridgetree_sift::{Limits, Picture, SiftError, detect};
use ridgetree_template::Keypoint;

const SIDE: usize = 120;

fn draw(grey: impl Fn(f32, f32) -> f32) -> Vec<u8> {
    (0..SIDE * SIDE).map(|at| grey((at % SIDE) as f32, (at / SIDE) as f32).round() as u8).collect()
}

fn texture(x: f32, y: f32) -> f32 {
    let waves =
        (1..12).map(|n| n as f32).map(|n| ((0.2 + 0.07 * n) * (x * (2.4 * n).cos() + y * (2.4 * n).sin()) + n).sin());
    128.0 + 18.0 * waves.sum::<f32>()
}

fn keypoints(pixels: &[u8], limits: Limits) -> Vec<Keypoint> {
    detect(Picture { width: SIDE, height: SIDE, pixels }, limits, |_| true).unwrap()
}

fn distance(a: &Keypoint, b: &Keypoint) -> f32 {
    a.descriptor.iter().zip(b.descriptor).map(|(&a, b)| f32::from(a.abs_diff(b)).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn a_blob_is_found_at_its_place_and_size() {
    for (sigma, doubled) in [(1.6, true), (3.0, true), (3.0, false), (7.0, true)] {
        let pixels = draw(|x, y| 240.0 - 200.0 * (-0.5 * ((x - 50.3).hypot(y - 61.6) / sigma).powi(2)).exp());
        let found = keypoints(&pixels, Limits { doubled, ..Limits::default() });
        let [x, y] = found[0].position();
        assert!((x - 50.3).hypot(y - 61.6) < 0.3, "the blob of {sigma} is at {x}, {y}");
        // A difference of Gaussians is named by the smaller of its two blurs, a sixth of an octave under their mean.
        assert!((found[0].scale() * (1.0f32 / 6.0).exp2() / sigma - 1.0).abs() < 0.06, "{}", found[0].scale());
    }
}

#[test]
fn keypoints_turn_with_the_picture() {
    let last = (SIDE - 1) as f32;
    let upright = keypoints(&draw(texture), Limits::default());
    let turned = keypoints(&draw(|x, y| texture(y, last - x)), Limits::default());
    let found_again = |keypoint: &&Keypoint| {
        let twin = turned.iter().min_by(|a, b| distance(keypoint, a).total_cmp(&distance(keypoint, b))).unwrap();
        let ([x, y], [twin_x, twin_y]) = (keypoint.position(), twin.position());
        (twin_x - (last - y)).hypot(twin_y - x) < 0.6 && (twin.radians() - keypoint.radians() - FRAC_PI_2).cos() > 0.995
    };
    let repeated = upright.iter().filter(found_again).count();
    assert!(upright.len() > 100 && repeated * 10 > upright.len() * 8, "{repeated} of {}", upright.len());
}

#[test]
fn a_reduced_set_is_the_strongest_small_keypoints_of_the_full_one() {
    let pixels = draw(texture);
    let mut expected = keypoints(&pixels, Limits::default());
    expected.retain(|keypoint| keypoint.scale() <= 2.5 && keypoint.position()[0] >= 40.0);
    assert!(expected.len() > 30 && expected.is_sorted_by(|a, b| a.contrast() >= b.contrast()));
    let limits = Limits { max_scale: 2.5, max_count: 30, ..Limits::default() };
    let reduced = detect(Picture { width: SIDE, height: SIDE, pixels: &pixels }, limits, |[x, _]| x >= 40.0);
    assert_eq!(reduced.unwrap(), expected[..30]);
}

#[test]
fn any_size_is_searched_or_refused() {
    for (width, height) in [(0, 0), (1, 90), (10, 10), (11, 11), (11, 200), (33, 12), (64, 23)] {
        let pixels: Vec<u8> = (0..width * height).map(|at| (at * at * 31 % 251) as u8).collect();
        for doubled in [false, true] {
            let limits = Limits { doubled, ..Limits::default() };
            let found = detect(Picture { width, height, pixels: &pixels }, limits, |_| true).unwrap();
            assert!(found.iter().map(Keypoint::position).all(|[x, y]| x < width as f32 && y < height as f32));
        }
    }
    let refusal = |width, height| detect(Picture { width, height, pixels: &[0] }, Limits::default(), |_| true);
    assert!(matches!(refusal(5_000, 5_000), Err(SiftError::TooLarge { .. })));
    assert!(matches!(refusal(20, 20), Err(SiftError::WrongLength { .. })));
}
