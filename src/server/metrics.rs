//! Prometheus metrics. Every label value comes from a fixed table or from the operator's flags.

use std::sync::OnceLock;

use prometheus_client::encoding::{EncodeMetric, MetricEncoder};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tracing_appender::non_blocking::ErrorCounter;

use crate::diagnostics::Code;

type Labels = Vec<(&'static str, String)>;

const BUCKETS: [f64; 12] = [
    0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0,
];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram, fn() -> Histogram>,
    in_flight: Gauge,
    pub token_file_stale: Gauge,
    pub password_files_stale: Gauge,
    /// In the order of [`Code::ALL`].
    errors: Vec<Counter>,
    hosts: Family<Labels, Gauge>,
    stale: Family<Labels, Gauge>,
    reloads: Family<Labels, Counter>,
}

/// A route's own series, looked up once and not on every request.
pub struct RouteSeries {
    pub template: &'static str,
    successes: OnceLock<Counter>,
    duration: OnceLock<Histogram>,
}

impl RouteSeries {
    pub fn new(template: &'static str) -> Self {
        Self {
            template,
            successes: OnceLock::new(),
            duration: OnceLock::new(),
        }
    }
}

impl Metrics {
    pub fn new() -> Self {
        let errors = Family::<Labels, Counter>::default();
        let series = |code: &Code| errors.get_or_create_owned(&vec![("code", code.name().into())]);
        let mut metrics = Self {
            registry: Registry::with_prefix("hostorder"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
            in_flight: Gauge::default(),
            token_file_stale: Gauge::default(),
            password_files_stale: Gauge::default(),
            // They start at 0, so that an alert sees the very first error as an increase.
            errors: Code::ALL
                .iter()
                .map(|code| {
                    if code.is_served() {
                        series(code)
                    } else {
                        Counter::default()
                    }
                })
                .collect(),
            hosts: Family::default(),
            stale: Family::default(),
            reloads: Family::default(),
        };
        let build = Family::<Labels, Gauge>::default();
        build
            .get_or_create(&vec![("version", env!("CARGO_PKG_VERSION").into())])
            .set(1);

        let registry = &mut metrics.registry;
        registry.register("build_info", "The running version", build);
        registry.register(
            "http_requests",
            "Requests answered, by route and status",
            metrics.requests.clone(),
        );
        registry.register(
            "http_request_duration_seconds",
            "Time from headers to reply",
            metrics.durations.clone(),
        );
        registry.register(
            "http_requests_in_flight",
            "Requests being answered now",
            metrics.in_flight.clone(),
        );
        registry.register("errors", "Failed requests, by error code", errors);
        registry.register(
            "inventory_hosts",
            "Hosts in the version of a mount that is served",
            metrics.hosts.clone(),
        );
        registry.register(
            "inventory_stale",
            "1 while a mount serves an older version than its files",
            metrics.stale.clone(),
        );
        registry.register(
            "inventory_reloads",
            "Readings of a mount, by result",
            metrics.reloads.clone(),
        );
        registry.register(
            "token_file_stale",
            "1 while the token file is broken and its last good tokens are accepted",
            metrics.token_file_stale.clone(),
        );
        registry.register(
            "password_files_stale",
            "Vault password files that are broken, and whose last good password is used",
            metrics.password_files_stale.clone(),
        );
        metrics
    }

    pub fn count_dropped_log_lines(&mut self, dropped: ErrorCounter) {
        self.registry.register(
            "log_lines_dropped",
            "Log lines lost because nobody read them",
            DroppedLines(dropped),
        );
    }

    /// Counts a request until the guard is dropped, which also happens if its client hangs up.
    pub fn in_flight(&self) -> InFlight<'_> {
        self.in_flight.inc();
        InFlight(&self.in_flight)
    }

    pub fn record(&self, route: &RouteSeries, status: u16, code: Option<Code>, seconds: f64) {
        let label = || ("route", route.template.to_owned());
        let requests = || {
            self.requests
                .get_or_create_owned(&vec![label(), ("status", status.to_string())])
        };
        if status == 200 {
            route.successes.get_or_init(requests).inc();
        } else {
            requests().inc();
        }
        route
            .duration
            .get_or_init(|| self.durations.get_or_create_owned(&vec![label()]))
            .observe(seconds);
        if let Some(code) = code {
            self.errors[code as usize].inc();
        }
    }

    pub fn mount(&self, name: &str) -> MountMetrics {
        let label = || ("inventory", name.to_owned());
        let reloads = |result: &str| {
            self.reloads
                .get_or_create_owned(&vec![label(), ("result", result.into())])
        };
        let [hosts, stale] =
            [&self.hosts, &self.stale].map(|family| family.get_or_create_owned(&vec![label()]));
        MountMetrics {
            hosts,
            stale,
            successes: reloads("ok"),
            failures: reloads("error"),
        }
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

/// The log keeps this count itself, so it is read as it is scraped.
#[derive(Debug)]
struct DroppedLines(ErrorCounter);

impl EncodeMetric for DroppedLines {
    fn encode(&self, encoder: MetricEncoder) -> std::fmt::Result {
        ConstCounter::new(self.0.dropped_lines() as u64).encode(encoder)
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Counter
    }
}

pub struct InFlight<'a>(&'a Gauge);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub struct MountMetrics {
    hosts: Gauge,
    stale: Gauge,
    successes: Counter,
    failures: Counter,
}

impl MountMetrics {
    pub fn loaded(&self, hosts: usize) {
        self.hosts.set(hosts as i64);
        self.successes.inc();
    }

    pub fn failed(&self) {
        self.failures.inc();
    }

    pub fn set_stale(&self, is_stale: bool) {
        self.stale.set(is_stale.into());
    }
}
