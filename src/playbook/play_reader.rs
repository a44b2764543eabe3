//! Reads the plays of a playbook, and of those that it imports.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::definition::{Definition, Layer};
use super::earlier::Earlier;
use super::files::{items, parent_of, text_of};
use super::playbook_file::PlaybookFile;
use super::read_play::ReadPlay;
use super::role::Surroundings;
use super::role_search::RoleSearch;
use super::session::Session;
use super::stacking::Viewpoint;
use super::task::short_name;
use super::task_reader::TaskReader;
use super::var_set::VarSet;
use crate::diagnostics::{Code, Error, Result, WarningCode};
use crate::limits::check_depth;
use crate::project::{FileKind, Parsed};
use crate::value::{Entry, Value, entry};

pub fn read_plays(session: &Session) -> Result<Vec<ReadPlay>> {
    let mut reader = PlayReader {
        session,
        open: Vec::new(),
        plays: Vec::new(),
    };
    let Some(path) = reader.find(Path::new(""), &session.spec.path)? else {
        return Err(Error::new(
            Code::InvalidField,
            "playbook must be a path inside the project",
        )
        .in_field("playbook"));
    };
    if session.files.tree.is_earlier_version()
        && session.files.tree.kind(&path)? == FileKind::Missing
    {
        return Ok(Vec::new());
    }
    reader.read(&path, &*session.files.read(&path)??, &Rc::default())?;
    Ok(reader.plays)
}

struct PlayReader<'r, 'p> {
    session: &'r Session<'p>,
    /// The playbooks whose imports are being read.
    open: Vec<PathBuf>,
    plays: Vec<ReadPlay>,
}

impl PlayReader<'_, '_> {
    fn find(&self, directory: &Path, name: &str) -> Result<Option<PathBuf>> {
        let tree = &self.session.files.tree;
        let search = RoleSearch {
            tree,
            playbook_directory: directory,
            collections: &[],
            beside: None,
        };
        Ok(search
            .find_playbook(name)?
            .or_else(|| tree.locate(directory, name)))
    }

    /// `import_vars` are those of the import that leads here.
    fn read(&mut self, path: &Path, parsed: &Parsed, import_vars: &Rc<VarSet>) -> Result<()> {
        let (file, playbook) = self.session.files.open(path, parsed);
        let invalid = |cause: &str| Error::new(Code::InvalidSource, cause).in_file(&file.name);
        if self.open.iter().any(|open| open == path) {
            return Err(invalid("this playbook imports itself"));
        }
        check_depth(self.open.len(), "playbooks").map_err(|error| error.in_file(&file.name))?;
        let entries = match playbook {
            Value::List(entries) if !entries.is_empty() => entries,
            empty if empty.is_falsy() => return Err(invalid("this playbook has no play")),
            other => {
                return Err(invalid(&format!(
                    "a playbook must be a list of plays, not {}",
                    other.kind()
                )));
            }
        };
        self.open.push(path.to_owned());
        for play in entries.iter() {
            let Value::Map(keywords) = play else {
                return Err(invalid(&format!(
                    "a play must be a mapping, not {}",
                    play.kind()
                )));
            };
            let play = self.begin_play(path, &file, keywords)?;
            match keywords
                .iter()
                .find(|keyword| short_name(&keyword.key) == "import_playbook")
            {
                Some(import) => self.import(&play, import)?,
                None => self.finish_play(play, import_vars)?,
            }
        }
        self.open.pop();
        Ok(())
    }

    fn begin_play(
        &self,
        path: &Path,
        file: &PlaybookFile,
        keywords: &Arc<[Entry]>,
    ) -> Result<ReadPlay> {
        self.session
            .budget
            .keep(2 * size_of::<ReadPlay>() + 2 * file.name.len())?;
        let mut play = ReadPlay {
            file: file.clone(),
            directory: parent_of(path).to_owned(),
            keywords: keywords.clone(),
            ..ReadPlay::default()
        };
        if let Some(vars) = entry(keywords, "vars") {
            let Some(entries) = vars.value.as_map() else {
                let cause = format!("vars must be a mapping, not {}", vars.value.kind());
                return Err(Error::new(Code::InvalidSource, cause).at(play.place(vars)));
            };
            play.vars =
                self.session
                    .files
                    .set_of(entries, file, &play.definition(Layer::PlayVars))?;
        }
        Ok(play)
    }

    /// `statement` holds the import and its `vars`, which beat those of every play that it leads to.
    fn import(&mut self, statement: &ReadPlay, import: &Entry) -> Result<()> {
        const LOSS: &str = "its plays are missing from the answer";
        let session = self.session;
        let viewpoint = Viewpoint {
            session,
            play: statement,
            surroundings: &Surroundings::default(),
            earlier: &Earlier::default(),
        };
        let written = text_of(&import.value).unwrap_or_default();
        let warn = |fault: &str| {
            let msg = format_args!("'{}' {fault}; {LOSS}", statement.file.shown(&written));
            session
                .files
                .warn(WarningCode::FileNotRead, statement.place(import), msg)
        };
        let name = match viewpoint.evaluate_name(&import.value, &statement.file)? {
            Ok(name) => name,
            Err(reason) => return warn(&reason),
        };
        let Some(path) = self.find(&statement.directory, name.trim())? else {
            return warn("is not in the project");
        };
        // The error would name the path, which nothing but a secret or a variable of the environment knows.
        if (statement.file.is_secret() || name.contains('$'))
            && session.files.tree.kind(&path)? == FileKind::Missing
        {
            return warn("is not in the project");
        }
        let imported = match session.files.read(&path)? {
            Ok(imported) => imported,
            Err(error) => {
                session
                    .unread_playbooks
                    .borrow_mut()
                    .insert(session.files.tree.name(&path));
                return session.files.warn_of_unread(&error, LOSS);
            }
        };
        let first_play = self.plays.len();
        self.read(&path, &imported, &statement.vars)?;
        for play in &mut self.plays[first_play..] {
            play.vars = session
                .combiner
                .overlay(&[play.vars.clone(), statement.vars.clone()])?;
        }
        Ok(())
    }

    fn finish_play(&mut self, mut play: ReadPlay, import_vars: &Rc<VarSet>) -> Result<()> {
        let Session {
            combiner, budget, ..
        } = self.session;
        let has_work = ["roles", "tasks", "pre_tasks", "post_tasks"]
            .iter()
            .any(|part| play.keyword(part).is_some());
        if play
            .keyword("hosts")
            .map_or(!has_work, |hosts| hosts.value.is_falsy())
        {
            let error =
                Error::new(Code::InvalidSource, "this play has no hosts").in_file(&play.file.name);
            return Err(error
                .at_line(play.line().unwrap_or(1))
                .with_hint("is this a file of tasks, and no playbook?"));
        }
        // While its own imports are read, a play's vars still beat those of the import.
        let own_vars = play.vars.clone();
        play.vars = combiner.combine(&[import_vars.clone(), own_vars.clone()])?;
        TaskReader::read(self.session, &mut play)?;
        play.vars = own_vars;

        let mut prompts = VarSet::default();
        for prompt in play
            .keyword("vars_prompt")
            .into_iter()
            .flat_map(|listed| items(&listed.value))
        {
            if let Some(name) = entry(prompt.as_map().unwrap_or_default(), "name") {
                let definition =
                    Definition::at(Layer::VarsPrompt, &play.file.name, Some(name.line));
                prompts.define(
                    &text_of(&name.value).unwrap_or_default(),
                    definition,
                    budget,
                )?;
            }
        }
        play.prompts = Rc::new(prompts);
        budget.push(&mut self.plays, play)
    }
}
