//! The extractor on pictures whose content is known.

use std::f32::consts::{PI, TAU};

use ridgetree_extract::{ExtractError, extract};
use ridgetree_simd::math::wrap;
use ridgetree_synth::SyntheticFinger;
use ridgetree_template::Image;

fn picture(side: usize, mut grey: impl FnMut(f32, f32) -> f32) -> Image {
    let pixels = (0..side * side).map(|at| grey((at % side) as f32, (at / side) as f32) as u8).collect();
    Image::new(side, side, pixels, [500.0; 2]).unwrap()
}

fn noise(mut state: u32) -> impl FnMut() -> f32 {
    move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as f32
    }
}

#[test]
fn a_drawn_minutia_is_found_with_the_ridges_around_it() {
    // Ridges that run along y and widen to the right, with one more of them below the middle than above.
    let phase = |x: f32, y: f32| 36.0 * TAU * (1.0 + x / 250.0).ln() - (y - 100.0).atan2(x - 100.0);
    let template = extract(&picture(200, |x, y| 128.0 - 90.0 * phase(x, y).cos())).unwrap();

    let [minutia] = template.minutiae() else { panic!("{template:?}") };
    assert!(minutia.x.abs_diff(100) <= 2 && minutia.y.abs_diff(100) <= 4, "{minutia:?}");
    assert!(wrap(minutia.radians() - 0.5 * PI).abs() < 0.3, "{minutia:?}");
    let cell = template.ridges().unwrap().at(48.0, 160.0);
    assert!(wrap(2.0 * cell.normal()).abs() < 0.15 && (cell.period() - 8.2).abs() < 0.6, "{cell:?}");
    assert!(wrap(cell.phase() - cell.normal().cos() * phase(48.0, 160.0)).abs() < 0.6, "{cell:?}");
}

#[test]
fn texture_that_is_no_finger_gives_no_template() {
    let (mut next, blocks): (_, Vec<f32>) = (noise(1), std::iter::repeat_with(noise(2)).take(6400).collect());
    let textures = [
        ("noise", picture(400, |_, _| next())),
        ("blocks", picture(400, |x, y| 255.0 * (blocks[x as usize / 5 * 80 + y as usize / 5] / 255.0).round())),
        ("streaks", picture(400, |x, y| blocks[(x as usize + 7 * (y as usize / 4)) / 60 * 100 + y as usize / 4])),
        ("grating", picture(400, |x, y| 128.0 + 100.0 * ((0.8 * x + 0.6 * y) * TAU / 9.0).sin())),
        ("rings", picture(400, |x, y| 128.0 + 100.0 * ((x - 200.0).hypot(y - 200.0) * TAU / 9.0).sin())),
        ("grid", picture(400, |x, y| if x % 10.0 < 2.0 || y % 10.0 < 2.0 { 0.0 } else { 255.0 })),
    ];
    for (name, image) in textures {
        assert_eq!(extract(&image), Err(ExtractError::NoRidges), "{name}");
    }
    assert_eq!(extract(&picture(300, |x, _| x / 2.0)), Err(ExtractError::Blank));
}

#[test]
fn a_ghost_beside_a_finger_is_left_out() {
    let [finger, ghost] = [3, 4].map(|number| SyntheticFinger::new(3, number).image(0));
    let width = finger.width();
    let faded = |&grey: &u8| 235 - (235 - grey.min(235)) / 4;
    let rows = finger.pixels().chunks(width).zip(ghost.pixels().chunks(width));
    let pixels = rows.flat_map(|(finger, ghost)| finger.iter().copied().chain(ghost.iter().map(faded))).collect();
    let template = extract(&Image::new(2 * width, finger.height(), pixels, finger.dpi()).unwrap()).unwrap();
    assert!(template.minutiae().len() > 15 && template.minutiae().iter().all(|m| usize::from(m.x) < width + 30));
}

#[test]
fn every_small_size_is_refused_or_read() {
    let finger = SyntheticFinger::new(3, 0).image(0);
    let middle = finger.pixels().len() / finger.width() / 2 * finger.width() + finger.width() / 3;
    for (width, height) in [(1, 1), (1, 90), (90, 1), (2, 3), (17, 17), (21, 70), (70, 21), (128, 128)] {
        let pixels =
            (0..height).flat_map(|y| &finger.pixels()[middle + y * finger.width()..][..width]).copied().collect();
        let Ok(image) = Image::new(width, height, pixels, [500.0; 2]) else { continue };
        assert_eq!(extract(&image).is_ok(), width == 128, "{width} by {height}");
    }
}
