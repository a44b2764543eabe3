//! Tells which of Python's regexes our engine matches exactly as Python does, groups included.

use std::iter::Peekable;
use std::str::Chars;

use crate::template::stop::{Eval, OrUnchecked, Stop, require};

/// What decides the texts on which a regex can be trusted.
#[derive(Default)]
pub struct Traits {
    /// `\w`, `\d`, `\s`, `\b` or ignoring case, on which the engines differ outside ASCII.
    pub needs_ascii: bool,
    /// Python's `$` also matches before a final line feed.
    pub has_end_anchor: bool,
    /// Alternatives or lazy repeats: where it matches nothing, it might also match something.
    pub has_choices: bool,
    /// Lookarounds and `\b` make the engine backtrack, and run a pass over the text at each try.
    pub lookarounds: usize,
    /// How many characters it names, with counted repeats written out.
    pub size: usize,
}

struct Scanner<'p> {
    letters: Peekable<Chars<'p>>,
    traits: Traits,
    depth: usize,
}

/// What a part of a regex can match.
#[derive(Clone, Copy)]
struct Shape {
    can_be_empty: bool,
    has_fixed_width: bool,
    has_group: bool,
}

impl Shape {
    const LETTER: Self = Self {
        can_be_empty: false,
        has_fixed_width: true,
        has_group: false,
    };
    const NOTHING: Self = Self {
        can_be_empty: true,
        ..Self::LETTER
    };
}

/// Refuses what is not in the common subset.
pub fn traits_of(regex: &str) -> Eval<Traits> {
    let mut scanner = Scanner {
        letters: regex.chars().peekable(),
        traits: Traits::default(),
        depth: 0,
    };
    scanner.alternatives()?;
    require(scanner.letters.next().is_none())?;
    require(
        scanner.traits.size <= Scanner::MOST_SIZE
            && scanner.traits.lookarounds <= Scanner::MOST_LOOKAROUNDS,
    )?;
    Ok(scanner.traits)
}

