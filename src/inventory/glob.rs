//! Shell wildcards as Python's `fnmatch` reads them, which the glob crates do not.

/// A compiled wildcard pattern.
pub struct Glob {
    tokens: Vec<Token>,
    /// The plain letters that it ends in, which rule out most names at a glance.
    suffix: Option<String>,
}

enum Token {
    Letter(char),
    Any,
    Star,
    Class {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
}

impl Glob {
    pub const BYTES_PER_LETTER: usize = 2 * size_of::<Token>();

    pub fn new(pattern: &str) -> Self {
        let mut tokens = Vec::new();
        let mut letters = pattern.chars();
        // Once one `[` finds no `]`, no later one can, and searching again would be quadratic.
        let mut may_close = true;
        while let Some(letter) = letters.next() {
            if letter == '[' && may_close {
                match class(letters.as_str()) {
                    Some((class, rest)) => {
                        tokens.push(class);
                        letters = rest.chars();
                        continue;
                    }
                    None => may_close = false,
                }
            }
            tokens.push(match letter {
                '*' => Token::Star,
                '?' => Token::Any,
                _ => Token::Letter(letter),
            });
        }
        let suffix = pattern
            .rsplit(['*', '?', '[', ']'])
            .next()
            .filter(|suffix| !suffix.is_empty());
        Self {
            tokens,
            suffix: suffix.map(str::to_owned),
        }
    }

    /// Whether all of `name` matches. It counts its work in `steps`, and gives up with `None` past `most_steps`.
    #[inline]
    pub fn matches(&self, name: &str, steps: &mut usize, most_steps: usize) -> Option<bool> {
        if self
            .suffix
            .as_ref()
            .is_some_and(|suffix| !name.ends_with(suffix))
        {
            return Some(false);
        }
        let (mut at, mut rest) = (0, name.chars());
        let mut last_star: Option<(usize, std::str::Chars)> = None;
        while *steps <= most_steps {
            *steps += 1;
            let fits = match self.tokens.get(at) {
                Some(Token::Star) if at + 1 == self.tokens.len() => return Some(true),
                Some(Token::Star) => {
                    last_star = Some((at, rest.clone()));
                    true
                }
                Some(Token::Any) => rest.next().is_some(),
                Some(Token::Letter(letter)) => rest.next() == Some(*letter),
                Some(Token::Class { negated, ranges }) => rest.next().is_some_and(|letter| {
                    *steps += ranges.len();
                    ranges
                        .iter()
                        .any(|&(low, high)| (low..=high).contains(&letter))
                        != *negated
                }),
                None if rest.as_str().is_empty() => return Some(true),
                None => false,
            };
            if !fits {
                // Let the last star take one more letter.
                let Some((star, after)) = &mut last_star else {
                    return Some(false);
                };
                if after.next().is_none() {
                    return Some(false);
                }
                (at, rest) = (*star, after.clone());
            }
            at += 1;
        }
        None
    }
}

/// Reads a class from after its `[`, and returns the text after its `]`.
fn class(text: &str) -> Option<(Token, &str)> {
    let body = text.strip_prefix('!').unwrap_or(text);
    let first = body.chars().next()?.len_utf8();
    let end = first + body[first..].find(']')?;
    let letters: Vec<_> = body[..end].chars().collect();
    let (mut ranges, mut rest) = (Vec::new(), &letters[..]);
    while let [low, after @ ..] = rest {
        let (high, after) = if let ['-', high, after @ ..] = after {
            (high, after)
        } else {
            (low, after)
        };
        ranges.push((*low, *high));
        rest = after;
    }
    Some((
        Token::Class {
            negated: text.starts_with('!'),
            ranges,
        },
        &body[end + 1..],
    ))
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn matches_as_fnmatch_does() {
        let matches = |pattern, name| Glob::new(pattern).matches(name, &mut 0, 1000).unwrap();
        for (pattern, name) in [
            ("w*.é?", "web.a.éu"),
            ("[!a-c]1", "d1"),
            ("[]x]", "]"),
            ("a[", "a["),
            ("[a-]", "-"),
            ("*", ""),
        ] {
            assert!(matches(pattern, name), "{pattern}");
        }
        for (pattern, name) in [("w*x", "wxy"), ("[c-a]", "b"), ("?", ""), ("W*", "web")] {
            assert!(!matches(pattern, name), "{pattern}");
        }
    }
}
