//! Reads an expression by recursive descent, and recognises its macros.

use careen_yaml::Text;

use super::lexer::{self, Token};
use super::tree::{Loop, LoopKind, Node, Operation};
use super::value::Val;
use super::{CompileError, with_stack};

/// cel-go's own limits.
const MAX_CHARS: usize = 100_000;
const MAX_HEIGHT: usize = 250;

/// Binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 3] = [&["==", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "%"]];

/// What comes before the dot in functions such as `sets.contains`.
const NAMESPACES: [&str; 7] = ["base64", "format", "ip", "lists", "optional", "sets", "strings"];

/// Words that may name a field, but no variable.
const RESERVED: [&str; 17] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "namespace",
    "package",
    "return",
    "var",
    "void",
    "while",
];

type Parsed<T = Node> = Result<T, CompileError>;

pub(super) fn parse(source: &str) -> Parsed {
    if source.chars().count() > MAX_CHARS {
        return Err(CompileError::Invalid("expression code point size exceeds limit".into()));
    }
    let mut parser = Parser { source, rest: source, token: Token::End, depth: 0 };
    parser.advance()?;
    let root = parser.expression()?;
    match parser.token {
        Token::End => Ok(root),
        _ => Err(parser.error("expected an operator or the end")),
    }
}

struct Parser<'s> {
    source: &'s str,
    /// What follows `token`.
    rest: &'s str,
    token: Token,
    depth: usize,
}

