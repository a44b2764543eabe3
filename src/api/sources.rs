//! The `sources` or the `project` of a request. Their paths are only names: nothing here touches a disk.

use std::borrow::Cow;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::endpoint::EXAMPLE_INVENTORY;
use super::wire::lenient::{
    Document, Lenient, Name, NameList, Object, Streamed, StreamedItem, lenient_field, read_entries,
};
use super::wire::{FieldFault, Fields, Raw, each_item, with_body};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::json::{MAX_DOCUMENT_DEPTH, Reader, Shape};
use crate::formats::text::DAMAGE;
use crate::limits::Budget;
use crate::project::{MemoryTree, Project, Root, Source, check_path_length};

// `with_project` has read these before the request is decoded, and they are here for the spec. A doc comment would
// become the description of every request that has them.
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct InputFields<'a> {
    /// Files and directories, read in order like repeated `-i` options; or else `project`
    #[serde(rename = "sources")]
    _sources: Option<Streamed<SentSource<'static>>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    _project: ProjectField<'a>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ProjectField<'a> {
    #[schemars(with = "Option<SentProject>")]
    project: Option<Object<'a>>,
}

/// A repository, read as Ansible would read it from its top. Only its own ansible.cfg counts
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "Project", deny_unknown_fields)]
pub struct SentProject<'a> {
    files: Files<'a>,
    /// Paths in it, or lists of hosts, as for `-i`; by default those of its ansible.cfg
    inventory: Option<NameList<'a>>,
    /// The path in it whose `group_vars` and `host_vars` a play would also get; by default its top
    playbook_dir: Option<Name<'a>>,
}

/// A file with `content`, or a directory with `files`
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "Source", deny_unknown_fields)]
pub struct SentSource<'a> {
    /// Labels messages, and for a file picks the parser as in Ansible
    name: Option<Name<'a>>,
    content: Option<Document<'a>>,
    files: Option<Files<'a>>,
}

impl StreamedItem for SentSource<'_> {}

struct Files<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Lenient<'a> for Files<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        read_entries(
            raw,
            "an object of paths and their text",
            Document::read_text,
            FieldFault::wrong_type,
        )
        .map(Self)
    }
}

impl<'a> Files<'a> {
    fn into_tree(self, spelling: Spelling, budget: &Budget) -> Result<MemoryTree<'a>> {
        let mut tree = MemoryTree::default();
        for (path, content) in self.0 {
            tree.insert(&path, spelling.bytes_of(content), budget)
                .map_err(|error| error.in_field("files"))?;
        }
        Ok(tree)
    }
}

lenient_field!(Files<'a>, deserialize_map, "Files", |generator| {
    "description": "A directory's files by relative path, such as `group_vars/all.yml`",
    "type": "object",
    "additionalProperties": generator.subschema_for::<Document>(),
});

pub fn example_sources() -> Value {
    json!([{"name": "hosts.ini", "content": EXAMPLE_INVENTORY}])
}

/// Reads a body that has [`InputFields`], and calls `answer` with its project and all its fields.
pub fn with_project<Request: JsonSchema, T>(
    body: &[u8],
    budget: &Budget,
    mut answer: impl FnMut(&mut Project, Fields) -> Result<T>,
) -> Result<T> {
    with_mending(body, budget, |body, spelling| {
        with_spelt_project::<Request, T>(body, spelling, budget, &mut answer)
    })
}

/// The same for a job that takes no `sources`. If there is no `project`, decoding the fields says so.
pub fn with_only_a_project(
    body: &[u8],
    budget: &Budget,
    mut answer: impl FnMut(&mut Project, Fields) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    with_mending(body, budget, |body, spelling| {
        with_input(body, spelling, budget, |_| Ok(()), &mut answer)
    })
}

/// As [`with_project`], for a body that [`with_mending`] has given, or an object inside one.
pub fn with_spelt_project<Request: JsonSchema, T>(
    body: &[u8],
    spelling: Spelling,
    budget: &Budget,
    answer: impl FnOnce(&mut Project, Fields) -> Result<T>,
) -> Result<T> {
    let check = |fields: &Fields| fields.require_one_of::<Request>(["sources", "project"]);
    with_input(body, spelling, budget, check, answer)
}

fn with_input<T>(
    body: &[u8],
    spelling: Spelling,
    budget: &Budget,
    check: impl Fn(&Fields) -> Result<()>,
    answer: impl FnOnce(&mut Project, Fields) -> Result<T>,
) -> Result<T> {
    let outcome = with_body(body, budget, |json| {
        let (sources, fields) = read_request(json, spelling)?;
        check(&fields)?;
        let sent: ProjectField = fields.peek("project").map_err(|error| {
            error.with_hint(
                r#"a project is sent with its files, as {"files": {PATH: TEXT}}; a mount is asked at /inventories/NAME"#,
            )
        })?;
        let Some(Object(project)) = sent.project else {
            return answer(&mut Project::of_sources(sources), fields);
        };
        let in_project = |error: Error| error.under_field("project");
        let (tree, paths) =
            read_project(&mut Reader::new(project, budget), spelling).map_err(in_project)?;
        answer(&mut paths.open(&tree, budget)?, fields)
    });
    outcome.map_err(|error| match (error.code(), error.field()) {
        (Code::MissingField, Some("sources")) => error.with_hint(
            r#"send each file or state as {"sources": [{"name": "hosts.ini", "content": "..."}]}"#,
        ),
        _ => error,
    })
}

