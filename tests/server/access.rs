//! Who may do what, and what is recorded.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::{
    sandbox::{Sandbox, column},
    served::{Served, audited, new_token, template},
};

/// What each scope opens, stated apart from the routes' own declarations. Everything else is for `admin` alone.
const FOR_SEARCH: [&str; 3] = ["/v1/identify", "/v1/verify", "/v1/compare"];
const FOR_ENROLL: [&str; 1] = ["/v1/enroll"];
const FOR_BOTH: [&str; 4] = ["/v1/inspect", "/v1/drawings/findings", "/v1/token", "/v1/samples"];

#[test]
fn every_route_refuses_a_missing_revoked_or_under_scoped_token() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let [search, enroll, revoked] =
        [("s", "search"), ("e", "enroll"), ("r", "admin")].map(|(name, scope)| new_token(&sandbox, name, scope));
    served.request("GET /v1/subjects").token(Some(&revoked)).expect(200);
    sandbox.run("token revoke g r", 0);

    let document = served.request("GET /openapi.json").token(None).expect(200).json;
    let mut tried = 0;
    for (route, methods) in document["paths"].as_object().unwrap().iter().filter(|(route, _)| route.starts_with("/v1"))
    {
        for method in methods.as_object().unwrap().keys() {
            let request = |token| served.request(&format!("{} {route}", method.to_uppercase())).token(token);
            for token in [None, Some("guess"), Some(&revoked), Some(&served.token[..20])] {
                assert_eq!(request(token).expect(401).headers["www-authenticate"], "Bearer");
            }
            for (token, own) in [(&search, &FOR_SEARCH[..]), (&enroll, &FOR_ENROLL[..])] {
                let is_open = own.iter().chain(&FOR_BOTH).any(|open| open == route);
                assert_eq!(request(Some(token)).send().status == 403, !is_open, "{method} {route}");
            }
            assert!([200, 202, 400].contains(&request(Some(&served.token)).send().status), "{method} {route}");
            tried += 1;
        }
    }
    assert_eq!(tried, 21);
    served.request("GET /v1/nothing").token(None).expect(401);
    served.request("GET /v1/nothing").expect(404);
    served.request("PUT /v1/identify").expect(405);
    for disguised in ["//v1/subjects", "/x/../v1/subjects", "/%76%31/subjects", "/V1/subjects"] {
        served.request(&format!("GET {disguised}")).token(None).expect(404);
    }
    assert_eq!(column(&sandbox.json("token list g", 0), "scopes").len(), 4);
}

#[test]
fn narrow_tokens_learn_and_cost_no_more_than_their_job_needs() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let [search, enroll] = ["search", "enroll"].map(|scope| new_token(&sandbox, scope, scope));
    served.request("POST /v1/enroll?subject=ann").token(Some(&enroll)).body(template(1, 0)).expect(201);
    let again = || served.request("POST /v1/enroll?subject=bob&unique=true").body(template(1, 1));
    assert!(again().expect(409).json["detail"].as_str().unwrap().contains("matches ann"));
    assert!(!again().token(Some(&enroll)).expect(409).json.to_string().contains("ann"));
    for costly in ["method=exhaustive", "effort=11"] {
        let request = || served.request(&format!("POST /v1/identify?{costly}")).body(template(1, 1));
        request().token(Some(&search)).expect(403);
        assert_eq!(request().expect(200).json["match"], "ann");
    }
}

#[test]
fn another_sites_page_cannot_use_it() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let ask = |route: &str, name, value: &str| served.request(&format!("GET {route}")).header(name, value);
    for route in ["/v1/subjects", "/metrics"] {
        ask(route, "origin", &served.url).expect(200);
        ask(route, "host", "LOCALHOST:1").expect(200);
        ask(route, "host", "[::1]:1").expect(200);
        for (name, value) in [
            ("origin", "https://other.example"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
            ("sec-fetch-site", "same-site"),
            ("host", "localhost.other.example"),
        ] {
            assert_eq!(ask(route, name, value).expect(403).json["code"], "other_site");
        }
    }
    ask("/", "host", "other.example").expect(403);
    let page = ask("/", "sec-fetch-site", "cross-site").expect(200).headers;
    assert!(page["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    assert!(page["cache-control"] == "no-store" && !page.contains_key("access-control-allow-origin"));

    let proxied = Served::start(&sandbox, "--behind-proxy");
    let through = || proxied.request("GET /healthz").header("host", "prints.example");
    through().header("origin", "https://prints.example").expect(200);
    through().header("origin", "https://other.example").expect(403);
}

#[test]
fn the_audit_log_says_who_did_what_to_whom_and_nothing_else_is_kept() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let kiosk = new_token(&sandbox, "kiosk", "search");
    served.request("POST /v1/enroll?subject=Jose%CC%81").body(template(1, 0)).expect(201);
    let probe = template(1, 1);
    served.request("POST /v1/identify").token(Some(&kiosk)).form(&[("file", Some("scan.rtt"), &probe)]).expect(200);
    let drawing = || served.request("POST /v1/drawings/match?subject=Jos%C3%A9").body(probe.clone());
    drawing().token(Some(&kiosk)).expect(403);
    drawing().expect(200);
    served.request("DELETE /v1/subject?subject=Jos%C3%A9").expect(200);

    let lines = audited(&sandbox);
    let brief = |line: &serde_json::Value| {
        json!(["token", "action", "subjects", "outcome", "status"].map(|field| &line[field]))
    };
    let expected = json!([
        ["first", "enroll", ["José"], null, null],
        ["first", "enroll", ["José"], "enrolled", 201],
        ["kiosk", "identify", ["José"], "match", 200],
        ["kiosk", "draw_match", [], "scope", 403],
        ["first", "draw_match", ["José"], null, 200],
        ["first", "remove", ["José"], null, null],
        ["first", "remove", ["José"], null, 200],
    ]);
    assert_eq!(json!(lines.iter().map(brief).collect::<Vec<_>>()), expected);
    let fields = ["action", "client", "gallery", "outcome", "status", "subjects", "time", "token"];
    assert!(lines.iter().all(|line| line.as_object().unwrap().keys().eq(fields)));
    assert_eq!(fs::metadata(sandbox.path("audit.jsonl")).unwrap().permissions().mode() & 0o777, 0o600);

    let metrics = served.metrics();
    assert!(metrics.contains("ridgetree_requests_total{action=\"identify\",status=\"200\"} 1\n"), "{metrics}");
    assert!(!["Jos", "kiosk", &kiosk].iter().any(|private| metrics.contains(private)));
    served.terminate();
    assert_eq!(served.ended(), "");
}

#[test]
fn nothing_is_changed_or_told_while_the_audit_log_cannot_be_written() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    served.request("POST /v1/enroll?subject=ann").body(template(1, 0)).expect(201);
    fs::rename(sandbox.path("audit.jsonl"), sandbox.path("rotated")).unwrap();
    fs::create_dir(sandbox.path("audit.jsonl")).unwrap();
    served.request("POST /v1/enroll?subject=bob").body(template(2, 0)).expect(503);
    served.request("DELETE /v1/subject?subject=ann").expect(503);
    assert!(served.request("POST /v1/identify").body(template(1, 1)).expect(503).headers.contains_key("retry-after"));
    fs::remove_dir(sandbox.path("audit.jsonl")).unwrap();
    assert_eq!(served.request("GET /v1/subjects").expect(200).json["subjects"][0]["subject"], "ann");
    assert_eq!((sandbox.json("list g", 0).len(), audited(&sandbox).len()), (1, 1));
}
