//! JSON text to a [`Value`].

use careen_limits::Limit;

use crate::error::Parsed;
use crate::{Dialect, Error, Map, Problem, Text, Value};

/// Reads one JSON value. The dialect decides only the types of numbers.
pub fn read(bytes: &[u8], dialect: Dialect) -> Result<Value, Error> {
    let (value, overflow) = read_past_overflow(bytes, dialect)?;
    overflow.map_or(Ok(value), Err)
}

/// Like [`read`], but goes on after a number that no float can hold, as Go does. Such numbers are
/// null, and the first one's error comes with the value.
pub fn read_past_overflow(bytes: &[u8], dialect: Dialect) -> Result<(Value, Option<Error>), Error> {
    let text = super::lossy(bytes);
    let mut reader = Reader {
        text: &text,
        offset: 0,
        dialect,
        items: Vec::new(),
        entries: Vec::new(),
        unescaped: String::new(),
        overflow: None,
    };
    let value = reader.value(0).map_err(|error| *error)?;
    match reader.next_token() {
        None => Ok((value, reader.overflow)),
        Some(_) => Err(*reader.invalid("after top-level value")),
    }
}

struct Reader<'t> {
    text: &'t str,
    offset: usize,
    dialect: Dialect,
    items: Vec<Value>,
    entries: Vec<(Text, Value)>,
    /// The string that is being read, if it has an escape.
    unescaped: String,
    overflow: Option<Error>,
}

