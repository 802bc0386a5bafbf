//! The search for duplicates as a job.

use serde_json::json;

use crate::{
    sandbox::Sandbox,
    served::{Served, eventually},
};

#[test]
fn a_job_outlives_its_server_and_its_pairs_can_be_reviewed() {
    let sandbox = Sandbox::new();
    sandbox.templates("in", 0..20, 0..1);
    sandbox.templates("in", 0..2, 1..2);
    sandbox.run("enroll g in --subject-from name", 0);
    let first = Served::start(&sandbox, "");
    let state = |served: &Served| served.request("GET /v1/dedup").expect(200).json;
    let fresh =
        json!({"state": "unfinished", "done": 0, "total": 22, "effort": 1.0, "review_fpir": 0.0002, "error": null});
    assert_eq!(state(&first), fresh);
    assert_eq!(first.request("GET /v1/duplicates").expect(200).json["complete"], false);
    first.request("POST /v1/dedup").expect(202);
    eventually(|| state(&first)["state"] == "finished");
    let token = first.token.clone();
    drop(first);

    let mut served = Served::start(&sandbox, "");
    served.token = token;
    assert_eq!(state(&served)["state"], "finished");
    let found = served.request("GET /v1/duplicates").expect(200).json;
    assert_eq!((&found["complete"], &found["pairs"]), (&json!(true), &json!(sandbox.json("dedup g", 0))));
    assert_eq!(found["pairs"].as_array().unwrap().len(), 2);

    let drawing = served.request("GET /v1/drawings/duplicate?subject=0_0&other=0_1").expect(200);
    assert!(drawing.bytes.starts_with(b"\x89PNG") && drawing.headers["paired-minutiae"] != "0");
    served.request("POST /v1/merge?from=0_1&to=0_0").expect(204);
    served.request("POST /v1/not-duplicate?subject=1_0&other=1_1").expect(204);
    assert_eq!(served.request("GET /v1/duplicates").expect(200).json["pairs"], json!([]));
    assert_eq!(state(&served)["state"], "finished");
}

#[test]
fn a_stopped_job_keeps_its_progress() {
    let sandbox = Sandbox::new();
    sandbox.templates("in", 0..300, 0..1);
    sandbox.run("enroll g in --subject-from name --min-quality 0", 0);
    let served = Served::start(&sandbox, "--threads 2");
    let state = || served.request("GET /v1/dedup").expect(200).json;
    // Holding the store's write lock keeps the job from getting past its first commit before it is stopped.
    let writer = rusqlite::Connection::open(sandbox.path("g/store.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(served.request("POST /v1/dedup").expect(202).json["state"], "running");
    served.request("DELETE /v1/dedup").expect(202);
    drop(writer);
    eventually(|| state()["state"] == "unfinished");
    let done = state()["done"].as_u64().unwrap();
    assert!(0 < done && done < 300, "{done}");
    served.request("POST /v1/dedup").expect(202);
    eventually(|| state()["state"] == "finished");
}

#[test]
fn a_job_takes_options_and_otherwise_goes_on_with_the_last_runs() {
    let sandbox = Sandbox::new();
    sandbox.templates("in", 0..5, 0..1);
    sandbox.run("enroll g in --subject-from name", 0);
    sandbox.run("dedup g --effort 2", 1);
    let served = Served::start(&sandbox, "");
    let finished = |effort: f64, review: f64| {
        let job = served.request("GET /v1/dedup").expect(200).json;
        job["state"] == "finished" && job["effort"] == effort && job["review_fpir"] == review
    };
    assert!(finished(2.0, 0.0002));
    served.request("POST /v1/dedup?review_fpir=2").expect(400);
    served.request("POST /v1/dedup?review_fpir=0.01").expect(202);
    eventually(|| finished(2.0, 0.01));
    let certain =
        |query| served.request(&format!("GET /v1/duplicates{query}")).expect(200).json["certain_threshold"].as_f64();
    assert!(certain("?fpir=0.00001") > certain(""));
}
