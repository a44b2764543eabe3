//! The filters that encode, hash or quote text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::Digest;
use smol_str::format_smolstr;

use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop};

pub fn b64encode(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = machine.scalar_string(&input)?;
    machine.spend(3 * text.len())?;
    Ok(Object::Text(STANDARD.encode(text.as_bytes()).into()))
}

pub fn b64decode(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = input.as_text()?;
    machine.spend(2 * text.len())?;
    let bytes = STANDARD.decode(text.as_bytes()).or_unchecked()?;
    Ok(Object::Text(
        String::from_utf8(bytes).or_unchecked()?.into(),
    ))
}

pub fn hash(
    machine: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<Object> {
    let algorithm = match name {
        "hash" => arguments
            .bind(["hashtype"])
            .and_then(|[algorithm]| algorithm.text_or("sha1"))?,
        "checksum" => arguments.none().map(|()| "sha1".into())?,
        _ => arguments.none().map(|()| name.into())?,
    };
    let text = machine.scalar_string(&input)?;
    machine.work(100 + text.len())?;
    let bytes = text.as_bytes();
    machine.text(&match algorithm.as_str() {
        "md5" => hex::encode(md5::Md5::digest(bytes)),
        "sha1" => hex::encode(sha1::Sha1::digest(bytes)),
        "sha256" => hex::encode(sha2::Sha256::digest(bytes)),
        "sha512" => hex::encode(sha2::Sha512::digest(bytes)),
        _ => return Err(Stop::Unchecked),
    })
}

/// For a POSIX shell.
pub fn quote(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = match input {
        Object::None => "".into(),
        _ => machine.scalar_string(&input)?,
    };
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "_@%+=:,./-".contains(letter);
    if !text.is_empty() && text.chars().all(is_safe) {
        return Ok(Object::Text(text));
    }
    let escaped = machine.replaced(&text, "'", r#"'"'"'"#, -1)?;
    Ok(Object::Text(format_smolstr!("'{}'", escaped.as_text()?)))
}
