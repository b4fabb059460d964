//! Splits an expression into words, literals and symbols.

use careen_yaml::Text;

use super::value::Val;

#[derive(Debug, Clone)]
pub(super) enum Token {
    Word(Text),
    /// An integer without its sign, as the smallest one fits only with it.
    Integer(u64),
    Literal(Val),
    Symbol(&'static str),
    End,
}

/// Longer symbols come before those that they start with.
const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", ".", ",", "(", ")",
    "[", "]", "{", "}",
];

/// The token that `rest` starts with. `rest` moves past it.
pub(super) fn next(rest: &mut &str) -> Result<Token, String> {
    loop {
        *rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '\x0c']);
        if !rest.starts_with("//") {
            break;
        }
        take_while(rest, |c| c != '\n');
    }
    let Some(first) = rest.chars().next() else { return Ok(Token::End) };
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        return number(rest).ok_or_else(|| "invalid number".into());
    }
    if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
        *rest = &rest[symbol.len()..];
        return Ok(Token::Symbol(symbol));
    }
    let word = take_while(rest, |c| c.is_ascii_alphanumeric() || c == '_');
    let is_prefix = || matches!(&*word.to_ascii_lowercase(), "" | "r" | "b" | "br" | "rb");
    if rest.starts_with(['"', '\'']) && is_prefix() {
        let literal = quoted(rest, word.contains(['r', 'R']), word.contains(['b', 'B']));
        return literal.map(Token::Literal).ok_or_else(|| "invalid string".into());
    }
    Ok(match word {
        "" => return Err(format!("unexpected `{first}`")),
        "true" | "false" => Token::Literal(Val::Bool(word == "true")),
        "null" => Token::Literal(Val::Null),
        "in" => Token::Symbol("in"),
        _ => Token::Word(word.into()),
    })
}

fn take_while<'s>(rest: &mut &'s str, test: impl Fn(char) -> bool) -> &'s str {
    let (taken, after) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn number(rest: &mut &str) -> Option<Token> {
    let whole = if let Some(after) = rest.strip_prefix("0x") {
        *rest = after;
        u64::from_str_radix(take_while(rest, |c| c.is_ascii_hexdigit()), 16).ok()?
    } else {
        let start = *rest;
        let digits = take_while(rest, |c| c.is_ascii_digit());
        skip_digits_after(rest, &["."]);
        skip_digits_after(rest, &["e", "E", "e+", "E+", "e-", "E-"]);
        let text = &start[..start.len() - rest.len()];
        if text != digits {
            return text.parse().ok().map(|number| Token::Literal(Val::Double(number)));
        }
        digits.parse().ok()?
    };
    let Some(after) = rest.strip_prefix(['u', 'U']) else { return Some(Token::Integer(whole)) };
    *rest = after;
    Some(Token::Literal(Val::Uint(whole)))
}

/// Moves past one of `marks` and the digits behind it, if there are any.
fn skip_digits_after(rest: &mut &str, marks: &[&str]) {
    let mut afters = marks.iter().filter_map(|mark| rest.strip_prefix(mark));
    if let Some(after) = afters.find(|after| after.starts_with(|c: char| c.is_ascii_digit())) {
        *rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
    }
}

fn quoted(rest: &mut &str, is_raw: bool, is_bytes: bool) -> Option<Val> {
    let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| rest.starts_with(quote))?;
    let mut chars = rest[quote.len()..].chars();
    let mut content = Vec::new();
    while !chars.as_str().starts_with(quote) {
        let character = match chars.next()? {
            '\n' | '\r' if quote.len() == 1 => return None,
            '\\' if !is_raw => escaped(&mut chars)?,
            plain => {
                content.extend(plain.encode_utf8(&mut [0; 4]).bytes());
                continue;
            }
        };
        if is_bytes {
            content.push(u8::try_from(character).ok()?);
        } else {
            content.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    *rest = &chars.as_str()[quote.len()..];
    Some(if is_bytes { Val::Bytes(content.into()) } else { Val::text(str::from_utf8(&content).ok()?) })
}

/// The character that follows a backslash.
fn escaped(chars: &mut std::str::Chars<'_>) -> Option<char> {
    let (mut code, count, radix) = match chars.next()? {
        same @ ('\\' | '\'' | '"' | '`' | '?') => return Some(same),
        'a' => return Some('\x07'),
        'b' => return Some('\x08'),
        'f' => return Some('\x0c'),
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'v' => return Some('\x0b'),
        'x' | 'X' => (0, 2, 16),
        'u' => (0, 4, 16),
        'U' => (0, 8, 16),
        digit @ '0'..='3' => (digit.to_digit(8)?, 2, 8),
        _ => return None,
    };
    for _ in 0..count {
        code = code * radix + chars.next()?.to_digit(radix)?;
    }
    char::from_u32(code)
}
