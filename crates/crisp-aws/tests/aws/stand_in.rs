//! A loopback HTTP server with one answer, in place of STS or the Pod Identity agent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

pub(crate) struct StandIn {
    pub(crate) url: String,
    requests: mpsc::Receiver<String>,
}

impl StandIn {
    pub(crate) fn answering(status: u16, body: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (seen, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for mut socket in listener.incoming().map(Result::unwrap) {
                let _ = seen.send(read_request(&socket));
                let head = format!("Connection: close\r\nContent-Length: {}", body.len());
                let _ = write!(socket, "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}");
            }
        });
        Self { url, requests }
    }

    /// Each with its headers and body.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}

fn read_request(socket: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(socket), String::new());
    while reader.read_line(&mut request).unwrap() > "\r\n".len() {}
    let length = request
        .lines()
        .find_map(|line| line.to_ascii_lowercase().strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
    request
}
