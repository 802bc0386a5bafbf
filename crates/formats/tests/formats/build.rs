//! One picture and one template, written in each format.

use std::io::Cursor;

use ridgetree_template::{Minutia, MinutiaKind, Template};
use tiff::{
    encoder::{Rational, TiffEncoder, TiffValue, colortype::ColorType},
    tags::{ResolutionUnit, Tag},
};

pub const WIDTH: usize = 83;
pub const HEIGHT: usize = 90;

pub fn pixels() -> Vec<u8> {
    let wave = |at: usize| (128.0 + 110.0 * (0.6 * (at % WIDTH) as f32 + 0.3 * (at / WIDTH) as f32).sin()) as u8;
    (0..WIDTH * HEIGHT).map(wave).collect()
}

pub fn template() -> Template {
    let kind = |n: u16| MinutiaKind::from_code(n as u8 % 3);
    let minutia =
        |n: u16| Minutia { x: 9 * n, y: 37 * n % 300, direction: (n * 23) as u8, quality: 63 - n as u8, kind: kind(n) };
    Template::new([400, 320], Template::FOREIGN, (0..40).map(minutia).collect(), None)
}

pub fn png(colour: png::ColorType, depth: png::BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut encoder = png::Encoder::new(&mut out, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette((0..=255).rev().flat_map(|grey| [grey; 3]).collect::<Vec<u8>>());
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    out
}

/// A big-endian Exif block with an orientation and a resolution.
fn exif(orientation: u16, dpi: [u32; 2]) -> Vec<u8> {
    const SHORT: u32 = 3;
    const RATIONAL: u32 = 5;
    let entries = [
        [274 << 16 | SHORT, 1, u32::from(orientation) << 16],
        [282 << 16 | RATIONAL, 1, 50],
        [283 << 16 | RATIONAL, 1, 58],
    ];
    let words = entries.into_iter().flatten().chain([0, dpi[0], 1, dpi[1], 1]);
    b"MM\0*\0\0\0\x08\0\x03".iter().copied().chain(words.flat_map(u32::to_be_bytes)).collect()
}

pub fn png_with_exif(orientation: u16, dpi: [u32; 2]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut writer = png::Encoder::new(&mut out, WIDTH as u32, HEIGHT as u32).write_header().unwrap();
    writer.write_chunk(png::chunk::eXIf, &exif(orientation, dpi)).unwrap();
    writer.write_image_data(&pixels()).unwrap();
    writer.finish().unwrap();
    out
}

pub fn jpeg_with_exif(orientation: u16, dpi: [u32; 2]) -> Vec<u8> {
    const AFTER_JFIF: usize = 20;
    let exif = exif(orientation, dpi);
    [&[0xff, 0xd8, 0xff, 0xe1, 0, 8 + exif.len() as u8][..], b"Exif\0\0", &exif, &lossless_jpeg(0)[AFTER_JFIF..]]
        .concat()
}

pub fn tiff<C: ColorType>(pages: usize, samples: &[C::Inner], tags: &[(Tag, &[u16])]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut out = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut out).unwrap();
    for _ in 0..pages {
        let mut page = encoder.new_image::<C>(WIDTH as u32, HEIGHT as u32).unwrap();
        page.resolution_unit(ResolutionUnit::Centimeter);
        page.x_resolution(Rational { n: 19685, d: 100 });
        page.y_resolution(Rational { n: 3937, d: 10 });
        tags.iter().for_each(|&(tag, values)| page.encoder().write_tag(tag, values).unwrap());
        page.write_data(samples).unwrap();
    }
    out.into_inner()
}

pub fn bmp(pixels_a_metre: u32) -> Vec<u8> {
    let mut out = Vec::new();
    image::codecs::bmp::BmpEncoder::new(&mut out)
        .encode(&pixels(), WIDTH as u32, HEIGHT as u32, image::ExtendedColorType::L8)
        .unwrap();
    out[38..46].copy_from_slice(&[pixels_a_metre.to_le_bytes(); 2].concat());
    out
}

pub fn pgm() -> Vec<u8> {
    [format!("P5\n# a comment\n{WIDTH} {HEIGHT}\n255\n").into_bytes(), pixels()].concat()
}

pub fn wsq() -> Vec<u8> {
    let options = wsq_codec::EncodeOptions::default().with_bitrate(4.0).with_ppi(Some(600));
    wsq_codec::encode(&pixels(), WIDTH, HEIGHT, &options).unwrap()
}

