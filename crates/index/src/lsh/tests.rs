use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use ridgetree_template::{Descriptor, KeypointRecipe, Keypoints};

use super::*;
use crate::votes::segment_of;

fn template(points: Vec<Keypoint>) -> Template {
    let mut template = Template::new([400, 400], 1, Vec::new(), None);
    template.set_keypoints(&Keypoints { recipe: KeypointRecipe::published(), points });
    template
}

fn scattered(seed: u64, count: usize) -> Vec<Keypoint> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let point = |_| {
        let position = [(); 2].map(|()| random.random_range(0.0..300.0));
        Keypoint::new(position, 2.0, random.random_range(0.0..6.0), 0.1, [(); 128].map(|()| random.random_range(0..60)))
    };
    (0..count).map(point).collect()
}

fn index(bits: usize, tables: usize) -> SiftLsh {
    SiftLsh::new(LshParameters { bits, tables, ..LshParameters::published() }).unwrap()
}

#[test]
fn two_descriptors_share_a_key_as_often_as_their_l1_distance_says() {
    let (bits, tables, mut shared) = (200, 256, 0);
    for seed in 0..8 {
        let hash = UnaryHash::new(&LshParameters { bits, tables, seed, ..LshParameters::published() });
        let mut pair = vec![scattered(seed, 1).remove(0); 2];
        pair[1].descriptor[..40].iter_mut().for_each(|value| *value += 3);
        shared += hash.keys(&pair).chunks(2).filter(|keys| keys[0].0 == keys[1].0).count();
    }
    let expected = (1.0 - 120.0 / (128.0 * 255.0f64)).powi(bits as i32);
    assert!((shared as f64 / (8 * tables) as f64 - expected).abs() < 0.04, "{shared} against {expected}");
}

#[test]
fn each_keypoint_votes_for_the_nearest_live_one_that_shares_a_bucket() {
    let distance = |a: &Descriptor, b: &Descriptor| -> u32 {
        a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    let (prints, probe): (Vec<_>, _) = ((0..150).map(|seed| scattered(seed, 6)).collect(), scattered(999, 70));
    let (templates, live): (Vec<_>, _) = (prints.iter().cloned().map(template).collect(), |print| print % 7 != 0);
    for lsh in [index(0, 1), index(50, 3)] {
        let keys = |point: &Keypoint| lsh.hash.keys(std::slice::from_ref(point));
        let (mut expected, mut distances) = (BTreeMap::new(), 0);
        for own in &probe {
            let all = (0..).zip(&prints).flat_map(|(print, points)| points.iter().map(move |point| (print, point)));
            let met =
                all.filter(|&(print, point)| live(print) && keys(point).iter().zip(keys(own)).any(|(a, b)| *a == b));
            let met = met.inspect(|_| distances += 1);
            if let Some((_, print)) =
                met.map(|(print, point)| (distance(&point.descriptor, &own.descriptor), print)).min()
            {
                *expected.entry(print).or_default() += 1;
            }
        }
        let segments = [segment_of(&lsh, &templates[..20], 0), segment_of(&lsh, &templates[20..], 20)];
        let votes = lsh.vote(&segments.each_ref(), &template(probe.clone()), &live).unwrap();
        assert!(expected.len() > 20);
        assert_eq!(votes.share_read() == 1.0, lsh.parameters.bits == 0);
        assert_eq!((votes.prints, votes.distances), (expected, distances));
    }
}

#[test]
fn the_pose_check_prefers_the_print_whose_keypoints_lie_alike() {
    let probe = scattered(1, 30);
    let moved = |point: &Keypoint, to: [f32; 2]| Keypoint::new(to, 2.0, point.radians(), 0.1, point.descriptor);
    let shifted = probe[..10].iter().map(|point| moved(point, point.position().map(|pixels| pixels + 40.0)));
    let shuffled = probe[10..].iter().zip(scattered(2, 20)).map(|(point, other)| moved(point, other.position()));
    let prints = [template(shifted.collect()), template(shuffled.collect())];
    let ranking = |pose_check| {
        let lsh = SiftLsh::new(LshParameters { pose_check, ..LshParameters::published() }).unwrap();
        lsh.vote(&[&segment_of(&lsh, &prints, 0)], &template(probe.clone()), &|_| true).unwrap().ranked(|print| print)
    };
    assert_eq!(ranking(false), [(1, 20), (0, 10)]);
    assert_eq!(ranking(true)[0], (0, 10));
}

#[test]
fn a_probe_needs_keypoints_of_the_same_recipe() {
    let lsh = index(200, 20);
    let segment = segment_of(&lsh, &[template(scattered(0, 5)), template(Vec::new())], 0);
    let vote = |probe| lsh.vote(&[&segment], &probe, &|_| true).map(|votes| votes.prints);
    assert_eq!(vote(Template::new([9, 9], 1, Vec::new(), None)), Err(KeypointsError::Missing.into()));
    assert_eq!(vote(template(Vec::new())), Ok(BTreeMap::new()));
    let other = SiftLsh::new(LshParameters::default()).unwrap();
    assert_eq!(other.check(&template(Vec::new())), Err(KeypointsError::OtherRecipe));
    assert!(SiftLsh::new(LshParameters { tables: 0, ..LshParameters::default() }).is_err());
}
