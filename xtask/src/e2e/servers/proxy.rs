//! A proxy that knows only CONNECT, and joins every tunnel to one server, whichever is asked for.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;

use crate::Result;

/// Serves until the process ends.
pub fn start(target: SocketAddr) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || tunnel(client, target));
        }
    });
    Ok(address)
}

fn tunnel(mut client: TcpStream, target: SocketAddr) -> io::Result<u64> {
    let mut from_client = BufReader::new(client.try_clone()?);
    for line in (&mut from_client).lines() {
        if line?.is_empty() {
            break;
        }
    }
    let mut to_server = TcpStream::connect(target)?;
    let mut from_server = to_server.try_clone()?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    thread::spawn(move || io::copy(&mut from_server, &mut client));
    io::copy(&mut from_client, &mut to_server)
}
