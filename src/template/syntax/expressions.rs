//! Parses expressions, from the loosest operator to the tightest.

use smol_str::SmolStr;

use super::lexer::Token;
use super::parser::Parser;
use super::tree::{Call, Comparison, Expr, Operator, Plugin, Step};
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

const LEVELS_PER_BRACKET: usize = 3;
const MOST_CONDITIONS_IN_A_ROW: usize = 4;

type Rule<'s> = fn(&mut Parser<'s>) -> Eval<Expr>;

impl<'s> Parser<'s> {
    /// One item, or several with commas between them.
    pub fn tuple(&mut self, item: Rule<'s>) -> Eval<Expr> {
        let first = item(self)?;
        if self.word() != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.skip(",") && self.word() != ")" && self.peek(0) != Some(&Token::Close) {
            items.push(item(self)?);
        }
        Ok(Expr::Tuple(items))
    }

    pub fn expression(&mut self) -> Eval<Expr> {
        self.nested(LEVELS_PER_BRACKET, |parser| {
            let plugins_before = parser.optional.len();
            let mut result = parser.or()?;
            let mut levels = 0;
            while parser.skip("if") {
                // Each one wraps all that came before it, whose depth has already been counted.
                levels += 1;
                require(levels <= MOST_CONDITIONS_IN_A_ROW)?;
                let condition = parser.or()?;
                let otherwise = if parser.skip("else") {
                    parser.expression()?
                } else {
                    Expr::Literal(Object::Blank)
                };
                parser.optional.truncate(plugins_before);
                result = Expr::Conditional(Box::new([condition, result, otherwise]));
            }
            Ok(result)
        })
    }

    pub fn or(&mut self) -> Eval<Expr> {
        self.joined("or", Self::and, Expr::Or)
    }

    fn and(&mut self) -> Eval<Expr> {
        self.joined("and", Self::not, Expr::And)
    }

    fn not(&mut self) -> Eval<Expr> {
        if self.skip("not") {
            let operand = self.nested(LEVELS_PER_BRACKET, Self::not)?;
            return Ok(Expr::Not(Box::new(operand)));
        }
        let first = self.sum()?;
        let mut links = Vec::new();
        loop {
            let comparison = match self.word() {
                "in" => Comparison::In,
                "not" if self.peek(1) == Some(&Token::Word("in")) => {
                    self.advance();
                    Comparison::NotIn
                }
                symbol => match Comparison::from_symbol(symbol) {
                    Some(comparison) => comparison,
                    None if links.is_empty() => return Ok(first),
                    None => return Ok(Expr::Compare(Box::new(first), links)),
                },
            };
            self.advance();
            links.push((comparison, self.sum()?));
        }
    }

    fn sum(&mut self) -> Eval<Expr> {
        let operators = [("+", Operator::Add), ("-", Operator::Subtract)];
        self.arithmetic(&operators, |parser| {
            parser.joined("~", Self::product, Expr::Concat)
        })
    }

    fn product(&mut self) -> Eval<Expr> {
        let operators = [
            ("*", Operator::Multiply),
            ("/", Operator::Divide),
            ("//", Operator::FloorDivide),
            ("%", Operator::Remainder),
        ];
        // Unlike Python's, Jinja's `**` groups from the left, and binds less tightly than a minus sign.
        self.arithmetic(&operators, |parser| {
            parser.arithmetic(&[("**", Operator::Power)], Self::filtered)
        })
    }

