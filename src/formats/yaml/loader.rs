//! Builds a document from the library's events. Anchors, `<<` and tags are here.

use std::borrow::Cow;

use foldhash::HashSet;
use granit_parser::{
    Event, Options, Parser, ScalarStyle, ScanError, StrInput, StructureStyle, Tag,
};

use super::scalar::{self, Type};
use super::tabs::Tabs;
use super::{spacing, syntax};
use crate::diagnostics::{Error, Result, Warnings};
use crate::formats::faults::invalid_yaml;
use crate::formats::json::MAX_DOCUMENT_DEPTH;
use crate::formats::lint::{FileWarnings, KeyPath, Level};
use crate::formats::text::Text;
use crate::limits::{Budget, Reservation, too_deep};
use crate::value::{Entry, Value, ValueBuilder};

/// Reads the one document of `text`.
pub fn read<'b>(
    text: &Text,
    top: Level,
    values: &mut ValueBuilder<'b>,
    warnings: &mut FileWarnings,
    budget: &'b Budget,
) -> Result<Value> {
    let source = text.as_str();
    let fault = match Loader::new(source, text, values, warnings, budget)?.document(top) {
        Err(Stop::Syntax(fault)) if spacing::may_lack_space(source, &fault) => fault,
        loaded => return loaded.map_err(|stop| stop.into_error(source)),
    };
    budget.work(source.len(), TASK)?;
    let _copies = budget.reserve(2 * source.len())?;
    let Some(mended) = spacing::with_missing_spaces(source, parser_options()) else {
        return Err(syntax::explain(source, &fault));
    };
    values.abandon();
    warnings.found = Warnings::default();
    Loader::new(&mended, text, values, warnings, budget)?
        .document(top)
        .map_err(|stop| stop.into_error(&mended))
}

const TASK: &str = "reading YAML";

/// The text is paid for by its length, but a list can hold an item in every two bytes.
const STEPS_PER_ITEM: usize = 32;

fn parser_options() -> Options {
    granit_parser::options! {
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        emit_anchor_events: true,
        flow_nesting_limit: MAX_DOCUMENT_DEPTH + 1,
        block_nesting_limit: MAX_DOCUMENT_DEPTH + 1,
    }
}

enum Stop {
    Syntax(Box<ScanError>),
    Failed(Error),
}

impl Stop {
    fn into_error(self, source: &str) -> Error {
        match self {
            Self::Syntax(fault) => syntax::explain(source, &fault),
            Self::Failed(error) => error,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Loaded<T> = Result<T, Stop>;

/// A value, with the size and depth that it would have if its aliases were copies.
#[derive(Clone)]
struct Measured {
    value: Value,
    bytes: usize,
    depth: usize,
}

/// What a node counts for besides its text.
const BYTES_PER_NODE: usize = 8;

impl Measured {
    const EMPTY_COLLECTION: Self = Self {
        value: Value::Null,
        bytes: BYTES_PER_NODE,
        depth: 1,
    };

    #[inline]
    fn count_in(&mut self, child: &Self) {
        self.bytes = self.bytes.saturating_add(child.bytes);
        self.depth = self.depth.max(child.depth + 1);
    }
}

/// What a node inherits from those above it.
#[derive(Clone, Copy)]
struct Context<'k> {
    path: KeyPath<'k>,
    is_in_brackets: bool,
    depth: usize,
    is_unsafe: bool,
}

struct Loader<'a, 'b, 'w> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a Text<'a>,
    tabs: Option<Tabs<'a>>,
    values: &'a mut ValueBuilder<'b>,
    warnings: &'a mut FileWarnings<'w>,
    budget: &'b Budget,
    /// That of the latest event.
    line: u32,
    anchor_names: HashSet<Cow<'a, str>>,
    /// By the parser's id; `None` while the node is still open.
    anchors: Vec<Option<Measured>>,
    anchor_memory: Reservation<'b>,
    alias_bytes: usize,
}

impl<'a, 'b, 'w> Loader<'a, 'b, 'w> {
    fn new(
        source: &'a str,
        text: &'a Text,
        values: &'a mut ValueBuilder<'b>,
        warnings: &'a mut FileWarnings<'w>,
        budget: &'b Budget,
    ) -> Result<Self> {
        budget.work(source.len() / 2, TASK)?;
        Ok(Self {
            parser: Parser::new_from_str_with_options(source, parser_options()),
            text,
            tabs: Tabs::of(source),
            values,
            warnings,
            budget,
            line: 1,
            anchor_names: HashSet::default(),
            anchors: Vec::new(),
            anchor_memory: budget.empty_reservation(),
            alias_bytes: 0,
        })
    }

