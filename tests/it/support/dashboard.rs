//! `retake ui` in a project, and a client that speaks to it as its page does.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::{Child, ChildStdout, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::Project;

/// Only so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(180);

/// Runs until dropped.
pub struct Dashboard {
    /// `127.0.0.1:PORT`.
    pub host: String,
    /// Every field that has been heard of.
    pub board: Value,
    /// How many frames of the live page have come.
    pub frames: usize,
    socket: WebSocket<TcpStream>,
    process: (Child, BufReader<ChildStdout>),
}

impl Dashboard {
    pub fn start(project: &Project) -> Self {
        let mut child = project.command("ui --port 0").stderr(Stdio::inherit()).spawn().unwrap();
        let (mut output, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        let host = line.split('/').nth(2).unwrap().to_owned();
        let (socket, _) = tungstenite::client(format!("ws://{host}/board"), connect(&host)).unwrap();
        let mut dashboard = Self { host, board: json!({}), frames: 0, socket, process: (child, output) };
        dashboard.until(|board| board["settings"].is_object());
        dashboard
    }

    /// Follows the board until it is as wanted.
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> &Value {
        while !wanted(&self.board) {
            match self.socket.read().unwrap_or_else(|error| panic!("{error}, with {:#}", self.board)) {
                Message::Text(change) => {
                    let change: serde_json::Map<_, _> = serde_json::from_str(&change).unwrap();
                    self.board.as_object_mut().unwrap().extend(change);
                }
                frame => self.frames += usize::from(!frame.is_empty()),
            }
        }
        &self.board
    }

    /// Follows the next job to its end, and gives its summary.
    pub fn ended(&mut self) -> &str {
        self.until(|board| board["job"].is_object());
        self.until(|board| board["ended"].is_object())["ended"]["summary"].as_str().unwrap()
    }

    /// Starts the first scenario.
    pub fn run(&self, mode: &str) -> u16 {
        self.post(&json!({ "do": "run", "mode": mode, "keys": [self.board["suite"][0]["key"]] }))
    }

    /// The first scenario's.
    pub fn result(&self) -> &Value {
        &self.board[format!("result:{}", self.board["suite"][0]["key"].as_str().unwrap())]
    }

    pub fn post(&self, command: &Value) -> u16 {
        let headers = format!("Host: {}\r\nContent-Type: application/json", self.host);
        self.status("POST /command", &headers, &command.to_string())
    }

    /// The status of a request with exactly these headers.
    pub fn status(&self, request: &str, headers: &str, body: &str) -> u16 {
        let (mut stream, mut line) = (connect(&self.host), String::new());
        let request = format!("{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        BufReader::new(stream).read_line(&mut line).unwrap();
        line.split(' ').nth(1).unwrap().parse().unwrap()
    }
}

fn connect(host: &str) -> TcpStream {
    let stream = TcpStream::connect(host).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = self.process.0.kill();
        let _ = self.process.0.wait();
    }
}
