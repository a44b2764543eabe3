//! The real binary, in temporary folders and on loopback.

mod command_line;
mod diff;
mod diff_boundary;
mod diff_git;
mod diff_plays;
mod drop_ins;
mod fairness;
mod leaks;
mod manual;
mod misread;
mod mounts;
mod placement;
mod plays;
mod projects;
mod repositories;
mod rollout;
mod sealing;
mod secret_diffs;
mod secret_plays;
mod server;
mod terraform;
mod tokens;
mod values;
mod vault;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_hostorder");

/// A folder to run shell commands in, with `hostorder` on the path.
struct Folder(TempDir);

#[derive(Debug)]
struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn run(&self, script: &str) -> Ran {
        let output = shell(script).current_dir(self.0.path()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran {
            code: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }

    fn output(&self, script: &str) -> String {
        let ran = self.run(script);
        assert_eq!(ran.code, 0, "{script}: {ran:?}");
        ran.stdout
    }

    fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.output(script)).unwrap()
    }

    /// Checks that no secret is printed, whether or not it fails. Each holds `MARKER`, in either case.
    #[track_caller]
    fn assert_hides(&self, script: &str) {
        let ran = self.run(script);
        let printed = [ran.stdout.as_str(), &ran.stderr].concat().to_uppercase();
        assert!(
            !printed.contains("MARKER") && ran.code != 2,
            "{script}: {ran:?}"
        );
    }

    /// Checks that nothing but the complaint is printed.
    fn assert_fails(&self, script: &str, code: i32, complaint: &str) {
        let ran = self.run(script);
        assert!(
            ran.code == code && ran.stdout.is_empty() && ran.stderr.contains(complaint),
            "{script}: {ran:?}"
        );
    }
}

fn shell(script: &str) -> Command {
    let path = format!(
        "{}:{}",
        BINARY.trim_end_matches("/hostorder"),
        std::env::var("PATH").unwrap()
    );
    let mut command = Command::new("sh");
    command
        .args(["-c", script])
        .env_clear()
        .env("PATH", path)
        .stdin(Stdio::null());
    command
}

struct Server {
    child: Child,
    address: String,
    log: Arc<Mutex<String>>,
}

impl Server {
    /// `script` ends in `exec hostorder serve`, with any flags.
    fn start(script: &str) -> Self {
        let (server, rest_of_log) = Self::start_with_unread_log(script);
        let log = server.log.clone();
        std::thread::spawn(move || {
            for line in rest_of_log.lines().map_while(Result::ok) {
                log.lock().unwrap().extend([&line, "\n"]);
            }
        });
        server
    }

    fn start_with_unread_log(script: &str) -> (Self, BufReader<ChildStderr>) {
        let mut child = shell(script)
            .env("HOSTORDER_LISTEN", "127.0.0.1:0")
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        let mut log = String::new();
        let address = loop {
            let start = log.len();
            stderr.read_line(&mut log).unwrap();
            if let Some(address) =
                serde_json::from_str::<Value>(&log[start..]).expect(&log)["address"].as_str()
            {
                break address.to_owned();
            }
        };
        (
            Self {
                child,
                address,
                log: Arc::new(Mutex::new(log)),
            },
            stderr,
        )
    }

    fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Serves `path` of `folder` as `p`. Flags may follow the path.
    fn mounting(folder: &Folder, path: &str) -> Self {
        let directory = folder.0.path().display();
        Self::start(&format!(
            "cd {directory} && HOSTORDER_TOKEN=token exec hostorder serve --inventory p={path}"
        ))
    }

    fn connect(&self, first_bytes: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(30)))
            .unwrap();
        stream.write_all(first_bytes.as_bytes()).unwrap();
        stream
    }

    /// A GET, or a POST if there is a body. Returns the whole response.
    fn call(&self, path: &str, body: &str) -> String {
        let method = if body.is_empty() { "GET" } else { "POST" };
        let headers = format!(
            "Authorization: Bearer token\r\nConnection: close\r\nContent-Length: {}",
            body.len()
        );
        rest_of(self.connect(&format!(
            "{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"
        )))
    }

    fn signal(&self, name: &str) {
        assert!(
            shell(&format!("kill -{name} {}", self.child.id()))
                .status()
                .unwrap()
                .success()
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// All that the server sends until it closes the connection.
fn rest_of(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_secs(30),
            "still not true"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn post_head(path: &str, length: usize) -> String {
    format!("POST {path} HTTP/1.1\r\nContent-Length: {length}\r\n\r\n")
}
