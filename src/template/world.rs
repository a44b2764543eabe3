//! What templates can see, and what they come to.

use std::hash::Hash;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::diagnostics::Result;
use crate::value::{MaybeSecret, Value};

/// A reason names what the template names, and that template may itself be a secret.
pub const HIDDEN_REASON: &str = "reads a sensitive value, so the reason is not shown";

/// What templates can see.
pub trait World {
    /// One host's variables, in or out of a play.
    type Scope: Copy + Eq + Hash;

    /// What a name stands for. A variable hides a function of the same name, so `range` is asked for too.
    fn variable(&self, scope: Self::Scope, name: &str) -> Result<Binding>;

    /// The scope of `hostvars[name]`, if there is such a host.
    /// To Ansible, `localhost` always is one.
    fn host(&self, name: &str) -> Result<Option<Self::Scope>>;

    /// `groups[name]`: a list of names, which may be unordered, unknown or undefined.
    fn group(&self, name: &str) -> Result<Binding>;

    /// The keys of `groups`, in the same forms.
    fn group_names(&self) -> Result<Binding>;

    /// The keys of `hostvars`, in the same forms.
    fn host_names(&self) -> Result<Binding>;
}

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Binding {
    /// A value as it was written. Each [`Value::Text`] in it may be a template, which is evaluated in the same scope
    /// when it is needed.
    Value(MaybeSecret<Value>),
    /// Plain items whose order Ansible leaves to chance, such as the hosts of nested groups.
    Unordered(Arc<[Value]>),
    /// The magic variable `groups`.
    Groups,
    /// The magic variable `hostvars`.
    Hostvars,
    /// Nothing, for certain.
    Undefined,
    /// Something that only a running play knows. The reason reads like "needs the fact ansible_pkg_mgr".
    Unknown(String),
}

/// What a value comes to, and what it was made from.
#[derive(Clone, Debug)]
pub struct Resolution {
    /// The value, or why there is none.
    pub outcome: Outcome,
    /// What the value's own templates read directly: each once, in the order of first use. A secret that was read on
    /// the way, even in a condition, may have decided that too.
    pub reads: MaybeSecret<Vec<Read>>,
}

impl Resolution {
    /// That of a value which holds no template.
    pub fn of(value: MaybeSecret<Value>) -> Self {
        Self {
            reads: value.derive(|_| Vec::new()),
            outcome: Outcome::Known(value),
        }
    }

    /// One that has read nothing, and has no value.
    pub fn without_value(outcome: Outcome) -> Self {
        Self {
            outcome,
            reads: MaybeSecret::default(),
        }
    }

    /// Whether a secret has had a part in it, whether or not it is known.
    pub fn is_secret(&self) -> bool {
        self.reads.is_secret()
    }

    /// The same, as if it had read a secret if `is_secret`.
    pub fn secret_if(self, is_secret: bool) -> Self {
        let hidden = || HIDDEN_REASON.to_owned();
        Self {
            outcome: match self.outcome {
                Outcome::Known(value) => Outcome::Known(value.secret_if(is_secret)),
                Outcome::Fails(_) if is_secret => Outcome::Fails(hidden()),
                Outcome::Unknown(_) if is_secret => Outcome::Unknown(hidden()),
                outcome => outcome,
            },
            reads: self.reads.secret_if(is_secret),
        }
    }
}

/// Something that a template read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// A variable of its own scope.
    Variable(SmolStr),
    /// `hostvars[host][name]`.
    HostVariable {
        /// The host.
        host: SmolStr,
        /// Its variable.
        name: SmolStr,
    },
    /// `groups[name]`.
    Group(SmolStr),
}

/// A value, or a reason that completes the sentence "NAME ...". A reason never holds a value or a computed key.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Plain data, in which each string is a [`Value::Text`].
    Known(MaybeSecret<Value>),
    /// Ansible certainly fails too, on something undefined or on a cycle.
    Fails(String),
    /// Ansible may give a value, and it may fail.
    Unknown(String),
}

/// Whether Ansible hands this text to Jinja.
pub fn is_template(text: &str) -> bool {
    text.starts_with(SETTINGS_HEADER)
        || (text.contains('{') && OPENERS.iter().any(|opener| text.contains(opener)))
}

/// Starts a first line that changes Jinja's settings.
pub(super) const SETTINGS_HEADER: &str = "#jinja2:";

pub(super) const OPENERS: [&str; 3] = ["{{", "{%", "{#"];

/// Whether any [`Value::Text`] in it is a template.
pub fn holds_template(value: &Value) -> bool {
    value.any(&|part| matches!(part, Value::Text(text) if is_template(text)))
}
