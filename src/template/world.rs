//! What templates can see, and what they come to.

use std::hash::Hash;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::diagnostics::Result;
use crate::value::Value;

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
    /// A value as it was written.
    Value {
        /// Each [`Value::Text`] in it may be a template, which is evaluated in the same scope when it is needed.
        value: Value,
        /// Whether what is computed from it must be hidden.
        is_sensitive: bool,
    },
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
    /// Whether anything sensitive was read on the way, conditions included.
    pub is_sensitive: bool,
    /// What the value's own templates read directly: each once, in the order of first use.
    pub reads: Vec<Read>,
}

impl Resolution {
    /// That of a value which holds no template.
    pub fn of(value: Value) -> Self {
        Self {
            outcome: Outcome::Known(value),
            is_sensitive: false,
            reads: Vec::new(),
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
    Known(Value),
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
