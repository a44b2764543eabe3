//! Parses `if`, `for` and `set`.

use std::mem;

use super::lexer::Token;
use super::parser::Parser;
use super::tree::{Expr, Loop, Statement, Target};
use crate::template::object::Object;
use crate::template::stop::{Eval, Stop, require};

/// Python compiles at most 20 blocks inside each other.
const LEVELS_PER_BLOCK: usize = 6;

const RESERVED: [&str; 8] = [
    "true", "True", "false", "False", "none", "None", "loop", "self",
];

impl<'s> Parser<'s> {
    /// Reads up to the end, or to a tag that continues or ends a block.
    pub fn statements(&mut self) -> Eval<Vec<Statement>> {
        let mut body = Vec::new();
        while !matches!(
            (self.peek(0), self.peek(1)),
            (
                Some(Token::OpenBlock),
                Some(Token::Word("elif" | "else" | "endif" | "endfor" | "endset"))
            )
        ) {
            body.push(match self.advance() {
                None => break,
                Some(Token::Data(data)) => {
                    Statement::Output(Expr::Literal(Object::Text(data.into())))
                }
                Some(Token::OpenOutput) => {
                    let output = self.tuple(Self::expression)?;
                    self.close()?;
                    Statement::Output(output)
                }
                Some(_) => self.nested(LEVELS_PER_BLOCK, Self::block)?,
            });
        }
        Ok(body)
    }

    fn block(&mut self) -> Eval<Statement> {
        match self.name()? {
            "if" => self.branches(),
            "for" => self.for_loop(),
            "set" => self.assignment(),
            tag @ ("macro" | "call" | "filter" | "with" | "block" | "include" | "import"
            | "from" | "extends") => Err(Stop::unknown(format!(
                "needs the tag {tag}, which hostorder lacks"
            ))),
            _ => Err(Stop::Unchecked),
        }
    }

    fn body(&mut self) -> Eval<Vec<Statement>> {
        self.close()?;
        let body = self.statements()?;
        require(self.advance() == Some(Token::OpenBlock))?;
        Ok(body)
    }

    fn end(&mut self, keyword: &str) -> Eval<()> {
        self.expect(keyword)?;
        self.close()
    }

    fn branches(&mut self) -> Eval<Statement> {
        let plugins_before = self.optional.len();
        let mut branches = Vec::new();
        while branches.is_empty() || self.skip("elif") {
            branches.push((self.tuple(Self::or)?, self.body()?));
        }
        if self.skip("else") {
            branches.push((Expr::Literal(Object::Bool(true)), self.body()?));
        }
        self.end("endif")?;
        self.optional.truncate(plugins_before);
        Ok(Statement::If(branches))
    }

    fn for_loop(&mut self) -> Eval<Statement> {
        let names = self.names()?;
        self.expect("in")?;
        let items = self.tuple(Self::or)?;
        let (condition, body, reads_loop) = self.scoped(|parser| {
            parser.frame.assigned.extend(&names);
            let condition = parser.skip("if").then(|| parser.expression());
            let (condition, body) = (condition.transpose()?, parser.body()?);
            for name in &names {
                parser.frame.read.remove(name);
                parser.frame.read_inside.remove(name);
            }
            let reads_loop =
                parser.frame.read.contains("loop") || parser.frame.read_inside.contains("loop");
            Ok((condition, body, reads_loop))
        })?;
        let otherwise = if self.skip("else") {
            self.scoped(Self::body)?
        } else {
            Vec::new()
        };
        self.end("endfor")?;
        Ok(Statement::For(Box::new(Loop {
            target: target(&names),
            items,
            condition,
            body,
            otherwise,
            reads_loop,
        })))
    }

    fn assignment(&mut self) -> Eval<Statement> {
        let mut names = self.names()?;
        let target = match names[..] {
            [namespace] if self.skip(".") => {
                names.clear();
                self.frame.read.insert(namespace);
                Target::Attribute(namespace.into(), self.name()?.into())
            }
            _ => target(&names),
        };
        let statement = if self.skip("=") {
            let value = self.tuple(Self::expression)?;
            self.close()?;
            Statement::Set(target, value)
        } else {
            let body = self.scoped(Self::body)?;
            self.end("endset")?;
            Statement::SetBlock(target, body)
        };
        for name in names {
            // A quirk: to an earlier loop, a name that is set later may be undefined although a variable has it.
            let is_new = self.frame.assigned.insert(name);
            require(!is_new || !self.frame.read_inside.contains(name))?;
        }
        Ok(statement)
    }

    fn names(&mut self) -> Eval<Vec<&'s str>> {
        let is_bracketed = self.skip("(");
        let mut names = Vec::new();
        while names.is_empty() || self.skip(",") {
            let name = self.name()?;
            require(!RESERVED.contains(&name))?;
            names.push(name);
        }
        require(!is_bracketed || (names.len() > 1 && self.skip(")")))?;
        Ok(names)
    }

    /// Reads something that has a scope of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let outer = mem::take(&mut self.frame);
        let plugins_before = self.optional.len();
        let parsed = read(self)?;
        let inner = mem::replace(&mut self.frame, outer);
        self.frame.read_inside.extend(inner.read);
        self.frame.read_inside.extend(inner.read_inside);
        self.required.extend(self.optional.drain(plugins_before..));
        Ok(parsed)
    }
}

fn target(names: &[&str]) -> Target {
    match names {
        [name] => Target::Name((*name).into()),
        _ => Target::Unpacked(names.iter().map(|name| (*name).into()).collect()),
    }
}
