//! Too much, too slow and too many.

use std::io::{Read, Write};

use crate::{
    sandbox::Sandbox,
    served::{Served, audited, eventually, rest, template},
};

const MIB: usize = 1 << 20;

#[test]
fn a_large_body_gets_413_whether_or_not_its_length_is_stated() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--max-body 1");
    let mut start = [0; 12];
    served.begin("POST /v1/identify", MIB + 1).read_exact(&mut start).unwrap();
    assert_eq!(&start, b"HTTP/1.1 413");
    // This client reads no answer until it has sent everything.
    served.request("POST /v1/identify").body(vec![1; 20 * MIB]).expect(413);
    served.request("POST /v1/identify").token(None).body(vec![1; 20 * MIB]).expect(401);
    served.request("POST /v1/identify").header("transfer-encoding", "chunked").body(vec![1; MIB + 1]).expect(413);
    served.request("POST /v1/identify").body(vec![1; MIB]).expect(422);
}

#[test]
fn a_slow_head_a_slow_body_and_an_idle_connection_get_408() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--timeout 1");
    let (silent, mut slow_head, mut idle) = (served.connect(), served.connect(), served.connect());
    slow_head.write_all(b"POST /v1/identify HTTP/1.1\r\nhost: loc").unwrap();
    idle.write_all(b"GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
    let mut slow_body = served.begin("POST /v1/identify", 100);
    slow_body.write_all(b"part").unwrap();
    for stream in [silent, slow_head, idle, slow_body] {
        let answer = rest(stream);
        assert!(answer.contains("HTTP/1.1 408") && answer.contains("\"code\":\"timeout\""), "{answer}");
    }
}

#[test]
fn a_full_queue_gets_429_before_the_body_is_read_and_then_recovers() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--queue 2");
    let waiting = [(); 2].map(|()| served.begin("POST /v1/identify", 100));
    served.wait_for_queue(2);
    let refusal = rest(served.begin("POST /v1/identify", 100));
    assert!(refusal.starts_with("HTTP/1.1 429") && refusal.contains("retry-after: 1\r\n"), "{refusal}");
    served.request("GET /healthz").expect(200);
    drop(waiting);
    served.wait_for_queue(0);
    served.request("POST /v1/identify").body(template(1, 0)).expect(200);
}

#[test]
fn uploads_together_cannot_pass_their_share_of_memory() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--max-body 1");
    let waiting = [(); 8].map(|()| {
        let mut stream = served.begin("POST /v1/identify", MIB);
        stream.write_all(&vec![1; MIB - 200]).map(|()| stream).unwrap()
    });
    let small = || served.request("POST /v1/identify").body(vec![1; 2000]).send().status;
    // A request that came while the last upload was being read could have that one refused instead.
    eventually(|| small() == 429 || served.metrics().contains("status=\"429\""));
    drop(waiting);
    eventually(|| small() == 422);
}

#[test]
fn an_enrolment_whose_client_hangs_up_is_still_audited() {
    let sandbox = Sandbox::new();
    let (served, print) = (Served::start(&sandbox, ""), template(1, 0));
    let writer = rusqlite::Connection::open(sandbox.path("g/store.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut stream = served.begin("POST /v1/enroll?subject=ann", print.len());
    stream.write_all(&print).unwrap();
    eventually(|| audited(&sandbox).len() == 1);
    // Searches go on while it waits for the lock.
    served.request("POST /v1/identify").body(print.clone()).expect(200);
    drop((stream, writer));
    served.wait_for_queue(0);
    assert_eq!(audited(&sandbox).pop().unwrap()["outcome"], "enrolled");
    served.request("POST /v1/enroll?subject=ann").body(print).expect(200);
}
