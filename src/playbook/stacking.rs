//! Ansible's precedence in a play: which sets of variables a task gets, and in what order.

use std::path::{Path, PathBuf};

use super::definition::Layer;
use super::earlier::Earlier;
use super::files::{items, parent_of, text_of};
use super::playbook_file::PlaybookFile;
use super::read_play::ReadPlay;
use super::role::Surroundings;
use super::session::Session;
use super::stack::Stack;
use super::var_set::TASK;
use super::world::{PlayWorld, Scope};
use crate::diagnostics::{Result, WarningCode};
use crate::ids::HostId;
use crate::inventory::{InventoryWorld, VarsView, inert};
use crate::project::FileKind;
use crate::template::{Binding, Evaluator, Outcome, Resolution, holds_template};
use crate::value::{Entry, MaybeSecret, Value};

/// A place in a play from which variables are seen.
#[derive(Clone, Copy)]
pub struct Viewpoint<'v, 'p> {
    pub session: &'v Session<'p>,
    pub play: &'v ReadPlay,
    pub surroundings: &'v Surroundings,
    pub earlier: &'v Earlier,
}

impl Viewpoint<'_, '_> {
    /// Fills in the templates of one of the play's own keywords, as Ansible does before the play has hosts.
    pub fn evaluate_keyword(self, keyword: &Entry) -> Result<Resolution> {
        Ok(self
            .evaluate(&keyword.value)?
            .secret_if(self.play.file.is_secret()))
    }

    /// The same for the name of a file or a role, which stands in `file`. The inner error says why there is none.
    pub fn evaluate_name(
        self,
        value: &Value,
        file: &PlaybookFile,
    ) -> Result<Result<String, String>> {
        Ok(as_name(self.evaluate(value)?, file))
    }

    fn evaluate(self, value: &Value) -> Result<Resolution> {
        if !holds_template(value) {
            return Ok(Resolution::of(MaybeSecret::Plain(value.clone())));
        }
        let Session {
            inventories,
            budget,
            ..
        } = self.session;
        let inventory = inventories.without_host(&self.play.directory)?;
        let inventory_world = InventoryWorld::new(&inventory, inventory.view(), budget)?;
        let resolution = self.evaluate_in(
            &self.stack(&inventory_world, None)?,
            &inventory_world,
            None,
            value,
        )?;
        inventories.note_wants_of(&inventory_world);
        Ok(resolution)
    }

    pub fn world<'w, 'a>(
        &'w self,
        stack: &'w Stack,
        inventory_world: &'w InventoryWorld<'a>,
        host: Option<HostId>,
    ) -> PlayWorld<'w, 'a> {
        PlayWorld {
            inventory_world,
            stack,
            host,
            earlier: self.earlier,
            setters: &self.play.setters,
            moment: self.surroundings.moment,
            combiner: self.session.combiner,
        }
    }

    fn evaluate_in(
        self,
        stack: &Stack,
        inventory_world: &InventoryWorld,
        host: Option<HostId>,
        value: &Value,
    ) -> Result<Resolution> {
        if !holds_template(value) {
            return Ok(Resolution::of(MaybeSecret::Plain(value.clone())));
        }
        Evaluator::new(
            &self.world(stack, inventory_world, host),
            self.session.budget,
        )
        .value(Scope::Play, value)
    }

    pub fn stack(self, inventory_world: &InventoryWorld, host: Option<HostId>) -> Result<Stack> {
        let (play, combiner) = (self.play, self.session.combiner);
        let Surroundings {
            roles: chain,
            task_vars,
            include_params,
            ..
        } = self.surroundings;
        let public_roles = || {
            play.roles
                .iter()
                .filter(|(_, is_public)| *is_public)
                .map(|(role, _)| role)
        };
        combiner
            .budget
            .work(8 * (play.roles.len() + play.unread.len()), TASK)?;
        let mut stack = Stack {
            is_of_play: true,
            extra_vars: self.session.extra_vars.clone(),
            magic: self.magic(inventory_world, host)?,
            unread: play.unread.clone(),
            ..Stack::default()
        };

        for role in public_roles() {
            stack.below.push(role.all_defaults(combiner)?);
        }
        if let Some(role) = chain.last() {
            stack.below.push(role.defaults_within(chain, combiner)?);
        }
        stack
            .above
            .push(combiner.overlay(&[play.vars.clone(), play.prompts.clone()])?);
        if let Some(keyword) = play.keyword("vars_files") {
            for choices in items(&keyword.value) {
                self.add_vars_file(&mut stack, keyword, items(choices), inventory_world, host)?;
            }
        }
        for role in public_roles() {
            stack.above.push(role.exports(combiner)?);
        }
        if let Some(role) = chain.last() {
            stack.above.push(role.vars_within(chain, combiner)?);
        }
        stack.above.push(combiner.overlay(task_vars)?);
        let parameters: Vec<_> = chain.iter().map(|role| role.parameters.clone()).collect();
        stack.above.push(combiner.combine(&parameters)?);
        stack.above.push(combiner.overlay(include_params)?);
        Ok(stack)
    }

