//! YAML as PyYAML and Ansible read it. The library gives the events; anchors, `<<` and tags are here.

mod scalar;
mod spacing;
mod syntax;
mod tabs;

use std::borrow::Cow;

use foldhash::HashSet;
use granit_parser::{
    Event, Options, Parser, ScalarStyle, ScanError, StrInput, StructureStyle, Tag,
};

use self::scalar::Type;
use self::tabs::Tabs;
use super::doubt::{Level, Notes, Place};
use super::json::MAX_DOCUMENT_DEPTH;
use super::text::Text;
use crate::base::{Budget, Code, Entry, Error, Result, Value, Warnings};

/// Reads the one document of `text`.
pub fn read(text: &Text, top: Level, notes: &mut Notes, budget: &Budget) -> Result<Value> {
    let source = text.as_str();
    let fault = match load(source, text, top, notes, budget) {
        Err(Stop::Syntax(fault)) if spacing::may_lack_space(source, &fault) => fault,
        loaded => return loaded.map_err(|stop| stop.into_error(source)),
    };
    budget.work(source.len(), "reading YAML")?;
    budget.hold(2 * source.len())?;
    let Some(mended) = spacing::with_missing_spaces(source, parser_options()) else {
        return Err(syntax::explain(source, &fault));
    };
    notes.warnings = Warnings::default();
    load(&mended, text, top, notes, budget).map_err(|stop| stop.into_error(&mended))
}

fn load(
    source: &str,
    text: &Text,
    top: Level,
    notes: &mut Notes,
    budget: &Budget,
) -> Loaded<Value> {
    budget.work(source.len() / 2, "reading YAML")?;
    Loader::new(source, text, notes, budget).document(top)
}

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

/// What a node inherits from those above it.
#[derive(Clone, Copy)]
struct Context<'k> {
    place: Place<'k>,
    is_in_brackets: bool,
    depth: usize,
    is_unsafe: bool,
}

struct Loader<'a, 'n> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a Text<'a>,
    tabs: Option<Tabs<'a>>,
    notes: &'a mut Notes<'n>,
    budget: &'a Budget<'a>,
    /// That of the latest event.
    line: u32,
    anchor_names: HashSet<Cow<'a, str>>,
    /// By the parser's id; `None` while the node is still open.
    anchors: Vec<Option<Measured>>,
    alias_bytes: usize,
    /// The entries of all open mappings.
    stack: Vec<Entry>,
}

impl<'a, 'n> Loader<'a, 'n> {
    fn new(source: &'a str, text: &'a Text, notes: &'a mut Notes<'n>, budget: &'a Budget) -> Self {
        let parser = Parser::new_from_str_with_options(source, parser_options());
        let (anchor_names, anchors, stack) = Default::default();
        Self {
            parser,
            text,
            tabs: Tabs::of(source),
            notes,
            budget,
            line: 0,
            anchor_names,
            anchors,
            alias_bytes: 0,
            stack,
        }
    }

