//! Runs every `console` block of the README and the docs, and compares what it shows.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::{Folder, Server, shell};

/// The JSON with its keys in their order and without its layout, or else the text itself.
fn normal(text: &str) -> String {
    serde_json::from_str::<Value>(text)
        .map_or_else(|_| text.trim().to_owned(), |json| json.to_string())
}

/// Stands in for curl, which a machine may lack.
fn curl(command: &str, server: &Server) -> String {
    let path = command
        .split("localhost:8080")
        .nth(1)
        .unwrap()
        .split([' ', '\''])
        .next()
        .unwrap();
    let body = command
        .split_once("-d '")
        .map_or("", |(_, body)| body.trim_end_matches('\''));
    server
        .call(path, body)
        .split_once("\r\n\r\n")
        .unwrap()
        .1
        .to_owned()
}

#[test]
fn examples_show_what_really_happens() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let server = Server::start(
        "HOSTORDER_TOKEN=token exec hostorder serve --inventory prod=examples/inventory",
    );
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut examples = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for example in text
            .split("```console")
            .skip(1)
            .flat_map(|block| block.split("```").next().unwrap().split("\n$ ").skip(1))
        {
            // A command goes on while a quote is open or a line ends in a backslash.
            let is_whole = |command: &str| {
                command.matches('\'').count().is_multiple_of(2) && !command.ends_with('\\')
            };
            let end = example
                .match_indices('\n')
                .map(|(at, _)| at)
                .find(|&at| is_whole(&example[..at]))
                .unwrap_or(example.len());
            let (command, shown) = example.split_at(end);
            let got = match command.starts_with("curl") {
                true => curl(command, &server),
                false => String::from_utf8(
                    shell(&format!("({command}) 2>&1"))
                        .current_dir(root)
                        .output()
                        .unwrap()
                        .stdout,
                )
                .unwrap(),
            };
            assert_eq!(normal(&got), normal(shown), "{}: {command}", page.display());
            examples += 1;
        }
    }
    assert!(examples >= 10, "only {examples} examples were found");
}

#[test]
fn every_flag_of_serve_has_a_variable_and_is_documented() {
    let help = Folder::with(&[]).output("hostorder serve --help");
    let flags: Vec<_> = help
        .lines()
        .filter_map(|line| line.get(6..)?.strip_prefix("--")?.split(' ').next())
        .filter(|&flag| flag != "help")
        .collect();
    assert!(flags.contains(&"max-body"));
    for flag in flags {
        assert!(
            help.contains(&format!(
                "HOSTORDER_{}",
                flag.to_uppercase().replace('-', "_")
            )),
            "{flag}"
        );
        assert!(
            include_str!("../../docs/operations.md").contains(&format!("`--{flag}")),
            "{flag}"
        );
    }
}
