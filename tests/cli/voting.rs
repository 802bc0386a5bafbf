//! The two papers' methods.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

#[test]
fn paths_ranks_by_votes_as_the_gallery_changes() {
    let sandbox = Sandbox::new();
    sandbox.templates("first", 0..20, 0..2);
    sandbox.templates("later", 20..22, 0..2);
    sandbox.run("enroll g first --subject-from fvc", 0);
    assert!(sandbox.run("identify g first --method paths", 2).err.contains("--with paths"));
    sandbox.run("enroll g first --subject-from fvc --with paths --published --set paths.minutiae=5", 0);
    sandbox.run("enroll g later --subject-from fvc --with paths --published", 0);
    assert_eq!(sandbox.run("info g --json", 0).field("voting")[0][0]["paths"]["minutiae"], 5);

    let search = "identify g later/21_0.rtt later/21_1.rtt --method paths --published --json";
    let (apart, together) = (sandbox.run(search, 0), sandbox.run(&format!("{search} --together"), 0));
    let votes = |ran: &Ran| ran.field("candidates").iter().map(|all| all[0]["votes"].as_u64()).sum::<Option<u64>>();
    assert!(votes(&apart) > Some(20) && votes(&apart) == votes(&together));
    assert_eq!(together.field("match"), ["21"]);
    assert!(together.field("share_read")[0].as_f64().is_some_and(|share| share > 0.0 && share < 0.2));
    assert!(sandbox.run("identify g later --method paths", 0).out.contains("VOTES"));

    sandbox.run("remove g 21", 0);
    assert_eq!(sandbox.run(search, 1).field("match"), [json!(null), json!(null)]);
}

#[test]
fn sift_takes_images_and_templates_that_were_extracted_for_it() {
    let sandbox = Sandbox::new();
    sandbox.run("synth --fingers 3 --impressions 2 --images --out images", 0);
    sandbox.templates("bare", 0..1, 0..1);
    sandbox.run("extract images --out keyed --with sift", 0);
    sandbox.run("enroll g images --subject-from fvc --with sift,paths", 0);
    let [images, keyed] =
        ["images", "keyed"].map(|folder| sandbox.run(&format!("identify g {folder} --method sift --json"), 0));
    assert_eq!(images.field("candidates"), keyed.field("candidates"));
    assert!(keyed.field("candidates").iter().all(|all| all[0]["votes"].as_u64() > Some(50)));

    for (line, cause) in [
        ("identify g bare --method sift", "0_0.rtt: the gallery's sift index cannot take it: the template has no SIFT"),
        ("enroll g bare --subject x", "no SIFT keypoints"),
        ("identify g images --method sift --published", "not the published one"),
        ("enroll g images --subject-from fvc --with sift --published", "needs a new gallery"),
        ("identify g images --published", "published needs the method paths or sift"),
        ("identify g images --method sift --set sift.bits=9", "cannot change"),
        ("enroll new images --subject x --with sift --set sift.tables=0", "hash tables is 0"),
        ("enroll new images --subject x --with sift --set paths.kplet=2", "--with names"),
    ] {
        let errors = sandbox.run(line, 2).err;
        assert!(errors.contains(cause), "{line}: {errors}");
    }
    assert!(!sandbox.path("new").exists());
    assert!(sandbox.json("identify g bare --method sift", 2)[0].get("share_read").is_some());
}