/// How many bytes come before the first quote, backslash or control character.
fn plain_length(bytes: &[u8]) -> usize {
    let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ');
    let mut length = 0;
    // With no early exit, the compiler tests a whole chunk in a few instructions.
    for chunk in bytes.as_chunks::<16>().0 {
        if chunk.iter().fold(false, |found, byte| found | is_special(byte)) {
            break;
        }
        length += chunk.len();
    }
    length + bytes[length..].iter().take_while(|byte| !is_special(byte)).count()
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        let found = self.peek().is_some_and(wanted);
        self.offset += usize::from(found);
        found
    }

    fn next_token(&mut self) -> Option<u8> {
        // Half of a schema is indentation, so this loop stays in registers.
        let rest = self.text.as_bytes().get(self.offset..)?;
        self.offset += rest.iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\t' | b'\r')).count();
        self.peek()
    }

    fn eat_token(&mut self, token: u8) -> bool {
        self.next_token();
        self.eat(|byte| byte == token)
    }

    fn value(&mut self, depth: u32) -> Parsed<Value> {
        match self.next_token() {
            Some(b'[' | b'{') if depth as usize >= Limit::Nesting.get() => {
                Err(self.invalid("exceeded max depth"))
            }
            Some(b'[') => {
                let first = self.items.len();
                self.members(b']', "after array element", |reader| {
                    reader.value(depth + 1).map(|item| reader.items.push(item))
                })?;
                Ok(self.items.drain(first..).collect())
            }
            Some(b'{') => {
                let first = self.entries.len();
                self.members(b'}', "after object key:value pair", |reader| reader.entry(depth + 1))?;
                Ok(Map::from_entries(self.entries.drain(first..).collect()).into())
            }
            Some(b'"') => self.string().map(Value::String),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.literal("true", Value::Bool(true)),
            Some(b'f') => self.literal("false", Value::Bool(false)),
            Some(b'n') => self.literal("null", Value::Null),
            _ => Err(self.invalid("looking for beginning of value")),
        }
    }

    fn members(&mut self, close: u8, after: &str, member: impl Fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.offset += 1;
        if self.eat_token(close) {
            return Ok(());
        }
        loop {
            member(self)?;
            if !self.eat_token(b',') {
                return if self.eat_token(close) { Ok(()) } else { Err(self.invalid(after)) };
            }
        }
    }

    fn entry(&mut self, depth: u32) -> Parsed<()> {
        if self.next_token() != Some(b'"') {
            return Err(self.invalid("looking for beginning of object key string"));
        }
        let key = self.string()?;
        if !self.eat_token(b':') {
            return Err(self.invalid("after object key"));
        }
        self.value(depth).map(|value| self.entries.push((key, value)))
    }

    fn literal(&mut self, word: &str, value: Value) -> Parsed<Value> {
        match word.bytes().find(|&letter| !self.eat(|byte| byte == letter)) {
            Some(letter) => {
                Err(self.unfinished(&format!("in literal {word} (expecting '{}')", char::from(letter))))
            }
            None => Ok(value),
        }
    }

    fn digits(&mut self, place: &str) -> Parsed<()> {
        let start = self.offset;
        while self.eat(|byte| byte.is_ascii_digit()) {}
        if self.offset > start { Ok(()) } else { Err(self.unfinished(place)) }
    }

    fn number(&mut self) -> Parsed<Value> {
        let start = self.offset;
        self.eat(|byte| byte == b'-');
        if !self.eat(|byte| byte == b'0') {
            self.digits("in numeric literal")?;
        }
        if self.eat(|byte| byte == b'.') {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(|byte| matches!(byte, b'e' | b'E')) {
            self.eat(|byte| matches!(byte, b'+' | b'-'));
            self.digits("in exponent of numeric literal")?;
        }
        let text = &self.text[start..self.offset];
        if self.dialect != Dialect::Helm
            && let Ok(whole) = text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::UInt))
        {
            return Ok(whole);
        }
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(self.dialect.float(number)),
            _ if self.overflow.is_some() => Ok(Value::Null),
            _ => {
                self.overflow = Some(
                    *self
                        .error(format!("json: cannot unmarshal number {text} into Go value of type float64")),
                );
                Ok(Value::Null)
            }
        }
    }

    fn string(&mut self) -> Parsed<Text> {
        self.unescaped.clear();
        self.offset += 1;
        loop {
            let rest = &self.text[self.offset..];
            let run = &rest[..plain_length(rest.as_bytes())];
            self.offset += run.len();
            if self.eat(|byte| byte == b'"') {
                if self.unescaped.is_empty() {
                    return Ok(run.into());
                }
                self.unescaped.push_str(run);
                return Ok(self.unescaped.as_str().into());
            }
            if !self.eat(|byte| byte == b'\\') {
                return Err(self.invalid("in string literal"));
            }
            let letter = self.escaped()?;
            self.unescaped.push_str(run);
            self.unescaped.push(letter);
        }
    }

    fn escaped(&mut self) -> Parsed<char> {
        let meaning = match self.peek() {
            Some(b'u') => return self.code_point(),
            Some(itself @ (b'"' | b'\\' | b'/')) => char::from(itself),
            Some(b'b') => '\x08',
            Some(b'f') => '\x0c',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.unfinished("in string escape code")),
        };
        self.offset += 1;
        Ok(meaning)
    }

    /// Half a surrogate pair becomes U+FFFD.
    fn code_point(&mut self) -> Parsed<char> {
        let first = self.code_unit()?;
        let after_first = self.offset;
        if (0xd800..0xdc00).contains(&first) && self.text[self.offset..].starts_with("\\u") {
            self.offset += 1;
            if let Some(Ok(pair)) = char::decode_utf16([first, self.code_unit()?]).next() {
                return Ok(pair);
            }
            self.offset = after_first;
        }
        Ok(char::from_u32(first.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self) -> Parsed<u16> {
        self.offset += 1;
        (0..4).try_fold(0, |unit, _| {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.unfinished("in \\u hexadecimal character escape"))?;
            self.offset += 1;
            Ok(unit << 4 | digit as u16)
        })
    }

    #[cold]
    fn invalid(&self, place: &str) -> Box<Error> {
        if self.peek().is_some() {
            self.unfinished(place)
        } else {
            self.error("unexpected end of JSON input".into())
        }
    }

    /// Inside a token, Go reports the end of the text as a space.
    #[cold]
    fn unfinished(&self, place: &str) -> Box<Error> {
        let shown = match self.peek().unwrap_or(b' ') {
            b'"' => "\"".to_owned(),
            byte @ ..0x80 => byte.escape_ascii().to_string(),
            byte @ (..=0xa0 | 0xad) => format!("\\u{byte:04x}"),
            byte => char::from(byte).to_string(),
        };
        self.error(format!("invalid character '{shown}' {place}"))
    }

    fn error(&self, message: String) -> Box<Error> {
        let line = crate::read::line_count(&self.text.as_bytes()[..self.offset]);
        Box::new(Error::new(line, Problem::Json(message)))
    }
}
