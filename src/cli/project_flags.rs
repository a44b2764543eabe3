//! The flags that say what to load, and the project in the current directory.

use std::env;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::input::{self, STDIN};
use crate::api::wire::lenient::Flag;
use crate::diagnostics::{Code, Error, Result};
use crate::disk::Disk;
use crate::doors::PasswordFlags;
use crate::limits::Budget;
use crate::project::{Environment, FileTree, Password, Project, Root, Source, normalize};

#[derive(Args)]
pub struct ProjectFlags {
    /// A file, a directory, a Terraform state or `HOST,HOST,`; `-` is standard input. Repeat it to read several in
    /// order. By default, Ansible's `inventory` setting
    #[arg(short = 'i', long = "inventory", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Read only what -i names: no ansible.cfg, no ANSIBLE_* variable and no playbook directory
    #[arg(long, env = "HOSTORDER_NO_PROJECT", value_parser = clap::builder::BoolishValueParser::new())]
    pub no_project: bool,
    /// The directory of the playbook, whose group_vars and host_vars count too; by default the current one
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "no_project")]
    playbook_dir: Option<PathBuf>,
    #[command(flatten)]
    passwords: PasswordFlags,
}

impl ProjectFlags {
    pub fn open(&self, budget: &Budget) -> Result<Project<'static>> {
        let root = current_root(&Disk::PLAIN);
        self.open_at(
            &root,
            self.sources(&root, budget)?,
            &self.passwords()?,
            budget,
        )
    }

    /// Those that -i names.
    pub fn sources<'a>(&self, root: &Root<'a>, budget: &Budget) -> Result<Vec<Source<'a>>> {
        self.paths
            .iter()
            .map(|path| source(path, root, budget))
            .collect()
    }

    /// A password may come from a pipe, so they are read once for any number of projects.
    pub fn passwords(&self) -> Result<Vec<Password>> {
        self.passwords.read()
    }

    pub fn open_at<'a>(
        &self,
        root: &Root<'a>,
        sources: Vec<Source<'a>>,
        passwords: &[Password],
        budget: &Budget,
    ) -> Result<Project<'a>> {
        let playbook_dir = self
            .playbook_dir
            .as_ref()
            .map(|path| source(path, root, budget))
            .transpose()?;
        let mut project = if self.no_project {
            Project::of_sources_at(root, sources)
        } else {
            Project::open(root, sources, playbook_dir, budget)?
        };
        for password in passwords {
            project.add_password(password.clone());
        }
        Ok(project)
    }
}

#[derive(Args)]
pub struct VarsFlags {
    #[command(flatten)]
    pub project: ProjectFlags,
    /// Also read the group_vars and host_vars in this directory, as if they lay beside the last source
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    vars_dir: Option<PathBuf>,
}

#[derive(Args)]
pub struct SkipFlag {
    /// Leave out a vars file that cannot be decrypted, with a warning, instead of failing
    #[arg(long)]
    skip_encrypted: bool,
}

impl SkipFlag {
    pub fn field(&self) -> Option<Flag> {
        self.skip_encrypted.then_some(Flag(true))
    }
}

impl VarsFlags {
    pub fn open(&self, budget: &Budget) -> Result<Project<'static>> {
        let mut project = self.project.open(budget)?;
        self.add_vars_dir(&mut project, &current_root(&Disk::PLAIN));
        Ok(project)
    }

    pub fn add_vars_dir<'a>(&self, project: &mut Project<'a>, root: &Root<'a>) {
        if let Some(directory) = &self.vars_dir {
            project.add_source(root.at(&normalize(directory)).vars_only());
        }
    }
}

pub fn source<'a>(path: &Path, root: &Root<'a>, budget: &Budget) -> Result<Source<'a>> {
    if path.as_os_str().is_empty() {
        return Err(Error::new(Code::InvalidSource, "a source's path is empty")
            .with_hint("is a variable unset?"));
    }
    if path == STDIN {
        return Ok(Source::piped(
            &input::label(path),
            input::read(path, budget)?,
        ));
    }
    let as_ansible_reads_it = path.to_str().and_then(|written| root.source(written));
    Ok(as_ansible_reads_it.unwrap_or_else(|| root.at(&normalize(path))))
}

pub fn current_root(tree: &dyn FileTree) -> Root<'_> {
    const WRITABLE_BY_ALL: u32 = 0o002;
    let text = |text: &std::ffi::OsStr| text.to_string_lossy().into_owned();
    let environment = Environment {
        variables: env::vars_os()
            .map(|(name, value)| (text(&name), text(&value)))
            .collect(),
        home: env::home_dir().map(|home| text(home.as_os_str())),
        directory: text(
            env::current_dir()
                .unwrap_or_else(|_| ".".into())
                .as_os_str(),
        ),
        is_directory_public: fs::metadata(".")
            .is_ok_and(|metadata| metadata.mode() & WRITABLE_BY_ALL != 0),
    };
    Root::current(tree, environment)
}
