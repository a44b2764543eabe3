//! One connection, and the timeouts that free it from a slow, idle or vanished client.

use std::convert::Infallible;
use std::pin::pin;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header::CONNECTION;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::activity::Phase;
use super::connections::Place;
use super::response;
use super::service::Service;
use super::socket::Socket;

const TICK: Duration = Duration::from_millis(250);
const MOST_HEADER_BYTES: usize = 64 << 10;

pub async fn serve(stream: TcpStream, service: &Service, place: &Place) {
    let activity = place.activity();
    let handle = service_fn(|request| {
        activity.begin_request();
        async move {
            let mut response = service.handle(request.map(Body::new)).await;
            if place.is_wanted() {
                response::set(&mut response, CONNECTION, "close");
            }
            activity.end_request();
            Ok::<_, Infallible>(response)
        }
    });
    let mut builder = http1::Builder::new();
    builder
        .half_close(true)
        .max_buf_size(MOST_HEADER_BYTES)
        .max_header_size(MOST_HEADER_BYTES);
    let mut connection =
        pin!(builder.serve_connection(TokioIo::new(Socket::new(stream, activity)), handle));

    let settings = &service.app.settings;
    loop {
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = sleep(TICK) => {}
        }
        if place.is_closing() {
            connection.as_mut().graceful_shutdown();
        }
        let (phase, lasted) = activity.phase_at(Instant::now());
        let allowed = match phase {
            Phase::Opened | Phase::Headers => settings.header_timeout,
            // Reading the body and waiting for a turn have timeouts that can answer.
            Phase::Receiving | Phase::Handling => Duration::MAX,
            Phase::Sending => settings.body_timeout,
            Phase::Idle => settings.idle_timeout,
        };
        if lasted > allowed {
            return;
        }
        if phase == Phase::Handling {
            activity.request_probe();
        }
    }
}
