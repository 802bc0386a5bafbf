use png::{BitDepth, ColorType};
use ridgetree_formats::{DecodeOptions, decode, encode_png};
use tiff::{
    encoder::colortype::{Gray8, Gray16, Gray32Float, RGB8},
    tags::Tag,
};

use crate::{
    build::{self, HEIGHT, WIDTH},
    image_of, largest_difference, refusal, views,
};

fn samples<T, const N: usize>(of_grey: impl Fn(u8) -> [T; N]) -> Vec<T> {
    build::pixels().into_iter().flat_map(of_grey).collect()
}

#[test]
fn every_lossless_way_of_storing_a_picture_gives_the_same_grey() {
    let reversed: Vec<u16> = (0..3).flat_map(|_| (0..=255).rev().map(|grey| grey * 257)).collect();
    let palette: [(Tag, &[u16]); 2] = [(Tag::PhotometricInterpretation, &[3]), (Tag::ColorMap, &reversed)];
    let files = [
        build::png(ColorType::Grayscale, BitDepth::Eight, &build::pixels()),
        build::png(ColorType::Grayscale, BitDepth::Sixteen, &samples(|grey| [grey; 2])),
        build::png(ColorType::Grayscale, BitDepth::Sixteen, &samples(|grey| (u16::from(grey) << 4).to_be_bytes())),
        build::png(ColorType::Rgb, BitDepth::Eight, &samples(|grey| [grey; 3])),
        build::png(ColorType::Rgba, BitDepth::Eight, &samples(|grey| [0, 0, 0, 255 - grey])),
        build::png(ColorType::GrayscaleAlpha, BitDepth::Sixteen, &samples(|grey| [0, grey, 255, 255])),
        build::png(ColorType::Indexed, BitDepth::Eight, &samples(|grey| [255 - grey])),
        build::tiff::<Gray8>(1, &build::pixels(), &[]),
        build::tiff::<Gray8>(1, &samples(|grey| [255 - grey]), &palette),
        build::tiff::<Gray8>(1, &samples(|grey| [255 - grey]), &[(Tag::PhotometricInterpretation, &[0])]),
        build::tiff::<Gray16>(1, &samples(|grey| [u16::from(grey) << 2]), &[]),
        build::tiff::<RGB8>(1, &samples(|grey| [grey; 3]), &[]),
        build::bmp(0),
        build::pgm(),
        build::lossless_jpeg(0),
        build::lossless_jpeg(1),
    ];
    for (number, file) in files.iter().enumerate() {
        assert!(image_of(&views(file)[0]).pixels() == build::pixels(), "file {number}");
    }
}

#[test]
fn lossy_and_rescaled_pictures_come_close() {
    for file in [build::wsq(), build::tiff::<Gray32Float>(1, &samples(|grey| [f32::from(grey) / 255.0]), &[])] {
        assert!(largest_difference(image_of(&views(&file)[0]).pixels(), &build::pixels()) <= 20);
    }
}

#[test]
fn the_dpi_is_the_users_then_the_files_then_500() {
    let png = |dpi| encode_png(&build::pixels(), [WIDTH, HEIGHT], dpi).unwrap();
    let files = [
        (png([569.0, 250.0]), [569.0, 250.0]),
        (png([72.0; 2]), [500.0; 2]),
        (build::tiff::<Gray8>(1, &build::pixels(), &[]), [500.0, 1000.0]),
        (build::bmp(39_370), [1000.0; 2]),
        (build::bmp(3780), [500.0; 2]),
        (build::pgm(), [500.0; 2]),
        (build::wsq(), [600.0; 2]),
        (build::lossless_jpeg(0), [600.0; 2]),
    ];
    for (file, dpi) in files {
        assert_eq!(image_of(&views(&file)[0]).dpi(), dpi);
        let stated = decode(&file, &DecodeOptions { dpi: Some(700.0), raw: None }).unwrap();
        assert_eq!(image_of(&stated[0]).dpi(), [700.0; 2]);
    }
    assert!(refusal(&png([4800.0; 2])).contains("4800 dpi"));
}

#[test]
fn each_orientation_puts_the_first_stored_pixel_in_its_corner() {
    let mut pixels = vec![255; WIDTH * HEIGHT];
    pixels[0] = 0;
    // Whether it lies at the right, and at the bottom.
    for (orientation, corner) in (1..).zip([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0], [1, 0], [1, 1], [0, 1]]) {
        let views = views(&build::tiff::<Gray8>(1, &pixels, &[(Tag::Orientation, &[orientation])]));
        let image = image_of(&views[0]);
        assert_eq!(image.width(), if orientation < 5 { WIDTH } else { HEIGHT });
        assert_eq!(
            image.pixels()[corner[1] * (image.height() - 1) * image.width() + corner[0] * (image.width() - 1)],
            0
        );
    }
}

#[test]
fn the_exif_block_of_a_png_or_jpeg_gives_its_orientation_and_dpi() {
    for orientation in 1..=8 {
        let [png, jpeg] = [build::png_with_exif, build::jpeg_with_exif].map(|file| file(orientation, [500, 1000]));
        let expected = views(&build::tiff::<Gray8>(1, &build::pixels(), &[(Tag::Orientation, &[orientation])]));
        assert_eq!(image_of(&expected[0]).dpi()[0], if orientation < 5 { 500.0 } else { 1000.0 });
        assert_eq!([views(&png), views(&jpeg)], [expected.clone(), expected], "{orientation}");
    }
}

#[test]
fn deep_samples_in_a_narrow_band_keep_their_contrast() {
    let darkest = build::pixels().into_iter().min().unwrap();
    let files = [
        build::tiff::<Gray16>(1, &samples(|grey| [30_000 + 2 * u16::from(grey)]), &[]),
        build::tiff::<Gray16>(1, &samples(|grey| [u16::from(!grey) << 4]), &[(Tag::PhotometricInterpretation, &[0])]),
    ];
    for file in files {
        assert!(image_of(&views(&file)[0]).pixels() == samples(|grey| [grey - darkest]));
    }
}

#[test]
fn a_tiff_with_its_bits_reversed_is_refused() {
    assert!(refusal(&build::tiff::<Gray8>(1, &build::pixels(), &[(Tag::FillOrder, &[2])])).contains("FillOrder 2"));
}

#[test]
fn every_page_is_a_view_up_to_the_limit() {
    assert_eq!(views(&build::tiff::<Gray8>(3, &build::pixels(), &[])).len(), 3);
    assert!(refusal(&build::tiff::<Gray8>(65, &build::pixels(), &[])).contains("limit of 64"));
}

#[test]
fn a_raw_dump_needs_its_true_size() {
    let as_raw = |size| decode(&build::pixels(), &DecodeOptions { dpi: None, raw: Some(size) });
    assert!(image_of(&as_raw([WIDTH, HEIGHT]).unwrap()[0]).pixels() == build::pixels());
    assert!(as_raw([WIDTH, WIDTH]).unwrap_err().to_string().contains("7470 bytes"));
    assert!(refusal(&build::pixels()).contains("not an image"));
}
