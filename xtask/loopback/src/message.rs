//! As much of HTTP/1.1 as the tests need: one exchange a connection, and no chunks.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};

type Headers = Vec<(String, String)>;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    headers: Headers,
    pub body: Vec<u8>,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    headers: Headers,
    body: Vec<u8>,
    is_cut: bool,
    states_length: bool,
}

fn read_headers(reader: &mut impl BufRead) -> io::Result<Headers> {
    let mut headers = Vec::new();
    for line in reader.lines() {
        let Some((name, value)) = line?.split_once(':').map(|(n, v)| (n.to_lowercase(), v.trim().to_owned()))
        else {
            break;
        };
        headers.push((name, value));
    }
    Ok(headers)
}

fn write_message(
    mut stream: &TcpStream,
    first_line: &str,
    headers: &Headers,
    length: Option<usize>,
    body: &[u8],
) -> io::Result<()> {
    let passed = headers.iter().filter(|(name, _)| !matches!(&**name, "connection" | "content-length"));
    let lines: String = passed.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let length = length.map(|length| format!("content-length: {length}\r\n")).unwrap_or_default();
    let head = format!("{first_line}\r\n{lines}connection: close\r\n{length}\r\n");
    stream.write_all(&[head.as_bytes(), body].concat())
}

impl Request {
    pub(crate) fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        reader.read_line(&mut line)?;
        let [method, target, _] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = read_headers(reader)?;
        let mut request =
            Self { method: method.into(), path: path.into(), query: query.into(), headers, body: Vec::new() };
        request
            .body
            .resize(request.header("content-length").and_then(|text| text.parse().ok()).unwrap_or(0), 0);
        reader.read_exact(&mut request.body)?;
        Ok(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| &**value)
    }

    /// Gives the answer of another server.
    pub fn forward(&self, to: SocketAddr) -> io::Result<Reply> {
        let stream = TcpStream::connect(to)?;
        // Version 1.0 keeps the answer from coming in chunks.
        let line = format!("{} {}?{} HTTP/1.0", self.method, self.path, self.query);
        write_message(&stream, &line, &self.headers, Some(self.body.len()), &self.body)?;
        let (mut reader, mut line) = (BufReader::new(stream), String::new());
        reader.read_line(&mut line)?;
        let status = line.split(' ').nth(1).and_then(|code| code.parse().ok());
        Reply::read(status.ok_or(io::ErrorKind::InvalidData)?, &mut reader)
    }
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new(), is_cut: false, states_length: true }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::status(200) }
    }

    /// As a static server gives a file: with an ETag, and as 304 to whoever has that one.
    pub fn file(request: &Request, body: impl Into<Vec<u8>>) -> Self {
        let (body, mut hasher) = (body.into(), DefaultHasher::new());
        body.hash(&mut hasher);
        let etag = format!("\"{:x}\"", hasher.finish());
        let is_known = request.header("if-none-match") == Some(&etag);
        if is_known { Self::status(304) } else { Self::ok(body) }.with("etag", &etag)
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Closes the connection half way through the body.
    pub fn cut(self) -> Self {
        Self { is_cut: true, ..self }
    }

    /// The body then ends where the connection does.
    pub fn without_length(self) -> Self {
        Self { states_length: false, ..self }
    }

    pub(crate) fn read(status: u16, reader: &mut impl BufRead) -> io::Result<Self> {
        let mut reply = Self { headers: read_headers(reader)?, ..Self::status(status) };
        if let Some((_, stated)) = reply.headers.iter().find(|(name, _)| name == "status") {
            reply.status = stated[..3].parse().map_err(io::Error::other)?;
        }
        reader.read_to_end(&mut reply.body)?;
        Ok(reply)
    }

    pub(crate) fn write(&self, request: &Request, stream: &TcpStream) -> io::Result<()> {
        let sent = match &*request.method {
            "HEAD" => &[],
            _ if self.is_cut => &self.body[..self.body.len() / 2],
            _ => &self.body[..],
        };
        let length = self.states_length.then_some(self.body.len());
        write_message(stream, &format!("HTTP/1.1 {} -", self.status), &self.headers, length, sent)
    }
}
