//! JSON Schemas: those of requests follow from their forms, and those of replies are written here.

use serde_json::{Map, Value, json};

use crate::base::{Code, WarningCode};
use crate::inventory;
use crate::jobs::wire::{Form, Kind};

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

pub fn list_of(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

pub fn map_of(value: Value) -> Value {
    json!({"type": "object", "additionalProperties": value})
}

pub fn of_type(name: &str) -> Value {
    json!({"type": name})
}

/// An object with no other keys. Those named in `optional` may be absent.
pub fn object(properties: Value, optional: &[&str]) -> Value {
    let keys = properties.as_object().into_iter().flat_map(Map::keys);
    let required: Vec<_> = keys
        .filter(|key| !optional.contains(&key.as_str()))
        .collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

pub fn body(form: &Form) -> Value {
    let optional: Vec<_> = form.optional.iter().map(|field| field.name).collect();
    let properties = form.fields().map(|field| {
        let mut schema = match field.kind {
            Kind::Choice(_)
                if field.name == "type" && inventory::ResourceType::named(form.name).is_some() =>
            {
                json!({"const": form.name})
            }
            kind if optional.contains(&field.name) => or_null(in_body(kind)),
            kind => in_body(kind),
        };
        schema["description"] = field.help.into();
        (field.name.to_owned(), schema)
    });
    object(Value::Object(properties.collect()), &optional)
}

fn in_body(kind: Kind) -> Value {
    let name = || json!({"type": ["string", "integer"]});
    match kind {
        Kind::Name => name(),
        Kind::Names => json!({"type": ["array", "string", "integer"], "items": name()}),
        Kind::Integer => {
            json!({"type": ["integer", "string"], "pattern": r"^\s*[-+]?[0-9]+(_[0-9]+)*\s*$"})
        }
        Kind::Flag => json!({"type": ["boolean", "string"]}),
        Kind::Choice(choices) => json!({"type": ["string"], "enum": choices}),
        Kind::FlagOrCodes(_) => {
            json!({"type": ["boolean", "array", "string"], "items": reference("WarningCode")})
        }
        Kind::Serial => {
            json!({"type": ["number", "string", "boolean", "array"], "items": {"type": ["number", "string", "boolean"]}})
        }
        Kind::MapOf(value) => json!({"type": ["object"], "additionalProperties": in_body(*value)}),
        Kind::Value => json!({}),
        Kind::Document => json!({"type": ["string", "object"]}),
        Kind::Documents => json!({"type": ["array"], "items": in_body(Kind::Document)}),
        Kind::ListOf([form]) => json!({"type": ["array"], "items": body(form)}),
        Kind::ListOf(forms) => {
            json!({"type": ["array"], "items": {"oneOf": forms.iter().map(|form| body(form)).collect::<Vec<_>>()}})
        }
    }
}

fn or_null(mut schema: Value) -> Value {
    for (key, null) in [("type", json!("null")), ("enum", Value::Null)] {
        schema
            .get_mut(key)
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|choices| choices.push(null.clone()));
    }
    schema
}

pub fn in_query(kind: Kind) -> Value {
    match kind {
        Kind::Flag => of_type("boolean"),
        Kind::Integer => of_type("integer"),
        Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
        _ => of_type("string"),
    }
}

pub fn shared() -> Value {
    let (text, integer) = (of_type("string"), of_type("integer"));
    let codes: Vec<_> = Code::ALL
        .iter()
        .filter(|code| code.is_served())
        .map(|code| code.name())
        .collect();
    let warning_meanings: Vec<_> = WarningCode::ALL
        .iter()
        .map(|code| format!("- `{}`: {}", code.name(), code.meaning()))
        .collect();
    let described = |description: &str| json!({"type": "string", "description": description});
    let error = json!({
        "failed": {"const": true},
        "msg": described("`Failed Process` for a 422, and otherwise the cause"),
        "stderr": described("The cause"),
        "code": {"type": "string", "enum": codes},
        "field": described("The path of the field at fault, such as `resources[2].key`"),
        "source": text, "line": integer, "hint": text,
        "warnings": reference("Warnings"),
        "value_to_lookup": described("This and the next four are echoed by a 422 from /dist-sort"),
        "ref_list": reference("Servers"), "src_list": reference("Servers"), "delimiter": text, "sort_modifier": {},
    });
    let optional = [
        "field",
        "source",
        "line",
        "hint",
        "warnings",
        "value_to_lookup",
        "ref_list",
        "src_list",
        "delimiter",
        "sort_modifier",
    ];
    let warning =
        json!({"code": reference("WarningCode"), "msg": text, "source": text, "line": integer});
    json!({
        "Error": object(error, &optional),
        "Warnings": list_of(object(warning, &["source", "line"])),
        "WarningCode": {"type": "string", "enum": WarningCode::NAMES, "description": warning_meanings.join("\n")},
        "Servers": {"type": ["string", "array"], "items": text, "description": "In the form that `src_list` had"},
        "Groups": map_of(list_of(text.clone())),
        "Variables": map_of(map_of(json!({}))),
    })
}

/// For each host or group and each of its variables, the definitions, with the given keys for their origin.
pub fn definitions(mut origin: Value, optional: &[&str]) -> Value {
    origin["value"] = json!({});
    origin["sensitive"] = json!({"const": true, "description": "Stands for `value` where the state marks it sensitive"});
    origin["unknown"] = json!({"const": true, "description": "Stands for `value` where a plan does not know it yet"});
    map_of(map_of(list_of(object(
        origin,
        &[optional, &["value", "sensitive", "unknown"]].concat(),
    ))))
}
