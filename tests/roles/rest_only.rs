//! The list of tests that `scripts/test` skips on the MCP route.

/// By the sources, since some tests are built only on Linux.
#[test]
fn the_list_names_only_tests_that_exist() {
    let lines = include_str!("../support/rest-only.txt").lines();
    for name in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (module, test) = name.split_once("::").expect(name);
        let is_in = |suite| {
            std::fs::read_to_string(format!("tests/{suite}/{module}.rs"))
                .is_ok_and(|source| source.contains(&format!("\nfn {test}() {{")))
        };
        assert!(
            ["roles", "mail", "grants", "standing", "leaks"].into_iter().any(is_in),
            "there is no test {name}"
        );
    }
}
