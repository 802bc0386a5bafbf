//! Writes made-up files for each target to start from, below the folder that is its argument.

#[path = "../../crates/formats/tests/formats/build.rs"]
mod build;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use ridgetree::{EnrollOptions, Finger, Gallery, Print, TemplateFormat, VotingIndex, VotingMethod};
use ridgetree_fuzz::PRINT;
use tiff::encoder::colortype::Gray8;

fn main() -> Result<()> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).context("name a folder")?);
    let (pixels, mut native) = (build::pixels(), PRINT.to_bytes());
    native.truncate(native.len() - size_of::<u32>());
    let pictures = vec![
        build::png(png::ColorType::Indexed, png::BitDepth::Eight, &pixels),
        build::tiff::<Gray8>(1, &pixels, &[]),
        build::bmp(19_685),
        build::pgm(),
        build::wsq(),
        build::empty_jpeg_2000(20, 20, 1, 15),
        build::lossless_jpeg(1),
        build::png_with_exif(5, [500; 2]),
        build::jpeg_with_exif(5, [500; 2]),
    ];
    let mut records = TemplateFormat::ALL.map(|format| format.encode(&PRINT, Finger::UNKNOWN))[1..].to_vec();
    records.push(TemplateFormat::Xyt.encode(&build::template(), Finger::UNKNOWN));
    records.extend([&[][..], &[0; 4]].map(|product| build::finger_images(product, &[13], 0, &pixels)));
    let transactions = [
        (9, build::tagged(9, "002:01|006:7|012:1,05081016210,5,A;2,06081116010,9,B", None)),
        (9, build::tagged(9, "002:01|014:2|023:1,05081016210,5,A;2,06081116010,9,B", None)),
        (9, build::tagged(9, "002:01|128:400|129:400|130:1|131:500|132:500|134:2|137:1,50,60,70,1,80", None)),
        build::tagged_image(14, "013:15|018:1,XX|021:6,0,64,0,70", "NONE", &pixels),
        build::tagged_image(13, "013:19|014:2|015:FV1,DST,0,64,0,70", "WSQ20", &build::wsq()),
        (4, vec![0, 0, 0, 22, 1, 0, 2, 255, 255, 255, 255, 255, 0, 0, 2, 0, 2, 0, 1, 2, 3, 4]),
    ];
    let manifest = "Title\nPath;subject;finger;dpi\r\nin\\a.png;\"Zoë\";left index;569,0\n\nb;1.2E+11;7;\n";
    let utf16 = format!("\u{feff}{manifest}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let seeds = [
        ("pictures", pictures),
        ("records", records),
        ("segment", (0..3).map(|scheme| vec![scheme]).collect()),
        ("template", vec![native]),
        ("text", vec![manifest.into(), utf16, export()?]),
        ("transaction", transactions.map(|record| build::transaction(&[record])).into()),
    ];
    for (target, files) in seeds {
        fs::create_dir_all(corpus.join(target))?;
        for (number, bytes) in files.iter().enumerate() {
            fs::write(corpus.join(format!("{target}/seed-{number}")), bytes)?;
        }
    }
    Ok(())
}

/// With every index, and with no checksum for a change to fail.
fn export() -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let (gallery, file) = (Gallery::open_or_create(folder.path().join("gallery"))?, folder.path().join("export"));
    for method in VotingMethod::ALL {
        gallery.set_voting_index(&VotingIndex::new(method, false))?;
    }
    let print = Print::from_template(PRINT.clone())?;
    gallery
        .enroller(EnrollOptions { min_quality: Some(0), ..Default::default() })
        .enroll([("ann", &print), ("bob", &print)])?;
    gallery.not_duplicate("ann", "bob", None)?;
    gallery.export(&file, |_, _| {})?;
    Ok(fs::read_to_string(file)?.replace("\"blake3\"", "\"other\"").into())
}
