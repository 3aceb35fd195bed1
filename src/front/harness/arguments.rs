//! The arguments that libtest takes and `libtest_mimic` does not.

use std::ffi::OsString;

use clap::{ArgAction, CommandFactory, FromArgMatches};
use libtest_mimic::Arguments;

/// Also returns the filters, of which there may be several. Ends the process on a mistake.
pub(super) fn parse(words: Vec<OsString>) -> (Arguments, Vec<String>) {
    let matches = Arguments::command()
        .mut_arg("nocapture", |flag| flag.alias("no-capture"))
        .mut_arg("filter", |filter| filter.action(ArgAction::Append))
        .get_matches_from(words);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    (arguments, matches.get_many("filter").into_iter().flatten().cloned().collect())
}

/// Makes `arguments` filter out the names that match none of the filters, as well as those that it skips.
pub(super) fn keep_matching(arguments: &mut Arguments, filters: &[String], names: &[String]) {
    let matches = |name: &String, patterns: &[String]| {
        patterns.iter().any(|pattern| if arguments.exact { name == pattern } else { name.contains(pattern) })
    };
    let is_out = |name: &&String| matches(name, &arguments.skip) || !(filters.is_empty() || matches(name, filters));
    let skip = names.iter().filter(is_out).cloned().collect();
    (arguments.filter, arguments.exact, arguments.skip) = (None, true, skip);
}

#[cfg(test)]
mod tests {
    use libtest_mimic::Trial;

    fn chosen(line: &str) -> Vec<String> {
        let names = ["cart::Add", "cart::Add two", "search::Find", "help::Read"].map(String::from);
        let (mut arguments, filters) = super::parse(line.split(' ').map(Into::into).collect());
        super::keep_matching(&mut arguments, &filters, &names);
        names.into_iter().filter(|name| !arguments.is_filtered_out(&Trial::test(name, || Ok(())))).collect()
    }

    #[test]
    fn filters_and_flags_are_read_as_libtest_reads_them() {
        assert_eq!(chosen("test cart --no-capture Find --skip two"), ["cart::Add", "search::Find"]);
        assert_eq!(chosen("test --exact cart::Add help"), ["cart::Add"]);
        assert_eq!(chosen("test --nocapture").len(), 4);
    }
}
