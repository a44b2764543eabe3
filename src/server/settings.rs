//! The flags of `hostorder serve`. The comments on the fields are their help.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::BoolishValueParser;

use super::logging::LogFormat;
use super::metrics::Metrics;
use super::tokens::Tokens;
use crate::diagnostics::{Error, Result, did_you_mean};
use crate::doors::PasswordFlags;

const TOKEN_VARIABLE: &str = "HOSTORDER_TOKEN";

#[derive(clap::Args, Clone, Debug)]
pub struct Address {
    /// The address and port of the server
    #[arg(
        long,
        env = "HOSTORDER_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:8080"
    )]
    pub listen: String,
}

#[derive(clap::Args, Clone, Debug)]
pub struct Settings {
    #[command(flatten)]
    pub address: Address,

    /// Mount a file, directory or state under a name; needs a token. Repeat a name to read several in order
    #[arg(short = 'i',
        long = "inventory", env = "HOSTORDER_INVENTORY", value_name = "NAME=PATH", value_delimiter = ',', value_parser = mount)]
    pub inventories: Vec<MountPoint>,

    /// Mount a repository, with its ansible.cfg and its group_vars; an --inventory of the same name is its -i
    #[arg(long = "project", env = "HOSTORDER_PROJECT", value_name = "NAME=DIR")]
    #[arg(value_delimiter = ',', value_parser = mount)]
    pub projects: Vec<MountPoint>,

    #[command(flatten)]
    pub passwords: PasswordFlags,

    /// Let callers read the variables of this mount, and not only its groups
    #[arg(
        long,
        env = "HOSTORDER_EXPOSE_VARS",
        value_name = "NAME",
        value_delimiter = ','
    )]
    pub expose_vars: Vec<String>,

    /// Let labels such as var:rack use these variables of a mount, and no others
    #[arg(
        long,
        env = "HOSTORDER_LABEL_VARS",
        value_name = "NAME=VAR,...",
        value_delimiter = ','
    )]
    label_vars: Vec<String>,

    /// Serve this mount even if a file of it has lost all its hosts, which is otherwise taken for a failed source
    #[arg(
        long,
        env = "HOSTORDER_ALLOW_EMPTY",
        value_name = "NAME",
        value_delimiter = ','
    )]
    pub allow_empty: Vec<String>,

    /// A file of bearer tokens, one a line, which is followed as it changes; HOSTORDER_TOKEN may hold one token instead
    #[arg(long, env = "HOSTORDER_TOKEN_FILE", value_name = "PATH")]
    token_file: Option<PathBuf>,

    /// Log every request, and not only failures
    #[arg(long, env = "HOSTORDER_LOG_REQUESTS", value_parser = BoolishValueParser::new())]
    pub log_requests: bool,

    /// The format of the log on standard error
    #[arg(
        long,
        env = "HOSTORDER_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "auto"
    )]
    pub log_format: LogFormat,

    /// After SIGTERM, how long to go on serving while /ready fails
    #[arg(long = "drain-seconds", env = "HOSTORDER_DRAIN_SECONDS", value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    pub drain: Duration,

    /// After that, how long running requests may take to finish
    #[arg(long = "shutdown-seconds", env = "HOSTORDER_SHUTDOWN_SECONDS", value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub shutdown: Duration,

    /// The largest request body, after gzip decoding
    #[arg(
        long,
        env = "HOSTORDER_MAX_BODY",
        value_name = "SIZE",
        default_value = "64MiB",
        help_heading = "Limits"
    )]
    max_body: ByteSize,

    /// Memory for all large bodies in progress; never less than --max-body
    #[arg(
        long,
        env = "HOSTORDER_MAX_BODY_MEMORY",
        value_name = "SIZE",
        default_value = "256MiB",
        help_heading = "Limits"
    )]
    max_body_memory: ByteSize,

    /// Open connections; at the limit, an idle one is closed to make room
    #[arg(long, env = "HOSTORDER_MAX_CONNECTIONS", value_name = "N", default_value = "4096", help_heading = "Limits", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_connections: u32,

    /// How long a request waits for memory or a core before it gets a 503
    #[arg(long, env = "HOSTORDER_QUEUE_TIMEOUT", value_name = "SECONDS", default_value = "5", value_parser = seconds, help_heading = "Limits")]
    pub queue_timeout: Duration,

    /// How long a client may take to send its headers
    #[arg(long, env = "HOSTORDER_HEADER_TIMEOUT", value_name = "SECONDS", default_value = "10", value_parser = seconds, help_heading = "Limits")]
    pub header_timeout: Duration,

    /// How long a client may take to send its body, or to receive a reply
    #[arg(long, env = "HOSTORDER_BODY_TIMEOUT", value_name = "SECONDS", default_value = "60", value_parser = seconds, help_heading = "Limits")]
    pub body_timeout: Duration,

    /// How long an unused connection stays open; keep it above the load balancer's
    #[arg(long, env = "HOSTORDER_IDLE_TIMEOUT", value_name = "SECONDS", default_value = "75", value_parser = seconds, help_heading = "Limits")]
    pub idle_timeout: Duration,
}

