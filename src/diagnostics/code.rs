//! The one table of error codes. It drives HTTP statuses, metrics, the OpenAPI document and the manual.

use schemars::JsonSchema;
use serde::Serialize;

/// Where a failure lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request or the command is malformed.
    Request,
    /// It was understood, and the job could not be done.
    Job,
    /// The server could not take it, or failed.
    Service,
}

macro_rules! codes {
    ($($variant:ident $name:literal $fault:ident $status:literal $meaning:literal)*) => {
        /// A stable name for one kind of failure.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
        #[schemars(rename = "ErrorCode")]
        pub enum Code {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code, in the order of the variants.
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The `code` of an error body.
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// The HTTP status that carries it.
            pub fn status(self) -> u16 {
                match self { $(Code::$variant => $status,)* }
            }

            /// One sentence for users.
            pub fn meaning(self) -> &'static str {
                match self { $(Code::$variant => $meaning,)* }
            }

            pub(crate) fn fault(self) -> Fault {
                match self { $(Code::$variant => Fault::$fault,)* }
            }
        }
    };
}

impl Code {
    /// Whether an HTTP reply can carry it.
    pub(crate) fn is_served(self) -> bool {
        !matches!(
            self,
            Self::TerraformFailed
                | Self::GitFailed
                | Self::OutsideRepository
                | Self::PlayWouldDiffer
                | Self::CannotServe
        )
    }
}

codes! {
    InvalidJson "invalid_json" Request 400 "The body is not a JSON object."
    InvalidBody "invalid_body" Request 400 "The body broke off, or claims to be gzip and is not."
    MissingField "missing_field" Request 400 "A required field is absent or null."
    InvalidField "invalid_field" Request 400 "A field has the wrong type, or a value outside its choices."
    UnknownField "unknown_field" Request 400 "The request has a field that this route does not know."
    Unauthorized "unauthorized" Service 401 "The bearer token is missing or wrong."
    VarsNotExposed "vars_not_exposed" Service 403 "`explain`, `resolve` or a `var:` label was asked of a mount that does not allow it."
    NotFound "not_found" Service 404 "No route has this path."
    UnknownInventory "unknown_inventory" Service 404 "No inventory is mounted under this name."
    MethodNotAllowed "method_not_allowed" Service 405 "The route exists, but not for this method."
    BodyTimeout "body_timeout" Service 408 "The body did not arrive within `--body-timeout`, or stalled while others needed its memory."
    BodyTooLarge "body_too_large" Service 413 "The body, after gzip decoding, is past `--max-body`."
    UnsupportedEncoding "unsupported_encoding" Service 415 "The body has a `Content-Encoding` other than gzip."
    InvalidModifier "invalid_modifier" Job 422 "`sort_modifier` is not an integer."
    ValueNotFound "value_not_found" Job 422 "The host or variable asked about is not there."
    EmptyDelimiter "empty_delimiter" Job 422 "`delimiter` is the empty string."
    ListAsString "list_as_string" Job 422 "A list arrived spelt as a string, such as `\"['a', 'b']\"`."
    UrlAsList "url_as_list" Job 422 "`src_list` is one URL that holds several servers."
    InvalidServers "invalid_servers" Job 422 "`balanced` was given no server, or one server twice."
    InvalidWeights "invalid_weights" Job 422 "`weights` names an unknown server, is all 0, or came with `rotate`."
    InvalidZones "invalid_zones" Job 422 "`zones` names something unknown, spells one zone in two ways, or came with `rotate`."
    GroupCycle "group_cycle" Job 422 "A group contains itself, directly or through others."
    ReservedGroup "reserved_group" Job 422 "A resource names a group `_meta`, which inventory JSON cannot hold."
    InvalidState "invalid_state" Job 422 "A document is not usable Terraform state."
    UnknownUntilApply "unknown_until_apply" Job 422 "A plan does not yet know a name, a key or a priority."
    InvalidSource "invalid_source" Job 422 "An inventory or vars file is broken or cannot be read."
    EncryptedFile "encrypted_file" Job 422 "A file or value is encrypted with Ansible Vault, and there is no password, a wrong one, or it is damaged."
    InvalidSetting "invalid_setting" Job 422 "A setting of Ansible is malformed, or asks for what hostorder does not do."
    InvalidPattern "invalid_pattern" Job 422 "A host pattern is malformed, or its subscript is out of range."
    NoHosts "no_hosts" Job 422 "`limit`, `ref_pattern` or `src_pattern` leaves no hosts."
    InvalidLabel "invalid_label" Job 422 "A label gives no host a value, or gives a host none, two, or one that cannot be known or used."
    InvalidRule "invalid_rule" Job 422 "A rule, a stage or `down` has a term that matches nothing, or a host is both first and last."
    NoSafeRollout "no_safe_rollout" Job 422 "A rule of `max_down` leaves no room for a host to go down."
    ChangeTooLarge "change_too_large" Job 422 "A diff is past `max_removed` or `max_affected`; the message has the figures."
    LimitExceeded "limit_exceeded" Job 422 "The job is past a limit; the message names it."
    StrictWarning "strict_warning" Job 422 "`strict` turned a warning into an error."
    TerraformFailed "terraform_failed" Job 422 "Inventory script only: Terraform failed, or the workspace does not exist."
    GitFailed "git_failed" Job 422 "Command line only: git cannot give a revision, a submodule or a filtered file for `diff`."
    OutsideRepository "outside_repository" Job 422 "Command line only: the change that `diff` was given newly leads outside the repository, or makes an inventory of a file that git ignores."
    PlayWouldDiffer "play_would_differ" Job 422 "Inventory script only: a play would not see the variables of the sources."
    CannotServe "cannot_serve" Service 500 "Command line only: the server cannot start, or `health` cannot reach it."
    Internal "internal" Service 500 "A fault in hostorder; please report it."
    Overloaded "overloaded" Service 503 "The server has no room for this request now; retry it."
    Draining "draining" Service 503 "From `/ready` only: the server is shutting down."
}