    fn document(mut self, top: Level) -> Loaded<Value> {
        let context = Context {
            path: KeyPath::top(top),
            is_in_brackets: false,
            depth: 0,
            is_unsafe: false,
        };
        let mut document = None;
        loop {
            match self.event()? {
                Event::StreamEnd { .. } => return Ok(document.unwrap_or(Value::Null)),
                Event::DocumentStart { .. } if document.is_some() => {
                    return Err(self
                        .invalid("a second document starts here; Ansible reads only one per file")
                        .into());
                }
                // No inventory is a list, so its items are not worth reading. One stands for them all.
                Event::SequenceStart { .. } if top == Level::Groups => {
                    return Ok(Value::List([Value::Null].into()));
                }
                event if event.is_node() => {
                    document = Some(self.node(event, context)?.value);
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn event(&mut self) -> Loaded<Event<'a>> {
        loop {
            let (event, span) = match self.parser.next() {
                Some(next) => next.map_err(|fault| Stop::Syntax(fault.into()))?,
                None => return Err(self.invalid("the text ends too early").into()),
            };
            self.line = span.start.line() as u32;
            if let Some(tabs) = &mut self.tabs {
                tabs.check(&event, span)?;
            }
            let Event::Anchor { name, .. } = event else {
                return Ok(event);
            };
            // YAML 1.2 allows more, and would take a password that starts with '&' for an anchor and no value.
            if !name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            {
                let error =
                    self.invalid("an anchor's name takes only letters, digits, '-' and '_'");
                return Err(error.with_hint("quote a value that starts with '&'").into());
            }
            // It is in two tables here, and in one of the parser.
            const BYTES_PER_ANCHOR: usize = 256;
            self.anchor_memory.add(BYTES_PER_ANCHOR)?;
            if !self.anchor_names.insert(name) {
                return Err(self.invalid("this anchor's name is already in use").into());
            }
        }
    }

    fn node(&mut self, event: Event<'a>, context: Context) -> Loaded<Measured> {
        let inside = |tag: Type, style: StructureStyle| Context {
            is_in_brackets: context.is_in_brackets || matches!(style, StructureStyle::Flow),
            depth: context.depth + 1,
            is_unsafe: context.is_unsafe || tag == Type::Unsafe,
            ..context
        };
        self.check_depth(context.depth)?;
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let tag = self.tag(tag.as_deref())?;
                (
                    self.scalar(&value, style, tag, context)
                        .map_err(|error| error.at_line(self.line))?,
                    anchor_id,
                )
            }
            Event::MappingStart {
                style,
                anchor_id,
                tag,
                ..
            } => {
                let tag = self.tag(tag.as_deref())?;
                let mapping = self.mapping(inside(tag, style))?;
                (self.retag(mapping, tag)?, anchor_id)
            }
            Event::SequenceStart {
                style,
                anchor_id,
                tag,
                ..
            } => {
                let tag = self.tag(tag.as_deref())?;
                let sequence = self.sequence(inside(tag, style))?;
                (self.retag(sequence, tag)?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => return Ok(self.alias(anchor_id, context)?),
            _ => return Err(self.invalid("a value is missing").into()),
        };
        if anchor > 0 {
            self.anchors
                .resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, context: Context) -> Result<Measured> {
        let node = self.anchors.get(anchor).cloned().flatten();
        let node = node
            .ok_or_else(|| self.invalid("this alias stands inside the value that it refers to"))?;
        // Giving each host the same variables, as `<<: *defaults` does, is no blow-up: it is paid for like any others.
        if context.path.level != Level::Variables {
            self.alias_bytes = self.alias_bytes.saturating_add(node.bytes);
            self.budget
                .limits
                .check_alias_bytes(self.alias_bytes)
                .map_err(|error| error.at_line(self.line))?;
        }
        // Whoever reads the value walks it as if it were a copy.
        self.budget
            .work(node.bytes / BYTES_PER_NODE, "expanding YAML aliases")?;
        self.check_depth(context.depth + node.depth)?;
        Ok(node)
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth <= MAX_DOCUMENT_DEPTH {
            Ok(())
        } else {
            Err(too_deep("values").at_line(self.line))
        }
    }

    fn tag(&self, tag: Option<&Tag>) -> Result<Type> {
        let Some(tag) = tag else {
            return Ok(Type::Untagged);
        };
        let unknown = || {
            self.invalid("this tag is unknown, or stands for binary data, which JSON cannot hold")
                .with_hint("quote a value that starts with '!'")
        };
        Type::of_tag(&[tag.handle(), tag.suffix()].concat()).ok_or_else(unknown)
    }

    #[inline]
    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        tag: Type,
        context: Context,
    ) -> Result<Measured> {
        self.text.check(text)?;
        let (text, is_plain) = match style {
            ScalarStyle::Plain { implicit, .. } => (if implicit { "" } else { text }, true),
            _ => (text, false),
        };
        if is_plain && context.is_in_brackets && text.starts_with([':', '?']) {
            return Err(
                invalid_yaml("inside brackets, a value cannot start with ':' or '?'")
                    .with_hint("quote it"),
            );
        }
        let (value, lint) = match tag {
            Type::Untagged if !is_plain => (Value::text(text), None),
            _ => scalar::read(text, tag)?,
        };
        if let Some(lint) = lint {
            self.warnings.add(lint, context.path.name, self.line);
        }
        let value = match value {
            Value::Text(text) if context.is_unsafe || tag == Type::Unsafe => {
                Value::Unsafe(text.into())
            }
            value => value,
        };
        let value = self.values.scalar(value, context.path.lifetime())?;
        Ok(Measured {
            value,
            bytes: text.len() + BYTES_PER_NODE,
            depth: 0,
        })
    }

    fn sequence(&mut self, context: Context) -> Loaded<Measured> {
        let mark = self.values.begin_list();
        let mut sequence = Measured::EMPTY_COLLECTION;
        loop {
            let item = match self.event()? {
                Event::SequenceEnd { .. } => break,
                event => self.node(event, context)?,
            };
            self.budget.work(STEPS_PER_ITEM, TASK)?;
            sequence.count_in(&item);
            self.values.push_item(item.value)?;
        }
        sequence.value = self.values.end_list(mark, context.path.lifetime())?;
        Ok(sequence)
    }

    fn mapping(&mut self, context: Context) -> Loaded<Measured> {
        let mark = self.values.begin_map();
        let mut mapping = Measured::EMPTY_COLLECTION;
        let mut merged_values = Vec::new();
        loop {
            let entry = match self.event()? {
                Event::MappingEnd { .. } => break,
                event => self.key(event, context)?,
            };
            let event = self.event()?;
            let path = match &entry {
                Some(entry) => context.path.under(&entry.key),
                None => context.path,
            };
            let node = self.node(event, Context { path, ..context })?;
            mapping.count_in(&node);
            match entry {
                Some(entry) => {
                    mapping.bytes = mapping.bytes.saturating_add(entry.key.len());
                    self.values.push_entry(Entry {
                        value: node.value,
                        ..entry
                    })?;
                }
                None => merged_values.push((node.value, self.line)),
            }
        }
        // Merged keys come first, wherever `<<` stands, and the mapping's own keys override them on purpose.
        let mut merged_count = 0;
        for (value, line) in &merged_values {
            merged_count += self
                .push_merged(value)
                .map_err(|error| error.at_line(*line))?;
        }
        self.values.move_to_front(mark, merged_count);
        mapping.value = self
            .values
            .end_map(mark, context.path.lifetime(), |repeat| {
                if repeat.first_position >= merged_count {
                    self.warnings.add_repeat(context.path, repeat);
                }
            })?;
        Ok(mapping)
    }

    /// An entry that still lacks its value, or `None` for `<<`.
    #[inline]
    fn key(&mut self, event: Event<'a>, context: Context) -> Loaded<Option<Entry>> {
        let line = self.line;
        let key = match &event {
            Event::Scalar {
                value,
                style: ScalarStyle::Plain { .. },
                tag: None,
                ..
            } if value == "<<" => {
                return Ok(None);
            }
            Event::Scalar {
                value, tag: None, ..
            } if value == "=" => Value::text("="),
            Event::Scalar {
                style: ScalarStyle::Plain { implicit: true, .. },
                tag: None,
                anchor_id: 0,
                ..
            } => {
                return Err(self.invalid("this ':' has no key before it").into());
            }
            _ => self.node(event, context)?.value,
        };
        let unusable = || {
            let error = invalid_yaml("a list or mapping is used as a key").at_line(line);
            error
                .with_hint("quote a value that starts with '{{'")
                .into()
        };
        Entry::new(key, line, Value::Null)
            .map(Some)
            .ok_or_else(unusable)
    }

    /// Pushes the entries that one `<<` stands for, and counts them. Of a list of mappings the first wins, so its
    /// keys go last.
    fn push_merged(&mut self, value: &Value) -> Result<usize> {
        let mappings = match value {
            Value::List(items) => items,
            _ => std::slice::from_ref(value),
        };
        let mut count = 0;
        for mapping in mappings.iter().rev() {
            let entries = mapping
                .as_map()
                .ok_or_else(|| invalid_yaml("'<<' takes a mapping or a list of mappings"))?;
            for entry in entries {
                self.values.push_entry(entry.clone())?;
            }
            count += entries.len();
        }
        Ok(count)
    }

    /// Applies the tag of a mapping or a sequence.
    fn retag(&self, node: Measured, tag: Type) -> Result<Measured> {
        let key = |entry: &Entry| match scalar::read(&entry.key, Type::Untagged) {
            Ok((value, _)) if !entry.key_is_text => value,
            _ => Value::Text(entry.key.clone()),
        };
        let pair = |item: &Value| match item.as_map()? {
            [entry] => Some(Value::List([key(entry), entry.value.clone()].into())),
            _ => None,
        };
        let items = match (tag, &node.value) {
            (Type::Untagged | Type::Unsafe | Type::Implicit, _)
            | (Type::Map, Value::Map(_))
            | (Type::Seq, Value::List(_)) => {
                return Ok(node);
            }
            (Type::Set, Value::Map(entries)) => Some(entries.iter().map(key).collect()),
            (Type::Pairs, Value::List(items)) => items.iter().map(pair).collect(),
            _ => None,
        };
        let items =
            items.ok_or_else(|| self.invalid("this list or mapping does not fit its tag"))?;
        Ok(Measured {
            value: Value::List(items),
            ..node
        })
    }

    fn invalid(&self, fault: &str) -> Error {
        invalid_yaml(fault).at_line(self.line)
    }
}
