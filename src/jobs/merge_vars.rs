//! `/merge-vars`.

use smol_str::{SmolStr, format_smolstr};

use super::merging::{
    DECODE_JSON, EXPLAIN, HASH_BEHAVIOUR, Merging, Options, write_explanation, write_groups,
    write_values,
};
use super::strict::STRICT;
use super::wire::{Field, Form, Given, Kind, Listed, Reply, Request, each_item};
use crate::base::{Budget, Code, Error, Result, Value, Warning, Warnings};
use crate::formats::json::{Reader, Shape};
use crate::formats::terraform;
use crate::formats::text::Text;
use crate::inventory::{self, Draft, Resolver, Resource, Variable};
use crate::merge::{Candidate, Merger, Target};

const RESOURCES: Field = Field {
    name: "resources",
    kind: Kind::ListOf(&FORMS_BY_TYPE),
    help: "Resources of the four Ansible types. The higher priority wins, and on a tie the later one",
};
const STATES: Field = Field {
    name: "states",
    kind: Kind::Documents,
    help: "Terraform or OpenTofu states, `show -json` outputs or plans, applied in order and before `resources`",
};
pub const FORM: Form = Form {
    name: "merge_vars",
    required: &[],
    optional: &[
        &RESOURCES,
        &STATES,
        &EXPLAIN,
        &HASH_BEHAVIOUR,
        &DECODE_JSON,
        &STRICT,
    ],
};
pub const OPTIONS: Form = Form {
    optional: &[&EXPLAIN, &HASH_BEHAVIOUR, &DECODE_JSON, &STRICT],
    ..FORM
};

const TYPE: Field = Field {
    name: "type",
    kind: Kind::Choice(&inventory::ResourceType::NAMES),
    help: "The resource's type",
};
const NAME: Field = Field {
    name: "name",
    kind: Kind::Name,
    help: "A label; the resource's address is `type.name`",
};
const HOST: Field = Field {
    name: "inventory_hostname",
    kind: Kind::Name,
    help: "The host",
};
const GROUP: Field = Field {
    name: "inventory_group_name",
    kind: Kind::Name,
    help: "The group",
};
const GROUPS: Field = Field {
    name: "groups",
    kind: Kind::Names,
    help: "The host's groups",
};
const CHILDREN: Field = Field {
    name: "children",
    kind: Kind::Names,
    help: "The group's child groups",
};
const VARS: Field = Field {
    name: "vars",
    kind: Kind::MapOf(&Kind::Value),
    help: "Variables, with any JSON values",
};
const KEY: Field = Field {
    name: "key",
    kind: Kind::Name,
    help: "The variable's name",
};
const VALUE: Field = Field {
    name: "value",
    kind: Kind::Value,
    help: "Any JSON, null included",
};
const PRIORITY: Field = Field {
    name: "variable_priority",
    kind: Kind::Integer,
    help: "The higher one wins; by default 50 for a host or group, and 60 for a single variable",
};

/// In the order of [`inventory::ResourceType`].
const FORMS_BY_TYPE: [&Form; 4] = [
    &Form {
        name: "ansible_group",
        required: &[&TYPE, &GROUP],
        optional: &[&NAME, &CHILDREN, &VARS, &PRIORITY],
    },
    &Form {
        name: "ansible_group_var",
        required: &[&TYPE, &GROUP, &KEY, &VALUE],
        optional: &[&NAME, &PRIORITY],
    },
    &Form {
        name: "ansible_host",
        required: &[&TYPE, &HOST],
        optional: &[&NAME, &GROUPS, &VARS, &PRIORITY],
    },
    &Form {
        name: "ansible_host_var",
        required: &[&TYPE, &HOST, &KEY, &VALUE],
        optional: &[&NAME, &PRIORITY],
    },
];
/// A resource is read with this form, since its type may come last.
const ANY_TYPE: Form = Form {
    name: "resource",
    required: &[&TYPE],
    optional: &[
        &NAME, &HOST, &GROUP, &GROUPS, &CHILDREN, &VARS, &KEY, &VALUE, &PRIORITY,
    ],
};

pub fn run(json: &mut Reader, reply: &mut Reply) -> Result<()> {
    let mut job = MergeVars::new(json.budget)?;
    job.add_request(json)?;
    job.write(reply).map(drop)
}

/// The inputs so far. States go in as they are read, and a request's own resources after them all.
pub struct MergeVars<'a> {
    draft: Draft<'a>,
    resources: Vec<Resource<'static>>,
    states: usize,
    options: Options,
}

impl<'a> MergeVars<'a> {
    pub fn new(budget: &'a Budget) -> Result<Self> {
        Ok(Self {
            draft: Draft::new(budget)?,
            resources: Vec::new(),
            states: 0,
            options: Options::default(),
        })
    }

    /// Adds a file that holds a state or a request.
    pub fn add_file(&mut self, text: &Text, name: &str) -> Result<()> {
        let budget = self.draft.budget;
        if text.as_str().trim_start().starts_with('{')
            && !terraform::looks_like_state(text.as_str(), budget)
        {
            let request = text
                .whole(Code::InvalidJson)
                .and_then(|text| self.add_request(&mut Reader::new(text, budget)));
            return request.map_err(|error| error.in_source(name));
        }
        self.states += 1;
        terraform::read_text(text, name, &mut self.draft)
    }

    fn add_request(&mut self, json: &mut Reader) -> Result<()> {
        let mut request = Request::from_streamed_body(json, &FORM, |field, json| {
            each_item(field, json, |json, path| {
                if field.name == RESOURCES.name {
                    return read_resource(json, path)
                        .map(|resource| self.resources.push(resource.into_owned()));
                }
                self.states += 1;
                match json.shape()? {
                    Shape::Text => json.with_string(|text| {
                        terraform::read_text(&Text::decode(text.as_bytes()), path, &mut self.draft)
                    }),
                    _ => terraform::read(json, path, &mut self.draft),
                }
            })
        })?;
        request.expect_either([&RESOURCES, &STATES])?;
        request.streamed(&RESOURCES)?;
        request.streamed(&STATES)?;
        self.set_options(request)
    }