/// At 600 dpi, with each pixel predicted by its left neighbour and a code of four bits for each size of difference.
pub fn lossless_jpeg(table_class: u8) -> Vec<u8> {
    let segment = |marker: u8, body: &[u8]| [&[0xff, marker, 0, body.len() as u8 + 2], body].concat();
    let pixels = pixels();
    let mut bits = String::new();
    for (at, &pixel) in pixels.iter().enumerate() {
        let predicted = if at == 0 { 128 } else { pixels[at - if at % WIDTH == 0 { WIDTH } else { 1 }] };
        let difference = i32::from(pixel) - i32::from(predicted);
        let size = 32 - difference.abs().leading_zeros() as usize;
        bits += &format!("{size:04b}");
        bits += &format!("{:032b}", difference - i32::from(difference < 0))[32 - size..];
    }
    let byte = |bits: &[u8]| u8::from_str_radix(&format!("{:1<8}", str::from_utf8(bits).unwrap()), 2).unwrap();
    let coded =
        bits.as_bytes().chunks(8).map(byte).flat_map(|byte| if byte == 0xff { vec![0xff, 0] } else { vec![byte] });
    [
        vec![0xff, 0xd8],
        segment(0xe0, b"JFIF\0\x01\x02\x01\x02\x58\x02\x58\0\0"),
        segment(0xc3, &[8, 0, HEIGHT as u8, 0, WIDTH as u8, 1, 0, 0x11, 0]),
        segment(0xc4, &[&[table_class << 4, 0, 0, 0, 9][..], &[0; 12], &[0, 1, 2, 3, 4, 5, 6, 7, 8]].concat()),
        segment(0xda, &[1, 0, 0, 1, 0, 0]),
        coded.collect(),
        vec![0xff, 0xd9],
    ]
    .concat()
}

/// A square codestream with no wavelet levels and one empty packet. `precinct` is a power of two.
pub fn empty_jpeg_2000(side: u32, tile: u32, channels: u8, precinct: u8) -> Vec<u8> {
    let segment =
        |marker: u8, body: &[u8]| [&[0xff, marker][..], &(body.len() as u16 + 2).to_be_bytes(), body].concat();
    let grid = [side, side, 0, 0, tile, tile, 0, 0].map(u32::to_be_bytes).concat();
    [
        vec![0xff, 0x4f],
        segment(0x51, &[&[0, 0], &grid[..], &[0, channels], &[7, 1, 1].repeat(channels.into())].concat()),
        segment(0x52, &[1, 0, 0, 1, 0, 0, 4, 4, 0, 1, precinct * 0x11]),
        segment(0x5c, &[0x40, 0x40]),
        segment(0x90, &[0, 0, 0, 0, 0, 15, 0, 1]),
        vec![0xff, 0x93, 0, 0xff, 0xd9],
    ]
    .concat()
}

/// ISO 19794-4:2005 at 500 dpi; ANSI 381 with four bytes of `product`.
pub fn finger_images(product: &[u8], positions: &[u8], compression: u8, data: &[u8]) -> Vec<u8> {
    let view = |&position: &u8| {
        let header = [position, 1, 1, 0, 0, 0, WIDTH as u8, 0, HEIGHT as u8, 0];
        [&(14 + data.len() as u32).to_be_bytes()[..], &header, data].concat()
    };
    let header = [0, 0, 0, 31, positions.len() as u8, 2, 0, 197, 0, 197, 0, 197, 0, 197, 8, compression, 0, 0];
    let body = [product, &header, &positions.iter().flat_map(view).collect::<Vec<_>>()].concat();
    [b"FIR\x00010\0", &(14 + body.len() as u64).to_be_bytes()[2..], &body].concat()
}

/// An ANSI/NIST record. In `fields`, `|` ends a field, `;` a row and `,` an item.
pub fn tagged(kind: u8, fields: &str, data: Option<&[u8]>) -> Vec<u8> {
    let text = format!("|{fields}").replace('|', &format!("\x1d{kind}.")).replace(';', "\x1e").replace(',', "\x1f");
    let data = data.map_or(Vec::new(), |data| [format!("\x1d{kind}.999:").as_bytes(), data].concat());
    let length = format!("{kind}.001:000000").len() + text.len() + data.len() + 1;
    [format!("{kind}.001:{length:06}{text}").as_bytes(), &data, b"\x1c"].concat()
}

pub fn tagged_image(kind: u8, more_fields: &str, compression: &str, data: &[u8]) -> (u8, Vec<u8>) {
    let fields = format!("002:01|006:{WIDTH}|007:{HEIGHT}|008:1|009:500|010:500|011:{compression}|012:8|{more_fields}");
    (kind, tagged(kind, &fields, Some(data)))
}

pub fn transaction(records: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let listed: String = records.iter().map(|(kind, _)| format!(";{kind},01")).collect();
    let header = tagged(1, &format!("002:0500|003:1,{}{listed}", records.len()), None);
    header.into_iter().chain(records.iter().flat_map(|(_, record)| record.clone())).collect()
}
