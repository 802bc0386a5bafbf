//! Random work on a gallery and on a map from names to fingers must leave the two alike.

use std::collections::{BTreeMap, BTreeSet};

use crate::*;

#[test]
fn a_gallery_behaves_as_a_map_of_names() {
    for seed in 0..3 {
        let (folder, mut gallery) = gallery_of(0);
        let (mut random, mut drawn) = (Pcg64::seed_from_u64(seed), 0);
        let mut model: BTreeMap<String, BTreeSet<(u64, usize)>> = BTreeMap::new();
        for _ in 0..150 {
            let [a, b] = [(); 2].map(|()| name(random.random_range(0..25)));
            let (has_a, has_b) = (model.contains_key(&a), model.contains_key(&b));
            match random.random_range(0..12) {
                0 => {
                    assert_eq!(gallery.remove(&a).ok().map(|it| it.prints), model.remove(&a).map(|prints| prints.len()))
                }
                1 if has_a => {
                    gallery.remove_print(model.get_mut(&a).unwrap().pop_first().unwrap().0).unwrap();
                    model.retain(|_, prints| !prints.is_empty());
                }
                action @ (2 | 3) => {
                    let done = if action == 2 { gallery.merge(&a, &b) } else { gallery.rename(&a, &b) };
                    assert_eq!(done.is_ok(), has_a && if action == 2 { has_b && a != b } else { !has_b || a == b });
                    if let Some(prints) = done.ok().and_then(|()| model.remove(&a)) {
                        model.entry(b).or_default().extend(prints);
                    }
                }
                4 => gallery = reopen(&folder),
                5 => gallery.purge().unwrap(),
                _ => {
                    let id = gallery.enroll(&a, &print(drawn, 0)).unwrap().print_id().unwrap();
                    model.entry(a).or_default().insert((id, drawn));
                    drawn += 1;
                }
            }
            let finger = random.random_range(0..=drawn);
            let owner = model.iter().find(|(_, prints)| prints.iter().any(|print| print.1 == finger));
            let found =
                gallery.identify(&[print(finger, 0)], &SearchOptions { fpir: 1e-6, ..SearchOptions::default() });
            assert_eq!(found.unwrap().subject.as_ref(), owner.map(|(name, _)| name));
        }
        let listed = gallery
            .subjects()
            .map(Result::unwrap)
            .map(|it| (it.name, it.prints.iter().map(|print| print.id).collect()));
        let expected =
            model.into_iter().map(|(name, prints)| (name, prints.into_iter().map(|print| print.0).collect()));
        assert_eq!(listed.collect::<BTreeMap<_, Vec<_>>>(), expected.collect());
        assert_eq!(gallery.check().unwrap().faults, [""; 0]);
    }
}