#[derive(Clone, Debug)]
pub struct MountPoint {
    pub name: String,
    pub path: PathBuf,
}

impl Settings {
    pub(super) fn max_body(&self) -> usize {
        self.max_body.0 as usize
    }

    pub(super) fn max_body_memory(&self) -> usize {
        self.max_body_memory.max(self.max_body).0 as usize
    }

    /// The token has no flag of its own, since every user of a machine can read a command line.
    pub(super) fn tokens(&self, metrics: &Metrics) -> Result<Option<Tokens>> {
        match (&self.token_file, std::env::var_os(TOKEN_VARIABLE)) {
            (None, None) => Ok(None),
            (Some(_), Some(_)) => Err(Error::cannot_serve(format!(
                "both --token-file and {TOKEN_VARIABLE} are set; keep one"
            ))),
            (None, Some(token)) => Tokens::fixed(token.as_encoded_bytes()).map(Some),
            (Some(path), None) => Tokens::follow(path, metrics.token_file_stale.clone()).map(Some),
        }
    }

    /// Each once, in the order of the flags.
    pub(super) fn mount_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for MountPoint { name, .. } in self.inventories.iter().chain(&self.projects) {
            if !names.contains(&name.as_str()) {
                names.push(name);
            }
        }
        names
    }

    /// Each variable of `--label-vars`, with the mount that was last named before it.
    fn label_vars(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut mount = "";
        self.label_vars.iter().map(move |item| {
            let variable;
            (mount, variable) = item.split_once('=').unwrap_or((mount, item));
            (mount.trim(), variable.trim())
        })
    }

    pub(super) fn label_vars_of(&self, name: &str) -> Vec<String> {
        self.label_vars()
            .filter(|&(mount, _)| mount == name)
            .map(|(_, variable)| variable.to_owned())
            .collect()
    }

    pub(super) fn check_mounts(&self, has_token: bool) -> Result<()> {
        let names = self.mount_names();
        if !names.is_empty() && !has_token {
            let flag = if self.inventories.is_empty() {
                "--project"
            } else {
                "--inventory"
            };
            return Err(Error::cannot_serve(format!(
                "inventories hold secrets, so {flag} needs a token"
            ))
            .with_hint(format!("pass --token-file, or set {TOKEN_VARIABLE}")));
        }
        if self
            .label_vars()
            .any(|(mount, variable)| mount.is_empty() || variable.is_empty())
        {
            return Err(Error::cannot_serve(
                "--label-vars takes NAME=VAR,..., such as prod=rack,zone",
            ));
        }
        let exposed = self
            .expose_vars
            .iter()
            .map(|name| ("--expose-vars", name.as_str()));
        let may_be_empty = self
            .allow_empty
            .iter()
            .map(|name| ("--allow-empty", name.as_str()));
        let labelled = self.label_vars().map(|(mount, _)| ("--label-vars", mount));
        let mut named = exposed.chain(labelled).chain(may_be_empty);
        let Some((flag, unknown)) = named.find(|(_, name)| !names.contains(name)) else {
            return Ok(());
        };
        Err(
            Error::cannot_serve(format!("{flag} names '{unknown}', which is not mounted"))
                .or_hint(did_you_mean(unknown, names)),
        )
    }
}

fn mount(text: &str) -> Result<MountPoint, &'static str> {
    let (name, path) = text
        .trim()
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write it as NAME=PATH, such as prod=hosts.ini")?;
    let is_plain = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if !is_plain || name.trim_matches('.').is_empty() {
        return Err(
            "the name is part of a URL, so it takes only letters, digits, '-', '_' and '.'",
        );
    }
    Ok(MountPoint {
        name: name.into(),
        path: path.into(),
    })
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .trim()
        .trim_end_matches('s')
        .parse()
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds, from 0 to 1000000")
}