    fn joined(&mut self, word: &str, operand: Rule<'s>, join: fn(Vec<Expr>) -> Expr) -> Eval<Expr> {
        let first = operand(self)?;
        if self.word() != word {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.skip(word) {
            self.check_depth(operands.len())?;
            operands.push(operand(self)?);
        }
        Ok(join(operands))
    }

    fn arithmetic(&mut self, operators: &[(&str, Operator)], operand: Rule<'s>) -> Eval<Expr> {
        let first = operand(self)?;
        let mut links = Vec::new();
        while let Some((_, operator)) = operators.iter().find(|(symbol, _)| self.skip(symbol)) {
            self.check_depth(links.len())?;
            links.push((*operator, operand(self)?));
        }
        if links.is_empty() {
            return Ok(first);
        }
        Ok(Expr::Arithmetic(Box::new(first), links))
    }

    fn filtered(&mut self) -> Eval<Expr> {
        let (base, mut steps) = match self.signed()? {
            Expr::Chain(base, steps) => (*base, steps),
            base => (base, Vec::new()),
        };
        loop {
            self.check_depth(steps.len())?;
            if self.skip("|") {
                let name = self.plugin_name(Plugin::Filter)?;
                steps.push(Step::Plugin(Plugin::Filter, name, self.call()?));
            } else if self.skip("is") {
                let is_negated = self.skip("not");
                let name = self.plugin_name(Plugin::Test)?;
                steps.push(Step::Plugin(Plugin::Test, name, self.test_arguments()?));
                steps.extend(is_negated.then_some(Step::Not));
            } else {
                return Ok(chain(base, steps));
            }
        }
    }

    fn plugin_name(&mut self, plugin: Plugin) -> Eval<SmolStr> {
        let mut parts = vec![self.name()?];
        while self.skip(".") {
            parts.push(self.name()?);
        }
        let name = SmolStr::from(parts.join("."));
        self.optional.push((plugin, name.clone()));
        Ok(name)
    }

    /// A test takes one argument without brackets. A quirk: that may be the `if` or `in` that follows it.
    fn test_arguments(&mut self) -> Eval<Call> {
        let has_bare_argument = match self.peek(0) {
            Some(Token::Word("else" | "or" | "and")) => false,
            Some(Token::Word("is")) => return Err(Stop::Unchecked),
            Some(Token::Word("[" | "{") | Token::Text(_) | Token::Int(_) | Token::Float(_)) => true,
            _ => self.is_at_name(),
        };
        if !has_bare_argument {
            return self.call();
        }
        Ok(Call {
            positional: vec![self.postfixed()?],
            named: Vec::new(),
        })
    }

    fn signed(&mut self) -> Eval<Expr> {
        if !self.skip("-") {
            return self.postfixed();
        }
        let operand = self.nested(LEVELS_PER_BRACKET, Self::signed)?;
        Ok(Expr::Negative(Box::new(operand)))
    }

    fn postfixed(&mut self) -> Eval<Expr> {
        let base = self.primary()?;
        let mut steps = Vec::new();
        loop {
            self.check_depth(steps.len())?;
            steps.push(if self.skip(".") {
                self.after_dot()?
            } else if self.skip("[") {
                self.subscript()?
            } else if self.word() == "(" {
                Step::Call(self.call()?)
            } else {
                return Ok(chain(base, steps));
            });
        }
    }

    fn after_dot(&mut self) -> Eval<Step> {
        if let Some(&Token::Int(index)) = self.peek(0) {
            self.advance();
            return Ok(Step::Item(Expr::Literal(Object::Int(index))));
        }
        let name = self.name()?.into();
        if self.word() == "(" {
            return Ok(Step::Method(name, self.call()?));
        }
        Ok(Step::Attribute(name))
    }

    fn subscript(&mut self) -> Eval<Step> {
        let is_empty = self.word() == "]";
        let start = self.bound()?;
        let step = if self.skip(":") {
            let stop = self.bound()?;
            require(self.skip(":") || self.word() == "]")?;
            Step::Slice(Box::new([start, stop, self.bound()?]))
        } else {
            require(!is_empty)?;
            Step::Item(start)
        };
        self.expect("]")?;
        Ok(step)
    }

    fn bound(&mut self) -> Eval<Expr> {
        if matches!(self.word(), ":" | "]") {
            return Ok(Expr::Literal(Object::None));
        }
        self.expression()
    }

    /// The arguments in brackets, if brackets are next.
    fn call(&mut self) -> Eval<Call> {
        let mut call = Call::default();
        if !self.skip("(") {
            return Ok(call);
        }
        self.separated(")", |parser| {
            if parser.peek(1) == Some(&Token::Word("=")) {
                let name = parser.name()?;
                parser.advance();
                parser.check_depth(call.named.len())?;
                require(call.named.iter().all(|(earlier, _)| earlier != name))?;
                call.named.push((name.into(), parser.expression()?));
            } else {
                require(call.named.is_empty())?;
                call.positional.push(parser.expression()?);
            }
            Ok(())
        })?;
        Ok(call)
    }

    fn separated<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Eval<T>,
    ) -> Eval<Vec<T>> {
        let mut items = Vec::new();
        while !self.skip(closer) {
            items.push(item(self)?);
            require(self.skip(",") || self.word() == closer)?;
        }
        Ok(items)
    }

    fn primary(&mut self) -> Eval<Expr> {
        let is_name = self.is_at_name();
        Ok(match self.advance().or_unchecked()? {
            Token::Word("true" | "True") => Expr::Literal(Object::Bool(true)),
            Token::Word("false" | "False") => Expr::Literal(Object::Bool(false)),
            Token::Word("none" | "None") => Expr::Literal(Object::None),
            // To Jinja, `self` is the template.
            Token::Word(name) if is_name && name != "self" => {
                self.frame.read.insert(name);
                Expr::Name(name.into())
            }
            Token::Int(int) => Expr::Literal(Object::Int(int)),
            Token::Float(float) => Expr::Literal(Object::float(float)?),
            Token::Text(first) => self.adjacent_texts(&first),
            Token::Word("(") if self.skip(")") => Expr::Tuple(Vec::new()),
            Token::Word("(") => {
                let inside = self.tuple(Self::expression)?;
                self.expect(")")?;
                inside
            }
            Token::Word("[") => Expr::List(self.separated("]", Self::expression)?),
            Token::Word("{") => Expr::Dict(self.separated("}", |parser| {
                let key = parser.expression()?;
                parser.expect(":")?;
                Ok((key, parser.expression()?))
            })?),
            _ => return Err(Stop::Unchecked),
        })
    }

    fn adjacent_texts(&mut self, first: &str) -> Expr {
        let mut text = String::from(first);
        while let Some(Token::Text(more)) = self.peek(0) {
            text.push_str(more);
            self.advance();
        }
        Expr::Literal(Object::Text(text.into()))
    }
}

fn chain(base: Expr, steps: Vec<Step>) -> Expr {
    if steps.is_empty() {
        base
    } else {
        Expr::Chain(Box::new(base), steps)
    }
}
