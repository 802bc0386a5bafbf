//! The experiments, on small sets whose faults are known.

use std::{collections::HashMap, fs, path::Path};

use ridgetree::ReadOptions;
use ridgetree_eval::{
    Dataset, Error, Experiment, Lab, Options,
    report::{Report, Value},
};
use ridgetree_formats::encode_png;
use ridgetree_synth::SyntheticFinger;

fn write_template(folder: &Path, name: &str, finger: u64, impression: u32) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(name), SyntheticFinger::new(1, finger).template(impression).to_bytes()).unwrap();
}

fn load(folder: &Path) -> Result<Dataset, Error> {
    Dataset::load(folder, &ReadOptions::default(), &())
}

/// Runs the named experiments, and writes their report to `out`.
fn report(folder: &Path, names: &[&str], out: &Path) -> Report {
    let dataset = load(folder).unwrap();
    let options = Options {
        strangers: 50,
        sizes: vec![60, 20],
        efforts: vec![0.5, 2.0],
        users: vec![150, 20],
        repeats: 2,
        ..Options::default()
    };
    let lab = Lab { dataset: &dataset, options: &options, scratch: out, progress: &() };
    let chosen = Experiment::ALL.iter().filter(|experiment| names.contains(&experiment.name));
    let sections = chosen.chain([&Experiment::PRINTS]).map(|experiment| (experiment.run)(&lab).unwrap()).collect();
    assert_eq!(fs::read_dir(out).unwrap().count(), 0, "a gallery was left behind");

    let report = Report { sections, ..Report::default() };
    report.write(out).unwrap();
    report
}

/// The headline figures of the named experiments.
fn figures(folder: &Path, names: &[&str]) -> HashMap<String, f64> {
    let report = report(folder, names, tempfile::tempdir().unwrap().path());
    let number = |(name, value): (&str, &Value)| Some((name.to_owned(), value.to_string().parse().ok()?));
    report.figures().filter_map(number).collect()
}

#[test]
fn a_wrong_label_and_a_broken_file_are_counted_as_misses() {
    let folder = tempfile::tempdir().unwrap();
    for (finger, impression) in (0..5).flat_map(|finger| (1..=3).map(move |impression| (finger, impression))) {
        write_template(folder.path(), &format!("{finger}_{impression}.rtt"), finger, impression);
    }
    write_template(folder.path(), "0_2.rtt", 1, 9);
    fs::write(folder.path().join("4_3.rtt"), "no print").unwrap();

    let found = figures(folder.path(), &["pairs", "search", "partial", "scale", "growth", "strangers"]);
    for name in ["search.rank1_miss", "search.rank1_miss_exhaustive", "search.default_miss", "scale.crowd_rank1_miss"] {
        assert_eq!(found[name], 20.0, "{name}");
    }
    assert_eq!([found["growth.rank1_miss_20"], found["growth.rank1_miss_60"]], [20.0; 2]);
    assert_eq!([found["prints.failed"], found["search.false_matches"], found["scale.false_matches"]], [1.0, 1.0, 0.0]);
    assert!(found["pairs.eer"] > 10.0 && (0.5..2.0).contains(&found["strangers.postings_ratio"]));
    assert!(!found.contains_key("partial.rank1_miss_160"), "templates cannot be cut");
}

#[test]
fn the_default_index_is_measured_with_its_usual_list() {
    let [folder, out] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    (0..16).for_each(|n| write_template(folder.path(), &format!("{}_{}.rtt", n / 2, n % 2), n / 2, n as u32));
    report(folder.path(), &["search"], out.path());
    let rows = |method| fs::read_to_string(out.path().join(format!("search-rankings-{method}.csv"))).unwrap();
    assert_eq!(["auto", "exhaustive"].map(|method| rows(method).lines().skip(1).count()), [8 * 5, 8 * 8]);
}

#[test]
fn pictures_are_matched_whole_and_in_part() {
    let folder = tempfile::tempdir().unwrap();
    for (finger, impression) in (0..4).flat_map(|finger| (1..=5).map(move |impression| (finger, impression))) {
        let image = SyntheticFinger::new(1, finger).image(impression);
        let png = encode_png(image.pixels(), [image.width(), image.height()], image.dpi()).unwrap();
        fs::write(folder.path().join(format!("{finger}_{impression}.png")), png).unwrap();
    }
    let found = figures(folder.path(), &["pairs", "partial", "composite"]);
    assert_eq!([found["pairs.eer"], found["partial.rank1_miss_160"]], [0.0; 2]);
    assert!(found["composite.small_miss_composite"] < found["composite.small_miss_separate"]);
}

#[test]
fn one_finger_under_many_names_breaks_the_calibration() {
    let folder = tempfile::tempdir().unwrap();
    (0..48).for_each(|name| write_template(folder.path(), &format!("{name}_1.rtt"), name % 6, name as u32));
    assert!(figures(folder.path(), &["calibration"])["calibration.worst_sets"] > 10.0);
}

#[test]
fn each_folder_is_a_set_with_fingers_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["2002/db1", "db2"].map(|set| folder.path().join(set));
    assert!(matches!(load(folder.path()), Err(Error::NoPrints(_))));
    for name in ["left_thumb_10.rtt", "left_thumb_2.RTT", "readme.txt", "._left_thumb_2.RTT"] {
        write_template(&first, name, 0, 0);
    }
    write_template(&second, "left_thumb_1.rtt", 0, 0);

    let dataset = load(folder.path()).unwrap();
    let names: Vec<_> = dataset.samples().map(|sample| sample.name().replace('\\', "/")).collect();
    assert_eq!(names, ["2002/db1/left_thumb_2", "2002/db1/left_thumb_10", "db2/left_thumb_1"]);
    assert_eq!((dataset.fingers().count(), dataset.passed_over), (2, vec![first.join("readme.txt")]));
    assert_eq!(load(&second).unwrap().sets[0].name, "db2");

    write_template(&second, "left_thumb_01.png", 0, 0);
    assert!(matches!(load(folder.path()), Err(Error::SameImpression(..))));
}

#[test]
fn the_papers_experiments_count_copies_as_right_and_a_broken_file_as_a_miss() {
    let folder = tempfile::tempdir().unwrap();
    for finger in 0..4 {
        let image = SyntheticFinger::new(1, finger).image(0);
        let png = encode_png(image.pixels(), [image.width(), image.height()], image.dpi()).unwrap();
        for impression in 1..=4 {
            let bytes: &[u8] = if (finger, impression) == (3, 4) { b"no print" } else { &png };
            fs::write(folder.path().join(format!("{finger}_{impression}.png")), bytes).unwrap();
        }
    }
    let found = figures(folder.path(), &["tree", "tree-synthetic", "sift"]);
    assert_eq!([found["tree.right_published"], found["tree.right_default"]], [75.0; 2]);
    assert!(found["tree.synthetic_right_multiple_150"] > found["tree.synthetic_right_single_150"]);
    assert!(found["tree.synthetic_right_single_150"] > 70.0);
    // The broken file is either a probe or, drawn for enrolment, all that its finger has.
    assert!((75.0..95.0).contains(&found["sift.first_single"]) && found["sift.first_composite"] >= 75.0);
}
