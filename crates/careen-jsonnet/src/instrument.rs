//! Rewrites a source so that it calls the guards of `guards.libsonnet`.
//!
//! `f(x) = x + y` becomes `f(x) = assert import '<step>'; (import '<add>')(x, y)`. A guard is reached by
//! an import because no program can shadow one, and each is a call back that can stop the evaluator.
//! All other text is copied, so lines keep their numbers.

use careen_limits::Limit;
use careen_yaml::json;
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::ast::{
    Arg, Assert, BinaryOp, Bind, CompSpecPart, Expr, ExprKind, Field, FieldName, Member, ObjInside, Param,
};
use rsjsonnet_lang::interner::StrInterner;
use rsjsonnet_lang::lexer::Lexer;
use rsjsonnet_lang::parser::Parser;
use rsjsonnet_lang::span::{SpanContextId, SpanId, SpanManager};
use rsjsonnet_lang::token::{STokenKind, Token, TokenKind};

use crate::error::Fault;
use crate::value::with_stack;

pub(crate) struct Instrumented {
    pub(crate) text: Vec<u8>,
    /// How deep its expressions nest.
    pub(crate) depth: usize,
}

pub(crate) fn instrument(
    file: &str,
    source: &[u8],
    spans: &mut SpanManager,
    context: SpanContextId,
) -> Result<Instrumented, Fault> {
    let (arena, names) = (Arena::new(), StrInterner::new());
    let tokens = Lexer::new(&arena, &arena, &names, spans, context, source).lex_to_eof(false)?;
    let depth = depth_at_most(&tokens);
    Limit::Nesting.admit(depth)?;

    // Longer than any name of its form in the source, so that nothing shadows it.
    let longest = source.split(|&byte| byte != b'_').map(<[u8]>::len).max().unwrap_or_default();
    let key_prefix = "_".repeat(longest + 1);

    let root =
        with_stack_for(depth, || Parser::new(&arena, &arena, &names, spans, tokens).parse_root_expr())?;
    let mut writer = Writer { source, spans, copied: 0, out: Vec::new(), depth: 0, deepest: 0, key_prefix };
    writer.write(&format!("local std = (import '<std>')({}); ", quoted(file)));
    writer.expression(&root)?;
    Ok(Instrumented { text: writer.out, depth: writer.deepest })
}

/// `text` as a Jsonnet string on one line.
pub(crate) fn quoted(text: &str) -> String {
    let mut literal = String::new();
    json::write_string(&mut literal, text, json::Format::COMPACT);
    literal
}

/// Runs rsjsonnet's parser or analyser, which recurse, with room for expressions that nest `depth` deep.
pub(crate) fn with_stack_for<T>(depth: usize, work: impl FnOnce() -> T) -> T {
    const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 96 << 10 } else { 16 << 10 };
    let bytes = (depth + 16).saturating_mul(BYTES_PER_LEVEL);
    stacker::maybe_grow(bytes, bytes, work)
}

