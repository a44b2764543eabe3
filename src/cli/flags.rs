//! Flags that several commands have. The comments on the fields are their help.

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches};
use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;

use crate::api::merging::MergeOptions;
use crate::api::wire::lenient::{Flag, Lenient, StrictField};
use crate::api::wire::{FieldFault, Raw};
use crate::diagnostics::Result;
use crate::limits::{Limits, size};
use crate::vars::HashBehaviour;

#[derive(Args)]
pub struct MergeFlags {
    /// `replace` takes the winning mapping whole and `merge` merges mappings; it overrides Ansible's setting
    #[arg(long, value_name = "BEHAVIOUR", value_parser = choice::<HashBehaviour>())]
    hash_behaviour: Option<HashBehaviour>,
    /// Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
    #[arg(long)]
    decode_json: bool,
    #[command(flatten)]
    strict: StrictFlag,
}

impl MergeFlags {
    /// A flag that is absent is not false: a request in a file may set its field.
    pub fn options(&self, explain: bool) -> Result<MergeOptions> {
        Ok(MergeOptions {
            explain: explain.then_some(Flag(true)),
            hash_behaviour: self.hash_behaviour,
            decode_json: self.decode_json.then_some(Flag(true)),
            strict: self.strict.field()?,
        })
    }
}

#[derive(Args)]
pub struct StrictFlag {
    /// Fail on any warning but advice, or on the listed codes, where `all,!CODE` makes an exception
    #[arg(long, value_name = "CODES", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    strict: Vec<String>,
}

impl StrictFlag {
    pub fn field(&self) -> Result<Option<StrictField>> {
        match &self.strict[..] {
            [nothing] if nothing.is_empty() => repeated("strict", &["true".to_owned()]),
            codes => repeated("strict", codes),
        }
    }
}

/// Reads an option as the request's `field`.
pub fn single<'a, T: Lenient<'a>>(field: &str, value: Option<&'a str>) -> Result<Option<T>> {
    value
        .map(|text| T::read_field(field, Raw::text(text)))
        .transpose()
}

/// Reads an option that may be repeated, and may have commas between its items, as the request's `field`.
pub fn repeated<T: Lenient<'static>>(field: &str, values: &[String]) -> Result<Option<T>> {
    if values.is_empty() {
        return Ok(None);
    }
    T::read_field(field, Raw::of_options(values.iter().map(String::as_str))).map(Some)
}

/// Parses an enum by the words that a request has for it.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    let read = |word: &str| T::deserialize(StrDeserializer::<FieldFault>::new(word));
    // serde tells the words only when it refuses one.
    let words = match read("") {
        Err(FieldFault::NotAChoice { choices, .. }) => choices,
        _ => &[],
    };
    PossibleValuesParser::new(words.iter().copied()).try_map(move |word| read(&word))
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Hosts in an inventory or a list, after range expansion
    #[arg(long, env = "HOSTORDER_MAX_HOSTS", value_name = "N")]
    #[arg(default_value_t = Limits::DEFAULT.hosts)]
    max_hosts: usize,
    /// Hosts times servers
    #[arg(long, env = "HOSTORDER_MAX_PAIRS", value_name = "N")]
    #[arg(default_value_t = Limits::DEFAULT.pairs)]
    max_pairs: usize,
    /// What the aliases of one YAML file may expand to
    #[arg(long, env = "HOSTORDER_MAX_ALIAS_BYTES", value_name = "SIZE")]
    #[arg(default_value_t = size(Limits::DEFAULT.alias_bytes))]
    max_alias_bytes: ByteSize,
    /// Work in one job, regex steps included; the default is about a second's worth
    #[arg(long, env = "HOSTORDER_MAX_STEPS", value_name = "N")]
    #[arg(default_value_t = Limits::DEFAULT.steps)]
    max_steps: usize,
    #[arg(long, env = "HOSTORDER_MAX_REPLY", value_name = "SIZE")]
    #[arg(help = format!("The largest reply; by default {} in the server, and any size otherwise", size(Limits::DEFAULT.reply_bytes)))]
    max_reply: Option<ByteSize>,
    /// Memory for one job; in the server, for all running jobs and unsent replies together
    #[arg(long, env = "HOSTORDER_MAX_JOB_MEMORY", value_name = "SIZE")]
    #[arg(default_value_t = size(Limits::DEFAULT.memory))]
    max_job_memory: ByteSize,
}

impl LimitFlags {
    /// For the drop-in uses, whose arguments are Ansible's.
    pub fn from_environment() -> Self {
        let matches =
            Self::augment_args(clap::Command::new("hostorder")).get_matches_from(["hostorder"]);
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    /// A command prints its reply as it is made, so by default that may be of any size.
    pub fn for_command(&self) -> Limits {
        self.limits(usize::MAX)
    }

    #[cfg(feature = "server")]
    pub fn for_server(&self) -> Limits {
        self.limits(Limits::DEFAULT.reply_bytes)
    }

    fn limits(&self, default_reply_bytes: usize) -> Limits {
        Limits {
            hosts: self.max_hosts,
            pairs: self.max_pairs,
            alias_bytes: self.max_alias_bytes.0 as usize,
            steps: self.max_steps,
            reply_bytes: self
                .max_reply
                .map_or(default_reply_bytes, |size| size.0 as usize),
            memory: self.max_job_memory.0 as usize,
        }
    }
}
