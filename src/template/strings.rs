//! The methods of Python's strings.

use super::arguments::Arguments;
use super::machine::Machine;
use super::object::Object;
use super::stop::{Eval, OrUnchecked, Stop, require};
use super::syntax::is_space;

impl Machine<'_> {
    pub fn string_method(&mut self, text: &str, name: &str, arguments: Arguments) -> Eval<Object> {
        self.scan(text)?;
        match name {
            "split" | "rsplit" => self.split(text, name == "rsplit", arguments),
            "strip" | "lstrip" | "rstrip" => self.strip(text, name, arguments),
            "startswith" | "endswith" => self.has_affix(text, name == "startswith", arguments),
            "ljust" | "rjust" | "center" | "zfill" => self.justified(text, name, arguments),
            "format" => self.brace_format(text, &arguments),
            "replace" => {
                let [old, new, count] = arguments.bind([""; 3])?;
                self.replaced(text, &old.text()?, &new.text()?, count.int_or(-1)?)
            }
            "join" => {
                let [items] = arguments.exactly()?;
                let items = self.items(&items)?;
                require(items.iter().all(|item| item.as_text().is_ok()))?;
                self.join(&items, text)
            }
            _ if arguments.positional.is_empty() => {
                arguments.none()?;
                self.plain_method(text, name)
            }
            _ => {
                let [part] = arguments.exactly()?;
                self.method_of_part(text, name, part.as_text()?)
            }
        }
    }

    /// The methods that take no argument.
    fn plain_method(&mut self, text: &str, name: &str) -> Eval<Object> {
        self.spend(2 * text.len())?;
        match name {
            "lower" => return lowercase(text).map(|lower| Object::Text(lower.into())),
            "upper" => {
                return check_case_is_known(text)
                    .map(|()| Object::Text(text.to_uppercase().into()));
            }
            "splitlines" => return self.texts(lines(text)?).and_then(|lines| self.list(lines)),
            _ => require(text.is_ascii())?,
        }
        let all = |test: fn(&u8) -> bool| !text.is_empty() && text.as_bytes().iter().all(test);
        let any = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
        Ok(Object::Bool(match name {
            "capitalize" => return Ok(capitalized(text, |_| false)),
            "title" => return Ok(capitalized(text, |before| !before.is_ascii_alphabetic())),
            "isdigit" | "isnumeric" | "isdecimal" => all(u8::is_ascii_digit),
            "isalpha" => all(u8::is_ascii_alphabetic),
            "isalnum" => all(u8::is_ascii_alphanumeric),
            "islower" => any(u8::is_ascii_lowercase) && !any(u8::is_ascii_uppercase),
            "isupper" => any(u8::is_ascii_uppercase) && !any(u8::is_ascii_lowercase),
            _ => return Err(Stop::Unchecked),
        }))
    }

    /// The methods that take one string.
    fn method_of_part(&mut self, text: &str, name: &str, part: &str) -> Eval<Object> {
        self.scan(part)?;
        let letters_before = |at: usize| Object::count(text[..at].chars().count());
        let parts = match name {
            "find" => return text.find(part).map_or(Ok(Object::Int(-1)), letters_before),
            "rfind" => return text.rfind(part).map_or(Ok(Object::Int(-1)), letters_before),
            "index" => return letters_before(text.find(part).or_unchecked()?),
            "count" => return Object::count(text.matches(part).count()),
            "removeprefix" => return self.text(text.strip_prefix(part).unwrap_or(text)),
            "removesuffix" => return self.text(text.strip_suffix(part).unwrap_or(text)),
            "partition" => text
                .split_once(part)
                .map_or([text, "", ""], |(head, tail)| [head, part, tail]),
            "rpartition" => text
                .rsplit_once(part)
                .map_or(["", "", text], |(head, tail)| [head, part, tail]),
            _ => return Err(Stop::Unchecked),
        };
        require(!part.is_empty())?;
        let parts = self.texts(parts)?;
        self.tuple(parts)
    }

    fn split(&mut self, text: &str, is_from_end: bool, arguments: Arguments) -> Eval<Object> {
        let [separator, most] = arguments.bind(["sep", "maxsplit"])?;
        let most_parts =
            usize::try_from(most.int_or(-1)?).map_or(usize::MAX, |most| most.saturating_add(1));
        let parts = match separator.optional_text()?.as_deref() {
            Some("") => return Err(Stop::Unchecked),
            Some(separator) if is_from_end => {
                let mut parts = self.texts(text.rsplitn(most_parts, separator))?;
                parts.reverse();
                parts
            }
            Some(separator) => self.texts(text.splitn(most_parts, separator))?,
            None => {
                require(!is_from_end || most_parts == usize::MAX)?;
                self.texts(words(text, most_parts))?
            }
        };
        self.list(parts)
    }

    fn strip(&mut self, text: &str, name: &str, arguments: Arguments) -> Eval<Object> {
        let [letters] = arguments.bind([""])?;
        let letters = letters.optional_text()?;
        self.work(
            text.len()
                .saturating_mul(letters.as_ref().map_or(0, |letters| letters.len() / 16)),
        )?;
        let is_stripped = |letter: char| match &letters {
            Some(letters) => letters.contains(letter),
            None => is_space(letter),
        };
        self.text(match name {
            "lstrip" => text.trim_start_matches(is_stripped),
            "rstrip" => text.trim_end_matches(is_stripped),
            _ => text.trim_matches(is_stripped),
        })
    }

    fn has_affix(&mut self, text: &str, is_at_start: bool, arguments: Arguments) -> Eval<Object> {
        let affixes = match arguments.exactly()? {
            [several @ Object::Tuple(_)] => self.items(&several)?,
            one => one.into(),
        };
        for affix in &affixes {
            let affix = affix.as_text()?.as_str();
            self.scan(affix)?;
            if (is_at_start && text.starts_with(affix)) || (!is_at_start && text.ends_with(affix)) {
                return Ok(Object::Bool(true));
            }
        }
        Ok(Object::Bool(false))
    }

    fn justified(&mut self, text: &str, name: &str, arguments: Arguments) -> Eval<Object> {
        let [width, fill] = arguments.bind([""; 2])?;
        require(name != "zfill" || fill.0.is_none())?;
        let width = usize::try_from(width.required()?.as_int()?).unwrap_or(0);
        let fill = fill.text_or(if name == "zfill" { "0" } else { " " })?;
        require(fill.chars().count() == 1)?;
        let missing = width.saturating_sub(text.chars().count());
        let before = match name {
            "ljust" => 0,
            // Python's own rule for the odd one.
            "center" => missing / 2 + (missing & width & 1),
            _ => missing,
        };
        let sign_length = usize::from(name == "zfill" && text.starts_with(['+', '-']));
        let (sign, text) = text.split_at(sign_length);
        let mut padded = String::from(sign);
        self.write_repeated(&mut padded, &fill, before)?;
        self.write(&mut padded, text)?;
        self.write_repeated(&mut padded, &fill, missing - before)?;
        Ok(Object::Text(padded.into()))
    }

    /// A negative count replaces all.
    pub fn replaced(&mut self, text: &str, old: &str, new: &str, count: i64) -> Eval<Object> {
        let mut result = String::new();
        let mut copied = 0;
        for (at, _) in text
            .match_indices(old)
            .take(usize::try_from(count).unwrap_or(usize::MAX))
        {
            self.write(&mut result, &text[copied..at])?;
            self.write(&mut result, new)?;
            copied = at + old.len();
        }
        self.write(&mut result, &text[copied..])?;
        Ok(Object::Text(result.into()))
    }

    pub fn join(&mut self, items: &[Object], separator: &str) -> Eval<Object> {
        let mut joined = String::new();
        for (at, item) in items.iter().enumerate() {
            self.write(&mut joined, if at == 0 { "" } else { separator })?;
            let item = self.string(item)?;
            self.write(&mut joined, &item)?;
        }
        Ok(Object::Text(joined.into()))
    }
}

