use ridgetree_formats::TemplateFormat;
use ridgetree_template::{Finger, MinutiaKind, Template};

use crate::{build, positions, refusal, template_of, views};

#[test]
fn each_format_reads_back_what_it_can_hold() {
    let written = build::template();
    for format in TemplateFormat::ALL {
        let views = views(&format.encode(&written, Finger::from_code(7).unwrap()));
        let (read, is_record) =
            (template_of(&views[0]), !matches!(format, TemplateFormat::Native | TemplateFormat::Xyt));
        assert_eq!(positions(&views), [if is_record { vec![7] } else { vec![] }]);
        assert_eq!(read.minutiae().len(), written.minutiae().len());
        // Text has no picture size, so the print may shift as a whole.
        let shift = written.minutiae()[0].y.wrapping_sub(read.minutiae()[0].y);
        assert!(format == TemplateFormat::Xyt || (shift, read.size()) == (0, written.size()));
        for (read, written) in read.minutiae().iter().zip(written.minutiae()) {
            assert_eq!((read.x, read.y.wrapping_add(shift), read.quality), (written.x, written.y, written.quality));
            assert_eq!(read.kind, if format == TemplateFormat::Xyt { MinutiaKind::Other } else { written.kind });
            assert!((read.direction.wrapping_sub(written.direction) as i8).abs() <= 1, "{format:?}");
        }
    }
}

#[test]
fn a_record_lists_its_minutiae_from_left_to_right() {
    let mut minutiae = build::template().minutiae().to_vec();
    minutiae.iter_mut().for_each(|minutia| minutia.x = 255 - minutia.y % 256);
    let record = TemplateFormat::Iso2005.encode(&Template::new([400; 2], 0, minutiae, None), Finger::UNKNOWN);
    assert!(record[28..].as_chunks::<6>().0.is_sorted_by_key(|minutia| minutia[1]));
}

#[test]
fn a_record_is_brought_to_500_dpi() {
    let mut record = TemplateFormat::Iso2005.encode(&build::template(), Finger::UNKNOWN);
    record[18..22].copy_from_slice(&[394u16.to_be_bytes(), 197u16.to_be_bytes()].concat());
    let views = views(&record);
    let (read, written) = (template_of(&views[0]), build::template().minutiae()[2]);
    assert_eq!((read.size(), read.minutiae()[2].x, read.minutiae()[2].y), ([200, 320], written.x / 2, written.y));
    // 65 degrees, with x halved, are 77.
    assert_eq!((written.direction, read.minutiae()[2].direction), (46, 55));
}

#[test]
fn a_records_resolution_is_read_as_it_was_meant() {
    for (stated, side, read) in [(98, 400, 800), (0, 400, 400), (500, 400, 400), (500, 1270, 500), (1000, 2540, 500)] {
        let mut record = TemplateFormat::Iso2005.encode(&build::template(), Finger::UNKNOWN);
        record[14..22].copy_from_slice([side, side, stated, stated].map(u16::to_be_bytes).as_flattened());
        assert_eq!(template_of(&views(&record)[0]).size(), [read; 2], "{stated}");
    }
}

#[test]
fn the_convention_of_a_short_text_is_told_by_the_steps_of_its_angles() {
    let first_direction = |angles: &[u32]| {
        let text: String = angles.iter().zip(0..).map(|(angle, n)| format!("9 9 {angle} {}\n", 90 - 2 * n)).collect();
        template_of(&views(text.as_bytes())[0]).minutiae()[0].direction
    };
    let [as_default, as_m1] = [96, 192];
    assert_eq!(first_direction(&[45, 39, 135, 129, 50]), as_m1);
    assert_eq!(first_direction(&[45, 34, 56, 67, 79]), as_default);
    assert_eq!(first_direction(&(45..65).collect::<Vec<_>>()), as_default);
}

#[test]
fn text_in_the_ansi_convention_is_told_by_its_angles() {
    let written = build::template();
    let line = |m: &ridgetree_template::Minutia| {
        format!("{} {} {} {}\r\n", m.x, m.y, u32::from(m.direction.wrapping_neg()) * 180 / 256, 100 - m.x / 4)
    };
    let views = views(written.minutiae().iter().map(line).collect::<String>().as_bytes());
    for (read, written) in template_of(&views[0]).minutiae().iter().zip(written.minutiae()) {
        assert!((read.x, read.y) == (written.x, written.y) && read.direction.wrapping_sub(written.direction) <= 2);
    }
    assert!(refusal(b"10 20 30 40\n10 20\n").contains("line 2"));
}

#[test]
fn a_record_without_minutiae_is_no_fingerprint() {
    let empty = Template::new([9, 9], Template::FOREIGN, Vec::new(), None);
    assert!(refusal(&TemplateFormat::Iso2011.encode(&empty, Finger::UNKNOWN)).contains("no minutiae"));
}

#[test]
fn a_record_without_its_view_header_is_read() {
    let standard = TemplateFormat::Iso2005.encode(&build::template(), Finger::UNKNOWN);
    let short = [&standard[..22], &[0, 0, 0], &standard[27..standard.len() - 2]].concat();
    assert_eq!(views(&short), views(&standard));
}
