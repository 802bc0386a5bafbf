//! Pictures as they come from other scanners, and what `extract` and `inspect` write.

use ridgetree::{Image, MinutiaKind, Template};
use ridgetree_formats::{Content, DecodeOptions, decode};

use crate::sandbox::{Sandbox, column, drawn, finger, pixel};

/// The same print at other pixels an inch, saved with the `stated` ones.
fn rescanned(image: &Image, dpi: [usize; 2], stated: [f32; 2]) -> Image {
    let size = [image.width() * dpi[0] / 500, image.height() * dpi[1] / 500];
    drawn(size, stated, |x, y| pixel(image, x * 500 / dpi[0], y * 500 / dpi[1]))
}

fn inverted(image: &Image) -> Image {
    drawn([image.width(), image.height()], image.dpi(), |x, y| 255 - pixel(image, x, y))
}

#[test]
fn a_print_is_found_however_it_was_scanned() {
    let (sandbox, image) = (Sandbox::with_gallery(), finger(1).image(1));
    let (width, height) = (image.width(), image.height());
    sandbox.picture("as/inverted.png", &inverted(&image));
    sandbox.picture(
        "as/turned.png",
        &drawn([width, height], image.dpi(), |x, y| pixel(&image, width - 1 - x, height - 1 - y)),
    );
    sandbox.picture("as/uneven.png", &rescanned(&image, [1000, 250], [1000.0, 250.0]));
    sandbox.write("as/dump.raw", image.pixels());
    let ran = sandbox.run(&format!("identify g as --raw {width}x{height} --json"), 0);
    assert_eq!((column(&ran.lines(), "match"), &ran.err[..]), (vec!["bob".to_owned(); 4], ""));
}

#[test]
fn a_dpi_that_is_far_off_is_corrected_aloud() {
    let (sandbox, image) = (Sandbox::with_gallery(), finger(1).image(1));
    for (dpi, stated) in [(1000, 500.0), (2000, 500.0), (250, 500.0), (500, 300.0), (500, 1000.0)] {
        sandbox.picture("probe.png", &rescanned(&image, [dpi; 2], [stated; 2]));
        let ran = sandbox.run("verify g bob probe.png", 0);
        assert!(ran.err.contains(&format!("probe.png: read at {dpi} dpi")), "{}", ran.err);
    }
    sandbox.picture("odd.png", &rescanned(&image, [1420; 2], [500.0; 2]));
    assert!(sandbox.run("verify g bob odd.png", 2).err.contains("state the true dpi"));
    sandbox.run("verify g bob odd.png --dpi 1420", 0);
}

#[test]
fn a_dpi_in_doubt_makes_a_miss_inconclusive_and_an_enrolment_warn() {
    let (sandbox, mut doubted) = (Sandbox::with_gallery(), 0);
    // Wherever this finger's own spacing lies, some of these are too wide to trust and not too wide to read.
    for dpi in (550..800).step_by(25) {
        sandbox.picture("probe.png", &rescanned(&finger(3).image(1), [dpi; 2], [500.0; 2]));
        let line = sandbox.try_run("identify g probe.png --json").lines().remove(0);
        let warned = sandbox.try_run("enroll other probe.png --subject x").err.contains("unusually wide");
        let is_doubted = line["outcome"] == "inconclusive" && line["reason"].to_string().contains("unusually wide");
        assert!(is_doubted || !warned, "{dpi}: {line}");
        doubted += usize::from(warned);
        if warned {
            assert_eq!(sandbox.run("identify other probe.png", 0).err, "");
            assert!(sandbox.run("compare probe.png known/bob.png", 1).err.contains("probe.png: its ridges"));
        }
    }
    assert!(doubted > 0);
}

#[test]
fn white_ridges_keep_their_endings_and_bifurcations() {
    let (sandbox, image) = (Sandbox::new(), finger(1).image(0));
    sandbox.picture("in/black.png", &image);
    sandbox.picture("in/white.png", &inverted(&image));
    sandbox.run("extract in --out out", 0);
    let [black, white] =
        ["out/black.rtt", "out/white.rtt"].map(|name| Template::from_bytes(&sandbox.read(name)).unwrap());
    let same =
        black.minutiae().iter().filter(|a| white.minutiae().iter().any(|b| (a.x, a.y, a.kind) == (b.x, b.y, b.kind)));
    assert!(10 * same.count() >= 9 * black.minutiae().len());
    assert!(black.minutiae().iter().any(|minutia| minutia.kind == MinutiaKind::Bifurcation));
}

