use ridgetree_formats::Content;

use crate::{
    build::{self, tagged, tagged_image, transaction},
    image_of, positions, refusal, template_of, views,
};

#[test]
fn finger_image_records_give_each_finger_and_no_palm() {
    for product in [&[][..], &[0, 66, 0, 1]] {
        for (compression, data) in [(0, build::pixels()), (3, build::lossless_jpeg(0))] {
            let views = views(&build::finger_images(product, &[2, 21, 14], compression, &data));
            assert_eq!(positions(&views), [vec![2], vec![10, 9, 8, 7]]);
            assert!(
                views.iter().map(image_of).all(|image| image.pixels() == build::pixels() && image.dpi() == [500.0; 2])
            );
        }
    }
}

#[test]
fn a_transaction_gives_its_fingers_and_passes_over_the_rest() {
    let png = build::png(png::ColorType::Grayscale, png::BitDepth::Eight, &build::pixels());
    let views = views(&transaction(&[
        (2, tagged(2, "002:00|018:Doe", None)),
        (10, tagged(10, "002:01", Some(b"\x1c\x1d a face"))),
        tagged_image(14, "013:11", "PNG", &png),
        tagged_image(14, "013:13|018:3,XX", "JPEGL", &build::lossless_jpeg(1)),
        tagged_image(13, "013:2;3", "NONE", &build::pixels()),
        tagged_image(13, "013:22", "NONE", &build::pixels()),
        (14, tagged(14, "002:02|013:5|018:5,XX", None)),
    ]));
    assert_eq!(positions(&views), [vec![1], vec![2, 4, 5], vec![]]);
    assert!(views.iter().all(|view| image_of(view).pixels() == build::pixels()));
    assert!(refusal(&transaction(&[(2, tagged(2, "002:00", None))])).contains("no fingerprint"));
}

#[test]
fn a_slap_is_cut_by_the_boxes_that_it_comes_with() {
    let views =
        views(&transaction(&[tagged_image(14, "013:15|021:6,0,64,0,70;1,10,99,5,69", "NONE", &build::pixels())]));
    assert_eq!(positions(&views), [[6], [1]]);
    let right = image_of(&views[1]);
    assert_eq!((right.width(), right.height(), right.pixels()[0]), (73, 64, build::pixels()[5 * build::WIDTH + 10]));
}

#[test]
fn the_three_blocks_of_minutiae_agree() {
    let blocks = [
        "130:1|131:500|132:500|134:7|137:1,100,200,15,1,90;2,300,50,100,2,80",
        "006:7|012:1,05081016210,5,A;2,15241778020,9,B",
        "014:7|023:1,05081016030,5,A;2,15240254200,9,B",
    ];
    let shapes = blocks.map(|block| {
        let views = views(&transaction(&[(9, tagged(9, &format!("002:01|{block}"), None))]));
        assert_eq!(positions(&views), [[7]]);
        let [a, b] = template_of(&views[0]).minutiae() else { panic!("{block}") };
        (b.x - a.x, a.y - b.y, a.direction, b.direction, a.kind, b.kind)
    });
    assert_eq!(shapes, [shapes[0]; 3]);
    assert_eq!((shapes[0].0, shapes[0].1, shapes[0].2), (200, 150, 235));
}

#[test]
fn minutiae_of_an_image_in_the_file_are_the_same_impression() {
    let minutiae = (9, tagged(9, "002:01|134:7|137:1,10,20,15,1,90", None));
    let views = views(&transaction(&[minutiae, tagged_image(13, "013:0", "NONE", &build::pixels())]));
    assert_eq!(positions(&views), [[7]]);
    assert!(matches!(views[0].content, Content::Marked(..)));
}
