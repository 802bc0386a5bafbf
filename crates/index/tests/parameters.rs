//! A gallery stores a voting method's parameters as JSON, and users set them by these names. Every release must read them.

use ridgetree_index::{lsh::LshParameters, paths::PathParameters};
use serde_json::{from_value, json};

#[test]
fn the_first_releases_parameters_are_read() {
    let angles = [0, 45, 90, 135, 180, 225, 270, 315];
    let paths = json!({
        "minutiae": 6, "kplet": 1, "first_step": false, "pose_check": false,
        "bins": [
            {"feature": "distance", "boundaries": [30], "margin": 6},
            {"feature": "angle", "boundaries": angles, "margin": 4.5},
            {"feature": "orientation", "boundaries": angles, "margin": 4.5},
        ],
        "search": {"multiple": true, "max_cost": 0, "skip_cost": 1},
    });
    assert_eq!(from_value::<PathParameters>(paths).unwrap(), PathParameters::published());

    let sift = json!({
        "bits": 200, "tables": 20, "seed": 0, "neighbours": 1, "pose_check": false,
        "keypoints":
            {"source": "blended", "doubled": true, "max_scale": 3, "max_count": 200, "border": 12, "cell_side": 3},
    });
    assert_eq!(from_value::<LshParameters>(sift).unwrap(), LshParameters::published());
}
