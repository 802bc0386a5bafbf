//! A running `ridgetree serve`, and a client of it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use ridgetree_synth::SyntheticFinger;
use serde_json::Value;
use ureq::{Agent, http};

use crate::sandbox::Sandbox;

/// Far longer than anything takes, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

pub const SERVE: &str = "serve g --listen 127.0.0.1:0 --audit-log audit.jsonl --json";

pub struct Served {
    child: Child,
    pub url: String,
    /// The first start's, or else empty.
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub bytes: Vec<u8>,
    /// Null unless the body is JSON.
    pub json: Value,
}

pub struct Request {
    builder: http::request::Builder,
    token: Option<String>,
    body: Vec<u8>,
}

impl Served {
    /// Serves the sandbox's gallery `g`.
    pub fn start(sandbox: &Sandbox, options: &str) -> Self {
        Self::spawn(sandbox.command(&format!("{SERVE} {options}")))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let started = lines
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap())
            .find(|line| line["url"].is_string());
        let mut served = Self { child, url: String::new(), token: String::new() };
        let started = started.unwrap_or_else(|| panic!("{}", served.errors()));
        [served.url, served.token] =
            ["url", "token"].map(|field| started[field].as_str().unwrap_or_default().to_owned());
        served
    }

    /// A request such as `GET /v1/token`, with the server's first token.
    pub fn request(&self, line: &str) -> Request {
        let (method, target) = line.split_once(' ').unwrap();
        let builder = http::Request::builder().method(method).uri(format!("{}{target}", self.url));
        Request { builder, token: Some(self.token.clone()), body: Vec::new() }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.url.split_once("://").unwrap().1).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Sends a head that announces a body, and none of the body.
    pub fn begin(&self, line: &str, length: usize) -> TcpStream {
        let (mut stream, token) = (self.connect(), &self.token);
        let head = format!("{line} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\nconnection: close");
        write!(stream, "{head}\r\ncontent-length: {length}\r\n\r\n").unwrap();
        stream
    }

    pub fn metrics(&self) -> String {
        String::from_utf8(self.request("GET /metrics").expect(200).bytes).unwrap()
    }

    pub fn wait_for_queue(&self, requests: usize) {
        eventually(|| self.metrics().contains(&format!("\nridgetree_queued_requests {requests}\n")));
    }

    pub fn terminate(&self) {
        assert!(Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().unwrap().success());
    }

    /// Waits for a successful end, and gives the standard error.
    pub fn ended(mut self) -> String {
        let errors = self.errors();
        assert!(self.child.wait().unwrap().success(), "{errors}");
        errors
    }

    fn errors(&mut self) -> String {
        std::io::read_to_string(self.child.stderr.as_mut().unwrap()).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Request {
    pub fn token(self, token: Option<&str>) -> Self {
        Self { token: token.map(str::to_owned), ..self }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { builder: self.builder.header(name, value), ..self }
    }

    pub fn body(self, body: Vec<u8>) -> Self {
        Self { body, ..self }
    }

    /// Each part is a field, a file's name unless it is text, and the content.
    pub fn form(self, parts: &[(&str, Option<&str>, &[u8])]) -> Self {
        let mut body = Vec::new();
        for (field, file, content) in parts {
            let file = file.map(|name| format!("; filename=\"{name}\"")).unwrap_or_default();
            write!(body, "--boundary\r\ncontent-disposition: form-data; name=\"{field}\"{file}\r\n\r\n").unwrap();
            body.extend([content, &b"\r\n"[..]].concat());
        }
        body.extend(b"--boundary--\r\n");
        self.header("content-type", "multipart/form-data; boundary=boundary").body(body)
    }

    /// Every error must be a problem that states its own status.
    #[track_caller]
    pub fn send(self) -> Reply {
        let builder = match self.token {
            Some(token) => self.builder.header("authorization", format!("Bearer {token}")),
            None => self.builder,
        };
        let config = Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(PATIENCE));
        let (head, mut body) = config.build().new_agent().run(builder.body(self.body).unwrap()).unwrap().into_parts();
        let (status, bytes) = (head.status.as_u16(), body.read_to_vec().unwrap());
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if status >= 400 {
            assert_eq!(head.headers["content-type"], "application/problem+json");
            assert!(json["status"] == status && json["detail"].is_string(), "{json}");
        }
        Reply { status, headers: head.headers, bytes, json }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Reply {
        let target = self.builder.uri_ref().unwrap().to_string();
        let reply = self.send();
        assert_eq!(reply.status, status, "{target}: {}", reply.json);
        reply
    }
}

/// What arrives until the server closes the connection.
pub fn rest(mut stream: impl Read) -> String {
    let mut bytes = Vec::new();
    // A close with unread bytes is a reset, which comes after the answer.
    let _ = stream.read_to_end(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(20));
    }
}

pub fn template(finger: u64, impression: u32) -> Vec<u8> {
    SyntheticFinger::new(11, finger).template(impression).to_bytes()
}

pub fn new_token(sandbox: &Sandbox, name: &str, scopes: &str) -> String {
    sandbox.run(&format!("token create g {name} --scope {scopes}"), 0).out.trim().to_owned()
}

pub fn audited(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&sandbox.read("audit.jsonl")).into_iter().map(Result::unwrap).collect()
}

pub fn escaped(text: impl AsRef<[u8]>) -> String {
    text.as_ref().iter().map(|byte| format!("%{byte:02X}")).collect()
}