/// A bound on how deep the parser will recurse. Any symbol or keyword may open a level, and a comma, a
/// semicolon or a closing bracket returns to that of its list, `local`, `assert` or opening bracket.
fn depth_at_most(tokens: &[Token]) -> usize {
    use STokenKind::*;
    struct Opened {
        depth: usize,
        is_bracket: bool,
    }
    let mut opened = Vec::<Opened>::new();
    let (mut depth, mut deepest) = (0, 0);
    for token in tokens {
        let TokenKind::Simple(kind) = token.kind else { continue };
        match kind {
            Comma => depth = opened.last().map_or(depth, |last| last.depth),
            Semicolon => depth = opened.pop_if(|last| !last.is_bracket).map_or(depth, |last| last.depth),
            RightBrace | RightBracket | RightParen => {
                while opened.pop_if(|last| !last.is_bracket).is_some() {}
                depth = opened.pop().map_or(depth, |last| last.depth);
            }
            _ => depth += 1,
        }
        if let LeftBrace | LeftBracket | LeftParen | Local | Assert = kind {
            opened.push(Opened { depth, is_bracket: !matches!(kind, Local | Assert) });
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Copies a source from start to end, with additions. Expressions must be visited in the order of the text.
struct Writer<'a> {
    source: &'a [u8],
    spans: &'a SpanManager,
    /// How much of the source has been dealt with.
    copied: usize,
    out: Vec<u8>,
    depth: usize,
    deepest: usize,
    /// The start of the variables that hold computed names of fields.
    key_prefix: String,
}

type Written = Result<(), Fault>;

impl Writer<'_> {
    fn start(&self, span: SpanId) -> usize {
        self.spans.get_span(span).1
    }

    fn end(&self, span: SpanId) -> usize {
        self.spans.get_span(span).2
    }

    fn write(&mut self, text: &str) {
        self.out.extend(text.as_bytes());
    }

    /// Copies the source up to `offset`, then adds `text`.
    fn insert(&mut self, offset: usize, text: &str) {
        self.out.extend(&self.source[self.copied..offset]);
        self.copied = offset;
        self.write(text);
    }

    /// Leaves out the source up to `offset`, but for its line breaks.
    fn skip_to(&mut self, offset: usize) {
        self.out.extend(self.source[self.copied..offset].iter().filter(|&&byte| byte == b'\n'));
        self.copied = offset;
    }

    /// Writes `expression` as the last argument of a guard, after those in `others`.
    fn guarded(&mut self, guard: &str, others: &str, expression: &Expr) -> Written {
        self.insert(self.start(expression.span), &format!(" (import '<{guard}>')({others}"));
        self.expression(expression)?;
        self.write(")");
        Ok(())
    }

    fn expression(&mut self, expression: &Expr) -> Written {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        Limit::Nesting.admit(self.depth)?;
        self.insert(self.start(expression.span), "");
        with_stack(|| self.parts(expression))?;
        self.insert(self.end(expression.span), "");
        self.depth -= 1;
        Ok(())
    }

    fn each<'e, 'p: 'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr<'p, 'e>>) -> Written {
        expressions.into_iter().try_for_each(|expression| self.expression(expression))
    }

    fn parts(&mut self, whole: &Expr) -> Written {
        use ExprKind::*;
        match whole.kind {
            Null | Bool(_) | SelfObj | Dollar | String(_) | TextBlock(_) | Number(_) | Ident(_) => {}
            SuperField(..) | Import(_) | ImportStr(_) | ImportBin(_) => {}
            Paren(inner) | Field(inner, _) | SuperIndex(_, inner) | Unary(_, inner) | InSuper(inner, _) => {
                self.expression(inner)?;
            }
            Array(items) => self.each(items)?,
            Index(indexed, index) => self.each([indexed, index])?,
            If(condition, then, otherwise) => self.each([condition, then].into_iter().chain(otherwise))?,
            Binary(left, operator, right) => self.binary(left, operator, right)?,
            Error(message) => self.guarded("text", "", message)?,
            Func(parameters, body) => self.function(parameters, body)?,
            Object(inside) => self.object(&inside, whole.span)?,
            ObjExt(base, inside, span) => {
                self.write(" (import '<add>')(");
                self.expression(base)?;
                self.insert(self.start(span), ",");
                self.object(&inside, span)?;
                self.insert(self.end(span), ")");
            }
            ArrayComp(item, clauses) => {
                self.expression(item)?;
                self.clauses(clauses)?;
            }
            Slice(sliced, from, to, step) => {
                self.write(" (import '<made>')(");
                self.each([Some(sliced), from, to, step].into_iter().flatten())?;
                self.insert(self.end(whole.span), ")");
            }
            Call(function, arguments, _) => {
                self.expression(function)?;
                self.each(arguments.iter().map(|(Arg::Positional(value) | Arg::Named(_, value))| value))?;
            }
            Local(binds, body) => {
                binds.iter().try_for_each(|bind| self.bind(bind))?;
                self.expression(body)?;
            }
            Assert(assertion, body) => {
                self.assertion(assertion)?;
                self.expression(body)?;
            }
        }
        Ok(())
    }

    fn binary<'p>(&mut self, left: &Expr<'p, '_>, operator: BinaryOp, right: &Expr<'p, '_>) -> Written {
        use BinaryOp::*;
        match operator {
            Add | Rem => {
                self.write(if operator == Add { " (import '<add>')(" } else { " (import '<modulo>')(" });
                self.expression(left)?;
                self.write(",");
                self.skip_to(self.start(right.span));
                self.expression(right)?;
                self.write(")");
                Ok(())
            }
            // A comparison goes no further than either side does.
            Eq | Ne | Lt | Le | Gt | Ge if !is_small_literal(left) && !is_small_literal(right) => {
                self.guarded("watched", "", left)?;
                self.expression(right)
            }
            _ => self.each([left, right]),
        }
    }

    fn function(&mut self, parameters: &[Param], body: &Expr) -> Written {
        self.each(parameters.iter().filter_map(|parameter| parameter.default_value.as_ref()))?;
        self.insert(self.start(body.span), " assert import '<step>'; ");
        self.expression(body)
    }

    fn bind(&mut self, bind: &Bind) -> Written {
        match bind.params {
            Some((parameters, _)) => self.function(parameters, &bind.value),
            None => self.expression(&bind.value),
        }
    }

    fn assertion(&mut self, assertion: &Assert) -> Written {
        self.expression(&assertion.cond)?;
        assertion.msg.as_ref().map_or(Ok(()), |message| self.guarded("text", "", message))
    }

    fn clauses(&mut self, clauses: &[CompSpecPart]) -> Written {
        // The evaluator lays out all turns before it takes the first, each with every variable so far.
        for (index, clause) in clauses.iter().enumerate() {
            match clause {
                CompSpecPart::For(each) => {
                    self.guarded("turns", &format!("{},", 1 + 3 * index), &each.inner)?
                }
                CompSpecPart::If(filter) => {
                    self.insert(self.start(filter.cond.span), " assert import '<step>'; ");
                    self.expression(&filter.cond)?;
                }
            }
        }
        Ok(())
    }

    /// The guard of a field with `+:` needs its name, so a computed one moves to a variable. That is bound
    /// outside the object, where the name's `self` and locals are.
    fn object(&mut self, inside: &ObjInside, span: SpanId) -> Written {
        match *inside {
            ObjInside::Members(members) => self.members(members, span),
            ObjInside::Comp { locals1, name, plus, body, locals2, comp_spec } => {
                locals1.iter().try_for_each(|local| self.bind(&local.bind))?;
                let key = self.key_variable(name);
                self.replace(name, &key);
                match plus {
                    true => self.extension(&key, body)?,
                    false => self.expression(body)?,
                }
                locals2.iter().try_for_each(|local| self.bind(&local.bind))?;
                self.clauses(comp_spec)?;
                self.write(&format!(" for {key} in [assert import '<step>'; "));
                self.moved(name)?;
                self.write("]");
                Ok(())
            }
        }
    }

    fn members(&mut self, members: &[Member], span: SpanId) -> Written {
        let mut has_keys = false;
        for member in members {
            if let Member::Field(Field::Value(FieldName::Expr(name, _), true, ..)) = member {
                self.write(&format!(
                    "{} {} = ",
                    if has_keys { "," } else { " (local" },
                    self.key_variable(name)
                ));
                self.moved(name)?;
                has_keys = true;
            }
        }
        if has_keys {
            self.write(";");
        }
        for member in members {
            match member {
                Member::Local(local) => self.bind(&local.bind)?,
                Member::Assert(assertion) => self.assertion(assertion)?,
                Member::Field(field) => self.field(field)?,
            }
        }
        self.insert(self.end(span), if has_keys { ")" } else { "" });
        Ok(())
    }

    fn field(&mut self, field: &Field) -> Written {
        if let Field::Value(name, true, _, value) = field {
            let key = match name {
                FieldName::Ident(name) => quoted(name.value.value()),
                FieldName::String(name, _) => quoted(name.value()),
                FieldName::Expr(name, _) => {
                    let key = self.key_variable(name);
                    self.replace(name, &key);
                    key
                }
            };
            return self.extension(&key, value);
        }
        if let FieldName::Expr(name, _) = field.name() {
            self.expression(name)?;
        }
        match field {
            Field::Value(.., value) => self.expression(value),
            Field::Func(_, parameters, _, _, body) => self.function(parameters, body),
        }
    }

    /// The value of a field with `+:`, whose name is the expression `key`.
    fn extension(&mut self, key: &str, value: &Expr) -> Written {
        self.guarded("addend", &format!("if {key} in super then super[{key}],"), value)
    }

    fn key_variable(&self, name: &Expr) -> String {
        format!("{}{}", self.key_prefix, self.start(name.span))
    }

    fn replace(&mut self, expression: &Expr, text: &str) {
        self.insert(self.start(expression.span), text);
        // Its line breaks go where it moves to.
        self.copied = self.end(expression.span);
    }

    /// Writes `expression` here, wherever it is in the source.
    fn moved(&mut self, expression: &Expr) -> Written {
        let copied = self.copied;
        self.copied = self.start(expression.span);
        self.expression(expression)?;
        self.copied = copied;
        Ok(())
    }
}

fn is_small_literal(expression: &Expr) -> bool {
    use ExprKind::*;
    matches!(expression.kind, Null | Bool(_) | Number(_) | String(_) | Array([]))
}
