//! The filters of text and of paths.

use crate::template::arguments::{Argument, Arguments};
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, require};
use crate::template::strings::{capitalized, lines};
use crate::template::syntax::is_space;

pub fn string(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    machine.string(&input).map(Object::Text)
}

/// The filters that are a method of Python's strings.
pub fn method(
    machine: &mut Machine,
    name: &str,
    input: Object,
    mut arguments: Arguments,
) -> Eval<Object> {
    let text = match name {
        "split" => input.as_text()?.clone(),
        _ => machine.string(&input)?,
    };
    if name == "center" {
        require(arguments.positional.len() == 1)?;
    }
    if name == "trim" {
        let letters = arguments.take("chars").0;
        arguments.positional.extend(letters);
        return machine.string_method(&text, "strip", arguments);
    }
    machine.string_method(&text, name, arguments)
}

/// Unlike the method, it starts a word only after a space, a dash or an opening bracket.
pub fn title(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = machine.string(&input)?;
    require(text.is_ascii())?;
    machine.spend(2 * text.len())?;
    Ok(capitalized(&text, |before| {
        is_space(before) || "-({[<".contains(before)
    }))
}

pub fn replace(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [old, new, count] = arguments.bind(["old", "new", "count"])?;
    let count = Argument(count.given()).int_or(-1)?;
    let text = machine.string(&input)?;
    let (old, new) = (
        machine.string(&old.required()?)?,
        machine.string(&new.required()?)?,
    );
    machine.replaced(&text, &old, &new, count)
}

pub fn format(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    require(arguments.named.is_empty())?;
    let format = machine.string(&input)?;
    let values = machine.tuple(arguments.positional)?;
    machine.percent_format(&format, &values)
}

pub fn indent(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [width, first, blank] = arguments.bind(["width", "first", "blank"])?;
    let width = usize::try_from(width.int_or(4)?).unwrap_or(0);
    let (indents_first, indents_blank) = (first.flag_or(false)?, blank.flag_or(false)?);
    // Python builds the indentation even if no line takes it.
    machine.spend(width)?;
    let mut text = String::new();
    machine.write(&mut text, input.as_text()?)?;
    machine.write(&mut text, "\n")?;
    let mut indented = String::new();
    for (at, line) in lines(&text)?.enumerate() {
        let is_indented = match at {
            0 => indents_first,
            _ => indents_blank || !line.is_empty(),
        };
        machine.write(&mut indented, if at == 0 { "" } else { "\n" })?;
        machine.write_repeated(&mut indented, " ", if is_indented { width } else { 0 })?;
        machine.write(&mut indented, line)?;
    }
    Ok(Object::Text(indented.into()))
}

pub fn path_part(
    machine: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<Object> {
    arguments.none()?;
    let path = input.as_text()?;
    machine.scan(path)?;
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    match (name, folder.trim_end_matches('/')) {
        ("basename", _) => machine.text(file),
        ("dirname", "") => machine.text(folder),
        ("dirname", trimmed) => machine.text(trimmed),
        _ => {
            let visible = file.trim_start_matches('.');
            let extension = visible.rfind('.').map_or(0, |dot| visible.len() - dot);
            let parts = machine.texts(<[&str; 2]>::from(path.split_at(path.len() - extension)))?;
            machine.tuple(parts)
        }
    }
}

pub fn path_join(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    if let Object::Text(_) = input {
        return Ok(input);
    }
    require(matches!(input, Object::List(_) | Object::Tuple(_)) && input.is_true()?)?;
    let mut path = String::new();
    for part in machine.items(&input)? {
        let part = part.as_text()?;
        if part.starts_with('/') {
            path.clear();
        } else if !path.is_empty() && !path.ends_with('/') {
            machine.write(&mut path, "/")?;
        }
        machine.write(&mut path, part)?;
    }
    Ok(Object::Text(path.into()))
}