impl Parser<'_> {
    fn error(&self, problem: &str) -> CompileError {
        let position = self.source[..self.source.len() - self.rest.len()].chars().count();
        CompileError::Invalid(format!("syntax error near character {position}: {problem}"))
    }

    fn advance(&mut self) -> Parsed<Token> {
        let next = lexer::next(&mut self.rest).map_err(|problem| self.error(&problem))?;
        Ok(std::mem::replace(&mut self.token, next))
    }

    fn is_at(&self, symbol: &str) -> bool {
        matches!(self.token, Token::Symbol(found) if found == symbol)
    }

    /// Moves past `symbol`, if it is next.
    fn take(&mut self, symbol: &str) -> Parsed<bool> {
        let is_next = self.is_at(symbol);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.take(symbol)? { Ok(()) } else { Err(self.error(&format!("expected `{symbol}`"))) }
    }

    fn expression(&mut self) -> Parsed {
        if self.depth > MAX_HEIGHT {
            return Err(too_deep());
        }
        self.depth += 1;
        let parsed = with_stack(|| self.conditional());
        self.depth -= 1;
        parsed
    }

    fn conditional(&mut self) -> Parsed {
        let condition = self.disjunction()?;
        if !self.take("?")? {
            return Ok(condition);
        }
        let then = self.disjunction()?;
        self.expect(":")?;
        node(Operation::Conditional, vec![condition, then, self.expression()?])
    }

    fn disjunction(&mut self) -> Parsed {
        self.chain("||", Operation::Or, |parser| {
            parser.chain("&&", Operation::And, |parser| parser.binary(0))
        })
    }

    fn chain(&mut self, symbol: &str, operation: Operation, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let first = operand(self)?;
        if !self.is_at(symbol) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.take(symbol)? {
            operands.push(operand(self)?);
        }
        node(operation, operands)
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(symbols) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Token::Symbol(symbol) = self.token
            && symbols.contains(&symbol)
        {
            self.advance()?;
            left = node(Operation::Operator(symbol), vec![left, self.binary(level + 1)?])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let symbol = if self.is_at("!") { "!" } else { "-" };
        let mut is_applied = false;
        while self.take(symbol)? {
            is_applied = !is_applied;
        }
        if let (true, "-", Token::Integer(size)) = (is_applied, symbol, &self.token) {
            let literal = self.integer(-i128::from(*size))?;
            self.advance()?;
            return self.members(literal);
        }
        let primary = self.primary()?;
        let operand = self.members(primary)?;
        if is_applied { node(Operation::Operator(symbol), vec![operand]) } else { Ok(operand) }
    }

    fn integer(&self, number: i128) -> Parsed {
        let number = i64::try_from(number).map_err(|_| self.error("invalid int literal"))?;
        node(Operation::Literal(Val::Int(number)), Vec::new())
    }

    fn primary(&mut self) -> Parsed {
        match self.advance()? {
            Token::Integer(size) => self.integer(size.into()),
            Token::Literal(value) => node(Operation::Literal(value), Vec::new()),
            Token::Word(word) => self.named(word),
            Token::Symbol(".") => {
                let word = self.word()?;
                self.named(word)
            }
            Token::Symbol("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                Ok(inner)
            }
            Token::Symbol("[") => node(Operation::List, self.collection("]")?),
            Token::Symbol("{") => node(Operation::Map, self.collection("}")?),
            _ => Err(self.error("expected a value")),
        }
    }

    fn word(&mut self) -> Parsed<Text> {
        match self.advance()? {
            Token::Word(word) => Ok(word),
            _ => Err(self.error("expected a name")),
        }
    }

    fn named(&mut self, name: Text) -> Parsed {
        if RESERVED.contains(&&*name) {
            return Err(self.error(&format!("reserved identifier: {name}")));
        }
        if !self.take("(")? {
            return node(Operation::Name(name), Vec::new());
        }
        let mut arguments = self.arguments()?;
        if name != "has" || arguments.len() != 1 {
            return node(Operation::Call { name, is_method: false }, arguments);
        }
        match arguments.remove(0) {
            Node { operation: Operation::Select(field), operands, .. } => {
                node(Operation::Has(field), operands)
            }
            _ => Err(self.error("invalid argument to has() macro")),
        }
    }

    /// The items of a list, or the keys and values of a map.
    fn collection(&mut self, close: &str) -> Parsed<Vec<Node>> {
        let mut operands = Vec::new();
        while !self.is_at(close) {
            let is_optional = self.take("?")?;
            if close == "}" {
                operands.push(self.expression()?);
                self.expect(":")?;
            }
            let value = self.expression()?;
            operands.push(if is_optional { node(Operation::IfPresent, vec![value])? } else { value });
            if !self.take(",")? {
                break;
            }
        }
        self.expect(close)?;
        Ok(operands)
    }

    fn arguments(&mut self) -> Parsed<Vec<Node>> {
        let mut arguments = Vec::new();
        while !self.take(")")? {
            if !arguments.is_empty() && !self.take(",")? {
                return Err(self.error("expected `)`"));
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    /// The fields, indexes and method calls that follow `target`.
    fn members(&mut self, mut target: Node) -> Parsed {
        loop {
            if self.take("[")? {
                let operation = if self.take("?")? { Operation::OptionalIndex } else { Operation::Index };
                target = node(operation, vec![target, self.expression()?])?;
                self.expect("]")?;
            } else if self.take(".")? {
                let is_optional = self.take("?")?;
                let name = self.word()?;
                target = if is_optional {
                    node(Operation::OptionalSelect(name), vec![target])?
                } else if self.take("(")? {
                    self.method(target, name)?
                } else {
                    node(Operation::Select(name), vec![target])?
                };
            } else if self.is_at("{") && matches!(target.operation, Operation::Name(_) | Operation::Select(_))
            {
                return Err(CompileError::Unsupported("it builds a protocol buffer message".into()));
            } else {
                return Ok(target);
            }
        }
    }

    fn method(&mut self, target: Node, name: Text) -> Parsed {
        let mut arguments = self.arguments()?;
        if let Some(namespace) = target.name().filter(|word| NAMESPACES.contains(&word.as_str())) {
            let name = format!("{namespace}.{name}");
            // A loop variable may have the name of a namespace, as `ip` often does.
            if !super::signatures::of(&name).is_empty() {
                return node(Operation::Call { name: name.into(), is_method: false }, arguments);
            }
        }
        let operation = match macro_of(&name, arguments.len()) {
            None => Operation::Call { name, is_method: true },
            Some((kind, count)) => {
                let names =
                    Option::<Vec<Text>>::from_iter(arguments.drain(..count).map(|v| v.name().cloned()));
                let names = names.ok_or_else(|| self.error("argument must be a simple name"))?;
                Operation::Loop(Loop { kind, first: names[0].clone(), second: names.get(1).cloned() })
            }
        };
        arguments.insert(0, target);
        node(operation, arguments)
    }
}

/// The loop that a method call stands for, and how many of its arguments are variables.
fn macro_of(name: &str, arguments: usize) -> Option<(LoopKind, usize)> {
    Some(match (name, arguments) {
        ("all", 2 | 3) => (LoopKind::All, arguments - 1),
        ("exists", 2 | 3) => (LoopKind::Exists, arguments - 1),
        ("exists_one" | "existsOne", 2 | 3) => (LoopKind::ExistsOne, arguments - 1),
        ("filter", 2) => (LoopKind::Filter, 1),
        ("map", 2 | 3) => (LoopKind::Map, 1),
        ("transformList", 3 | 4) => (LoopKind::Map, 2),
        ("transformMap", 3 | 4) => (LoopKind::TransformMap, 2),
        ("transformMapEntry", 3 | 4) => (LoopKind::TransformMapEntry, 2),
        ("sortBy", 2) => (LoopKind::SortBy, 1),
        ("optMap", 2) => (LoopKind::OptMap, 1),
        ("optFlatMap", 2) => (LoopKind::OptFlatMap, 1),
        _ => return None,
    })
}

fn node(operation: Operation, operands: Vec<Node>) -> Parsed {
    let height = 1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0);
    if height > MAX_HEIGHT { Err(too_deep()) } else { Ok(Node { operation, operands, height }) }
}

fn too_deep() -> CompileError {
    CompileError::Unsupported(format!("it is more than {MAX_HEIGHT} levels deep"))
}
