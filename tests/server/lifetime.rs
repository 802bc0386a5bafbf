//! Starting and stopping.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    process::Stdio,
    sync::Arc,
};

use crate::{
    sandbox::{BINARY, Sandbox},
    served::{SERVE, Served, new_token, rest, template},
};

#[test]
fn a_first_start_keeps_its_token_out_of_a_log_and_no_later_start_makes_one() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("serve g --listen 127.0.0.1:0");
    let mut child =
        command.env("HOME", sandbox.path("home")).env_remove("XDG_STATE_HOME").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let said: String = lines.take_while(|line| !line.contains("lost one")).collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    let file = said.split_once("TOKEN=$(cat ").unwrap().1.split_once(')').unwrap().0;
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    let secret = fs::read_to_string(file).unwrap();
    assert!(!said.contains(secret.trim()) && said.contains("ridgetree/audit.jsonl"), "{said}");

    let served = Served::start(&sandbox, "");
    assert_eq!(served.token, "");
    assert_eq!(served.request("GET /v1/token").token(Some(secret.trim())).expect(200).json["scopes"][0], "admin");
    sandbox.run("token revoke g first", 0);
    let locked = Served::start(&sandbox, "");
    assert_eq!(locked.token, "");
    locked.request("GET /v1/subjects").token(Some(&new_token(&sandbox, "second", "admin"))).expect(200);
}

#[test]
fn a_read_only_gallery_is_searched_with_the_tokens_that_it_has() {
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::with_gallery();
    let token = new_token(&sandbox, "admin", "admin");
    sandbox.write("audit.jsonl", "");
    // Permissions do not bind root, so root hands the work to another user, who needs a binary within reach.
    let prepare =
        format!("-c 'cp \"$0\" ridgetree && chmod -R a+rX . && chmod -R a-w g && chmod a+w audit.jsonl' '{BINARY}'");
    assert!(sandbox.program("sh", &prepare).status().unwrap().success());
    let mut command = sandbox.program(sandbox.path("ridgetree"), SERVE);
    if sandbox.path("ridgetree").metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let served = Served::spawn(command);
    let post = |target: &str| served.request(target).token(Some(&token)).body(sandbox.read("in/1_1.png")).send().json;
    let (found, refused) = (post("POST /v1/identify"), post("POST /v1/enroll?subject=ann"));
    assert!(sandbox.program("chmod", "-R u+w g").status().unwrap().success());
    assert_eq!([&found["match"], &refused["code"]], ["bob", "read_only"]);
}

#[test]
fn an_address_that_others_can_reach_needs_tls_or_a_proxy() {
    let sandbox = Sandbox::new();
    for address in ["0.0.0.0:0", "[::]:0"] {
        assert!(
            sandbox.run(&format!("serve g --listen {address} --audit-log audit"), 2).err.contains("--behind-proxy")
        );
    }
    assert!(
        sandbox
            .run("serve g --listen 127.0.0.1:0 --audit-log audit --tls-cert none.pem --tls-key none.pem", 2)
            .err
            .contains("none.pem")
    );
    assert!(!sandbox.path("g").exists());
}

#[test]
fn it_speaks_tls() {
    let (sandbox, made) = (Sandbox::new(), rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    sandbox.write("cert.pem", made.cert.pem());
    sandbox.write("key.pem", made.signing_key.serialize_pem());
    let served = Served::start(&sandbox, "--tls-cert cert.pem --tls-key key.pem");
    assert!(served.url.starts_with("https://"));
    assert!(!rest(served.begin("GET /v1/token", 0)).contains("first"));

    let mut roots = rustls::RootCertStore::empty();
    roots.add(made.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "ring is the only provider in the build")]
    let builder = rustls::ClientConfig::builder();
    let config = Arc::new(builder.with_root_certificates(roots).with_no_client_auth());
    let client = rustls::ClientConnection::new(config, "localhost".try_into().unwrap()).unwrap();
    let mut stream = rustls::StreamOwned::new(client, served.connect());
    let head = "GET /v1/token HTTP/1.1\r\nhost: prints.example\r\nconnection: close";
    write!(stream, "{head}\r\nauthorization: bearer {}\r\n\r\n", served.token).unwrap();
    assert!(rest(stream).contains("\"name\":\"first\""));
}

#[test]
fn a_stop_finishes_the_request_under_way_and_takes_no_other() {
    let sandbox = Sandbox::new();
    let (served, print) = (Served::start(&sandbox, "--timeout 600"), template(1, 0));
    let (idle, mut stream) = (served.connect(), served.begin("POST /v1/enroll?subject=ann", print.len()));
    served.wait_for_queue(1);
    served.terminate();
    assert_eq!(rest(idle), "");
    assert!(TcpStream::connect(stream.peer_addr().unwrap()).is_err());
    stream.write_all(&print).unwrap();
    assert!(rest(stream).starts_with("HTTP/1.1 201"));
    assert_eq!(served.ended(), "");
    assert_eq!(sandbox.json("list g", 0).len(), 1);
}

#[test]
fn the_demo_offers_prints_and_its_token_ends_with_it() {
    let sandbox = Sandbox::new();
    let served = Served::spawn(sandbox.command("demo --serve --json"));
    assert_eq!(served.request("GET /v1/samples").expect(200).json[0]["name"], "alice_1.png");
    served.terminate();
    served.ended();
    assert!(sandbox.json("token list ridgetree-demo/gallery", 0)[0]["revoked_at"].is_string());
}
