//! Warnings: the answer stands, but the author cannot have meant it.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::place::Place;

macro_rules! warning_codes {
    ($($variant:ident $name:literal $meaning:literal)*) => {
        /// A stable name for one kind of warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
        pub enum WarningCode {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl WarningCode {
            /// Every code, in the order of the variants.
            pub const ALL: &[WarningCode] = &[$(WarningCode::$variant),*];

            pub(crate) const NAMES: &[&str] = &[$($name),*];

            /// The `code` of a warning.
            pub fn name(self) -> &'static str {
                match self { $(WarningCode::$variant => $name,)* }
            }

            /// One sentence for users.
            pub fn meaning(self) -> &'static str {
                match self { $(WarningCode::$variant => $meaning,)* }
            }
        }
    };
}

warning_codes! {
    PriorityTie "priority_tie" "Two resources give different values at the winning priority; the later one wins."
    PriorityOverruled "priority_overruled" "A later state beats a higher priority in an earlier one, as it does in Ansible."
    NoAnsibleResources "no_ansible_resources" "A state has resources, but none of the four Ansible types."
    UndeclaredTarget "undeclared_target" "A `*_var` resource names a host or group that nothing else mentions."
    UnknownValue "unknown_value" "In a plan, the winning value is not known until apply; the key is left out."
    LossyNumber "lossy_number" "A version, a code or a time is read as another number: `1.10`, `010`, `1:30`."
    NotFinite "not_finite" "Infinity or NaN, which JSON cannot hold, is given as a string."
    CommaList "comma_list" "An INI value such as `1,2` is read as a list."
    ValueCut "value_cut" "An unquoted `#` inside a word ends an INI host line."
    CommentInValue "comment_in_value" "What looks like a comment in `:vars` is part of the value."
    BackslashDropped "backslash_dropped" "An unquoted backslash on an INI host line disappears."
    PortIgnored "port_ignored" "A `:port` on a later mention of a host has no effect."
    PriorityIgnored "priority_ignored" "`ansible_group_priority` is not an integer, or stands where it has no effect."
    UnreadVars "unread_vars" "Ansible never reads this vars file or directory."
    EncryptedSkipped "encrypted_skipped" "Advice: `skip_encrypted` left out what could not be decrypted."
    DuplicateKey "duplicate_key" "A mapping repeats a key; the earlier value is lost."
    NameClash "name_clash" "A host and a group share a name, so variables or a pattern go to the wrong one."
    VariableAsHost "variable_as_host" "A host's name holds `=`, or a `:` that is no part of an address: a variable has slipped onto a line of its own."
    CommaInName "comma_in_name" "The name of a host or group holds a comma: a list was joined into one name, which no pattern can select."
    EmptyRange "empty_range" "A host range yields no hosts."
    ChildrenOrder "children_order" "INI children attach in another order than listed, which changes the host order."
    IgnoredKey "ignored_key" "Ansible skips a YAML group or key."
    FoldedHosts "folded_hosts" "YAML lines without colons fold into one name."
    ReadAsIni "read_as_ini" "A file with the name of YAML or JSON is read as INI."
    StrayFile "stray_file" "Ansible reads a backup, a README, a script or a template in a directory as inventory."
    EmptySource "empty_source" "A source file holds nothing, or a state has no resources."
    UngroupedNested "ungrouped_nested" "`ungrouped` is a child of a group, which drops its hosts from the inventory."
    NoMatch "no_match" "A term of a pattern matches no host or group."
    OrderUndefined "order_undefined" "Advice: these batches or this subscript rest on an order that Ansible leaves to chance."
    RoleNotFound "role_not_found" "A role is not installed, or its name is not known, so the answer lacks its variables."
    RoleRepeated "role_repeated" "A play reaches the role that was asked about more than once; the answer is for the first time."
    FileNotRead "file_not_read" "A file that a playbook needs is missing, broken or encrypted; the message says what the answer lacks."
    EncryptedChanged "encrypted_changed" "In a diff, something encrypted differs and there is no password for it, so it counts as a change."
    HostsUnknown "hosts_unknown" "Advice: in a diff, the hosts of a play are not known, so its changes count for all that it may run on."
    MinorityOfSeveral "minority_of_several" "A `minority` is taken of several groups together, and most of one is down at once."
    IdleZone "idle_zone" "A zone has servers and no hosts, so its name may be misspelt."
    NoZoneFallback "no_zone_fallback" "Advice: `count` cuts the lists of a zone before they reach another, so losing its servers leaves its hosts none."
    UnevenZones "uneven_zones" "Advice: one zone's servers carry three times as many hosts for their weight as another's, or more."
    UnusedVars "unused_vars" "Advice, given only when `strict` names it: a vars file matches no host or group."
    SettingIgnored "setting_ignored" "Advice: Ansible passes over a configuration file or a part of a setting, and so does hostorder."
    ByteOrderMark "byte_order_mark" "An ansible.cfg or a TOML file has a byte-order mark, so Ansible itself cannot read it."
    PluginNotRun "plugin_not_run" "Ansible would run a plugin in `vars_plugins`, so variables may be missing."
    StaleInventory "stale_inventory" "Only under `strict`: a mount's files are broken, emptied, locked or still being written, and an older version is served."
}