impl Scanner<'_> {
    const MOST_DEPTH: usize = 8;
    const MOST_SIZE: usize = 500;
    const MOST_LOOKAROUNDS: usize = 8;

    fn skip(&mut self, letter: char) -> bool {
        self.letters.next_if_eq(&letter).is_some()
    }

    fn alternatives(&mut self) -> Eval<Shape> {
        let mut shape = self.sequence()?;
        while self.skip('|') {
            let other = self.sequence()?;
            self.traits.has_choices = true;
            shape.can_be_empty |= other.can_be_empty;
            shape.has_group |= other.has_group;
            shape.has_fixed_width = false;
        }
        Ok(shape)
    }

    fn sequence(&mut self) -> Eval<Shape> {
        let mut shape = Shape::NOTHING;
        while let Some(letter) = self.letters.next_if(|letter| !matches!(letter, '|' | ')')) {
            let part = self.repeated(letter)?;
            shape.can_be_empty &= part.can_be_empty;
            shape.has_fixed_width &= part.has_fixed_width;
            shape.has_group |= part.has_group;
        }
        Ok(shape)
    }

    fn repeated(&mut self, first: char) -> Eval<Shape> {
        let size_before = self.traits.size;
        self.traits.size += 1;
        let (atom, has_inner_group) = match first {
            '(' => self.group()?,
            _ => (self.atom(first)?, false),
        };
        let (least, repeats) = match self.letters.next_if(|letter| "?*+{".contains(*letter)) {
            None => return Ok(atom),
            Some('?') => (0, false),
            Some('*') => (0, true),
            Some('+') => (1, true),
            Some(_) => {
                let (least, copies) = self.counts()?;
                self.traits.size += (self.traits.size - size_before) * (copies - 1);
                require(self.traits.size <= Self::MOST_SIZE)?;
                (least, true)
            }
        };
        self.traits.has_choices |= self.skip('?');
        // The engines differ on what the groups hold after an empty round, or a round that skips them.
        require(!(atom.can_be_empty || repeats && has_inner_group))?;
        Ok(Shape {
            can_be_empty: least == 0,
            has_fixed_width: false,
            ..atom
        })
    }

    /// Reads `2}`, `2,}` or `2,5}`. Gives the least, and how many copies the engine makes.
    fn counts(&mut self) -> Eval<(usize, usize)> {
        let least = self.number()?;
        let copies = match self.skip(',') {
            true if self.letters.peek() == Some(&'}') => least + 1,
            true => self.number()?,
            false => least,
        };
        require(self.skip('}') && least <= copies && copies > 0)?;
        Ok((least, copies))
    }

    fn number(&mut self) -> Eval<usize> {
        let digits = std::iter::from_fn(|| self.letters.next_if(char::is_ascii_digit));
        digits
            .collect::<String>()
            .parse::<u8>()
            .map(usize::from)
            .or_unchecked()
    }

    fn atom(&mut self, first: char) -> Eval<Shape> {
        match first {
            '?' | '*' | '+' | '{' => Err(Stop::Unchecked),
            '^' => Ok(Shape::NOTHING),
            '$' => {
                self.traits.has_end_anchor = true;
                Ok(Shape::NOTHING)
            }
            '[' => self.class().map(|()| Shape::LETTER),
            '\\' if self.skip('A') => Ok(Shape::NOTHING),
            '\\' if self.skip('b') => {
                self.traits.needs_ascii = true;
                self.traits.lookarounds += 1;
                Ok(Shape::NOTHING)
            }
            '\\' => self.escape().map(|_| Shape::LETTER),
            _ => Ok(Shape::LETTER),
        }
    }

    /// Gives whether it is a single character.
    fn escape(&mut self) -> Eval<bool> {
        match self.letters.next().or_unchecked()? {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => {
                self.traits.needs_ascii = true;
                Ok(false)
            }
            'n' | 'r' | 't' | ' ' => Ok(true),
            other => require(other.is_ascii_punctuation()).map(|()| true),
        }
    }

    fn class(&mut self) -> Eval<()> {
        self.skip('^');
        let mut is_first = true;
        while is_first || !self.skip(']') {
            let is_dash = self.letters.peek() == Some(&'-');
            let is_single = self.class_member()?;
            if self.skip('-') {
                require(!is_dash)?;
                if self.letters.peek() != Some(&']') {
                    require(
                        is_single && self.letters.peek() != Some(&'-') && self.class_member()?,
                    )?;
                }
            } else if is_dash {
                require(is_first || self.letters.peek() == Some(&']'))?;
            }
            is_first = false;
        }
        Ok(())
    }

    fn class_member(&mut self) -> Eval<bool> {
        match self.letters.next().or_unchecked()? {
            '\\' => self.escape(),
            letter => require(letter != ']').map(|()| true),
        }
    }

    /// Also gives whether a capturing group is inside it.
    fn group(&mut self) -> Eval<(Shape, bool)> {
        let (mut captures, mut is_lookaround, mut is_behind) = (true, false, false);
        if self.skip('?') {
            captures = self.skip('P');
            if captures {
                require(
                    self.skip('<') && self.letters.next_if(char::is_ascii_alphabetic).is_some(),
                )?;
                while self
                    .letters
                    .next_if(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
                    .is_some()
                {}
                require(self.skip('>'))?;
            } else if !self.skip(':') {
                is_behind = self.skip('<');
                is_lookaround = true;
                require(self.skip('=') || self.skip('!'))?;
            }
        }
        self.depth += 1;
        require(self.depth <= Self::MOST_DEPTH)?;
        let inside = self.alternatives()?;
        self.depth -= 1;
        require(self.skip(')'))?;
        if is_lookaround {
            self.traits.lookarounds += 1;
            require(!inside.has_group && (inside.has_fixed_width || !is_behind))?;
            return Ok((Shape::NOTHING, false));
        }
        let has_group = captures || inside.has_group;
        Ok((
            Shape {
                has_group,
                ..inside
            },
            inside.has_group,
        ))
    }
}
