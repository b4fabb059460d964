//! A small HTTP server on loopback, for careen's tests: a function answers, and every request is kept.

mod git;
mod message;

use std::io::{self, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub use git::git_http_backend;
pub use message::{Reply, Request};

/// Serves until the process ends.
pub struct Server {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port on loopback");
        let server = Self { address: listener.local_addr().expect("a bound port"), requests: Arc::default() };
        let (requests, answer) = (Arc::clone(&server.requests), Arc::new(answer));
        let serve = move |stream: TcpStream| -> io::Result<()> {
            let request = Request::read(&mut BufReader::new(&stream))?;
            requests.lock().unwrap().push(request.clone());
            answer(&request).write(&request, &stream)
        };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