impl WarningCode {
    /// The code with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Whether ordinary, correct input draws it. [`Strict`](super::Strict) fails on advice only if it is named.
    pub fn is_advice(self) -> bool {
        matches!(
            self,
            Self::EncryptedSkipped
                | Self::HostsUnknown
                | Self::OrderUndefined
                | Self::NoZoneFallback
                | Self::UnevenZones
                | Self::UnusedVars
                | Self::SettingIgnored
        )
    }

    /// Whether it is so common that it is not even reported unless it is named.
    pub(crate) fn is_only_on_request(self) -> bool {
        self == Self::UnusedVars
    }

    /// Whether the message may name a variable.
    fn may_name_variable(self) -> bool {
        use WarningCode::*;
        !matches!(
            self,
            NameClash
                | CommaInName
                | EmptyRange
                | ChildrenOrder
                | FoldedHosts
                | ReadAsIni
                | StrayFile
                | UngroupedNested
                | PortIgnored
                | NoMatch
                | MinorityOfSeveral
                | EmptySource
                | NoAnsibleResources
                | SettingIgnored
                | ByteOrderMark
        )
    }
}

/// Something that the author cannot have meant. The answer beside it is still what Ansible or Terraform would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Warning {
    /// What kind it is
    pub code: WarningCode,
    /// What is wrong, and what to do
    pub msg: String,
    /// The file that it is about
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub source: Option<String>,
    /// The line in that file
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "u32")]
    pub line: Option<u32>,
}

impl Warning {
    pub(crate) fn place(&self) -> Place<'_> {
        Place {
            file: self.source.as_deref(),
            line: self.line,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place(), self.msg)
    }
}

/// The warnings of one job. A mistake repeated on every host is listed only so often, and then counted.
#[derive(Clone, Debug, Default)]
pub struct Warnings {
    listed: Vec<Warning>,
    counts: BTreeMap<WarningCode, usize>,
    /// Ansible's `duplicate_dict_key` is about YAML only, and not about JSON.
    first_repeat_in_yaml: Option<Box<Warning>>,
}

impl Warnings {
    const LISTED_PER_CODE: usize = 100;
    const LONGEST_MESSAGE: usize = 1000;

    pub(crate) fn add(&mut self, code: WarningCode, place: Place, msg: fmt::Arguments<'_>) {
        let count = self.counts.entry(code).or_default();
        *count += 1;
        if *count > Self::LISTED_PER_CODE {
            return;
        }
        let mut msg = msg.to_string();
        msg.truncate(msg.floor_char_boundary(Self::LONGEST_MESSAGE));
        msg.shrink_to_fit();
        let source = place
            .file
            .filter(|file| !file.is_empty())
            .map(str::to_owned);
        self.listed.push(Warning {
            code,
            msg,
            source,
            line: place.line,
        });
    }

    /// Takes over the warnings of `other`.
    pub fn absorb(&mut self, other: Warnings) {
        for warning in &other.listed {
            self.add(
                warning.code,
                warning.place(),
                format_args!("{}", warning.msg),
            );
        }
        for (code, unlisted) in other.unlisted() {
            self.add_unlisted(code, unlisted);
        }
        if self.first_repeat_in_yaml.is_none() {
            self.first_repeat_in_yaml = other.first_repeat_in_yaml;
        }
    }

    /// For the warnings of one document.
    pub(crate) fn mark_as_of_yaml(&mut self) {
        self.first_repeat_in_yaml = self.first(WarningCode::DuplicateKey).cloned().map(Box::new);
    }

    pub(crate) fn first_repeat_in_yaml(&self) -> Option<&Warning> {
        self.first_repeat_in_yaml.as_deref()
    }

    pub(crate) fn add_unlisted(&mut self, code: WarningCode, count: usize) {
        *self.counts.entry(code).or_default() += count;
    }

    pub(crate) fn listed(&self) -> &[Warning] {
        &self.listed
    }

    pub(crate) fn first(&self, code: WarningCode) -> Option<&Warning> {
        self.listed.iter().find(|warning| warning.code == code)
    }

    /// Forgets every warning that may name a variable.
    pub(crate) fn hide_variables(&mut self) {
        self.listed
            .retain(|warning| !warning.code.may_name_variable());
        self.counts.retain(|code, _| !code.may_name_variable());
        self.first_repeat_in_yaml = None;
    }

    /// The warnings as users see them.
    pub fn to_list(&self) -> Vec<Warning> {
        let mut list = self.listed.clone();
        for (code, unlisted) in self.unlisted() {
            let msg = format!("and {unlisted} more of this kind");
            list.push(Warning {
                code,
                msg,
                source: None,
                line: None,
            });
        }
        list
    }

    /// For each code that has too many to list, how many more there are.
    pub(crate) fn unlisted(&self) -> impl Iterator<Item = (WarningCode, usize)> {
        let flooded = self
            .counts
            .iter()
            .filter(|&(_, &count)| count > Self::LISTED_PER_CODE);
        flooded.map(|(&code, count)| (code, count - Self::LISTED_PER_CODE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_one_kind_hides_no_other_kind() {
        let (mut all, mut file) = (Warnings::default(), Warnings::default());
        for line in 1..=250 {
            file.add(
                WarningCode::ValueCut,
                Place::line("hosts", line),
                format_args!("cut"),
            );
        }
        file.add(
            WarningCode::NoMatch,
            Place::NOWHERE,
            format_args!("nothing"),
        );
        all.absorb(file);
        let list = all.to_list();
        assert_eq!(list.len(), 102);
        assert_eq!(list[100].code, WarningCode::NoMatch);
        assert_eq!(list[101].msg, "and 150 more of this kind");
    }
}
