//! Walks the roles and tasks of a play, in the order in which Ansible loads them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;

use super::definition::Layer;
use super::earlier::Earlier;
use super::effects::Effects;
use super::files::{Naming, READING_TASKS, items, text_of};
use super::moment::{Moment, Section};
use super::read_play::ReadPlay;
use super::role::{Role, Surroundings};
use super::role_reader::{Mention, RoleReader, collections_in, entry_point};
use super::role_search::collection_around;
use super::session::Session;
use super::stacking::Viewpoint;
use super::task::{Action, Task};
use super::task_context::TaskContext;
use super::var_set::VarSet;
use crate::diagnostics::{Code, Error, Result, WarningCode};
use crate::limits::allocated;
use crate::template::is_template;
use crate::value::{Entry, Value, entry};

/// Far above real use, and low enough for the stack.
const MOST_NESTED: usize = 64;

pub struct TaskReader<'r, 'p> {
    session: &'r Session<'p>,
    play: &'r mut ReadPlay,
    /// An include may lead back to itself, and what it sets is the same each time.
    included: HashSet<(Section, PathBuf)>,
    tasks_read: usize,
    /// Imports are read before any play runs.
    no_earlier_plays: Earlier,
}

impl<'r, 'p> TaskReader<'r, 'p> {
    pub fn read(session: &'r Session<'p>, play: &'r mut ReadPlay) -> Result<()> {
        let keywords = play.keywords.clone();
        let mut context = TaskContext {
            file: play.file.clone(),
            task_files: Vec::new(),
            section: Section::Roles,
            surroundings: Surroundings::default(),
            collections: collection_around(&play.directory)
                .into_iter()
                .chain(collections_in(&keywords))
                .collect(),
            included_at: None,
            delegates_facts: false,
            depth: 0,
        };
        let mut reader = Self {
            session,
            play,
            included: HashSet::default(),
            tasks_read: 0,
            no_earlier_plays: Earlier::default(),
        };
        if let Some(roles) = entry(&keywords, "roles") {
            reader.read_listed_roles(roles, &context)?;
        }
        // An Ansible quirk: of two imported roles, the one in `tasks` beats the one in `post_tasks`.
        for (name, section) in [
            ("handlers", Section::Handlers),
            ("pre_tasks", Section::PreTasks),
            ("post_tasks", Section::PostTasks),
            ("tasks", Section::Tasks),
        ] {
            context.section = section;
            if let Some(tasks) = entry(&keywords, name) {
                reader.read_tasks(&tasks.value, &context)?;
            }
        }
        Ok(())
    }

    /// They come before any role that they import.
    fn read_listed_roles(&mut self, listed: &Entry, context: &TaskContext) -> Result<()> {
        let is_public = self.session.files.tree.settings.is_role_public(false);
        let mut roles = Vec::new();
        for item in items(&listed.value) {
            if let Some(role) = self.read_role(&Mention::in_list(
                item,
                &context.file,
                listed.line,
                &context.collections,
            )?)? {
                self.read_tasks_of_role(&role, None, context)?;
                self.session.budget.push(&mut roles, (role, is_public))?;
            }
        }
        self.play.roles.splice(..0, roles);
        Ok(())
    }

    fn read_role(&mut self, mention: &Mention) -> Result<Option<Rc<Role>>> {
        let outside_any_role = Surroundings::default();
        let mut reader = RoleReader::new(self.viewpoint(&outside_any_role));
        let role = reader.read(mention)?;
        let unread = reader.unread;
        self.play.unread.extend(unread);
        Ok(role)
    }

