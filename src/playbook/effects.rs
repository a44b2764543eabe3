//! Records what a task may do to variables and groups when it runs.

use super::definition::Layer;
use super::files::{Naming, text_of};
use super::includes::{group_vars_files, names_in};
use super::inner::IncludedFile;
use super::moment::Moment;
use super::name_pattern::NamePattern;
use super::read_play::ReadPlay;
use super::regrouping::Regrouping;
use super::role::Role;
use super::session::Session;
use super::setters::{Affected, Lasts, Setter};
use super::task::{Action, Task};
use super::task_context::TaskContext;
use crate::diagnostics::Result;
use crate::formats::key_values::BARE_WORDS;
use crate::value::{Entry, Value, entry};

pub struct Effects<'e, 'p> {
    pub session: &'e Session<'p>,
    pub play: &'e mut ReadPlay,
    pub context: &'e TaskContext,
    pub moment: Moment,
}

impl Effects<'_, '_> {
    pub fn register(&mut self, keywords: &[Entry]) -> Result<()> {
        let Some(register) = entry(keywords, "register") else {
            return Ok(());
        };
        let names = match &register.value {
            Value::Map(projections) => projections
                .iter()
                .map(|entry| NamePattern::of_template(&entry.key))
                .collect(),
            name => Vec::from_iter(text_of(name).map(|name| NamePattern::of_template(&name))),
        };
        let setter = self.setter(Layer::Register, register.line);
        self.play.setters.add(setter, names, self.session.budget)
    }

    pub fn set_fact(&mut self, task: &Task) -> Result<()> {
        for fact in task
            .arguments
            .iter()
            .filter(|argument| argument.key != "cacheable")
        {
            let names = match fact.key.as_str() {
                BARE_WORDS => vec![NamePattern::ANY],
                name => task
                    .spellings(name)
                    .iter()
                    .map(|name| NamePattern::of_template(name))
                    .collect(),
            };
            self.add_fact(Layer::SetFact, fact.line, names)?;
        }
        Ok(())
    }

    pub fn include_vars(&mut self, task: &Task) -> Result<()> {
        let Session { files, budget, .. } = self.session;
        let under = task.text(&["name"]);
        let search = self.context.search_for_vars(files, &self.play.directory);
        let mut paths = Vec::new();
        let file_or_directory = task.file().or_else(|| task.text(&["dir"]));
        for written in task.spellings(&file_or_directory.unwrap_or_default()) {
            let candidates = search.candidates(&written)?;
            let naming = match task.file() {
                Some(_) => Naming::of(&written),
                None => Naming::Candidate,
            };
            if files.is_for_diff() {
                for path in &candidates {
                    budget.keep(path.as_os_str().len() + under.as_ref().map_or(0, String::len))?;
                    let file = IncludedFile {
                        path: path.clone(),
                        naming,
                        under: under.clone(),
                    };
                    budget.push(&mut self.play.inner.files, file)?;
                }
            }
            paths.extend(candidates);
        }
        let names = match &under {
            Some(name) => vec![NamePattern::of_template(name)],
            None if paths.is_empty() => vec![NamePattern::ANY],
            None => names_in(&paths, files)?,
        };
        self.add_fact(Layer::IncludeVars, task.line, names)
    }

    fn add_fact(&mut self, layer: Layer, line: u32, names: Vec<NamePattern>) -> Result<()> {
        let mut setter = self.setter(layer, line);
        if self.context.delegates_facts {
            setter.hosts = Affected::Any;
        }
        self.play.setters.add(setter, names, self.session.budget)
    }

    /// `role` is `None` if it could not be read.
    pub fn include_role(
        &mut self,
        task: &Task,
        role: Option<&Role>,
        is_public: bool,
    ) -> Result<()> {
        let Session {
            combiner, budget, ..
        } = self.session;
        let mut setter = Setter {
            lasts: Lasts::Role,
            ..self.setter(Layer::IncludeRole, task.line)
        };
        if is_public {
            setter.lasts = Lasts::Play;
        }
        // An import takes effect as soon as the include around it is read.
        if let (Action::ImportRole, Some(included_at)) = (task.action, self.context.included_at) {
            setter.moment = included_at;
        }
        let Some(role) = role else {
            return self.play.setters.add(setter, [NamePattern::ANY], budget);
        };
        let exact = |name: &str| NamePattern::Exact(name.into());
        let of_defaults = Setter {
            outranks: Layer::RoleDefaults,
            ..setter.clone()
        };
        self.play
            .setters
            .add(setter, role.exports(*combiner)?.names().map(exact), budget)?;
        self.play.setters.add(
            of_defaults,
            role.all_defaults(*combiner)?.names().map(exact),
            budget,
        )
    }

    pub fn group_by(&mut self, task: &Task) -> Result<()> {
        let mut groups = task.groups(&["key", "parents"]);
        if task.argument(&["key"]).is_none() {
            groups.push(NamePattern::ANY);
        }
        let Session { files, budget, .. } = self.session;
        let directories = files.tree.group_vars_directories(&self.play.directory)?;
        let names = names_in(&group_vars_files(&directories, &groups, files)?, files)?;
        self.play
            .setters
            .add(self.setter(Layer::GroupBy, task.line), names, budget)?;
        self.regroup(Layer::GroupBy, task, groups, None)
    }

    pub fn add_host(&mut self, task: &Task) -> Result<()> {
        const NAME: [&str; 3] = ["name", "hostname", "host"];
        const GROUPS: [&str; 3] = ["groups", "group", "groupname"];
        let written = task.text(&NAME).unwrap_or_default();
        // What follows a colon is a port.
        let host = written
            .split(':')
            .next()
            .filter(|name| !name.is_empty() && !name.contains('{'));
        let hosts = match host {
            Some(name) => Some(Affected::Named(name.into())),
            None => written
                .contains("inventory_hostname")
                .then_some(Affected::OfThePlay),
        };
        if let Some(hosts) = hosts {
            let keys = task.arguments.iter().map(|argument| argument.key.as_str());
            let names = keys
                .filter(|key| !NAME.contains(key) && !GROUPS.contains(key))
                .map(NamePattern::of_template);
            let setter = Setter {
                hosts,
                ..self.setter(Layer::AddHost, task.line)
            };
            self.play.setters.add(setter, names, self.session.budget)?;
        }
        let host = host.map_or(NamePattern::ANY, |name| NamePattern::Exact(name.into()));
        self.regroup(Layer::AddHost, task, task.groups(&GROUPS), Some(host))
    }

    fn setter(&self, layer: Layer, line: u32) -> Setter {
        Setter::new(self.context.definition(layer, line), self.moment)
    }

    fn regroup(
        &mut self,
        layer: Layer,
        task: &Task,
        groups: Vec<NamePattern>,
        host: Option<NamePattern>,
    ) -> Result<()> {
        let Session {
            inventories,
            budget,
            ..
        } = self.session;
        let regrouping = Regrouping::new(
            self.context.definition(layer, task.line),
            groups,
            host,
            &inventories.bare,
            budget,
        )?;
        budget.push(&mut self.play.regroupings, regrouping)
    }
}
