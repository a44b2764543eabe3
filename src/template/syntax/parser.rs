//! The state that the parsers of statements and of expressions share.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::lexer::{Lexer, Token};
use super::tree::{Plugin, Statement, Template};
use crate::limits::Budget;
use crate::template::stop::{Eval, Stop, require};
use crate::template::world::{SETTINGS_HEADER, is_template};

pub fn parse_template(source: &str, budget: &Budget) -> Eval<Template> {
    if source.starts_with(SETTINGS_HEADER) {
        return Err(Stop::unknown("needs the settings of a #jinja2 line"));
    }
    parse(source, budget, |normal| {
        let mut parser = Parser::new(Lexer::new(normal, budget).template()?);
        let body = parser.statements()?;
        parser.finish(body, source.len() - source.trim_end_matches('\n').len())
    })
}

pub fn parse_expression(source: &str, budget: &Budget) -> Eval<Template> {
    // Ansible evaluates it in a condition, and not in other expressions.
    if is_template(source) {
        return Err(Stop::unknown("has a template inside an expression"));
    }
    parse(source, budget, |normal| {
        let mut parser = Parser::new(Lexer::new(normal, budget).expression()?);
        let body = vec![Statement::Output(parser.expression()?)];
        parser.close()?;
        parser.finish(body, 0)
    })
}

fn parse(source: &str, budget: &Budget, read: impl Fn(&str) -> Eval<Template>) -> Eval<Template> {
    budget.work(200 + 20 * source.len(), "reading templates")?;
    budget.keep(256 + 3 * source.len())?;
    let normal = source.replace("\r\n", "\n").replace('\r', "\n");
    read(normal.strip_suffix('\n').unwrap_or(&normal)).map_err(|stop| match stop {
        Stop::Unchecked => Stop::unknown("has syntax that hostorder does not read"),
        other => other,
    })
}

/// The names of one of Jinja's scopes: the template, a loop's body, or the body of a `set`.
#[derive(Default)]
pub struct Frame<'s> {
    pub assigned: HashSet<&'s str>,
    pub read: HashSet<&'s str>,
    /// What the scopes inside it have taken from outside themselves so far.
    pub read_inside: HashSet<&'s str>,
}

pub struct Parser<'s> {
    /// In reverse.
    tokens: Vec<Token<'s>>,
    depth: usize,
    pub frame: Frame<'s>,
    pub required: Vec<(Plugin, SmolStr)>,
    /// Directly under an `if`, a missing filter or test matters only once it is reached.
    pub optional: Vec<(Plugin, SmolStr)>,
}

impl<'s> Parser<'s> {
    /// Bounds our recursion, and stays below what Python can compile.
    const MOST_DEPTH: usize = 96;

    fn new(mut tokens: Vec<Token<'s>>) -> Self {
        tokens.reverse();
        Self {
            tokens,
            depth: 0,
            frame: Frame::default(),
            required: Vec::new(),
            optional: Vec::new(),
        }
    }

    fn finish(mut self, body: Vec<Statement>, final_newlines: usize) -> Eval<Template> {
        require(self.tokens.is_empty())?;
        self.required.append(&mut self.optional);
        Ok(Template {
            body,
            required: self.required,
            final_newlines,
        })
    }

    pub fn peek(&self, ahead: usize) -> Option<&Token<'s>> {
        self.tokens.iter().rev().nth(ahead)
    }

    /// The next word, or nothing if another kind of token is next.
    pub fn word(&self) -> &'s str {
        match self.peek(0) {
            Some(Token::Word(word)) => word,
            _ => "",
        }
    }

    pub fn advance(&mut self) -> Option<Token<'s>> {
        self.tokens.pop()
    }

    pub fn skip(&mut self, word: &str) -> bool {
        self.word() == word && self.advance().is_some()
    }

    pub fn expect(&mut self, word: &str) -> Eval<()> {
        require(self.skip(word))
    }

    pub fn close(&mut self) -> Eval<()> {
        require(self.advance() == Some(Token::Close))
    }

    pub fn is_at_name(&self) -> bool {
        self.word()
            .starts_with(|first: char| first == '_' || first.is_ascii_alphabetic())
    }

    pub fn name(&mut self) -> Eval<&'s str> {
        require(self.is_at_name())?;
        let name = self.word();
        self.advance();
        Ok(name)
    }

    /// Reads something that lies `levels` deeper.
    pub fn nested<T>(&mut self, levels: usize, read: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.check_depth(levels)?;
        self.depth += levels;
        let parsed = read(self)?;
        self.depth -= levels;
        Ok(parsed)
    }

    /// Jinja nests each link of a chain inside the next, so a chain's length counts as depth.
    pub fn check_depth(&self, more: usize) -> Eval<()> {
        if self.depth + more > Self::MOST_DEPTH {
            return Err(Stop::unknown("has a template that is nested too deeply"));
        }
        Ok(())
    }
}