    pub fn set_options(&mut self, mut request: Request) -> Result<()> {
        self.options.update(&mut request)?;
        request.finish()
    }

    /// Writes the reply, and returns its warnings.
    pub fn write(mut self, reply: &mut Reply) -> Result<Vec<Warning>> {
        let budget = self.draft.budget;
        for resource in self.resources {
            self.draft.add_resource(resource, &SmolStr::default())?;
        }
        let inventory = self.draft.finish()?;
        let merging = self
            .options
            .apply(&inventory, Warnings::default(), budget)?;
        write_each_target(&merging, reply, |merger, reply| {
            write_values(merger.contests(), merging.behaviour, budget, reply)
        })?;
        write_groups(merging.graph, budget, reply)?;
        reply.key("warnings")?.json(&merging.warnings)?;

        let write_origin = |candidate: &Candidate, reply: &mut Reply| {
            let source = merging.variables.source(candidate.definition.origin);
            reply.key("source")?.string(&source.address)?;
            // Two states may well use the same address.
            if self.states > 1 && !source.file.is_empty() {
                reply.key("state")?.string(&source.file)?;
            }
            reply.key("priority")?.json(&source.priority)
        };
        if self.options.explain {
            let explain = |merger: &mut Merger, reply: &mut Reply| {
                write_explanation(merger.contests(), reply, write_origin)
            };
            reply
                .key("explain")?
                .object(|reply| write_each_target(&merging, reply, explain))?;
        }
        Ok(merging.warnings)
    }
}

/// Writes `hostvars` for every host, and `groupvars` for every group that has variables.
fn write_each_target(
    merging: &Merging,
    reply: &mut Reply,
    write: impl Fn(&mut Merger, &mut Reply) -> Result<()>,
) -> Result<()> {
    let Merging {
        graph, variables, ..
    } = merging;
    let mut resolver = Resolver::new(graph, variables, merging.budget)?;
    let mut write_target = |target, reply: &mut Reply| {
        let merger = resolver.own(target)?;
        reply
            .key(graph.name(target))?
            .object(|reply| write(merger, reply))
    };
    let mut hosts = (0..graph.host_names.len()).map(Target::Host);
    reply
        .key("hostvars")?
        .object(|reply| hosts.try_for_each(|host| write_target(host, reply)))?;
    let mut groups: Vec<_> = (0..graph.groups.len())
        .map(Target::Group)
        .filter(|&group| !variables.of(group).is_empty())
        .collect();
    groups.sort_by_key(|&group| variables.of(group).first().map(|first| first.origin));
    reply.key("groupvars")?.object(|reply| {
        groups
            .into_iter()
            .try_for_each(|group| write_target(group, reply))
    })
}

fn read_resource<'a>(json: &mut Reader<'a>, path: &str) -> Result<Resource<'a>> {
    json.budget.hold_items::<Resource>(1)?;
    let request = Request::from_object(json, &ANY_TYPE)?.expect(&ANY_TYPE)?;
    let given_type = request
        .peek(&TYPE)
        .map(Given::name)
        .transpose()
        .map_err(|found| TYPE.mismatch(found))?;
    let position = TYPE.position_of(&given_type.unwrap_or_default())?;
    let (kind, mut request) = (
        inventory::ResourceType::ALL[position],
        request.expect(FORMS_BY_TYPE[position])?,
    );
    request.take(&TYPE);

    let (target_field, links_field) = if kind.is_about_host() {
        (&HOST, &GROUPS)
    } else {
        (&GROUP, &CHILDREN)
    };
    let target = request.name(target_field)?.unwrap_or_default();
    let (mut links, mut variables) = (Vec::new(), Vec::new());
    if kind.is_single_variable() {
        let value = request.get(&VALUE, Given::value)?.unwrap_or(Value::Null);
        let key = request.name(&KEY)?.unwrap_or_default();
        check_name(&key, &KEY)?;
        variables.push(Variable::new(key.as_ref().into(), value));
    } else {
        let listed = request.get(links_field, Listed::read)?.unwrap_or_default();
        links = listed.into_items(links_field, json.budget)?;
        let vars = request.get(&VARS, Given::mapping)?.unwrap_or(Value::Null);
        if matches!(request.peek(&VALUE), Some(Given::Value(value)) if *value == Value::Null) {
            request.take(&VALUE);
        }
        variables.extend(
            vars.as_map()
                .into_iter()
                .flatten()
                .map(|entry| Variable::new(entry.key.clone(), entry.value.clone())),
        );
    }
    check_name(&target, target_field)?;
    links
        .iter()
        .try_for_each(|link| check_name(link, links_field))?;
    let priority = request.get(&PRIORITY, Given::integer)?;
    let address = request.name(&NAME)?.map_or_else(
        || path.into(),
        |name| format_smolstr!("{}.{name}", kind.name()),
    );
    request.finish()?;
    let links = links.into_iter().map(Into::into).collect();
    Ok(Resource {
        kind,
        address,
        target: target.into(),
        links,
        priority,
        variables,
    })
}

/// A stray space would quietly make another host, group or variable.
fn check_name(name: &str, field: &Field) -> Result<()> {
    if !name.is_empty() && name.trim() == name {
        return Ok(());
    }
    let cause = format!(
        "{} has a name that is empty or has spaces around it",
        field.name
    );
    Err(Error::new(Code::InvalidField, cause).in_field(field.name))
}
