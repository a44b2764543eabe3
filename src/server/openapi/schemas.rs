//! Collects the derived schemas under their names, in forms that generators of clients understand.

use schemars::generate::SchemaSettings;
use schemars::transform::ReplaceBoolSchemas;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::api::wire::IN_QUERY;

type MakeSchema = fn(&mut SchemaGenerator) -> Schema;

/// An `Option` may be left out of a request, but in a response it is there as null. So each has its generator.
pub struct Schemas {
    requests: SchemaGenerator,
    responses: SchemaGenerator,
}

impl Schemas {
    pub fn new() -> Self {
        let mut settings = SchemaSettings::draft2020_12();
        settings.definitions_path = "/components/schemas".into();
        let mut any_value_as_object = ReplaceBoolSchemas::default();
        any_value_as_object.skip_additional_properties = true;
        let settings = settings.with_transform(any_value_as_object);
        Self {
            requests: settings.clone().for_deserialize().into_generator(),
            responses: settings.for_serialize().into_generator(),
        }
    }

    pub fn of_body(&mut self, make: MakeSchema) -> Schema {
        make(&mut self.requests)
    }

    pub fn of_response(&mut self, make: MakeSchema) -> Schema {
        make(&mut self.responses)
    }

    /// One parameter for each field of a request. The request itself then needs no named schema.
    pub fn query_parameters(&mut self, make: MakeSchema, example: &Value) -> Vec<Value> {
        let reference = make(&mut self.requests).to_value();
        let named = self.requests.definitions_mut();
        let request = named.remove(name_in(&reference)).unwrap_or_default();
        let mut parameters = Vec::new();
        for (name, field) in request["properties"].as_object().into_iter().flatten() {
            // That of an optional field is its type or null.
            let given = field.pointer("/anyOf/0").unwrap_or(field);
            let schema = given
                .get("$ref")
                .map_or(given.clone(), |path| json!({"$ref": path}));
            let of_type = named.get(name_in(&schema)).unwrap_or(&Value::Null);
            let mut parameter = json!({
                "name": name,
                "in": "query",
                "required": request["required"].as_array().is_some_and(|required| required.contains(&json!(name))),
                "description": field.get("description").unwrap_or(&of_type["description"]),
                "schema": of_type.get(IN_QUERY).unwrap_or(&schema),
            });
            if let Some(value) = example.get(name) {
                parameter["example"] = value.clone();
            }
            parameters.push(parameter);
        }
        parameters
    }

    pub fn into_named(mut self) -> Map<String, Value> {
        let mut named = self.requests.take_definitions(true);
        named.extend(self.responses.take_definitions(true));
        named.sort_keys();
        for schema in named.values_mut() {
            if let Some(plain) = as_plain_enum(schema) {
                *schema = plain;
            }
            if let Some(keys) = schema.as_object_mut() {
                keys.shift_remove(IN_QUERY);
            }
        }
        for name in ["Error", "Warning"] {
            allow_later_codes(&mut named[name]["properties"]["code"]);
        }
        named
    }
}

/// A generated client refuses a word that its enum lacks, so a new warning would cost it a successful reply.
fn allow_later_codes(code: &mut Value) {
    *code = json!({
        "description": "What kind it is. A later release may add codes",
        "anyOf": [{"$ref": code["$ref"]}, {"type": "string"}],
    });
}

fn name_in(reference: &Value) -> &str {
    let path = reference["$ref"].as_str().unwrap_or_default();
    path.rsplit('/').next().unwrap_or_default()
}

/// An enum whose variants have comments is derived as `oneOf` some constants, of which generators make a type each.
fn as_plain_enum(schema: &Value) -> Option<Value> {
    let mut description = format!("{}\n", schema["description"].as_str().unwrap_or_default());
    let mut words = Vec::new();
    for variant in schema["oneOf"].as_array()? {
        let word = variant["const"].as_str()?;
        description += &format!("\n- `{word}`: {}", variant["description"].as_str()?);
        words.push(word);
    }
    Some(json!({"description": description, "type": "string", "enum": words}))
}
