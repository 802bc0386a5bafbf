use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use ridgetree_formats::{DecodeOptions, TemplateFormat, decode, encode_png};
use ridgetree_template::Finger;
use tiff::encoder::colortype::Gray8;

use crate::{build, refusal};

fn binary_files() -> Vec<Vec<u8>> {
    let pictures = [
        encode_png(&build::pixels(), [build::WIDTH, build::HEIGHT], [500.0; 2]).unwrap(),
        build::tiff::<Gray8>(2, &build::pixels(), &[]),
        build::bmp(0),
        build::pgm(),
        build::wsq(),
        build::lossless_jpeg(1),
        build::finger_images(&[], &[1, 2], 0, &build::pixels()),
        build::transaction(&[
            (9, build::tagged(9, "002:01|006:7|012:1,05081016210,5,A", None)),
            build::tagged_image(14, "013:15|021:6,0,64,0,70", "NONE", &build::pixels()),
        ]),
    ];
    let formats = TemplateFormat::ALL.into_iter().filter(|&format| format != TemplateFormat::Xyt);
    pictures.into_iter().chain(formats.map(|format| format.encode(&build::template(), Finger::UNKNOWN))).collect()
}

#[test]
fn a_truncated_file_is_refused() {
    for (number, file) in binary_files().iter().enumerate() {
        for length in (0..20).map(|twentieths| file.len() * twentieths / 20) {
            assert!(decode(&file[..length], &DecodeOptions::default()).is_err(), "file {number} at {length}");
        }
    }
}

#[test]
fn damaged_headers_never_panic() {
    let mut random = Pcg64::seed_from_u64(1);
    for file in binary_files() {
        let mut refused = 0;
        for _ in 0..400 {
            let mut damaged = file.clone();
            for _ in 0..random.random_range(1..4) {
                let from_an_end = random.random_range(0..file.len().min(200));
                let at = if random.random() { from_an_end } else { file.len() - 1 - from_an_end };
                damaged[at] = [0, 255, b'9', random.random()][random.random_range(0..4)];
            }
            refused += usize::from(decode(&damaged, &DecodeOptions::default()).is_err());
        }
        assert!(refused > 0);
    }
}

#[test]
fn a_huge_picture_is_refused_by_its_header() {
    let mut png = Vec::new();
    drop(png::Encoder::new(&mut png, 60_000, 60_000).write_header().unwrap());
    let mut bmp = build::bmp(0);
    bmp[18..26].copy_from_slice(&[60_000u32.to_le_bytes(); 2].concat());
    let mut jpeg = build::lossless_jpeg(0);
    jpeg[25..29].copy_from_slice(&[60_000u16.to_be_bytes(); 2].concat());
    for file in [png, bmp, jpeg, b"P5 60000 60000 255 ".to_vec()] {
        assert!(refusal(&file).contains("60000 x 60000 pixels, over the limit"), "{}", refusal(&file));
    }
}

#[test]
fn a_png_whose_palette_ends_inside_a_colour_is_refused() {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 1, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[0; 4][..]);
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    assert!(refusal(&png).contains("palette has the wrong length"), "{}", refusal(&png));
}

#[test]
fn a_jpeg_2000_header_cannot_ask_for_any_amount_of_memory() {
    for (side, tile, channels, precinct, cause) in [
        (4000, 1, 1, 15, "too many tiles"),
        (4000, 4000, 1, 0, "too many code blocks"),
        (4000, 4000, 4, 15, "too many samples"),
        (4000, 4000, 200, 15, "too many channels"),
    ] {
        let refusal = refusal(&build::empty_jpeg_2000(side, tile, channels, precinct));
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(crate::image_of(&crate::views(&build::empty_jpeg_2000(90, 90, 1, 15))[0]).width(), 90);
}

#[test]
fn a_jpeg_inside_a_tiff_cannot_be_larger_than_its_strip() {
    let in_tiff = |side: u16| {
        let mut jpeg = build::lossless_jpeg(0);
        jpeg[25..29].copy_from_slice(&[side.to_be_bytes(); 2].concat());
        jpeg.resize(build::WIDTH * build::HEIGHT, 0);
        refusal(&build::tiff::<Gray8>(1, &jpeg, &[(tiff::tags::Tag::Compression, &[7])]))
    };
    assert!(in_tiff(6000).contains("does not fit its page"), "{}", in_tiff(6000));
}

#[test]
fn limits_are_checked_before_any_picture_is_decoded() {
    // Each would be refused for its missing pixels, if it were decoded.
    let header = |side| build::tagged_image(14, "013:2", "PNG", format!("P5 {side} {side} 255 ").as_bytes());
    assert!(refusal(b"P5 6000 6000 255 ").contains("12.0 inches across at 500 dpi"));
    assert!(refusal(&build::transaction(&vec![header(4000); 9])).contains("together are over the limit"));
    assert!(refusal(&build::transaction(&vec![header(90); 65])).contains("limit of 64"));
}

#[test]
fn too_many_minutiae_are_refused() {
    let rows = ["1,05081016210,5,A"; 2001].join(";");
    let record = build::tagged(9, &format!("002:01|012:{rows}"), None);
    for file in [build::transaction(&[(9, record)]), "10 20 30\n".repeat(100_000).into()] {
        assert!(refusal(&file).contains("limit of 2000 minutiae"));
    }
}