    fn read_tasks_of_role(
        &mut self,
        role: &Rc<Role>,
        tasks_from: Option<&str>,
        outer: &TaskContext,
    ) -> Result<()> {
        let mut context = self.nested(outer, None)?;
        context.surroundings.roles.push(role.clone());
        self.keep_inner([
            &role.defaults,
            &role.vars,
            &role.keyword_vars,
            &role.parameters,
        ])?;
        context.task_files.clear();
        context.collections.clone_from(&role.collections);
        for dependency in &role.dependencies {
            self.read_tasks_of_role(dependency, None, &context)?;
        }
        if self
            .session
            .spec
            .role
            .as_ref()
            .is_some_and(|wanted| role.is_called(wanted))
        {
            let usage = Surroundings {
                moment: Some(self.now(&context)),
                ..context.surroundings.clone()
            };
            let Surroundings {
                roles,
                task_vars,
                include_params,
                ..
            } = &usage;
            let lengths = [roles.len(), task_vars.len(), include_params.len()];
            let budget = self.session.budget;
            budget.keep(
                lengths
                    .into_iter()
                    .map(|length| allocated(length * size_of::<Rc<Role>>()))
                    .sum(),
            )?;
            budget.push(&mut self.play.uses_of_role, usage)?;
        }
        for (directory, from) in [("tasks", tasks_from), ("handlers", None)] {
            if let Some(path) =
                entry_point(&self.session.files, &role.path.join(directory), from, false)?
            {
                self.read_file(&path, Naming::Certain, &context)?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path, naming: Naming, outer: &TaskContext) -> Result<()> {
        let files = &self.session.files;
        if outer.is_dynamic() && !self.included.insert((outer.section, path.to_owned())) {
            return Ok(());
        }
        let mut context = self.nested(outer, None)?;

        if context.task_files.iter().any(|open| open == path) && !context.is_dynamic() {
            return Err(Error::new(Code::InvalidSource, "this file imports itself")
                .in_file(&files.tree.name(path)));
        }
        context.task_files.push(path.to_owned());
        let error = match files.read(path)? {
            Ok(parsed) => {
                let tasks;
                (context.file, tasks) = files.open(path, &parsed);
                return self.read_tasks(tasks, &context);
            }
            Err(error) => error,
        };
        self.play.inner.unread.insert(files.tree.name(path));
        if context.is_dynamic() {
            return files.pass_over(path, naming, error);
        }
        files.warn_of_unread(
            &error,
            "any role that it imports or variable that it sets is missing from the answer",
        )
    }

    fn read_tasks(&mut self, tasks: &Value, outer: &TaskContext) -> Result<()> {
        for keywords in items(tasks).iter().filter_map(Value::as_map) {
            self.session
                .budget
                .work(8 + 4 * keywords.len(), READING_TASKS)?;
            if keywords.iter().any(|keyword| keyword.key == "block") {
                let context = self.nested(outer, Some(keywords))?;
                for part in ["block", "rescue", "always"]
                    .iter()
                    .filter_map(|part| entry(keywords, part))
                {
                    self.read_tasks(&part.value, &context)?;
                }
                continue;
            }
            self.tasks_read += 1;
            self.effects(outer).register(keywords)?;
            if let Some(task) = Task::read(keywords) {
                let context = self.nested(outer, Some(keywords))?;
                self.read_task(&task, &context)?;
            }
        }
        Ok(())
    }

    fn read_task(&mut self, task: &Task, context: &TaskContext) -> Result<()> {
        match task.action {
            Action::ImportTasks if !context.is_dynamic() => self.import_tasks(task, context),
            Action::ImportTasks => self.include_tasks(task, context),
            Action::IncludeTasks => self.include_tasks(task, &self.dynamic(task, context)?),
            Action::ImportRole => self.bring_role(task, context),
            Action::IncludeRole => self.bring_role(task, &self.dynamic(task, context)?),
            Action::IncludeVars => self.effects(context).include_vars(task),
            Action::SetFact => self.effects(context).set_fact(task),
            Action::GroupBy => self.effects(context).group_by(task),
            Action::AddHost => self.effects(context).add_host(task),
        }
    }

    fn import_tasks(&mut self, task: &Task, context: &TaskContext) -> Result<()> {
        let files = &self.session.files;
        let written = task.file().unwrap_or_default();
        let fault = match self
            .viewpoint(&context.surroundings)
            .evaluate_name(&Value::text(&written), &context.file)?
        {
            Ok(name) => match context
                .search_for_tasks(files, &self.play.directory)
                .find(&name)?
            {
                Some(path) => return self.read_file(&path, Naming::Certain, context),
                None => "is not in the project".to_owned(),
            },
            Err(reason) => reason,
        };
        let written = context.file.shown(&written);
        let msg = format_args!(
            "'{written}' {fault}; any role that it imports or variable that it sets is missing from the answer"
        );
        files.warn(WarningCode::FileNotRead, context.file.place(task.line), msg)
    }

    fn include_tasks(&mut self, task: &Task, context: &TaskContext) -> Result<()> {
        let search = context.search_for_tasks(&self.session.files, &self.play.directory);
        let mut paths = Vec::new();
        for written in task.spellings(&task.file().unwrap_or_default()) {
            let naming = Naming::of(&written);
            paths.extend(
                search
                    .candidates(&written)?
                    .into_iter()
                    .map(|path| (path, naming)),
            );
        }
        for (path, naming) in paths {
            self.read_file(&path, naming, context)?;
        }
        Ok(())
    }

    fn bring_role(&mut self, task: &Task, context: &TaskContext) -> Result<()> {
        let viewpoint = self.viewpoint(&context.surroundings);
        let filled_in = |names: &[&str]| match task.argument(names) {
            Some(written) => Ok(viewpoint
                .evaluate_name(written, &context.file)?
                .ok()
                .or_else(|| text_of(written))),
            None => Ok::<_, Error>(None),
        };
        let tasks_from = filled_in(&["tasks_from"])?;
        // Its `vars` are the role's own, and any other keyword is the task's.
        let keywords: Vec<_> = entry(task.keywords, "vars").into_iter().cloned().collect();
        let mention = Mention {
            name: Value::text(&filled_in(&["name", "role"])?.unwrap_or_default()),
            keywords: &keywords,
            file: &context.file,
            line: task.line,
            collections: &context.collections,
            defaults_from: filled_in(&["defaults_from"])?,
            vars_from: filled_in(&["vars_from"])?,
        };
        let is_public_by_default = self
            .session
            .files
            .tree
            .settings
            .is_role_public(task.action == Action::IncludeRole);
        let is_public = task
            .argument(&["public"])
            .map_or(is_public_by_default, Value::is_true_to_ansible);
        if context.is_dynamic() && mention.name.as_str().is_some_and(is_template) {
            return self.effects(context).include_role(task, None, is_public);
        }
        let unread_before = self.play.unread.len();
        let role = self.read_role(&mention)?;
        if let Some(role) = &role {
            let mut inside = context.clone();
            // An Ansible quirk: the parameters of the role around it apply once more, above those of its dependencies.
            inside.surroundings.include_params.extend(
                context
                    .surroundings
                    .roles
                    .last()
                    .map(|outer| outer.parameters.clone()),
            );
            self.read_tasks_of_role(role, tasks_from.as_deref(), &inside)?;
        }
        if context.is_dynamic() {
            self.play
                .inner
                .unread
                .extend(self.play.unread.drain(unread_before..));
            return self
                .effects(context)
                .include_role(task, role.as_deref(), is_public);
        }
        role.map_or(Ok(()), |role| {
            self.session
                .budget
                .push(&mut self.play.roles, (role, is_public))
        })
    }

    /// The context one level in. `keywords` are those of the block or the task that makes that level.
    fn nested(&mut self, outer: &TaskContext, keywords: Option<&[Entry]>) -> Result<TaskContext> {
        if outer.depth >= MOST_NESTED {
            let cause = format!(
                "blocks, imports and roles are nested more than {MOST_NESTED} deep, which is a fixed limit"
            );
            return Err(Error::new(Code::LimitExceeded, cause)
                .in_file(&outer.file.name)
                .with_hint("does a role import itself?"));
        }
        self.session.budget.work(
            50 + 8 * (outer.depth + outer.collections.len()),
            READING_TASKS,
        )?;
        let mut context = TaskContext {
            depth: outer.depth + 1,
            ..outer.clone()
        };
        let keywords = keywords.unwrap_or_default();
        let task_vars = self.vars_of(keywords, Layer::TaskVars, outer)?;
        self.keep_inner(&task_vars)?;
        context.surroundings.task_vars.extend(task_vars);
        context.collections.splice(..0, collections_in(keywords));
        context.delegates_facts |= entry(keywords, "delegate_facts")
            .is_some_and(|entry| entry.value != Value::Bool(false));
        Ok(context)
    }

    fn keep_inner<'s>(&mut self, sets: impl IntoIterator<Item = &'s Rc<VarSet>>) -> Result<()> {
        if self.session.files.is_for_diff() {
            for set in sets {
                self.session
                    .budget
                    .push(&mut self.play.inner.sets, set.clone())?;
            }
        }
        Ok(())
    }

    fn dynamic(&self, task: &Task, context: &TaskContext) -> Result<TaskContext> {
        let mut context = TaskContext {
            included_at: Some(self.now(context)),
            ..context.clone()
        };
        let parameters = self.vars_of(task.keywords, Layer::IncludeParams, &context)?;
        context.surroundings.include_params.extend(parameters);
        Ok(context)
    }

    fn vars_of(
        &self,
        keywords: &[Entry],
        layer: Layer,
        context: &TaskContext,
    ) -> Result<Option<Rc<VarSet>>> {
        let Some(vars) = entry(keywords, "vars") else {
            return Ok(None);
        };
        let entries = vars.value.as_map().unwrap_or_default();
        self.session
            .files
            .set_of(
                entries,
                &context.file,
                &context.definition(layer, vars.line),
            )
            .map(Some)
    }

    fn viewpoint<'v>(&'v self, surroundings: &'v Surroundings) -> Viewpoint<'v, 'p> {
        Viewpoint {
            session: self.session,
            play: self.play,
            surroundings,
            earlier: &self.no_earlier_plays,
        }
    }

    fn effects<'e>(&'e mut self, context: &'e TaskContext) -> Effects<'e, 'p> {
        Effects {
            moment: self.now(context),
            session: self.session,
            play: self.play,
            context,
        }
    }

    /// That of the task which was read last.
    fn now(&self, context: &TaskContext) -> Moment {
        Moment {
            section: context.section,
            sequence: self.tasks_read,
        }
    }
}