    /// Of `choices`, the first that exists is read. Its name sees the variables so far, and so no role's `vars`.
    fn add_vars_file(
        self,
        stack: &mut Stack,
        keyword: &Entry,
        choices: &[Value],
        inventory_world: &InventoryWorld,
        host: Option<HostId>,
    ) -> Result<()> {
        let (files, file) = (&self.session.files, &self.play.file);
        // Without a host, a name that needs one is no fault.
        let warn = |written: &Value, fault: &str| match host {
            Some(_) => {
                let msg = format_args!(
                    "'{}' of vars_files {fault}",
                    file.shown(written.as_str().unwrap_or_default())
                );
                files.warn(WarningCode::FileNotRead, self.play.place(keyword), msg)
            }
            None => Ok(()),
        };
        for (position, written) in choices.iter().enumerate() {
            let resolution = self.evaluate_in(stack, inventory_world, host, written)?;
            if let Outcome::Fails(reason) = &resolution.outcome {
                return warn(
                    written,
                    &format!("{}, so Ansible skips it", file.shown_reason(reason)),
                );
            }
            let name = match as_name(resolution, file) {
                Ok(name) => name,
                Err(reason) => {
                    stack.unread.push(format!(
                        "a file of vars_files at {}:{}",
                        file.name, keyword.line
                    ));
                    stack
                        .unnamed_files
                        .extend(choices[position..].iter().filter_map(text_of));
                    let outcome = match files.is_for_diff() {
                        true => {
                            "the files that match it are compared as written, unless -e settles it"
                        }
                        false => "its variables are missing from the answer",
                    };
                    return warn(written, &format!("{reason}; {outcome}"));
                }
            };
            let Some(path) = self.find_vars_file(&name)? else {
                continue;
            };
            let like = self.play.definition(Layer::VarsFiles);
            let sets = files.read_variables_or_warn(&path, &like, &mut stack.unread)?;
            stack.above.extend(sets);
            return Ok(());
        }
        choices.last().map_or(Ok(()), |last| {
            warn(last, "is not in the project, so it sets nothing")
        })
    }

    fn find_vars_file(self, name: &str) -> Result<Option<PathBuf>> {
        let (tree, directory) = (&self.session.files.tree, &self.play.directory);
        if !name.starts_with("vars/")
            && let Some(path) = tree.find(&directory.join("vars"), name)?
        {
            return Ok(Some(path));
        }
        tree.find(directory, name)
    }

    fn magic(
        self,
        inventory_world: &InventoryWorld,
        host: Option<HostId>,
    ) -> Result<Vec<(&'static str, Binding)>> {
        let (tree, play) = (&self.session.files.tree, self.play);
        let known = |value| Binding::Value(MaybeSecret::Plain(value));
        let text = |text: &str| known(inert(text));
        let role_names = known(Value::List(
            play.roles
                .iter()
                .map(|(role, _)| inert(&role.name))
                .collect(),
        ));
        let mut magic = Vec::new();
        if play.unread.is_empty() {
            magic.extend([
                ("role_names", role_names.clone()),
                ("ansible_play_role_names", role_names),
            ]);
        }
        if self.session.spec.limit.is_none() {
            magic.push(("ansible_limit", Binding::Undefined));
        }
        magic.extend(
            tree.absolute(&play.directory)
                .map(|path| ("playbook_dir", text(&path))),
        );
        if let Some(role) = self.surroundings.roles.last() {
            magic.extend([
                ("role_name", text(role.short_name())),
                ("ansible_role_name", text(&role.name)),
            ]);
        }
        let VarsView {
            graph, variables, ..
        } = inventory_world.view();
        if let Some(file) = host
            .and_then(|host| variables.provenance(graph.host_origins[host]).file())
            .map(Path::new)
            && tree.kind(file)? == FileKind::File
        {
            magic.extend(
                tree.absolute(file)
                    .map(|path| ("inventory_file", text(&path))),
            );
            magic.extend(
                tree.absolute(parent_of(file))
                    .map(|path| ("inventory_dir", text(&path))),
            );
        }
        Ok(magic)
    }
}

/// The name of a file stands in every answer that it has a part in, so it must not be made from a secret.
/// One that is written out in a secret file is followed: only a file that exists is named, and anyone can list those.
fn as_name(resolution: Resolution, file: &PlaybookFile) -> Result<String, String> {
    match resolution.outcome {
        Outcome::Known(MaybeSecret::Secret(_)) => Err("is made from a sensitive value".to_owned()),
        Outcome::Known(MaybeSecret::Plain(value)) => {
            text_of(&value).ok_or_else(|| format!("is {}, and no name", value.kind()))
        }
        Outcome::Fails(reason) | Outcome::Unknown(reason) => {
            Err(file.shown_reason(&reason).to_owned())
        }
    }
}