#[test]
fn the_reason_for_a_poor_quality_fits_its_cause() {
    let (sandbox, image) = (Sandbox::new(), finger(1).image(0));
    let size = [image.width(), image.height()];
    let spoiled = |level: u8| {
        let is_hit = |x: usize, y: usize| x.abs_diff(size[0] / 2).pow(2) + y.abs_diff(size[1] / 2).pow(2) < 110 * 110;
        drawn(size, image.dpi(), |x, y| if is_hit(x, y) { level } else { pixel(&image, x, y) })
    };
    sandbox.picture(
        "in/1.png",
        &drawn([150; 2], image.dpi(), |x, y| pixel(&image, size[0] / 2 + x - 75, size[1] / 2 + y - 75)),
    );
    sandbox.picture("in/2.png", &spoiled(245));
    sandbox.picture("in/3.png", &spoiled(20));
    let reasons = column(&sandbox.json("enroll g in --subject x --min-quality 100", 1), "reason");
    assert_eq!(
        reasons.iter().flat_map(|reason| reason.split(':').next()).collect::<Vec<_>>(),
        ["too small", "too faint", "smudged"]
    );
}

#[test]
fn a_slap_is_one_person_with_four_fingers() {
    let sandbox = Sandbox::new();
    let fingers = [(1, 0, 250), (2, 380, 20), (3, 760, 90), (4, 1140, 380)].map(|(n, x, y)| (finger(n).image(0), x, y));
    let darkest = |x: usize, y: usize| {
        fingers.iter().map(|(image, left, top)| pixel(image, x.wrapping_sub(*left), y.wrapping_sub(*top))).min()
    };
    sandbox.picture("slap.png", &drawn([1600, 1000], [500.0; 2], |x, y| darkest(x, y).unwrap()));
    let names = ["right-index", "right-middle", "right-ring", "right-little"];
    assert_eq!(column(&sandbox.json("enroll g slap.png --subject ann --finger right-slap", 0), "finger"), names);
    for (number, name) in (1..).zip(names) {
        sandbox.picture("one.png", &finger(number).image(1));
        sandbox.run(&format!("verify g ann one.png --finger {name}"), 0);
    }
    assert_eq!(column(&sandbox.json("identify g slap.png", 0), "match"), ["ann"]);
    assert_eq!(column(&sandbox.json("inspect slap.png", 0), "finger"), ["null"; 4]);
    let written = column(&sandbox.json("extract slap.png --finger 13 --out out", 0), "out");
    assert_eq!(written, names.map(|name| format!("out/slap-{name}.rtt")));
}

#[test]
fn extract_keeps_folders_and_never_reuses_a_name() {
    let sandbox = Sandbox::new();
    sandbox.picture("in/deep/a.v2.png", &finger(1).image(0));
    sandbox.picture("in/b.png", &finger(2).image(0));
    sandbox.picture("in/b.tif", &finger(3).image(0));
    for _ in 0..2 {
        let written = column(&sandbox.json("extract in in/b.png --out out", 0), "out");
        assert_eq!(written, ["out/b.rtt", "out/b-2.rtt", "out/deep/a.v2.rtt", "out/b-3.rtt"]);
    }
    assert_eq!(column(&sandbox.json("extract in/b.tif --out out", 0), "out"), ["out/b-2.rtt"]);
}

#[test]
fn every_written_format_is_found_again() {
    let sandbox = Sandbox::with_gallery();
    for format in ["native", "iso2005", "iso2011", "ansi378", "xyt"] {
        sandbox.run(&format!("extract in/1_1.png --format {format} --out out/{format}"), 0);
    }
    assert_eq!(column(&sandbox.json("identify g out", 0), "match"), ["bob"; 5]);
}

#[test]
fn drawings_show_the_prints_and_never_replace_one() {
    let sandbox = Sandbox::with_gallery();
    sandbox.run("inspect in/1_1.png --out one.png", 0);
    sandbox.run("compare in/1_1.png known/bob.png --out two.png", 0);
    let [one, two] = ["one.png", "two.png"].map(|name| {
        match decode(&sandbox.read(name), &DecodeOptions::default()).unwrap().remove(0).content {
            Content::Image(image) => image,
            _ => panic!("{name} is no picture"),
        }
    });
    assert!(one.width() > finger(1).image(1).width() && two.width() > 3 * one.width() / 2);
    assert!([one, two].iter().all(|picture| picture.pixels().iter().filter(|&&grey| grey < 160).count() > 10_000));

    let print = sandbox.read("in/1_1.png");
    sandbox.run("inspect in/1_1.png --out ./in/1_1.png", 2);
    assert!(sandbox.read("in/1_1.png") == print);
}
