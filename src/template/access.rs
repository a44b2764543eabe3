//! `a.b`, `a[b]` and `a[b:c]`.

use smol_str::{SmolStr, ToSmolStr};

use super::machine::Machine;
use super::object::Object;
use super::stop::{Eval, OrUnchecked, Stop, require};

/// To Jinja, `a.items` is the method even if `a` has that key.
const MAPPING_ATTRIBUTES: &str =
    "clear copy fromkeys get items keys pop popitem raw_get setdefault update values";

/// Those of Python's strings, lists, ranges and numbers.
const OTHER_ATTRIBUTES: &str = "append as_integer_ratio bit_count bit_length capitalize casefold center clear conjugate \
    copy count denominator encode endswith expandtabs extend find format format_map from_bytes from_number fromhex hex \
    imag index insert is_integer isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable \
    isspace istitle isupper join ljust lower lstrip maketrans numerator partition pop real remove removeprefix \
    removesuffix replace reverse rfind rindex rjust rpartition rsplit rstrip sort split splitlines start startswith \
    step stop strip swapcase title to_bytes translate upper zfill";

impl Machine<'_> {
    pub fn attribute(&mut self, object: &Object, name: &SmolStr) -> Eval<Object> {
        if object.is_mapping() && is_python_attribute(object, name) {
            return Err(Stop::unknown(format!("needs the method {name} as a value")));
        }
        require(!name.starts_with("__") || object.is_mapping())?;
        self.item(object, &Object::Text(name.clone()), true)
    }

    /// The result may be a gap. Its reason names the key only if that `is_literal`.
    pub fn item(&mut self, object: &Object, key: &Object, is_literal: bool) -> Eval<Object> {
        if let Object::Gap(_) = object {
            return Ok(object.clone());
        }
        if let Object::Gap(gap) = key {
            return Err(Stop::Gap(gap.clone()));
        }
        let found = match (object, key) {
            _ if object.is_mapping() => self.find(object, key)?,
            (Object::Unordered(_), Object::Int(_)) => return Err(Stop::unordered()),
            (
                Object::List(list) | Object::Tuple(list) | Object::Range(list),
                Object::Int(index),
            ) => position(*index, list.len()).and_then(|at| list.get(at)),
            (Object::Text(text), Object::Int(index)) => position(*index, self.length(object)?)
                .and_then(|at| text.chars().nth(at))
                .map(|letter| Object::Text(letter.to_smolstr())),
            (Object::Opaque(_) | Object::Function(_) | Object::Omit | Object::Blank, _) => {
                return Err(Stop::Unchecked);
            }
            (_, Object::Int(_) | Object::Text(_)) => None,
            _ => return Err(key.refusal()),
        };
        match (found, key) {
            (Some(found), Object::Text(name))
                if is_literal && matches!(object, Object::Host(..)) =>
            {
                self.force_variable(found, Some(name))
            }
            (Some(found), _) => self.force(found),
            (None, _) => self.missing(object, key, is_literal),
        }
    }

    fn missing(&mut self, object: &Object, key: &Object, is_literal: bool) -> Eval<Object> {
        self.spend(256)?;
        let Object::Text(name) = key else {
            return Ok(Object::undefined("an item"));
        };
        self.spend(name.len())?;
        // Jinja falls back on the attribute.
        require(!name.starts_with('_') && !is_python_attribute(object, name))?;
        let kind = match object {
            Object::Groups => "group",
            Object::Hostvars => "host",
            Object::Host(..) => "host variable",
            _ => "key",
        };
        Ok(if is_literal {
            Object::undefined(format_args!("the {kind} {name}"))
        } else {
            Object::undefined(format_args!("a {kind}"))
        })
    }

    pub fn slice(&mut self, object: &Object, bounds: [Object; 3]) -> Eval<Object> {
        if let Object::Gap(_) = object {
            return Ok(object.clone());
        }
        let [start, stop, stride] = bounds.map(|bound| match bound {
            Object::None => Ok(None),
            other => other.as_int().map(Some),
        });
        let (start, stop, stride) = (start?, stop?, stride?.unwrap_or(1));
        match object {
            Object::Text(text) => {
                self.spend(text.len().saturating_mul(6))?;
                let letters: Vec<char> = text.chars().collect();
                let positions = sliced(letters.len(), start, stop, stride)?;
                Ok(Object::Text(
                    positions
                        .filter_map(|at| letters.get(at).copied())
                        .collect(),
                ))
            }
            Object::List(list) | Object::Tuple(list) => {
                let positions = sliced(list.len(), start, stop, stride)?;
                let items = self.gather(positions, |_, at| list.get(at).or_unchecked())?;
                match object {
                    Object::List(_) => self.list(items),
                    _ => self.tuple(items),
                }
            }
            other => Err(other.refusal()),
        }
    }
}

fn is_python_attribute(object: &Object, name: &str) -> bool {
    let attributes = match object {
        Object::None => return false,
        _ if object.is_mapping() => MAPPING_ATTRIBUTES,
        _ => OTHER_ATTRIBUTES,
    };
    attributes.contains(name) && attributes.split(' ').any(|attribute| attribute == name)
}

/// A negative index counts from the end.
fn position(index: i64, length: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    if index < 0 {
        length.checked_sub(distance)
    } else {
        Some(distance)
    }
}

/// The positions that a slice takes.
fn sliced(
    length: usize,
    start: Option<i64>,
    stop: Option<i64>,
    stride: i64,
) -> Eval<impl Iterator<Item = usize>> {
    require(stride != 0)?;
    let length = i64::try_from(length).or_unchecked()?;
    let (low, high) = if stride > 0 {
        (0, length)
    } else {
        (-1, length - 1)
    };
    let (first, last) = if stride > 0 { (low, high) } else { (high, low) };
    let place = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(low, high);
    let positions = counted(start.map_or(first, place), stop.map_or(last, place), stride);
    Ok(positions.filter_map(|at| usize::try_from(at).ok()))
}

/// The numbers of Python's `range`. `stride` is not zero.
pub fn counted(start: i64, stop: i64, stride: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(start), move |at| at.checked_add(stride))
        .take_while(move |at| if stride > 0 { *at < stop } else { *at > stop })
}