    fn document(mut self, top: Level) -> Loaded<Value> {
        let context = Context {
            place: Place::top(top),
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
            self.tabs
                .as_mut()
                .map_or(Ok(()), |tabs| tabs.check(&event, span))?;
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
            self.budget.hold(256)?;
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
        self.alias_bytes += node.bytes;
        self.budget
            .check_alias_bytes(self.alias_bytes)
            .map_err(|error| error.at_line(self.line))?;
        // Whoever reads the value walks it as if it were a copy.
        self.budget.work(node.bytes / 8, "expanding YAML aliases")?;
        self.check_depth(context.depth + node.depth)?;
        Ok(node)
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth <= MAX_DOCUMENT_DEPTH {
            Ok(())
        } else {
            Err(Budget::too_deep("values").at_line(self.line))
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
        self.budget.hold(text.len())?;
        let (text, is_plain) = match style {
            ScalarStyle::Plain { implicit, .. } => (if implicit { "" } else { text }, true),
            _ => (text, false),
        };
        if is_plain && context.is_in_brackets && text.starts_with([':', '?']) {
            return Err(
                invalid("inside brackets, a value cannot start with ':' or '?'")
                    .with_hint("quote it"),
            );
        }
        let (value, doubt) = match tag {
            Type::Untagged if !is_plain => (Value::text(text), None),
            _ => scalar::read(text, tag)?,
        };
        doubt
            .into_iter()
            .for_each(|doubt| self.notes.add(doubt, context.place.name, self.line));
        let value = match value {
            Value::Text(text) if context.is_unsafe || tag == Type::Unsafe => {
                Value::Unsafe(text.into())
            }
            value => value,
        };
        Ok(Measured {
            value,
            bytes: text.len() + 8,
            depth: 0,
        })
    }

    fn sequence(&mut self, context: Context) -> Loaded<Measured> {
        let (mut items, mut bytes, mut depth) = (Vec::new(), 8, 0);
        loop {
            let item = match self.event()? {
                Event::SequenceEnd { .. } => {
                    return Ok(Measured {
                        value: Value::List(items.into()),
                        bytes,
                        depth: depth + 1,
                    });
                }
                event => self.node(event, context)?,
            };
            self.budget.hold(3 * size_of::<Value>())?;
            (bytes, depth) = (bytes + item.bytes, depth.max(item.depth));
            items.push(item.value);
        }
    }

    fn mapping(&mut self, context: Context) -> Loaded<Measured> {
        let (start, mut merged, mut bytes, mut depth) = (self.stack.len(), Vec::new(), 8, 0);
        loop {
            let event = self.event()?;
            if let Event::MappingEnd { .. } = event {
                break;
            }
            let entry = self.key(event, context)?;
            let event = self.event()?;
            let place = entry
                .as_ref()
                .map_or(context.place, |entry| context.place.under(&entry.key));
            let node = self.node(event, Context { place, ..context })?;
            self.budget.hold(Entry::bytes_on(&self.stack))?;
            (bytes, depth) = (bytes + node.bytes, depth.max(node.depth));
            match entry {
                Some(entry) => {
                    bytes += entry.key.len();
                    self.stack.push(Entry {
                        value: node.value,
                        ..entry
                    });
                }
                None => self.merge(&node.value, &mut merged)?,
            }
        }
        // Merged keys come first, wherever `<<` stands, and the mapping's own keys override them on purpose.
        let own = merged.len();
        if own > 0 {
            self.stack.splice(start..start, merged);
        }
        let value = Entry::collect(&mut self.stack, start, |[(first, earlier), (_, later)]| {
            if first >= own {
                self.notes.add_repeat(context.place, earlier, later);
            }
        });
        Ok(Measured {
            value,
            bytes,
            depth: depth + 1,
        })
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
            let error = invalid("a list or mapping is used as a key").at_line(line);
            error
                .with_hint("quote a value that starts with '{{'")
                .into()
        };
        Entry::new(key, line, Value::Null)
            .map(Some)
            .ok_or_else(unusable)
    }

    /// Of a list of mappings the first wins, so its keys go last.
    fn merge(&self, value: &Value, merged: &mut Vec<Entry>) -> Result<()> {
        let mappings = if let Value::List(items) = value {
            items
        } else {
            std::slice::from_ref(value)
        };
        for mapping in mappings.iter().rev() {
            let entries = mapping
                .as_map()
                .ok_or_else(|| self.invalid("'<<' takes a mapping or a list of mappings"))?;
            self.budget.hold_items::<Entry>(entries.len())?;
            merged.extend_from_slice(entries);
        }
        Ok(())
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
            (Type::Untagged | Type::Unsafe, _)
            | (Type::Map, Value::Map(_))
            | (Type::Seq, Value::List(_)) => {
                return Ok(node);
            }
            (Type::Implicit, _) => return Ok(node),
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
        invalid(fault).at_line(self.line)
    }
}

fn invalid(fault: &str) -> Error {
    Error::new(Code::InvalidSource, format!("not valid YAML: {fault}"))
}
