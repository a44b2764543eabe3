//! Warnings: the answer stands, but the author cannot have meant it.

use std::fmt;

use serde::{Serialize, Serializer};

use super::error::write_place;
use super::{Code, Error, Result};

macro_rules! warning_codes {
    ($($variant:ident $name:literal $meaning:literal)*) => {
        /// A stable name for one kind of warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum WarningCode {
            $(#[doc = $meaning] $variant,)*
        }

        impl WarningCode {
            /// Every code, in the order of the variants.
            pub const ALL: &[WarningCode] = &[$(WarningCode::$variant),*];

            /// The name of every code, in the same order.
            pub const NAMES: &[&str] = &[$($name),*];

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
    EncryptedSkipped "encrypted_skipped" "`skip_encrypted` left out a vault-encrypted file."
    DuplicateKey "duplicate_key" "A mapping repeats a key; the earlier value is lost."
    NameClash "name_clash" "A host and a group share a name, so variables or a pattern go to the wrong one."
    VariableAsHost "variable_as_host" "A host's name holds `=`, or a `:` that is no part of an address: a variable has slipped onto a line of its own."
    EmptyRange "empty_range" "A host range yields no hosts."
    ChildrenOrder "children_order" "INI children attach in another order than listed, which changes the host order."
    IgnoredKey "ignored_key" "Ansible skips a YAML group or key."
    FoldedHosts "folded_hosts" "YAML lines without colons fold into one name."
    ReadAsIni "read_as_ini" "A file with the name of YAML or JSON is read as INI."
    StrayFile "stray_file" "Ansible reads a backup, a README, a script or a template in a directory as inventory."
    EmptySource "empty_source" "A source file holds nothing, or a state has no resources."
    UngroupedNested "ungrouped_nested" "`ungrouped` is a child of a group, which drops its hosts from the inventory."
    NoMatch "no_match" "A term of a pattern matches no host or group."
    StaleInventory "stale_inventory" "Only under `strict`: a mount's files are broken or keep changing, and an older version is served."
}

impl WarningCode {
    /// The `code` of a warning.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether the message may name a variable.
    fn may_name_variable(self) -> bool {
        use WarningCode::*;
        !matches!(
            self,
            NameClash
                | EmptyRange
                | ChildrenOrder
                | FoldedHosts
                | ReadAsIni
                | StrayFile
                | UngroupedNested
                | PortIgnored
                | NoMatch
                | EmptySource
                | NoAnsibleResources
        )
    }
}

impl Serialize for WarningCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One warning. Like an error, it never repeats a value.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    pub code: WarningCode,
    pub msg: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_place(f, self.source.as_deref(), self.line)?;
        f.write_str(&self.msg)
    }
}

/// The warnings of one job. A mistake repeated on every host is listed only so often.
#[derive(Clone, Debug, Default)]
pub struct Warnings {
    listed: Vec<Warning>,
    counts: [usize; WarningCode::ALL.len()],
}

impl Warnings {
    const LISTED_PER_CODE: usize = 100;
    const LONGEST_MESSAGE: usize = 1000;

    /// Adds a warning. An empty `source` and line 0 stand for none.
    pub fn add(&mut self, code: WarningCode, source: &str, line: u32, msg: fmt::Arguments<'_>) {
        self.counts[code as usize] += 1;
        if self.counts[code as usize] <= Self::LISTED_PER_CODE {
            let mut msg = msg.to_string();
            msg.truncate(msg.floor_char_boundary(Self::LONGEST_MESSAGE));
            msg.shrink_to_fit();
            let source = Some(source.to_owned()).filter(|source| !source.is_empty());
            self.listed.push(Warning {
                code,
                msg,
                source,
                line: Some(line).filter(|&line| line > 0),
            });
        }
    }

    /// Makes an error of the first warning with this code, if there is one.
    pub fn refuse(&self, code: WarningCode) -> Result<()> {
        let Some(Warning {
            msg, source, line, ..
        }) = self.listed.iter().find(|warning| warning.code == code)
        else {
            return Ok(());
        };
        let error =
            Error::new(Code::InvalidSource, msg).in_source(source.as_deref().unwrap_or_default());
        Err(error.at_line(line.unwrap_or(0)))
    }

    /// Takes over the warnings of `other`.
    pub fn absorb(&mut self, other: Warnings) {
        let mut unlisted = other.counts;
        for warning in other.listed {
            unlisted[warning.code as usize] -= 1;
            let source = warning.source.as_deref().unwrap_or_default();
            self.add(
                warning.code,
                source,
                warning.line.unwrap_or(0),
                format_args!("{}", warning.msg),
            );
        }
        self.counts
            .iter_mut()
            .zip(unlisted)
            .for_each(|(count, more)| *count += more);
    }

    /// Forgets every warning that may name a variable.
    pub fn hide_variables(&mut self) {
        self.listed
            .retain(|warning| !warning.code.may_name_variable());
        for code in WarningCode::ALL
            .iter()
            .filter(|code| code.may_name_variable())
        {
            self.counts[*code as usize] = 0;
        }
    }

    /// The warnings as users see them.
    pub fn into_list(self) -> Vec<Warning> {
        let mut list = self.listed;
        for (&code, count) in WarningCode::ALL.iter().zip(self.counts) {
            if count > Self::LISTED_PER_CODE {
                let msg = format!("and {} more of this kind", count - Self::LISTED_PER_CODE);
                list.push(Warning {
                    code,
                    msg,
                    source: None,
                    line: None,
                });
            }
        }
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_one_kind_hides_no_other_kind() {
        let (mut all, mut file) = (Warnings::default(), Warnings::default());
        (1..=250)
            .for_each(|line| file.add(WarningCode::ValueCut, "hosts", line, format_args!("cut")));
        file.add(WarningCode::NoMatch, "", 0, format_args!("nothing"));
        all.absorb(file);
        let list = all.into_list();
        assert_eq!(list.len(), 102);
        assert_eq!(list[100].code, WarningCode::NoMatch);
        assert_eq!(list[101].msg, "and 150 more of this kind");
    }
}
