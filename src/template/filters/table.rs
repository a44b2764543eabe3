//! Finds a filter or a test by its name, and applies it.

use smol_str::SmolStr;

use super::{
    encodings, fallbacks, json, lists, mappings, numbers, predicates, regexes, selection, sets,
    sorting, text, urls, versions,
};
use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, Stop};
use crate::template::syntax::{Comparison, Plugin};

#[derive(Clone, Copy)]
enum Function {
    Filter(fn(&mut Machine, Object, Arguments) -> Eval<Object>),
    /// One of several that share a function, which is given the name.
    Family(fn(&mut Machine, &str, Object, Arguments) -> Eval<Object>),
    /// It is run even if it is given a gap.
    TakesGaps(fn(&str, Object, Arguments) -> Eval<Object>),
    Test(fn(&mut Machine, &str, Object, Arguments) -> Eval<bool>),
    Comparison(Comparison),
}

fn filter(name: &str) -> Option<Function> {
    use Function::{Family, Filter, TakesGaps};
    Some(match name {
        "abs" => Filter(numbers::abs),
        "b64decode" => Filter(encodings::b64decode),
        "b64encode" => Filter(encodings::b64encode),
        "basename" | "dirname" | "splitext" => Family(text::path_part),
        "batch" => Filter(lists::batch),
        "bool" => Filter(numbers::boolean),
        "capitalize" | "lower" | "upper" | "center" | "trim" | "split" => Family(text::method),
        "checksum" | "hash" | "md5" | "sha1" => Family(encodings::hash),
        "combine" => Filter(mappings::combine),
        "count" | "length" => Filter(lists::length),
        "d" | "default" => TakesGaps(fallbacks::default),
        "dict2items" => Filter(mappings::dict2items),
        "dictsort" => Filter(sorting::dictsort),
        "difference" | "intersect" | "symmetric_difference" | "union" => Family(sets::operation),
        "extract" => Filter(selection::extract),
        "first" | "last" => Family(lists::end),
        "flatten" => Filter(lists::flatten),
        "float" => Filter(numbers::float),
        "format" => Filter(text::format),
        "from_json" => Filter(json::from_json),
        "from_yaml" => Filter(json::from_yaml),
        "indent" => Filter(text::indent),
        "int" => Filter(numbers::int),
        "items" => Filter(mappings::items),
        "items2dict" => Filter(mappings::items2dict),
        "join" => Filter(lists::join),
        "list" => Filter(lists::list),
        "mandatory" => TakesGaps(fallbacks::mandatory),
        "map" => Filter(selection::map),
        "max" | "min" => Family(sorting::extreme),
        "path_join" => Filter(text::path_join),
        "pow" => Filter(numbers::pow),
        "product" => Filter(lists::product),
        "quote" => Filter(encodings::quote),
        "regex_escape" => Filter(regexes::escape),
        "regex_findall" => Filter(regexes::findall),
        "regex_replace" => Filter(regexes::replace),
        "regex_search" => Filter(regexes::search),
        "reject" | "rejectattr" | "select" | "selectattr" => Family(selection::select),
        "replace" => Filter(text::replace),
        "reverse" => Filter(lists::reverse),
        "round" => Filter(numbers::round),
        "sort" => Filter(sorting::sort),
        "string" => Filter(text::string),
        "subelements" => Filter(selection::subelements),
        "sum" => Filter(lists::sum),
        "ternary" => TakesGaps(fallbacks::ternary),
        "title" => Filter(text::title),
        "to_json" | "to_nice_json" => Family(json::to_json),
        "type_debug" => TakesGaps(fallbacks::type_debug),
        "unique" => Filter(sets::unique),
        "urlencode" => Filter(urls::encode),
        "urlsplit" => Filter(urls::split),
        "zip" => Filter(lists::zip),
        _ => return None,
    })
}

fn test(name: &str) -> Option<Function> {
    use Function::{TakesGaps, Test};
    Some(match name {
        "defined" | "undefined" => TakesGaps(fallbacks::definedness),
        "boolean" | "false" | "float" | "integer" | "iterable" | "mapping" | "none" | "number"
        | "sequence" | "string" | "true" => Test(predicates::has_type),
        "all" | "any" | "falsy" | "truthy" => Test(predicates::truth),
        "divisibleby" | "even" | "odd" => Test(predicates::divisibility),
        "contains" => Test(predicates::contains),
        "sameas" => Test(predicates::sameas),
        "issubset" | "issuperset" | "subset" | "superset" => Test(sets::inclusion),
        "match" | "regex" | "search" => Test(regexes::matches),
        "version" | "version_compare" => Test(versions::compare),
        "in" => Function::Comparison(Comparison::In),
        "equalto" => return test("=="),
        "greaterthan" => return test(">"),
        "lessthan" => return test("<"),
        _ => Function::Comparison(Comparison::from_name(name)?),
    })
}

/// The function, and its name without the collection.
fn find(plugin: Plugin, name: &str) -> Eval<(Function, &str)> {
    let short = name.strip_prefix("ansible.builtin.");
    let short = short
        .filter(|short| short.starts_with(char::is_alphabetic))
        .unwrap_or(name);
    let found = match plugin {
        Plugin::Filter => filter(short),
        Plugin::Test => test(short),
    };
    found
        .map(|function| (function, short))
        .ok_or_else(|| match (plugin, short) {
            (Plugin::Filter, "random" | "shuffle") => {
                Stop::unknown(format!("needs the filter {short}, which is random"))
            }
            _ if name.starts_with("hostorder.") => {
                Stop::unknown(format!("needs the {plugin} {name}, which only a play runs"))
            }
            _ => Stop::unknown(format!("needs the {plugin} {name}, which hostorder lacks")),
        })
}

impl Machine<'_> {
    pub fn check_plugins(&mut self, plugins: &[(Plugin, SmolStr)]) -> Eval<()> {
        self.work(4 * plugins.len())?;
        plugins
            .iter()
            .try_for_each(|(plugin, name)| find(*plugin, name).map(drop))
    }

    /// Applies one whose name is a value, as that of `map` is. A reason must not hold it.
    pub fn apply_by_value(
        &mut self,
        plugin: Plugin,
        name: &Object,
        input: Object,
        arguments: &Arguments,
    ) -> Eval<Object> {
        let name = name.as_text()?;
        if find(plugin, name).is_err() {
            return Err(Stop::unknown(format!(
                "needs a {plugin} for each item that hostorder lacks"
            )));
        }
        self.work(4 * (arguments.positional.len() + arguments.named.len()))?;
        self.deeper(|machine| machine.apply(plugin, name, input, arguments.clone()))
    }

    /// The result may be a gap.
    pub fn apply(
        &mut self,
        plugin: Plugin,
        name: &str,
        input: Object,
        arguments: Arguments,
    ) -> Eval<Object> {
        let (function, name) = find(plugin, name)?;
        let gap = match &input {
            Object::Gap(_) => Some(&input),
            _ => arguments.first_gap(),
        };
        let result = match (function, gap) {
            (Function::TakesGaps(function), _) => function(name, input, arguments),
            (_, Some(gap)) => Ok(gap.clone()),
            (Function::Filter(function), None) => function(self, input, arguments),
            (Function::Family(function), None) => function(self, name, input, arguments),
            (Function::Test(function), None) => {
                function(self, name, input, arguments).map(Object::Bool)
            }
            (Function::Comparison(comparison), None) => arguments
                .exactly()
                .and_then(|[other]| self.compare(&input, comparison, &other))
                .map(Object::Bool),
        };
        self.caught(result, format_args!("the {plugin} {name}"))
    }
}
