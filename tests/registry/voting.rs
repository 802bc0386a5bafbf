//! The two papers' methods.

use serde_json::json;

use crate::Office;

#[test]
fn paths_ranks_by_votes_as_the_gallery_changes() {
    let office = Office::new();
    office.templates("first", 0..20, 0..2);
    office.templates("later", 20..22, 0..2);
    office.run("enroll g first --subject-from fvc", 0);
    assert!(office.run("identify g first --method paths", 2).err.contains("--with paths"));
    office.run("enroll g first --subject-from fvc --with paths --published --set paths.minutiae=5", 0);
    office.run("enroll g later --subject-from fvc --with paths --published", 0);
    assert_eq!(office.run("info g --json", 0).field("voting")[0][0]["paths"]["minutiae"], 5);

    let search = "identify g later/21_0.rtt later/21_1.rtt --method paths --published --json";
    let (apart, together) = (office.run(search, 0), office.run(&format!("{search} --together"), 0));
    let votes = |ended: &crate::Ended| {
        ended.field("candidates").iter().map(|all| all[0]["votes"].as_u64()).sum::<Option<u64>>()
    };
    assert!(votes(&apart) > Some(20) && votes(&apart) == votes(&together));
    assert_eq!(together.field("match"), ["21"]);
    assert!(together.field("share_read")[0].as_f64().is_some_and(|share| share > 0.0 && share < 0.2));
    assert!(office.run("identify g later --method paths", 0).out.contains("VOTES"));

    office.run("remove g 21", 0);
    assert_eq!(office.run(search, 1).field("match"), [json!(null), json!(null)]);
}

#[test]
fn sift_takes_images_and_templates_that_were_extracted_for_it() {
    let office = Office::new();
    office.run("synth --fingers 3 --impressions 2 --images --out images", 0);
    office.templates("bare", 0..1, 0..1);
    office.run("extract images --out keyed --with sift", 0);
    office.run("enroll g images --subject-from fvc --with sift,paths", 0);
    let [images, keyed] =
        ["images", "keyed"].map(|folder| office.run(&format!("identify g {folder} --method sift --json"), 0));
    assert_eq!(images.field("candidates"), keyed.field("candidates"));
    assert!(keyed.field("candidates").iter().all(|all| all[0]["votes"].as_u64() > Some(50)));

    for (line, cause) in [
        ("identify g bare --method sift", "0_0.rtt: the gallery's sift index cannot take it: the template has no SIFT"),
        ("enroll g bare --subject x", "no SIFT keypoints"),
        ("identify g images --method sift --published", "not the published one"),
        ("enroll g images --subject-from fvc --with sift --published", "needs a new gallery"),
        ("identify g images --published", "--method paths or sift"),
        ("identify g images --method sift --set sift.bits=9", "cannot change"),
        ("enroll new images --subject x --with sift --set sift.tables=0", "hash tables is 0"),
        ("enroll new images --subject x --with sift --set paths.kplet=2", "--with names"),
    ] {
        let errors = office.run(line, 2).err;
        assert!(errors.contains(cause), "{line}: {errors}");
    }
    assert!(!office.path("new").exists());
}
