//! Descriptions of requests. One table serves validation, error messages, the OpenAPI document and `--help`.

/// One field of a request.
pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    /// Written for users.
    pub help: &'static str,
}

/// What a field may hold. Any field may also be null, which means "not given".
#[derive(Clone, Copy)]
pub enum Kind {
    /// A string, or an integer standing for its digits.
    Name,
    /// A list of names, or one delimited string.
    Names,
    /// An integer, or a string that spells one.
    Integer,
    /// A boolean, or `"true"`, `"yes"`, `"false"` or `"no"`.
    Flag,
    Choice(&'static [&'static str]),
    /// A flag, or a list of these codes.
    FlagOrCodes(&'static [&'static str]),
    /// A count, a percentage, or a list of them.
    Serial,
    /// An object whose values are of this kind.
    MapOf(&'static Kind),
    /// Any JSON. Here alone, null is a value.
    Value,
    /// A file's text, or an object standing for its JSON.
    Document,
    /// A list of documents, which the job reads as they stream past.
    Documents,
    /// A list of objects in one of these forms, which the job reads as they stream past.
    ListOf(&'static [&'static Form]),
}

/// The fields of one request, or of one object inside it.
pub struct Form {
    /// What Ansible's wording calls the module.
    pub name: &'static str,
    pub required: &'static [&'static Field],
    pub optional: &'static [&'static Field],
}

impl Form {
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.required.iter().chain(self.optional).copied()
    }

    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().find(|field| field.name == name)
    }
}