/// Calls `attempt` with `body`, and if that is no valid JSON once more with what [`mend`] makes of it.
pub fn with_mending<T>(
    body: &[u8],
    budget: &Budget,
    mut attempt: impl FnMut(&[u8], Spelling) -> Result<T>,
) -> Result<T> {
    match attempt(body, Spelling::AsSent) {
        Err(error) if error.code() == Code::InvalidJson => {
            let _copy = budget.reserve(body.len())?;
            attempt(&mend(body).ok_or(error)?, Spelling::Mended)
        }
        outcome => outcome,
    }
}

#[derive(Clone, Copy)]
pub enum Spelling {
    AsSent,
    /// By [`mend`], so that [`DAMAGE`] stands for a byte that was not UTF-8.
    Mended,
}

impl Spelling {
    pub fn bytes_of(self, text: Cow<'_, str>) -> Cow<'_, [u8]> {
        const NOT_UTF8: &[u8] = &[0xc0];
        match (self, text) {
            (Self::Mended, text) => text
                .split(DAMAGE)
                .map(str::as_bytes)
                .collect::<Vec<_>>()
                .join(NOT_UTF8)
                .into(),
            (Self::AsSent, Cow::Borrowed(text)) => text.as_bytes().into(),
            (Self::AsSent, Cow::Owned(text)) => text.into_bytes().into(),
        }
    }
}

fn read_request<'a>(
    json: &mut Reader<'a>,
    spelling: Spelling,
) -> Result<(Vec<Source<'a>>, Fields<'a>)> {
    let mut sources = Vec::new();
    let fields = Fields::from_streamed_body(json, &["sources"], |field, json| {
        each_item(field, &[Shape::Object], json, |json, path| {
            let source = read_source(json, path, spelling)?;
            json.budget.push(&mut sources, source)
        })?;
        if sources.is_empty() {
            return Err(Error::new(Code::InvalidField, "sources is empty").in_field(field));
        }
        Ok(())
    })?;
    Ok((sources, fields))
}

fn read_source<'a>(json: &mut Reader<'a>, path: &str, spelling: Spelling) -> Result<Source<'a>> {
    let budget = json.budget;
    let fields = Fields::from_object(json, MAX_DOCUMENT_DEPTH)?;
    fields.require_one_of::<SentSource>(["content", "files"])?;
    fields.decode("source", |sent: SentSource<'a>| {
        let name = sent.name.as_ref().map_or(path, |name| &name.0);
        check_path_length(name).map_err(|error| error.in_field("name"))?;
        if let Some(Document(content)) = sent.content {
            return Ok(Source::file(name, spelling.bytes_of(content)));
        }
        let files = sent.files.unwrap_or(Files(Vec::new()));
        Ok(Source::directory(name, files.into_tree(spelling, budget)?))
    })
}

fn read_project<'a>(
    json: &mut Reader<'a>,
    spelling: Spelling,
) -> Result<(MemoryTree<'a>, ProjectPaths<'a>)> {
    let sent: SentProject = Fields::from_object(json, MAX_DOCUMENT_DEPTH)?.decode("project", Ok)?;
    let paths = ProjectPaths {
        inventory: sent.inventory,
        playbook_dir: sent.playbook_dir,
    };
    Ok((sent.files.into_tree(spelling, json.budget)?, paths))
}

struct ProjectPaths<'a> {
    inventory: Option<NameList<'a>>,
    playbook_dir: Option<Name<'a>>,
}

impl ProjectPaths<'_> {
    fn open<'t>(&self, tree: &'t MemoryTree, budget: &Budget) -> Result<Project<'t>> {
        let root = Root::confined(tree, Path::new(""), "");
        let find = |field: &str, path: &str| {
            check_path_length(path)?;
            budget.keep(2 * path.len())?;
            let outside = || {
                Error::new(
                    Code::InvalidField,
                    format!("{field} must be a path inside the project"),
                )
                .in_field(field)
            };
            root.source(path)
                .filter(|_| !path.is_empty())
                .ok_or_else(outside)
        };
        let mut sources = Vec::new();
        for path in self.inventory.iter().flat_map(NameList::texts) {
            budget.push(&mut sources, find("project.inventory", path)?)?;
        }
        let playbook_dir = self
            .playbook_dir
            .as_ref()
            .map(|Name(path)| find("project.playbook_dir", path));
        let mut project = Project::open(&root, sources, playbook_dir.transpose()?, budget)?;
        // No route takes a password, and so none is looked for among the files.
        project.forget_password_files();
        Ok(project)
    }
}

/// Ansible sends each byte of a looked-up file that is not UTF-8 as half a surrogate pair, which no string can hold.
/// This turns those into [`DAMAGE`], so that the file can be judged as it would be on a disk. `None` if there are none.
fn mend(body: &[u8]) -> Option<Vec<u8>> {
    let damage_digits = format!("{:04x}", u32::from(DAMAGE));
    let mut mended = None;
    let mut at = 0;
    while let Some(skipped) = body.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += skipped;
        match body[at + 1..] {
            // A whole pair.
            [
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                ..,
            ] => at += r"\ud800\udc00".len(),
            // A second half alone.
            [b'u', b'd' | b'D', b'c' | b'C', _, _, ..] => {
                let copy = mended.get_or_insert_with(|| body.to_vec());
                copy[at + 2..at + 6].copy_from_slice(damage_digits.as_bytes());
                at += r"\udc80".len();
            }
            _ => at += r"\n".len(),
        }
    }
    mended
}
