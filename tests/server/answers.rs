//! The server's answers, beside the command line's.

use std::{env, fs, path::PathBuf, sync::Barrier, thread};

use serde_json::{Value, json};

use crate::{
    sandbox::{Sandbox, column, finger},
    served::{Served, audited, escaped, template},
};

/// Without what only one door says, and without the times, which both must have.
fn answer(mut line: Value) -> Value {
    let fields = line.as_object_mut().unwrap();
    fields.retain(|field, _| !["probe", "files", "error", "notes"].contains(&field.as_str()));
    fields.iter_mut().filter(|(field, _)| field.ends_with("_ms")).for_each(|(_, time)| *time = json!(time.is_number()));
    line
}

#[test]
fn it_answers_as_the_command_line_does() {
    let sandbox = Sandbox::with_gallery();
    let served = Served::start(&sandbox, "");
    let typed = |line: &str| answer(sandbox.try_run(&format!("{line} --json")).lines().remove(0));
    let [bob, carol, stranger] = [1, 2, 3].map(|number| sandbox.read(&format!("in/{number}_1.png")));
    for (target, file, line) in [
        ("identify", &bob, "identify g in/1_1.png"),
        ("identify?top=1&fpir=0.1&effort=2", &stranger, "identify g in/3_1.png --top 1 --fpir 0.1 --effort 2"),
        ("identify?method=exhaustive&dpi=520", &carol, "identify g in/2_1.png --method exhaustive --dpi 520"),
        ("verify?subject=bob", &bob, "verify g bob in/1_1.png"),
        ("verify?subject=bob&fmr=0.01", &carol, "verify g bob in/2_1.png --fmr 0.01"),
    ] {
        assert_eq!(
            answer(served.request(&format!("POST /v1/{target}")).body(file.clone()).expect(200).json),
            typed(line)
        );
    }
    let post = |route: &str, parts: &[_]| served.request(&format!("POST /v1/{route}")).form(parts).expect(200).json;
    let both = [("file", Some("1.png"), &bob[..]), ("file", None, &stranger)];
    assert_eq!(answer(post("identify", &both)), typed("identify g in/1_1.png in/3_1.png --together"));
    let sides = [("a", None, &bob[..]), ("b", None, &sandbox.read("known/bob.png"))];
    assert_eq!(answer(post("compare", &sides)), typed("compare in/1_1.png known/bob.png"));
    assert_eq!(post("inspect", &both)["prints"][1], typed("inspect in/3_1.png"));
    assert_eq!(served.request("GET /v1/subjects").expect(200).json["subjects"], json!(sandbox.json("list g", 0)));
    assert_eq!(
        served.request("GET /v1/subject?subject=bob").expect(200).json,
        json!({"subject": "bob", "prints": sandbox.json("list g bob --prints", 0)})
    );
    assert_eq!(served.request("GET /v1/info").expect(200).json["prints"], 2);

    let mut enrolled = post("enroll?subject=bob", &sides[1..])["prints"][0].take();
    (enrolled["path"], enrolled["subject"]) = (json!("known/bob.png"), json!("bob"));
    assert_eq!(enrolled, sandbox.json("enroll g known/bob.png --subject bob", 0)[0]);

    sandbox.run("inspect in/1_1.png --out drawn.png", 0);
    assert!(served.request("POST /v1/drawings/findings").body(bob).expect(200).bytes == sandbox.read("drawn.png"));
    let image = finger(1).image(1);
    let raw = format!("POST /v1/identify?raw={}x{}", image.width(), image.height());
    assert_eq!(served.request(&raw).body(image.pixels().to_vec()).expect(200).json["match"], "bob");
}

