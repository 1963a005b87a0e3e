//! Code as text, and Rust as a list of tokens, so that comments and layout make no difference.

pub const MOST_SOURCE_BYTES: u64 = 200_000;

/// A regular expression, compiled on first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
pub(crate) use pattern;

/// Windows in China writes GBK, in names and in files.
pub fn decoded(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::GB18030 };
    encoding.decode(bytes).0.into_owned()
}

/// Words, strings and single marks.
pub fn tokens(code: &str) -> Vec<&str> {
    let token = pattern!(r#"(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|[0-9A-Za-z_]+|[^ \t\r\n]"#);
    let all = token.find_iter(code).map(|found| found.as_str());
    all.filter(|token| !token.starts_with("//") && !token.starts_with("/*")).collect()
}

/// The tokens from the bracket after `pub fn name` to the end of the file.
pub fn after_name<'a, 'b>(tokens: &'a [&'b str], name: &str) -> Option<&'a [&'b str]> {
    tokens.windows(4).position(|four| four == ["pub", "fn", name, "("]).map(|at| &tokens[at + 3..])
}

/// Each argument's name and type in `name(arguments) -> answer`.
pub fn arguments(signature: &str) -> Vec<(&str, &str)> {
    let list = signature.split_once('(').and_then(|(_, rest)| rest.rsplit_once(") -> ")).map_or("", |(list, _)| list);
    list.split(", ").filter_map(|argument| argument.split_once(": ")).collect()
}

/// Whether the code imports this module, declares it, or calls something in it.
pub fn uses_module(tokens: &[&str], module: &str) -> bool {
    let imports = tokens.split(|token| *token == ";").filter(|statement| statement.first() == Some(&"use"));
    imports.flatten().any(|token| *token == module)
        || tokens.windows(3).any(|three| three == [module, ":", ":"] || three == ["mod", module, ";"])
        || tokens.contains(&format!("\"{module}.rs\"").as_str())
}

/// Whether a `use` names it, and nothing treats it as a module.
pub fn imports_function(tokens: &[&str], name: &str) -> bool {
    let statements = tokens.split(|token| *token == ";");
    let mut imports = statements.flat_map(|statement| statement.iter().skip_while(|token| **token != "use"));
    imports.any(|token| *token == name) && !tokens.windows(3).any(|three| three == [name, ":", ":"])
}
