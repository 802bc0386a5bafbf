//! Pictures as a worse sensor would have taken them.

use ridgetree::Image;

use crate::rates::quantile;

/// The centre of the image's gradient energy.
pub fn middle(image: &Image) -> [usize; 2] {
    let (width, height, pixels) = (image.width(), image.height(), image.pixels());
    let slope = |place: usize, places: usize, at: usize, stride: usize| {
        let (back, on) = (usize::from(place > 0), usize::from(place + 1 < places));
        f64::from(pixels[at + on * stride].abs_diff(pixels[at - back * stride])) / (back + on).max(1) as f64
    };
    let (mut total, mut moments) = (0.0, [0.0; 2]);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let energy = (slope(x, width, y * width + x, 1) + slope(y, height, y * width + x, width)).powi(2);
        (total, moments) = (total + energy, [moments[0] + energy * x as f64, moments[1] + energy * y as f64]);
    }
    moments.map(|moment| (moment / total) as usize)
}

/// The square round a pixel, moved if need be to lie inside the image.
pub fn square(image: &Image, [x, y]: [usize; 2], side: usize) -> Option<Image> {
    let [columns, rows] = [(x, image.width()), (y, image.height())].map(|(centre, length)| {
        let first = centre.saturating_sub(side / 2).min(length.saturating_sub(side));
        first..length.min(first + side)
    });
    image.crop(columns, rows)
}

/// The image with the ghost of another print on the glass, a quarter of the width to one side. `strength` is the share
/// of its contrast that the ghost keeps.
pub fn with_ghost(image: &Image, ghost: &Image, strength: f32) -> Option<Image> {
    let white = quantile(ghost.pixels().iter().step_by(7).map(|&grey| f64::from(grey)), 0.95) as f32;
    let pixel = |(at, &grey): (usize, &u8)| {
        let (x, y) = (at % image.width() + image.width() / 4, at / image.width());
        let left = ghost.pixels().get(y * ghost.width() + x).filter(|_| x < ghost.width());
        let dirt = left.map_or(0.0, |&left| (1.0 - f32::from(left) / white).max(0.0));
        (f32::from(grey) * (1.0 - strength * dirt) + 0.5) as u8
    };
    Image::new(image.width(), image.height(), image.pixels().iter().enumerate().map(pixel).collect(), image.dpi()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_square_holds_the_texture_and_stays_inside_the_image() {
        let mut pixels = vec![255; 40 * 30];
        pixels[4 * 40 + 37] = 0;
        let image = Image::new(40, 30, pixels, [500.0; 2]).unwrap();
        assert_eq!(
            square(&image, middle(&image), 10).unwrap().pixels().iter().position(|&grey| grey == 0),
            Some(4 * 10 + 7)
        );
        assert_eq!(square(&image, [0, 0], 50), Some(image));
    }
}
