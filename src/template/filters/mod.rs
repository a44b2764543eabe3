//! Filters and tests. Each is a function of its input and its arguments, and `table` gives them their names.

mod encodings;
mod fallbacks;
mod json;
mod lists;
mod mappings;
mod numbers;
mod predicates;
mod regex_subset;
mod regexes;
mod selection;
mod sets;
mod sorting;
mod table;
mod text;
mod urls;
mod versions;
