//! `hostorder health`, for a container that has no curl.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use crate::diagnostics::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(2);

pub fn probe_health(listen: &str) -> Result<()> {
    ask(listen)
        .map_err(|error| Error::cannot_serve(format!("no healthy server at {listen}: {error}")))
}

fn ask(listen: &str) -> io::Result<()> {
    let mut address = listen
        .to_socket_addrs()?
        .next()
        .ok_or(io::ErrorKind::NotFound)?;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut reply = Vec::new();
    stream.take(4096).read_to_end(&mut reply)?;
    if reply.starts_with(b"HTTP/1.1 200") {
        Ok(())
    } else {
        Err(io::Error::other("it did not answer 200"))
    }
}
