//! Real files, which cannot ship with the project: `RIDGETREE_SHARED` names the folder that holds them.

use std::{env, fs, path::PathBuf};

use ridgetree_template::MinutiaKind;
use serde_json::Value;

use crate::{image_of, largest_difference, positions, refusal, template_of, views};

fn samples(kind: &str) -> Option<PathBuf> {
    let beside = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared"));
    let shared = env::var_os("RIDGETREE_SHARED").map(PathBuf::from).or(beside.is_dir().then_some(beside));
    if shared.is_none() {
        println!("skipped: no folder of real samples");
    }
    Some(shared?.join("formats").join(kind))
}

fn files(kind: &str, extension: &str) -> Vec<PathBuf> {
    let Some(folder) = samples(kind) else { return Vec::new() };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!files.is_empty());
    files
}

#[test]
fn wsq_is_within_one_grey_level_of_the_reference() {
    for path in files("wsq", "wsq") {
        let [ours, reference] = [path.clone(), path.with_extension("png")].map(|path| views(&fs::read(path).unwrap()));
        let difference = largest_difference(image_of(&ours[0]).pixels(), image_of(&reference[0]).pixels());
        println!("{}: {difference}", path.display());
        assert!(difference <= 1);
    }
}

#[test]
fn minutiae_records_give_their_expected_fields() {
    for path in files("templates", "dat") {
        let views = views(&fs::read(&path).unwrap());
        let expected: Value = serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let turn = if expected.get("vendorId").is_some() { 180.0 } else { 256.0 };
        let fingers = expected["fingerprints"].as_array().unwrap();
        assert_eq!(views.len(), fingers.len());
        for (view, finger) in views.iter().zip(fingers) {
            assert_eq!(view.position, finger["position"].as_str().unwrap().parse().unwrap());
            let (template, minutiae) = (template_of(view), finger["minutiae"].as_array().unwrap());
            let size =
                ["width", "height"].map(|side| finger.get(side).unwrap_or(&expected[side]).as_u64().unwrap() as u16);
            assert_eq!((template.size(), template.minutiae().len()), (size, minutiae.len()));
            for minutia in minutiae {
                let number = |name: &str| minutia[name].as_f64().unwrap() as f32;
                let kind = match minutia["type"].as_str().unwrap() {
                    "ENDING" => MinutiaKind::Ending,
                    "BIFURCATION" => MinutiaKind::Bifurcation,
                    _ => MinutiaKind::Other,
                };
                let direction = (-number("angle") * 256.0 / turn).round() as i32 as u8;
                let is_same = |found: &ridgetree_template::Minutia| {
                    [found.x, found.y].map(f32::from) == [number("positionX"), number("positionY")]
                        && (found.direction, found.kind) == (direction, kind)
                        && (100.0 * found.confidence() - number("quality")).abs() < 1.0
                };
                assert!(template.minutiae().iter().any(is_same), "{}: {minutia}", path.display());
            }
        }
    }
}

#[test]
fn transactions_give_their_fingers() {
    let Some(folder) = samples("ansi-nist") else { return };
    let read = |name: &str| fs::read(folder.join(name)).unwrap();
    let plain = [vec![10, 9, 8, 7], vec![6], vec![1], vec![2, 3, 4, 5]];
    let expected = [
        ("type-4-slaps.an2", plain.to_vec()),
        ("type-4-tpcard.an2", (1..=10).map(|finger| vec![finger]).chain(plain).collect()),
        ("type-14-amp-nqm-utf8.an2", vec![vec![6, 1], vec![2, 3, 4, 5], vec![10, 8, 7]]),
        ("type-14-tip-eji-wsq.an2", vec![vec![7], vec![7], vec![], vec![], vec![]]),
        ("type-9-14-m1.an2", vec![vec![8]]),
        ("type-9-4-iafis.an2", vec![vec![8]]),
        ("type9-13.an2k", vec![vec![]]),
        ("type9.an2k", vec![vec![]]),
    ];
    for (name, fingers) in expected {
        assert_eq!(positions(&views(&read(name))), fingers, "{name}");
    }
    assert!(refusal(&read("type-8-sig-fax.an2")).contains("no fingerprint"));
}

#[test]
fn pictures_give_their_size_and_dpi_unless_they_are_cut_short() {
    let Some(folder) = samples("images") else { return };
    let expected = [
        ("annexc.fir", 1, (375, 625, 500.0)),
        ("twofingers.fir", 2, (250, 250, 500.0)),
        ("lzw-palette.tif", 1, (326, 357, 500.0)),
        ("print.jp2", 1, (908, 1007, 1000.0)),
        ("synthetic.pgm", 1, (416, 560, 500.0)),
    ];
    for (name, count, shape) in expected {
        let bytes = fs::read(folder.join(name)).unwrap();
        let shapes: Vec<_> = views(&bytes).iter().map(image_of).map(|i| (i.width(), i.height(), i.dpi()[0])).collect();
        assert_eq!(shapes, vec![shape; count], "{name}");
        assert!(refusal(&bytes[..bytes.len() / 2]).contains("truncated"), "{name}");
    }
}
