//! The schemas that requests and responses derive.

use schemars::{JsonSchema, Schema, schema_for};

/// A key of a schema, under which it has the simpler schema that holds in a query.
pub const IN_QUERY: &str = "x-in-query";

/// The names of a request's fields, sorted. Only errors need them, so they are read from its schema.
pub struct FieldNames {
    pub all: Vec<String>,
    pub required: Vec<String>,
}

impl FieldNames {
    pub fn of<T: JsonSchema>() -> Self {
        let schema: Schema = schema_for!(T);
        let properties = schema
            .get("properties")
            .and_then(|properties| properties.as_object());
        let mut all: Vec<_> = properties
            .into_iter()
            .flat_map(|properties| properties.keys().cloned())
            .collect();
        let required = schema
            .get("required")
            .and_then(|required| required.as_array())
            .into_iter()
            .flatten();
        let mut required: Vec<_> = required
            .filter_map(|name| name.as_str())
            .map(str::to_owned)
            .collect();
        all.sort_unstable();
        required.sort_unstable();
        Self { all, required }
    }
}

/// Gives a type the schema of a plainer one that has the same JSON, under a name of its own.
macro_rules! schema_like {
    ($type:ty, $name:literal, $plain:ty, $description:literal) => {
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $name.into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut schema = <$plain as schemars::JsonSchema>::json_schema(generator);
                schema.insert("description".into(), $description.into());
                schema
            }
        }
    };
}

pub(crate) use schema_like;