pub fn lowercase(text: &str) -> Eval<String> {
    check_case_is_known(text).map(|()| text.to_lowercase())
}

/// Rust and Python may follow different versions of Unicode, which agree on Latin, Cyrillic and what has no case.
fn check_case_is_known(text: &str) -> Eval<()> {
    require(text.chars().all(|letter| {
        matches!(letter, '\0'..='\u{17f}' | '\u{400}'..='\u{45f}')
            || (letter.to_lowercase().eq([letter]) && letter.to_uppercase().eq([letter]))
    }))
}

/// ASCII text in lower case, but for its first letter and each one after a character that `starts_word`.
pub fn capitalized(text: &str, starts_word: impl Fn(char) -> bool) -> Object {
    let mut is_first = true;
    let letters = text.chars().map(|letter| {
        if std::mem::replace(&mut is_first, starts_word(letter)) {
            letter.to_ascii_uppercase()
        } else {
            letter.to_ascii_lowercase()
        }
    });
    Object::Text(letters.collect())
}

/// Python ends a line at several rarer characters too.
pub fn lines(text: &str) -> Eval<impl Iterator<Item = &str>> {
    let is_rare_break = |letter| matches!(letter, '\x0b'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    require(!text.contains(is_rare_break))?;
    Ok(text.split_terminator('\n'))
}

/// The last of `most` words is all the rest.
fn words(mut text: &str, most: usize) -> impl Iterator<Item = &str> {
    (1..=most).map_while(move |count| {
        let rest = text.trim_start_matches(is_space);
        let end = rest.find(is_space).filter(|_| count < most);
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        text = after;
        Some(word).filter(|word| !word.is_empty())
    })
}
