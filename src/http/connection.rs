//! One connection, and the timeouts that free it from a slow, idle or vanished client.
//!
//! hyper's one header timeout also ends idle connections, which must outlast a load balancer's. So the socket notes
//! which phase it is in, and a coarse tick times the phases. A request then costs no timer and no clock reading.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::Body;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};

use super::capacity::SMALL;
use super::service::Service;

const TICK: Duration = Duration::from_millis(250);

pub async fn serve(stream: TcpStream, service: &Service, is_closing: &AtomicBool) {
    let progress = Progress::default();
    let handle = service_fn(|request| {
        let progress = &progress;
        progress.enter(Phase::Handling);
        async move {
            let response = service.handle(request.map(Body::new)).await;
            progress.enter(Phase::Idle);
            Ok::<_, Infallible>(response)
        }
    });
    let socket = TokioIo::new(Watched { stream, progress: &progress });
    let mut connection = pin!(http1::Builder::new().max_buf_size(SMALL).serve_connection(socket, handle));

    let settings = &service.app.settings;
    let (mut seen, mut since) = (progress.state(), Instant::now());
    loop {
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = sleep(TICK) => {}
        }
        if is_closing.load(Relaxed) {
            connection.as_mut().graceful_shutdown();
        }
        if progress.state() != seen {
            (seen, since) = (progress.state(), Instant::now());
        }
        let allowed = match progress.phase() {
            Phase::Headers => settings.header_timeout,
            // Reading the body and waiting for a turn have timeouts that can answer.
            Phase::Handling => Duration::MAX,
            Phase::Sending => settings.body_timeout,
            Phase::Idle => settings.idle_timeout,
        };
        if since.elapsed() > allowed {
            return;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Headers,
    Handling,
    /// The client is not taking the reply as fast as it is written.
    Sending,
    Idle,
}

/// The phase in the low bits, and above them a count that tells one visit to a phase from the next.
#[derive(Default)]
struct Progress(AtomicUsize);

impl Progress {
    const PHASES: [Phase; 4] = [Phase::Headers, Phase::Handling, Phase::Sending, Phase::Idle];

    fn state(&self) -> usize {
        self.0.load(Relaxed)
    }

    fn phase(&self) -> Phase {
        Self::PHASES[self.state() % Self::PHASES.len()]
    }

    fn enter(&self, phase: Phase) {
        let visit = self.state() / Self::PHASES.len() + 1;
        self.0.store(visit.wrapping_mul(Self::PHASES.len()) + phase as usize, Relaxed);
    }

    fn step(&self, from: Phase, to: Phase, when: bool) {
        if when && self.phase() == from {
            self.enter(to);
        }
    }
}

struct Watched<'a> {
    stream: TcpStream,
    progress: &'a Progress,
}

impl AsyncRead for Watched<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.stream).poll_read(context, buffer);
        self.progress.step(Phase::Idle, Phase::Headers, read.is_ready());
        read
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.progress.step(Phase::Idle, Phase::Sending, written.is_pending());
        written
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.progress.step(Phase::Sending, Phase::Idle, true);
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