#[test]
fn real_files_of_every_format_upload() {
    let stated = env::var_os("RIDGETREE_SHARED").map(PathBuf::from);
    let shared = stated.clone().unwrap_or_else(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared"));
    if stated.is_none() && !shared.is_dir() {
        return println!("skipped: there is no {}", shared.display());
    }
    let sandbox = Sandbox::new();
    let (served, mut kinds) = (Served::start(&sandbox, ""), std::collections::BTreeSet::new());
    for file in walkdir::WalkDir::new(shared.join("formats")).sort_by_file_name().into_iter().map(Result::unwrap) {
        let path = file.path().canonicalize().unwrap();
        if path.is_file() && kinds.insert(path.extension().map(ToOwned::to_owned)) {
            let typed = sandbox.try_run(&format!("inspect '{}' --json", path.display()));
            let reply = served.request("POST /v1/inspect").body(fs::read(&path).unwrap());
            let prints = reply.expect(if typed.code == 0 { 200 } else { 422 }).json["prints"].take();
            assert_eq!(prints.as_array().cloned().unwrap_or_default(), typed.lines(), "{}", path.display());
        }
    }
    assert!(kinds.len() >= 8, "{kinds:?}");
}

#[test]
fn a_retried_enrolment_adds_nothing_and_any_refusal_is_an_error() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let [index, thumb] = [1, 2].map(|finger| template(finger, 0));
    let parts = [
        ("subject", None, &b"ann"[..]),
        ("unique", None, b"true"),
        ("right-index", Some("a"), &index),
        ("6", Some("b"), &thumb),
    ];
    let [first, retry] =
        [201, 200].map(|status| served.request("POST /v1/enroll").form(&parts).expect(status).json["prints"].take());
    let fields = |prints: &Value, field| column(prints.as_array().unwrap(), field);
    assert_eq!(fields(&first, "finger"), ["right-index", "left-thumb"]);
    assert_eq!(
        (fields(&first, "print"), fields(&retry, "outcome")),
        (fields(&retry, "print"), vec!["already_enrolled".into(); 2])
    );

    let enroll = |query: &str, body: &[u8], status| {
        served.request(&format!("POST /v1/enroll?{query}")).body(body.to_vec()).expect(status).json
    };
    assert_eq!(enroll("subject=bob&unique=true", &template(1, 1), 409)["prints"][0]["outcome"], "duplicate");
    assert_eq!(enroll("subject=bob", b"1 1 0 50\n30 30 90 50\n60 5 10 50\n", 422)["code"], "low_quality");
    assert_eq!(enroll("subject=ann&finger=3", &index, 409)["code"], "conflict");
    for (query, cause) in [
        ("", "subject"),
        ("subject=", "empty"),
        ("subject=a&subject=b", "duplicate field"),
        ("subject=a%0Ab", "control"),
        ("subject=Jos%E9", "UTF-8"),
        ("subject=bob&uniqe=true", "uniqe"),
        ("subject=bob&unique=yes", "unique"),
        ("subject=bob&fpir=0.1", "unique"),
        ("subject=bob&unique=true&fpir=NaN", "fpir"),
        ("subject=bob&min_quality=101", "min_quality"),
        ("subject=bob&finger=toe", "toe"),
        ("subject=bob&raw=0x0", "no pixels"),
    ] {
        assert!(enroll(query, &index, 400)["detail"].as_str().unwrap().contains(cause), "{query}");
    }
    let partly_bad = [("file", Some("good"), &index[..]), ("file", Some("bad.png"), b"junk")];
    let refusal = served.request("POST /v1/enroll?subject=bob").form(&partly_bad).expect(422).json;
    assert!(refusal["detail"].as_str().unwrap().starts_with("bad.png: "));
    served.request("POST /v1/identify").form(&[("file", None, &index[..]); 65]).expect(400);
    served
        .request("POST /v1/identify")
        .header("content-type", "multipart/form-data; boundary=x")
        .body(index)
        .expect(400);
    served.request("DELETE /v1/subject?subject=ann").body(br#"{"print": 1}"#.to_vec()).expect(400);
    assert_eq!(column(&sandbox.json("list g", 0), "prints"), ["2"]);
}

#[test]
fn of_fifty_unique_enrolments_of_one_finger_exactly_one_succeeds() {
    let sandbox = Sandbox::new();
    let first = Served::start(&sandbox, "");
    let servers = [&first, &Served::start(&sandbox, "")];
    let start = Barrier::new(50);
    let mut statuses: Vec<u16> = thread::scope(|scope| {
        let racers: Vec<_> = (0..50)
            .map(|number| {
                let request = servers[number % 2].request(&format!("POST /v1/enroll?unique=true&subject=s{number}"));
                let (request, start) = (request.token(Some(&first.token)).body(template(1, number as u32 % 3)), &start);
                scope.spawn(move || (start.wait(), request.send()).1.status)
            })
            .collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    statuses.sort();
    assert_eq!((statuses[0], &statuses[1..]), (201, &[409; 49][..]));
    assert_eq!(sandbox.json("list g", 0).len(), 1);
}

#[test]
fn names_stay_text_through_every_route() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let names =
        ["<img src=x onerror=alert(1)>", "\"a\" 'b' \\", "../../x", "..", "a/b?c#d", "100%25 &subject=x+y", "山田"];
    for (number, name) in (0..).zip(names) {
        let ask = |line: &str| served.request(&format!("{line}subject={}", escaped(name))).body(template(number, 0));
        assert_eq!(ask("POST /v1/enroll?").expect(201).json["subject"], name);
        assert_eq!(ask("POST /v1/verify?").expect(200).json["outcome"], "match");
        assert_eq!(served.request("POST /v1/identify").body(template(number, 0)).expect(200).json["match"], name);
    }
    let (mut listed, mut after) = (Vec::new(), json!(0));
    while !after.is_null() {
        let mut page = served.request(&format!("GET /v1/subjects?limit=3&after={after}")).expect(200).json;
        listed.extend(column(page["subjects"].as_array().unwrap(), "subject"));
        after = page["next"].take();
    }
    assert_eq!(listed, names);
    served.request(&format!("DELETE /v1/subject?print=1&subject={}", escaped(names[1]))).expect(404);
    served.request(&format!("POST /v1/rename?from=..&to={}", escaped(names[0]))).expect(409);
    for name in names {
        let removal = || served.request(&format!("DELETE /v1/subject?now=true&subject={}", escaped(name)));
        assert_eq!(removal().expect(200).json["prints"], 1);
        removal().expect(404);
        assert_eq!(audited(&sandbox).pop().unwrap()["subjects"], json!([name]));
    }
    assert_eq!(served.request("GET /v1/subjects").expect(200).json["total"], 0);
}

#[test]
fn the_document_describes_every_field_and_has_no_loose_ends() {
    let sandbox = Sandbox::with_gallery();
    let served = Served::start(&sandbox, "");
    let document = served.request("GET /openapi.json").expect(200).json;
    let text = document.to_string();
    for reference in text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
    let answer = served.request("POST /v1/identify").body(sandbox.read("in/1_1.png")).expect(200).json;
    for field in answer.as_object().unwrap().keys() {
        assert!(text.contains(&format!("\"{field}\":{{")), "{field}");
    }
}
